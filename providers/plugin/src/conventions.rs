//! What a provider's binary and the program that runs it agree on, beside the messages.

use std::path::{Path, PathBuf};

/// The environment variable, and its value, that tell a binary that it was started as a plugin.
pub(crate) const MAGIC_COOKIE: (&str, &str) =
    ("TF_PLUGIN_MAGIC_COOKIE", "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2");
/// Lists the versions that the client speaks, with commas between them.
#[cfg(feature = "client")]
pub(crate) const VERSIONS_VARIABLE: &str = "PLUGIN_PROTOCOL_VERSIONS";
/// Holds the client's certificate, if the client wants mutual TLS.
pub(crate) const CERTIFICATE_VARIABLE: &str = "PLUGIN_CLIENT_CERT";
/// Names the folder that the plugin's socket belongs in.
pub(crate) const SOCKET_FOLDER_VARIABLE: &str = "PLUGIN_UNIX_SOCKET_DIR";
/// The call that asks a plugin's process to exit.
pub(crate) const SHUTDOWN_PATH: &str = "/plugin.GRPCController/Shutdown";

pub(crate) const BINARY_PREFIX: &str = "terraform-provider-";

/// The `NAME` of `terraform-provider-NAME` or `terraform-provider-NAME_v1.2.3`.
pub(crate) fn provider_name(binary: &Path) -> Option<&str> {
    binary.file_name()?.to_str()?.strip_prefix(BINARY_PREFIX)?.split('_').next()
}

/// Where to make the folder of a socket: `preferred`, unless the socket's path would then pass the system's limit of
/// about a hundred bytes.
pub(crate) fn socket_parent(preferred: PathBuf) -> PathBuf {
    const LONGEST: usize = 60;
    std::path::absolute(preferred).ok().filter(|it| it.as_os_str().len() <= LONGEST).unwrap_or_else(|| "/tmp".into())
}
