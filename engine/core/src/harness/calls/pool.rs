//! The registered providers, and the instance that each configuration has.

use std::sync::{Arc, Mutex};

use planproof_engine::{Factories, Providers, builtin_provider};
use planproof_model::address::{ModulePath, ProviderConfig, ProviderSource};
use planproof_model::provider::{Provider, ProviderFactory};
use planproof_model::sorted::SortedMap;
use planproof_model::{Diagnostic, Text};

use super::Monitor;
use super::guard::Guard;
use crate::harness::lock::lock;

/// The alias of the real provider behind mocks, which no block can have.
pub(crate) const BEHIND_MOCKS: &str = "behind the mocks";

/// What a guard does beyond protecting the test.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Policy {
    pub fresh_providers: bool,
    pub check_functions: bool,
    pub check_identity: bool,
}

pub(crate) struct Pool {
    pub monitor: Arc<Monitor>,
    factories: Factories,
    policy: Policy,
    random: Arc<dyn Fn() -> u64 + Send + Sync>,
    guards: Mutex<SortedMap<ProviderConfig, Arc<Guard>>>,
}

impl Pool {
    /// Takes over those of `previous`'s instances whose factory and policy are still the same.
    pub fn new(
        factories: Factories,
        policy: Policy,
        random: Arc<dyn Fn() -> u64 + Send + Sync>,
        previous: Option<&Self>,
    ) -> Self {
        let monitor = previous.map(|previous| previous.monitor.clone()).unwrap_or_default();
        let mut pool = Self { monitor, factories, policy, random, guards: Mutex::default() };
        if let Some(previous) = previous.filter(|previous| previous.policy == policy) {
            let mut guards = std::mem::take(&mut *lock(&previous.guards));
            guards.retain(|config, guard| {
                pool.factories.find(&config.source).is_some_and(|it| Arc::ptr_eq(it, &guard.factory))
            });
            pool.guards = Mutex::new(guards);
        }
        pool
    }

    pub fn guard(&self, config: &ProviderConfig) -> Option<Arc<Guard>> {
        let mut guards = lock(&self.guards);
        if let Some(guard) = guards.get(config) {
            return Some(guard.clone());
        }
        let factory: Arc<dyn ProviderFactory> = match config.source.is_builtin() {
            true => Arc::new(Builtin(self.random.clone())),
            false if config.alias.as_deref() == Some(BEHIND_MOCKS) => {
                Arc::new(Unconfigured(self.factories.find(&config.source)?.clone()))
            }
            false => self.factories.find(&config.source)?.clone(),
        };
        let (name, monitor) = (config.source.name.clone(), self.monitor.clone());
        let guard = Arc::new(Guard { name, factory, monitor, policy: self.policy, slot: Mutex::default() });
        Some(guards.entry(config.clone()).or_insert(guard).clone())
    }

    /// The default configuration of the provider with this name or source address.
    pub fn named(&self, name: &str) -> Result<Arc<Guard>, Diagnostic> {
        let source = ProviderSource::parse(name).ok_or_else(|| unregistered(name))?;
        let is_it = |config: &&ProviderConfig| config.source.is_written_as(name) || config.source.name == name;
        let used = lock(&self.guards).keys().filter(is_it).min_by_key(|config| config.alias.is_some()).cloned();
        self.guard(&used.unwrap_or(ProviderConfig { module: ModulePath::ROOT, source, alias: None }))
            .ok_or_else(|| unregistered(name))
    }

    pub fn restart(&self) {
        lock(&self.guards).values().for_each(|guard| guard.restart());
    }
}

pub(crate) fn unregistered(name: &str) -> Diagnostic {
    Diagnostic::error("Missing required provider", format!("The test has no provider named {name:?}."))
        .with_help("add it with `Harness::provider`")
}

impl Providers for Pool {
    fn get(&self, config: &ProviderConfig) -> Option<Arc<dyn Provider>> {
        Some(self.guard(config)?)
    }

    fn names(&self) -> Vec<Text> {
        self.factories.names()
    }
}

/// A factory, for those who never configure what it makes.
pub(crate) struct Unconfigured(pub Arc<dyn ProviderFactory>);

impl ProviderFactory for Unconfigured {
    fn create(&self) -> Arc<dyn Provider> {
        self.0.create_shared()
    }
}

struct Builtin(Arc<dyn Fn() -> u64 + Send + Sync>);

impl ProviderFactory for Builtin {
    fn create(&self) -> Arc<dyn Provider> {
        builtin_provider(self.0.clone())
    }
}
