//! The methods that set a harness up.

use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use planproof_engine::State;
use planproof_model::provider::ProviderFactory;
use planproof_model::{Dialect, Value};

use super::Harness;
use super::lock::lock;
use super::settings::Settings;

macro_rules! switches {
    ($($(#[$doc:meta])* $name:ident: $ty:ty => $($field:ident).+;)*) => {$(
        $(#[$doc])*
        #[must_use]
        pub fn $name(self, $name: $ty) -> Self {
            self.with(|settings| settings.$($field).+ = $name)
        }
    )*};
}

/// # Setting up
impl Harness {
    fn with(self, change: impl FnOnce(&mut Settings)) -> Self {
        self.session().configure(change);
        self
    }

    /// Adds a provider under its name (`cloud`) or its source address (`acme/cloud`). The factory is
    /// any `Fn() -> impl Provider`, or a plugin. As in Terraform, each provider configuration gets a new instance
    /// for each plan and each apply, so an API in memory must be made outside the factory.
    #[must_use]
    pub fn provider(mut self, name: &str, factory: impl ProviderFactory) -> Self {
        self.set_provider(name, factory);
        self
    }

    /// Gives a value to a variable in every step that declares it.
    #[must_use]
    pub fn var(self, name: &str, value: impl Into<Value>) -> Self {
        self.with(|settings| drop(settings.variables.insert(name.into(), value.into())))
    }

    /// Reads configurations in this dialect, instead of the one that `PLANPROOF_DIALECT` names, or Terraform's.
    #[must_use]
    pub fn dialect(self, dialect: Dialect) -> Self {
        self.with(|settings| settings.dialect = Some(dialect))
    }

    /// Starts from a state instead of from nothing. Its objects are not the test's, so the clean-up leaves them.
    #[must_use]
    pub fn starting_state(mut self, state: State) -> Self {
        self.set_state(state);
        self
    }

    /// Starts in a workspace other than `default`.
    #[must_use]
    pub fn workspace(mut self, name: &str) -> Self {
        self.set_workspace(name);
        self
    }

    switches! {
        /// Decides the order of operations that may go in any order. The default is 0.
        seed: u64 => seed;
        /// How many operations run at once. The default is 10.
        parallelism: usize => parallelism;
        /// How long each provider call may take, by the real clock. The default is a minute.
        timeout: Duration => timeout;
        /// Makes errors of the inconsistencies that Terraform tolerates in a provider with the legacy
        /// type system. Otherwise they are in [`Outcome::tolerated`](crate::Outcome::tolerated).
        strict_legacy: bool => strict_legacy;
        /// Lets providers defer changes. An apply then goes round after round until none is left.
        allow_deferral: bool => allow_deferral;
        /// Runs providers on tokio's paused clock, where sleeping takes no time. It must be set before
        /// the first step, and does not suit a provider that waits for a socket under a timer.
        paused_time: bool => paused_time;
        /// Whether each validation, plan and apply gets a new provider instance or process, as in Terraform. On by
        /// default. Keeping one is quicker, but hides a provider's reliance on what it remembers.
        fresh_providers: bool => policy.fresh_providers;
        /// Whether each provider function is called twice, and must give one result. On by default.
        check_functions: bool => policy.check_functions;
        /// Whether a change to an object's identity is an error, which in Terraform it is not. On by default.
        check_identity: bool => policy.check_identity;
        /// Whether each apply requires the next plan to be empty. On by default.
        prove_empty_plan: bool => prove_empty_plan;
        /// Whether dropping the harness destroys what it created or imported. On by default.
        destroy_on_drop: bool => destroy_on_drop;
        /// Makes the clean-up also destroy the objects that came with [`starting_state`](Self::starting_state),
        /// [`set_state`](Self::set_state) or a state store, whatever their `prevent_destroy` says.
        destroy_starting_state: bool => destroy_starting_state;
        /// Whether `local-exec` provisioners run. On by default. Otherwise to reach one is an error.
        #[doc(hidden)] // for the fuzzer, which repeats its surroundings too often to run their commands
        run_provisioners: bool => run_provisioners;
    }

    /// Does only what the Terraform command would: no checks of its own, no destroy on drop, no warning
    /// that Terraform drops, and an ephemeral resource left open if its consumer fails.
    #[must_use]
    pub fn like_terraform(self) -> Self {
        self.prove_empty_plan(false)
            .destroy_on_drop(false)
            .check_functions(false)
            .check_identity(false)
            .with(|settings| (settings.close_after_failure, settings.every_warning) = (false, false))
    }

    /// Sets the clock behind `timestamp()` and `plantimestamp()`.
    #[must_use]
    pub fn clock(self, now: impl Fn() -> SystemTime + Send + Sync + 'static) -> Self {
        self.with(|settings| settings.clock = Arc::new(now))
    }

    /// Makes `uuid()`, `bcrypt()` and the ids of `terraform_data` the same in every run.
    #[must_use]
    pub fn random_seed(self, seed: u64) -> Self {
        let random = Mutex::new(fastrand::Rng::with_seed(seed));
        self.with(|settings| settings.random = Arc::new(move || lock(&random).u64(..)))
    }

    /// Runs a check after each full destroy, the one on drop too. It is given the state from before,
    /// and should ask the API whether those objects are really gone.
    #[must_use]
    pub fn check_destroy(self, check: impl Fn(&State) -> Result<(), String> + Send + Sync + 'static) -> Self {
        self.with(|settings| settings.check_destroy = Some(Arc::new(check)))
    }

    /// Adds or replaces a provider between steps, as after an upgrade. The state stays.
    pub fn set_provider(&mut self, name: &str, factory: impl ProviderFactory) {
        self.session().configure(|settings| settings.factories = settings.factories.clone().with(name, factory));
    }

    /// Changes the [`timeout`](Self::timeout) between steps.
    pub fn set_timeout(&mut self, timeout: Duration) {
        self.session().configure(|settings| settings.timeout = timeout);
    }
}
