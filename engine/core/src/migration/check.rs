//! The stages of a migration check.

use std::sync::Arc;

use planproof_model::address::Mode;
use planproof_model::provider::{ProviderFactory, RawState, UpgradeRequest};
use planproof_model::schema::ProviderSchema;
use planproof_model::{Diagnostic, Severity, Value};

use super::requests::Requests;
use super::{Migration, MigrationReport, lacks_upgrader, schemas};
use crate::explain::differences;
use crate::leftovers::{Rescue, save_with_providers};
use crate::{Failure, Harness, Outcome, Plan, State, Step, locator};

const OLD: &str = "with the old provider";
const NEW: &str = "with the new provider";

pub(super) struct Check<'a> {
    migration: &'a Migration,
    report: MigrationReport,
}

impl<'a> Check<'a> {
    pub fn run(migration: &'a Migration) -> MigrationReport {
        let mut check = Self { migration, report: MigrationReport::default() };
        check.report.had_steps = !migration.steps.is_empty();
        check.report.incomplete = check.all_stages().is_none();
        check.report
    }

    fn all_stages(&mut self) -> Option<()> {
        let Migration { name, old, new, .. } = self.migration;
        let (mut before, mut after) = (self.harness(old), self.harness(new));
        let old_schema = self.accept(before.try_schema(name), "the old provider gives no schema")?;
        let new_schema = self.accept(after.try_schema(name), "the new provider gives no schema")?;
        self.check_allowed([&old_schema, &new_schema])?;
        for (schema, side) in [(&old_schema, OLD), (&new_schema, NEW)] {
            schema.warnings.iter().for_each(|warning| self.add_once(warning.clone().with_note(side)));
        }
        for finding in schemas::compare(&old_schema, &new_schema) {
            self.report.findings.push(self.migration.judge(&finding.address.clone().unwrap_or_default(), finding));
        }
        self.try_upgraders(&mut after, &old_schema, &new_schema);
        if self.migration.steps.is_empty() {
            return Some(());
        }

        let handed_over = self.hand_over(&mut before, &mut after);
        if handed_over.is_some() {
            after.set_state(before.state());
            let destroyed = after.try_apply(destroying(before.current_step()));
            self.accept_step(destroyed, NEW, "the new provider cannot destroy what the old one made");
            before.set_state(after.state());
        }
        self.clean_up(&mut before, OLD, "the old provider cannot clean up");
        handed_over?;

        let old_requests =
            self.migration.requests.as_ref().and_then(|_| self.lifecycle(old, OLD, "the old provider fails"));
        let new_requests = self.lifecycle(new, NEW, "the new provider fails when it starts from nothing");
        self.go_on()?;
        for (at, (old, new)) in old_requests.iter().flatten().zip(new_requests.iter().flatten()).enumerate() {
            let when =
                if at < self.migration.steps.len() { format!("in step {}", at + 1) } else { "in the destroy".into() };
            self.report.findings.extend(Requests::compare(old, new, &when));
        }
        Some(())
    }

    fn harness(&self, factory: &Arc<dyn ProviderFactory>) -> Harness {
        let harness = (self.migration.harness)().provider(&self.migration.name, factory.clone()).destroy_on_drop(false);
        harness.session().follower = self.migration.rescue.as_ref().map(Rescue::follower);
        self.migration.fresh_providers.into_iter().fold(harness, Harness::fresh_providers)
    }

    fn check_allowed(&mut self, both: [&ProviderSchema; 2]) -> Option<()> {
        let allowed = self.migration.allowed.iter();
        for stranger in allowed.filter(|subject| !both.iter().any(|schema| schemas::has_subject(schema, subject))) {
            let detail = format!("{stranger:?} is allowed to change, but neither provider has it.");
            self.report.findings.push(Diagnostic::error("Unknown type or attribute", detail));
        }
        self.report.passed().then_some(())
    }

    fn go_on(&mut self) -> Option<()> {
        if !(self.migration.should_stop)() {
            return Some(());
        }
        self.add_once(Diagnostic::error("Interrupted", "The remaining steps were not taken."));
        None
    }

