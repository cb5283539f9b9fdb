//! The objects of a state file.

use std::fmt;
use std::sync::Arc;

use planproof_model::sorted::SortedMap;
use serde::de::{Deserialize, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::{Fault, invalid};
use crate::state::Unused;

/// A JSON object whose members are taken one by one, so that the rest can be written back.
#[derive(Default)]
pub(super) struct Members<'a> {
    raw: SortedMap<String, &'a RawValue>,
    /// The member that is a list of objects, if it was read in the same pass.
    list: Option<Vec<Members<'a>>>,
}

impl<'a> Members<'a> {
    /// Reads a file down to its instances in one pass, since a raw value is scanned again when it is taken.
    pub fn of_file(text: &'a str) -> serde_json::Result<Self> {
        let mut input = serde_json::Deserializer::from_str(text);
        let file = Object(&["resources", "instances"]).deserialize(&mut input);
        // If something is amiss, going level by level tells where.
        file.and_then(|file| input.end().map(|()| file)).or_else(|_| serde_json::from_str(text))
    }

    pub fn has(&self, name: &str) -> bool {
        self.raw.contains_key(name)
    }

    pub fn list(&mut self, name: &str) -> Result<Vec<Self>, Fault> {
        self.list.take().map_or_else(|| self.or_default(name), Ok)
    }

    /// An absent member is the same as a null one. The message never quotes the value, which may be a secret.
    pub fn take<T: Deserialize<'a>>(&mut self, name: &str) -> Result<Option<T>, Fault> {
        let parsed = self.raw.remove(name).map(|raw| serde_json::from_str::<Option<T>>(raw.get()));
        parsed.unwrap_or(Ok(None)).map_err(|_| invalid(format!("has an invalid value for {name:?}")))
    }

    pub fn or_default<T: Deserialize<'a> + Default>(&mut self, name: &str) -> Result<T, Fault> {
        Ok(self.take(name)?.unwrap_or_default())
    }

    pub fn require<T: Deserialize<'a>>(&mut self, name: &str) -> Result<T, Fault> {
        self.take(name)?.ok_or_else(|| invalid(format!("lacks {name:?}")))
    }

    pub fn rest(self) -> Unused {
        (!self.raw.is_empty())
            .then(|| Arc::new(self.raw.into_iter().map(|(name, raw)| (name, raw.to_owned())).collect()))
    }
}

/// Reads an object. The names lead to the lists of objects inside it.
struct Object(&'static [&'static str]);

/// Reads a list of such objects.
struct List(&'static [&'static str]);

impl<'a> Deserialize<'a> for Members<'a> {
    fn deserialize<D: Deserializer<'a>>(input: D) -> Result<Self, D::Error> {
        Object(&[]).deserialize(input)
    }
}

impl<'a> DeserializeSeed<'a> for Object {
    type Value = Members<'a>;

    fn deserialize<D: Deserializer<'a>>(self, input: D) -> Result<Self::Value, D::Error> {
        input.deserialize_map(self)
    }
}

impl<'a> Visitor<'a> for Object {
    type Value = Members<'a>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut members = Members::default();
        while let Some(name) = map.next_key::<String>()? {
            match self.0 {
                [list, inner @ ..] if *list == name => members.list = Some(map.next_value_seed(List(inner))?),
                _ => drop(members.raw.insert(name, map.next_value()?)),
            }
        }
        Ok(members)
    }
}

impl<'a> DeserializeSeed<'a> for List {
    type Value = Vec<Members<'a>>;

    fn deserialize<D: Deserializer<'a>>(self, input: D) -> Result<Self::Value, D::Error> {
        input.deserialize_seq(self)
    }
}

impl<'a> Visitor<'a> for List {
    type Value = Vec<Members<'a>>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a list of objects")
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| items.next_element_seed(Object(self.0)).transpose()).collect()
    }
}
