//! Terraform speaks to a provider only over TLS. We speak in the clear, which is quicker, so one more process of a
//! provider on an unknown library is asked for TLS, and ended at its answer.

use std::path::Path;

use super::child::Enclosure;
use super::handshake::{Address, Handshake};
use super::launch::Launch;

/// Of the kind that Terraform sends. Its key was thrown away, since no connection is made.
const CERTIFICATE: &str = include_str!("keyless.pem");

/// Whether the socket is named as go-plugin or our own server names it. Both give TLS when they are asked.
pub(super) fn is_known_library(handshake: &Handshake) -> bool {
    let Address::Unix(socket) = &handshake.address else { return false };
    let after_plugin = |path: &Path| Some(path.file_name()?.to_str()?.strip_prefix("plugin")?.to_owned());
    after_plugin(socket).is_some_and(|rest| rest.parse::<u32>().is_ok())
        || (socket.ends_with("socket") && socket.parent().and_then(after_plugin).is_some())
}

pub(super) async fn require_tls(launch: &Launch, path: &Path) -> Result<(), String> {
    let temporary = Enclosure::new().map_err(|error| format!("it has no temporary folder: {error}"))?;
    let asking = Launch { client_certificate: Some(CERTIFICATE), ..launch.clone() };
    let (_running, line) = asking.start(path, temporary.folder())?.first_line().await?;
    match Handshake::has_certificate(&line) {
        true => Ok(()),
        false => Err("it gives no certificate when it is asked for TLS, so Terraform could not connect to it".into()),
    }
}
