//! A plan as a test sees it.

use std::fmt;
use std::sync::Arc;

use planproof_model::address::AbsInstance;
use planproof_model::sorted::SortedMap;
use planproof_model::{Diagnostic, Diagnostics, Text, Value};

use super::failure::OrPanic;
use super::record::{Planned, Record};
use super::{Failure, Outcome, Trace};
use crate::explain::pending_changes;
use crate::locator::{self, Holder, Locator};
use crate::{Action, Change, DeferredChange, Invocation, OutputChange, State};

/// What an apply would do. It displays as `terraform plan` shows it. Cloning one shares it.
#[derive(Clone)]
pub struct Plan {
    pub(super) outcome: Outcome,
    planned: Arc<Planned>,
}

impl Outcome {
    /// The step's first plan, if it got as far.
    pub fn plan(&self) -> Option<Plan> {
        Some(Plan::new(self.clone(), self.0.planned.clone()?))
    }
}

impl Plan {
    pub(super) fn new(outcome: Outcome, planned: Arc<Planned>) -> Self {
        Self { outcome, planned }
    }

    /// Applies this plan, with the checks of [`Harness::apply`](crate::Harness::apply). It fails if
    /// the state has changed since it was made.
    #[track_caller]
    pub fn apply(&self) -> Outcome {
        self.try_apply().or_panic()
    }

    /// As [`apply`](Self::apply), returning the failure.
    pub fn try_apply(&self) -> Result<Outcome, Failure> {
        let Some(owner) = self.outcome.1.as_ref().and_then(|owner| owner.upgrade()) else {
            let error = Diagnostic::error("Saved plan is stale", "The harness that made the plan has been dropped.");
            return Err(Failure::new(Outcome::new(Record { diagnostics: error.into(), ..Record::default() }, None)));
        };
        let outcome = owner.apply_saved(self.planned.clone(), self.trace().marked.clone());
        if outcome.diagnostics().has_errors() { Err(Failure::new(outcome)) } else { Ok(outcome) }
    }

    /// Whether an apply would touch no object and no output. A move or an import is a change.
    pub fn is_empty(&self) -> bool {
        self.planned.plan.is_empty()
    }

    /// What happens to each instance, in order, no-ops too.
    pub fn changes(&self) -> &[Change] {
        &self.planned.plan.changes
    }

    /// What happens to the current object at an address.
    pub fn change(&self, address: &str) -> Option<&Change> {
        self.change_at(&locator::instance(address).ok()?)
    }

    /// What the refresh found changed, and what moved.
    pub fn drift(&self) -> &[Change] {
        &self.planned.plan.drift
    }

    /// What happens to each root output.
    pub fn outputs(&self) -> &SortedMap<Text, OutputChange> {
        &self.planned.plan.outputs
    }

    /// The changes that wait for a later plan.
    pub fn deferred(&self) -> &[DeferredChange] {
        &self.planned.plan.deferred
    }

    /// The actions that will run.
    pub fn invocations(&self) -> &[Invocation] {
        &self.planned.plan.invocations
    }

    /// The state after upgrades, moves and refresh, which the apply starts from.
    pub fn prior_state(&self) -> &State {
        &self.planned.plan.prior_state
    }

    /// The planned object or output, or a part of it, with paths as in [`State::get`].
    pub fn get(&self, path: &str) -> Option<Value> {
        let locator = Locator::parse(path).ok()?;
        locator.select(&self.held_by(&locator.holder)?)
    }

    /// The resource blocks that were generated for imports, as the text of a `.tf` file.
    pub fn generated_config(&self) -> String {
        self.planned.plan.generated_config()
    }

    /// The warnings.
    pub fn diagnostics(&self) -> &Diagnostics {
        self.outcome.diagnostics()
    }

    /// As [`Outcome::tolerated`].
    pub fn tolerated(&self) -> &Diagnostics {
        self.outcome.tolerated()
    }

    /// The calls to providers.
    pub fn trace(&self) -> &Trace {
        self.outcome.trace()
    }

    /// The step that made the plan.
    pub fn outcome(&self) -> &Outcome {
        &self.outcome
    }

    /// `Plan: 1 to add, 0 to change, 0 to destroy.`
    pub fn summary(&self) -> String {
        self.planned.plan.summary()
    }

    /// Why the plan is not empty: an error for each attribute that changes, with its likely cause.
    pub fn explain(&self) -> Diagnostics {
        self.explain_as("The plan is not empty")
    }

    pub(crate) fn explain_as(&self, summary: &str) -> Diagnostics {
        pending_changes(&self.planned.plan, &[], summary)
    }

    /// As `terraform show -json`, which includes sensitive values. It fails on an infinite number.
    pub fn to_json(&self) -> Result<String, Diagnostic> {
        self.planned.plan.to_json()
    }

    fn change_at(&self, address: &AbsInstance) -> Option<&Change> {
        let from = &self.changes()[self.changes().partition_point(|change| change.address < *address)..];
        from.iter().take_while(|change| change.address == *address).min_by_key(|change| change.deposed.is_some())
    }

    pub(super) fn held_by(&self, holder: &Holder) -> Option<Value> {
        match holder {
            Holder::Instance(address) => match self.change_at(address) {
                Some(change) if matches!(change.action, Action::Delete | Action::Forget) => None,
                Some(change) => Some(change.schema.block.mark_sensitive(&change.after)),
                None => self.prior_state().held_by(holder),
            },
            Holder::Output(name) => {
                let [_, after] = self.outputs().get(name).filter(|output| output.action != Action::Delete)?.shown();
                Some(after)
            }
        }
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.planned.plan.fmt(out)
    }
}

impl fmt::Debug for Plan {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "\n{self}")
    }
}
