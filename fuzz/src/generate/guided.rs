//! Cases that go by the provider's code: what reached something new is kept, and pushed further.

use std::collections::{BTreeMap, HashSet};

use planproof_gocover::Blocks;

use super::Generator;
use crate::case::{Case, FieldId, Input, ROOT, Step, configs};
use crate::dice::Dice;

const MOST_KEPT: usize = 128;
/// How many fields are tried for a comparison whose own is not known.
const MOST_GUESSES: usize = 8;

#[derive(Default)]
pub(crate) struct Corpus {
    reached: Blocks,
    kept: Vec<Vec<Step>>,
    /// Configurations that came to a comparison, each with a value that may decide it otherwise. The last comes first.
    attempts: BTreeMap<Promise, Vec<Attempt>>,
    tried: HashSet<Input>,
}

struct Attempt {
    config: Input,
    field: FieldId,
    value: Input,
}

/// Whether the code says which attribute is compared, and whether the branch has yet to be taken.
type Promise = (bool, bool);

impl Corpus {
    /// Keeps a case if it has reached something new.
    pub fn add(&mut self, case: &Case, reached: &Blocks, generator: Generator) {
        let new = reached.without(&self.reached);
        if self.reached.add(reached) == 0 {
            return;
        }
        if self.kept.len() < MOST_KEPT && case.steps.iter().all(|step| step.fault.is_none()) {
            self.kept.push(case.steps.clone());
        }
        let mut starts: Vec<Input> =
            configs(&case.steps).take(1).chain(configs(&case.steps).next_back()).map(Input::wholly_known).collect();
        starts.dedup();
        let is_met = |block: Option<u32>| block.map_or(new == self.reached, |block| new.contains(block));
        for condition in generator.conditions.iter().filter(|it| is_met(it.block)) {
            for (config, &field) in
                starts.iter().flat_map(|it| condition.fields.iter().take(MOST_GUESSES).map(move |id| (it, id)))
            {
                let promise =
                    (condition.is_placed, condition.guards.is_some_and(|block| !self.reached.contains(block)));
                let attempt = |value: &Input| Attempt { config: config.clone(), field, value: value.clone() };
                self.attempts.entry(promise).or_default().extend(condition.values.iter().rev().map(attempt));
            }
        }
    }

    /// A create with a value from the code, and updates away from it and back.
    pub fn next_attempt(&mut self, generator: Generator) -> Option<Case> {
        loop {
            let Attempt { config, field, value } = self.attempts.values_mut().rev().find_map(Vec::pop)?;
            let changed = generator.with(&config, field, Some(value.clone()));
            if generator.admits(field, &value)
                && !generator.is_avoided(field, &value)
                && self.tried.insert(changed.clone())
            {
                return Some(generator.case([changed.clone(), config, changed].map(Step::apply).to_vec()));
            }
        }
    }

    /// One of the kept cases, with a few of its values changed.
    pub fn mutation(&self, generator: Generator, dice: &mut Dice) -> Option<Case> {
        let (mut steps, slots) = (dice.pick(&self.kept)?.clone(), generator.slots());
        let first = dice.below(steps.len());
        for config in steps.iter_mut().skip(first).filter_map(Step::config_mut).take(1 + dice.below(2)) {
            let condition = dice.pick(&generator.conditions).filter(|_| dice.one_in(2));
            *config = match condition.and_then(|it| dice.pick(&it.fields).zip(dice.pick(&it.values))) {
                Some((&field, value)) => generator.with(config, field, Some(value.clone())),
                None => generator.mutated(config, &slots, dice),
            };
            generator.conform(ROOT, config, 0, None);
        }
        Some(generator.case(steps))
    }
}
