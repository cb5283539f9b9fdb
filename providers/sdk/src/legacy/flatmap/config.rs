//! A configuration as a layer.

use planproof_model::Value;

use super::layers::Layer;
use super::text_map::count_key;
use super::{Datum, Flat, Reading, UNKNOWN, child};
use crate::legacy::schema::{Field, Shape};

/// A configuration, with its defaults.
#[derive(Clone, Debug, Default)]
pub(in crate::legacy) struct Config {
    flat: Flat,
    /// The key of each set element. One with an unknown in it has `~` before its hash.
    members: Flat<()>,
    /// Whether an integer field, other than a map's element, is given a number that is not one.
    pub has_misfit: bool,
}

impl Config {
    pub fn new(root: &Field, value: &Value) -> Self {
        let mut config = Self::default();
        config.add("", root, value);
        config
    }

    /// Whether a key is unknown itself, and not just in part.
    pub fn is_unknown(&self, key: &str) -> bool {
        self.flat.get(key) == Some(UNKNOWN)
    }

    /// Whether a set has an element under this key.
    pub(super) fn has_member(&self, key: &str) -> bool {
        self.members.0.contains_key(key)
    }

    fn add(&mut self, key: &str, field: &Field, value: &Value) {
        let element = match &field.shape {
            Shape::Object(fields) => {
                for (name, field) in fields {
                    let given = value.get(name).filter(|value| !value.is_null()).or(field.default.as_ref());
                    given.into_iter().for_each(|value| self.add(&child(key, name), field, value));
                }
                return;
            }
            Shape::List(element) | Shape::Set(element) | Shape::Map(element) => element,
            shape => {
                let is_misfit = value.as_number().is_some_and(|number| number.as_i64().is_none());
                self.has_misfit |= is_misfit && matches!(shape, Shape::Int);
                return self.flat.put_value(key, value);
            }
        };
        let parts: Vec<(String, &Value)> = match value.entries() {
            Some(entries) => entries
                .iter()
                .filter(|(_, item)| !item.is_null())
                .map(|(name, item)| (name.to_string(), item))
                .collect(),
            None => (0..).map(|index: usize| index.to_string()).zip(value.elements().unwrap_or_default()).collect(),
        };
        if value.is_unknown() || parts.iter().any(|(_, item)| item.is_unknown()) {
            if value.is_unknown() {
                self.flat.put(key, UNKNOWN);
            }
            return self.flat.put(count_key(key, field), UNKNOWN);
        } else if parts.is_empty() && field.is_block() {
            return;
        }
        self.flat.put(count_key(key, field), parts.len());
        for (part, item) in parts {
            match field.shape {
                Shape::Set(_) => self.add_member(&child(key, member_code(element, item, &part)), element, item),
                Shape::Map(_) => self.flat.put_value(&child(key, part), item),
                _ => self.add(&child(key, part), element, item),
            }
        }
    }

    /// Of a set's elements with one hash, the last stands for all.
    fn add_member(&mut self, key: &str, element: &Field, item: &Value) {
        self.flat.clear(key);
        self.members.clear(key);
        self.members.0.insert(key.to_owned(), ());
        self.add(key, element, item);
    }
}

fn member_code(element: &Field, item: &Value, index: &str) -> String {
    let mut alone = Config::default();
    alone.add("item.0", element, item);
    let code = alone.element("item", "0", element).code(element);
    if element.is_object() && !item.is_wholly_known() { format!("~{code}{index}") } else { code }
}

impl Layer for Config {
    fn primitive(&self, key: &str, field: &Field) -> Option<Reading> {
        self.flat.primitive(key, field)
    }

    fn map(&self, key: &str, element: &Field) -> Option<Reading> {
        // A fraction in a map of integers is planned as it is, though no other layer can read it.
        self.flat.entries(key, |text| Some(Datum::entry(element, text).unwrap_or_else(|| Datum::Text(text.into()))))
    }

    fn set(&self, key: &str, element: &Field) -> Option<Reading> {
        let members = self.members.members(key, |_, _| true);
        self.counted(key, '#', &mut |_| {
            Datum::Parts(members.iter().map(|&code| (code.into(), self.element(key, code, element))).collect())
        })
    }
}
