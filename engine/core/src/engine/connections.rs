//! The providers that one operation talks to.

use std::cell::RefCell;
use std::sync::Arc;

use planproof_model::address::ProviderConfig;
use planproof_model::provider::Provider;
use planproof_model::schema::ProviderSchema;
use planproof_model::{Diagnostic, Diagnostics};

use super::Engine;

/// One provider configuration's instance, with its schema.
pub(super) struct Connection {
    pub address: Arc<ProviderConfig>,
    pub provider: Arc<dyn Provider>,
    pub schema: Arc<ProviderSchema>,
}

#[derive(Clone, Default)]
pub(super) struct Connections(RefCell<Vec<Arc<Connection>>>);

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
        let provider = engine.providers.get(address).ok_or_else(|| {
            let source = &address.source;
            let detail = format!(
                "This configuration requires provider {source}, but that provider isn't available. You may be able to \
                 install it automatically by running:\n  terraform init"
            );
            let mut error = Diagnostic::error("Missing required provider", detail);
            let names = engine.providers.names();
            error.notes.extend((!names.is_empty()).then(|| format!("the providers supplied are {names:?}")));
            error.with_help(format!("supply a provider named {:?}", source.name))
        })?;
        let schema = provider.schema().await?;
        let connection = Arc::new(Connection { address: Arc::new(address.clone()), provider, schema });
        self.0.borrow_mut().push(connection.clone());
        Ok(connection)
    }

    pub async fn end_phase(&self) {
        let open = self.0.borrow().clone();
        for connection in open {
            connection.provider.end_phase().await;
        }
    }
}
