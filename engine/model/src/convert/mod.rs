//! Terraform's automatic conversions between types, and the search for a type that several can share.
//!
//! ```
//! use planproof_model::convert::{convert, unify};
//! use planproof_model::{Type, Value};
//!
//! let mixed = Value::tuple([Value::from(1), Value::from("a")]);
//! let list = convert(&mixed, &Type::list(Type::Dynamic)).unwrap();
//! assert_eq!(list, Value::list(Type::String, ["1".into(), "a".into()]));
//! assert_eq!(unify(&[Type::Number, Type::Bool]), None);
//! ```

mod absent;
mod known;
pub(crate) mod mismatch;
mod types;
mod unified;
mod unify;

pub use types::{can_convert, conforms};
#[doc(hidden)]
pub use unified::convert_unified;
pub use unify::unify;

use crate::{Path, Step, Type, Value};

/// Why a value does not convert. It displays as the message alone.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct ConvertError {
    /// What is wrong, in Terraform's words.
    pub message: String,
    /// The part of the value at fault.
    pub path: Path,
}

impl ConvertError {
    fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), path: Path::root() }
    }

    fn under(self, step: Step) -> Self {
        Self { path: self.path.under(step), ..self }
    }
}

/// The value as one that conforms to `wanted`. Marks and what is known about unknowns carry over.
pub fn convert(value: &Value, wanted: &Type) -> Result<Value, ConvertError> {
    let converted = convert_loosely(value, wanted)?;
    if converted.is_wholly_known() || conforms(converted.ty(), wanted) {
        return Ok(converted);
    }
    convert_loosely(&converted, wanted)
}

/// Like [`convert`], but with a slip of Terraform's that expressions can show: a set of unknown length becomes an
/// unknown list of the set's element type, whichever was wanted.
#[doc(hidden)]
pub fn convert_loosely(value: &Value, wanted: &Type) -> Result<Value, ConvertError> {
    if matches!(wanted, Type::Dynamic) || value.ty() == wanted {
        return Ok(value.clone());
    }
    if !can_convert(value.ty(), wanted) {
        return Err(ConvertError::new(mismatch::describe(value.ty(), wanted)));
    }
    apply(value, wanted)
}

/// Converts a value whose type is known to allow it.
fn apply(value: &Value, wanted: &Type) -> Result<Value, ConvertError> {
    if matches!(wanted, Type::Dynamic) || value.ty() == wanted {
        return Ok(value.clone());
    }
    let is_absent = value.is_null() || value.is_unknown();
    let converted = if is_absent { absent::convert(value, wanted) } else { known::convert(value, wanted)? };
    Ok(converted.marked(value.marks()))
}
