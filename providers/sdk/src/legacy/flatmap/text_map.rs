//! The flat map itself, to and from Terraform's values.

use planproof_model::convert::convert;
use planproof_model::sorted::{SortedMap, SortedSet};
use planproof_model::{Kind, Type, Value};

use super::{Datum, child};
use crate::legacy::schema::{Field, Shape};

/// What SDKv2 writes for an unknown value. A state function can be given it.
pub(in crate::legacy) const UNKNOWN: &str = "74D93920-ED28-11EE-BEFE-E9A4B5F5B0C1";

/// Anything by flat key.
#[derive(Clone, Debug)]
pub(in crate::legacy) struct Flat<T = String>(pub SortedMap<String, T>);

impl<T> Default for Flat<T> {
    fn default() -> Self {
        Self(SortedMap::new())
    }
}

/// Whether a key is `parent`, or one of its parts.
pub(in crate::legacy) fn is_within(key: &str, parent: &str) -> bool {
    key.strip_prefix(parent).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// The key of a collection's length.
pub(super) fn count_key(key: &str, collection: &Field) -> String {
    child(key, if let Shape::Map(_) = collection.shape { '%' } else { '#' })
}

impl<T> Flat<T> {
    /// The entries inside a key, by the rest of their keys.
    pub fn inside<'a>(&'a self, key: &str) -> impl Iterator<Item = (&'a str, &'a T)> + use<'a, T> {
        let prefix = format!("{key}.");
        let from = self.0.iter_from(prefix.as_str());
        from.map_while(move |(key, entry)| Some((key.strip_prefix(&prefix)?, entry)))
    }

    /// The indices or hashes of a list or set that have an entry which `counts`.
    pub fn members(&self, key: &str, counts: impl Fn(&str, &T) -> bool) -> SortedSet<&str> {
        let entries = self.inside(key).filter(|(rest, entry)| *rest != "#" && counts(rest, entry));
        entries.filter_map(|(rest, _)| rest.split('.').next()).collect()
    }

    /// Removes a key and everything inside it.
    pub fn clear(&mut self, key: &str) {
        let inside: Vec<String> = self.inside(key).map(|(rest, _)| child(key, rest)).collect();
        for key in inside.iter().map(String::as_str).chain([key]) {
            self.0.remove(key);
        }
    }
}

impl Flat {
    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }

    pub fn put(&mut self, key: impl Into<String>, text: impl ToString) {
        self.0.insert(key.into(), text.to_string());
    }

    /// A set's elements are keyed by position here, until they are read and written again.
    pub fn from_value(value: &Value) -> Self {
        let mut flat = Self::default();
        flat.put_value("", value);
        flat
    }

    pub(super) fn put_value(&mut self, key: &str, value: &Value) {
        match value.kind() {
            Kind::Null => {}
            Kind::Unknown => self.put(key, UNKNOWN),
            Kind::Bool(flag) => self.put(key, flag),
            Kind::Number(number) => self.put(key, number),
            Kind::String(text) => self.put(key, text),
            Kind::List(items) | Kind::Set(items) | Kind::Tuple(items) => {
                self.put(child(key, '#'), items.len());
                items.iter().enumerate().for_each(|(index, item)| self.put_value(&child(key, index), item));
            }
            Kind::Map(entries) | Kind::Object(entries) => {
                if let Type::Map(_) = value.ty() {
                    self.put(child(key, '%'), entries.len());
                }
                entries.iter().for_each(|(name, item)| self.put_value(&child(key, name), item));
            }
        }
    }

    pub fn write(&mut self, key: &str, field: &Field, datum: &Datum) {
        if let Datum::Text(text) = datum {
            return self.put(key, text);
        }
        if field.element().is_some() {
            self.put(count_key(key, field), datum.len());
        }
        for (name, part) in datum.parts() {
            if let Some(inner) = field.element().or_else(|| field.fields().get(name.as_str())) {
                self.write(&child(key, name), inner, part);
            }
        }
    }

    pub fn to_value(&self, key: &str, ty: &Type) -> Value {
        let marker = match ty {
            Type::Object(object) => {
                return Value::object_of(
                    ty,
                    object.attributes().iter().map(|(name, ty)| self.to_value(&child(key, name), ty)),
                );
            }
            Type::List(_) | Type::Set(_) => self.get(&child(key, '#')),
            Type::Map(_) => self.get(&child(key, '%')),
            _ => self.get(key),
        };
        let part = |name: &str, ty| self.to_value(&child(key, name), ty);
        match (marker, ty) {
            (None, _) => Value::null(ty.clone()),
            (Some(UNKNOWN), _) => Value::unknown(ty.clone()),
            (Some(count), Type::List(element)) => {
                let indices = 0..count.parse().unwrap_or(0usize);
                Value::list(Type::clone(element), indices.map(|index| part(&index.to_string(), element)))
            }
            (Some(count), Type::Set(element)) => {
                let mut members = self.members(key, |_, _| true);
                // A lone element with nothing in it leaves only the count.
                if members.is_empty() && count == "1" {
                    members.insert("0");
                }
                Value::set(Type::clone(element), members.into_iter().map(|code| part(code, element)))
            }
            (Some(_), Type::Map(element)) => {
                let keys = self.inside(key).map(|(name, _)| name).filter(|name| *name != "%");
                Value::map(Type::clone(element), keys.map(|name| (name, part(name, element))))
            }
            (Some(text), _) => convert(&text.into(), ty).unwrap_or_else(|_| Value::null(ty.clone())),
        }
    }
}
