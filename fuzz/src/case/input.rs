//! Configured values, as the fuzzer generates, edits and saves them.

use std::collections::BTreeMap;

use planproof_model::{Kind, Number, Value};
use serde::{Deserialize, Serialize};

use super::{Address, FieldId, Outline, ROOT, is_unique};

/// What a configuration says for one field. A whole configuration is a `Map`, without what is unset.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Input {
    Null,
    Bool(bool),
    Number(#[serde(with = "decimal")] Number),
    Text(String),
    List(Vec<Input>),
    Map(BTreeMap<String, Input>),
    /// Unknown until apply.
    Later(Box<Input>),
    /// HCL that the author supplied.
    Expression(String),
    Reference(Reference),
}

/// An attribute of a parent.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Reference {
    pub object: Address,
    pub attribute: String,
    /// Text that follows its value, as in a path under the parent's.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub suffix: String,
}

/// One step into an [`Input`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Key {
    Name(String),
    Position(usize),
}

impl Input {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    pub fn whole(number: i64) -> Self {
        Self::Number(number.into())
    }

    pub fn empty_map() -> Self {
        Self::Map(BTreeMap::new())
    }

    pub fn from_value(value: &Value) -> Self {
        match value.kind() {
            Kind::Null | Kind::Unknown => Self::Null,
            Kind::Bool(flag) => Self::Bool(flag),
            Kind::Number(number) => Self::Number(number.clone()),
            Kind::String(text) => Self::text(text.as_str()),
            Kind::List(all) | Kind::Set(all) | Kind::Tuple(all) => {
                Self::List(all.iter().map(Self::from_value).collect())
            }
            Kind::Map(all) | Kind::Object(all) => {
                let set = all.iter().filter(|(_, value)| !value.is_null());
                Self::Map(set.map(|(name, value)| (name.to_string(), Self::from_value(value))).collect())
            }
        }
    }

    /// The same value, unknown until apply.
    pub fn later(&self) -> Self {
        Self::Later(Box::new(self.wholly_known()))
    }

    /// What it turns out to be.
    pub fn known(&self) -> &Self {
        match self {
            Self::Later(inner) => inner,
            _ => self,
        }
    }

    pub fn known_mut(&mut self) -> &mut Self {
        match self {
            Self::Later(inner) => inner,
            _ => self,
        }
    }

    pub fn wholly_known(&self) -> Self {
        match self.known() {
            Self::List(all) => Self::List(all.iter().map(Self::wholly_known).collect()),
            Self::Map(all) => Self::Map(all.iter().map(|(name, item)| (name.clone(), item.wholly_known())).collect()),
            leaf => leaf.clone(),
        }
    }

