//! Where providers come from.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use super::Provider;
use crate::record::records;

/// Makes a provider for each provider configuration, anew for each plan and each apply. Any
/// `Fn() -> impl Provider` is one.
pub trait ProviderFactory: Send + Sync + 'static {
    /// A provider that is not yet configured, and remembers nothing of any other.
    fn create(&self) -> Arc<dyn Provider>;

    /// A provider for a caller that keeps it from phase to phase, and so does not mind if it has served before.
    fn create_kept(&self) -> Arc<dyn Provider> {
        self.create()
    }

    /// A provider that its caller never configures, and so one that may serve several such callers at once.
    fn create_shared(&self) -> Arc<dyn Provider> {
        self.create()
    }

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
        /// Turns its log on, and is handed each line.
        log: Option<LogListener>,
    }
}

/// Takes the lines of a provider's log. It must not wait.
#[derive(Clone)]
pub struct LogListener(pub Arc<dyn Fn(&str) + Send + Sync>);

impl std::fmt::Debug for LogListener {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("LogListener")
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

    fn create_kept(&self) -> Arc<dyn Provider> {
        (**self).create_kept()
    }

    fn create_shared(&self) -> Arc<dyn Provider> {
        (**self).create_shared()
    }

    fn confined(&self, sandbox: &Sandbox) -> Option<Arc<dyn ProviderFactory>> {
        (**self).confined(sandbox)
    }
}
