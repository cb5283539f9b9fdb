//! Generates configurations and histories for one resource, and learns which are valid.

mod chance;
mod combine;
mod dice;
mod domain;
mod examples;
mod formats;
mod learn;
mod names;
mod prose;
mod relations;
mod repair;
mod sweep;
mod text;
mod values;

use std::sync::Arc;

pub(crate) use dice::Dice;
pub(crate) use domain::{is_inexact, is_outsized};
pub(crate) use examples::Examples;
pub(crate) use repair::Complaint;
pub(crate) use sweep::Sweep;
pub(crate) use text::{SECRET_MARK, is_harmless};

use crate::history::Fault;
use crate::input::Input;
use crate::outline::{FieldId, Outline, ROOT};
use crate::settings::Values;
use domain::Domain;
use relations::Relation;

/// The operations that the provider and the author's hooks make possible.
#[derive(Clone, Debug, Default)]
pub(crate) struct Abilities {
    pub faults: Vec<Fault>,
    pub tamperings: Vec<String>,
    pub has_identity: bool,
    pub has_list: bool,
    pub has_earlier_version: bool,
    pub has_old_provider: bool,
}

/// Everything known so far about the configurations that one resource takes.
#[derive(Clone)]
pub(crate) struct Knowledge {
    pub outline: Arc<Outline>,
    pub abilities: Abilities,
    /// A small configuration that works, which the others vary.
    pub base: Input,
    /// The author's examples.
    pub examples: Vec<Input>,
    /// The fields that can be changed in place, as far as plans have shown.
    pub updatable: Vec<FieldId>,
    domains: Vec<Domain>,
    relations: Vec<Relation>,
    /// Names must be able to take the author's prefix.
    has_prefix: bool,
}

impl Knowledge {
    pub fn new(outline: Arc<Outline>, abilities: Abilities, has_prefix: bool) -> Self {
        let mut knowledge = Self {
            domains: vec![Domain::default(); outline.ids().len()],
            outline: outline.clone(),
            abilities,
            base: Input::empty_map(),
            examples: Vec::new(),
            updatable: Vec::new(),
            relations: Vec::new(),
            has_prefix,
        };
        for id in outline.ids().skip(1).filter(|&id| outline[id].configurable) {
            for constraint in &outline[id].constraints {
                knowledge.domains[id].require(constraint);
                knowledge.relations.extend(Relation::stated(&outline, id, constraint));
            }
            knowledge.domains[id].exact_only = outline.is_legacy;
            knowledge.read_description(id);
            knowledge.refresh(id);
        }
        // Short timeouts would only abandon objects half made.
        if let Some(timeouts) = outline.member(ROOT, "timeouts") {
            knowledge.domains[timeouts].skipped = true;
        }
        knowledge.base = knowledge.minimal(ROOT, 0);
        knowledge
    }

    /// Takes the author's word on a field's values.
    pub fn supply(&mut self, id: FieldId, values: &Values, dice: &mut Dice) {
        let (supplied, sampler) = match values {
            Values::Unset => (Vec::new(), None),
            Values::Listed(inputs) => (inputs.clone(), None),
            Values::Sampled(sampler) => ((0..8).filter_map(|_| sampler(dice)).collect(), Some(sampler.clone())),
        };
        // Single values for a collection are meant for its elements.
        let are_single = supplied.iter().all(|it| matches!(it, Input::Text(_) | Input::Number(_) | Input::Bool(_)));
        let id = self.outline[id].element().filter(|_| are_single && !supplied.is_empty()).unwrap_or(id);
        let domain = &mut self.domains[id];
        (domain.skipped, domain.supplied, domain.sampler) = (supplied.is_empty(), supplied, sampler);
        self.refresh(id);
        self.base = self.minimal(ROOT, 0);
    }

    /// The attributes and blocks, at any depth, that cases may set.
    pub fn slots(&self) -> Vec<FieldId> {
        let is_open = |&id: &FieldId| {
            let lineage = self.outline.lineage(id);
            lineage.iter().all(|&it| self.is_settable(it) && (it == id || self.domains[it].supplied.is_empty()))
        };
        self.outline.ids().skip(1).filter(|&id| !self.outline[id].is_element).filter(is_open).collect()
    }

    /// Whether the author chose the values of a field or of something around it.
    pub fn is_supplied(&self, id: FieldId) -> bool {
        self.outline.lineage(id).iter().any(|&it| !self.domains[it].supplied.is_empty())
    }

    pub fn documented_default(&self, id: FieldId) -> Option<&Input> {
        self.domains[id].documented_default.as_ref()
    }

    /// Whether a primitive meets what the field's validators are known to require.
    pub fn admits(&self, id: FieldId, input: &Input) -> bool {
        self.domains[id].admits(input)
    }

    /// Whether the field's validators are known to refuse a number.
    pub fn is_out_of_range(&self, id: FieldId, input: &Input) -> bool {
        let domain = &self.domains[id];
        matches!(input, Input::Number(number) if !domain.range.hold(number))
    }

    fn is_settable(&self, id: FieldId) -> bool {
        self.outline[id].configurable && (self.outline[id].required || !self.domains[id].skipped)
    }

    fn refresh(&mut self, id: FieldId) {
        let field = &self.outline[id];
        let needs_unique = self.is_always_own(id) || (self.has_prefix && field.is_name());
        self.domains[id].refresh(id, field, needs_unique);
    }
}
