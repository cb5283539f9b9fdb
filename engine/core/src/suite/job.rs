//! One run block's work with the engine, on the harness's thread.

use std::collections::BTreeSet;
use std::sync::Arc;

use planproof_engine::{Action, Configuration, Plan, PlanMode, PlanOptions, Report};
use planproof_lang::config::Condition;
use planproof_model::{Severity, Span, Value};

use super::Status;
use super::assertions::Judge;
use super::expected::Expected;
use super::scope::Bindings;
use super::stand_ins::StandIns;
use crate::harness::{Run, Stopped};
use crate::{Import, Origin};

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
    pub provider_checks: bool,
    /// The types that the provider checks do not import.
    pub not_imported: Vec<String>,
    pub verbose: bool,
}

/// What has come of a job. Its diagnostics are in the step's record.
pub(super) struct Done {
    pub status: Status,
    /// Whether an apply was begun, so that the state now goes with this job's configuration.
    pub applied: bool,
    pub outputs: Value,
    pub plan: Option<String>,
}

impl Job {
    pub async fn execute(&self, run: &mut Run) -> Done {
        let mut done = Done { status: Status::Pass, applied: false, outputs: Value::default(), plan: None };
        if self.carry_out(run, &mut done).await.is_err() {
            done.status = Status::Error;
        }
        done
    }

    async fn carry_out(&self, run: &mut Run, done: &mut Done) -> Result<(), Stopped> {
        let expected = Expected { failures: &self.expect_failures, config: self.configuration.config() };
        run.note(expected.validate())?;
        let (plan, mut report) = self.plan(run, self.options.clone()).await;
        done.plan = plan.as_ref().filter(|_| self.verbose).map(Plan::to_string);
        if self.applies {
            expected.before_apply(&mut report);
            run.absorb(report)?;
            done.applied = true;
            report = run.engine.apply(plan.as_ref().ok_or(Stopped)?, &run.state).await;
        }
        let (mut missing, values) = (expected.settle(&mut report), std::mem::take(&mut report.values));
        if !self.applies {
            report.diagnostics.append(&mut missing);
        }
        let absorbed = run.absorb(report);
        if run.note(missing).is_err() {
            done.status = Status::Fail;
        }
        absorbed?;

        let judge = Judge { engine: &run.engine, values: &values, extra: &self.extra };
        for assertion in &self.asserts {
            done.status = done.status.max(judge.assert(assertion, &mut run.record.diagnostics).await);
        }
        done.outputs = judge.outputs(&self.configuration.config().root).await;
        let is_ordinary = self.applies && self.options.mode == PlanMode::Normal && self.expect_failures.is_empty();
        if let Some(plan) = plan.filter(|_| self.provider_checks && is_ordinary)
            && self.check_providers(run, &plan).await.is_err()
        {
            done.status = done.status.max(Status::Fail);
        }
        Ok(())
    }

    async fn plan(&self, run: &mut Run, options: PlanOptions) -> (Option<Plan>, Report) {
        self.stand_ins.install(&mut run.engine);
        run.adopt(self.configuration.clone(), options.clone());
        run.record.trace.marked.extend(self.extra.values().cloned());
        let state = run.state.get();
        run.engine.plan(&self.configuration, &state, options).await
    }

    /// The next plan must be empty, and one instance of each resource that was changed must import to its state.
    async fn check_providers(&self, run: &mut Run, applied: &Plan) -> Result<(), Stopped> {
        let loaded = run.adopt(self.configuration.clone(), self.options.clone());
        run.check_next_plan(&loaded, &applied.changes).await?;
        let mut seen = BTreeSet::new();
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

fn is_refusal(error: &planproof_model::Diagnostic) -> bool {
    const UNFOUND: [&str; 2] = ["Nothing to import by", "Cannot import non-existent remote object"];
    error.origin == Origin::Provider || UNFOUND.contains(&error.summary.as_str())
}
