//! The three views of a value that the plan format has: what is known, unknown and sensitive.

use planproof_model::{Kind, Type, Value};
use serde::{Serialize, Serializer};

/// Serialises the known parts. An unknown is left out of an object, and is null in an array.
pub(super) struct Known<'a>(pub &'a Value);

impl Serialize for Known<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0.kind() {
            Kind::Null | Kind::Unknown => serializer.serialize_none(),
            Kind::List(items) | Kind::Set(items) | Kind::Tuple(items) => {
                serializer.collect_seq(items.iter().map(Known))
            }
            Kind::Map(entries) | Kind::Object(entries) => {
                let known = entries.iter().filter(|(_, part)| !part.is_unknown());
                serializer.collect_map(known.map(|(name, part)| (name.as_str(), Known(part))))
            }
            _ => self.0.json(self.0.ty()).serialize(serializer),
        }
    }
}

pub(super) fn unknown_flags(value: &Value) -> Value {
    if value.is_unknown() { true.into() } else { flags_within(value, unknown_flags) }
}

pub(super) fn sensitive_flags(value: &Value) -> Value {
    match value.ty() {
        _ if value.marks().is_sensitive() => true.into(),
        Type::List(_) | Type::Set(_) | Type::Tuple(_) if value.is_unknown() => Value::tuple([]),
        Type::Map(_) | Type::Object(_) if value.is_unknown() => object([]),
        _ => flags_within(value, sensitive_flags),
    }
}

/// An array has a flag for each element, and an object only those that are not false.
fn flags_within(value: &Value, flags: fn(&Value) -> Value) -> Value {
    match (value.elements(), value.entries()) {
        (Some(items), _) => Value::tuple(items.iter().map(flags)),
        (_, Some(entries)) => {
            let all = entries.iter().map(|(name, part)| (name.clone(), flags(part)));
            Value::object(all.filter(|(_, flag)| flag.as_bool() != Some(false)))
        }
        _ => false.into(),
    }
}

/// An object of the members that are present.
pub(super) fn object<'a>(members: impl IntoIterator<Item = (&'a str, Option<Value>)>) -> Value {
    Value::object(members.into_iter().filter_map(|(name, value)| Some((name, value?))))
}

pub(super) fn some(value: impl Into<Value>) -> Option<Value> {
    Some(value.into())
}

/// A string, unless it is empty.
pub(super) fn text(value: &impl ToString) -> Option<Value> {
    Some(value.to_string()).filter(|text| !text.is_empty()).map(Value::from)
}

pub(super) fn not_null(value: &Value) -> Option<Value> {
    Some(value.clone()).filter(|value| !value.is_null())
}

/// An array, unless it is empty.
pub(super) fn array(items: impl IntoIterator<Item = Value>) -> Option<Value> {
    Some(Value::tuple(items)).filter(|array| array.children().next().is_some())
}

/// An object of named things, unless there is none.
pub(super) fn named<'a>(entries: impl IntoIterator<Item = (&'a planproof_model::Text, Value)>) -> Option<Value> {
    Some(Value::object(entries.into_iter().map(|(name, value)| (name.clone(), value))))
        .filter(|all| all.children().next().is_some())
}
