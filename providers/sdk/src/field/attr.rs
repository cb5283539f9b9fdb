//! Fields that can be null or unknown.

use std::ops::Deref;

use planproof_model::{Kind, Type, Value};

use super::conversion_error;
use crate::{Field, Result, Shape};

/// A value that is null, unknown until apply, or known. A computed attribute needs one.
///
/// ```
/// # use planproof_sdk::Attr;
/// let id: Attr<String> = "q-1".into();
/// assert_eq!(id.as_deref(), Some("q-1"));
/// assert_eq!(Attr::<i64>::Unknown.into_known(), None);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Attr<T> {
    /// Not set.
    #[default]
    Null,
    /// Not known until apply.
    Unknown,
    /// Set.
    Known(T),
}

impl<T> Attr<T> {
    /// Whether it is null.
    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    /// Whether it is unknown.
    pub fn is_unknown(&self) -> bool {
        matches!(self, Self::Unknown)
    }

    /// The value, unless it is null or unknown.
    pub fn known(&self) -> Option<&T> {
        if let Self::Known(value) = self { Some(value) } else { None }
    }

    /// The value, unless it is null or unknown.
    pub fn into_known(self) -> Option<T> {
        if let Self::Known(value) = self { Some(value) } else { None }
    }

    /// The value as a `&str` or a slice, unless it is null or unknown.
    pub fn as_deref(&self) -> Option<&T::Target>
    where
        T: Deref,
    {
        self.known().map(Deref::deref)
    }

    /// The value, where there must be one, as with the `id` of an object that exists.
    #[track_caller]
    pub fn get(&self) -> Result<&T> {
        let (caller, state) = (std::panic::Location::caller(), if self.is_null() { "null" } else { "unknown" });
        self.known().ok_or_else(|| conversion_error(format_args!("The attribute that {caller} needs is {state}.")))
    }

    /// Changes a known value.
    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Attr<U> {
        match self {
            Self::Null => Attr::Null,
            Self::Unknown => Attr::Unknown,
            Self::Known(value) => Attr::Known(change(value)),
        }
    }
}

impl<T> From<T> for Attr<T> {
    fn from(value: T) -> Self {
        Self::Known(value)
    }
}

impl<T> From<Option<T>> for Attr<T> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Self::Known)
    }
}

impl From<&str> for Attr<String> {
    fn from(text: &str) -> Self {
        Self::Known(text.into())
    }
}

impl<T: Field> Field for Attr<T> {
    fn ty() -> Type {
        T::ty()
    }

    fn from_value(value: &Value) -> Result<Self> {
        match value.kind() {
            Kind::Null => Ok(Self::Null),
            Kind::Unknown => Ok(Self::Unknown),
            _ => T::from_value(value).map(Self::Known),
        }
    }

    fn to_value(&self) -> Value {
        match self {
            Self::Null => Value::null(T::ty()),
            Self::Unknown => Value::unknown(T::ty()),
            Self::Known(value) => value.to_value(),
        }
    }

    fn shape() -> Shape {
        Shape { holds_null: true, holds_unknown: true, ..T::shape() }
    }

    fn absent() -> Result<Self> {
        Ok(Self::Null)
    }

    fn has_duplicates(&self) -> bool {
        matches!(self, Self::Known(value) if value.has_duplicates())
    }
}

impl<T: Field> Field for Option<T> {
    fn ty() -> Type {
        T::ty()
    }

    fn from_value(value: &Value) -> Result<Self> {
        if value.is_null() { Ok(None) } else { T::from_value(value).map(Some) }
    }

    fn to_value(&self) -> Value {
        match self {
            Some(value) => value.to_value(),
            None => Value::null(T::ty()),
        }
    }

    fn shape() -> Shape {
        Shape { holds_null: true, ..T::shape() }
    }

    fn absent() -> Result<Self> {
        Ok(None)
    }

    fn has_duplicates(&self) -> bool {
        matches!(self, Some(value) if value.has_duplicates())
    }
}

/// A dynamic attribute, which takes a value of any type.
impl Field for Value {
    fn ty() -> Type {
        Type::Dynamic
    }

    fn from_value(value: &Value) -> Result<Self> {
        Ok(value.clone())
    }

    fn to_value(&self) -> Value {
        self.clone()
    }

    fn shape() -> Shape {
        Shape { holds_null: true, holds_unknown: true, ..Shape::total::<Self>() }
    }
}
