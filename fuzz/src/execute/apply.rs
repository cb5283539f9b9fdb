//! Creates, updates and replaces: with repairs for what is refused, and retries for what fails.

use planproof::{Action as Change, Failure, Plan, Reason};

use super::errors::is_collision;
use super::{Flow, Life, Observation, Purpose, Run, Stop};
use crate::Property;
use crate::generate::Complaint;
use crate::history::{Fault, Operation, Step};
use crate::input::Input;
use crate::outline::{FieldId, ROOT, Shape};
use crate::report::{Action, Sign};

/// What a refusal during apply costs of a step's repairs, since it reaches the API.
const COST_OF_APPLY: usize = 8;

/// How one attempt at the declared configuration ended, if it was no bug.
pub(super) enum Attempt {
    Applied,
    Refused(Refusal),
}

pub(super) struct Refusal {
    pub failure: Failure,
    pub complaints: Vec<Complaint>,
    /// The plan was accepted, so the state may have changed.
    during_apply: bool,
}

impl Run<'_> {
    /// Applies a configuration or a repair of it, and says whether one was accepted.
    pub(super) fn apply(&mut self, step: &Step, mut config: Input) -> Flow<bool> {
        let mut repairs = if let Purpose::Explore { repairs } = self.case.purpose { repairs } else { 0 };
        let mut refused_create = false;
        loop {
            if self.would_share_a_name(&config) {
                return Ok(false);
            }
            let (before, transcript_steps) = (self.object().clone(), self.trial.transcript.len());
            let mut refusal = match self.attempt(step, &config)? {
                Attempt::Applied => return Ok(true),
                Attempt::Refused(refusal) => refusal,
            };
            if config.has_unknown() && step.fault.is_none() {
                refusal = self.try_when_known(step, &config, refusal)?;
            }
            self.trial.refusals.push(refusal.complaints.clone());
            if refusal.during_apply {
                self.after_refused_apply(&before, &refusal, refused_create)?;
                refused_create = self.stored().is_null() && !is_collision(&refusal.complaints);
            } else {
                *self.object_mut() = before;
                self.trial.transcript.truncate(transcript_steps);
            }

            repairs = repairs.saturating_sub(if refusal.during_apply { COST_OF_APPLY } else { 1 });
            let is_hopeless =
                repairs == 0 || (self.case.must_stop)() || (step.create_first && is_collision(&refusal.complaints));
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
            if let Some(taken) = self.trial.history.last_mut().and_then(Step::config_mut) {
                taken.clone_from(&config);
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

    /// Plans and applies one configuration, as `step` says, and checks the result.
    pub(super) fn attempt(&mut self, step: &Step, config: &Input) -> Flow<Attempt> {
        let previous = self.object().config.as_ref().filter(|_| self.object().is_settled).map(Input::wholly_known);
        let is_forced = step.operation == Operation::Replace;
        let action = match self.stored().is_null() {
            _ if is_forced => Action::Replace,
            true => Action::Create,
            false => Action::Update,
        };
        // Creating first would make a cycle with the removal of the last step's sources of unknown values.
        let can_create_first = !self.object().config.as_ref().is_some_and(Input::has_unknown);
        self.declare(config.clone(), step.create_first && can_create_first);
        self.record_with_fault(action, step.fault);
        let configuration = if is_forced { self.configuration().replace(self.address()) } else { self.configuration() };
        let plan = match self.case.session.harness().try_plan(configuration) {
            Ok(plan) => plan,
            Err(failure) => return self.refusal(failure, false),
        };
        let change = plan.change(self.address()).map_or(Change::NoOp, |change| change.action);
        if let Some(previous) = &previous {
            self.check_replacement(&plan, previous, config);
            self.note_updatable(&plan, previous, config);
        }

        let (inventory, identity) = (self.case.session.inventory()?, plan.prior_state().identity(self.address()));
        self.object_mut().is_settled = false;
        let outcome = match self.suffering(step.fault, |_| plan.try_apply())? {
            Ok(outcome) => outcome,
            Err(failure) if step.fault.is_some() => return self.retry(step, config, failure),
            Err(failure) => return self.refusal(failure, true),
        };
        self.inspect(&outcome);

        let state = self.stored();
        if change == Change::Create || change.is_replace() {
            let now = self.case.session.inventory()?.zip(inventory);
            let inventory_id = now.and_then(|(now, before)| now.into_keys().find(|id| !before.contains_key(id)));
            let first_plan = plan.change(self.address()).map(|change| change.after.clone()).unwrap_or_default();
            self.case.habits.is_remote |= inventory_id.is_some();
            let old_id = plan.change(self.address()).and_then(|change| change.before.get("id"));
            let may_be_predecessor = change == Change::CreateThenDelete && (is_forced || old_id == state.get("id"));
            self.object_mut().life =
                Life { first_plan, first_state: state.clone(), inventory_id, may_be_predecessor, ..Life::default() };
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

    fn refusal(&mut self, failure: Failure, during_apply: bool) -> Flow<Attempt> {
        let complaints = self.objections(&failure)?;
        Ok(Attempt::Refused(Refusal { failure, complaints, during_apply }))
    }

    /// Notes the fields that a plan changes without asking for a replacement on their account.
    fn note_updatable(&mut self, plan: &Plan, previous: &Input, config: &Input) {
        let outline = &self.case.subject.outline;
        let Some(change) = plan.change(self.address()).filter(|change| change.action != Change::NoOp) else { return };
        let top = |id| outline.lineage(id).first().copied();
        let replacing = &mut self.case.habits.replacing;
        replacing.extend(change.replace_paths.iter().filter_map(|path| top(outline.locate(path))));
        let updatable = &mut self.case.knowledge.updatable;
        for part in config.wholly_known().differences(previous, outline) {
            let id = outline.named(part.field);
            if top(id).is_some_and(|top| replacing.contains(&top)) {
                updatable.retain(|&other| other != id);
            } else if !updatable.contains(&id) {
                updatable.push(id);
            }
        }
    }

    /// After an injected fault, the same apply must succeed.
    fn retry(&mut self, step: &Step, config: &Input, failure: Failure) -> Flow<Attempt> {
        self.objections(&failure)?;
        let was_update = !self.stored().is_null() && !failure.state().is_tainted(self.address());
        let is_first_request = step.fault == Some(Fault::FailedRequest(1)) && step.operation != Operation::Replace;
        if was_update && is_first_request && self.inventory.is_none() {
            self.checking(Action::Plan, |run| run.check_failure_is_pending("its first request failed"))?;
        }
        let attempt = self.attempt(&Step { fault: None, ..step.clone() }, config)?;
        match &attempt {
            Attempt::Applied => self.object_mut().life.had_fault = true,
            Attempt::Refused(refusal) if is_collision(&refusal.complaints) && !step.create_first => {
                self.note_error(
                    &refusal.failure,
                    Property::RetryConverges,
                    "Trying again after a failure fails",
                    false,
                )?;
                return Err(Stop::Done);
            }
            Attempt::Refused(_) => {}
        }
        Ok(attempt)
    }

    fn is_plan_empty(&mut self) -> bool {
        let plan = self.plan().ok();
        plan.is_some_and(|plan| plan.change(self.address()).is_some_and(|change| change.action == Change::NoOp))
    }

    fn check_failure_is_pending(&mut self, why: &str) -> Flow {
        if self.is_plan_empty() { self.fail_for_saved_failure(why) } else { Ok(()) }
    }

    fn fail_for_saved_failure(&mut self, why: &str) -> Flow {
        let summary = "An update that failed was saved in the state, so it is never tried again";
        self.fail(Observation::new(Property::RetryConverges, "failure saved", summary, Sign::NoChanges), || {
            format!("The update cannot have happened, since {why}, but the next plan is empty.\nWhen an update fails, return the prior state for whatever was not changed.")
        })
    }

    /// What a refusal by the API must leave behind: no object without state, and no state without object.
    fn after_refused_apply(&mut self, before: &super::Object, refusal: &Refusal, refused_create: bool) -> Flow {
        if refused_create && is_collision(&refusal.complaints) {
            let what = "A create that failed left an object that is not in the state";
            self.note_error(&refusal.failure, Property::NothingLeft, what, false)?;
            return Err(Stop::Done);
        }
        if !before.is_settled || !self.is_plan_empty() {
            return Ok(());
        }
        self.record(Action::Plan);
        let (config, transcript) = (self.object().config.clone().ok_or(Stop::Done)?, self.trial.transcript.clone());
        self.destroy(None)?;
        if let Attempt::Refused(_) = self.attempt(&Step::apply(config.clone()), &config)? {
            self.trial.transcript = transcript;
            return self.fail_for_saved_failure("a create with the same configuration is refused too");
        }
        Ok(())
    }

    /// Ends the history if the provider accepts, when known, what it refused when unknown.
    fn try_when_known(&mut self, step: &Step, config: &Input, refusal: Refusal) -> Flow<Refusal> {
        let transcript = self.trial.transcript.clone();
        match self.attempt(step, &config.wholly_known())? {
            Attempt::Refused(again) => {
                Ok(Refusal { during_apply: again.during_apply || refusal.during_apply, ..again })
            }
            Attempt::Applied => {
                // What Terraform itself refuses is not the provider's doing.
                if refusal.failure.diagnostics().errors().any(|it| it.origin == planproof_model::Origin::Provider) {
                    self.trial.transcript = transcript;
                    let what = "A value that is accepted when known is refused when unknown";
                    self.note_error(
                        &refusal.failure,
                        Property::UnknownEqualsKnown,
                        what,
                        is_collision(&refusal.complaints),
                    )?;
                }
                Err(Stop::Done)
            }
        }
    }

    /// Two objects that go by one name would be the configuration's mistake.
    fn would_share_a_name(&self, config: &Input) -> bool {
        let outline = &self.case.subject.outline;
        let others = self.objects.iter().enumerate().filter(|(at, _)| *at != self.current);
        others.filter_map(|(_, object)| object.config.as_ref()).any(|other| {
            let is_own = |config: &Input, id: FieldId| {
                matches!(config.get(&outline[id].name).map(Input::known), Some(Input::Text(it)) if crate::hcl::is_unique(it))
            };
            let mut names = outline.members(ROOT).iter().filter(|&&id| outline[id].is_name() && outline[id].required);
            names.any(|&id| !is_own(config, id) || !is_own(other, id))
        })
    }

    fn check_replacement(&mut self, plan: &Plan, previous: &Input, config: &Input) {
        let outline = &self.case.subject.outline;
        let Some(change) =
            plan.change(self.address()).filter(|it| it.reason == Some(Reason::ReplaceBecauseCannotUpdate))
        else {
            return;
        };
        let changed: Vec<FieldId> = config.differences(previous, outline).iter().map(|part| part.field).collect();
        let is_justified = |&blamed: &FieldId| {
            let around = outline.lineage(blamed);
            // A set's element is known by its whole content, so a change to any of it is a change to all.
            let set = around.iter().copied().find(|&id| matches!(outline[id].shape, Shape::Set(_)));
            changed.iter().any(|&id| around.contains(&id) || outline.lineage(id).contains(&set.unwrap_or(blamed)))
        };
        let blamed: Vec<FieldId> = change.replace_paths.iter().map(|path| outline.locate(path)).collect();
        if blamed.is_empty() || blamed.iter().any(is_justified) {
            return;
        }
        for attribute in self.worth_reporting(blamed).into_iter().flatten() {
            let path = &outline[attribute].path;
            let summary = format!("The object is replaced because of `{path}`, whose configuration did not change");
            let observation = Observation::new(Property::JustifiedReplacement, "unchanged", summary, Sign::Replacement);
            // A provider may pin a replacement on a computed attribute, for want of a better one.
            self.observe(observation.at(attribute).warning_if(!outline[attribute].configurable), || {
                format!("{plan}\nAn attribute that asks for replacement must keep its prior value in the plan unless its configuration changes: use `UseStateForUnknown` or `RequiresReplaceIfConfigured`.")
            });
        }
    }
}
