//! The cases that come before chance: each operation, then each attribute's transitions and edge values.
//!
//! A case is written out only when its turn comes, so it uses all that the earlier ones taught.

use std::collections::VecDeque;

use super::Generator;
use crate::case::{Case, Fault, FieldId, Input, Operation, ROOT, Shape, Step};
use crate::knowledge::{LARGEST_EXACT, is_outsized};
use crate::trace::Call;

/// How many attributes that have never been accepted share a case.
const SURVEYED: usize = 6;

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
    /// Some of the attributes that have never been accepted, from this field on.
    Survey(FieldId),
    /// Everything set, once the survey has shown what can be.
    EverythingAgain,
    /// Each value of a choice that says what kind of object it is.
    Choice(FieldId, usize),
    /// One parent changed, replaced and destroyed under its child: of the base, or of the full configuration.
    Parent(usize, bool),
    /// The same parent gone at once, in case that one did not get so far.
    Orphan(usize),
    /// Several objects at once, of one of the variants that were accepted, in one of the ways that they can differ.
    Siblings(usize, usize),
    /// One of two objects under the same parents changed and destroyed.
    Sibling,
    /// One attribute changed while the change to another is ignored.
    Ignoring,
    /// A write-only argument changed with its version.
    WriteOnly(FieldId),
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
    /// One of the faults that the proxy can inject into a call.
    Troubled(Call, usize),
}

pub(crate) struct Sweep {
    waiting: VecDeque<Recipe>,
    last: Option<Recipe>,
    /// How many recipes there are after the first few, and how many of those had their turn in earlier runs.
    length: usize,
    skipped: usize,
    has_surveyed: bool,
}

impl Sweep {
    /// The share of the cases that falls to lane `lane` of `lanes`. Those that have been `swept` come last.
    pub fn new(knowledge: Generator, lane: usize, lanes: usize, swept: usize) -> Self {
        let (slots, abilities) = (knowledge.slots(), &knowledge.abilities);
        let each = |recipe: fn(FieldId) -> Recipe| slots.iter().copied().map(recipe);
        let edges =
            |ranks: std::ops::Range<usize>| ranks.flat_map(|rank| slots.iter().map(move |&id| Recipe::Edge(id, rank)));

        let siblings = |way| (0..12).map(move |variant| Recipe::Siblings(variant, way));
        let has_parents = knowledge.base.has_reference();

        let mut recipes: Vec<Recipe> = (0..knowledge.examples.len().min(3)).map(Recipe::Example).collect();
        // Siblings are made of the choices that were accepted, so one lane takes both.
        let mut variants = Vec::new();
        if has_parents {
            variants.extend(knowledge.required_choices().flat_map(|id| (0..12).map(move |at| Recipe::Choice(id, at))));
            variants.extend(siblings(0).chain([Recipe::Siblings(0, 1), Recipe::Siblings(0, 2)]));
            recipes.push(Recipe::Sibling);
            recipes.extend((0..3).flat_map(|at| [Recipe::Parent(at, false), Recipe::Orphan(at)]));
        }
        let troubled = |ranks: std::ops::Range<usize>| {
            ranks.flat_map(|rank| {
                [Call::Read, Call::Create, Call::Delete, Call::Update].map(|call| Recipe::Troubled(call, rank))
            })
        };
        let first_faults = troubled(0..4).filter(|_| abilities.is_intercepted);
        recipes.splice(..0, first_faults);
        recipes.extend([Recipe::EverythingUnknown, Recipe::InPlace, Recipe::Flags]);
        recipes.extend(troubled(4..24).filter(|_| abilities.is_intercepted));
        recipes.extend((3..knowledge.examples.len()).map(Recipe::Example));
        recipes.extend((0..PACKED_RANKS).map(Recipe::Packed));
        recipes.extend((0..3).map(|at| Recipe::Parent(at, true)));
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
                recipes.extend(
                    siblings(usize::from(has_parents)).skip(usize::from(has_parents)).chain([Recipe::Ignoring]),
                );
                recipes.extend(each(Recipe::WriteOnly));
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
        let mut own: VecDeque<Recipe> = recipes.into_iter().skip(lane).step_by(lanes).collect();
        let examples = knowledge.examples.len().min(3).div_ceil(lanes).min(own.len());
        variants.into_iter().filter(|_| lane == 0).rev().for_each(|recipe| own.insert(examples, recipe));
        let (length, skipped) = (own.len(), swept % own.len().max(1));
        own.rotate_left(skipped);
        // Every lane needs to know how the resource behaves, and what it takes.
        let first = if lane == 0 { Recipe::Operations } else { Recipe::Probe };
        let waiting = [first, Recipe::Everything, Recipe::Survey(0)].into_iter().chain(own).collect();
        Self { waiting, last: None, length, skipped, has_surveyed: false }
    }

