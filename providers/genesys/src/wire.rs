//! The API's paths and JSON bodies.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};

pub const TOKEN: &str = "/oauth/token";
pub const VERSION: &str = "/api/version";
pub const QUEUES: &str = "/api/v2/routing/queues";
pub const REGION_HEADER: &str = "genesys-region";

/// An id comes from the user when importing, so it is escaped.
pub fn queue_path(id: &str) -> String {
    format!("{QUEUES}/{}", utf8_percent_encode(id, NON_ALPHANUMERIC))
}

/// What a request to create or replace a queue holds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct QueueFields {
    /// Unique, among archived queues too.
    pub name: String,
    /// The API fills it in.
    pub description: Option<String>,
    /// The API fills it in.
    pub enabled: Option<bool>,
    /// Seconds of after-call work.
    pub acw_timelimit: Option<i64>,
    /// Whether agents must choose a wrap-up code.
    pub wrapup_code_required: bool,
    /// The API sorts them by name.
    pub skills: Vec<Skill>,
}

/// A skill that a queue's agents need.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Skill {
    /// Unique within the queue.
    pub name: String,
    /// From 1 to 5.
    pub proficiency: i64,
    /// The API fills it in.
    pub id: Option<String>,
}

/// A queue as the API has it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Queue {
    /// Chosen by the API.
    pub id: String,
    /// Goes up with each change.
    pub version: u64,
    /// Where it is in its life.
    pub state: QueueState,
    /// What was sent, with the API's additions.
    pub fields: QueueFields,
}

/// Where a queue is in its life.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum QueueState {
    /// Being set up.
    Provisioning,
    /// In use.
    Active,
    /// Setting it up failed. It still exists, and must be deleted.
    Failed,
    /// Deleted, though it can still be read.
    Archived,
}

#[derive(Serialize, Deserialize)]
pub struct Token {
    pub access_token: String,
}

#[derive(Serialize, Deserialize)]
pub struct Version {
    pub major: u32,
}

/// The body of an error.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Problem {
    pub message: String,
    /// The archived queue that reserves the name, on a 409.
    pub reserved_by: Option<String>,
}
