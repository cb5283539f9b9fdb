//! Knowledge and a seed give a case. A case gives a repair of it, or a smaller one.

mod chance;
mod combine;
mod discovery;
mod faults;
mod graph;
mod guided;
mod repair;
mod shrink;
mod sweep;

use std::ops::Deref;

pub(crate) use discovery::{Discovery, Next};
pub(crate) use guided::Corpus;
pub(crate) use shrink::Shrinker;
pub(crate) use sweep::Sweep;

use crate::case::{Case, Operation, Step};
use crate::knowledge::Knowledge;

/// Makes cases from what is known, which it cannot change.
#[derive(Clone, Copy)]
pub(crate) struct Generator<'a>(pub &'a Knowledge);

impl Deref for Generator<'_> {
    type Target = Knowledge;

    fn deref(&self) -> &Knowledge {
        self.0
    }
}

impl Generator<'_> {
    /// The case for some steps, with its parents, and with a comparison to a new object wherever one ends.
    pub fn case(&self, mut steps: Vec<Step>) -> Case {
        self.contain(&mut steps);
        let mut case = Case::new(&self.outline.type_name, Vec::new());
        for mut step in steps {
            if let Some(config) = step.config_mut() {
                *config = self.with_pins(config);
                self.add_parents(&mut case, config);
            }
            if step.operation == Operation::Destroy && step.fault.is_none() {
                case.steps.push(Step { operation: Operation::CreateAfresh, ..step.clone() });
            }
            case.steps.push(step);
        }
        case.steps.push(Operation::CreateAfresh.into());
        case
    }

    /// The steps that find an object without its state.
    fn lookups(&self) -> Vec<Step> {
        let by_identity = self.abilities.has_identity.then_some(Operation::ImportByIdentity);
        let list = self.abilities.has_list.then_some(Operation::List);
        let data = self.next_data_arguments().map(Operation::ReadData);
        [list, by_identity, data, Some(Operation::Import)].into_iter().flatten().map(Step::from).collect()
    }

    /// The steps, with the first ones left to the old provider if there is one.
    fn upgrading_after(&self, count: usize, mut steps: Vec<Step>) -> Vec<Step> {
        if self.abilities.has_old_provider && !steps.is_empty() {
            steps.insert(count.min(steps.len()), Operation::Upgrade.into());
        }
        steps
    }
}