    /// How many recipes a later run can leave for last.
    pub fn swept(&self) -> usize {
        self.skipped + self.length.saturating_sub(self.waiting.len())
    }

    pub fn is_done(&self) -> bool {
        self.waiting.is_empty()
    }

    /// Whether it is still at the first cases, which show what the resource takes.
    pub fn is_surveying(&self) -> bool {
        self.waiting.len() > self.length
    }

    pub fn next(&mut self, generator: Generator) -> Option<Case> {
        loop {
            self.last = self.waiting.pop_front();
            let steps = match self.last? {
                Recipe::Survey(from) => self.survey(from, generator),
                recipe => generator.write_out(recipe),
            };
            if let Some(steps) = steps {
                return Some(generator.case(steps));
            }
        }
    }

    fn survey(&mut self, from: FieldId, generator: Generator) -> Option<Vec<Step>> {
        let is_unseen = |&id: &FieldId| {
            let leaf = generator.leaf(id);
            let is_open = generator
                .outline
                .lineage(id)
                .iter()
                .all(|&it| generator.is_settable(it) && !generator.domains[it].troublesome);
            id >= from
                && is_open
                && generator.outline[leaf].is_primitive()
                && generator.domains[leaf].accepted.is_empty()
        };
        let unseen: Vec<FieldId> = generator.slots().into_iter().filter(is_unseen).collect();
        // One that has been refused gets all the repairs of a case to itself.
        let is_alone = |id: &FieldId| generator.doubt(*id) > 0;
        let count = unseen.iter().take(SURVEYED).position(is_alone).unwrap_or(SURVEYED).max(1);
        let chosen = &unseen[..count.min(unseen.len())];
        let Some(last) = chosen.last() else {
            self.waiting.extend(self.has_surveyed.then_some(Recipe::EverythingAgain));
            self.waiting.rotate_right(usize::from(self.has_surveyed));
            return None;
        };
        self.waiting.push_front(Recipe::Survey(last + 1));
        self.has_surveyed = true;
        let set = |config: Input, &id: &FieldId| generator.with(&config, id, Some(generator.plain(id, 0)));
        Some(vec![Step::apply(chosen.iter().fold(generator.base.clone(), set))])
    }

    /// Gives a case about many attributes another turn, now that one of them is known to spoil it.
    pub fn repeat(&mut self) {
        if let Some(
            recipe @ (Recipe::Everything
            | Recipe::EverythingAgain
            | Recipe::EverythingUnknown
            | Recipe::Packed(_)
            | Recipe::PackedWithin(_)),
        ) = self.last.take()
        {
            self.waiting.push_front(recipe);
        }
    }
}

