//! What a function takes and gives, and the handling that all functions share.

use planproof_model::convert::{conforms, convert_loosely};
use planproof_model::provider::FunctionError;
use planproof_model::{Marks, Type, Value};

use super::call::{Call, Outcome, invalid};
use crate::Host;
use crate::secrecy::hide_arguments;

/// A built-in function.
#[derive(Debug)]
pub struct Function {
    pub(super) name: &'static str,
    parameters: &'static [Parameter],
    is_variadic: bool,
    result_type: fn(&[Value]) -> Result<Type, FunctionError>,
    may_give_null: bool,
    skips_elements: bool,
    source: Source,
    body: fn(&Call) -> Outcome,
}

/// What, besides its arguments, a function's result depends on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Source {
    Nothing,
    Surroundings,
    Files,
    /// The clock or randomness, so that it is unknown until apply.
    Chance,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Parameter {
    name: &'static str,
    ty: fn() -> Type,
    allows_null: bool,
    allows_unknown: bool,
    allows_untyped: bool,
    allows_marks: bool,
}

pub(super) const fn parameter(name: &'static str, ty: fn() -> Type) -> Parameter {
    Parameter { name, ty, allows_null: false, allows_unknown: false, allows_untyped: false, allows_marks: false }
}

pub(super) const fn any(name: &'static str) -> Parameter {
    parameter(name, || Type::Dynamic)
}

pub(super) const fn string(name: &'static str) -> Parameter {
    parameter(name, || Type::String)
}

pub(super) const fn number(name: &'static str) -> Parameter {
    parameter(name, || Type::Number)
}

pub(super) const fn list(name: &'static str) -> Parameter {
    parameter(name, || Type::list(Type::Dynamic))
}

pub(super) const fn strings(name: &'static str) -> Parameter {
    parameter(name, || Type::list(Type::String))
}

impl Parameter {
    /// Lets null reach the body, instead of being an error.
    pub const fn null(self) -> Self {
        Self { allows_null: true, ..self }
    }

    /// Lets an unknown value reach the body, instead of making the result unknown.
    pub const fn unknown(self) -> Self {
        Self { allows_unknown: true, ..self }
    }

    /// Lets a value without a type through, instead of making the result's type unknown too.
    pub const fn untyped(self) -> Self {
        Self { allows_untyped: true, ..self }
    }

    /// Lets marks reach the body, instead of moving them all to the result.
    pub const fn marked(self) -> Self {
        Self { allows_marks: true, ..self }
    }

    /// Lets null, unknown and untyped values reach the body.
    pub const fn lenient(self) -> Self {
        self.null().unknown().untyped()
    }
}

impl Function {
    /// A function that gives a string, unless [`gives`](Self::gives) says otherwise.
    pub(super) const fn new(name: &'static str, parameters: &'static [Parameter], body: fn(&Call) -> Outcome) -> Self {
        let result_type = |_: &[Value]| Ok(Type::String);
        Self {
            name,
            parameters,
            is_variadic: false,
            result_type,
            may_give_null: false,
            skips_elements: false,
            source: Source::Nothing,
            body,
        }
    }

    /// Sets how the result's type follows from the arguments, any of which may be unknown.
    pub(super) const fn gives(self, result_type: fn(&[Value]) -> Result<Type, FunctionError>) -> Self {
        Self { result_type, ..self }
    }

    pub(super) const fn gives_bool(self) -> Self {
        self.gives(|_| Ok(Type::Bool))
    }

    pub(super) const fn gives_number(self) -> Self {
        self.gives(|_| Ok(Type::Number))
    }

    pub(super) const fn gives_strings(self) -> Self {
        self.gives(|_| Ok(Type::list(Type::String)))
    }

    pub(super) const fn gives_any(self) -> Self {
        self.gives(|_| Ok(Type::Dynamic))
    }

    pub(super) const fn gives_first_type(self) -> Self {
        self.gives(|arguments| Ok(arguments[0].ty().clone()))
    }

    /// Makes the last parameter stand for any number of arguments.
    pub(super) const fn variadic(self) -> Self {
        Self { is_variadic: true, ..self }
    }

    /// Withholds the promise that an unknown result will not be null.
    pub(super) const fn nullable(self) -> Self {
        Self { may_give_null: true, ..self }
    }

    /// Says that it does not go through the collections that it is given, or only to copy them to its result.
    pub(super) const fn picks(self) -> Self {
        Self { skips_elements: true, ..self }
    }

