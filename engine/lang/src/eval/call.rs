//! Function calls: finding the function, gathering the arguments, and wording what goes wrong.

use planproof_model::provider::FunctionError;
use planproof_model::{Diagnostic, Dialect, Span, Type, Value};

use super::signature::{Signature, call_by_signature};
use super::{ANYTHING, Evaluator, quoting};
use crate::suggest::did_you_mean;
use crate::syntax::Expr;
use crate::syntax::form::{Call, Callee};
use crate::{Scope, functions};

/// A call's arguments, before any but the one with `...` is evaluated.
pub(super) struct Arguments<'e> {
    pub written: &'e [Expr],
    /// The elements of the argument with `...`.
    pub expanded: Vec<Value>,
}

impl Arguments<'_> {
    pub fn len(&self) -> usize {
        self.written.len() + self.expanded.len()
    }
}

/// A call that is being evaluated.
#[derive(Clone, Copy)]
pub(super) struct Site<'e> {
    pub call: &'e Call,
    pub span: &'e Span,
    pub scope: &'e dyn Scope,
}

impl Site<'_> {
    fn argument_span(&self, position: usize) -> Span {
        match self.call.arguments.split_last() {
            Some((last, written)) if self.call.expands && position >= written.len() => last.span().clone(),
            _ => self.call.arguments.get(position).map_or_else(|| self.span.clone(), quoting::opening),
        }
    }
}

