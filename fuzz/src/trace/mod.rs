//! What happened in a case, as plain data: one record for each thing that somebody would ask of Terraform.

mod action;
mod life;
mod record;
mod traffic;
#[cfg(test)]
pub(crate) mod written;

pub use action::Action;
pub(crate) use life::{Life, Moment};
pub(crate) use record::{Change, Declared, Lookup, Objects, Planned, Record, Said, Stored, Told, Whose};

use crate::case::{Address, Case, Input, Operation, Reference};
use crate::settings::Inventory;

pub(crate) use traffic::{Call, Exchanged};

#[derive(Clone)]
pub(crate) struct Trace {
    /// The steps that were taken, whether or not they were accepted.
    pub case: Case,
    /// What made its names unique.
    pub names: String,
    /// What the author's inventory held before it began.
    pub inventory: Option<Inventory>,
    pub records: Vec<Record>,
    /// The provider's code that it reached, if that is counted.
    pub reached: planproof_gocover::Blocks,
}

impl Trace {
    pub fn moments(&self) -> impl DoubleEndedIterator<Item = Moment<'_>> {
        (0..self.records.len()).map(|at| Moment { trace: self, at })
    }

    /// The last record of a step that applies something: that of its last try.
    pub fn outcome_of(&self, step: usize) -> Option<&Record> {
        self.records.iter().rfind(|record| record.step == step && !record.is_clean_up && record.action.applies())
    }

    /// Whether a step got as far as a successful apply.
    pub fn is_accepted(&self, step: usize) -> bool {
        self.outcome_of(step).is_some_and(Record::was_applied)
    }

    pub fn has_created(&self) -> bool {
        self.records.iter().any(|it| !it.object.is_parent() && it.action.configures() && it.was_applied())
    }

    /// Whether the last configuration that it tried was accepted.
    pub fn was_accepted_in_the_end(&self) -> bool {
        let mut applies = self
            .records
            .iter()
            .filter(|it| it.action.configures() && !it.is_clean_up && !self.case.steps[it.step].create_first);
        let is_refusal =
            |it: &Record| it.errors().any(|said| said.diagnostic.origin == planproof_model::Origin::Provider);
        !applies.next_back().is_some_and(is_refusal)
    }

    /// Shorter cases that are likely to show what a record does of an object, the shortest first.
    pub fn shortcuts_to(&self, at: usize, object: &Address) -> Vec<Case> {
        let (last, steps) = (self.records[at].step, self.case.steps.iter().enumerate());
        let accepted =
            steps.take(last + 1).filter(|&(step, it)| step == last || it.config().is_none() || self.is_accepted(step));
        let parent =
            Input::Reference(Reference { object: object.numbered(0), attribute: "id".into(), suffix: String::new() });
        let alone = object.is_parent().then(|| vec![Operation::Parents(parent).into()]);
        let all = alone.into_iter().chain([accepted.map(|(_, step)| step.clone()).collect()]);
        all.map(|steps| self.case.with_steps(steps)).filter(|case| *case != self.case_up_to(at)).collect()
    }

    /// The case as far as a record, without the earlier steps that came to nothing.
    pub fn case_up_to(&self, at: usize) -> Case {
        let last = self.records[at].step;
        let had_effect = |step: usize| self.records.iter().any(|it| it.step == step && it.plan.is_some());
        let steps = self.case.steps.iter().enumerate().take(last + 1);
        let steps = steps.filter(|&(step, it)| step == last || it.config().is_none() || had_effect(step));
        self.case.with_steps(steps.map(|(_, step)| step.clone()).collect())
    }
}
