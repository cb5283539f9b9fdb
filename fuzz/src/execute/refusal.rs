//! A refusal is no bug in itself, but what it leaves behind or depends on may be.

use planproof::{Action as Change, Failure};
use planproof_model::{Diagnostic, Origin, Value};

use super::apply::Attempt;
use super::errors::is_collision;
use super::{Flow, Object, Observation, Run, Stop};
use crate::Property;
use crate::generate::Complaint;
use crate::history::{Fault, Operation, Step};
use crate::input::Input;
use crate::outline::Outline;
use crate::pattern::pattern;
use crate::report::{Action, Sign};

pub(super) struct Refusal {
    pub failure: Failure,
    pub complaints: Vec<Complaint>,
    /// The plan was accepted, so the state may have changed.
    pub during_apply: bool,
    /// What that plan was.
    pub change: Change,
}

impl Run<'_> {
    /// After an injected fault, the same apply must succeed.
    pub(super) fn retry_after_fault(&mut self, step: &Step, config: &Input, faulty: Refusal) -> Flow<Attempt> {
        let was_update = !self.stored().is_null() && !faulty.failure.state().is_tainted(self.address());
        let is_first_request = step.fault == Some(Fault::FailedRequest(1)) && step.operation != Operation::Replace;
        if was_update && is_first_request && self.inventory.is_none() {
            self.checking(Action::Plan, |run| run.check_failure_is_pending("its first request failed"))?;
        }
        let attempt = self.attempt(&Step { fault: None, ..step.clone() }, config)?;
        match &attempt {
            Attempt::Applied => self.object_mut().life.had_fault = true,
            Attempt::Refused(_) if step.create_first => {}
            Attempt::Refused(refusal) => {
                if is_collision(&refusal.failure) || self.collision_with_failed_create(config)?.is_some() {
                    let what = "Trying again after a failure fails";
                    self.note_error(&refusal.failure, Property::RetryConverges, what, false)?;
                    return Err(Stop::Done);
                }
            }
        }
        Ok(attempt)
    }

    pub(super) fn is_plan_empty(&mut self) -> bool {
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
    pub(super) fn after_refused_apply(&mut self, before: (&Object, &Value), refusal: &Refusal) -> Flow {
        let config = self.object().config.clone().ok_or(Stop::Done)?;
        if let Some(collision) = self.collision_with_failed_create(&config)? {
            if self.transcript.iter().filter(|step| step.operation == Action::Create).count() < 2 {
                self.record(Action::Create);
            }
            let what = "A create that failed left an object that is not in the state";
            self.note_error(&collision, Property::NothingLeft, what, false)?;
            return Err(Stop::Done);
        }
        if !before.0.is_settled {
            return Ok(());
        }
        if !self.is_plan_empty() {
            return self.check_refused_update(before, &config, refusal);
        }
        self.record(Action::Plan);
        let transcript = self.transcript.clone();
        if !self.start_over(&config)? {
            self.transcript = transcript;
            return self.fail_for_saved_failure("a create with the same configuration is refused too");
        }
        Ok(())
    }

    /// Destroys the object, and says whether a new one can be created with a configuration.
    fn start_over(&mut self, config: &Input) -> Flow<bool> {
        self.destroy(None)?;
        Ok(matches!(self.attempt(&Step::apply(config.clone()), config)?, Attempt::Applied))
    }

    /// Finds out whether the API refuses a configuration, a change, or only this object.
    fn check_refused_update(&mut self, (object, state): (&Object, &Value), config: &Input, refusal: &Refusal) -> Flow {
        let is_wanted = match self.goal() {
            Some(goal) => goal.property == Property::UpdateEqualsCreate,
            // A value that has never been accepted is explanation enough.
            None => self.case.knowledge.is_familiar(config),
        };
        let Some(previous) = object.config.as_ref().map(Input::wholly_known) else { return Ok(()) };
        if !is_wanted || refusal.change != Change::Update || config.has_unknown() {
            return Ok(());
        }
        let transcript = self.transcript.clone();
        if !self.start_over(config)? {
            return Err(Stop::Done);
        }
        // Some changes go only one way, as a disk only grows. One that goes neither way needs a replacement.
        let goes_back = !matches!(
            self.attempt(&Step::apply(previous.clone()), &previous)?,
            Attempt::Refused(back) if back.change == Change::Update
        );
        let is_past_to_blame = object.life.configs.len() > 1
            && self.start_over(&previous)?
            && self.is_configured_like(state)
            && matches!(self.attempt(&Step::apply(config.clone()), config)?, Attempt::Applied);
        let is_lost = refusal.complaints.iter().any(|it| pattern!(r"(?i)\b404\b|not.?found").is_match(&it.message));
        let what = match is_past_to_blame {
            true => "An update is refused, though it succeeds on a new object with the same configuration",
            false => "An update is refused, though a create with its configuration succeeds",
        };
        self.transcript = transcript;
        let may_be_intended = goes_back && !is_past_to_blame && !is_lost;
        self.note_error(&refusal.failure, Property::UpdateEqualsCreate, what, may_be_intended)?;
        Err(Stop::Done)
    }

    /// Whether the current object agrees with a state on all that can be configured.
    fn is_configured_like(&mut self, state: &Value) -> bool {
        let stored = self.stored();
        self.located_differences(state, &stored).iter().all(|&(id, _)| !self.case.subject.outline[id].configurable)
    }

    /// Ends the history if the provider accepts, when known, what it refused when unknown.
    pub(super) fn try_when_known(&mut self, step: &Step, config: &Input, refusal: Refusal) -> Flow<Refusal> {
        let transcript = self.transcript.clone();
        match self.attempt(step, &config.wholly_known())? {
            Attempt::Refused(again) => {
                Ok(Refusal { during_apply: again.during_apply || refusal.during_apply, ..again })
            }
            Attempt::Applied => {
                // What Terraform itself refuses is not the provider's doing.
                let errors = || refusal.failure.diagnostics().errors();
                if errors().any(|it| it.origin == Origin::Provider) {
                    // The Plugin Framework takes the members of an unknown object for missing.
                    let outline = &self.case.subject.outline;
                    let is_stock = !refusal.during_apply && errors().all(|it| is_within_unknown(it, config, outline));
                    self.transcript = transcript;
                    let what = "A value that is accepted when known is refused when unknown";
                    // An unknown may replace an object with its like, whose name the API may not give out again.
                    let may_be_intended = is_stock || refusal.change.is_replace();
                    self.note_error(&refusal.failure, Property::UnknownEqualsKnown, what, may_be_intended)?;
                }
                Err(Stop::Done)
            }
        }
    }
}

/// Whether an error points at a required member of something that is unknown as a whole.
fn is_within_unknown(error: &Diagnostic, config: &Input, outline: &Outline) -> bool {
    let Some(id) = error.path.as_ref().map(|path| outline.locate(path)) else { return false };
    let is_around = |field| field != id && outline.lineage(id).contains(&field);
    let is_member = outline[id].required && !outline[id].is_element;
    is_member && config.parts(outline).iter().any(|part| matches!(part.input, Input::Later(_)) && is_around(part.field))
}
