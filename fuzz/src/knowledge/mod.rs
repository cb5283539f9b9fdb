//! What is believed of a provider, and all the reading of descriptions and errors that it comes from.
//!
//! The author's word and the schema's are final. A belief from a description, an example or an error is dropped
//! when a trace contradicts it.

mod behaviour;
mod catalogue;
mod constants;
mod descriptions;
mod domain;
mod errors;
mod examples;
mod formats;
mod learn;
mod links;
mod lookups;
mod names;
mod parents;
mod prose;
mod refusals;
mod relations;
mod roles;
mod stored;
pub(crate) mod text;
mod traffic;
mod values;
pub(crate) mod wording;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub(crate) use behaviour::Behaviour;
pub(crate) use catalogue::{Catalogue, Standing, Template};
pub(crate) use constants::Condition;
pub(crate) use domain::{Domain, LARGEST_EXACT, LONGEST, is_inexact, is_outsized};
pub(crate) use errors::{
    abridged, gist, is_breach, is_fault, may_pass, says_missing, sounds_transient, without_values,
};
pub(crate) use formats::FORMATS;
pub(crate) use parents::Offer;
use planproof_model::Text;
use planproof_model::schema::{Block, ProviderSchema};
pub(crate) use refusals::{Blame, Complaint};
use relations::Relation;
pub(crate) use roles::{is_instruction, is_lifetime, may_be_ignored, may_be_unreadable};
pub(crate) use stored::{Learnt, LearntType};
pub(crate) use traffic::{IdSource, is_change};

use crate::case::{Address, Fault, FieldId, Input, Outline, Parent};
use crate::dice::Dice;
use crate::settings::Values;

/// The operations that the provider and the author's hooks make possible.
#[derive(Clone, Debug, Default)]
pub(crate) struct Abilities {
    pub faults: Vec<Fault>,
    pub tamperings: Vec<String>,
    pub is_intercepted: bool,
    pub has_identity: bool,
    pub has_list: bool,
    pub has_earlier_version: bool,
    pub has_old_provider: bool,
    /// The data source of the same name.
    pub data_source: Option<Arc<Outline>>,
}

impl Abilities {
    pub fn of(type_name: &str, provider: &ProviderSchema) -> Self {
        let schema = provider.resources.get(type_name);
        let has_identity = schema.is_some_and(|schema| schema.identity.is_some());
        let data_source = provider.of(planproof_model::address::Mode::Data).get(type_name);
        Self {
            has_identity,
            has_list: has_identity && provider.list_resources.contains(type_name),
            has_earlier_version: schema.is_some_and(|schema| schema.version > 0),
            data_source: data_source.map(|schema| Outline::new(type_name, &schema.block).into()),
            ..Self::default()
        }
    }
}

/// Everything known so far about one resource type.
#[derive(Clone)]
pub(crate) struct Knowledge {
    pub outline: Arc<Outline>,
    pub abilities: Abilities,
    pub behaviour: Behaviour,
    /// A small configuration that works, which the others vary.
    pub base: Input,
    pub examples: Vec<Input>,
    /// Accepted configurations, one for each combination of required choices.
    pub variants: Vec<Input>,
    /// The fields that can be changed in place, as far as plans have shown.
    pub updatable: Vec<FieldId>,
    pub domains: Vec<Domain>,
    /// The comparisons in its code, if that is known.
    pub conditions: Vec<Condition>,
    relations: Vec<Relation>,
    /// The parents that its values may refer to, and what is known of their types.
    parents: BTreeMap<Address, Parent>,
    templates: BTreeMap<Text, Arc<Template>>,
    /// For each type of parent, the attributes that an object of this type changes in it.
    pub disturbed: BTreeMap<String, BTreeSet<String>>,
    /// The revision of the catalogue that its offers come from.
    seen_revision: Option<usize>,
    /// Names must be able to take the author's prefix.
    has_prefix: bool,
}

impl Knowledge {
    /// What the schema and its descriptions say. `provider` is that of the provider's own block.
    pub fn new(outline: Arc<Outline>, provider: &Block, abilities: Abilities, has_prefix: bool) -> Self {
        let mut knowledge = Self {
            domains: vec![Domain::default(); outline.ids().len()],
            outline: outline.clone(),
            abilities,
            behaviour: Behaviour::default(),
            base: Input::empty_map(),
            examples: Vec::new(),
            variants: Vec::new(),
            updatable: Vec::new(),
            conditions: Vec::new(),
            relations: Vec::new(),
            parents: BTreeMap::new(),
            templates: BTreeMap::new(),
            disturbed: BTreeMap::new(),
            seen_revision: None,
            has_prefix,
        };
        for id in outline.ids().skip(1).filter(|&id| outline[id].configurable) {
            for constraint in &outline[id].constraints {
                knowledge.domains[id].require(constraint);
                knowledge.relations.extend(Relation::stated(&outline, id, constraint));
            }
            knowledge.domains[id].exact_only = outline.is_legacy;
            knowledge.domains[id].skipped = roles::is_left_alone(&outline[id], provider);
            knowledge.read_description(id);
            knowledge.refresh(id);
        }
        knowledge.base = knowledge.start();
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
        (domain.skipped, domain.is_forbidden) = (supplied.is_empty(), supplied.is_empty());
        (domain.supplied, domain.sampler) = (supplied, sampler);
        self.refresh(id);
        self.base = self.start();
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

    /// Whether a primitive meets what the field's validators are known to require.
    pub fn admits(&self, id: FieldId, input: &Input) -> bool {
        self.domains[id].admits(input)
    }

    pub fn is_settable(&self, id: FieldId) -> bool {
        let (field, domain) = (&self.outline[id], &self.domains[id]);
        // What says where to work may still be given a place of the run's own.
        let has_place = !domain.is_forbidden && domain.plain.first().is_some_and(Input::has_reference);
        field.configurable && (field.required || !domain.skipped || has_place)
    }

    /// The primitive that a field is, or is a collection of.
    pub fn leaf(&self, id: FieldId) -> FieldId {
        self.outline[id].element().filter(|&element| self.outline[element].is_primitive()).unwrap_or(id)
    }

    /// How many of its values were refused, if none has been accepted.
    pub fn doubt(&self, id: FieldId) -> usize {
        let domain = &self.domains[self.leaf(id)];
        if domain.accepted.is_empty() { domain.refused.len() + domain.suspected } else { 0 }
    }

    fn refresh(&mut self, id: FieldId) {
        let field = &self.outline[id];
        let needs_unique = self.is_always_own(id) || (self.has_prefix && field.is_name());
        self.domains[id].refresh(id, field, needs_unique);
    }
}
