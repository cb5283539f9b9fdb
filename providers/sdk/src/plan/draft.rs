//! Plans under construction.
//!
//! The Framework pairs a set's objects with those of the state by position, and keeps the order in which
//! they were proposed however it changes them. A set here would sort itself again at each change, so in
//! a draft, collections that hold plan modifiers or defaults are tuples and objects until it is finished.
//! That also keeps apart two elements that have become equal, which is an error.

use std::collections::HashSet;

use planproof_model::schema::Nesting;
use planproof_model::{Text, Type, Value};

use crate::schema::{Concern, Inside};
use crate::{Attribute, Schema, Shape};

/// What the configuration has at some place in the plan.
#[derive(Clone, Copy)]
pub(crate) enum Configured<'a> {
    /// This value, or this null or unknown further out.
    As(&'a Value),
    /// Nothing: the place is inside an element that is not the same as any configured one.
    Unmatched,
}

impl<'a> Configured<'a> {
    fn part(self, find: impl FnOnce(&'a Value) -> Option<&'a Value>) -> Self {
        match self {
            Self::As(value) if value.is_null() || value.is_unknown() => self,
            Self::As(value) => find(value).map_or(Self::Unmatched, Self::As),
            Self::Unmatched => self,
        }
    }
}

/// One pass over a plan.
pub(crate) struct Pass {
    pub concerns: Concern,
    /// The new value, if any, of an attribute that is of concern.
    pub value: fn(&Attribute, Configured) -> Option<Value>,
}

impl Pass {
    /// Runs over the attributes of a draft, at any depth.
    pub fn run(&self, schema: &Schema, object: &Value, config: Configured) -> Value {
        schema.update(object, self.concerns, |slot, attribute, value| {
            let config = config.part(|object| slot.of(object));
            if (self.concerns)(attribute)
                && let Some(new) = (self.value)(attribute, config)
            {
                return new;
            }
            match attribute.nested().filter(|(_, inner)| inner.any(self.concerns)) {
                Some((Nesting::Single, inner)) => self.run(inner, value, config),
                Some((_, inner)) => self.run_on_each(&attribute.shape, inner, value, config),
                None => value.clone(),
            }
        })
    }

    fn run_on_each(&self, shape: &Shape, schema: &Schema, all: &Value, config: Configured) -> Value {
        let configured_set: Option<HashSet<&Value>> = match (config, &shape.ty) {
            (Configured::As(set), Type::Set(_)) => set.elements().map(|elements| elements.iter().collect()),
            _ => None,
        };
        let run_on_one = |step, object: &Value| {
            let config = match (&configured_set, shape.element()) {
                (Some(set), Some(element)) => {
                    set.get(&finish(element, object)).map_or(Configured::Unmatched, |same| Configured::As(same))
                }
                _ => config.part(|all| all.at(&[step])),
            };
            self.run(schema, object, config)
        };
        if schema.any(is_planned) { loosen(all).map_children(run_on_one) } else { all.map_children(run_on_one) }
    }
}

fn is_planned(attribute: &Attribute) -> bool {
    attribute.has_modifiers() || attribute.default.is_some()
}

/// Whether an attribute's draft can differ from a proper value.
pub(crate) fn is_loose(attribute: &Attribute) -> bool {
    attribute.nested().is_some_and(|(_, inner)| inner.any(is_planned))
}

/// A collection as a tuple or an object, whose parts keep their order and can be drafts.
pub(super) fn loosen(collection: &Value) -> Value {
    match (collection.elements(), collection.entries()) {
        (Some(elements), _) => Value::tuple(elements.iter().cloned()),
        (_, Some(entries)) => Value::object::<Text>(entries.iter().cloned()),
        _ => collection.clone(),
    }
}

/// The draft of an object as a proper value.
pub(crate) fn finish_object(schema: &Schema, draft: &Value) -> Value {
    schema.update(draft, is_loose, |_, attribute, value| finish(&attribute.shape, value))
}

pub(super) fn finish(shape: &Shape, draft: &Value) -> Value {
    let element = match &shape.inside {
        _ if draft.is_null() || draft.is_unknown() || *draft.ty() == shape.ty => return draft.clone(),
        Inside::Plain(_) => return draft.clone(),
        Inside::Attributes(schema) => return finish_object(schema, draft),
        Inside::Elements(element) => element,
    };
    let (ty, elements) = (element.ty.clone(), draft.children().map(|(_, part)| finish(element, part)));
    match shape.ty {
        Type::Set(_) => Value::set(ty, elements),
        Type::Map(_) => Value::map(ty, draft.entries().into_iter().flatten().map(|(key, _)| key.clone()).zip(elements)),
        _ => Value::list(ty, elements),
    }
}
