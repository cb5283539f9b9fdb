//! Values in the protocol's MessagePack, which only their type can explain.
//!
//! An unknown is an extension value. Where the type is dynamic, a value is a pair of its own type,
//! as JSON, and itself.

mod decode;
mod encode;
#[cfg(test)]
mod tests;

pub(crate) use decode::decode;
pub(crate) use encode::encode;
use planproof_model::{Path, Step, Type};

const UNKNOWN: i8 = 0;
const REFINED_UNKNOWN: i8 = 12;

/// The keys of a refined unknown's map.
mod refinement {
    pub const IS_NULL: i64 = 1;
    pub const PREFIX: i64 = 2;
    pub const LOWER: i64 = 3;
    pub const UPPER: i64 = 4;
    pub const MIN_LENGTH: i64 = 5;
    pub const MAX_LENGTH: i64 = 6;
}

/// Why a value and a type do not go together. It never quotes the value, which may be a secret.
#[derive(Debug, PartialEq)]
pub(crate) struct Mismatch {
    pub path: Path,
    pub message: String,
}

impl Mismatch {
    pub(crate) fn new(message: impl ToString) -> Self {
        Self { path: Path::root(), message: message.to_string() }
    }

    fn required(ty: &Type) -> Self {
        Self::new(format_args!("{ty} is required"))
    }

    fn under(self, step: Step) -> Self {
        Self { path: self.path.under(step), ..self }
    }
}
