//! Provider functions.

use planproof_model::{Type, Value};

use crate::{Field, Model, Result};

/// A provider function. The model's fields are its parameters, in order: an `Option` accepts null, an `Attr`
/// also unknown, and a last `Vec` marked `variadic` all remaining arguments.
///
/// ```
/// use planproof_sdk::{Error, Function, Model, Result};
///
/// /// Joins words with a separator.
/// #[derive(Model)]
/// struct Join {
///     separator: String,
///     #[attr(variadic)]
///     words: Vec<String>,
/// }
///
/// impl Function for Join {
///     type Output = String;
///
///     fn call(self) -> Result<String> {
///         if self.separator.is_empty() {
///             return Err(Error::message("must not be empty").at("separator"));
///         }
///         Ok(self.words.join(&self.separator))
///     }
/// }
/// ```
pub trait Function: Model {
    /// What it returns.
    type Output: Field;

    /// Computes the result, which must depend on the arguments alone.
    fn call(self) -> Result<Self::Output>;
}

pub(crate) struct FunctionCalls {
    pub call: fn(&Value) -> Result<Value>,
    pub returns: fn() -> Type,
}

impl FunctionCalls {
    pub fn of<F: Function>() -> Self {
        Self { call: |arguments| Ok(F::from_value(arguments)?.call()?.to_value()), returns: F::Output::ty }
    }
}