    /// Each step is taken several times.
    fn add_once(&mut self, finding: Diagnostic) {
        let is_same = |known: &Diagnostic| {
            // A call whose warnings Terraform drops gives them without an address.
            let is_here = known.address.as_ref().zip(finding.address.as_ref()).is_none_or(|(one, other)| one == other)
                && known.path == finding.path;
            is_here
                && (&known.summary, &known.detail, known.notes.last())
                    == (&finding.summary, &finding.detail, finding.notes.last())
        };
        if !self.report.findings.iter().any(is_same) {
            self.report.findings.push(finding);
        }
    }

    fn keep_warnings(&mut self, outcome: &Outcome, side: &str) {
        outcome.gather_secrets(&mut self.report.secrets);
        outcome.diagnostics().warnings().for_each(|warning| self.add_once(warning.clone().with_note(side)));
    }

    fn accept_step(&mut self, result: Result<Outcome, Failure>, side: &str, context: &str) -> Option<Outcome> {
        self.keep_warnings(result.as_ref().unwrap_or_else(|failure| failure), side);
        self.accept(result, context)
    }

    /// Destroys what is left, without a refresh if that is what fails. What will not go is saved and listed.
    fn clean_up(&mut self, harness: &mut Harness, side: &str, context: &str) {
        let step = destroying(Step::current());
        let result = harness.try_apply(&step);
        let is_unplanned = result.as_ref().is_err_and(|failure| failure.plan().is_none());
        self.accept_step(result, side, context);
        if is_unplanned && !harness.state().is_empty() {
            self.accept_step(harness.try_apply(step.skip_refresh()), side, context);
        }
        let (state, report) = (harness.state(), &mut self.report);
        if !state.is_empty() {
            let managed = state.addresses().filter(|address| address.resource.mode == Mode::Managed);
            report.left_behind.extend(managed.map(ToString::to_string));
            match save_with_providers(
                state,
                harness.session().provider_settings(),
                &report.secrets,
                self.migration.leftovers.as_deref(),
            ) {
                Ok(file) => report.state_files.push(file),
                Err(error) => report.findings.push(error),
            }
        }
    }

    fn accept<T>(&mut self, result: Result<T, Failure>, context: &str) -> Option<T> {
        let report = |failure: &Failure| {
            failure.gather_secrets(&mut self.report.secrets);
            self.report.findings.extend(failure.diagnostics().errors().map(|error| error.clone().with_note(context)));
        };
        result.inspect_err(report).ok()
    }

    /// Offers an object with nothing set to each type whose version was raised, which needs no configuration.
    fn try_upgraders(&mut self, harness: &mut Harness, old: &ProviderSchema, new: &ProviderSchema) {
        for (name, old) in old
            .resources
            .iter()
            .filter(|(name, old)| new.resources.get(name).is_some_and(|new| new.version > old.version))
        {
            let stored = RawState::from_value(&old.block.empty_value(), old.block.ty());
            let request = UpgradeRequest::default().type_name(name.clone()).version(old.version).stored(stored);
            let (provider, asked) = (&self.migration.name, request.clone());
            let answer = harness.try_with_provider(provider, |it| async move { it.upgrade_state(asked).await });
            let Some(answer) = self.accept(answer, "the new provider cannot be asked to upgrade") else { continue };
            answer.diagnostics.warnings().for_each(|it| self.add_once(it.clone().with_address(name).with_note(NEW)));
            let is_missing = answer.diagnostics.has_errors() && lacks_upgrader(harness, provider, request);
            self.report.findings.extend(answer.diagnostics.errors().map(|error| {
                let finding = match is_missing {
                    true => Diagnostic::error(
                        "No upgrader for the old schema version",
                        format!("{name} has no upgrade from version {}.", old.version),
                    ),
                    false => Diagnostic::warning(
                        "Upgrader not confirmed",
                        format!("{name} could not upgrade an empty object of version {}.", old.version),
                    ),
                };
                finding.with_address(name).with_note(error.to_string())
            }));
        }
    }

