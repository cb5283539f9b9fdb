//! What every operation is run with. The operations themselves are in `operations`.

use std::sync::Arc;
use std::time::SystemTime;

use planproof_model::address::{AbsInstance, ProviderConfig};
use planproof_model::provider::Provider;
use planproof_model::{Text, Value};

use crate::action::Action;
use crate::builtin::builtin_provider;
use crate::providers::{Overrides, Providers};

type Observer = dyn Fn(Event<'_>) + Send + Sync;

/// Runs operations. It holds no state of its own, and its fields may be changed between them.
#[derive(Clone)]
#[non_exhaustive]
pub struct Engine {
    /// Where providers come from.
    pub providers: Arc<dyn Providers>,
    /// Decides the order of operations that may go in any order.
    pub seed: u64,
    /// How many operations run at once: 10 at first.
    pub parallelism: usize,
    /// Makes errors of what Terraform tolerates in a provider with the legacy type system.
    pub strict_legacy: bool,
    /// Lets providers defer changes.
    pub allow_deferral: bool,
    /// Closes the ephemeral resources that Terraform leaves open when something that uses them fails.
    pub close_after_failure: bool,
    /// Whether `local-exec` provisioners run, as at first. Otherwise to reach one is an error.
    pub run_provisioners: bool,
    /// What `terraform.workspace` gives.
    pub workspace: Text,
    /// Behind `timestamp()` and `plantimestamp()`.
    pub clock: Arc<dyn Fn() -> SystemTime + Send + Sync>,
    /// Behind `uuid()`, `bcrypt()` and the ids of `terraform_data`.
    pub random: Arc<dyn Fn() -> u64 + Send + Sync>,
    /// What stands in for resources, modules and provider blocks.
    pub overrides: Option<Arc<dyn Overrides>>,
    /// Hears of each piece of work as it begins and ends. The state holds its result by then.
    pub observer: Option<Arc<Observer>>,
    /// Hears the value of the condition of each conditional that a plan or an apply decides, and of each check that fails.
    pub branch_observer: Option<Arc<planproof_lang::BranchObserver>>,
    /// Once this says so, no more work is begun, and the operation fails when what is under way has ended.
    pub is_interrupted: Option<Arc<dyn Fn() -> bool + Send + Sync>>,
}

/// A piece of work on one instance has begun or ended.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Event<'a> {
    /// What is done.
    pub work: Work,
    /// How far it is.
    pub progress: Progress<'a>,
    /// The resource or action instance.
    pub address: &'a AbsInstance,
    /// The object as it is now, or null. Sensitive parts are marked.
    pub object: &'a Value,
}

/// What an [`Event`] is about.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Work {
    /// An object is read.
    Refresh,
    /// An object is created, updated or deleted, or a data source is read.
    Change(Action),
    /// An action runs.
    Invoke,
    /// The provisioner of this name runs.
    Provision(&'static str),
}

/// How far the work of an [`Event`] is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Progress<'a> {
    /// It begins.
    Began,
    /// An action or a provisioner says how it is going.
    Said(&'a str),
    /// It is done.
    Ended,
    /// It has failed.
    Failed,
}

impl Engine {
    /// An engine that does as the `terraform` command would.
    pub fn new(providers: impl Providers + 'static) -> Self {
        Self::sharing(Arc::new(providers))
    }

    /// As [`new`](Self::new), with providers that others use too.
    pub fn sharing(providers: Arc<dyn Providers>) -> Self {
        Self {
            providers,
            seed: 0,
            parallelism: 10,
            strict_legacy: false,
            allow_deferral: false,
            close_after_failure: false,
            run_provisioners: true,
            workspace: Text::new_static("default"),
            clock: Arc::new(SystemTime::now),
            random: Arc::new(|| fastrand::u64(..)),
            overrides: None,
            observer: None,
            branch_observer: None,
            is_interrupted: None,
        }
    }

    pub(crate) fn provider(&self, config: &ProviderConfig) -> Option<Arc<dyn Provider>> {
        let is_builtin = || config.source.is_builtin() && config.source.name == "terraform";
        self.providers.get(config).or_else(|| is_builtin().then(|| builtin_provider(self.random.clone())))
    }

    pub(crate) fn tell(&self, work: Work, progress: Progress<'_>, address: &AbsInstance, object: &Value) {
        self.observer.iter().for_each(|observer| observer(Event { work, progress, address, object }));
    }
}

impl Progress<'_> {
    pub(crate) fn of<T, E>(outcome: &Result<T, E>) -> Self {
        if outcome.is_ok() { Self::Ended } else { Self::Failed }
    }
}
