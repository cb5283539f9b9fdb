//! `try`, `can` and `convert`: functions that take expressions, not values.

use std::fmt::Write;

use planproof_model::convert::{conforms, convert_loosely};
use planproof_model::provider::FunctionError;
use planproof_model::{Type, Value};

use super::call::Site;
use super::{ANYTHING, Evaluator, type_constraint};
use crate::TypeConstraint;
use crate::syntax::Expr;

/// A failed `try` quotes its arguments' errors, which may quote others in turn.
const MAX_QUOTED_ERRORS: usize = 20;
const MAX_QUOTED_LENGTH: usize = 2000;

impl Evaluator<'_> {
    pub(super) fn try_each(&mut self, site: Site<'_>) -> Option<Value> {
        let arguments = self.arguments(site, None)?;
        let earlier = self.errors.len();
        if let Some(value) = (0..arguments.len()).find_map(|position| self.argument(&arguments, position)) {
            self.errors.truncate(earlier);
            // Once it is known it may fail after all, and another argument be chosen.
            return Some(if value.is_wholly_known() { value } else { ANYTHING });
        }
        let mut message = String::from("no expression succeeded:\n");
        for error in self.errors.drain(earlier..).take(MAX_QUOTED_ERRORS) {
            let place = error.span.as_ref().map(|span| format!(" (at {})", span.extent())).unwrap_or_default();
            let _ = writeln!(message, "- {}{place}\n  {:.MAX_QUOTED_LENGTH$}", error.summary, error.detail);
        }
        message.push_str("\nAt least one expression must produce a successful result");
        let message = if arguments.len() == 0 { "at least one argument is required" } else { &message };
        self.report(site, None, Err(FunctionError::new(message)))
    }

    pub(super) fn can(&mut self, site: Site<'_>) -> Option<Value> {
        let arguments = self.arguments(site, Some(&["expression"]))?;
        let earlier = self.errors.len();
        let value = self.argument(&arguments, 0);
        self.errors.truncate(earlier);
        Some(match value {
            Some(value) if !value.is_wholly_known() => Value::unknown(Type::Bool),
            value => value.is_some().into(),
        })
    }

    pub(super) fn convert(&mut self, site: Site<'_>) -> Option<Value> {
        let signature = ["value", "type"];
        let arguments = self.arguments(site, Some(&signature))?;
        let value = self.argument(&arguments, 0);
        let not_a_type = Expr::literal(ANYTHING, site.span.clone());
        let constraint = type_constraint(arguments.written.get(1).unwrap_or(&not_a_type));
        let constraint = constraint.map_err(|errors| self.errors.extend(errors)).ok()?;
        let value = value?;
        self.spend_on_reading(&value, site.span);
        let outcome = converted(&value.unmarked_deep(), &constraint).map(|result| result.marked(value.deep_marks()));
        self.report(site, Some(&signature), outcome)
    }
}

/// Unlike a variable's value, this is converted first and gets its defaults afterwards.
fn converted(value: &Value, constraint: &TypeConstraint) -> Result<Value, FunctionError> {
    if value.is_unknown() {
        return Ok(Value::unknown(constraint.ty.without_optional()));
    }
    let converted =
        convert_loosely(value, &constraint.ty).map_err(|error| FunctionError::in_argument(0, error.message))?;
    let result = constraint.apply_defaults(&converted);
    if !conforms(result.ty(), &constraint.ty) {
        return Err(FunctionError::new(format!("the result, of type {}, does not have the wanted type", result.ty())));
    }
    Ok(result)
}
