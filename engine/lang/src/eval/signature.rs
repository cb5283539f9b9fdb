//! What a call needs to know about a function's parameters.

use planproof_model::convert::convert;
use planproof_model::provider::FunctionError;
use planproof_model::schema::{self, Parameter};
use planproof_model::{Marks, Type, Value};

use crate::functions::Function;

pub(super) trait Signature {
    /// How many arguments there must be.
    fn required(&self) -> usize;

    /// Whether there may be more.
    fn is_variadic(&self) -> bool;

    /// The name of the parameter that takes the argument at `position`.
    fn parameter_name(&self, position: usize) -> &str;

    /// The argument at `position` as a value of its parameter's type.
    fn converted(&self, _position: usize, argument: Value) -> Result<Value, FunctionError> {
        Ok(argument)
    }
}

impl Signature for Function {
    fn required(&self) -> usize {
        self.required()
    }

    fn is_variadic(&self) -> bool {
        self.is_variadic()
    }

    fn parameter_name(&self, position: usize) -> &str {
        self.parameter_name(position)
    }

    fn converted(&self, position: usize, argument: Value) -> Result<Value, FunctionError> {
        self.converted(position, argument)
    }
}

impl Signature for schema::Function {
    fn required(&self) -> usize {
        self.parameters.len()
    }

    fn is_variadic(&self) -> bool {
        self.variadic.is_some()
    }

    fn parameter_name(&self, position: usize) -> &str {
        parameters(self).nth(position).map_or("", |parameter| &parameter.name)
    }

    fn converted(&self, position: usize, argument: Value) -> Result<Value, FunctionError> {
        converted(position, &argument, parameters(self).nth(position).map_or(&Type::Dynamic, |it| &it.ty))
    }
}

/// The parameters of a function that the evaluator itself implements.
impl<const N: usize> Signature for [&str; N] {
    fn required(&self) -> usize {
        N
    }

    fn is_variadic(&self) -> bool {
        false
    }

    fn parameter_name(&self, position: usize) -> &str {
        self[position]
    }

    fn converted(&self, position: usize, argument: Value) -> Result<Value, FunctionError> {
        if self[position] == "path" { converted(position, &argument, &Type::String) } else { Ok(argument) }
    }
}

fn parameters(function: &schema::Function) -> impl Iterator<Item = &Parameter> {
    function.parameters.iter().chain(function.variadic.iter().cycle())
}

pub(super) fn refuse_null(position: usize, argument: &Value) -> Result<(), FunctionError> {
    if argument.is_null() { Err(FunctionError::in_argument(position, "argument must not be null")) } else { Ok(()) }
}

/// The argument at `position`, converted to the type of its parameter.
fn converted(position: usize, argument: &Value, ty: &Type) -> Result<Value, FunctionError> {
    convert(argument, ty).map_err(|error| FunctionError::in_argument(position, error.message))
}

/// Calls a provider's function, unless the arguments leave its result unknown.
pub(super) fn call_by_signature(
    function: &schema::Function,
    arguments: &[Value],
    call: impl FnOnce(Vec<Value>) -> Result<Value, FunctionError>,
) -> Result<Value, FunctionError> {
    let (mut suited, mut marks, mut is_callable) = (Vec::with_capacity(arguments.len()), Marks::NONE, true);
    for (position, (argument, parameter)) in arguments.iter().zip(parameters(function)).enumerate() {
        if !parameter.allow_null {
            refuse_null(position, argument)?;
        }
        is_callable &= parameter.allow_unknown || argument.is_wholly_known();
        marks |= argument.deep_marks();
        suited.push(argument.unmarked_deep());
    }
    Ok(if is_callable { call(suited)? } else { Value::unknown(function.returns.clone()) }.marked(marks))
}