    /// Whether it, or any part of it, passes a test.
    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::Later(inner) => inner.any(test),
                Self::List(all) => all.iter().any(|item| item.any(test)),
                Self::Map(all) => all.values().any(|item| item.any(test)),
                _ => false,
            }
    }

    pub fn is_empty(&self) -> bool {
        match self.known() {
            Self::Text(text) => text.is_empty(),
            Self::List(all) => all.is_empty(),
            Self::Map(all) => all.is_empty(),
            _ => false,
        }
    }

    /// Whether it is text with the run's own letters in it.
    pub fn is_unique(&self) -> bool {
        matches!(self, Self::Text(text) | Self::Reference(Reference { suffix: text, .. }) if is_unique(text))
    }

    pub fn as_reference(&self) -> Option<&Reference> {
        match self.known() {
            Self::Reference(reference) => Some(reference),
            _ => None,
        }
    }

    pub fn has_reference(&self) -> bool {
        self.any(&|part| matches!(part, Self::Reference(_)))
    }

    /// The objects that it refers to.
    pub fn parents(&self) -> Vec<Address> {
        match self.known() {
            Self::Reference(reference) => vec![reference.object.clone()],
            Self::List(all) => all.iter().flat_map(Self::parents).collect(),
            Self::Map(all) => all.values().flat_map(Self::parents).collect(),
            _ => Vec::new(),
        }
    }

    /// The same, with each reference to another parent of the same configuration.
    pub fn renumbered(&self, number: usize) -> Self {
        match self {
            Self::Reference(it) => Self::Reference(Reference { object: it.object.numbered(number), ..it.clone() }),
            Self::List(all) => Self::List(all.iter().map(|item| item.renumbered(number)).collect()),
            Self::Map(all) => Self::Map(all.iter().map(|(name, it)| (name.clone(), it.renumbered(number))).collect()),
            Self::Later(inner) => Self::Later(Box::new(inner.renumbered(number))),
            leaf => leaf.clone(),
        }
    }

    /// The entries of a map, and nothing for any other value.
    pub fn entries(&self) -> impl Iterator<Item = (&String, &Self)> {
        let all = if let Self::Map(all) = self.known() { Some(all) } else { None };
        all.into_iter().flatten()
    }

    /// Whether a configuration gives a field a value anywhere.
    pub fn sets(&self, id: FieldId, outline: &Outline) -> bool {
        self.parts(outline).iter().any(|part| part.field == id)
    }

    pub fn has_unknown(&self) -> bool {
        self.any(&|part| matches!(part, Self::Later(_)))
    }

    pub fn has_null(&self) -> bool {
        self.any(&|part| *part == Self::Null)
    }

    pub fn get(&self, name: &str) -> Option<&Self> {
        match self.known() {
            Self::Map(all) => all.get(name),
            _ => None,
        }
    }

    /// Sets or unsets one entry of a map.
    pub fn set(&mut self, name: &str, value: Option<Self>) {
        if let Self::Map(all) = self.known_mut() {
            match value {
                Some(value) => all.insert(name.to_owned(), value),
                None => all.remove(name),
            };
        }
    }

    pub fn at(&self, place: &[Key]) -> Option<&Self> {
        place.iter().try_fold(self, |input, key| match (input.known(), key) {
            (Self::Map(all), Key::Name(name)) => all.get(name),
            (Self::List(all), Key::Position(position)) => all.get(*position),
            _ => None,
        })
    }

    /// Replaces or removes the part at a place. Nothing happens if its container is not there.
    pub fn put(&mut self, place: &[Key], value: Option<Self>) {
        match (self.known_mut(), place) {
            (map, [Key::Name(name)]) => map.set(name, value),
            (Self::List(all), &[Key::Position(position)]) if position < all.len() => match value {
                Some(value) => all[position] = value,
                None => drop(all.remove(position)),
            },
            (Self::Map(all), [Key::Name(name), rest @ ..]) => all.get_mut(name).map_or((), |it| it.put(rest, value)),
            (Self::List(all), [Key::Position(at), rest @ ..]) => all.get_mut(*at).map_or((), |it| it.put(rest, value)),
            _ => {}
        }
    }

    /// The elements or members of a value of field `id`, each with its own field.
    pub fn children_mut(&mut self, id: FieldId, outline: &Outline) -> Vec<(FieldId, &mut Self)> {
        match self.known_mut() {
            Self::List(all) => {
                all.iter_mut().enumerate().filter_map(|(at, item)| Some((outline.child(id, None, at)?, item))).collect()
            }
            Self::Map(all) => {
                all.iter_mut().filter_map(|(name, item)| Some((outline.child(id, Some(name), 0)?, item))).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Every part of a configuration, outermost first.
    pub fn parts<'a>(&'a self, outline: &Outline) -> Vec<Part<'a>> {
        let mut parts = vec![Part { place: Vec::new(), field: ROOT, input: self }];
        let mut next = 0;
        while let Some(Part { place, field, input }) = parts.get(next).cloned() {
            let mut add = |key: Key, child: Option<FieldId>, input| {
                let place = place.iter().cloned().chain([key]).collect();
                parts.extend(child.map(|field| Part { place, field, input }));
            };
            match input.known() {
                Self::List(all) => {
                    for (position, item) in all.iter().enumerate() {
                        add(Key::Position(position), outline.child(field, None, position), item);
                    }
                }
                Self::Map(all) => {
                    for (name, item) in all {
                        add(Key::Name(name.clone()), outline.child(field, Some(name), 0), item);
                    }
                }
                _ => {}
            }
            next += 1;
        }
        parts.remove(0);
        parts
    }

    /// The innermost parts in which two configurations differ, as they are in either.
    pub fn differences<'a>(&'a self, other: &'a Self, outline: &Outline) -> Vec<Part<'a>> {
        let only_in = |one: &'a Self, other: &'a Self| {
            one.parts(outline).into_iter().filter(move |part| match (part.input, other.at(&part.place)) {
                (Self::Map(all), None) => all.is_empty(),
                (Self::List(all), None) => all.is_empty(),
                (Self::Map(_), Some(Self::Map(_))) | (Self::List(_), Some(Self::List(_))) => false,
                (input, counterpart) => Some(input) != counterpart,
            })
        };
        only_in(self, other).chain(only_in(other, self).filter(|part| self.at(&part.place).is_none())).collect()
    }
}

/// A part of a configuration.
#[derive(Clone, Debug)]
pub(crate) struct Part<'a> {
    pub place: Vec<Key>,
    pub field: FieldId,
    pub input: &'a Input,
}

/// Numbers are saved as text, which keeps every digit.
mod decimal {
    use planproof_model::Number;
    use serde::{Deserialize, Deserializer, Serializer, de};

    pub fn serialize<S: Serializer>(number: &Number, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(number)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Number, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}
