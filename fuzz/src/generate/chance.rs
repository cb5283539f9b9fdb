//! Random configurations and histories, for the combinations that the sweep does not reach.

use super::Generator;
use crate::case::Fault;
use crate::case::{Case, Field, FieldId, Input, Operation, Part, ROOT, Shape, Step};
use crate::dice::Dice;
use crate::knowledge::{LONGEST, is_outsized, text};
use crate::trace::Call;

impl Generator<'_> {
    pub fn random_case(&self, dice: &mut Dice) -> Case {
        let steps = if dice.one_in(2) { self.combinations(dice) } else { self.wandering(dice) };
        self.case(self.upgrading_after(1 + dice.below(2), steps))
    }

    /// Any operations, with values of any kind in a few fields.
    fn wandering(&self, dice: &mut Dice) -> Vec<Step> {
        let objects = if dice.one_in(6) { 2 } else { 1 };
        let slots: Vec<FieldId> = self.slots().into_iter().filter(|&id| self.doubt(id) < 3).collect();
        // A few fields get most of the changes, so that their values meet.
        let favourites: Vec<FieldId> = (0..3).filter_map(|_| dice.pick(&slots).copied()).collect();
        let mut configs: [Option<Input>; 2] = Default::default();
        let mut history = Vec::new();
        for _ in 0..2 + dice.below(5) {
            let object = dice.below(objects);
            let mut step = match &configs[object] {
                None => Step::apply(self.random_start(&favourites, dice)),
                Some(config) => self.random_step(config, if dice.one_in(3) { &slots } else { &favourites }, dice),
            };
            match &step.operation {
                Operation::Apply(config) => configs[object] = Some(config.wholly_known()),
                Operation::Destroy => configs[object] = None,
                _ => {}
            }
            let parents = configs[object].as_ref().map(|it| (it, self.parents_of(it))).filter(|it| !it.1.is_empty());
            if let Some((config, parents)) = parents.filter(|_| !history.is_empty() && dice.one_in(5)) {
                let troubles = dice.pick(&parents).map(|it| self.troubles_of(config, it)).unwrap_or_default();
                history.extend(dice.pick(&troubles).cloned());
            }
            let can_fail = matches!(
                step.operation,
                Operation::Apply(_) | Operation::Replace | Operation::Refresh | Operation::Destroy
            );
            if can_fail && dice.one_in(4) {
                let call = match step.operation {
                    Operation::Refresh => Call::Read,
                    Operation::Destroy => Call::Delete,
                    _ => Call::Create,
                };
                let injected = self.injections(call).into_iter().map(Fault::Injected);
                step.fault = dice.pick(&Vec::from_iter(injected.chain(self.abilities.faults.clone()))).copied();
            }
            history.push(step.on(object));
        }
        history
    }

    fn random_start(&self, favourites: &[FieldId], dice: &mut Dice) -> Input {
        let start = match dice.below(4) {
            0 => self.random(ROOT, dice),
            1 => self.full(ROOT, dice.below(3)),
            _ if !self.examples.is_empty() && !dice.one_in(4) => self.example(dice.below(self.examples.len())),
            _ if self.variants.len() > 1 => dice.pick(&self.variants).unwrap_or(&self.base).clone(),
            _ => self.base.clone(),
        };
        (0..dice.below(4)).fold(start, |config, _| self.mutated(&config, favourites, dice))
    }

    fn random_step(&self, config: &Input, slots: &[FieldId], dice: &mut Dice) -> Step {
        let abilities = &self.abilities;
        let step = match dice.below(20) {
            0 => Operation::Replace.into(),
            1 => Operation::Refresh.into(),
            2 | 3 => dice.pick(&self.lookups()).cloned().unwrap_or(Operation::Import.into()),
            4 => Operation::Vanish.into(),
            5 | 6 => Operation::Drift(self.mutated(config, slots, dice).wholly_known()).into(),
            7 => dice.pick(&abilities.tamperings).cloned().map_or(Operation::Destroy, Operation::Tamper).into(),
            8 => Step::apply(self.random(ROOT, dice)),
            9..=11 => Step::apply((0..3).fold(config.clone(), |config, _| self.mutated(&config, slots, dice))),
            _ => Step::apply(self.mutated(config, slots, dice)),
        };
        // An unknown may replace an object with its like, which no API with unique names allows in this order.
        let can_create_first = match &step.operation {
            Operation::Apply(config) => !config.has_unknown(),
            operation => *operation == Operation::Replace,
        };
        Step { create_first: can_create_first && dice.one_in(6), ..step }
    }

    /// The configuration with one of `slots` set, changed, rearranged or unset.
    pub(super) fn mutated(&self, config: &Input, slots: &[FieldId], dice: &mut Dice) -> Input {
        let Some(&id) = dice.pick(slots) else { return config.clone() };
        let parts = config.parts(&self.outline);
        let present: Vec<_> = parts.iter().filter(|part| part.field == id).collect();
        let part = dice.pick(&present);
        let value = match part.map(|part| part.input.known()) {
            Some(_) if !self.outline[id].required && dice.one_in(4) => None,
            Some(Input::List(all))
                if self.outline[id].element().is_some() && !self.is_supplied(id) && dice.one_in(2) =>
            {
                Some(self.rearranged(id, all.clone(), dice))
            }
            // Equal values in two fields may meet in a comparison, or as keys.
            _ if self.outline[id].is_primitive() && !self.is_supplied(id) && dice.one_in(8) => {
                let is_peer = |it: &&Part| {
                    self.can_borrow(id, it.field)
                        && !matches!(it.input.known(), Input::Expression(_) | Input::Reference(_))
                };
                let peers: Vec<&Part> = parts.iter().filter(is_peer).collect();
                Some(dice.pick(&peers).map_or_else(|| self.plain(id, 0), |peer| peer.input.known().clone()))
            }
            _ => Some(self.random(id, dice)),
        };
        let value = value.map(|value| if self.can_be_unknown(id) && dice.one_in(7) { value.later() } else { value });
        let mut changed = config.clone();
        match part {
            Some(part) if part.place.len() > 1 => {
                changed.put(&part.place[..1], config.at(&part.place[..1]).map(Input::wholly_known));
                changed.put(&part.place, value);
            }
            _ => changed = self.with(config, id, value),
        }
        self.conform(ROOT, &mut changed, 0, Some(id));
        changed
    }

    /// Whether one field may take another's value. A name must stay unique, and a secret where it is.
    fn can_borrow(&self, id: FieldId, lender: FieldId) -> bool {
        let (field, other) = (&self.outline[id], &self.outline[lender]);
        let is_own = |field: &Field| {
            field.secret || field.is_name() || (field.shape == Shape::Text && field.parent == ROOT && field.required)
        };
        field.shape == other.shape
            && !is_own(field)
            && !other.secret
            && !self.is_supplied(lender)
            && !self.domains[id].costly
            && self.domains[id].link.is_none()
    }

    fn rearranged(&self, id: FieldId, mut elements: Vec<Input>, dice: &mut Dice) -> Input {
        let at = dice.below(elements.len());
        match (dice.below(4), self.outline[id].element()) {
            (0, _) => elements.reverse(),
            (1, _) if !elements.is_empty() => drop(elements.remove(at)),
            (2, _) if !elements.is_empty() => elements.push(elements[at].clone()),
            (_, element) => elements.splice(at..at, element.map(|element| self.random(element, dice))).for_each(drop),
        }
        Input::List(elements)
    }

    fn random(&self, id: FieldId, dice: &mut Dice) -> Input {
        let (field, domain) = (&self.outline[id], &self.domains[id]);
        if let Some(sample) = domain.sampler.as_ref().and_then(|sampler| sampler(dice)) {
            return sample;
        }
        match &field.shape {
            _ if !domain.supplied.is_empty() => self.plain(id, dice.below(domain.supplied.len())),
            Shape::Object(members) => {
                let mut object = Input::empty_map();
                let rarity = 2 + members.len() / 8;
                for &member in members.iter().filter(|&&member| self.is_settable(member)) {
                    let usual = self.base.get(&self.outline[member].name).filter(|it| id == ROOT && it.has_reference());
                    if usual.is_some() {
                        object.set(&self.outline[member].name, usual.cloned());
                    } else if self.outline[member].required || (dice.one_in(rarity) && self.doubt(member) < 3) {
                        object.set(&self.outline[member].name, Some(self.random(member, dice)));
                    }
                }
                self.settle(id, &mut object, dice.pick(members).copied());
                object
            }
            Shape::Tuple(elements) => Input::List(elements.iter().map(|&element| self.random(element, dice)).collect()),
            Shape::List(element) | Shape::Set(element) | Shape::Map(element) if !dice.one_in(5) => {
                let count = domain.size.clamp(dice.below(4)).min(LONGEST);
                self.collect(id, (0..count).map(|_| self.random(*element, dice)).collect())
            }
            _ => {
                let is_usable = |input: &Input, dice: &mut Dice| {
                    let is_rare = input.any(&is_outsized) || input.has_null();
                    domain.admits(input) && !self.is_avoided(id, input) && (!is_rare || dice.one_in(3))
                };
                let unusual = self.unusual(id, dice).filter(|input| is_usable(input, dice));
                unusual.unwrap_or_else(|| self.plain(id, dice.below(3)))
            }
        }
    }

    /// An edge value or a new one, more often than not.
    fn unusual(&self, id: FieldId, dice: &mut Dice) -> Option<Input> {
        let domain = &self.domains[id];
        match (dice.below(5), self.plain(id, 0)) {
            (0 | 1, _) if self.outline[id].is_primitive() => None,
            (2, Input::Text(word)) if domain.format.is_none() => Some(Input::Text(text::noisy(&word, dice))),
            (2, Input::Number(_)) => dice.draw(-10..130_i64).map(Input::whole),
            _ if self.outline[id].is_primitive() => dice.pick(&domain.edges).cloned(),
            _ => dice.pick(&self.edges(id)).cloned(),
        }
    }
}
