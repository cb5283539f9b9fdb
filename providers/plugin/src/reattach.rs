//! `TF_REATTACH_PROVIDERS`, which says where providers that already run are listening.

use serde::{Deserialize, Serialize};

/// The environment variable. It holds a JSON object of [`Entry`]s by source address.
pub(crate) const VARIABLE: &str = "TF_REATTACH_PROVIDERS";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub(crate) struct Entry {
    pub protocol: String,
    /// Absent or 0 means 5.
    #[serde(default)]
    pub protocol_version: u32,
    #[serde(default)]
    pub pid: u32,
    /// Tells the client not to end the process.
    #[serde(default)]
    pub test: bool,
    pub addr: Endpoint,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub(crate) struct Endpoint {
    pub network: String,
    pub string: String,
}
