//! The steps that create, change and destroy objects through Terraform.

use std::time::{Duration, Instant};

use planproof::Action as Planning;

use super::commands::Apply;
use super::journal::Entry;
use super::{Execution, Outcome, Patience, RETRIES, Release};
use crate::Error;
use crate::case::FieldId;
use crate::case::{Address, Fault, Input, Lifecycle, Operation, Siblings, Step};
use crate::knowledge::{self, Knowledge};
use crate::trace::{Action, Moment, Planned, Whose};

/// Terraform's default.
const PARALLELISM: usize = 10;
const SLOW: Duration = Duration::from_millis(1500);

/// A step's change to one object, which may take several attempts.
struct Change<'a> {
    step: &'a Step,
    object: &'a Address,
    config: &'a Input,
    knowledge: &'a Knowledge,
    create_first: bool,
    /// An attribute to ignore, with the value that is written for it.
    ignoring: Option<&'a (String, Input)>,
}

impl Change<'_> {
    fn is_safe(&self, plan: &Planned) -> bool {
        let Some(change) = plan.changes.get(self.object) else { return true };
        // A new object would be made with the value that is only there to be ignored.
        let is_new = change.action == Planning::Create || change.action.is_replace();
        let is_renamed = |&id: &FieldId| {
            let name = &self.knowledge.outline[id].name;
            is_new || change.before.get(name) != change.after.get(name)
        };
        let takes_default = self.knowledge.default_names(self.config, &change.after).iter().any(is_renamed);
        !(takes_default || (is_new && self.ignoring.is_some()))
    }
}

/// How an attempt at a change ended.
enum Attempted {
    Settled(Outcome),
    /// At once and without effect, so that the blocks are put back.
    Declined(Outcome),
    Failed {
        is_worth_another: bool,
    },
}

