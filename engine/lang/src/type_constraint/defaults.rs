//! Fills in the defaults of optional attributes, before a value is converted.

use planproof_model::convert::{convert, unify};
use planproof_model::sorted::SortedMap;
use planproof_model::{Kind, Text, Type, Value};

/// The parts of a type that have defaults in them.
#[derive(Clone, Debug)]
pub(super) enum Defaults {
    /// For every element of a collection.
    Elements(Box<Defaults>),
    /// For each element of a tuple.
    Positions(Vec<Option<Defaults>>),
    Attributes(Vec<Attribute>),
}

#[derive(Clone, Debug)]
pub(super) struct Attribute {
    pub name: Text,
    pub default: Option<Value>,
    pub inside: Option<Defaults>,
}

impl Defaults {
    /// A value of the wrong shape stays as it is, for conversion to refuse.
    pub fn apply(&self, value: &Value) -> Value {
        let filled = match (self, value.elements(), value.entries()) {
            (Self::Elements(each), Some(items), _) => sequence(value, items.iter().map(|item| each.apply(item))),
            (Self::Positions(all), Some(items), _) if all.len() == items.len() => {
                sequence(value, items.iter().zip(all).map(|(item, defaults)| apply_any(defaults, item)))
            }
            (Self::Elements(each), _, Some(entries)) => {
                mapping(value, entries.iter().map(|(key, item)| (key.clone(), each.apply(item))).collect())
            }
            (Self::Attributes(attributes), _, Some(entries)) => {
                let mut entries: SortedMap<_, _> = entries.iter().cloned().collect();
                entries.extend(attributes.iter().filter_map(|each| Some((each.name.clone(), each.filled(value)?))));
                mapping(value, entries)
            }
            _ => return value.clone(),
        };
        filled.marked(value.marks())
    }
}

fn apply_any(defaults: &Option<Defaults>, value: &Value) -> Value {
    defaults.as_ref().map_or_else(|| value.clone(), |defaults| defaults.apply(value))
}

impl Attribute {
    fn filled(&self, object: &Value) -> Option<Value> {
        let given = object.get(&self.name);
        let chosen = given.filter(|given| !given.is_null()).or(self.default.as_ref()).or(given)?;
        let filled = apply_any(&self.inside, chosen);
        // An unknown that turns out null will get the default.
        Some(if self.default.as_ref().is_some_and(|default| !default.is_null()) { filled.not_null() } else { filled })
    }
}

/// The same kind of sequence as `original`, or a tuple if the items no longer share a type.
fn sequence(original: &Value, items: impl Iterator<Item = Value>) -> Value {
    let items: Vec<Value> = items.collect();
    match (original.kind(), original.ty().element().and_then(|_| unified(items.iter()))) {
        _ if items.is_empty() => original.clone(),
        (Kind::Set(_), Some((element, items))) => Value::set(element, items),
        (_, Some((element, items))) => Value::list(element, items),
        (_, None) => Value::tuple(items),
    }
}

/// The same kind of mapping as `original`, or an object if the entries no longer share a type.
fn mapping(original: &Value, entries: SortedMap<Text, Value>) -> Value {
    match original.ty().element().and_then(|_| unified(entries.values())) {
        _ if entries.is_empty() => original.clone(),
        Some((element, items)) => Value::map(element, entries.into_keys().zip(items)),
        None => Value::object(entries),
    }
}

fn unified<'a>(items: impl Iterator<Item = &'a Value> + Clone) -> Option<(Type, Vec<Value>)> {
    let ty = unify(&items.clone().map(|item| item.ty().clone()).collect::<Vec<_>>())?;
    let items: Vec<Value> = items.map(|item| convert(item, &ty).ok()).collect::<Option<_>>()?;
    items.iter().all(|item| item.ty() == items[0].ty()).then_some((ty, items))
}
