//! Strings with interpolations and directives.

use planproof_model::convert::convert;
use planproof_model::{Marks, Span, Type, Value};

use super::{ANYTHING, Evaluator};
use crate::functions::unknown_with_prefix;
use crate::syntax::Expr;
use crate::syntax::form::JsonString;

/// Terraform remembers no more than this of the start of an unknown template.
const MAX_PREFIX_BYTES: usize = 128;

impl Evaluator<'_> {
    pub(super) fn template(&mut self, parts: &[Expr], span: &Span) -> Value {
        let errors = self.errors.len();
        let (mut text, mut marks, mut is_known) = (String::new(), Marks::NONE, true);
        for part in parts {
            let value = self.value(part);
            marks |= value.marks();
            is_known &= !value.is_unknown();
            if let Some(piece) = self.interpolated(value, part.span()).as_ref().and_then(Value::as_str)
                && is_known
                && self.errors.len() == errors
                && self.allows_length(text.len() + piece.len(), span)
            {
                text.push_str(piece);
            }
        }
        let result = match (is_known, self.errors.len() == errors) {
            (true, _) => text.into(),
            (false, true) => unknown_with_prefix(&text[..text.floor_char_boundary(MAX_PREFIX_BYTES)]),
            (false, false) => unknown_with_prefix(""),
        };
        result.marked(marks)
    }

    /// The value as a string, unless it is unknown or cannot be one.
    fn interpolated(&mut self, value: Value, span: &Span) -> Option<Value> {
        if value.as_str().is_some() || value.is_unknown() {
            return Some(value);
        }
        let detail = match convert(&value, &Type::String) {
            _ if value.is_null() => {
                "The expression result is null. Cannot include a null value in a string template.".to_owned()
            }
            Ok(string) => return Some(string),
            Err(error) => format!("Cannot include the given value in a string template: {error}."),
        };
        self.fail(span, "Invalid template interpolation value", detail);
        None
    }

    pub(super) fn join(&mut self, strings: &Expr) -> Value {
        let strings_span = strings.span();
        let strings = self.value(strings);
        let Some(items) = strings.elements() else { return Value::unknown(Type::String) };
        if !strings.is_wholly_known() {
            return Value::unknown(Type::String).marked(strings.marks());
        }
        let texts = items.iter().filter_map(Value::as_str);
        if !self.allows_length(texts.clone().map(str::len).sum(), strings_span) {
            return ANYTHING;
        }
        Value::from(texts.collect::<String>()).marked(strings.deep_marks())
    }

    pub(super) fn json_string(&mut self, string: &JsonString, span: &Span) -> Value {
        match self.scope.and_then(|_| string.template(span)) {
            None => string.text.clone(),
            Some(Ok(template)) => self.value(template),
            Some(Err(error)) => self.fail_for_good(error.clone(), span),
        }
    }
}
