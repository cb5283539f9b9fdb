//! The blocking face of the engine, for tests.
//!
//! Imports go from `Harness` and `plan` to `session`, then to `outcome` and `run`, and from those two to `record`.

mod calls;
mod checks;
mod clean_up;
mod failure;
mod lock;
mod outcome;
mod plan;
mod record;
mod run;
mod session;
mod settings;
mod setup;
mod step;
mod worker;
mod workspaces;

use std::sync::{Arc, Mutex, MutexGuard};

pub(crate) use calls::{BEHIND_MOCKS, Unconfigured};
pub use calls::{Call, Trace};
pub use checks::{Match, Mismatch};
pub use failure::Failure;
use failure::OrPanic;
pub(crate) use lock::lock;
pub use outcome::Outcome;
pub use plan::Plan;
use planproof_model::provider::Provider;
use planproof_model::schema::ProviderSchema;
pub use run::Import;
pub(crate) use run::{Run, Stopped};
use session::Session;
pub use step::Step;

use crate::State;

/// Plans and applies configurations against providers, and keeps the state between steps.
///
/// Each step panics on an error, with an explanation. Its `try_` twin returns the [`Failure`]
/// instead. When the harness is dropped, it destroys what it created or imported, also after a failed assertion.
///
/// ```
/// use planproof::Harness;
///
/// let mut tf = Harness::new();
/// tf.apply(r#"resource "terraform_data" "a" { input = "one" }"#).expect_value("terraform_data.a.output", "one");
/// tf.plan(r#"resource "terraform_data" "a" { input = "two" }"#)
///     .expect_update("terraform_data.a")
///     .expect_unknown("terraform_data.a.output")
///     .apply();
/// ```
pub struct Harness(Arc<Mutex<Session>>);

