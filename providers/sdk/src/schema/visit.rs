//! Visiting the attributes of an object, and rebuilding it only if one of them changes.

use std::convert::Infallible;

use planproof_model::{Text, Value};

use crate::{Attribute, Schema};

/// Says which attributes a pass has work for.
pub(crate) type Concern = fn(&Attribute) -> bool;

/// An attribute's place in the objects that conform to its schema.
#[derive(Clone, Copy)]
pub(crate) struct Slot<'a> {
    pub position: usize,
    pub name: &'a str,
}

impl Slot<'_> {
    /// The attribute's value. Only an object of another type is searched.
    pub fn of(self, object: &Value) -> Option<&Value> {
        let entries = object.entries()?;
        if self.position < entries.len() && entries[self.position].0.as_str() == self.name {
            Some(&entries[self.position].1)
        } else {
            object.get(self.name)
        }
    }
}

impl Attribute {
    /// Whether it, or an attribute at any depth inside it, is of concern.
    pub(crate) fn any(&self, concerns: Concern) -> bool {
        concerns(self) || matches!(self.nested(), Some((_, schema)) if schema.any(concerns))
    }
}

impl Schema {
    /// Whether an attribute at any depth is of concern.
    pub(crate) fn any(&self, concerns: Concern) -> bool {
        self.attributes.iter().any(|(_, attribute)| attribute.any(concerns))
    }

    /// An object whose attributes that are of concern, or hold one that is, went through `change`.
    pub(crate) fn update(
        &self,
        object: &Value,
        concerns: Concern,
        mut change: impl FnMut(Slot, &Attribute, &Value) -> Value,
    ) -> Value {
        let Ok(updated) = self
            .try_update(object, concerns, |slot, attribute, value| Ok::<_, Infallible>(change(slot, attribute, value)));
        updated
    }

    /// As [`update`](Self::update), stopping at the first error.
    pub(crate) fn try_update<E>(
        &self,
        object: &Value,
        concerns: Concern,
        mut change: impl FnMut(Slot, &Attribute, &Value) -> Result<Value, E>,
    ) -> Result<Value, E> {
        let mut changes = Vec::new();
        for (position, (name, attribute)) in self.attributes.iter().enumerate() {
            let slot = Slot { position, name };
            if attribute.any(concerns)
                && let Some(value) = slot.of(object)
            {
                let new = change(slot, attribute, value)?;
                if new != *value {
                    changes.push((name, new));
                }
            }
        }
        Ok(if changes.is_empty() { object.clone() } else { with_changes(object, changes) })
    }
}

/// `changes` are in the order of the object's own attributes.
fn with_changes(object: &Value, changes: Vec<(&Text, Value)>) -> Value {
    let mut changes = changes.into_iter().peekable();
    let values = object.entries().unwrap_or_default().iter().map(|(name, value)| {
        changes.next_if(|(changed, _)| *changed == name).map_or_else(|| value.clone(), |(_, new)| new)
    });
    Value::object_of(object.ty(), values)
}
