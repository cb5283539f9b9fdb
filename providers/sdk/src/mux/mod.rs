//! Several providers served as one.

mod conflicts;
mod routes;
mod server;

use std::sync::Arc;

use planproof_model::provider::{Provider, ProviderFactory, Sandbox};

/// Serves the resources of several providers under one name, so that a provider can move from
/// SDKv2 to the Framework one resource at a time.
///
/// The members may be in-process or binaries. They must declare the same `provider` block, and no
/// type may be served twice; otherwise asking for the schema gives errors that show the clash.
///
/// ```
/// use planproof_sdk::{Mux, legacy};
///
/// let provider = Mux::new()
///     .with(|| legacy::Provider::with_client("the old half's client"))
///     .with(|| legacy::Provider::with_client("the other half's client"));
/// ```
#[derive(Clone, Default)]
pub struct Mux {
    members: Vec<Arc<dyn ProviderFactory>>,
}

impl Mux {
    /// A mux with no members.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a member.
    #[must_use]
    pub fn with(mut self, provider: impl ProviderFactory) -> Self {
        self.members.push(Arc::new(provider));
        self
    }
}

impl ProviderFactory for Mux {
    fn create(&self) -> Arc<dyn Provider> {
        Arc::new(server::Server::new(self.members.iter().map(|member| member.create()).collect()))
    }

    fn create_kept(&self) -> Arc<dyn Provider> {
        Arc::new(server::Server::new(self.members.iter().map(|member| member.create_kept()).collect()))
    }

    fn create_shared(&self) -> Arc<dyn Provider> {
        Arc::new(server::Server::new(self.members.iter().map(|member| member.create_shared()).collect()))
    }

    fn confined(&self, sandbox: &Sandbox) -> Option<Arc<dyn ProviderFactory>> {
        let (mut members, mut starts_processes) = (self.members.clone(), false);
        for member in &mut members {
            if let Some(confined) = member.confined(sandbox) {
                (*member, starts_processes) = (confined, true);
            }
        }
        starts_processes.then(|| Arc::new(Self { members }) as _)
    }
}
