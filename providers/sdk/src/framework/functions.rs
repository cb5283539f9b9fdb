//! Calling a function: arguments to a model, and errors back to the argument at fault.

use planproof_model::provider::{FunctionError, FunctionRequest};
use planproof_model::schema::Function;
use planproof_model::{Diagnostic, Step, Value};

use super::Framework;
use crate::Context;
use crate::validate::validate_arguments;

impl Framework {
    pub(super) fn call(&self, request: FunctionRequest) -> Result<Value, FunctionError> {
        let function = self.registry.function(&request.name).map_err(|error| FunctionError::new(error.to_string()))?;
        let schema = self.schema.as_ref().map_err(|mistakes| FunctionError::new(mistakes.to_string()))?;
        let signature = &schema.functions[&request.name];
        let arguments = by_name(signature, request.arguments)?;
        let mut cx = Context::default();
        validate_arguments(&function.definition.schema, &arguments, &mut cx);
        if let Some(error) = cx.diagnostics.errors().next() {
            return Err(blame(signature, error));
        }
        (function.calls.call)(&arguments).map_err(|error| {
            let diagnostics = error.into_diagnostics("");
            diagnostics.first().map_or_else(|| FunctionError::new("The call failed."), |first| blame(signature, first))
        })
    }
}

fn by_name(signature: &Function, mut arguments: Vec<Value>) -> Result<Value, FunctionError> {
    let (given, fixed) = (arguments.len(), signature.parameters.len());
    if given < fixed || (given > fixed && signature.variadic.is_none()) {
        return Err(FunctionError::new(format!("The function takes {fixed} arguments, not {given}.")));
    }
    let rest = arguments.split_off(fixed);
    let rest =
        signature.variadic.as_ref().map(|parameter| (parameter.name.clone(), Value::list(parameter.ty.clone(), rest)));
    let names = signature.parameters.iter().map(|parameter| parameter.name.clone());
    Ok(Value::object(names.zip(arguments).chain(rest)))
}

fn blame(signature: &Function, error: &Diagnostic) -> FunctionError {
    let mut blamed = FunctionError::new(error.to_string().trim_start_matches(": "));
    if let Some([Step::Attr(name), rest @ ..]) = error.path.as_deref() {
        let position = signature.parameters.iter().position(|parameter| parameter.name == *name);
        blamed.argument = position.or_else(|| Some(signature.parameters.len() + rest.first()?.position()?));
    }
    blamed
}
