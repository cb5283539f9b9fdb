//! The ways to read an expression without evaluating it.

use planproof_model::{Kind, Value};

use super::Expr;
use super::form::Form;
use crate::Traversal;

impl Expr {
    /// The expression that a JSON string spells, if it spells one. Any other expression is itself.
    pub fn as_native(&self) -> &Self {
        match self.form() {
            Form::JsonString(string) => string.expression(self.span()).unwrap_or(self),
            _ => self,
        }
    }

    /// The word, if the expression is a single one.
    pub fn as_keyword(&self) -> Option<&str> {
        match self.as_native().form() {
            Form::Literal(value) => match value.kind() {
                Kind::Null => Some("null"),
                Kind::Bool(flag) => Some(if flag { "true" } else { "false" }),
                _ => None,
            },
            _ => self.as_traversal().filter(|traversal| traversal.steps.is_empty()).map(|word| word.root.as_str()),
        }
    }

    /// The traversal, if the expression is nothing more.
    pub fn as_traversal(&self) -> Option<&Traversal> {
        match self.as_native().form() {
            Form::Variable(variable) => Some(&variable.traversal),
            Form::BareKey(traversal) => Some(traversal),
            _ => None,
        }
    }

    /// The value, if the expression is a literal: null, a bool, a number or a string that holds no expression.
    pub fn as_literal(&self) -> Option<&Value> {
        match self.form() {
            Form::Literal(value) => Some(value),
            Form::JsonString(string) if self.constant().is_some() => Some(&string.text),
            _ => None,
        }
    }

    /// The text, if the expression is a literal string.
    pub fn as_string(&self) -> Option<&str> {
        self.as_literal()?.as_str()
    }

    /// The items, if the expression is a tuple constructor.
    pub fn as_tuple(&self) -> Option<&[Expr]> {
        match self.form() {
            Form::Tuple(items) => Some(items),
            _ => None,
        }
    }

    /// The keys and values, if the expression is an object constructor.
    pub fn as_object(&self) -> Option<&[(Expr, Expr)]> {
        match self.form() {
            Form::Object { items, .. } => Some(items),
            _ => None,
        }
    }

    /// The function's name and the arguments, if the expression is a call.
    pub fn as_call(&self) -> Option<(&str, &[Expr])> {
        match self.as_native().form() {
            Form::Call(call) => Some((&call.name, &call.arguments)),
            _ => None,
        }
    }
}
