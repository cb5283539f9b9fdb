//! Strings, bools and numbers.

use planproof_model::schema::Constraint;
use planproof_model::{Number, Type, Value};

use super::mismatch;
use crate::{Error, Field, Result, Shape};

macro_rules! primitives {
    ($($rust:ty: $ty:ident, $read:expr, $write:expr, $empty:expr;)*) => {$(
        impl Field for $rust {
            fn ty() -> Type {
                Type::$ty
            }

            fn from_value(value: &Value) -> Result<Self> {
                match $read(value) {
                    Some(content) => Ok(content.to_owned()),
                    None => Err(mismatch::<Self>(value)),
                }
            }

            fn to_value(&self) -> Value {
                $write(self)
            }

            fn shape() -> Shape {
                Shape::total::<Self>()
            }

            fn absent() -> Result<Self> {
                Ok($empty)
            }
        }
    )*};
}

primitives! {
    String: String, Value::as_str, Value::from, String::new();
    Number: Number, Value::as_number, |number: &Number| number.clone().into(), Number::from(0);
    bool: Bool, Value::as_bool, |flag: &bool| (*flag).into(), false;
}

macro_rules! integers {
    ($($rust:ty: $name:literal, $described:literal;)*) => {$(
        impl Field for $rust {
            fn ty() -> Type {
                Type::Number
            }

            fn from_value(value: &Value) -> Result<Self> {
                let number = value.as_number().ok_or_else(|| mismatch::<Self>(value))?;
                let fitting = whole(number).and_then(|whole| Self::try_from(whole).ok());
                fitting.ok_or_else(|| not_an_integer(number, $name, $described))
            }

            fn to_value(&self) -> Value {
                Number::from(*self as i128).into()
            }

            fn shape() -> Shape {
                let bound = |limit: Self| Some(Number::from(limit as i128));
                let range = (Self::MIN == 0 || Self::BITS < 64).then(|| Constraint::Range(bound(Self::MIN), bound(Self::MAX)));
                range.into_iter().fold(Shape::plain::<Self>().constraint(Constraint::Integer), Shape::constraint)
            }

            fn absent() -> Result<Self> {
                Ok(0)
            }
        }
    )*};
}

integers! {
    i64: "Int64", "a 64-bit";
    i32: "Int32", "a 32-bit";
    u64: "Uint64", "an unsigned 64-bit";
    usize: "Usize", "an unsigned";
    u32: "Uint32", "an unsigned 32-bit";
    u16: "Uint16", "an unsigned 16-bit";
    u8: "Uint8", "an unsigned 8-bit";
}

fn whole(number: &Number) -> Option<i128> {
    number.as_i64().map(i128::from).or_else(|| number.to_integer().filter(|_| number.is_integer())?.try_into().ok())
}

fn not_an_integer(number: &Number, name: &str, described: &str) -> Error {
    let detail = if number.is_integer() {
        format!("Value {number} cannot be represented as {described} integer.")
    } else {
        format!("Value {number} is not an integer.")
    };
    Error::new(format!("{name} Type Validation Error"), detail)
}

/// A configured number with more digits than an `f64` has keeps them in the state. NaN is written as null.
impl Field for f64 {
    fn ty() -> Type {
        Type::Number
    }

    fn from_value(value: &Value) -> Result<Self> {
        let number = Number::from_value(value)?;
        let nearest = number.to_f64();
        if nearest.is_infinite() || (nearest == 0.0 && number != Number::from(0)) {
            let detail = format!("Value {number} cannot be represented as a 64-bit floating point.");
            return Err(Error::new("Float64 Type Validation Error", detail));
        }
        Ok(nearest)
    }

    fn to_value(&self) -> Value {
        Number::from_f64(*self).to_value()
    }

    fn shape() -> Shape {
        Shape::plain::<Self>().equality(|prior: f64, new: f64| prior == new)
    }

    fn absent() -> Result<Self> {
        Ok(0.0)
    }
}
