//! Reading into values that may be null or unknown.

use std::borrow::Cow;

use crate::Text;
use crate::{Kind, Step, Type, Value};

/// The part that a step leads to. Inside an unknown it is unknown, and if there is none it is null.
pub(super) fn part(value: &Value, step: &Step) -> Value {
    if let Some(found) = value.at(std::slice::from_ref(step)) {
        return found.clone();
    }
    let attribute = || value.ty().as_object()?.get(step.name()?);
    let ty = value.ty().element().or_else(attribute).cloned().unwrap_or(Type::Dynamic);
    if value.is_unknown() { Value::unknown(ty) } else { Value::null(ty) }
}

/// As [`part`], for the schema's member at `position`, which a conforming object has just there.
pub(super) fn member<'a>(object: &'a Value, position: usize, name: &Text) -> Cow<'a, Value> {
    match object.kind() {
        Kind::Object(entries) if entries.get(position).is_some_and(|entry| entry.0 == *name) => {
            Cow::Borrowed(&entries[position].1)
        }
        _ => Cow::Owned(part(object, &Step::Attr(name.clone()))),
    }
}

/// Whether two objects have one wholly known value for the schema's member at `position`, as most have.
pub(super) fn agree_at(left: &Value, right: &Value, position: usize) -> bool {
    match (left.kind(), right.kind()) {
        (Kind::Object(left), Kind::Object(right)) => {
            left.get(position).is_some_and(|entry| entry.1.is_wholly_known() && right.get(position) == Some(entry))
        }
        _ => false,
    }
}

/// Whether a known collection has the part.
pub(super) fn has(value: &Value, step: &Step) -> bool {
    value.at(std::slice::from_ref(step)).is_some()
}

/// The position, key or name that a step selects.
pub(super) fn key_of(step: &Step) -> Value {
    match step {
        Step::Attr(name) => name.clone().into(),
        Step::Index(key) => key.clone(),
    }
}

/// How many parts are stored, counting none for a null or an unknown.
pub(super) fn count(value: &Value) -> usize {
    value.elements().map(<[_]>::len).or(value.entries().map(<[_]>::len)).unwrap_or(0)
}

/// Exact equality, but for what is promised about unknowns.
pub(super) fn same(left: &Value, right: &Value) -> bool {
    if left.is_wholly_known() || right.is_wholly_known() {
        return left == right;
    }
    left.ty() == right.ty()
        && match (left.kind(), right.kind()) {
            (Kind::Unknown, Kind::Unknown) => true,
            (Kind::Unknown, _) | (_, Kind::Unknown) => false,
            _ => {
                let alike = |((here, left), (there, right)): ((Step, &Value), (Step, &Value))| {
                    here.name() == there.name() && same(left, right)
                };
                count(left) == count(right) && left.children().zip(right.children()).all(alike)
            }
        }
}

/// The fewest and the most elements that a collection can turn out to have.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Length(usize, usize);

impl Length {
    pub(super) fn of(value: &Value) -> Self {
        match (value.kind(), value.refinement()) {
            (Kind::Unknown, Some(promise)) => Self(promise.min_length, promise.max_length.unwrap_or(usize::MAX)),
            (Kind::Unknown, None) => Self(0, usize::MAX),
            // Elements that are not yet known may turn out equal.
            (Kind::Set(elements), _) if !value.is_wholly_known() => Self(1, elements.len()),
            _ => Self(count(value), count(value)),
        }
    }

    pub(super) fn overlaps(self, other: Self) -> bool {
        self.0 <= other.1 && other.0 <= self.1
    }
}
