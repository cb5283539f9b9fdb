//! What a function's body works with: its arguments, and the ways to fail.

use std::fmt::Display;
use std::ops::Index;

use dashu_int::IBig;
use planproof_model::provider::FunctionError;
use planproof_model::{Marks, Number, Type, Value};

use crate::Host;
use crate::limits::{MAX_ELEMENTS, MAX_STRING_BYTES};

pub(super) type Outcome<T = Value> = Result<T, FunctionError>;

/// Arguments that suit the function's signature. Indexing gives one of them.
pub(super) struct Call<'a> {
    pub arguments: &'a [Value],
    pub result_type: Type,
    pub host: &'a dyn Host,
}

impl Index<usize> for Call<'_> {
    type Output = Value;

    fn index(&self, position: usize) -> &Value {
        &self.arguments[position]
    }
}

impl Call<'_> {
    pub fn text(&self, position: usize) -> &str {
        text(&self[position])
    }

    pub fn number(&self, position: usize) -> Outcome<&Number> {
        self[position].as_number().ok_or_else(|| invalid(position, "a number is required"))
    }

    /// Few functions blame the argument if it is not a whole number.
    pub fn integer(&self, position: usize) -> Outcome<i64> {
        integer(&self[position]).map_err(failure)
    }

    pub fn big_integer(&self, position: usize) -> Outcome<IBig> {
        whole(self.number(position)?).ok_or_else(|| failure("value must be a whole number"))
    }

    pub fn elements(&self, position: usize) -> &[Value] {
        elements(&self[position])
    }

    pub fn are_wholly_known(&self) -> bool {
        self.arguments.iter().all(Value::is_wholly_known)
    }

    /// The marks on the arguments themselves, not on their parts.
    pub fn marks(&self) -> Marks {
        marks_of(self.arguments)
    }

    pub fn unknown(&self) -> Value {
        Value::unknown(self.result_type.clone())
    }

    /// A list, set or tuple, as the result type says.
    pub fn sequence(&self, items: impl IntoIterator<Item = Value>) -> Value {
        match &self.result_type {
            Type::List(element) => Value::list(Type::clone(element), items),
            Type::Set(element) => Value::set(Type::clone(element), items),
            _ => Value::tuple(items),
        }
    }
}

/// The text of a value that is known to be a string.
pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The elements of a value that is known to be a sequence.
pub(super) fn elements(value: &Value) -> &[Value] {
    value.elements().unwrap_or_default()
}

pub(super) fn integer(value: &Value) -> Result<i64, String> {
    value.as_i64().ok_or_else(|| format!("value must be a whole number, between {} and {}", i64::MIN, i64::MAX))
}

/// The number as an integer of any size, if it is one.
pub(super) fn whole(number: &Number) -> Option<IBig> {
    number.to_integer().filter(|_| number.is_integer())
}

pub(super) fn marks_of(values: &[Value]) -> Marks {
    values.iter().fold(Marks::NONE, |marks, value| marks | value.marks())
}

pub(super) fn is_sequence(ty: &Type) -> bool {
    matches!(ty, Type::List(_) | Type::Set(_) | Type::Tuple(_))
}

pub(super) fn is_ordered(ty: &Type) -> bool {
    matches!(ty, Type::List(_) | Type::Tuple(_))
}

/// The elements of a sequence if their number is certain: unknowns in a set may turn out equal.
pub(super) fn counted_elements(value: &Value) -> Option<&[Value]> {
    value.elements().filter(|items| value.is_wholly_known() || items.len() == 1 || is_ordered(value.ty()))
}

/// An error about the whole call.
pub(crate) fn failure(message: impl Display) -> FunctionError {
    FunctionError::new(message.to_string())
}

/// An error about one argument.
pub(crate) fn invalid(position: usize, message: impl Display) -> FunctionError {
    FunctionError::in_argument(position, message.to_string())
}

/// Refuses a string of this length before it is built.
pub(super) fn check_bytes(bytes: usize) -> Outcome<()> {
    match bytes {
        ..=MAX_STRING_BYTES => Ok(()),
        _ => Err(failure(format_args!("the result would be longer than the limit of {} MiB", MAX_STRING_BYTES >> 20))),
    }
}

/// Refuses a collection of this length before it is built.
pub(super) fn check_elements(count: usize) -> Outcome<()> {
    match count {
        ..=MAX_ELEMENTS => Ok(()),
        _ => Err(failure(format_args!("the result would have more elements than the limit of {MAX_ELEMENTS}"))),
    }
}

/// Adds to a string that is being built, within the limit.
pub(super) fn append(output: &mut String, text: &str) -> Outcome<()> {
    check_bytes(output.len() + text.len())?;
    output.push_str(text);
    Ok(())
}
