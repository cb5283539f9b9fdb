//! What all workers know of how to make each type as a parent.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::{Arc, Mutex};

use planproof_model::Text;

use crate::case::{Address, Input, Outlines, Parent};
use crate::lock::lock;

/// A configuration that works, and the ways to vary it.
#[derive(Debug, PartialEq)]
pub(crate) struct Template {
    pub base: Input,
    /// Those that it refers to in turn.
    pub parents: BTreeMap<Address, Parent>,
    /// The attribute that says which kind it is, with its only values if they are known.
    pub kind: Option<(String, Vec<Input>)>,
    /// The other values of its attributes that are choices, each after the one that it has otherwise.
    pub choices: Vec<(String, Option<Input>, Input)>,
    /// A new name, and a value that can be set in place.
    pub changes: Vec<(String, Input)>,
    /// The attributes that say where it is, each with the type that they refer to.
    pub places: BTreeMap<String, Text>,
}

#[derive(Clone, Default)]
pub(crate) enum Standing {
    #[default]
    Pending,
    Ready(Arc<Template>),
    /// None could be made so far.
    Lacking,
}

pub(crate) struct Catalogue {
    pub outlines: Arc<Outlines>,
    /// The types of which objects may be made.
    pub types: Vec<Text>,
    entries: Mutex<Entries>,
}

#[derive(Default)]
struct Entries {
    standings: BTreeMap<Text, Standing>,
    /// The configurations of parents that were refused, or did not come to rest.
    unusable: HashSet<(Text, Input)>,
    /// The kinds of each type that have served as parents.
    kinds: BTreeMap<Text, Vec<Input>>,
    /// The names of attributes, each with a type that one of that name has taken.
    precedents: BTreeSet<(Text, Text)>,
    revision: usize,
}

impl Catalogue {
    pub fn new(outlines: Arc<Outlines>, types: Vec<Text>) -> Self {
        Self { outlines, types, entries: Mutex::default() }
    }

    /// It changes whenever an answer may have.
    pub fn revision(&self) -> usize {
        lock(&self.entries).revision
    }

    pub fn standing(&self, type_name: &str) -> Standing {
        lock(&self.entries).standings.get(type_name).cloned().unwrap_or_default()
    }

    pub fn is_ready(&self, type_name: &str) -> bool {
        matches!(self.standing(type_name), Standing::Ready(_))
    }

    pub fn publish(&self, type_name: &str, template: Option<Template>) {
        let mut entries = lock(&self.entries);
        match (entries.standings.get(type_name), template) {
            (Some(Standing::Ready(old)), Some(new)) if **old == new => return,
            (Some(Standing::Ready(_) | Standing::Lacking), None) => return,
            (_, Some(template)) => entries.standings.insert(type_name.into(), Standing::Ready(template.into())),
            (_, None) => entries.standings.insert(type_name.into(), Standing::Lacking),
        };
        entries.revision += 1;
    }

    pub fn is_usable(&self, type_name: &Text, config: &Input) -> bool {
        !lock(&self.entries).unusable.contains(&(type_name.clone(), config.clone()))
    }

    pub fn note_unusable(&self, type_name: &Text, config: &Input) {
        let mut entries = lock(&self.entries);
        entries.revision += usize::from(entries.unusable.insert((type_name.clone(), config.clone())));
    }

    pub fn kinds(&self, type_name: &str) -> Vec<Input> {
        lock(&self.entries).kinds.get(type_name).cloned().unwrap_or_default()
    }

    pub fn has_precedent(&self, attribute: &Text, type_name: &Text) -> bool {
        lock(&self.entries).precedents.contains(&(attribute.clone(), type_name.clone()))
    }

    /// Notes that an attribute has taken a parent of a type, and perhaps of a kind.
    pub fn note_link(&self, attribute: &Text, type_name: &Text, kind: Option<&Input>) {
        let entries = &mut *lock(&self.entries);
        let kinds = entries.kinds.entry(type_name.clone()).or_default();
        let new_kind = kind.filter(|kind| !kinds.contains(kind)).cloned();
        let is_news = entries.precedents.insert((attribute.clone(), type_name.clone())) || new_kind.is_some();
        kinds.extend(new_kind);
        entries.revision += usize::from(is_news);
    }
}
