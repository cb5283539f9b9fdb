//! Searches for a first configuration that a provider accepts.
//!
//! Each error that has not been seen before is a place to go on from, since an API checks one thing after another.
//! Every change that might answer an error has a score, and the best of all those not yet tried comes next.

use std::collections::HashSet;

use planproof_model::Text;

use super::Generator;
use crate::case::{FieldId, Input, ROOT, Shape};
use crate::knowledge::{Blame, Complaint, says_missing};

/// What it is worth to have got past one more error.
const PROGRESS: i32 = 18;

/// A change is not worth trying below this.
const LEAST_SCORE: i32 = -10;

/// A parent that is as likely as this is waited for before the first try.
const WORTH_WAITING: i32 = 45;

const MOST_NODES: usize = 16;

#[derive(Default)]
pub(crate) struct Discovery {
    nodes: Vec<Node>,
    tried: HashSet<Input>,
    /// The node that the last try came from, and the field that it changed.
    origin: Option<(usize, Option<FieldId>)>,
}

/// A configuration, with how it failed.
struct Node {
    config: Input,
    complaints: Vec<Complaint>,
    blames: Vec<Blame>,
    /// The provider did not refuse it, but crashed or did not come to rest.
    is_fault: bool,
    signature: String,
    depth: i32,
    tries: i32,
}

pub(crate) enum Next {
    Try(Input),
    /// The best thing to try needs a parent of this type.
    Wait(Text),
    Exhausted,
}

enum Change {
    Whole(Input),
    Set(FieldId, Option<Input>),
    Under(FieldId, Input),
    Await(Text),
}

impl Discovery {
    pub fn tries(&self) -> usize {
        self.tried.len()
    }

    pub fn next(&mut self, generator: Generator, is_recalled: bool, may_wait: bool) -> Next {
        if self.nodes.is_empty() {
            let is_needed = |&&id: &&FieldId| generator.outline[id].required || generator.domains[id].is_never_unset;
            let needed = generator.outline.members(ROOT).iter().filter(is_needed);
            let mut awaited = needed.flat_map(|&id| &generator.domains[id].awaited);
            if let Some((type_name, _)) = awaited.find(|it| it.1 >= WORTH_WAITING && may_wait && !is_recalled) {
                return Next::Wait(type_name.clone());
            }
            let start = if is_recalled { generator.base.clone() } else { generator.start() };
            return self.untried(generator, &start).map_or(Next::Exhausted, Next::Try);
        }
        let scored = self.nodes.iter().enumerate().flat_map(|(at, node)| {
            let changes = generator.changes_for(node).into_iter();
            changes.map(move |(score, change)| (score + PROGRESS * node.depth - node.tries, at, change))
        });
        let mut scored: Vec<_> = scored.filter(|(score, ..)| *score > LEAST_SCORE).collect();
        scored.sort_by_key(|(score, ..)| -score);
        for (_, at, change) in scored {
            let old = &self.nodes[at].config;
            let (mut config, field) = match change {
                Change::Await(type_name) if may_wait => return Next::Wait(type_name),
                Change::Await(_) => continue,
                Change::Whole(config) => (config, None),
                Change::Set(id, value) => (generator.with(old, id, value), Some(id)),
                Change::Under(id, reference) => (generator.under(old, id, &reference), Some(id)),
            };
            generator.conform(ROOT, &mut config, 0, field);
            if let Some(config) = self.untried(generator, &config) {
                self.nodes[at].tries += 1;
                self.origin = Some((at, field));
                return Next::Try(config);
            }
        }
        Next::Exhausted
    }

    fn untried(&mut self, generator: Generator, config: &Input) -> Option<Input> {
        let config = generator.with_own_names(config);
        self.tried.insert(config.clone()).then_some(config)
    }

    /// Takes in how the last try failed. `wording` is that of its errors, without their values. A fault has no
    /// complaints.
    pub fn note_failure(
        &mut self,
        config: Input,
        wording: &str,
        complaints: Vec<Complaint>,
        blames: Vec<Option<Blame>>,
    ) {
        let is_fault = complaints.is_empty();
        let blames: Vec<Blame> = blames.into_iter().flatten().collect();
        let signature = format!("{wording} {:?}", blames.iter().map(|blame| blame.field).collect::<Vec<_>>());
        let is_dead_end = complaints.iter().any(|it| it.refused_parent.is_some()) && !self.nodes.is_empty();
        if is_dead_end || self.nodes.len() == MOST_NODES || self.nodes.iter().any(|node| node.signature == signature) {
            return;
        }
        let depth = self.origin.map_or(0, |(at, changed)| {
            let is_against_change = changed.is_some_and(|id| blames.iter().any(|it| it.is_certain && it.field == id));
            self.nodes[at].depth + if is_against_change { -1 } else { 1 }
        });
        self.nodes.push(Node { config, complaints, blames, is_fault, signature, depth, tries: 0 });
    }

    /// What stopped the try that got furthest.
    pub fn obstacle(&self) -> Option<&Complaint> {
        self.nodes.iter().rev().max_by_key(|node| node.depth)?.complaints.first()
    }
}

