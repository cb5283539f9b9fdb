//! One object in a journal.

use planproof_model::{Text, Value};

/// An object that exists, or may.
#[derive(Clone)]
pub struct Entry {
    pub(super) number: usize,
    pub type_name: Text,
    pub(super) value: Value,
    pub(super) private: Vec<u8>,
    /// As a state file would have it, if it was read from a journal's.
    pub(super) instance: Option<serde_json::Value>,
    /// If the provider has not said that it exists: the ids that it might have, each with the run's letters in it.
    pub(super) guesses: Option<Vec<String>>,
    pub(super) is_create: bool,
    /// Its create ended in a crash, or in neither an object nor an error.
    pub is_lost: bool,
    /// Its id is known to follow from its configuration, so it does not exist if no guess finds it.
    pub is_predictable: bool,
}

impl Entry {
    pub fn id(&self) -> Option<&str> {
        self.value.get("id").and_then(Value::as_str)
    }

    /// Whether this is an object that a state or a call has.
    pub fn is(&self, type_name: &str, object: &Value) -> bool {
        let id = object.get("id").and_then(Value::as_str);
        self.type_name == type_name && self.was_made() && self.id() == id
    }

    pub fn was_made(&self) -> bool {
        self.guesses.is_none()
    }

    pub fn is_failed_create(&self) -> bool {
        self.is_create && !self.was_made()
    }

    /// Whether it is only an update of another entry, which leaves the id as it is.
    pub fn is_change_of(&self, made: &Self) -> bool {
        made.is(&self.type_name, &self.value)
            && self.id().is_some()
            && self.ids().iter().all(|id| id.as_deref() == self.id())
    }

    /// Its name, if the run gave it one.
    pub fn name(&self) -> Option<&str> {
        self.value.get("name").and_then(Value::as_str).filter(|name| self.ids().iter().flatten().any(|id| id == name))
    }

    /// Whether another object holds this one's id or name.
    pub fn is_parent_of(&self, other: &Self) -> bool {
        let names = [self.id(), self.value.get("name").and_then(Value::as_str)];
        let holds =
            |name: &str| other.value.children().any(|(_, it)| it.as_str().is_some_and(|it| it.starts_with(name)));
        self.number < other.number && names.into_iter().flatten().any(|name| !name.is_empty() && holds(name))
    }

    /// The ids to look for it by, or `None` for the one that it has.
    pub fn ids(&self) -> Vec<Option<String>> {
        self.guesses.as_ref().map_or(vec![None], |guesses| guesses.iter().cloned().map(Some).collect())
    }

    pub fn describe(&self) -> String {
        match self.id().or(self.value.get("name").and_then(Value::as_str)) {
            Some(id) => format!("{} ({id:?})", self.type_name),
            None => self.type_name.to_string(),
        }
    }
}
