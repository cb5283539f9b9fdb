//! One worker's provider, kept from case to case.

use planproof_gocover::{Blocks, Counters};
use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use planproof::suite::Messages;
use planproof::{Failure, Harness, Outcome, Plan, State};
use planproof_model::provider::{ProviderFactory, Sandbox};
use planproof_model::schema::ProviderSchema;
use planproof_model::{Diagnostic, Origin};
use tempfile::TempDir;

use super::journal::Journal;
use super::memo::remembering;
use super::remains::Remains;
use super::tap::Tap;
use crate::Error;
use crate::settings::{Hooks, Inventory, Settings, Subject, World};

/// Which provider a history is using.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Release {
    New,
    Old,
}

struct Driver {
    /// As the author gave it.
    unconfined: Arc<dyn ProviderFactory>,
    fresh: Arc<dyn ProviderFactory>,
    kept: Arc<dyn ProviderFactory>,
    harness: Harness,
    /// The local names under which the harness knows the provider.
    names: HashSet<String>,
}

impl Driver {
    fn factory(&self, is_fresh: bool) -> Arc<dyn ProviderFactory> {
        if is_fresh { self.fresh.clone() } else { self.kept.clone() }
    }

    fn register(&mut self, is_fresh: bool) {
        let factory = self.factory(is_fresh);
        self.names.iter().for_each(|name| self.harness.set_provider(name, factory.clone()));
    }
}

/// What a harness's step gives when it succeeds.
pub(super) trait StepResult {
    fn outcome(&self) -> &Outcome;
}

impl StepResult for Outcome {
    fn outcome(&self) -> &Outcome {
        self
    }
}

impl StepResult for Plan {
    fn outcome(&self) -> &Outcome {
        Plan::outcome(self)
    }
}

pub(crate) struct Session {
    /// The new provider's, and then the old one's if there is one.
    drivers: Vec<Driver>,
    release: Release,
    pub hooks: Hooks,
    /// The provider is a process of its own.
    pub is_binary: bool,
    pub(super) journal: Arc<Journal>,
    pub(super) tap: Option<Arc<Tap>>,
    counters: Option<Counters>,
    /// The surrounding HCL that has been applied.
    surroundings: String,
    /// The provider's diagnostics since they were last taken, without secrets.
    pub messages: Vec<Diagnostic>,
    /// Each plan and each apply gets a new instance of the provider.
    is_fresh: bool,
    timeout: Duration,
    sandbox: Sandbox,
    scratch: TempDir,
}

