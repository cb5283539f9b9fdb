//! State that an earlier release wrote.

use planproof_model::provider::{RawState, UpgradeRequest};

use super::likeness::{are_alike, is_blank};
use super::{Flow, Observation, Release, Run};
use crate::Property;
use crate::report::{Action, Sign};

impl Run<'_> {
    /// Hands the objects that the old provider made to the new one.
    pub(super) fn upgrade(&mut self) -> Flow {
        if self.case.session.release() == Release::New {
            return Ok(());
        }
        if self.objects.iter().any(|object| object.config.is_some() && !object.is_settled) {
            return Err(super::Stop::Done);
        }
        let before = self.case.session.harness().state();
        self.case.session.switch_to(Release::New);
        self.record(Action::Upgrade);
        let checked = self.check_upgrade(&before);
        if checked.is_err() && self.plan().is_err() {
            // Only the old provider can destroy what the new one cannot read.
            self.case.session.switch_to(Release::Old);
        }
        checked
    }

    fn check_upgrade(&mut self, before: &planproof::State) -> Flow {
        let plan = self.plan_at_rest(Property::Upgrade, "The new provider cannot plan what the old one applied")?;
        for at in (0..self.objects.len()).filter(|&at| self.objects[at].is_settled).collect::<Vec<_>>() {
            self.current = at;
            self.object_mut().life.was_upgraded = true;
            self.trial.exercised.push(Action::Upgrade);
            self.check_plan_is_empty(&plan, Property::Upgrade, "after the upgrade")?;
            let [old, new] = [before, plan.prior_state()].map(|state| state.get(self.address()).unwrap_or_default());
            for (id, difference) in self.located_differences(&old, &new) {
                // The new release may add attributes, drop them, and fill what was empty.
                let is_in_both = [&old, &new].iter().all(|object| object.at(&difference.path).is_some());
                if !is_in_both || is_blank(&difference.expected) || self.case.habits.volatile.contains(&id) {
                    continue;
                }
                let summary = format!("The upgrade changes `{}`", self.case.subject.outline[id].path);
                let mut observation = Observation::new(Property::Upgrade, "changed", summary, Sign::ChangedValue);
                // What changes with every read is not the upgrade's doing, but what is lost is.
                if !is_blank(&difference.actual) && !self.is_configured(id) {
                    observation = observation.resting_on(id, &difference);
                }
                let is_respelling = are_alike(&difference.expected, &difference.actual);
                self.observe(observation.at(id).warning_if(is_respelling), || difference.to_string());
            }
        }
        Ok(())
    }

    /// Asks for an upgrade from the schema version before. The object is in today's shape, so the only
    /// answer that counts is that there is no such upgrade at all.
    pub(super) fn backdate(&mut self) -> Flow {
        let Some(version) = self.case.subject.schema_version.checked_sub(1) else { return Ok(()) };
        let state = self.case.session.harness().state();
        let mut backdated = state.clone();
        backdated.set_schema_version(self.address(), version);
        self.case.session.harness().set_state(backdated);
        let plan = self.plan();
        self.case.session.harness().set_state(state);
        self.trial.exercised.push(Action::Backdate);
        let Err(failure) = plan else { return Ok(()) };
        self.restart_if_dead(&failure);
        let (subject, object) = (self.case.subject, self.stored().unmarked_deep());
        let request = UpgradeRequest::default().type_name(subject.type_name()).version(version);
        let request = request.stored(RawState::from_value(&object, object.ty()));
        if !planproof::lacks_upgrader(self.case.session.harness(), &subject.provider, request) {
            return Ok(());
        }
        self.checking(Action::Backdate, |run| {
            if let Some(step) = run.transcript.last_mut() {
                step.argument = Some(version.to_string());
            }
            run.note_error(
                &failure,
                Property::Upgrade,
                &format!("State of schema version {version} cannot be upgraded"),
                false,
            )
        })
    }
}
