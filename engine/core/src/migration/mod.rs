//! The check that a new version of a provider can take over from the old one.

mod check;
mod report;
mod requests;
mod schemas;
mod upgraders;

use std::path::PathBuf;
use std::sync::Arc;

use planproof_model::provider::ProviderFactory;
use planproof_model::{Diagnostic, Severity};
pub use report::MigrationReport;
pub use upgraders::lacks_upgrader;

use crate::leftovers::Rescue;
use crate::{Harness, Renderer, Step};

/// Checks that users can go from one version of a provider to another and notice nothing.
///
/// It compares the schemas. It applies each step with the old provider, and requires an empty plan
/// and an equal state from the new one. It then takes the new one through all steps by itself.
/// Both must reach the same API.
///
/// ```no_run
/// # fn test(old: impl planproof::model::provider::ProviderFactory, new: impl planproof::model::provider::ProviderFactory) {
/// planproof::Migration::new("cloud", old, new)
///     .step(r#"resource "cloud_queue" "q" { name = "sales" }"#)
///     .step(r#"resource "cloud_queue" "q" { name = "support" }"#)
///     .verify();
/// # }
/// ```
#[must_use = "nothing is checked until `verify` or `report` is called"]
pub struct Migration {
    name: String,
    old: Arc<dyn ProviderFactory>,
    new: Arc<dyn ProviderFactory>,
    steps: Vec<Step>,
    allowed: Vec<String>,
    requests: Option<Box<dyn Fn() -> Vec<String>>>,
    harness: Box<dyn Fn() -> Harness>,
    fresh_providers: Option<bool>,
    should_stop: Box<dyn Fn() -> bool>,
    leftovers: Option<PathBuf>,
    rescue: Option<Rescue>,
}

impl Migration {
    /// With no step, only the schemas are compared.
    pub fn new(name: &str, old: impl ProviderFactory, new: impl ProviderFactory) -> Self {
        let (old, new, harness) = (Arc::new(old), Arc::new(new), Box::new(Harness::new));
        Self {
            name: name.into(),
            old,
            new,
            steps: Vec::new(),
            allowed: Vec::new(),
            requests: None,
            harness,
            fresh_providers: None,
            should_stop: Box::new(|| false),
            leftovers: None,
            rescue: None,
        }
    }

    /// Adds a configuration to apply, after those added before.
    pub fn step(mut self, step: impl Into<Step>) -> Self {
        self.steps.push(step.into());
        self
    }

    /// Requires both providers to send the same requests in each step, in any order. `take` returns
    /// those that the API has had since it was last called. An object's `id` may differ.
    pub fn requests(mut self, take: impl Fn() -> Vec<String> + 'static) -> Self {
        self.requests = Some(Box::new(take));
        self
    }

    /// Makes warnings of the findings about a type or one of its attributes, for a change that is
    /// meant: `cloud_queue.old_name`, `data.cloud_queues`. It must be in one of the schemas.
    pub fn allow(mut self, subject: impl Into<String>) -> Self {
        self.allowed.push(subject.into());
        self
    }

    /// Makes the harnesses that the check uses, to give them other providers, variables or a timeout.
    pub fn harness(mut self, make: impl Fn() -> Harness + 'static) -> Self {
        self.harness = Box::new(make);
        self
    }

    /// As [`Harness::fresh_providers`]. On by default.
    pub fn fresh_providers(self, fresh_providers: bool) -> Self {
        Self { fresh_providers: Some(fresh_providers), ..self }
    }

    /// Takes no further step once `should_stop` says so. What has been created is still destroyed.
    pub fn stop_when(self, should_stop: impl Fn() -> bool + 'static) -> Self {
        Self { should_stop: Box::new(should_stop), ..self }
    }

    /// Saves the state of what cannot be destroyed under this folder, instead of among the temporary files.
    pub fn leftovers_in(self, folder: impl Into<PathBuf>) -> Self {
        Self { leftovers: Some(folder.into()), ..self }
    }

    /// Has each state followed, in case the process is killed.
    #[doc(hidden)] // for the command
    pub fn rescue(self, rescue: Rescue) -> Self {
        Self { rescue: Some(rescue), ..self }
    }

    /// Runs the check, and panics with the report if it does not pass.
    #[track_caller]
    pub fn verify(&self) -> MigrationReport {
        let report = self.report();
        assert!(report.passed(), "\n{}\n", report.render(Renderer::for_stream(&std::io::stderr())));
        report
    }

    /// Runs the check, whatever it finds. What it creates, it destroys, `prevent_destroy` or not.
    pub fn report(&self) -> MigrationReport {
        check::Check::run(self)
    }

    /// Makes a warning of a finding about this type, if it is allowed.
    fn judge(&self, type_name: &str, mut finding: Diagnostic) -> Diagnostic {
        let place = format!("{type_name}{}", finding.path.clone().unwrap_or_default());
        let covers = |allowed: &String| {
            place.strip_prefix(allowed).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
        };
        if self.allowed.iter().any(covers) {
            finding.severity = Severity::Warning;
        }
        finding
    }
}
