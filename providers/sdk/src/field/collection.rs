//! Lists, sets and maps.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::{Deref, DerefMut};

use planproof_model::{Kind, Step, Type, Value};

use super::mismatch;
use crate::{Error, Field, Result, Shape};

/// A Terraform set, for elements that need not be `Ord` or `Hash`. It dereferences to a `Vec`, whose
/// order is dropped when it is stored. Returning one with two equal elements is an error, as in the Framework.
#[derive(Clone, Debug)]
pub struct Set<T>(Vec<T>);

impl<T> Default for Set<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Deref for Set<T> {
    type Target = Vec<T>;

    fn deref(&self) -> &Vec<T> {
        &self.0
    }
}

impl<T> DerefMut for Set<T> {
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.0
    }
}

impl<T: Field> PartialEq for Set<T> {
    fn eq(&self, other: &Self) -> bool {
        self.to_value() == other.to_value()
    }
}

impl<T> From<Vec<T>> for Set<T> {
    fn from(elements: Vec<T>) -> Self {
        Self(elements)
    }
}

impl<T> FromIterator<T> for Set<T> {
    fn from_iter<I: IntoIterator<Item = T>>(elements: I) -> Self {
        Self(elements.into_iter().collect())
    }
}

impl<T> IntoIterator for Set<T> {
    type Item = T;
    type IntoIter = std::vec::IntoIter<T>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'a, T> IntoIterator for &'a Set<T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

pub(crate) fn duplicate_element(attribute: &str) -> Error {
    Error::new("Duplicate Set Element", "Two of this attribute's elements are the same.").at(attribute)
}

fn elements<T: Field, C: FromIterator<T>>(value: &Value) -> Result<C> {
    let has_positions = !matches!(value.kind(), Kind::Set(_));
    let read = |(position, element): (usize, &Value)| {
        T::from_value(element).map_err(|error| if has_positions { error.under(position.into()) } else { error })
    };
    value.elements().ok_or_else(|| mismatch::<C>(value))?.iter().enumerate().map(read).collect()
}

fn entries<T: Field, C: FromIterator<(String, T)>>(value: &Value) -> Result<C> {
    let entries = value.entries().ok_or_else(|| mismatch::<C>(value))?.iter();
    entries
        .map(|(key, element)| match T::from_value(element) {
            Ok(element) => Ok((key.to_string(), element)),
            Err(error) => Err(error.under(Step::Index(key.clone().into()))),
        })
        .collect()
}

macro_rules! collections {
    ($($rust:ty $(where T: $bound:ident)?, $kind:ident, $read:ident, $write:expr $(, $more:item)?;)*) => {$(
        impl<T: Field $(+ $bound)?> Field for $rust {
            fn ty() -> Type {
                Type::$kind(T::ty())
            }

            fn from_value(value: &Value) -> Result<Self> {
                $read::<T, Self>(value)
            }

            fn to_value(&self) -> Value {
                Value::$kind(T::ty(), self.iter().map($write))
            }

            fn shape() -> Shape {
                Shape::collection(Type::$kind, T::shape())
            }

            fn absent() -> Result<Self> {
                Ok(Self::default())
            }

            $($more)?
        }
    )*};
}

collections! {
    Vec<T>, list, elements, T::to_value;
    Set<T>, set, elements, T::to_value, fn has_duplicates(&self) -> bool {
        let mut seen = HashSet::new();
        !self.iter().map(T::to_value).filter(Value::is_wholly_known).all(|element| seen.insert(element))
    };
    BTreeSet<T> where T: Ord, set, elements, T::to_value;
    BTreeMap<String, T>, map, entries, |(key, element)| (key.as_str(), element.to_value());
    HashMap<String, T>, map, entries, |(key, element)| (key.as_str(), element.to_value());
}
