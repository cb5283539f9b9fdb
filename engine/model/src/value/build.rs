//! Ways to make a value.

use std::sync::{Arc, OnceLock};

use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::{Items, Marks, Repr, Summary, Value, set_order};
use crate::types::by_name;
use crate::{Number, Text, Type};

impl Value {
    pub(super) const fn new(repr: Repr) -> Self {
        Self { repr, marks: Marks::NONE }
    }

    /// A null of the given type.
    pub const fn null(ty: Type) -> Self {
        Self::new(Repr::Null(ty))
    }

    /// An unknown value of the given type.
    pub const fn unknown(ty: Type) -> Self {
        Self::new(Repr::Unknown(ty, None))
    }

    /// A string, brought to Unicode's composed normal form as Terraform does.
    pub fn string(text: impl Into<Text>) -> Self {
        Self::new(Repr::String(composed(text.into())))
    }

    /// A list. If `element` is not a concrete type, the elements' own type is taken.
    pub fn list(element: Type, items: impl IntoIterator<Item = Value>) -> Self {
        let mut items: Vec<Value> = items.into_iter().collect();
        let ty = Type::list(settle(element, &mut items, |item| item));
        Self::new(Repr::List(sequence(items, Some(ty))))
    }

    /// A set: sorted, without repeats, and carrying all of its elements' marks itself.
    pub fn set(element: Type, items: impl IntoIterator<Item = Value>) -> Self {
        let mut marks = Marks::NONE;
        let unmark = |item: Value| {
            marks |= item.deep_marks();
            item.unmarked_deep()
        };
        let mut items: Vec<Value> = items.into_iter().map(unmark).collect();
        let ty = Type::set(settle(element, &mut items, |item| item));
        set_order::arrange(&mut items);
        Self { repr: Repr::Set(sequence(items, Some(ty))), marks }
    }

    /// A tuple.
    pub fn tuple(items: impl IntoIterator<Item = Value>) -> Self {
        Self::new(Repr::Tuple(sequence(items.into_iter().collect(), None)))
    }

    /// A map. Of two entries with one key, the later wins.
    pub fn map<K: Into<Text>>(element: Type, entries: impl IntoIterator<Item = (K, Value)>) -> Self {
        let mut entries = keyed(entries);
        let ty = Type::map(settle(element, &mut entries, |entry| &mut entry.1));
        Self::new(Repr::Map(dictionary(entries, Some(ty))))
    }

    /// An object. Of two attributes with one name, the later wins.
    pub fn object<K: Into<Text>>(attributes: impl IntoIterator<Item = (K, Value)>) -> Self {
        Self::new(Repr::Object(dictionary(keyed(attributes), None)))
    }

    /// An object from one value for each of `ty`'s attributes, in its order. It is the quick way to
    /// make one, and shares `ty` when the values have just the types that it names.
    pub fn object_of(ty: &Type, values: impl IntoIterator<Item = Value>) -> Self {
        let attributes = ty.as_object().map_or(&[][..], |object| object.attributes());
        let mut exact = ty.as_object().is_some_and(|object| object.optional().is_empty());
        let mut entries = Vec::with_capacity(attributes.len());
        for ((name, declared), value) in attributes.iter().zip(values) {
            exact = exact && value.ty() == declared;
            entries.push((name.clone(), value));
        }
        let ty = if exact && entries.len() == attributes.len() { Some(ty.clone()) } else { None };
        Self::new(Repr::Object(dictionary(entries, ty)))
    }
}

fn composed(text: Text) -> Text {
    if text.is_ascii() || is_nfc(&text) { text } else { text.nfc().collect() }
}

fn keyed<K: Into<Text>>(entries: impl IntoIterator<Item = (K, Value)>) -> Vec<(Text, Value)> {
    by_name(entries.into_iter().map(|(key, value)| (composed(key.into()), value)).collect())
}

/// Decides a collection's element type, and gives it to untyped nulls and unknowns.
fn settle<T>(declared: Type, items: &mut [T], value: impl Fn(&mut T) -> &mut Value) -> Type {
    let mut element = declared;
    if element.has_dynamic()
        && let Some(actual) = items.iter_mut().map(|item| value(item).ty()).find(|ty| **ty != Type::Dynamic)
    {
        element = actual.clone();
    }
    for item in items {
        if let Repr::Null(ty @ Type::Dynamic) | Repr::Unknown(ty @ Type::Dynamic, _) = &mut value(item).repr {
            *ty = element.clone();
        }
    }
    element
}

impl Summary {
    const EMPTY: Self = Self { unknown: false, infinite: false, marks: Marks::NONE, depth: 1, weight: 32 };

    #[inline]
    fn include(&mut self, item: &Value, key_bytes: usize) {
        let inner = item.summary();
        self.unknown |= inner.unknown;
        self.infinite |= inner.infinite;
        self.marks |= inner.marks;
        self.depth = self.depth.max(inner.depth + 1);
        self.weight = self.weight.saturating_add(inner.weight).saturating_add(key_bytes as u64);
    }
}

pub(super) fn sequence(items: Vec<Value>, given_type: Option<Type>) -> Arc<Items<Value>> {
    let mut summary = Summary::EMPTY;
    for item in &items {
        summary.include(item, 0);
    }
    Arc::new(Items { items, given_type, derived_type: OnceLock::new(), summary })
}

pub(super) fn dictionary(items: Vec<(Text, Value)>, given_type: Option<Type>) -> Arc<Items<(Text, Value)>> {
    let mut summary = Summary::EMPTY;
    for (key, item) in &items {
        summary.include(item, key.len());
    }
    Arc::new(Items { items, given_type, derived_type: OnceLock::new(), summary })
}

impl Default for Value {
    fn default() -> Self {
        Self::null(Type::Dynamic)
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::new(Repr::Bool(flag))
    }
}

impl From<&Value> for Value {
    fn from(value: &Value) -> Self {
        value.clone()
    }
}

/// A tuple, as `[a, b]` is in a configuration.
impl<T: Into<Value>, const N: usize> From<[T; N]> for Value {
    fn from(items: [T; N]) -> Self {
        Self::tuple(items.map(Into::into))
    }
}

/// A tuple, as `[a, b]` is in a configuration.
impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Self {
        Self::tuple(items.into_iter().map(Into::into))
    }
}

macro_rules! from {
    ($make:expr; $($source:ty),*) => {$(
        impl From<$source> for Value {
            fn from(source: $source) -> Self {
                $make(source.into())
            }
        }
    )*};
}
from!(|number| Value::new(Repr::Number(number)); Number, i32, i64, u32, u64, usize);
from!(|text: Text| Value::string(text); &str, String, &String, Text);