    /// Applies each step with the old provider, and shows the new one the state that this leaves.
    fn hand_over(&mut self, before: &mut Harness, after: &mut Harness) -> Option<()> {
        for (at, step) in self.migration.steps.iter().enumerate() {
            let context = format!("the old provider fails in step {}", at + 1);
            self.go_on()?;
            let applied = self.accept_step(before.try_apply(step), OLD, &context)?;
            self.go_on()?;
            self.list_tolerated(&applied);
            let refreshed = self.accept_step(before.try_refresh(), OLD, &context)?;
            after.set_state(refreshed.state().clone());
            let context = format!("the new provider took over after step {}", at + 1);
            let planned = after.try_plan(before.current_step());
            self.keep_warnings(planned.as_ref().map_or_else(|failure| &**failure, Plan::outcome), NEW);
            if let Some(plan) = self.accept(planned, &context) {
                let findings = changed_state(refreshed.state(), &plan)
                    .into_iter()
                    .chain(plan.explain_as("The plan after migration is not empty"));
                for finding in findings {
                    let type_name = finding.address.as_deref().and_then(type_of).unwrap_or_default();
                    self.report.findings.push(self.migration.judge(&type_name, finding.with_note(&context)));
                }
            }
        }
        Some(())
    }

    fn list_tolerated(&mut self, applied: &Outcome) {
        for finding in applied.tolerated() {
            if self.report.tolerated.iter().all(|known| known.detail != finding.detail) {
                let mut warning =
                    finding.clone().with_note("Terraform tolerates this only under the legacy type system");
                warning.severity = Severity::Warning;
                self.report.tolerated.push(warning);
            }
        }
    }

    /// Takes one provider through all steps and a destroy, and gives the requests of each.
    fn lifecycle(&mut self, factory: &Arc<dyn ProviderFactory>, side: &str, context: &str) -> Option<Vec<Requests>> {
        let take = || self.migration.requests.as_ref().map(|take| take()).unwrap_or_default();
        let (mut harness, mut requests) = (self.harness(factory), Vec::new());
        take();
        for step in self.migration.steps.iter().chain([&destroying(Step::current())]) {
            let before = harness.state();
            let Some(outcome) = self.go_on().and_then(|()| self.accept_step(harness.try_apply(step), side, context))
            else {
                self.clean_up(&mut harness, side, "cleaning up failed too");
                return None;
            };
            requests.push(Requests::new(take(), [&before, outcome.state()]));
        }
        Some(requests)
    }
}

/// The check made the objects, so `prevent_destroy` does not keep them.
fn destroying(step: Step) -> Step {
    let mut step = step.destroy();
    step.options.testing = true;
    step
}

/// The type of an instance, as the comparison of schemas names it.
fn type_of(address: &str) -> Option<String> {
    Some(locator::instance(address).ok()?.resource.to_string().rsplit_once('.')?.0.to_owned())
}

/// What the new provider's upgrade and refresh changed. It may add attributes, and under a new
/// schema version it may reshape them.
fn changed_state(old: &State, plan: &Plan) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    for address in old.addresses() {
        let (Some(old), Some(new)) = (old.object(address, None), plan.prior_state().object(address, None)) else {
            continue;
        };
        let (before, after) = (old.shown(), new.shown());
        let is_comparable = |name: &str, value: &Value| {
            after.get(name).is_some_and(|now| old.schema_version == new.schema_version || now.ty() == value.ty())
        };
        let shared: Vec<_> =
            before.entries().unwrap_or_default().iter().filter(|(name, value)| is_comparable(name, value)).collect();
        let [before, after] = [&before, &after].map(|object| {
            Value::object(shared.iter().filter_map(|(name, _)| Some((name.clone(), object.get(name)?.clone()))))
        });
        errors.extend(differences(&before, &after).into_iter().map(|difference| {
            let mut error = Diagnostic::error("The state changes in migration", format!("{address}{difference}."));
            error.notes.extend(difference.cause.map(|cause| cause.to_string()));
            error
                .with_address(address)
                .with_path(difference.path)
                .with_help("`read` must leave what the old provider stored as it is")
        }));
    }
    errors
}