impl Execution<'_> {
    /// Brings one of the case's own objects to a configuration.
    pub(super) fn configure(
        &mut self,
        step: &Step,
        config: &Input,
        knowledge: &Knowledge,
        patience: Patience,
    ) -> Result<Outcome, Error> {
        let object = &self.trace.case.address(&step.object);
        // Two objects that go by one name would be the configuration's mistake.
        let has_sibling = self.blocks.keys().any(|other| other != object && !other.is_parent());
        if has_sibling && knowledge.has_fixed_name(config) {
            return Ok(Outcome::Done);
        }
        // The fault is for the object's own requests, and so must its replay be.
        let mut missing = config.parents();
        missing.retain(|parent| {
            !self.blocks.contains_key(parent) && step.fault.is_some_and(|it| it.injection().is_some())
        });
        if self.create_parents(&missing)? != Outcome::Done {
            return Ok(Outcome::Ended);
        }
        let blocks = self.blocks.clone();
        // Creating first would make a cycle with the removal of the last step's sources of unknown values.
        let create_first = step.create_first && !blocks.get(object).is_some_and(|it| it.config.has_unknown());
        let ignoring = step.ignoring.as_ref().filter(|_| blocks.get(object).is_some_and(|block| block.is_settled));
        let change = Change { step, object, config, knowledge, create_first, ignoring };
        for attempt in 0..=RETRIES {
            match self.attempt(&change, attempt, patience)? {
                Attempted::Settled(outcome) => return Ok(outcome),
                Attempted::Declined(outcome) => {
                    self.blocks = blocks;
                    return Ok(outcome);
                }
                Attempted::Failed { is_worth_another: true } => {}
                Attempted::Failed { is_worth_another: false } => break,
            }
        }
        let (is_faulty, step) = (step.fault.is_some(), self.last().step);
        if !self.trace.records.iter().any(|record| record.step == step && record.failed_in_apply()) {
            self.blocks = blocks;
        } else if !is_faulty {
            // A repair under the same name would run into what a failed create has left, or take it over unnoticed.
            self.remove_strays(object, Entry::is_failed_create);
        }
        Ok(Outcome::Refused)
    }

    fn attempt(&mut self, change: &Change, attempt: usize, patience: Patience) -> Result<Attempted, Error> {
        let (object, fault) = (change.object, change.step.fault.filter(|_| attempt == 0));
        let started = Instant::now();
        self.apply_change(change, fault, attempt)?;
        if self.last().injection().is_some() || (self.last().failed_in_apply() && !self.last().traffic.is_empty()) {
            self.remove_what_was_lost(object, change.knowledge);
        }
        let last = self.last();
        if last.was_applied() {
            return self.check(object).map(Attempted::Settled);
        }
        if knowledge::is_fault(last) || last.errors().any(|said| said.whose == Whose::Surroundings) {
            return Ok(Attempted::Settled(Outcome::Ended));
        }
        let (is_withheld, had_effect) = (!last.has_failed() && change.ignoring.is_none(), last.failed_in_apply());
        let patience = if self.stage.is_hurried && started.elapsed() > SLOW { Patience::Never } else { patience };
        let mut is_worth_another = (fault.is_some() && had_effect) || patience.is_worth_it(last);
        if had_effect && last.planning(object) == Planning::Update {
            // A failure that was saved in the state would pass for a success.
            self.plan(Action::Plan, object)?;
            is_worth_another &= fault.is_some() || self.last().planning(object) != Planning::NoOp;
        }
        Ok(match had_effect || attempt > 0 || is_worth_another {
            true => Attempted::Failed { is_worth_another },
            false => Attempted::Declined(if is_withheld { Outcome::Withheld } else { Outcome::Refused }),
        })
    }

    fn apply_change(&mut self, change: &Change, fault: Option<Fault>, attempt: usize) -> Result<(), Error> {
        let &Change { step, object, config, create_first, ignoring, .. } = change;
        let mut written = config.clone();
        ignoring.iter().for_each(|(name, value)| written.set(name, Some(value.clone())));
        let ignored = ignoring.iter().map(|(name, _)| name.clone()).collect();
        self.declare(object, &written, Lifecycle { create_first, ignored });
        self.blocks.entry(object.clone()).and_modify(|block| block.config = config.clone());
        self.drop_failed_parents();
        let (address, is_forced) = (object.to_string(), step.operation == Operation::Replace);
        let action = match self.objects.contains_key(object) {
            _ if is_forced => Action::Replace,
            _ if step.operation == Operation::CreateAfresh => Action::CreateAfresh,
            true => Action::Update,
            false => Action::Create,
        };
        let options = &|it: planproof::Step| if is_forced { it.replace(&address) } else { it };
        self.apply(Apply {
            fault,
            options,
            is_safe: &|plan| change.is_safe(plan),
            ..Apply::of(action, object, attempt)
        })?;
        Ok(())
    }

    pub(super) fn replace(&mut self, step: &Step, config: &Input, knowledge: &Knowledge) -> Result<Outcome, Error> {
        // Where names are unique, creating first is bound to be refused.
        let patience = if step.create_first { Patience::IfTransient } else { Patience::Always };
        match self.configure(step, config, knowledge, patience)? {
            Outcome::Refused => self.reapply(step, config, knowledge),
            outcome => Ok(outcome),
        }
    }

    /// Applies a configuration that has been accepted before, as part of a step.
    pub(super) fn reapply(&mut self, step: &Step, config: &Input, knowledge: &Knowledge) -> Result<Outcome, Error> {
        let plain = Step { object: step.object.clone(), ..Step::apply(config.clone()) };
        self.configure_or_end(&plain, config, knowledge)
    }

    fn configure_or_end(&mut self, step: &Step, config: &Input, knowledge: &Knowledge) -> Result<Outcome, Error> {
        let outcome = self.configure(step, config, knowledge, Patience::Always)?;
        Ok(if outcome == Outcome::Done { outcome } else { Outcome::Ended })
    }

    pub(super) fn create_afresh(
        &mut self,
        step: &Step,
        config: &Input,
        knowledge: &Knowledge,
    ) -> Result<Outcome, Error> {
        let object = &self.trace.case.address(&step.object);
        let life = Moment { trace: &self.trace, at: self.trace.records.len() }.life(object);
        let has_past = life.is_some_and(|it| {
            it.configs.len() > 1 || it.had_fault || it.was_upgraded || it.configs.iter().any(|it| it.has_unknown())
        });
        if !has_past {
            return Ok(Outcome::Done);
        }
        if !self.destroy(Action::Destroy, object, None)? {
            return Ok(Outcome::Ended);
        }
        self.configure_or_end(step, config, knowledge)
    }

    /// Takes an object out of the configuration, applies that, and says whether it went.
    pub(super) fn destroy(&mut self, action: Action, object: &Address, fault: Option<Fault>) -> Result<bool, Error> {
        let blocks = self.blocks.clone();
        self.undeclare(object);
        self.persist(|run, attempt| {
            run.apply(Apply { fault: fault.filter(|_| attempt == 0), ..Apply::of(action, object, attempt) })
        })?;
        let is_gone = self.last().was_applied();
        if !is_gone {
            self.blocks = blocks;
            self.unsettle();
        }
        Ok(is_gone)
    }

    pub(super) fn destroy_step(&mut self, object: &Address, fault: Option<Fault>) -> Result<Outcome, Error> {
        let fault = fault.filter(|fault| *fault != Fault::StaleRead);
        let (blocks, before) = (self.blocks.clone(), self.state());
        if !self.destroy(Action::Destroy, object, fault)? {
            return Ok(Outcome::Ended);
        }
        // Without an inventory, only the provider can say whether the object went.
        if fault.is_some() && blocks[object].is_settled && self.trace.inventory.is_none() {
            let after = (std::mem::replace(&mut self.blocks, blocks), self.state());
            self.set_state(before);
            self.plan(Action::Plan, object)?;
            if self.last().planning(object) != Planning::Create {
                return Ok(Outcome::Ended);
            }
            self.blocks = after.0;
            self.set_state(after.1);
            return Ok(Outcome::Done);
        }
        let has_sibling = self.blocks.keys().any(|other| !other.is_parent());
        if has_sibling { self.check(object) } else { Ok(Outcome::Done) }
    }

    pub(super) fn refresh(&mut self, object: &Address, fault: Option<Fault>) -> Result<Outcome, Error> {
        let (fault, state) = (fault.filter(|fault| *fault != Fault::StaleRead), self.state());
        let refresh = |attempt| Apply {
            fault,
            options: &planproof::Step::refresh_only,
            ..Apply::of(Action::Refresh, object, attempt)
        };
        match fault {
            Some(_) => self.apply(refresh(0))?,
            None => self.persist(|run, attempt| run.apply(refresh(attempt)))?,
        }
        let last = self.last();
        if knowledge::is_fault(last) || (last.has_failed() && fault.is_none()) || last.after.len() < last.before.len() {
            self.set_state(state);
            self.unsettle();
            return Ok(Outcome::Ended);
        }
        self.check(object)
    }

    /// Terraform does nothing for a child whose references keep their values, so that gets a second apply.
    pub(super) fn change_parent(
        &mut self,
        parent: &Address,
        config: &Input,
        is_forced: bool,
    ) -> Result<Outcome, Error> {
        let (address, child) = (parent.to_string(), Address::own(&self.trace.case.resource, 0));
        self.declare(parent, config, Lifecycle::default());
        let options = &|step: planproof::Step| if is_forced { step.replace(&address) } else { step };
        self.apply(Apply {
            options,
            ..Apply::of(if is_forced { Action::Replace } else { Action::Update }, parent, 0)
        })?;
        if self.last().was_applied() && self.check(parent)? == Outcome::Ended && self.last().plan.is_some() {
            self.apply(Apply::of(Action::Update, &child, 0))?;
            if self.last().was_applied() {
                return self.check(&child);
            }
        }
        Ok(self.settle_after_failure())
    }

    fn settle_after_failure(&mut self) -> Outcome {
        if self.last().action == Action::Plan {
            return self.settle();
        }
        self.unsettle();
        Outcome::Ended
    }

    pub(super) fn create_parents(&mut self, parents: &[Address]) -> Result<Outcome, Error> {
        let Some(first) = parents.first() else { return Ok(Outcome::Done) };
        self.declare_parents(parents);
        self.apply(Apply::of(Action::Create, first, 0))?;
        Ok(if self.last().was_applied() { Outcome::Done } else { Outcome::Ended })
    }

    pub(super) fn siblings(&mut self, siblings: &Siblings) -> Result<Outcome, Error> {
        let count = siblings.count.min(crate::case::OBJECTS.len());
        let all: Vec<Address> = (0..count).map(|at| Address::own(&self.trace.case.resource, at)).collect();
        let Some(first) = all.first().filter(|_| self.blocks.is_empty()) else { return Ok(Outcome::Done) };
        let config_of = |at: usize| {
            let mut config = siblings.config.wholly_known();
            siblings.varied.iter().for_each(|name| config.set(name, config.get(name).map(|it| it.renumbered(at))));
            config
        };
        // The parents come first and in turn, so that only the siblings can be in each other's way.
        if self.create_parents(&(0..count).flat_map(|at| config_of(at).parents()).collect::<Vec<_>>())? != Outcome::Done
        {
            return Ok(Outcome::Ended);
        }
        all.iter().enumerate().for_each(|(at, object)| self.declare(object, &config_of(at), Lifecycle::default()));
        self.apply_together(Action::CreateTogether, first, siblings.at_once)?;
        if self.last().was_applied() && self.check(first)? == Outcome::Done {
            self.blocks.retain(|address, _| address.is_parent());
            self.apply_together(Action::DestroyTogether, first, siblings.at_once)?;
        }
        self.unsettle();
        Ok(Outcome::Ended)
    }

    fn apply_together(&mut self, action: Action, first: &Address, at_once: bool) -> Result<(), Error> {
        self.session.set_parallelism(if at_once { PARALLELISM } else { 1 });
        let result = self.apply(Apply::of(action, first, 0));
        self.session.set_parallelism(1);
        result
    }

    /// Hands the objects that the old provider made to the new one.
    pub(super) fn upgrade(&mut self, object: &Address) -> Result<Outcome, Error> {
        if self.session.release() == Release::New {
            return Ok(Outcome::Done);
        }
        if self.blocks.values().any(|block| !block.is_settled) {
            return Ok(Outcome::Ended);
        }
        self.session.switch_to(Release::New);
        self.plan(Action::Upgrade, object)?;
        if self.last().has_failed() {
            // Only the old provider can destroy what the new one cannot read.
            self.session.switch_to(Release::Old);
        }
        Ok(self.settle())
    }
}
