//! Validate, plan, apply and query, and the proof that an apply leaves nothing to do.

use std::collections::HashSet;
use std::sync::Arc;

use planproof_engine::{Action, Change, Plan, PlanMode, State};
use planproof_model::Diagnostic;

use super::store::Access;
use super::{Loaded, Run, Stopped};
use crate::explain::pending_changes;
use crate::harness::calls::REMEDY;
use crate::harness::lock::lock;
use crate::harness::record::Planned;
use crate::harness::step::Step;

impl Run {
    pub async fn validate(&mut self, step: Step) -> Result<(), Stopped> {
        let loaded = self.load(step)?;
        let report = self.engine.validate(&loaded.configuration).await;
        self.absorb(report)
    }

    pub async fn query(&mut self, step: Step) -> Result<(), Stopped> {
        let loaded = self.load_for(step, true)?;
        self.with_store(&loaded, Access::Read, async |run| {
            let state = run.snapshot();
            let report = run.engine.query(&loaded.configuration, &state, loaded.options.clone()).await;
            run.absorb(report)
        })
        .await
    }

    pub async fn plan(&mut self, step: Step) -> Result<Arc<Planned>, Stopped> {
        let loaded = self.load(step)?;
        self.with_store(&loaded, Access::Read, async |run| run.first_plan(&loaded).await).await
    }

    pub async fn apply(&mut self, step: Step) -> Result<(), Stopped> {
        let loaded = self.load(step)?;
        self.with_store(&loaded, Access::Write, async |run| {
            let planned = run.first_plan(&loaded).await?;
            // Only a saved plan of this kind is refused. `terraform apply` has nothing to do, and succeeds.
            if planned.plan.is_idle_refresh && !planned.plan.is_empty() {
                Ok(())
            } else {
                run.carry_out(&planned).await
            }
        })
        .await
    }

    pub async fn apply_saved(&mut self, planned: Arc<Planned>) -> Result<(), Stopped> {
        self.record.configuration = Some(planned.loaded.configuration.clone());
        self.record.planned = Some(planned.clone());
        self.with_store(&planned.loaded, Access::Write, async |run| run.carry_out(&planned).await).await
    }

    pub(super) fn snapshot(&self) -> State {
        self.state.get()
    }

    /// Notes that the state goes with this configuration from now on.
    pub(super) fn commit_to(&self, loaded: &Arc<Loaded>) {
        let mut history = lock(&self.history);
        (history.current, history.has_written) = (Some(loaded.clone()), true);
    }

    async fn first_plan(&mut self, loaded: &Arc<Loaded>) -> Result<Arc<Planned>, Stopped> {
        let (plan, report) = self.engine.plan(&loaded.configuration, &self.snapshot(), loaded.options.clone()).await;
        self.absorb(report)?;
        let mut history = lock(&self.history);
        if !history.has_written {
            history.current = Some(loaded.clone());
        }
        let planned = Planned { plan: plan.ok_or(Stopped)?, loaded: loaded.clone() };
        Ok(self.record.planned.insert(Arc::new(planned)).clone())
    }

    async fn carry_out(&mut self, planned: &Planned) -> Result<(), Stopped> {
        let Planned { plan, loaded } = planned;
        self.accept(self.engine.check_plan(plan, &self.snapshot()))?;
        self.commit_to(loaded);
        self.apply_plan(plan).await?;
        if !plan.deferred.is_empty() {
            if loaded.step.single_round {
                return Ok(());
            }
            self.later_rounds(loaded, plan).await?;
        }
        match loaded.options.mode {
            PlanMode::Normal if loaded.options.invoke.is_empty() => self.check_next_plan(loaded, &plan.changes).await,
            PlanMode::Destroy if loaded.options.targets.is_empty() => self.check_destroyed(plan),
            _ => Ok(()),
        }
    }

    pub(super) async fn apply_plan(&mut self, plan: &Plan) -> Result<(), Stopped> {
        lock(&self.history).ownership.follow_moves(plan);
        let report = self.engine.apply(plan, &self.state).await;
        let after = self.snapshot();
        lock(&self.history).ownership.applied(&plan.prior_state, &report.operations, &after);
        self.record.rounds += 1;
        self.absorb(report)
    }

    /// Plans and applies until nothing is deferred. A round makes progress if it does something for the first time.
    async fn later_rounds(&mut self, loaded: &Loaded, first: &Plan) -> Result<(), Stopped> {
        let work = |plan: &Plan| {
            let busy = plan.changes.iter().filter(|change| !change.is_idle());
            busy.map(|change| (change.address.clone(), change.action)).collect::<Vec<(_, Action)>>()
        };
        let mut done: HashSet<_> = work(first).into_iter().collect();
        loop {
            let mut options = loaded.options.clone();
            options.replace.retain(|address| {
                !done.iter().any(|(done, action)| action.is_replace() && done.to_string() == *address)
            });
            let (plan, report) = self.engine.plan(&loaded.configuration, &self.snapshot(), options).await;
            self.absorb(report)?;
            let (plan, before) = (plan.ok_or(Stopped)?, done.len());
            done.extend(work(&plan));
            if done.len() == before && !plan.deferred.is_empty() {
                return self.fail(no_progress(&plan, self.record.rounds + 1));
            }
            self.apply_plan(&plan).await?;
            if plan.deferred.is_empty() {
                return Ok(());
            }
        }
    }

    pub async fn check_next_plan(&mut self, loaded: &Loaded, applied: &[Change]) -> Result<(), Stopped> {
        if !self.settings.prove_empty_plan && !loaded.step.non_empty_plan {
            return Ok(());
        }
        let mut options = loaded.options.clone();
        (options.replace, options.skip_refresh) = (Vec::new(), false);
        let (plan, report) = self.engine.plan(&loaded.configuration, &self.snapshot(), options).await;
        if self.absorb_errors(report).is_err() {
            let errors = self.record.diagnostics.iter_mut().filter(|diagnostic| diagnostic.is_error());
            errors.for_each(|error| error.notes.push("the apply succeeded; this is from the plan after it".into()));
            return Err(Stopped);
        }
        let plan = plan.ok_or(Stopped)?;
        match (plan.is_empty(), loaded.step.non_empty_plan) {
            (true, true) => {
                self.fail(Diagnostic::error("The plan after apply is empty", "The step expects it not to be."))
            }
            (false, false) => {
                let mut errors = pending_changes(&plan, applied, "The plan after apply is not empty");
                if self.settings.policy.fresh_providers && plan.drift.iter().any(|it| it.action == Action::Delete) {
                    errors.iter_mut().take(1).for_each(|error| error.help.push(REMEDY.into()));
                }
                self.fail(errors)
            }
            _ => Ok(()),
        }
    }

    fn check_destroyed(&mut self, plan: &Plan) -> Result<(), Stopped> {
        let Some(check) = self.settings.check_destroy.clone() else { return Ok(()) };
        let mut destroyed = plan.prior_state.clone();
        // What a destroy leaves without an error was spared.
        for (address, instance) in self.snapshot().instances() {
            instance.objects().for_each(|(deposed, _)| destroyed.forget(address, deposed));
        }
        let verdict = check(&destroyed);
        self.accept(verdict.map_err(|why| Diagnostic::error("Objects remain after destroy", why)))
    }
}

fn no_progress(plan: &Plan, round: usize) -> Diagnostic {
    let detail = format!("Round {round} has nothing new to apply, and still defers changes.");
    let error = Diagnostic::error("Deferred changes make no progress", detail);
    plan.deferred
        .iter()
        .fold(error, |error, deferred| error.with_note(format!("{} is deferred {}", deferred.address, deferred.why())))
}
