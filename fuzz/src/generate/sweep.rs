//! The cases that come before chance: each operation, then each attribute's transitions and edge values.
//!
//! A case is written out only when its turn comes, so it uses all that the earlier ones taught.

use std::collections::VecDeque;

use super::Knowledge;
use super::domain::{LARGEST_EXACT, is_outsized};
use crate::history::{Fault, History, Operation, Step};
use crate::input::Input;
use crate::outline::{FieldId, ROOT, Shape};

/// How many rounds of edge values are tried on all attributes at once, before any attribute is tried alone.
const PACKED_RANKS: usize = 9;

/// How many flags one case turns off in turn.
const MOST_FLAGS: usize = 8;

/// No field has more edge values than this.
const RANKS: usize = 56;

#[derive(Clone, Copy, Debug)]
enum Recipe {
    /// Every operation on the smallest configuration.
    Operations,
    /// Those that show whether the object exists outside the state.
    Probe,
    /// Everything set, changed and unset together.
    Everything,
    /// Everything that can be changed in place, changed and drifting together.
    InPlace,
    EverythingUnknown,
    /// Each flag off by itself, and imported.
    Flags,
    TwoObjects,
    Example(usize),
    Packed(usize),
    /// The same at any depth, with fewer steps.
    PackedWithin(usize),
    /// One field set, changed and drifting.
    Change(FieldId),
    Unset(FieldId),
    /// One field unset while all the others are set, since one of them may decide whether it counts.
    UnsetAmongAll(FieldId),
    /// A number at one end of 53 or 64 bits.
    Extreme(FieldId, i64),
    /// One field unknown on create, and then on update.
    Unknown(FieldId),
    /// One field going from unset to unknown, and then unknown but the same.
    BecomesUnknown(FieldId),
    Reorder(FieldId),
    CreateFirst(FieldId),
    Edge(FieldId, usize),
    /// An update to an edge value, which may go wrong though a create with it does not, or otherwise.
    ToEdge(FieldId, usize),
    FaultyLife(Fault),
    FaultyUpdate(FieldId, Fault),
    Tamper(usize),
}

pub(crate) struct Sweep {
    waiting: VecDeque<Recipe>,
    last: Option<Recipe>,
}

impl Sweep {
    /// The share of the cases that falls to lane `lane` of `lanes`.
    pub fn new(knowledge: &Knowledge, lane: usize, lanes: usize) -> Self {
        let (slots, abilities) = (knowledge.slots(), &knowledge.abilities);
        let each = |recipe: fn(FieldId) -> Recipe| slots.iter().copied().map(recipe);
        let edges =
            |ranks: std::ops::Range<usize>| ranks.flat_map(|rank| slots.iter().map(move |&id| Recipe::Edge(id, rank)));

        let mut recipes = vec![Recipe::EverythingUnknown, Recipe::InPlace, Recipe::Flags];
        recipes.extend((0..knowledge.examples.len()).map(Recipe::Example));
        recipes.extend((0..PACKED_RANKS).map(Recipe::Packed));
        let (computed, plain): (Vec<FieldId>, Vec<FieldId>) =
            slots.iter().partition(|&&id| knowledge.outline[id].computed);
        recipes.extend(computed.into_iter().map(Recipe::UnsetAmongAll));
        for number in [i64::MAX, i64::MIN] {
            recipes.extend(slots.iter().map(|&id| Recipe::Extreme(id, number)));
        }
        // An unknown collection is so easily taken for an empty one that it comes early.
        let (single, several): (Vec<FieldId>, Vec<FieldId>) =
            slots.iter().partition(|&&id| knowledge.outline[id].is_primitive());
        recipes.extend(several.into_iter().flat_map(|id| [Recipe::BecomesUnknown(id), Recipe::Reorder(id)]));
        // Values and transitions take turns, so that a wide schema starves neither.
        let transitions: Vec<Recipe> = each(Recipe::Change).chain(each(Recipe::Unset)).collect();
        for at in 0..transitions.len().max(RANKS) {
            recipes.extend(transitions.get(at));
            recipes.extend((at < RANKS).then_some(Recipe::PackedWithin(at)));
            if at == transitions.len().saturating_sub(1) {
                recipes.extend(abilities.faults.iter().copied().map(Recipe::FaultyLife));
                recipes.extend((0..abilities.tamperings.len()).map(Recipe::Tamper));
                recipes.extend(single.iter().copied().map(Recipe::BecomesUnknown).chain(each(Recipe::Unknown)));
                recipes.extend(each(Recipe::CreateFirst).chain(each(|id| Recipe::Extreme(id, LARGEST_EXACT))));
            }
        }
        recipes.extend(edges(0..2).chain(plain.into_iter().map(Recipe::UnsetAmongAll)).chain([Recipe::TwoObjects]));
        recipes
            .extend(abilities.faults.iter().flat_map(|&it| slots.iter().map(move |&id| Recipe::FaultyUpdate(id, it))));
        recipes.extend(edges(2..8));
        recipes.extend((0..2).flat_map(|rank| slots.iter().map(move |&id| Recipe::ToEdge(id, rank))));
        recipes.extend(edges(8..RANKS));
        // Every lane needs to know how the resource behaves.
        let waiting = [if lane == 0 { Recipe::Operations } else { Recipe::Probe }, Recipe::Everything]
            .into_iter()
            .chain(recipes.into_iter().skip(lane).step_by(lanes))
            .collect();
        Self { waiting, last: None }
    }

