//! The providers that one operation talks to.

use std::sync::Arc;

use atomic_refcell::AtomicRefCell;
use planproof_model::address::ProviderConfig;
use planproof_model::provider::Provider;
use planproof_model::schema::ProviderSchema;
use planproof_model::{Diagnostic, Diagnostics};

use crate::engine::Engine;
use crate::schemas::ProviderSchemas;

/// One provider configuration's instance, with its schema.
pub(crate) struct Connection {
    pub address: Arc<ProviderConfig>,
    pub schema: Arc<ProviderSchema>,
    provider: AtomicRefCell<Arc<dyn Provider>>,
}

impl Connection {
    /// The instance for the phase under way.
    pub fn provider(&self) -> Arc<dyn Provider> {
        self.provider.borrow().clone()
    }
}

#[derive(Clone, Default)]
pub(crate) struct Connections(AtomicRefCell<Vec<Arc<Connection>>>);

impl Connections {
    pub fn get(&self, address: &ProviderConfig) -> Option<Arc<Connection>> {
        self.0
            .borrow()
            .iter()
            .find(|connection| std::ptr::eq(&*connection.address, address) || *connection.address == *address)
            .cloned()
    }

    pub async fn open(&self, engine: &Engine, address: &ProviderConfig) -> Result<Arc<Connection>, Diagnostics> {
        if let Some(open) = self.get(address) {
            return Ok(open);
        }
        let provider = engine.provider(address).ok_or_else(|| missing(engine, address))?;
        let schema = provider.schema().await?;
        let connection = Arc::new(Connection { address: Arc::new(address.clone()), schema, provider: provider.into() });
        self.0.borrow_mut().push(connection.clone());
        Ok(connection)
    }

    /// Ends each provider, and takes a new one for the next phase.
    pub async fn end_phase(&self, engine: &Engine) {
        let open = self.0.borrow().clone();
        for connection in open {
            connection.provider().end_phase().await;
            if let Some(next) = engine.provider(&connection.address) {
                *connection.provider.borrow_mut() = next;
            }
        }
    }

    pub fn schemas(&self) -> ProviderSchemas {
        ProviderSchemas(self.0.borrow().iter().map(|it| (it.address.source.clone(), it.schema.clone())).collect())
    }
}

fn missing(engine: &Engine, address: &ProviderConfig) -> Diagnostic {
    let source = &address.source;
    let detail = format!(
        "This configuration requires provider {source}, but that provider isn't available. You may be able to install \
         it automatically by running:\n  terraform init"
    );
    let mut error = Diagnostic::error("Missing required provider", detail);
    let names = engine.providers.names();
    error.notes.extend((!names.is_empty()).then(|| format!("the providers supplied are {names:?}")));
    error.with_help(format!("supply a provider named {:?}", source.name))
}