impl Generator<'_> {
    fn changes_for(&self, node: &Node) -> Vec<(i32, Change)> {
        let mut changes = vec![(100, Change::Whole(node.config.clone()))];
        if node.depth == 0 {
            let is_guesswork = self.outline.members(ROOT).iter().any(|&id| self.domains[self.leaf(id)].guesses > 0);
            changes.push((if is_guesswork { 30 } else { 95 }, Change::Whole(self.start())));
            changes.extend((0..self.examples.len().min(4)).map(|at| (85 - at as i32, Change::Whole(self.example(at)))));
        }
        changes.push((if node.is_fault { 30 } else { 12 }, Change::Whole(self.full(ROOT, 0))));
        let message = node.complaints.iter().map(|it| it.message.to_lowercase()).collect::<Vec<_>>().join(" ");
        for id in self.slots() {
            let is_blamed = node.blames.iter().any(|blame| self.outline.named(blame.field) == id);
            let is_named = node.blames.iter().any(|blame| blame.others.contains(&id));
            let is_set = node.config.sets(id, &self.outline);
            // How much of a change's score is lost for its not being what the error is about.
            let penalty = if is_blamed {
                0
            } else if is_named {
                20
            } else {
                42
            };
            let mut add = |score: i32, change| changes.push((score - penalty, change));
            if is_set && !self.outline[id].required && !self.outline.is_main_name(id) {
                add(40, Change::Set(id, None));
            }
            if !is_set {
                let is_content = self.outline[id].secret || self.domains[id].format.is_some();
                let score = if is_blamed || is_named {
                    100
                } else if is_content {
                    76
                } else {
                    54
                };
                add(score, Change::Set(id, Some(self.plain(id, 0))).unless_parent(id));
            }
            if !node.is_fault || !is_set || is_blamed {
                let is_required = self.outline[id].required;
                let is_in_doubt = is_blamed || is_named || (is_set && is_required);
                for (score, value) in self.other_values(id, is_in_doubt) {
                    add(score, Change::Set(id, Some(value)));
                }
            }
            changes.extend(self.other_parents(id, node, &message, is_blamed));
        }
        changes
    }

    /// The values for a field other than references, each with a score.
    fn other_values(&self, id: FieldId, is_in_doubt: bool) -> Vec<(i32, Input)> {
        let (leaf, field) = (self.leaf(id), &self.outline[id]);
        let domain = &self.domains[leaf];
        let ranked = |best: i32, values: Vec<Input>| (0..).zip(values).map(move |(rank, it)| (best - 2 * rank, it));
        let mut values: Vec<(i32, Input)> = ranked(70, domain.choices().iter().take(12).cloned().collect()).collect();
        if is_in_doubt && !self.is_supplied(id) && !self.outline.is_main_name(id) {
            values.extend(ranked(72, domain.exemplary.clone()).chain(ranked(62, domain.guessed.clone())));
            let plain = domain.plain.iter().filter(|it| !domain.is_hint(it)).take(3).cloned().collect();
            let is_cued = domain.format.is_some() && domain.guesses == 0;
            values.extend(ranked(if is_cued || self.outline[leaf].shape != Shape::Text { 68 } else { 26 }, plain));
            if self.outline[leaf].shape == Shape::Text {
                let is_document = |it: &Input| matches!(it, Input::Text(text) if text.starts_with('{'));
                values.extend(domain.refused.iter().any(is_document).then(|| (58, Input::text("{}"))));
                values.push((24, Input::text("")));
            }
        }
        values.retain(|(_, value)| !domain.refused.contains(value) && self.admits(leaf, value));
        if leaf != id {
            values = values.into_iter().map(|(score, value)| (score, self.collect(id, vec![value]))).collect();
        }
        if is_in_doubt && field.element().is_some() && !self.is_supplied(id) {
            values.push((40, self.collect(id, Vec::new())));
        }
        if is_in_doubt && !field.is_primitive() && leaf == id {
            values.push((55, self.full(id, 0)));
        }
        values
    }

    /// The references for a field, each with a score.
    fn other_parents(&self, id: FieldId, node: &Node, message: &str, is_blamed: bool) -> Vec<(i32, Change)> {
        let (leaf, field) = (self.leaf(id), &self.outline[id]);
        let domain = &self.domains[leaf];
        let has_one = node.config.get(&field.name).is_some_and(Input::has_reference);
        let is_vague = node.blames.iter().all(|blame| !blame.is_certain);
        let is_missing = says_missing(message);
        let start = match () {
            _ if node.is_fault => -25,
            _ if is_blamed => 42,
            _ if is_vague && (field.required || has_one) => 20,
            _ if is_vague || is_missing => 8,
            _ => -10,
        };
        let score = |link: i32, type_name: &str| {
            let word = type_name.rsplit('_').next().unwrap_or_default();
            start + link.min(90) / 2 + 12 * i32::from(is_blamed && message.contains(word))
        };
        let offered = domain.offers.iter().filter_map(|offer| {
            let parent = &offer.input.as_reference()?.object;
            let is_objected_to =
                matches!(&offer.instead_of, Some(Input::Text(usual)) if message.contains(&usual.to_lowercase()));
            let change = match leaf == id {
                true => Change::Under(id, offer.input.clone()),
                false => Change::Set(id, Some(self.collect(id, vec![offer.input.clone()]))),
            };
            Some((score(offer.score, &parent.type_name) + 50 * i32::from(is_objected_to), change))
        });
        let awaited =
            domain.awaited.iter().map(|(type_name, link)| (score(*link, type_name), Change::Await(type_name.clone())));
        offered.chain(awaited).collect()
    }
}

impl Change {
    /// A reference brings its parent's places with it.
    fn unless_parent(self, id: FieldId) -> Self {
        match self {
            Self::Set(_, Some(reference @ Input::Reference(_))) => Self::Under(id, reference),
            other => other,
        }
    }
}
