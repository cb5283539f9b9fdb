//! Stored objects, whose schema may be an older one.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use crate::{JsonError, Type, Value};

/// An object as a state file holds it. One that never left memory becomes JSON only on demand.
#[derive(Clone)]
pub struct RawState(Repr);

#[derive(Clone)]
enum Repr {
    Json(Arc<str>),
    Value(Value, Type),
}

impl RawState {
    /// From JSON text.
    pub fn from_json(text: impl Into<Arc<str>>) -> Self {
        Self(Repr::Json(text.into()))
    }

    /// From a wholly known value and the type that its schema implies. Marks are dropped.
    pub fn from_value(value: &Value, ty: &Type) -> Self {
        Self(Repr::Value(value.unmarked_deep(), ty.clone()))
    }

    /// Whether it was made from JSON text, and so has no type of its own.
    pub fn is_json(&self) -> bool {
        matches!(self.0, Repr::Json(_))
    }

    /// The JSON text.
    pub fn json(&self) -> Result<Cow<'_, str>, JsonError> {
        match &self.0 {
            Repr::Json(text) => Ok(Cow::Borrowed(text)),
            Repr::Value(value, ty) => value.to_json(ty).map(Cow::Owned),
        }
    }

    /// The object as a value of type `ty`, by the rules of [`Value::from_json`].
    pub fn decode(&self, ty: &Type) -> Result<Value, JsonError> {
        match &self.0 {
            Repr::Value(value, stored) if stored == ty => Ok(value.clone()),
            _ => Value::from_json(&self.json()?, ty),
        }
    }

    /// The object without a schema: as it was made, or else as untyped JSON.
    pub fn to_value(&self) -> Result<Value, JsonError> {
        match &self.0 {
            Repr::Json(text) => Value::from_untyped_json(text),
            Repr::Value(value, _) => Ok(value.clone()),
        }
    }
}

impl Default for RawState {
    fn default() -> Self {
        Self(Repr::Value(Value::default(), Type::Dynamic))
    }
}

/// Nothing here says which parts are sensitive, so none is shown.
impl fmt::Debug for RawState {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("RawState(..)")
    }
}
