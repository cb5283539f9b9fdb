//! Where providers come from, and what may stand in for them.

use std::sync::Arc;

use planproof_model::address::{AbsInstance, ModuleInstance, ProviderConfig, ProviderSource};
use planproof_model::provider::{ImportResponse, Provider, ProviderFactory};
use planproof_model::schema::Block;
use planproof_model::sorted::SortedMap;
use planproof_model::{Diagnostics, Text, Value};

/// Where providers come from. [`Factories`] is the usual one.
pub trait Providers: Send + Sync {
    /// The provider for one configuration. It is asked for again after each validation, plan and apply, where Terraform
    /// starts a new one. The engine has Terraform's built-in provider itself.
    fn get(&self, config: &ProviderConfig) -> Option<Arc<dyn Provider>>;

    /// The names that it has providers for, to tell someone who asks for another.
    fn names(&self) -> Vec<Text>;
}

/// Providers by name (`cloud`) or by source address (`acme/cloud`).
#[derive(Clone, Default)]
pub struct Factories(SortedMap<Text, Arc<dyn ProviderFactory>>);

impl Factories {
    /// None yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds or replaces a provider. The factory is any `Fn() -> impl Provider`, or a plugin.
    #[must_use]
    pub fn with(mut self, name: &str, factory: impl ProviderFactory) -> Self {
        self.0.insert(name.into(), Arc::new(factory));
        self
    }

    /// The factory under this very source address, or else under its name.
    pub fn find(&self, source: &ProviderSource) -> Option<&Arc<dyn ProviderFactory>> {
        let mut by_source = self.0.iter().filter(|(name, _)| name.contains('/'));
        let exact = by_source.find(|(name, _)| source.is_written_as(name));
        exact.map(|(_, factory)| factory).or_else(|| self.0.get(&source.name)).filter(|_| !source.is_builtin())
    }
}

impl Providers for Factories {
    fn get(&self, config: &ProviderConfig) -> Option<Arc<dyn Provider>> {
        Some(self.find(&config.source)?.create())
    }

    fn names(&self) -> Vec<Text> {
        self.0.keys().cloned().collect()
    }
}

/// What a test file stands in for.
pub trait Overrides: Send + Sync {
    /// The provider that answers for this instance in place of `real`.
    fn provider_for(&self, address: &AbsInstance, real: &Arc<dyn Provider>) -> Option<Arc<dyn Provider>>;

    /// The outputs, as an object, of a module instance whose resources are left out.
    fn module_outputs(&self, module: &ModuleInstance) -> Option<Value>;

    /// What an import of this instance finds, in place of asking its provider.
    fn import(&self, _address: &AbsInstance, _schema: &Block, _config: &Value) -> Option<ImportResponse> {
        None
    }

    /// The value that configures a provider in place of its block.
    fn provider_config(&self, config: &ProviderConfig, schema: &Block) -> Option<Result<Value, Diagnostics>>;
}
