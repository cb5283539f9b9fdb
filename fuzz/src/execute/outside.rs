//! Changes behind Terraform's back: made through the provider, with the old state put back afterwards.

use planproof::{Action as Change, State};
use planproof_model::Value;

use super::apply::Attempt;
use super::likeness::{are_alike, includes, is_blank, may_be_unreadable};
use super::{Flow, Object, Observation, Run, Stop};
use crate::Property;
use crate::history::Step;
use crate::input::Input;
use crate::report::{Action, Sign};

impl Run<'_> {
    pub(super) fn vanish(&mut self) -> Flow {
        let (object, before) = (self.object().clone(), self.case.session.harness().state());
        self.destroy(None)?;
        self.relabel(Action::Vanish);
        let after = self.case.session.harness().state();
        self.rewind(object, before);
        let noticed = self.checking(Action::Plan, Self::check_absence_is_noticed);
        if !matches!(noticed, Ok(true)) {
            self.case.session.harness().set_state(after);
        }
        self.object_mut().is_settled = false;
        match (noticed?, self.reapply()?) {
            // An API may reserve the name for a while.
            (true, Attempt::Refused(refusal)) => self.note_error(
                &refusal.failure,
                Property::VanishedRecreated,
                "A vanished object cannot be created again",
                true,
            ),
            _ => Ok(()),
        }
    }

    /// With state that still has a destroyed object, says whether the plan creates it again.
    pub(super) fn check_absence_is_noticed(&mut self) -> Flow<bool> {
        let plan = match self.plan() {
            Ok(plan) => plan,
            Err(failure) => {
                self.case.habits.is_remote = true;
                let what = "The plan fails when the object has been deleted outside Terraform";
                return self.note_error(&failure, Property::VanishedRecreated, what, false).map(|()| false);
            }
        };
        let action = plan.change(self.address()).map_or(Change::NoOp, |change| change.action);
        self.case.habits.is_remote |= action != Change::NoOp;
        if action == Change::Create || action.is_replace() {
            self.trial.exercised.push(Action::Vanish);
            return Ok(true);
        }
        if self.case.habits.is_remote {
            let summary = "After it is destroyed, the object is still read as existing";
            let sign = if action == Change::NoOp { Sign::NoChanges } else { Sign::Changes };
            self.observe(Observation::new(Property::VanishedRecreated, "still there", summary, sign), || {
                "Either delete leaves the object in place, or read does not report it gone.".to_owned()
            });
        }
        Ok(false)
    }

    pub(super) fn drift(&mut self, step: &Step, config: &Input) -> Flow {
        let (object, before, original) = (self.object().clone(), self.case.session.harness().state(), self.stored());
        let step = Step { fault: None, create_first: false, ..step.clone() };
        let is_applied = self.apply(&step, config.wholly_known())?;
        let drifted = self.stored();
        let was_in_place = self.object().life.configs.len() > object.life.configs.len().max(1);
        if !is_applied || !was_in_place || drifted.get("id") != original.get("id") || drifted == original {
            return Ok(());
        }
        self.relabel(Action::Drift);
        let (changed, after) = (self.object().clone(), self.case.session.harness().state());
        self.rewind(Object { life: changed.life.clone(), ..object }, before);
        let noticed = self.checking(Action::Plan, |run| run.check_drift_is_noticed(&original, &drifted));
        if !matches!(noticed, Ok(true)) {
            self.rewind(changed, after);
            return noticed.map(drop);
        }
        self.trial.exercised.push(Action::Drift);
        self.repair_drift()
    }

    pub(super) fn tamper(&mut self, name: &str) -> Flow {
        let Some(hook) = self.case.session.hooks.tamperings.get(name).cloned() else { return Ok(()) };
        let object = self.stored();
        if !hook(self.case.session.scratch(), &object.unmarked_deep())? {
            return Ok(());
        }
        self.record(Action::Tamper).argument = Some(name.to_owned());
        self.trial.exercised.push(Action::Tamper);
        self.checking(Action::Plan, |run| {
            let plan = run.plan_at_rest(Property::DriftNoticed, "The plan fails after a change outside Terraform")?;
            if plan.prior_state().get(run.address()) != Some(object) {
                return Ok(());
            }
            let summary = format!("The change that the hook {name:?} makes is not noticed");
            run.fail(Observation::new(Property::DriftNoticed, name, summary, Sign::Unseen), || {
                "The refresh left the state as it was.".to_owned()
            })
        })?;
        self.repair_drift()
    }

    fn repair_drift(&mut self) -> Flow {
        self.object_mut().is_settled = false;
        match self.reapply()? {
            Attempt::Applied => Ok(()),
            // Some changes go only one way, as a disk only grows.
            Attempt::Refused(refusal) => {
                self.note_error(
                    &refusal.failure,
                    Property::DriftNoticed,
                    "A change outside Terraform cannot be undone",
                    true,
                )?;
                Err(Stop::Done)
            }
        }
    }

    /// Says whether a refresh sees everything that was changed.
    fn check_drift_is_noticed(&mut self, original: &Value, drifted: &Value) -> Flow<bool> {
        // An update may move the object to where the old state cannot find it.
        let plan = self.plan().or_else(|failure| self.objections(&failure).and(Err(Stop::Done)))?;
        let Some(refreshed) = plan.prior_state().get(self.address()) else { return Ok(false) };
        let mut is_noticed = true;
        for (id, difference) in self.located_differences(original, drifted) {
            let field = &self.case.subject.outline[id];
            let (top, was, is) =
                (&difference.path[..difference.path.len().min(1)], &difference.expected, &difference.actual);
            if !field.configurable || (field.computed && !self.is_configured(id)) {
                continue;
            }
            if refreshed.at(top) != original.at(top) {
                self.case.habits.is_remote = true;
                continue;
            }
            is_noticed = false;
            if !self.case.habits.is_remote || are_alike(was, is) {
                continue;
            }
            // A provider may look only at what is configured, and an API may leave out what is empty.
            let is_omitted = |value: &Value| {
                value.is_null() || (is_blank(value) && value.as_bool().is_none() && value.as_number().is_none())
            };
            let may_be_intended = may_be_unreadable(field) || is_omitted(was) || is_omitted(is) || includes(is, was);
            let summary = format!("A change to `{}` outside Terraform is not noticed", field.path);
            let observation = Observation::new(Property::DriftNoticed, "unnoticed", summary, Sign::NoChanges);
            self.observe(observation.at(id).warning_if(may_be_intended), || {
                format!("{difference}\nThe refresh kept the old value. Read should store what the API returns.")
            });
        }
        Ok(is_noticed && self.case.habits.is_remote)
    }

    pub(super) fn rewind(&mut self, object: Object, state: State) {
        *self.object_mut() = object;
        self.case.session.harness().set_state(state);
    }

    /// Says that the last step of the transcript, which went well, is to be kept out of the state.
    fn relabel(&mut self, action: Action) {
        if let Some(step) = self.transcript.last_mut() {
            step.operation = action;
        }
    }
}
