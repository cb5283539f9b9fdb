//! Function calls, in which every value has a type of its own.

use planproof_model::provider::FunctionError;
use planproof_model::schema::{Function, ProviderSchema};
use planproof_model::{Diagnostics, Value};

use super::{Translated, Types};
use crate::proto;

pub(crate) struct Signature<'a>(&'a Function);

impl<'a> Signature<'a> {
    pub(crate) fn of(schema: &'a ProviderSchema, name: &str) -> Result<Self, FunctionError> {
        let unknown = || FunctionError::new(format!("provider has no function named {name:?}"));
        Ok(Self(schema.functions.get(name).ok_or_else(unknown)?))
    }

    #[cfg(feature = "client")]
    pub(crate) fn encode_arguments(&self, arguments: Vec<Value>) -> Result<Vec<proto::DynamicValue>, FunctionError> {
        let encoded =
            self.arguments(arguments, |types, argument| types.encode::<Option<proto::DynamicValue>>(argument))?;
        Ok(encoded.into_iter().flatten().collect())
    }

    #[cfg(feature = "server")]
    pub(crate) fn decode_arguments(&self, arguments: Vec<proto::DynamicValue>) -> Result<Vec<Value>, FunctionError> {
        self.arguments(arguments, |types, argument| types.decode(Some(argument)))
    }

    #[cfg(feature = "server")]
    pub(crate) fn encode_result(&self, result: Value) -> Result<Option<proto::DynamicValue>, FunctionError> {
        Types::only(&self.0.returns).encode(result).whole().map_err(|errors| error(None, &errors))
    }

    #[cfg(feature = "client")]
    pub(crate) fn decode_result(&self, response: proto::FunctionResponse) -> Result<Value, FunctionError> {
        if let Some(refusal) = response.error {
            let mut error = FunctionError::new(refusal.text);
            error.argument = refusal.function_argument.and_then(|position| position.try_into().ok());
            return Err(error);
        }
        Types::only(&self.0.returns).decode(response.result).whole().map_err(|errors| error(None, &errors))
    }

    fn arguments<A, B>(
        &self,
        arguments: Vec<A>,
        translate: impl Fn(&Types, A) -> Translated<B>,
    ) -> Result<Vec<B>, FunctionError> {
        let Function { parameters, variadic, .. } = self.0;
        if arguments.len() < parameters.len() {
            return Err(FunctionError::new("not enough arguments"));
        }
        let one = |(position, argument)| {
            let parameter = parameters.get(position).or(variadic.as_ref());
            let parameter = parameter.ok_or_else(|| FunctionError::new("too many arguments"))?;
            translate(&Types::only(&parameter.ty), argument).whole().map_err(|errors| error(Some(position), &errors))
        };
        arguments.into_iter().enumerate().map(one).collect()
    }
}

fn error(argument: Option<usize>, errors: &Diagnostics) -> FunctionError {
    let mut error = FunctionError::new(errors.to_string());
    error.argument = argument;
    error
}
