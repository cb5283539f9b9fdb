//! Plans under construction.
//!
//! The Framework pairs a set's objects with those of the state by position, and keeps the order in which
//! they were proposed however it changes them. A set here would sort itself again at each change, so in
//! a draft, collections that hold plan modifiers are tuples and objects until it is finished.

use std::collections::HashSet;

use planproof_model::schema::Nesting;
use planproof_model::{Step, Text, Type, Value};

use crate::schema::Inside;
use crate::{Attribute, Schema, Shape};

/// What the configuration has at some place in the plan.
#[derive(Clone, Copy)]
pub(crate) enum Configured<'a> {
    /// This value, or this null or unknown further out.
    As(&'a Value),
    /// Nothing: the place is inside an element that is not the same as any configured one.
    Unmatched,
}

impl Configured<'_> {
    fn part(self, step: Step) -> Self {
        match self {
            Self::As(value) if value.is_null() || value.is_unknown() => self,
            Self::As(value) => value.at(&[step]).map_or(Self::Unmatched, Self::As),
            Self::Unmatched => self,
        }
    }
}

pub(crate) type Rule<'a> = &'a dyn Fn(&Attribute, Configured, Value) -> Value;

/// Passes each attribute of a draft through `rule`, innermost first.
pub(crate) fn rewrite(schema: &Schema, object: &Value, config: Configured, rule: Rule) -> Value {
    schema.map(object, |name, attribute, value| {
        let config = match config {
            Configured::As(object) if let Some(value) = object.get(name) => Configured::As(value),
            _ => config.part(Step::Attr(name.clone())),
        };
        let value = match attribute.nested() {
            Some((Nesting::Single, inner)) => rewrite(inner, value, config, rule),
            Some((nesting, inner)) => rewrite_each(&attribute.shape, nesting, inner, value, config, rule),
            None => value.clone(),
        };
        rule(attribute, config, value)
    })
}

fn rewrite_each(
    shape: &Shape,
    nesting: Nesting,
    schema: &Schema,
    all: &Value,
    config: Configured,
    rule: Rule,
) -> Value {
    let configured_set: Option<HashSet<&Value>> = match config {
        Configured::As(set) if nesting == Nesting::Set => set.elements().map(|elements| elements.iter().collect()),
        _ => None,
    };
    let rewrite_one = |step, object: &Value| {
        let config = match (&configured_set, shape.element()) {
            (Some(set), Some(element)) => {
                set.get(&finish(element, object)).map_or(Configured::Unmatched, |same| Configured::As(same))
            }
            _ => config.part(step),
        };
        rewrite(schema, object, config, rule)
    };
    if schema.any(Attribute::has_modifiers) {
        loosen(all).map_children(rewrite_one)
    } else {
        all.map_children(rewrite_one)
    }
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
    schema.map(draft, |_, attribute, value| finish(&attribute.shape, value))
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