    pub fn next(&mut self, knowledge: &Knowledge) -> Option<History> {
        loop {
            self.last = self.waiting.pop_front();
            if let Some(history) = knowledge.write_out(self.last?) {
                return Some(history);
            }
        }
    }

    /// Gives a case about many attributes another turn, now that one of them is known to spoil it.
    pub fn repeat(&mut self) {
        if let Some(
            recipe @ (Recipe::Everything | Recipe::EverythingUnknown | Recipe::Packed(_) | Recipe::PackedWithin(_)),
        ) = self.last.take()
        {
            self.waiting.push_front(recipe);
        }
    }
}

impl Knowledge {
    fn write_out(&self, recipe: Recipe) -> Option<History> {
        use Operation::{Destroy, Drift, Import, Refresh, Replace, Tamper, Vanish};
        let base = || Step::apply(self.base.clone());
        let config = |id, value| self.with(&self.base, id, Some(value));
        let set = |id, value| Step::apply(config(id, value));
        let plain = |id, variant| self.plain(id, variant);
        let is_optional = |id: FieldId| !self.outline[id].required;
        let unset = |id| Step::apply(self.with(&self.base, id, None));
        let edge = |id, rank| self.edges(id).into_iter().nth(rank).filter(|edge| !self.is_avoided(id, edge));

        let steps = match recipe {
            Recipe::Change(id) | Recipe::Unset(id) | Recipe::Unknown(id) | Recipe::Edge(id, _)
                if !self.is_settable(id) =>
            {
                return None;
            }
            Recipe::Operations => {
                let mut steps = vec![base(), Refresh.into()];
                steps.extend(self.lookups());
                steps.extend(self.abilities.has_earlier_version.then_some(Operation::Backdate.into()));
                steps.extend([Vanish.into(), Replace.into(), Step::from(Replace).creating_first(), Destroy.into()]);
                steps
            }
            Recipe::Probe => vec![base(), Import.into(), Vanish.into()],
            Recipe::Everything => {
                let [first, second] = [0, 1].map(|variant| Step::apply(self.full(ROOT, variant)));
                [vec![first.clone()], self.lookups(), vec![Vanish.into(), second, base(), first]].concat()
            }
            Recipe::InPlace => {
                let (full, changed) = (self.full(ROOT, 0), self.changed_in_place(Input::clone));
                let mut steps = vec![base()];
                steps.extend(self.next_changes(&self.base, ROOT).take(2));
                steps.extend([
                    Step::apply(full.clone()),
                    Drift(changed.clone()).into(),
                    Step::apply(changed),
                    Drift(full).into(),
                ]);
                steps
            }
            Recipe::EverythingUnknown => {
                [self.all_unknown(0), self.changed_in_place(Input::later), self.all_unknown(2)]
                    .map(Step::apply)
                    .to_vec()
            }
            Recipe::Flags => {
                let flags = self
                    .slots()
                    .into_iter()
                    .filter(|&id| self.outline[id].shape == Shape::Bool && !self.is_supplied(id));
                flags.take(MOST_FLAGS).flat_map(|id| [set(id, Input::Bool(false)), Import.into()]).collect()
            }
            Recipe::TwoObjects => {
                let other = Step::apply(self.full(ROOT, 0)).on(1);
                vec![
                    base(),
                    other,
                    self.next_changes(&self.base, ROOT).next()?,
                    Import.into(),
                    Step::from(Destroy).on(1),
                ]
            }
            Recipe::Example(at) => {
                [vec![Step::apply(self.examples[at].clone())], self.lookups(), vec![base()]].concat()
            }
            Recipe::Packed(rank) => {
                let packed = self.packed(ROOT, rank);
                let mut steps = vec![Step::apply(packed.clone()), Import.into()];
                steps.extend(self.next_changes(&packed, ROOT).take(2));
                let plainer = self.in_place(&packed, &self.full(ROOT, 0));
                steps.extend([Step::apply(plainer), Step::apply(packed), Vanish.into()]);
                steps
            }
            Recipe::PackedWithin(rank) => {
                let (full, packed, within) = (self.full(ROOT, 0), self.packed(ROOT, rank), self.packed_within(rank));
                let mut steps = Vec::new();
                if within != full && within != packed {
                    steps.extend([Step::apply(within), Import.into()]);
                }
                if packed != full && rank >= PACKED_RANKS {
                    steps.extend([Step::apply(packed), Import.into()]);
                }
                steps
            }
            Recipe::Change(id) => {
                let drift = Drift(config(id, plain(id, 0)));
                vec![set(id, plain(id, 0)), Import.into(), set(id, plain(id, 1)), drift.into(), set(id, plain(id, 0))]
            }
            Recipe::Unset(id) if is_optional(id) => {
                let (first, second) = (set(id, plain(id, 0)), set(id, plain(id, 1)));
                vec![unset(id), first, unset(id), Import.into(), Destroy.into(), second, unset(id)]
            }
            Recipe::UnsetAmongAll(id) if is_optional(id) => {
                let full = self.with(&self.full(ROOT, 0), id, Some(plain(id, 0)));
                let without = self.with(&full, id, None);
                vec![Step::apply(full), Step::apply(without)]
            }
            Recipe::Extreme(id, number) => {
                let extreme = config(id, self.edges(id).into_iter().find(|edge| *edge == Input::whole(number))?);
                // Two numbers are often the ends of a range, whose width overflows once it takes in zero.
                let others = self.base.parts(&self.outline).into_iter().filter(|part| {
                    part.field != id && matches!(part.input, Input::Number(_)) && !self.is_supplied(part.field)
                });
                let mut widest = extreme.clone();
                others
                    .filter(|part| self.admits(part.field, &Input::whole(0)))
                    .for_each(|part| widest.put(&part.place, Some(Input::whole(0))));
                let mut steps = vec![Step::apply(extreme), Step::apply(widest)];
                steps.dedup();
                steps
            }
            Recipe::Unknown(id) if self.can_be_unknown(id) => {
                let mut steps = vec![set(id, plain(id, 0).later()), set(id, plain(id, 1).later())];
                if let Some(element) = self.outline[id].element().filter(|&element| self.can_be_unknown(element)) {
                    steps.push(set(id, self.collect(id, vec![plain(element, 0), plain(element, 2).later()])));
                }
                steps
            }
            Recipe::BecomesUnknown(id) if self.can_be_unknown(id) => {
                let before = if is_optional(id) { unset(id) } else { set(id, plain(id, 0)) };
                vec![before, set(id, plain(id, 1).later()), set(id, plain(id, 1).later())]
            }
            Recipe::Reorder(id) if !self.is_supplied(id) => {
                let element = self.outline[id].element()?;
                let orders: [&[usize]; 6] = [&[0, 1], &[1, 0], &[0], &[2, 0, 1], &[2, 1], &[]];
                let orders = orders.into_iter().filter(|order| self.domains[id].size.hold(&order.len()));
                // Optional members are set in some elements and not in others, so that none can pass for another's.
                let one = |&variant: &usize| if variant == 1 { self.full(element, 1) } else { plain(element, variant) };
                orders.map(|order| set(id, self.collect(id, order.iter().map(one).collect()))).collect()
            }
            Recipe::CreateFirst(id) if !self.updatable.contains(&id) => {
                vec![set(id, plain(id, 0)), set(id, plain(id, 1)).creating_first()]
            }
            Recipe::Edge(id, rank) => {
                let edge = edge(id, rank)?;
                let (is_outsized, start) = (edge.any(&is_outsized), config(id, edge));
                let mut steps = vec![Step::apply(start.clone()), Import.into()];
                if !is_outsized {
                    steps.extend(self.next_changes(&start, id).next());
                }
                steps.extend([set(id, plain(id, 0)), Step::apply(start)]);
                steps
            }
            Recipe::ToEdge(id, rank) => {
                let edge = edge(id, rank)?;
                let later = self.can_be_unknown(id).then(|| set(id, edge.later()));
                let unset = is_optional(id).then(|| unset(id));
                let there = set(id, edge);
                [Some(set(id, plain(id, 0))), Some(there.clone()), unset.clone(), Some(there), unset, later]
                    .into_iter()
                    .flatten()
                    .collect()
            }
            Recipe::FaultyLife(fault) => {
                [base(), Refresh.into(), Replace.into(), Destroy.into()].map(|step| step.with_fault(fault)).to_vec()
            }
            Recipe::FaultyUpdate(id, fault) => vec![set(id, plain(id, 0)), set(id, plain(id, 1)).with_fault(fault)],
            Recipe::Tamper(at) => {
                vec![Step::apply(self.full(ROOT, 0)), Tamper(self.abilities.tamperings[at].clone()).into()]
            }
            _ => return None,
        };
        Some(self.upgrading_after(1, steps)).filter(|steps| !steps.is_empty())
    }