/// Defines each step twice: once to return its failure, and once to panic with it.
macro_rules! steps {
    ($($(#[$doc:meta])* fn $name:ident / $try_name:ident(&mut $this:ident $(, $argument:ident: $ty:ty)*) -> $result:ty $body:block)*) => {$(
        $(#[$doc])*
        #[track_caller]
        pub fn $name(&mut self $(, $argument: $ty)*) -> $result {
            self.$try_name($($argument),*).or_panic()
        }

        #[doc = concat!("As [`", stringify!($name), "`](Self::", stringify!($name), "), returning the failure.")]
        pub fn $try_name(&mut $this $(, $argument: $ty)*) -> Result<$result, Failure> $body
    )*};
}
use steps;

/// # Steps
impl Harness {
    /// A harness with an empty state, and no provider but the built-in one.
    pub fn new() -> Self {
        Self(Session::new())
    }

    steps! {
        /// As `terraform validate`.
        fn validate / try_validate(&mut self, step: impl Into<Step>) -> Outcome {
            self.step(step.into(), Run::validate)
        }

        /// As `terraform plan`. The state stays as it is until the plan is applied.
        fn plan / try_plan(&mut self, step: impl Into<Step>) -> Plan {
            let step = step.into();
            let (planned, outcome) = self.session().run(async |run| run.plan(step).await)?;
            Ok(Plan::new(outcome, planned))
        }

        /// As `terraform apply`. It then plans again, and fails if that plan is not empty.
        fn apply / try_apply(&mut self, step: impl Into<Step>) -> Outcome {
            self.step(step.into(), Run::apply)
        }

        /// As `terraform apply -refresh-only`, with the current configuration.
        fn refresh / try_refresh(&mut self) -> Outcome {
            self.try_apply(Step::current().refresh_only())
        }

        /// As `terraform destroy`, with the current configuration.
        fn destroy / try_destroy(&mut self) -> Outcome {
            self.try_apply(Step::current().destroy())
        }

        /// As `terraform import`.
        fn import / try_import(&mut self, step: impl Into<Step>, address: &str, id: &str) -> Outcome {
            let (address, id) = (address.to_owned(), id.to_owned());
            self.step(step.into(), async move |run, step| run.import(step, &address, &id).await)
        }

        /// Imports an object that is in the state into a copy that lacks it, and requires the same
        /// attributes and an empty plan. Two values count as the same if the provider's plan keeps
        /// the imported one in place of the configured one. `timeouts` is never compared.
        fn verify_import / try_verify_import(&mut self, import: impl Into<Import>) -> Outcome {
            self.step(import.into(), Run::verify_import)
        }

        /// As `terraform query`, over the step's `.tfquery.hcl` files.
        fn query / try_query(&mut self, step: impl Into<Step>) -> Outcome {
            self.step(step.into(), Run::query)
        }

        /// As `terraform taint`.
        fn taint / try_taint(&mut self, address: &str) -> Outcome {
            let mut session = self.session();
            let missing = (!session.edit_state(|state| state.taint(address))).then(|| run::no_such_instance(address));
            let outcome = session.conclude(record::Record { diagnostics: missing.into_iter().collect(), ..Default::default() });
            if outcome.diagnostics().has_errors() { Err(Failure::new(outcome)) } else { Ok(outcome) }
        }

        /// Deletes an object through its provider and leaves it in the state, as if someone else had.
        fn delete_out_of_band / try_delete_out_of_band(&mut self, address: &str) -> Outcome {
            self.step(address.to_owned(), async |run, address| run.delete_out_of_band(&address).await)
        }

        /// Applies a configuration and keeps the old state, as if someone else had changed the
        /// objects. What it creates is in no state, and is not destroyed.
        fn apply_out_of_band / try_apply_out_of_band(&mut self, step: impl Into<Step>) -> Outcome {
            self.step(step.into(), Run::apply_out_of_band)
        }

        /// Tests the store of the step's `state_store` block, in a scratch workspace: a large state
        /// comes back whole, an interrupted write leaves the old one, two writers exclude each other,
        /// and the lock of a killed client is reported with its holder and can be released.
        fn verify_state_store / try_verify_state_store(&mut self, step: impl Into<Step>) -> Outcome {
            self.step(step.into(), Run::verify_state_store)
        }

        /// A provider's schemas.
        fn schema / try_schema(&mut self, provider: &str) -> Arc<ProviderSchema> {
            let name = provider.to_owned();
            let ask = async move |run: &mut Run| {
                let provider = run.accept(run.pool.named(&name))?;
                run.accept(provider.schema().await)
            };
            Ok(self.session().run(ask)?.0)
        }
    }

    /// Applies a step that must fail with an error whose summary or detail holds `text`.
    #[track_caller]
    pub fn expect_error(&mut self, step: impl Into<Step>, text: &str) -> Failure {
        match self.try_apply(step) {
            Ok(_) => panic!("expected an error with {text:?}, but the apply succeeded"),
            Err(failure) => failure.expect_error(text),
        }
    }

    /// Calls a provider directly, configured as in the last step. Its panics and hangs become
    /// diagnostics in its answers.
    #[track_caller]
    pub fn with_provider<T: Send + 'static, F: Future<Output = T>>(
        &mut self,
        provider: &str,
        call: impl FnOnce(Arc<dyn Provider>) -> F + Send + 'static,
    ) -> T {
        self.try_with_provider(provider, call).or_panic()
    }

    /// As [`with_provider`](Self::with_provider), returning the failure.
    pub fn try_with_provider<T: Send + 'static, F: Future<Output = T>>(
        &mut self,
        provider: &str,
        call: impl FnOnce(Arc<dyn Provider>) -> F + Send + 'static,
    ) -> Result<T, Failure> {
        let name = provider.to_owned();
        let step = async move |run: &mut Run| {
            let provider = run.accept(run.pool.named(&name))?;
            run.note(provider.reconfigure().await)?;
            let answer = call(provider.clone()).await;
            provider.end_phase().await;
            Ok(answer)
        };
        Ok(self.session().run(step)?.0)
    }

    /// A copy of the state.
    pub fn state(&self) -> State {
        self.session().workspace().state.get()
    }

    /// Replaces the state. The clean-up leaves those of its objects that this harness did not create or import.
    pub fn set_state(&mut self, state: State) {
        self.session().replace_state(state);
    }

    /// Ends the provider instances that are [kept](Self::fresh_providers). The next step makes new ones.
    pub fn restart_providers(&mut self) {
        self.session().restart_providers();
    }

    /// What [`Step::current`] stands for here, for use with another harness.
    pub(crate) fn current_step(&self) -> Step {
        let current = lock(&self.session().workspace().history).current.clone();
        current.map_or_else(Step::current, |loaded| Step { options: Default::default(), ..loaded.step.clone() })
    }

    pub(crate) fn session(&self) -> MutexGuard<'_, Session> {
        lock(&self.0)
    }

    fn step<I: Send + 'static>(
        &mut self,
        input: I,
        step: impl AsyncFnOnce(&mut Run, I) -> Result<(), Stopped> + Send + 'static,
    ) -> Result<Outcome, Failure> {
        Ok(self.session().run(async |run| step(run, input).await)?.1)
    }
}

impl Default for Harness {
    fn default() -> Self {
        Self::new()
    }
}

impl std::fmt::Debug for Harness {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Harness").field("state", &self.state()).finish_non_exhaustive()
    }
}
