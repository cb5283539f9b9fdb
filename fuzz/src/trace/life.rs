//! A record in its place: what came before it, and what an object had been through by then.

use std::ops::Deref;

use planproof::Action as Planning;

use super::{Action, Record, Trace};
use crate::case::{Address, Input, Operation};
use crate::settings::Inventory;

#[derive(Clone, Copy)]
pub(crate) struct Moment<'a> {
    pub trace: &'a Trace,
    pub at: usize,
}

/// What an object has been through since it was created.
pub(crate) struct Life<'a> {
    pub birth: Moment<'a>,
    /// Every configuration that was applied to it.
    pub configs: Vec<&'a Input>,
    /// An apply of it failed, or was made to.
    pub had_fault: bool,
    pub was_upgraded: bool,
}

impl Deref for Moment<'_> {
    type Target = Record;

    fn deref(&self) -> &Record {
        self.record()
    }
}

impl<'a> Moment<'a> {
    pub fn record(&self) -> &'a Record {
        &self.trace.records[self.at]
    }

    /// The latest first.
    pub fn earlier(&self) -> impl Iterator<Item = Self> + use<'a> {
        let trace = self.trace;
        (0..self.at).rev().map(move |at| Self { trace, at })
    }

    pub fn later(&self) -> impl Iterator<Item = Self> + use<'a> {
        let trace = self.trace;
        (self.at + 1..trace.records.len()).map(move |at| Self { trace, at })
    }

    /// What a plan is a check of: the last record before it that is no plan.
    pub fn checked(&self) -> Option<Self> {
        let is_check = self.action == Action::Plan && !self.is_clean_up;
        self.earlier().find(|it| it.action != Action::Plan).filter(|_| is_check)
    }

    /// The plan that checks this record, at its last try.
    pub fn check(&self) -> Option<Self> {
        self.later().take_while(|it| it.action == Action::Plan && it.step == self.step).last()
    }

    /// The next try of the same.
    pub fn retry(&self) -> Option<Self> {
        let next = self.later().find(|it| it.action != Action::Plan || self.action == Action::Plan)?;
        (next.step == self.step && next.attempt == self.attempt + 1).then_some(next)
    }

    /// It failed, and was not tried again.
    pub fn failed_for_good(&self) -> bool {
        self.has_failed() && self.retry().is_none()
    }

    /// It failed of its own accord, and a later try succeeded.
    pub fn failed_at_first(&self) -> bool {
        let last = std::iter::successors(self.retry(), Self::retry).last();
        self.has_failed() && self.attempt == 0 && self.fault.is_none() && last.is_some_and(|it| !it.has_failed())
    }

    /// The first try of the same.
    pub fn first_try(&self) -> Self {
        let is_first = |it: &Self| it.attempt == 0 && (it.action == Action::Plan) == (self.action == Action::Plan);
        std::iter::once(*self).chain(self.earlier()).find(is_first).unwrap_or(*self)
    }

    /// The step that it is part of.
    pub fn operation(&self) -> Option<&'a Operation> {
        self.trace.case.steps.get(self.step).map(|step| &step.operation).filter(|_| !self.is_clean_up)
    }

    /// What the author's inventory held before it.
    pub fn inventory_before(&self) -> Option<&'a Inventory> {
        self.earlier().find_map(|it| it.record().inventory.as_ref()).or(self.trace.inventory.as_ref())
    }

    /// The life of the object that is at an address just before this record.
    pub fn life(&self, object: &Address) -> Option<Life<'a>> {
        let birth = self.earlier().find(|it| it.created(object))?;
        let mut life = Life { birth, configs: Vec::new(), had_fault: birth.attempt > 0, was_upgraded: false };
        for it in std::iter::once(birth).chain(birth.later()).take_while(|it| it.at < self.at) {
            life.was_upgraded |= it.action == Action::Upgrade;
            if it.object == *object && it.action.configures() && it.was_applied() {
                life.configs.extend(it.record().config(object));
                life.had_fault |= it.fault.is_some() || it.attempt > 0;
            }
        }
        Some(life)
    }

    /// The configuration that an object was at rest in when this record's step began to change it.
    pub fn previous_config(&self, object: &Address) -> Option<Input> {
        let is_write = |it: &Self| it.action.applies() && it.plan.as_ref().is_some_and(|plan| !plan.is_withheld);
        let last = self.first_try().earlier().find(|it| is_write(it) && it.planning(object) != Planning::NoOp)?;
        last.config(object).filter(|_| last.was_applied()).map(Input::wholly_known)
    }
}
