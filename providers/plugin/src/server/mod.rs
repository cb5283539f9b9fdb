//! Any [`Provider`] as a plugin that Terraform and OpenTofu run.

mod binary;
mod exchange;
mod listener;

mod service;
mod state_store;
mod tls;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::{fmt, io};

use planproof_model::address::ProviderSource;
use planproof_model::provider::Provider;

pub use self::binary::serve;
use self::listener::Listener;
use crate::reattach;

/// OpenTofu's meaning for a source address that names no host.
const OPENTOFU_HOST: &str = "registry.opentofu.org";

/// A provider served from inside this program, for Terraform to attach to. Dropping it stops it.
///
/// ```no_run
/// # fn run(provider: impl planproof_model::provider::Provider) -> std::io::Result<()> {
/// let server = planproof_plugin::Server::start(provider)?;
/// std::process::Command::new("terraform")
///     .arg("plan")
///     .env("TF_REATTACH_PROVIDERS", server.reattach_providers("acme/cloud"))
///     .status()?;
/// # Ok(()) }
/// ```
pub struct Server(Listener);

impl Server {
    /// Serves `provider` on threads of its own, at a Unix socket that only this user can reach.
    /// Each connection asks it for its schema once.
    pub fn start(provider: impl Provider) -> io::Result<Self> {
        Listener::start(Arc::new(provider), None).map(Self)
    }

    /// The value of `TF_REATTACH_PROVIDERS` that makes Terraform and OpenTofu use this server for
    /// the provider `source`, such as `"acme/cloud"`.
    pub fn reattach_providers(&self, source: &str) -> String {
        let entry = reattach::Entry {
            protocol: "grpc".into(),
            protocol_version: 6,
            pid: std::process::id(),
            test: true,
            addr: reattach::Endpoint { network: "unix".into(), string: self.0.socket().to_string_lossy().into() },
        };
        let sources = match ProviderSource::parse(source) {
            Some(ProviderSource { namespace, name, .. }) if source.split('/').count() < 3 => {
                [ProviderSource::DEFAULT_HOST, OPENTOFU_HOST].map(|host| format!("{host}/{namespace}/{name}")).into()
            }
            _ => vec![source.to_owned()],
        };
        let providers: BTreeMap<_, _> = sources.into_iter().map(|source| (source, &entry)).collect();
        serde_json::json!(providers).to_string()
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("Server").field(&self.0.socket()).finish()
    }
}
