//! Questions about values whose answers may themselves be unknown.

use std::collections::HashSet;

use super::{Bound, Kind, Value};
use crate::convert::conforms;
use crate::{Number, Type};

impl Value {
    /// What `==` gives in an expression: a bool, which is unknown if unknown parts could decide it.
    ///
    /// ```
    /// use planproof_model::{Type, Value};
    ///
    /// let unknown = Value::unknown(Type::String);
    /// assert!(unknown.equals(&"a".into()).is_unknown());
    /// assert_eq!(unknown.equals(&1.into()), false.into());
    /// ```
    pub fn equals(&self, other: &Self) -> Self {
        // Comparing with null tells nothing about what is inside the other value.
        let marks = if self.is_null() == other.is_null() { Self::deep_marks } else { Self::marks };
        Self::maybe(equal(self, other)).marked(marks(self) | marks(other))
    }

    /// How many elements or attributes there are. Unknowns in a set may turn out to be repeats, so they make it unknown.
    pub fn length(&self) -> Self {
        let (least, most) = match (self.kind(), self.ty()) {
            (Kind::Set(items), _) if !self.is_wholly_known() => (1, Some(items.len())),
            (_, Type::Tuple(items)) => (items.len(), Some(items.len())),
            (_, Type::Object(object)) => (object.attributes().len(), Some(object.attributes().len())),
            _ => {
                let range = self.range();
                (range.min_length, range.max_length)
            }
        };
        let length = Self::unknown(Type::Number).refined(|refinement| {
            refinement.not_null = true;
            refinement.lower = Some(Bound { number: least.into(), inclusive: true });
            refinement.upper = Some(Bound { number: most.map_or(i64::MAX.into(), Number::from), inclusive: true });
        });
        length.marked(self.marks())
    }

    /// A bool, or an unknown one that is not null.
    #[doc(hidden)]
    pub fn maybe(answer: Option<bool>) -> Self {
        answer.map_or_else(|| Self::unknown(Type::Bool).not_null(), Self::from)
    }
}

/// `None` if it cannot be told yet. Marks play no part.
fn equal(left: &Value, right: &Value) -> Option<bool> {
    match (left.kind(), right.kind()) {
        (Kind::Unknown, Kind::Unknown) => None,
        (Kind::Unknown, _) => (!could_equal(left, right)).then_some(false),
        (_, Kind::Unknown) => (!could_equal(right, left)).then_some(false),
        (Kind::Null, _) | (_, Kind::Null) => Some(left.is_null() && right.is_null()),
        (Kind::Bool(left), Kind::Bool(right)) => Some(left == right),
        (Kind::Number(left), Kind::Number(right)) => Some(left == right),
        (Kind::String(left), Kind::String(right)) => Some(left == right),
        _ if has_untyped_unknown(left) || has_untyped_unknown(right) => {
            (!conforms(left.ty(), right.ty()) && !conforms(right.ty(), left.ty())).then_some(false)
        }
        _ if left.ty() != right.ty() => Some(false),
        (Kind::Set(left), Kind::Set(right)) => equal_sets(left, right),
        (Kind::List(left) | Kind::Tuple(left), Kind::List(right) | Kind::Tuple(right)) if left.len() == right.len() => {
            first_difference(left.iter().zip(right).map(|(left, right)| equal(left, right)))
        }
        (Kind::Map(left) | Kind::Object(left), Kind::Map(right) | Kind::Object(right)) if left.len() == right.len() => {
            first_difference(
                left.iter().zip(right).map(|(a, b)| if a.0 == b.0 { equal(&a.1, &b.1) } else { Some(false) }),
            )
        }
        _ => Some(false),
    }
}

fn could_equal(unknown: &Value, known: &Value) -> bool {
    unknown.may_become(known) && (known.is_null() || unknown.ty().has_dynamic() || unknown.ty() == known.ty())
}

/// Terraform stops at the first pair that is not certainly equal, even if a later one certainly differs.
fn first_difference(mut answers: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    answers.find(|answer| *answer != Some(true)).unwrap_or(Some(true))
}

fn equal_sets(left: &[Value], right: &[Value]) -> Option<bool> {
    if left.iter().chain(right).any(Value::is_unknown) {
        return None;
    }
    // To Terraform, an element with an unknown part is in no set.
    let comparable = left.len() == right.len() && left.iter().all(Value::is_wholly_known);
    Some(comparable && (left == right || left.iter().collect::<HashSet<_>>() == right.iter().collect()))
}

fn has_untyped_unknown(value: &Value) -> bool {
    match value.kind() {
        _ if value.is_wholly_known() => false,
        Kind::Unknown => value.ty().has_dynamic(),
        _ => value.children().any(|(_, child)| has_untyped_unknown(child)),
    }
}
