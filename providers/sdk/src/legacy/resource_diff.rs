//! The plan that `CustomizeDiff` sees and changes.

use planproof_model::Value;
use planproof_model::sorted::SortedSet;

use super::flatmap::{Differ, Level, Sides, is_within};
use super::{Field, ResourceData};
use crate::{Error, Result};

/// SDKv2's `schema.ResourceDiff`. Keys and zero values are as in [`ResourceData`].
pub struct ResourceDiff {
    data: ResourceData,
    updated: SortedSet<String>,
    forced: SortedSet<String>,
}

impl ResourceDiff {
    pub(super) fn new(data: ResourceData) -> Self {
        Self { data, updated: SortedSet::new(), forced: SortedSet::new() }
    }

    /// The id, which is empty when planning a creation.
    pub fn id(&self) -> &str {
        self.data.id()
    }

    /// The planned value at a key.
    pub fn get(&self, key: &str) -> Value {
        self.data.get(key)
    }

    /// The planned value at a key, unless it is unset, unknown or zero.
    pub fn get_ok(&self, key: &str) -> Option<Value> {
        self.data.get_ok(key)
    }

    /// The stored and the planned value at a key.
    pub fn get_change(&self, key: &str) -> (Value, Value) {
        (self.data.value(key, Level::State), self.get(key))
    }

    /// Whether the planned value at a key differs from the stored one.
    pub fn has_change(&self, key: &str) -> bool {
        let (old, new) = self.get_change(key);
        old != new
    }

    /// Whether the planned value at a key is known yet.
    pub fn new_value_known(&self, key: &str) -> bool {
        !self.data.reading(key, Level::Written).is_some_and(|(_, reading)| reading.is_unknown)
    }

    /// Plans a value for a computed top-level field.
    pub fn set_new(&mut self, name: &str, value: impl Into<Value>) -> Result<()> {
        self.discard("SetNew", name)?;
        self.updated.insert(name.into());
        self.data.set(name, value)
    }

    /// Plans a computed top-level field as unknown.
    pub fn set_new_computed(&mut self, name: &str) -> Result<()> {
        self.set_new(name, Value::default())?;
        self.data.layers.written_unknown.insert(name.into());
        Ok(())
    }

    /// Drops the planned change to a computed field.
    pub fn clear(&mut self, key: &str) -> Result<()> {
        self.discard("Clear", key)
    }

    /// Makes the change at a key replace the resource. It is an error if there is none.
    pub fn force_new(&mut self, key: &str) -> Result<()> {
        if !self.has_change(key) {
            return Err(Error::new(format!("ForceNew: No changes for {key}"), ""));
        }
        self.forced.insert(key.into());
        Ok(())
    }

    fn discard(&mut self, caller: &str, key: &str) -> Result<()> {
        match self.data.root.at(key) {
            None => return Err(Error::new(format!("{caller}: invalid key: {key}"), "")),
            Some(field) if !field.flags.computed => {
                return Err(Error::new(format!("{caller} only operates on computed keys - {key} is not one"), ""));
            }
            Some(_) => self.data.layers.changes.clear(key),
        }
        Ok(())
    }

    /// Compares again the fields that were set or forced.
    pub(super) fn finish(mut self) -> ResourceData {
        let Self { data, updated, forced } = &self;
        let layers = &data.layers;
        let sides = |key: &str, field: &Field| {
            let is_customized = updated.iter().any(|name| is_within(key, name));
            let new =
                if is_customized { layers.read_written(key, field) } else { layers.read(key, field, Level::Written) };
            let is_removed = layers.changes.0.get(key).is_some_and(|change| change.is_removed);
            Sides { is_customized, ..Sides::new(layers.read(key, field, Level::State), new.filter(|_| !is_removed)) }
        };
        let forced_fields: Vec<&Field> = forced.iter().filter_map(|key| data.root.at(key)).collect();
        let differ =
            Differ { data, sides: &sides, runs_state_funcs: true, runs_suppression: false, forced: &forced_fields };
        let mut changes = layers.changes.clone();
        for (name, field) in data.root.fields() {
            if updated.iter().chain(forced).any(|key| is_within(key, name)) {
                differ.field(name, field, &mut changes);
            }
        }
        self.data.layers.changes = changes;
        self.data
    }
}
