//! Where providers come from.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use super::Provider;
use crate::record::records;

/// Makes one provider for each provider configuration. Any `Fn() -> impl Provider` is one.
pub trait ProviderFactory: Send + Sync + 'static {
    /// A provider that is not yet configured.
    fn create(&self) -> Arc<dyn Provider>;

    /// The same factory with its processes kept in a sandbox, or `None` if it starts no process.
    fn confined(&self, _sandbox: &Sandbox) -> Option<Arc<dyn ProviderFactory>> {
        None
    }
}

records! {
    /// What a provider's process may see and use.
    pub struct Sandbox {
        /// Its working directory.
        directory: PathBuf,
        /// The whole of its environment.
        environment: Vec<(OsString, OsString)>,
        /// The most memory that it may take, in bytes.
        memory_limit: Option<u64>,
    }
}

impl<P: Provider, F: Fn() -> P + Send + Sync + 'static> ProviderFactory for F {
    fn create(&self) -> Arc<dyn Provider> {
        Arc::new(self())
    }
}

impl ProviderFactory for Arc<dyn ProviderFactory> {
    fn create(&self) -> Arc<dyn Provider> {
        (**self).create()
    }

    fn confined(&self, sandbox: &Sandbox) -> Option<Arc<dyn ProviderFactory>> {
        (**self).confined(sandbox)
    }
}
