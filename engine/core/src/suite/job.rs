//! One run block's work with the engine, on the harness's thread.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use planproof_engine::{Action, Configuration, Overrides, Plan, PlanMode, PlanOptions, Report};
use planproof_lang::Target;
use planproof_lang::config::{Condition, Variable};
use planproof_model::address::{Key, ModuleInstance};
use planproof_model::sorted::SortedSet;
use planproof_model::{Diagnostic, Severity, Span, Text, Value};

use super::Status;
use super::assertions::Judge;
use super::coverage::{Reached, Tally};
use super::expected::Expected;
use super::scope::Bindings;
use super::stand_ins::StandIns;
use crate::harness::{Run, Stopped};
use crate::{Harness, Import, Origin, Outcome, State};

/// A run block with its variables and stand-ins evaluated.
pub(super) struct Job {
    pub configuration: Arc<Configuration>,
    pub options: PlanOptions,
    pub stand_ins: Arc<StandIns>,
    pub applies: bool,
    pub asserts: Vec<Condition>,
    pub expect_failures: Vec<(String, Span)>,
    /// What the assertions see beside the module.
    pub extra: Bindings,
    /// Marked values that no message may spell out.
    pub secrets: Vec<Value>,
    pub provider_checks: bool,
    /// The types that the provider checks do not import.
    pub not_imported: Vec<String>,
    pub verbose: bool,
    pub tally: Option<Arc<Tally>>,
}

/// What has come of a job. Its diagnostics are in the step's record.
pub(super) struct Done {
    pub status: Status,
    /// Whether an apply was begun, so that the state now goes with this job's configuration.
    pub applied: bool,
    pub outputs: Value,
    pub plan: Option<String>,
}

/// Does something on a harness's thread. There is no result if a provider left that thread stuck.
pub(super) fn work<T: Send + 'static>(
    harness: &Harness,
    work: impl AsyncFnOnce(&mut Run) -> T + Send + 'static,
) -> (Option<T>, Outcome) {
    harness.session().attempt(async move |run| Ok(work(run).await))
}

impl Job {
    pub async fn execute(&self, run: &mut Run) -> Done {
        let mut done = Done { status: Status::Pass, applied: false, outputs: Value::default(), plan: None };
        let reached = self.tally.as_ref().map(|_| Reached::default());
        if self.carry_out(run, &mut done, reached.as_ref()).await.is_err() {
            done.status = Status::Error;
        }
        self.tally.iter().zip(&reached).for_each(|(tally, reached)| tally.add(reached));
        done
    }

    async fn carry_out(&self, run: &mut Run, done: &mut Done, reached: Option<&Reached>) -> Result<(), Stopped> {
        let config = self.configuration.config();
        let (expected, rules) =
            (Expected { failures: &self.expect_failures, config }, &config.root.dialect.rules().tests);
        run.engine.branch_observer = reached.map(Reached::observer);
        let (plan, mut report) = self.plan(run, self.options.clone()).await;
        done.plan = plan.as_ref().filter(|_| self.verbose).map(Plan::to_string);
        reached.iter().zip(&plan).for_each(|(reached, plan)| reached.planned(plan, config));
        let mut extra = self.extra.clone();
        let planned =
            self.applies.then(|| std::mem::take(&mut report.values)).filter(|_| rules.assertions_read_the_state);
        if self.applies {
            expected.before_apply(&mut report);
            run.absorb(report)?;
            run.note(self.ephemerals_refused().filter(|_| rules.resupplies_ephemerals).collect())?;
            done.applied = true;
            self.stand_ins.is_applying.store(true, Ordering::Relaxed);
            report = run.engine.apply(plan.as_ref().ok_or(Stopped)?, &run.state).await;
            report.diagnostics.iter_mut().for_each(|error| self.stand_ins.explain(error));
        }
        let (mut missing, values) = (expected.settle(&mut report), std::mem::take(&mut report.values));
        if !self.applies || !rules.go_on_after_missing_failure {
            report.diagnostics.append(&mut missing);
        }
        let absorbed = run.absorb(report);
        if run.note(missing).is_err() {
            done.status = Status::Fail;
        }
        absorbed?;

        run.engine.branch_observer = None;
        if let Some(values) = &planned {
            let judge = Judge { engine: &run.engine, values, extra: Bindings::new(), rules };
            for call in self.calls_without_objects(&run.state.get()) {
                extra.extend(judge.look_up(&call, config.root.dialect).await.map(|value| (call, value)));
            }
        }
        let mut judge = Judge { engine: &run.engine, values: &values, extra, rules };
        done.outputs = judge.outputs(&config.root, &run.state.get()).await;
        for assertion in &self.asserts {
            reached.iter().for_each(|reached| reached.asserted(&assertion.condition, &config.root));
            done.status = done.status.max(judge.assert(assertion, &mut run.record.diagnostics).await);
        }
        let is_ordinary = self.applies && self.options.mode == PlanMode::Normal && self.expect_failures.is_empty();
        if let Some(plan) = plan.filter(|_| self.provider_checks && is_ordinary)
            && self.check_providers(run, &plan).await.is_err()
        {
            done.status = done.status.max(Status::Fail);
        }
        Ok(())
    }