    /// The steps that find an object without its state.
    pub(super) fn lookups(&self) -> Vec<Step> {
        let by_identity = self.abilities.has_identity.then_some(Operation::ImportByIdentity);
        let list = self.abilities.has_list.then_some(Operation::List);
        [list, by_identity, Some(Operation::Import)].into_iter().flatten().map(Step::from).collect()
    }

    /// The history with its first steps left to the old provider, if there is one.
    pub(super) fn upgrading_after(&self, steps: usize, mut history: History) -> History {
        if self.abilities.has_old_provider && !history.is_empty() {
            history.insert(steps.min(history.len()), Operation::Upgrade.into());
        }
        history
    }

    /// Steps that each change one field other than `kept`: those that can be changed in place first, from
    /// both ends of the list, since related attributes have like names.
    fn next_changes<'a>(&'a self, config: &'a Input, kept: FieldId) -> impl Iterator<Item = Step> + 'a {
        let name = self.outline.lineage(kept).first().map_or("", |&top| self.outline[top].name.as_str());
        let candidates = self.updatable.last().into_iter().chain(&self.updatable).copied().chain(self.slots());
        candidates.filter_map(move |id| {
            let mut changes = [1, 0].into_iter().map(|variant| self.with(config, id, Some(self.plain(id, variant))));
            changes.find(|changed| changed != config && changed.get(name) == config.get(name)).map(Step::apply)
        })
    }

    /// The full configuration with a new value for each attribute that can be changed in place.
    fn changed_in_place(&self, finish: fn(&Input) -> Input) -> Input {
        let mut other = self.full(ROOT, 1);
        for (id, value) in other.children_mut(ROOT, &self.outline) {
            if self.can_be_unknown(id) {
                *value = finish(value);
            }
        }
        self.in_place(&self.full(ROOT, 0), &other)
    }

    fn all_unknown(&self, variant: usize) -> Input {
        let mut config = self.full(ROOT, variant);
        for &member in self.outline.members(ROOT) {
            let field = &self.outline[member];
            if self.can_be_unknown(member) {
                config.set(&field.name, config.get(&field.name).map(Input::later));
            }
        }
        config
    }
}