impl Generator<'_> {
    fn write_out(&self, recipe: Recipe) -> Option<Vec<Step>> {
        use Operation::{Destroy, Drift, Import, Refresh, Replace, Tamper, Vanish};
        let base = || Step::apply(self.base.clone());
        let config = |id, value| self.with(&self.base, id, Some(value));
        let set = |id, value| Step::apply(config(id, value));
        let plain = |id, variant| self.plain(id, variant);
        let is_optional = |id: FieldId| !self.outline[id].required;
        let unset = |id| Step::apply(self.with(&self.base, id, None));
        let edge = |id, rank| self.edges(id).into_iter().nth(rank).filter(|edge| !self.is_avoided(id, edge));

        let steps = match recipe {
            Recipe::Change(id)
            | Recipe::Unset(id)
            | Recipe::UnsetAmongAll(id)
            | Recipe::Unknown(id)
            | Recipe::BecomesUnknown(id)
            | Recipe::Reorder(id)
            | Recipe::CreateFirst(id)
            | Recipe::Extreme(id, _)
            | Recipe::ToEdge(id, _)
            | Recipe::Edge(id, _)
                if !self.is_settable(id)
                    || self.doubt(id) > if matches!(recipe, Recipe::Change(_)) { 8 } else { 2 } =>
            {
                return None;
            }
            Recipe::Operations => {
                let mut steps = vec![base(), Refresh.into()];
                steps.extend(self.lookups());
                steps.extend(self.abilities.has_earlier_version.then_some(Operation::Backdate.into()));
                steps.push(Operation::Move.into());
                steps.extend([Vanish.into(), Replace.into(), Step::from(Replace).creating_first(), Destroy.into()]);
                steps
            }
            Recipe::Probe => vec![base(), Import.into(), Vanish.into()],
            Recipe::Choice(id, at) => {
                let choice = self.domains[id].choices().get(at).filter(|it| !self.domains[id].accepted.contains(it))?;
                vec![set(id, choice.clone()), Import.into()]
            }
            Recipe::Parent(at, is_full) => {
                let config = if is_full { self.full(ROOT, 0) } else { self.base.clone() };
                let parent = self
                    .parents_of(&config)
                    .into_iter()
                    .filter(|it| !is_full || !self.base.parents().contains(it))
                    .nth(at)?;
                [vec![Step::apply(config.clone())], self.troubles_of(&config, &parent)].concat()
            }
            Recipe::Orphan(at) => vec![base(), Step::from(Vanish).on_parent(self.parents_of(&self.base).get(at)?)],
            Recipe::Siblings(variant, way) => {
                let config = if variant == 0 { &self.base } else { self.variants.get(variant)? };
                return Some(vec![self.siblings(config).into_iter().nth(way)?]);
            }
            Recipe::Sibling => {
                let Operation::Siblings(siblings) = self.siblings(&self.base).into_iter().next()?.operation else {
                    return None;
                };
                let mut other = self.base.clone();
                siblings.varied.iter().for_each(|name| other.set(name, self.base.get(name).map(|it| it.renumbered(1))));
                let mut steps = vec![base(), Step::apply(other.clone()).on(1)];
                steps.extend(self.next_changes(&other, ROOT).next().map(|step| step.on(1)));
                steps.push(Step::from(Destroy).on(1));
                steps
            }
            Recipe::Ignoring => {
                let is_plain = |id: &&FieldId| {
                    let field = &self.outline[**id];
                    field.parent == ROOT
                        && !field.is_name()
                        && !field.write_only
                        && !plain(**id, 1).has_reference()
                        && self.is_reliable(**id)
                };
                let &ignored = self.updatable.iter().find(is_plain)?;
                let (first, written) = (config(ignored, plain(ignored, 0)), plain(ignored, 1));
                let next = self.next_changes(&first, ignored).next().unwrap_or(Step::apply(first.clone()));
                let ignoring = Some((self.outline[ignored].name.to_string(), written));
                vec![Step::apply(first), Step { ignoring, ..next }]
            }
            Recipe::WriteOnly(id) if self.outline[id].write_only => {
                let version =
                    self.outline.member(self.outline[id].parent, &format!("{}_version", self.outline[id].name))?;
                let both = |variant| {
                    Step::apply(self.with(&config(id, plain(id, variant)), version, Some(plain(version, variant))))
                };
                vec![both(0), both(1), Import.into(), base()]
            }
            Recipe::Everything | Recipe::EverythingAgain => {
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
            Recipe::Example(at) => [vec![Step::apply(self.example(at))], self.lookups(), vec![base()]].concat(),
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
            Recipe::Troubled(call, rank) => self.troubled(call, rank)?,
            Recipe::Tamper(at) => {
                vec![Step::apply(self.full(ROOT, 0)), Tamper(self.abilities.tamperings[at].clone()).into()]
            }
            _ => return None,
        };
        Some(self.upgrading_after(1, steps)).filter(|steps| !steps.is_empty())
    }

    /// Steps that each change one field other than `kept`: those that can be changed in place first, from
    /// both ends of the list, since related attributes have like names.
    pub(super) fn next_changes<'a>(&'a self, config: &'a Input, kept: FieldId) -> impl Iterator<Item = Step> + 'a {
        let name = self.outline[self.outline.top(kept)].name.as_str();
        let candidates = self.updatable.last().into_iter().chain(&self.updatable).copied().chain(self.slots());
        candidates.filter(|&id| self.doubt(id) == 0).filter_map(move |id| {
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