    fn ephemerals_refused(&self) -> impl Iterator<Item = Diagnostic> {
        let variables = self.configuration.config().root.variables.values().filter(|it| it.has_ephemeral);
        variables.filter_map(|Variable { name, ephemeral, span, .. }| {
            let error = match self.options.variables.values.get(name).filter(|value| !value.is_null()) {
                _ if !ephemeral => Diagnostic::error(
                    "Unexpected new value for variable",
                    format!("A test cannot apply a module whose variable {name:?} has `ephemeral = false`."),
                )
                .with_help("leave the argument out"),
                None => Diagnostic::error(
                    "No value for required variable",
                    format!("A test that applies must set the ephemeral variable {name:?}, even if it has a default."),
                ),
                Some(_) => return None,
            };
            Some(error.at(span))
        })
    }

    /// A state drops such a module, so that where assertions read the state, its outputs stay as they were planned.
    fn calls_without_objects(&self, state: &State) -> Vec<Target> {
        let direct =
            state.addresses().filter_map(|it| if let [(call, _)] = &it.module[..] { Some(call) } else { None });
        let kept: SortedSet<_> = direct.collect();
        let calls = self.configuration.config().root.calls.keys().filter(|call| !kept.contains(call));
        let is_overridden = |call: &Text| {
            self.stand_ins.module_outputs(&ModuleInstance::ROOT.child((call.clone(), Key::None))).is_some()
        };
        calls.filter(|call| !is_overridden(call)).cloned().map(Target::Module).collect()
    }

    async fn plan(&self, run: &mut Run, options: PlanOptions) -> (Option<Plan>, Report) {
        self.stand_ins.install(&mut run.engine);
        run.adopt(self.configuration.clone(), options.clone());
        run.record.trace.marked.extend(self.extra.values().chain(&self.secrets).cloned());
        let state = run.state.get();
        run.engine.plan(&self.configuration, &state, options).await
    }

    /// The next plan must be empty, and one instance of each resource that was changed must import to its state.
    async fn check_providers(&self, run: &mut Run, applied: &Plan) -> Result<(), Stopped> {
        let loaded = run.adopt(self.configuration.clone(), self.options.clone());
        run.check_next_plan(&loaded, &applied.changes).await?;
        let mut seen = SortedSet::new();
        let changed =
            run.record.operations.iter().filter(|(action, _)| matches!(action, Action::Create | Action::Update));
        let real = changed.map(|(_, address)| address).filter(|address| !self.stand_ins.covers(address));
        let chosen: Vec<String> = real
            .filter(|it| !self.not_imported.iter().any(|name| it.resource.type_name == *name))
            .filter(|it| it.resource.type_name != "terraform_data" && seen.insert(it.config()))
            .map(ToString::to_string)
            .collect();
        let before = run.record.diagnostics.len();
        for address in chosen {
            let said = run.record.diagnostics.len();
            let _ = run.verify_import(Import::of(&address)).await;
            // A resource need not be importable, nor by its `id`.
            for refusal in run.record.diagnostics[said..].iter_mut().filter(|it| it.is_error() && is_refusal(it)) {
                refusal.severity = Severity::Warning;
                refusal.notes.push(format!("the import of {address} was not checked"));
            }
            for error in run.record.diagnostics[said..].iter_mut().filter(|it| it.is_error()) {
                error.help = vec!["if its `id` is not what the type is imported by, name the type in `--skip-import` or `Suite::skip_import`".into()];
            }
        }
        if run.record.diagnostics[before..].iter().any(|it| it.is_error()) { Err(Stopped) } else { Ok(()) }
    }

    /// Destroys what is in the state, under this run's configuration.
    pub async fn destroy(&self, run: &mut Run) -> Result<(), Stopped> {
        let mut options = PlanOptions::of(PlanMode::Destroy);
        (options.skip_refresh, options.testing, options.variables) = (true, true, self.options.variables.clone());
        let (plan, report) = self.plan(run, options).await;
        run.absorb(report)?;
        let report = run.engine.apply(&plan.ok_or(Stopped)?, &run.state).await;
        run.absorb(report)
    }
}

fn is_refusal(error: &Diagnostic) -> bool {
    const UNFOUND: [&str; 2] = ["Nothing to import by", "Cannot import non-existent remote object"];
    error.origin == Origin::Provider || UNFOUND.contains(&error.summary.as_str())
}
