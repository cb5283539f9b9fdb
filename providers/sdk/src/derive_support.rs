//! What the code from `#[derive(Model)]` calls.

use planproof_model::{Type, Value};

use crate::{Attr, Attribute, Field, Result};

#[diagnostic::on_unimplemented(
    message = "a computed attribute is unknown until apply, which `{Self}` cannot hold",
    label = "wrap the type in `Attr<…>`, or give the attribute a `default`"
)]
pub trait HoldsUnknown: Field {}
impl<T: Field> HoldsUnknown for Attr<T> {}
impl HoldsUnknown for Value {}

#[diagnostic::on_unimplemented(
    message = "an optional or write-only attribute can be null, which `{Self}` cannot hold",
    label = "wrap the type in `Option<…>`"
)]
pub trait HoldsNull: Field {}
impl<T: Field> HoldsNull for Attr<T> {}
impl<T: Field> HoldsNull for Option<T> {}
impl HoldsNull for Value {}

pub fn computed<T: HoldsUnknown>() -> Attribute {
    Attribute::of::<T>()
}

pub fn optional<T: HoldsNull>() -> Attribute {
    Attribute::of::<T>()
}

pub fn object_type<const N: usize>(attributes: [(&str, Type); N]) -> Type {
    Type::object(attributes)
}

pub fn field<T: Field>(object: &Value, name: &str) -> Result<T> {
    let present = object.get(name).filter(|value| !value.is_null());
    present.map_or_else(T::absent, T::from_value).map_err(|error| error.under(name.into()))
}