impl Session {
    pub fn new(world: &World, settings: &Settings) -> Result<Self, Error> {
        let scratch = TempDir::with_prefix("planproof-fuzz-")
            .map_err(|error| Error::new(format!("no scratch folder could be made: {error}")))?;
        let no_metadata = ("AWS_EC2_METADATA_DISABLED".into(), "true".into());
        let mut sandbox = Sandbox::default()
            .directory(scratch.path())
            .environment([no_metadata].into_iter().chain(settings.environment.iter().cloned()).collect::<Vec<_>>())
            .memory_limit(settings.memory_limit());
        let tap = settings.interception.as_ref().map(|it| Tap::start(it, &mut sandbox)).transpose()?;
        let counters = settings.code.as_deref().map(Counters::new).transpose().map_err(no_counters)?;
        sandbox
            .environment
            .extend(counters.iter().map(Counters::variable).map(|(name, file)| (name.into(), file.into())));
        let (factory, hooks) = world();
        let is_binary = factory.confined(&sandbox).is_some();
        if tap.is_some() && !is_binary {
            return Err(Error::new(
                "only a provider binary's traffic can be intercepted: give an in-process one hooks",
            ));
        }
        // An in-process provider's API is usually in the process too, and goes with it.
        let journal_folder = settings.out.clone().or(is_binary.then(std::env::temp_dir));
        let journal = Arc::new(Journal::new(journal_folder));
        let drivers = [factory].into_iter().chain(settings.old_provider.clone()).map(|factory| {
            let confined = factory.confined(&sandbox);
            let harness = Harness::new()
                .like_terraform()
                .run_provisioners(false)
                .parallelism(1)
                .fresh_providers(settings.fresh_processes)
                .paused_time(settings.paused_time)
                .timeout(settings.call_timeout());
            let kept = watched(factory.confined(&sandbox).map_or(factory.clone(), remembering), &journal, &tap);
            let fresh = watched(confined.unwrap_or(factory.clone()), &journal, &tap);
            Driver { unconfined: factory, fresh, kept, harness, names: HashSet::new() }
        });
        let drivers = drivers.collect();
        let hooks = hooks.or_else(|| settings.hooks.clone()).unwrap_or_default();
        Ok(Self {
            drivers,
            release: Release::New,
            hooks,
            is_binary,
            journal,
            tap,
            counters,
            surroundings: String::new(),
            messages: Vec::new(),
            is_fresh: settings.fresh_processes,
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

    /// Makes the session hold a subject's surrounding resources.
    pub fn prepare(&mut self, subject: &Subject, schemas: &[Arc<ProviderSchema>]) -> Result<(), Failure> {
        self.name_provider(&subject.provider);
        self.switch_to(Release::New);
        self.journal.set_up(subject.setup(), schemas);
        if self.surroundings == subject.surroundings {
            return Ok(());
        }
        self.surroundings.clone_from(&subject.surroundings);
        self.step(|harness| harness.try_apply(configuration(&subject.surroundings, subject))).map(drop)
    }

    /// Destroys the surrounding resources.
    pub fn vacate(&mut self, subject: &Subject) -> Option<Remains> {
        if self.harness().state().is_empty() {
            return None;
        }
        self.surroundings.clear();
        let failure =
            self.step(|harness| harness.try_apply(configuration(&subject.surroundings, subject).destroy())).err()?;
        let state = self.harness().state();
        self.harness().set_state(State::default());
        Some(Remains::in_state(state, &failure))
    }

    /// How many objects the provider is asked about at once.
    pub(super) fn set_parallelism(&mut self, parallelism: usize) {
        *self.harness() = std::mem::take(self.harness()).parallelism(parallelism);
    }

    /// Makes the provider known by a local name.
    pub(super) fn name_provider(&mut self, name: &str) {
        for driver in self.drivers.iter_mut().filter(|driver| !driver.names.contains(name)) {
            driver.names.insert(name.to_owned());
            driver.register(self.is_fresh);
        }
    }

    pub fn schema(&mut self, release: Release) -> Result<Arc<ProviderSchema>, Error> {
        let factory = self.drivers[release as usize].factory(self.is_fresh);
        let schema = Harness::new().like_terraform().provider("fuzzed", factory).try_schema("fuzzed");
        schema.map_err(|failure| Error::new(failure.to_string().trim_start_matches("error: ")))
    }

    pub fn set_timeout(&mut self, limit: Duration) {
        if std::mem::replace(&mut self.timeout, limit) != limit {
            self.drivers.iter_mut().for_each(|driver| driver.harness.set_timeout(limit));
        }
    }

    /// Chooses between a new instance for each plan and each apply, as in Terraform, and keeping one, which is quicker.
    pub fn set_fresh(&mut self, is_fresh: bool) {
        if std::mem::replace(&mut self.is_fresh, is_fresh) != is_fresh {
            for driver in &mut self.drivers {
                driver.harness = std::mem::take(&mut driver.harness).fresh_providers(is_fresh);
                driver.register(is_fresh);
            }
        }
    }

    /// Ends a binary's kept processes, so that the next call starts new ones.
    pub fn restart(&mut self) {
        for driver in self.drivers.iter_mut().filter(|_| !self.is_fresh) {
            // A factory keeps idle processes for its next provider, so it has to go too.
            if let Some(factory) = driver.unconfined.confined(&self.sandbox).map(remembering) {
                driver.kept = watched(factory, &self.journal, &self.tap);
                driver.register(false);
            }
        }
    }

    /// Takes a step, and keeps what the provider says in it.
    pub(super) fn step<T: StepResult>(
        &mut self,
        take: impl FnOnce(&mut Harness) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let result = take(self.harness());
        let messages = Messages::of(result.as_ref().map_or_else(|failure| &**failure, T::outcome));
        self.messages.extend(messages.iter().filter(|it| it.origin == Origin::Provider).cloned());
        result
    }

    /// The provider's code that was reached since the last call.
    pub(super) fn take_reached(&self) -> Result<Blocks, Error> {
        self.counters.as_ref().map_or(Ok(Blocks::default()), Counters::take).map_err(no_counters)
    }

    pub fn why_proxy_is_unused(&self) -> Option<String> {
        self.tap.as_ref().map(|tap| tap.why_unused())
    }

    pub fn inventory(&self) -> Result<Option<Inventory>, Error> {
        self.hooks.inventory.as_ref().map(|list| list(self.scratch(), &())).transpose()
    }
}

fn watched(
    factory: Arc<dyn ProviderFactory>,
    journal: &Arc<Journal>,
    tap: &Option<Arc<Tap>>,
) -> Arc<dyn ProviderFactory> {
    journal.watching(tap.iter().fold(factory, |factory, tap| tap.watching(factory)))
}

fn no_counters(error: std::io::Error) -> Error {
    Error::new(format!("the provider's coverage cannot be counted: {error}"))
}

/// Some HCL, with the values of the variables that stand for the author's secrets.
pub(super) fn configuration(hcl: &str, subject: &Subject) -> planproof::Step {
    subject.secrets.iter().fold(planproof::Step::hcl(hcl), |step, (name, secret)| step.var(name, secret))
}
