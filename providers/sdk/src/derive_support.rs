//! What the code from `#[derive(Model)]` calls.

use planproof_model::{Type, Value};

use crate::schema::Slot;
use crate::{Attr, Attribute, Result, Shape};

// Nothing here has a `Field` bound. The derive names that trait's methods itself, at the field's type, so that
// all errors about a type that lacks it are the same, and the compiler shows one.

#[diagnostic::on_unimplemented(
    message = "a computed attribute is unknown until apply, which `{Self}` cannot hold",
    label = "wrap the type in `Attr<…>`, or give the attribute a `default`"
)]
pub trait HoldsUnknown {}
impl<T> HoldsUnknown for Attr<T> {}
impl HoldsUnknown for Value {}

#[diagnostic::on_unimplemented(
    message = "an optional or write-only attribute can be null, which `{Self}` cannot hold",
    label = "wrap the type in `Option<…>`"
)]
pub trait HoldsNull {}
impl<T> HoldsNull for Attr<T> {}
impl<T> HoldsNull for Option<T> {}
impl HoldsNull for Value {}

pub fn plain(shape: Shape) -> Attribute {
    Attribute::shaped(shape)
}

pub fn computed<T: HoldsUnknown>(shape: Shape) -> Attribute {
    Attribute::shaped(shape)
}

pub fn optional<T: HoldsNull>(shape: Shape) -> Attribute {
    Attribute::shaped(shape)
}

pub fn object_type<const N: usize>(attributes: [(&str, Type); N]) -> Type {
    Type::object(attributes)
}

pub fn field<T>(
    object: &Value,
    position: usize,
    name: &str,
    from_value: fn(&Value) -> Result<T>,
    absent: fn() -> Result<T>,
) -> Result<T> {
    let read = match (Slot { position, name }).of(object) {
        Some(value) if !value.is_null() => from_value(value),
        _ => absent(),
    };
    read.map_err(|error| error.under(name.into()))
}
