//! Creates, updates and replaces: with repairs for what is refused, and retries for what fails.

use planproof::{Action as Change, Failure};

use super::errors::is_collision;
use super::refusal::Refusal;
use super::{Flow, Life, Purpose, Run, Stop};
use crate::history::{Operation, Step};
use crate::input::Input;
use crate::outline::{FieldId, ROOT};
use crate::report::Action;

/// What a refusal during apply costs of a step's repairs, since it reaches the API.
const COST_OF_APPLY: usize = 8;

/// How one attempt at the declared configuration ended, if it was no bug.
pub(super) enum Attempt {
    Applied,
    Refused(Refusal),
}

impl Run<'_> {
    /// Applies a configuration or a repair of it, and says whether one was accepted.
    pub(super) fn apply(&mut self, step: &Step, mut config: Input) -> Flow<bool> {
        let mut repairs = if let Purpose::Explore { repairs } = self.case.purpose { repairs } else { 0 };
        loop {
            config = self.case.knowledge.with_own_names(&config);
            if let Some(taken) = self.trial.history.last_mut().and_then(Step::config_mut) {
                taken.clone_from(&config);
            }
            if self.would_share_a_name(&config) {
                return Ok(false);
            }
            let (before, stored, transcript_steps) = (self.object().clone(), self.stored(), self.transcript.len());
            let mut refusal = match self.attempt(step, &config)? {
                Attempt::Applied => return Ok(true),
                Attempt::Refused(refusal) => refusal,
            };
            // After a failure that was saved in the state, there would be nothing left to try.
            if config.has_unknown()
                && step.fault.is_none()
                && !(refusal.change == Change::Update && self.is_plan_empty())
            {
                refusal = self.try_when_known(step, &config, refusal)?;
            }
            self.trial.refusals.push(refusal.complaints.clone());
            if refusal.during_apply {
                self.after_refused_apply((&before, &stored), &refusal)?;
            } else {
                *self.object_mut() = before;
                self.transcript.truncate(transcript_steps);
            }

            repairs = repairs.saturating_sub(if refusal.during_apply { COST_OF_APPLY } else { 1 });
            let is_hopeless =
                repairs == 0 || (self.case.must_stop)() || (step.create_first && is_collision(&refusal.failure));
            let repaired =
                (!is_hopeless).then(|| self.case.knowledge.repair(&config, &refusal.complaints, self.case.dice));
            let Some(repaired) = repaired.flatten() else {
                self.trial.gave_up |= !step.create_first;
                return Ok(false);
            };
            config = repaired;
            if refusal.during_apply {
                self.trial.history.push(step.clone());
            }
        }
    }

    pub(super) fn replace(&mut self, step: &Step) -> Flow {
        let Some(config) = self.object().config.as_ref().map(Input::wholly_known) else { return Ok(()) };
        match self.attempt(step, &config)? {
            Attempt::Applied => Ok(()),
            Attempt::Refused(_) => self.reapply().map(drop),
        }
    }

    /// Applies the current object's configuration again.
    pub(super) fn reapply(&mut self) -> Flow<Attempt> {
        let config = self.object().config.as_ref().map(Input::wholly_known).ok_or(Stop::Done)?;
        self.attempt(&Step::apply(config.clone()), &config)
    }

    /// One plan and one apply, with the checks that follow.
    pub(super) fn attempt_once(&mut self, step: &Step, config: &Input) -> Flow<Attempt> {
        if (self.case.must_stop)() {
            return Err(Stop::Done);
        }
        let previous = self.object().config.as_ref().filter(|_| self.object().is_settled).map(Input::wholly_known);
        let is_forced = step.operation == Operation::Replace;
        let action = match self.stored().is_null() {
            _ if is_forced => Action::Replace,
            true => Action::Create,
            false => Action::Update,
        };
        // Creating first would make a cycle with the removal of the last step's sources of unknown values.
        let can_create_first = !self.object().config.as_ref().is_some_and(Input::has_unknown);
        let before = self.object().clone();
        self.declare(config.clone(), step.create_first && can_create_first);
        self.record_with_fault(action, step.fault);
        let configuration = if is_forced { self.configuration().replace(self.address()) } else { self.configuration() };
        let plan = match self.retrying(self.worth_retrying(config), |it| it.try_plan(configuration.clone())).0 {
            Ok(plan) => plan,
            Err(failure) => return self.refusal(failure, None),
        };
        self.check_messages_for_secrets(plan.diagnostics(), true);
        let planned = plan.change(self.address()).map(|change| change.after.clone()).unwrap_or_default();
        if action == Action::Create && self.case.knowledge.learn_default_name(config, &planned) {
            *self.object_mut() = before;
            self.transcript.pop();
            return self.attempt_once(step, &self.case.knowledge.with_own_names(config));
        }
        let change = plan.change(self.address()).map_or(Change::NoOp, |change| change.action);
        if let Some(previous) = &previous {
            self.check_replacement(&plan, previous, config);
            self.note_updatable(&plan, previous, config);
        }

        let (inventory, identity) = (self.case.session.inventory()?, plan.prior_state().identity(self.address()));
        self.object_mut().is_settled = false;
        let outcome = match self.suffering(step.fault, |run| run.case.session.step(|_| plan.try_apply()))? {
            Ok(outcome) => outcome,
            Err(failure) => {
                if self.stored().is_null() {
                    self.note_failed_create(&failure);
                }
                return self.refusal(failure, Some(change));
            }
        };
        self.object_mut().failed_creates.clear();
        self.inspect(&outcome);

        let state = self.stored();
        if change == Change::Create || change.is_replace() {
            let now = self.case.session.inventory()?.zip(inventory);
            let inventory_id = now.and_then(|(now, before)| now.into_keys().find(|id| !before.contains_key(id)));
            let marks = [state.get("id").cloned(), outcome.state().identity(self.address())];
            let marks: String = marks.iter().flatten().map(|it| it.unmarked_deep().to_string()).collect();
            self.case.knowledge.learn_identifiers(config, &self.objects[self.current].naming.unspell(&marks));
            self.case.habits.is_remote |= inventory_id.is_some();
            let old_id = plan.change(self.address()).and_then(|change| change.before.get("id"));
            let may_be_predecessor = change == Change::CreateThenDelete && (is_forced || old_id == state.get("id"));
            self.object_mut().life = Life {
                first_plan: planned,
                first_state: state.clone(),
                inventory_id,
                may_be_predecessor,
                ..Life::default()
            };
        } else {
            self.check_identity(identity, outcome.state().identity(self.address()), "an update");
        }
        let life = &mut self.object_mut().life;
        life.configs.push(config.clone());
        life.had_fault |= step.fault.is_some();
        self.case.knowledge.accept(config, state.weight());
        self.trial.applied.push((previous, config.clone()));
        self.trial.exercised.push(if change.is_replace() { Action::Replace } else { action });
        self.converge()?;
        Ok(Attempt::Applied)
    }

    /// `applied` is what the plan was, if it was accepted.
    fn refusal(&mut self, failure: Failure, applied: Option<Change>) -> Flow<Attempt> {
        let (complaints, change) = (self.objections(&failure)?, applied.unwrap_or(Change::NoOp));
        Ok(Attempt::Refused(Refusal { failure, complaints, during_apply: applied.is_some(), change }))
    }

    /// Two objects that go by one name would be the configuration's mistake.
    fn would_share_a_name(&self, config: &Input) -> bool {
        let outline = &self.case.subject.outline;
        let others = self.objects.iter().enumerate().filter(|(at, _)| *at != self.current);
        others.filter_map(|(_, object)| object.config.as_ref()).any(|other| {
            let is_own =
                |config: &Input, id: FieldId| config.get(&outline[id].name).is_some_and(|it| it.known().is_unique());
            let mut names = outline.members(ROOT).iter().filter(|&&id| outline[id].is_name() && outline[id].required);
            names.any(|&id| !is_own(config, id) || !is_own(other, id))
        })
    }
}
