//! Semantic equality: keeps the earlier spelling of whatever still means the same.

use std::collections::HashSet;

use planproof_model::{Kind, Value};

use crate::schema::Inside;
use crate::{Schema, Shape};

/// The object `new`, with each part that means the same as in `prior` taken from there.
pub(crate) fn keep_in_object(schema: &Schema, prior: &Value, new: &Value) -> Value {
    schema.update(
        new,
        |attribute| attribute.shape.has_equality(),
        |slot, attribute, new| match slot.of(prior) {
            Some(prior) => keep(&attribute.shape, prior, new),
            None => new.clone(),
        },
    )
}

pub(crate) fn keep(shape: &Shape, prior: &Value, new: &Value) -> Value {
    if shape.empty_is_null && is_empty(prior) && is_empty(new) {
        return prior.clone();
    }
    let has_content = |value: &Value| !value.is_null() && !value.is_unknown();
    if !has_content(prior) || !has_content(new) || !shape.has_equality() || prior == new {
        return new.clone();
    }
    if shape.equality.as_ref().is_some_and(|equivalent| prior.is_wholly_known() && equivalent(prior, new)) {
        return prior.clone();
    }
    match (&shape.inside, new.kind()) {
        (Inside::Plain(_), _) => new.clone(),
        (Inside::Attributes(schema), _) => keep_in_object(schema, prior, new),
        (Inside::Elements(element), Kind::Set(_)) => keep_in_set(element, prior, new),
        (Inside::Elements(element), _) => new.map_children(|step, new| match prior.at(&[step]) {
            Some(prior) => keep(element, prior, new),
            None => new.clone(),
        }),
    }
}

fn is_empty(value: &Value) -> bool {
    matches!(value.kind(), Kind::Null | Kind::List([]) | Kind::Set([]) | Kind::Map([])) || value.as_str() == Some("")
}

/// Each changed element takes from the first vanished one that has anything to give.
fn keep_in_set(element: &Shape, prior: &Value, new: &Value) -> Value {
    let (before, after) = (prior.elements().unwrap_or_default(), new.elements().unwrap_or_default());
    let (in_before, in_after): (HashSet<_>, HashSet<_>) = (before.iter().collect(), after.iter().collect());
    let mut vanished: Vec<_> = before.iter().filter(|prior| !in_after.contains(prior)).collect();
    new.map_children(|_, new| {
        if in_before.contains(new) {
            return new.clone();
        }
        let mut candidates = vanished.iter().map(|prior| keep(element, prior, new)).enumerate();
        let Some((position, kept)) = candidates.find(|(_, kept)| kept != new) else { return new.clone() };
        vanished.remove(position);
        kept
    })
}
