//! Rust types as Terraform values.

mod attr;
mod collection;
mod meanings;
mod scalar;
mod semantic;
mod timeouts;

use std::fmt;

pub use attr::Attr;
pub use collection::Set;
pub(crate) use collection::duplicate_element;
pub use meanings::{CaseInsensitive, Json, Rfc3339};
use planproof_model::{Type, Value};
pub use semantic::{Meaning, Semantic};
pub use timeouts::Timeouts;

use crate::{Error, Result, Schema, Shape};

/// A type that a [`Model`]'s field can have.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the type of an attribute",
    note = "use String, bool, a number, Vec, Set, BTreeMap<String, _> or a struct with #[derive(Model)], \
            bare or in Option or Attr"
)]
pub trait Field: Sized {
    /// Its type in Terraform.
    fn ty() -> Type;

    /// Reads a value of that type.
    fn from_value(value: &Value) -> Result<Self>;

    /// Writes a value of that type.
    fn to_value(&self) -> Value;

    /// What the schema knows of it.
    fn shape() -> Shape {
        Shape::plain::<Self>()
    }

    /// What a field holds when its attribute is null, as a required one is just after an import.
    /// Plain types give their empty value.
    fn absent() -> Result<Self> {
        Self::from_value(&Value::null(Self::ty()))
    }

    /// Whether it is a set that holds an element twice, which [`to_value`](Self::to_value) would hide.
    fn has_duplicates(&self) -> bool {
        false
    }
}

/// A struct whose fields are the attributes of an object. It is nearly always [derived](macro@crate::Model).
#[diagnostic::on_unimplemented(message = "`{Self}` is not a Model", note = "add #[derive(Model)] to it")]
pub trait Model: Sized + Send + Sync + 'static {
    /// Its attributes.
    fn schema() -> Schema;

    /// Reads an object that conforms to the schema. In a null one, every attribute is null.
    fn from_object(object: &Value) -> Result<Self>;

    /// Writes an object that conforms to the schema.
    fn to_object(&self) -> Value;

    /// The type that the schema implies.
    fn object_type() -> Type {
        Self::schema().ty()
    }

    /// The name of an attribute that [has duplicates](Field::has_duplicates), if there is one.
    fn attribute_with_duplicates(&self) -> Option<&'static str> {
        None
    }
}

#[diagnostic::do_not_recommend]
impl<M: Model> Field for M {
    fn ty() -> Type {
        M::object_type()
    }

    fn from_value(value: &Value) -> Result<Self> {
        if value.entries().is_some() { M::from_object(value) } else { Err(mismatch::<M>(value)) }
    }

    fn to_value(&self) -> Value {
        self.to_object()
    }

    fn shape() -> Shape {
        Shape::object(M::schema())
    }

    fn absent() -> Result<Self> {
        M::from_object(&Value::default())
    }
}

/// Any [`Field`], or a `&str`.
pub trait IntoValue {
    /// The value.
    fn into_value(self) -> Value;
}

impl<T: Field> IntoValue for T {
    fn into_value(self) -> Value {
        self.to_value()
    }
}

impl IntoValue for &str {
    fn into_value(self) -> Value {
        self.into()
    }
}

pub(crate) fn conversion_error(what: impl fmt::Display) -> Error {
    Error::provider_bug("Value Conversion Error", what)
}

/// The error for a value that a `T` cannot hold.
fn mismatch<T>(value: &Value) -> Error {
    fn describe(value: &Value, target: &str) -> Error {
        conversion_error(match (value.is_unknown(), value.is_null()) {
            (true, _) => format!("Received unknown value, which `{target}` cannot hold. Use `Attr`."),
            (_, true) => format!("Received null value, which `{target}` cannot hold. Use `Option` or `Attr`."),
            _ => format!("Received a {} value, which `{target}` cannot hold.", value.ty()),
        })
    }
    describe(value, std::any::type_name::<T>())
}