impl Evaluator<'_> {
    pub(super) fn call(&mut self, call: &Call, span: &Span) -> Value {
        let Some(scope) = self.scope else {
            return self.fail(span, "Function calls not allowed", "Functions may not be called here.");
        };
        let site = Site { call, span, scope };
        let result = match &call.callee {
            Callee::Unknown => return self.unknown_function(call),
            Callee::Builtin(function) => self.eager_call(site, *function, |evaluator, arguments| {
                evaluator.check_file_access(&call.name, function.reads_files())?;
                evaluator.spend_on_arguments(function, &arguments, span);
                function.call_converted(as_in_dialect(site, arguments), scope.host())
            }),
            Callee::Provider { provider, function } => self.provider_call(site, provider, function),
            Callee::Try => self.try_each(site),
            Callee::Can => self.can(site),
            Callee::Convert => self.convert(site),
            Callee::TemplateFile(last) => self.template_file(site, last),
            Callee::TemplateString(last) => self.template_string(site, last),
        };
        result.unwrap_or(ANYTHING)
    }

    pub(super) fn bind_provider_functions(&mut self, expr: &Expr) {
        let Some(scope) = self.scope else { return };
        expr.each_call(|call| {
            if let Callee::Provider { provider, function } = &call.callee
                && let Err(error) = scope.provider_function(provider, function)
            {
                self.fail_for_good(error, &call.name_span);
            }
        });
    }

    fn provider_call(&mut self, site: Site<'_>, provider: &str, name: &str) -> Option<Value> {
        let function = site.scope.provider_function(provider, name);
        let function = function.map_err(|error| self.errors.push(error.at(&site.call.name_span))).ok()?;
        self.eager_call(site, &*function, |evaluator, arguments| {
            arguments.iter().for_each(|argument| evaluator.spend_on_reading(argument, site.span));
            if let ("encode_tfvars", [value]) = (name, &arguments[..])
                && matches!(value.ty(), Type::Map(_))
                && !site.span.dialect().rules().encodes_maps_as_tfvars
            {
                return Err(FunctionError::in_argument(0, "invalid input: must be an object"));
            }
            call_by_signature(&function, &arguments, |suited| site.scope.call_provider_function(provider, name, suited))
        })
    }

    /// Calls a function that wants all of its arguments evaluated. `None` means that the result cannot be told.
    pub(super) fn eager_call(
        &mut self,
        site: Site<'_>,
        signature: &dyn Signature,
        function: impl FnOnce(&mut Self, Vec<Value>) -> Result<Value, FunctionError>,
    ) -> Option<Value> {
        let arguments = self.arguments(site, Some(signature))?;
        let errors = self.errors.len();
        let (mut values, mut weight) = (Vec::with_capacity(arguments.len()), 0);
        for position in 0..arguments.len() {
            let value = match arguments.written.get(position) {
                Some(expr) => self.weighed_value(expr, &mut weight),
                None => arguments.expanded[position - arguments.written.len()].clone(),
            };
            // Every argument that does not convert is reported, whatever is wrong with the others.
            values.extend(self.report(site, Some(signature), signature.converted(position, value)));
        }
        if self.errors.len() > errors || self.budget.is_exhausted() {
            return None;
        }
        let outcome = function(self, values);
        self.report(site, Some(signature), outcome)
    }

    /// The arguments, if their number is known and suits the signature.
    pub(super) fn arguments<'e>(&mut self, site: Site<'e>, signature: Option<&dyn Signature>) -> Option<Arguments<'e>> {
        let arguments = match site.call.arguments.split_last() {
            Some((last, written)) if site.call.expands => Arguments { written, expanded: self.expand(last)? },
            _ => Arguments { written: &site.call.arguments, expanded: Vec::new() },
        };
        let Some(signature) = signature else { return Some(arguments) };
        let (name, given, required) = (&site.call.name, arguments.len(), signature.required());
        if given < required {
            let at_least = if signature.is_variadic() { " at least" } else { "" };
            let missing = signature.parameter_name(given);
            let detail =
                format!("Function {name:?} expects{at_least} {required} argument(s). Missing value for {missing:?}.");
            let end = site.span.range().end;
            self.fail(
                &Span::new(site.span.file(), end.saturating_sub(1)..end),
                "Not enough function arguments",
                detail,
            );
            return None;
        }
        if given > required && !signature.is_variadic() {
            let detail = format!("Function {name:?} expects only {required} argument(s).");
            self.fail(&site.argument_span(required), "Too many function arguments", detail);
            return None;
        }
        Some(arguments)
    }

    /// The value of the argument at `position`, unless it has errors.
    pub(super) fn argument(&mut self, arguments: &Arguments<'_>, position: usize) -> Option<Value> {
        let errors = self.errors.len();
        let value = match arguments.written.get(position) {
            Some(expr) => self.value(expr),
            None => arguments.expanded[position - arguments.written.len()].clone(),
        };
        (self.errors.len() == errors).then_some(value)
    }

    fn expand(&mut self, expr: &Expr) -> Option<Vec<Value>> {
        let errors = self.errors.len();
        let value = self.value(expr);
        let requirement = match (value.elements(), value.ty()) {
            _ if self.errors.len() > errors => return None,
            (Some(items), _) => return Some(items.iter().map(|item| item.clone().marked(value.marks())).collect()),
            (None, Type::Dynamic | Type::Tuple(_) | Type::List(_) | Type::Set(_)) if value.is_unknown() => return None,
            (None, Type::Dynamic | Type::Tuple(_) | Type::List(_) | Type::Set(_)) => "not be null",
            (None, _) => "be of a tuple, list, or set type",
        };
        let detail = format!("The expanding argument (indicated by ...) must {requirement}.");
        self.fail(expr.span(), "Invalid expanding argument value", detail);
        None
    }

    /// The result of a call, with its error reported if it has none.
    pub(super) fn report(
        &mut self,
        site: Site<'_>,
        signature: Option<&dyn Signature>,
        outcome: Result<Value, FunctionError>,
    ) -> Option<Value> {
        let FunctionError { message, argument, .. } = match outcome {
            Ok(result) => return Some(result),
            Err(error) => error,
        };
        match signature.zip(argument).filter(|(signature, at)| *at < signature.required() || signature.is_variadic()) {
            Some((signature, position)) => {
                let parameter = signature.parameter_name(position.min(signature.required()));
                let detail = format!("Invalid value for {parameter:?} parameter: {message}.");
                self.fail(&site.argument_span(position), "Invalid function argument", detail)
            }
            None => {
                let detail = format!("Call to function {:?} failed: {message}.", site.call.name);
                self.fail(&quoting::call_opening(site.span), "Error in function call", detail)
            }
        };
        None
    }

    fn unknown_function(&mut self, call: &Call) -> Value {
        let name = call.name.as_str();
        let detail = match name.split_once("::") {
            None => {
                let dialect = call.name_span.dialect();
                let detail =
                    format!("There is no function named {name:?}.{}", did_you_mean(name, functions::names(dialect)));
                let mut error = Diagnostic::error("Call to unknown function", detail);
                error.help.extend(functions::owner(name, dialect).map(Dialect::advice));
                self.keep_error(error, &call.name_span);
                return ANYTHING;
            }
            Some(("provider", _)) => {
                "The function call must include the provider name after the \"provider::\" prefix.".to_owned()
            }
            Some((namespace, _)) => format!(
                "The function namespace {namespace:?} is not valid. Provider function calls must use the \
                 \"provider::\" namespace prefix."
            ),
        };
        self.fail(&call.name_span, "Unknown provider function", detail)
    }
}

/// The arguments that make a built-in function answer as the dialect's own does.
fn as_in_dialect(site: Site<'_>, mut arguments: Vec<Value>) -> Vec<Value> {
    let (name, rules) = (site.call.name.trim_start_matches("core::"), site.span.dialect().rules());
    if rules.unmarking_functions.contains(&name) {
        arguments.iter_mut().take(2).filter(|it| it.is_unknown()).for_each(|it| *it = it.unmarked());
    }
    if let (true, "fileset", [_, pattern]) = (rules.globs_negate_with_bang, name, &mut arguments[..])
        && let Some(text) = pattern.as_str()
    {
        let pieces: Vec<_> = text.split("\\[").map(|piece| piece.replace("[!", "[^")).collect();
        *pattern = Value::from(pieces.join("\\[")).marked(pattern.marks());
    }
    arguments
}