    pub(super) const fn depends_on(self, source: Source) -> Self {
        Self { source, ..self }
    }

    /// How many arguments it needs at least.
    pub fn required(&self) -> usize {
        self.parameters.len() - usize::from(self.is_variadic)
    }

    /// Whether it takes more arguments than the required ones.
    pub fn is_variadic(&self) -> bool {
        self.is_variadic
    }

    /// The name of the parameter that takes the argument at a position.
    pub fn parameter_name(&self, position: usize) -> &'static str {
        self.parameter(position).map_or("", |parameter| parameter.name)
    }

    /// Whether the same arguments always give the same result.
    pub fn is_pure(&self) -> bool {
        self.source == Source::Nothing
    }

    /// Whether it looks at files.
    pub fn reads_files(&self) -> bool {
        self.source == Source::Files
    }

    pub(crate) fn skips_elements(&self) -> bool {
        self.skips_elements
    }

    /// Converts the arguments to the parameters' types and calls the function.
    pub fn call(&self, arguments: Vec<Value>, host: &dyn Host) -> Result<Value, FunctionError> {
        self.check_count(arguments.len())?;
        let converted =
            arguments.into_iter().enumerate().map(|(position, argument)| self.converted(position, argument));
        self.call_converted(converted.collect::<Outcome<_>>()?, host)
    }

    pub(crate) fn converted(&self, position: usize, argument: Value) -> Outcome {
        match self.parameter(position).map(|parameter| (parameter.ty)()) {
            None | Some(Type::Dynamic) => Ok(argument),
            Some(ty) => convert_loosely(&argument, &ty).map_err(|error| invalid(position, error)),
        }
    }

    pub(crate) fn call_converted(&self, mut arguments: Vec<Value>, host: &dyn Host) -> Outcome {
        let parameters = || (0..).map_while(|position| self.parameter(position));
        let (mut lifted, mut marked) = (Marks::NONE, Vec::new());
        let mut is_unknown = self.source == Source::Chance && !host.is_applying();
        for (argument, parameter) in arguments.iter_mut().zip(parameters()) {
            let marks = argument.deep_marks();
            if !marks.is_empty() {
                marked.push(argument.clone());
            }
            if !parameter.allows_marks && !marks.is_empty() {
                lifted |= marks;
                *argument = argument.unmarked_deep();
            }
            is_unknown |= argument.is_unknown() && !parameter.allows_unknown;
        }
        for (position, (argument, parameter)) in arguments.iter().zip(parameters()).enumerate() {
            if argument.is_null() && !parameter.allows_null {
                return Err(invalid(position, "argument must not be null"));
            }
            let is_untyped = (argument.is_unknown() || argument.is_null()) && *argument.ty() == Type::Dynamic;
            if is_untyped && !parameter.allows_untyped {
                return Ok(Value::unknown(Type::Dynamic).marked(lifted));
            }
            // A set of unknown length may have become a list of the wrong type.
            if argument.is_unknown()
                && let (Type::List(given), Type::List(wanted)) = (argument.ty(), (parameter.ty)())
                && !conforms(given, &wanted)
            {
                // Terraform counts from the first of the variadic arguments, and so blames another.
                let blamed = if position < self.required() { position } else { position - self.required() };
                return Err(invalid(blamed, format_args!("{wanted} required, but received {given}")));
            }
        }
        let result = (self.result_type)(&arguments).and_then(|result_type| match is_unknown {
            true => Ok(Value::unknown(result_type)),
            false => (self.body)(&Call { arguments: &arguments, result_type, host }),
        });
        let result = result.and_then(|result| match self.source {
            Source::Files => host.check_result(self.name, &arguments, &result).map(|()| result),
            _ => Ok(result),
        });
        let result = result.map_err(|mut error| {
            if !marked.is_empty() {
                error.message = hide_arguments(&error.message, &marked);
            }
            error
        })?;
        Ok(if self.may_give_null { result } else { result.not_null() }.marked(lifted))
    }

    fn parameter(&self, position: usize) -> Option<&Parameter> {
        self.parameters.get(position).or(self.parameters.last().filter(|_| self.is_variadic))
    }

    fn check_count(&self, given: usize) -> Result<(), FunctionError> {
        let required = self.required();
        if given == required || (given > required && self.is_variadic) {
            return Ok(());
        }
        let least = if self.is_variadic { "at least " } else { "" };
        Err(FunctionError::new(format!("wrong number of arguments ({least}{required} required; {given} given)")))
    }
}
