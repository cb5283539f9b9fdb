//! Changes behind Terraform's back: made through the provider, with the old state put back afterwards.

use planproof::Action as Planning;

use super::{Execution, Outcome, Patience};
use crate::Error;
use crate::case::{Address, Input, Step, Target};
use crate::knowledge::{self, Knowledge};
use crate::trace::{Action, Lookup, Record};

impl Execution<'_> {
    pub(super) fn vanish(&mut self, object: &Address, knowledge: &Knowledge) -> Result<Outcome, Error> {
        let (blocks, before) = (self.blocks.clone(), self.state());
        if !self.destroy(Action::Vanish, object, None)? {
            return Ok(Outcome::Ended);
        }
        let (remaining, after) = (std::mem::replace(&mut self.blocks, blocks), self.state());
        self.set_state(before);
        self.plan(Action::Plan, object)?;
        let config = self.blocks[object].config.wholly_known();
        self.blocks = remaining;
        self.set_state(after);
        match self.trace.case.steps.last().cloned() {
            Some(step @ Step { object: Target::Own(_), .. }) if !knowledge::is_fault(self.last()) => {
                self.reapply(&step, &config, knowledge)
            }
            _ => Ok(Outcome::Ended),
        }
    }

    pub(super) fn drift(
        &mut self,
        step: &Step,
        config: &Input,
        usual: &Input,
        knowledge: &Knowledge,
        patience: Patience,
    ) -> Result<Outcome, Error> {
        let object = &self.trace.case.address(&step.object);
        let (blocks, state, objects) = (self.blocks.clone(), self.state(), self.objects.clone());
        let plain = Step { fault: None, create_first: false, ..step.clone() };
        let outcome = self.configure(&plain, &config.wholly_known(), knowledge, patience)?;
        let step_number = self.trace.case.steps.len() - 1;
        let is_in_place = self.trace.outcome_of(step_number).and_then(|it| it.plan.as_ref()).is_some_and(|plan| {
            plan.changes.len() == 1 && plan.changes.get(object).is_some_and(|it| it.action == Planning::Update)
        });
        let [old, new] = [&objects, &self.objects].map(|all| all.get(object).map(|it| &it.value));
        let is_same_object =
            old.and_then(|it| it.get("id")) == new.and_then(|it| it.get("id")) && objects.len() == self.objects.len();
        if outcome != Outcome::Done || !is_in_place || !is_same_object || old == new {
            return Ok(outcome);
        }
        self.close(Record { before: objects, ..self.open(Action::Drift, object, 0) });
        let (changed, after) = (std::mem::replace(&mut self.blocks, blocks), self.state());
        self.set_state(state);
        self.plan(Action::Plan, object)?;
        if self.last().planning(object) == Planning::Update {
            return self.reapply(step, usual, knowledge);
        }
        // An update may move the object to where the old state cannot find it.
        self.blocks = changed;
        self.set_state(after);
        Ok(if knowledge::is_fault(self.last()) { Outcome::Ended } else { Outcome::Done })
    }

    pub(super) fn tamper(
        &mut self,
        step: &Step,
        name: &str,
        config: &Input,
        knowledge: &Knowledge,
    ) -> Result<Outcome, Error> {
        let object = &self.trace.case.address(&step.object);
        let Some(hook) = self.session.hooks.tamperings.get(name).cloned() else { return Ok(Outcome::Done) };
        let record = Record { argument: Some(name.to_owned()), ..self.open(Action::Tamper, object, 0) };
        if !hook(self.session.scratch(), &record.stored(object).unmarked_deep())? {
            return Ok(Outcome::Done);
        }
        self.close(Record { lookup: Lookup::Answer(true), ..record });
        self.plan(Action::Plan, object)?;
        let last = self.last();
        if last.plan.is_none() || last.refreshed(object) == last.before.get(object) {
            return Ok(Outcome::Ended);
        }
        self.reapply(step, config, knowledge)
    }
}
