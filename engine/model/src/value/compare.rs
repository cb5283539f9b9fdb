//! Exact equality and hashing.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::{Kind, Repr, Value};

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.marks == other.marks
            && match (&self.repr, &other.repr) {
                (Repr::Null(left), Repr::Null(right)) => left == right,
                (Repr::Unknown(left, known), Repr::Unknown(right, also)) => left == right && known == also,
                (Repr::Bool(left), Repr::Bool(right)) => left == right,
                (Repr::Number(left), Repr::Number(right)) => left == right,
                (Repr::String(left), Repr::String(right)) => left == right,
                (Repr::List(left), Repr::List(right))
                | (Repr::Set(left), Repr::Set(right))
                | (Repr::Tuple(left), Repr::Tuple(right)) => {
                    Arc::ptr_eq(left, right)
                        || (left.items == right.items && (!left.items.is_empty() || self.ty() == other.ty()))
                }
                (Repr::Map(left), Repr::Map(right)) | (Repr::Object(left), Repr::Object(right)) => {
                    Arc::ptr_eq(left, right)
                        || (left.items == right.items && (!left.items.is_empty() || self.ty() == other.ty()))
                }
                _ => false,
            }
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self.kind() {
            Kind::Null => state.write_u8(2),
            Kind::Unknown => state.write_u8(3),
            Kind::Bool(flag) => flag.hash(state),
            Kind::Number(number) => number.hash(state),
            Kind::String(text) => text.hash(state),
            Kind::List(items) | Kind::Set(items) | Kind::Tuple(items) => items.hash(state),
            Kind::Map(entries) | Kind::Object(entries) => entries.hash(state),
        }
    }
}
