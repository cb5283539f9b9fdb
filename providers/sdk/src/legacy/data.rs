//! The object that a legacy resource's code reads and writes.

use std::sync::Arc;

use planproof_model::Value;

use super::Field;
use super::flatmap::{Changes, Config, Datum, Differ, Flat, Layers, Level, Reading, Sides};
use crate::{Error, Result};

/// SDKv2's `schema.ResourceData`: the state, with the plan over it, and what was set over that.
///
/// Keys are names or paths such as `rule.0.port` and `rule.#`. A null or unknown value reads as its
/// type's zero value, and a key that the schema lacks as null.
#[derive(Clone)]
pub struct ResourceData {
    pub(super) root: Arc<Field>,
    pub(super) layers: Layers,
    id: String,
    is_new: bool,
    is_partial: bool,
}

impl ResourceData {
    /// A state without an id is no state at all.
    pub(super) fn new(root: &Arc<Field>, state: &Value) -> Self {
        let id = state.get("id").and_then(Value::as_str).unwrap_or_default().to_owned();
        let mut layers = Layers::default();
        if !id.is_empty() {
            layers.state = Flat::from_value(state);
            layers.state = layers.flatten(root, Level::State);
            layers.state.put("id", &id);
        }
        Self { root: root.clone(), layers, is_new: id.is_empty(), id, is_partial: false }
    }

    /// Takes in a configuration, and the changes that lead to it.
    pub(super) fn plan(&mut self, config: &Value, runs_state_funcs: bool) {
        self.layers.config = Config::new(&self.root, config);
        let sides = |key: &str, field: &Field| {
            Sides::new(self.layers.read(key, field, Level::State), self.layers.read_config(&self.root, key, field))
        };
        let differ = Differ { data: self, sides: &sides, runs_state_funcs, runs_suppression: true, forced: &[] };
        let mut changes = Changes::default();
        self.root.fields().iter().for_each(|(name, field)| differ.field(name, field, &mut changes));
        self.layers.changes = changes;
    }

    /// The object to store, unless it has no id.
    pub(super) fn to_state(&self) -> Option<Flat> {
        let mut state = self.layers.flatten(&self.root, if self.is_partial { Level::State } else { Level::Written });
        state.put("id", &self.id);
        (!self.id.is_empty()).then_some(state)
    }

    /// The id, which is empty until the object exists.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Sets the id. An empty one removes the object from the state.
    pub fn set_id(&mut self, id: impl Into<String>) {
        self.id = id.into();
    }

    /// Whether the object is being created.
    pub fn is_new_resource(&self) -> bool {
        self.is_new
    }

    /// The value at a key.
    pub fn get(&self, key: &str) -> Value {
        self.value(key, Level::Written)
    }

    /// The string at a key.
    pub fn get_string(&self, key: &str) -> String {
        self.get(key).as_str().unwrap_or_default().to_owned()
    }

    /// The whole number at a key.
    pub fn get_int(&self, key: &str) -> i64 {
        self.get(key).as_i64().unwrap_or_default()
    }

    /// The bool at a key.
    pub fn get_bool(&self, key: &str) -> bool {
        self.get(key).as_bool().unwrap_or_default()
    }

    /// The value at a key, unless it is unset, unknown or zero: a configured `0`, `false` or `""` gives `None`.
    pub fn get_ok(&self, key: &str) -> Option<Value> {
        let (field, reading) = self.reading(key, Level::Written)?;
        (!reading.is_unknown && reading.datum != Datum::zero(field)).then(|| reading.datum.to_value(field))
    }

    /// The stored and the planned value at a key.
    pub fn get_change(&self, key: &str) -> (Value, Value) {
        (self.value(key, Level::State), self.value(key, Level::Planned))
    }

    /// Whether the planned value at a key differs from the stored one.
    pub fn has_change(&self, key: &str) -> bool {
        let (old, new) = self.get_change(key);
        old != new
    }

    /// Sets a top-level field. A null sets its zero value, and a tuple or object will do for a collection.
    pub fn set(&mut self, name: &str, value: impl Into<Value>) -> Result<()> {
        let value = value.into();
        let field =
            self.root.fields().get(name).ok_or_else(|| Error::new(format!("Invalid address to set: {name:?}"), ""))?;
        let datum = Datum::from_value(field, &value);
        let datum =
            datum.ok_or_else(|| Error::new(format!("{name}: expected {}, got {}", field.ty(), value.ty()), ""))?;
        self.layers.written.clear(name);
        self.layers.written.write(name, field, &datum);
        Ok(())
    }

    /// While this is on, the prior state is what gets stored, instead of the plan and what was set.
    pub fn partial(&mut self, on: bool) {
        self.is_partial = on;
    }

    pub(super) fn reading(&self, key: &str, level: Level) -> Option<(&Field, Reading)> {
        let field = self.root.at(key)?;
        Some((field, self.layers.read(key, field, level)?))
    }

    pub(super) fn value(&self, key: &str, level: Level) -> Value {
        let Some(field) = self.root.at(key) else {
            return Value::default();
        };
        self.layers.read(key, field, level).map_or_else(|| Datum::zero(field), |reading| reading.datum).to_value(field)
    }
}
