//! What was learnt, as it is kept for the next run.
//!
//! Only what worked is kept. A refusal is quick to meet again, and a provider that no longer makes it must be tested.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::relations::Relation;
use super::{Behaviour, FORMATS, Knowledge};
use crate::Error;
use crate::case::{Address, FieldId, Input, Parent};
use crate::error::{lock_folder, parse_versioned, read_text, write_json};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(crate) struct Learnt {
    version: u32,
    pub types: BTreeMap<String, LearntType>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct LearntType {
    /// A digest of the schema and of the author's values. Fields go by number, so nothing holds for another.
    schema: String,
    base: Input,
    parents: BTreeMap<Address, Parent>,
    disturbed: BTreeMap<String, BTreeSet<String>>,
    fields: BTreeMap<FieldId, LearntField>,
    relations: Vec<Relation>,
    updatable: Vec<FieldId>,
    behaviour: Behaviour,
    /// How many of the sweep's recipes have had their turn.
    pub swept: usize,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct LearntField {
    /// Values that worked where the first guess did not.
    values: Vec<Input>,
    format: Option<String>,
    link: Option<Input>,
    pinned: Option<Input>,
    refuses_own: bool,
}

impl Default for Learnt {
    fn default() -> Self {
        Self { version: VERSION, types: BTreeMap::new() }
    }
}

impl Learnt {
    pub fn read(path: &Path) -> Result<Self, Error> {
        match path.exists() {
            true => parse_versioned(path, &read_text(path)?, "a file of what the fuzzer has learnt", VERSION),
            false => Ok(Self::default()),
        }
    }

    /// Adds to the file as it is now, since another run may share it.
    pub fn add_to(path: &Path, types: BTreeMap<String, LearntType>) -> Result<(), Error> {
        if types.is_empty() {
            return Ok(());
        }
        let _turn = lock_folder(path.parent().unwrap_or(path))?;
        let mut all = Self::read(path)?;
        all.types.extend(types);
        write_json(path, &all)
    }
}

impl Knowledge {
    fn digest(&self) -> String {
        let supplied = self.domains.iter().map(|it| (it.sampler.is_none().then_some(&it.supplied), it.is_forbidden));
        let text = format!("{:?} {:?} {}", self.outline, supplied.collect::<Vec<_>>(), self.has_prefix);
        Sha256::digest(text)[..12].iter().map(|byte| format!("{byte:02x}")).collect()
    }

    pub fn to_learnt(&self, swept: usize) -> LearntType {
        let field = |(id, domain): (FieldId, &super::Domain)| {
            let was_hard = domain.supplied.is_empty() && (!domain.refused.is_empty() || !domain.recalled.is_empty());
            let worked =
                domain.plain.iter().filter(|it| was_hard && domain.accepted.contains(it) && !it.has_reference());
            let values: Vec<Input> = worked.take(3).cloned().collect();
            let format = domain.format.filter(|it| it.plain.iter().any(|it| values.contains(&Input::text(*it))));
            let (link, pinned) = (domain.link.clone(), domain.pinned.clone());
            let refuses_own = domain.refuses_own && !values.is_empty();
            (id, LearntField { format: format.map(|it| it.name.to_owned()), values, link, pinned, refuses_own })
        };
        let fields: BTreeMap<_, _> =
            self.domains.iter().enumerate().map(field).filter(|(_, it)| *it != LearntField::default()).collect();
        let links = fields.values().flat_map(|field| &field.link).chain([&self.base]);
        let needed: BTreeSet<Address> = links.flat_map(|link| self.ancestors(link)).collect();
        LearntType {
            schema: self.digest(),
            base: self.base.clone(),
            parents: self.parents.clone().into_iter().filter(|(address, _)| needed.contains(address)).collect(),
            disturbed: self.disturbed.clone(),
            fields,
            relations: self.relations.clone(),
            updatable: self.updatable.clone(),
            behaviour: self.behaviour.clone(),
            swept,
        }
    }

    /// Takes up what an earlier run learnt, and says whether that still applies. `types` may be made as parents.
    pub fn recall(&mut self, learnt: &LearntType, types: &[planproof_model::Text]) -> bool {
        let ids =
            learnt.fields.keys().chain(&learnt.updatable).chain(learnt.relations.iter().flat_map(Relation::fields));
        let fits = ids.into_iter().all(|&id| id < self.domains.len())
            && learnt.relations.iter().all(|it| it.fields().next().is_some());
        if learnt.schema != self.digest() || !fits || learnt.parents.keys().any(|it| !types.contains(&it.type_name)) {
            return false;
        }
        self.parents.clone_from(&learnt.parents);
        (self.disturbed, self.updatable) = (learnt.disturbed.clone(), learnt.updatable.clone());
        self.behaviour = learnt.behaviour.clone();
        learnt.relations.iter().for_each(|relation| self.relate(relation.clone()));
        for (&id, field) in &learnt.fields {
            let domain = &mut self.domains[id];
            (domain.recalled, domain.link, domain.pinned) =
                (field.values.clone(), field.link.clone(), field.pinned.clone());
            domain.refuses_own = field.refuses_own;
            if let Some(format) = FORMATS.iter().find(|format| field.format.as_deref() == Some(format.name)) {
                (domain.format, domain.only_format) = (Some(format), true);
            }
            self.refresh(id);
        }
        self.base = learnt.base.clone();
        true
    }
}
