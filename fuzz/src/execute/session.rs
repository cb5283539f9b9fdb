//! One worker's provider, kept from case to case.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use planproof::Harness;
use planproof_model::provider::{ProviderFactory, Sandbox};
use planproof_model::schema::ProviderSchema;
use tempfile::TempDir;

use super::memo::remembering;
use crate::Error;
use crate::settings::{Hooks, Inventory, Settings, World};

/// Which provider a history is using.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Release {
    New,
    Old,
}

struct Driver {
    /// As the author gave it.
    unconfined: Arc<dyn ProviderFactory>,
    factory: Arc<dyn ProviderFactory>,
    harness: Harness,
    /// The local names under which the harness knows the provider.
    names: HashSet<String>,
}

pub(crate) struct Session {
    /// The new provider's, and then the old one's if there is one.
    drivers: Vec<Driver>,
    release: Release,
    pub hooks: Hooks,
    /// The provider is a process of its own.
    pub is_binary: bool,
    /// The surrounding HCL that has been applied.
    pub surroundings: String,
    timeout: Duration,
    sandbox: Sandbox,
    scratch: TempDir,
}

impl Session {
    pub fn new(world: &World, settings: &Settings) -> Result<Self, Error> {
        let scratch = TempDir::with_prefix("planproof-fuzz-")
            .map_err(|error| Error::new(format!("no scratch folder could be made: {error}")))?;
        let no_metadata = ("AWS_EC2_METADATA_DISABLED".into(), "true".into());
        let sandbox = Sandbox::default()
            .directory(scratch.path())
            .environment([no_metadata].into_iter().chain(settings.environment.iter().cloned()).collect::<Vec<_>>())
            .memory_limit(settings.memory_limit());
        let (factory, hooks) = world();
        let mut is_binary = false;
        let drivers = [factory].into_iter().chain(settings.old_provider.clone()).map(|factory| {
            let confined = factory.confined(&sandbox).map(remembering);
            is_binary |= confined.is_some();
            let harness = Harness::new()
                .like_terraform()
                .fresh_providers(settings.fresh_processes)
                .paused_time(settings.paused_time)
                .timeout(settings.call_timeout());
            Driver { factory: confined.unwrap_or(factory.clone()), unconfined: factory, harness, names: HashSet::new() }
        });
        let drivers = drivers.collect();
        let hooks = hooks.or_else(|| settings.hooks.clone()).unwrap_or_default();
        Ok(Self {
            drivers,
            release: Release::New,
            hooks,
            is_binary,
            surroundings: String::new(),
            timeout: settings.call_timeout(),
            sandbox,
            scratch,
        })
    }

    pub fn harness(&mut self) -> &mut Harness {
        &mut self.drivers[self.release as usize].harness
    }

    pub fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    pub fn release(&self) -> Release {
        self.release
    }

    /// Hands the state to the other provider.
    pub fn switch_to(&mut self, release: Release) {
        if release != self.release && (release as usize) < self.drivers.len() {
            let state = self.harness().state();
            self.release = release;
            self.harness().set_state(state);
        }
    }

    /// Makes the provider known by a local name.
    pub fn name_provider(&mut self, name: &str) {
        for driver in self.drivers.iter_mut().filter(|driver| !driver.names.contains(name)) {
            driver.names.insert(name.to_owned());
            driver.harness.set_provider(name, driver.factory.clone());
        }
    }

    pub fn schema(&mut self, release: Release) -> Result<Arc<ProviderSchema>, Error> {
        let factory = self.drivers[release as usize].factory.clone();
        let schema = Harness::new().like_terraform().provider("fuzzed", factory).try_schema("fuzzed");
        schema.map_err(|failure| Error::new(failure.to_string().trim_start_matches("error: ")))
    }

    pub fn set_timeout(&mut self, limit: Duration) {
        if std::mem::replace(&mut self.timeout, limit) != limit {
            self.drivers.iter_mut().for_each(|driver| driver.harness.set_timeout(limit));
        }
    }

    /// Ends the provider's processes, so that the next call starts new ones. An in-process provider is
    /// kept, since its API may live inside it.
    pub fn restart(&mut self) {
        for driver in &mut self.drivers {
            // A factory keeps idle processes for its next provider, so it has to go too.
            if let Some(factory) = driver.unconfined.confined(&self.sandbox).map(remembering) {
                driver.names.iter().for_each(|name| driver.harness.set_provider(name, factory.clone()));
                driver.factory = factory;
            }
        }
    }

    pub fn inventory(&self) -> Result<Option<Inventory>, Error> {
        self.hooks.inventory.as_ref().map(|list| list(self.scratch(), &())).transpose()
    }
}
