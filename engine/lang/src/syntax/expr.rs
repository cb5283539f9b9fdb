//! An expression, and the ways to read one without evaluating it.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use planproof_model::{Kind, Span, Step, Text, Value};

use super::form::{Form, JsonString};

/// An expression in native or JSON syntax. Cloning one shares it.
#[derive(Clone)]
pub struct Expr(Arc<Node>);

struct Node {
    form: Form,
    span: Span,
    /// Whether every evaluation gives the same value, which is then kept.
    is_constant: bool,
    value: OnceLock<Value>,
    /// Whether the value depends on nothing but the names that it uses.
    is_pure: bool,
    /// Whether an evaluation has taken long enough for its result to be kept.
    was_costly: AtomicBool,
    /// How many expressions it consists of, itself included.
    parts: u32,
}

/// A name followed by attributes and literal indexes: `module.net.subnets["a"]`. It displays as it is written.
#[derive(Clone, Debug, PartialEq)]
pub struct Traversal {
    /// The first name.
    pub root: Text,
    /// What follows it.
    pub steps: Vec<Step>,
    /// Where it is written.
    pub span: Span,
}

impl Expr {
    pub(super) fn new(form: Form, span: Span) -> Self {
        let mut is_pure = match &form {
            Form::Call(call) => call.callee.is_pure(),
            Form::JsonString(string) => !string.has_sequences(),
            _ => true,
        };
        let mut is_constant = is_pure && !matches!(form, Form::Variable(_));
        let mut parts = match &form {
            Form::Variable(variable) => 1 + variable.step_spans.len() as u32,
            Form::Access(_, steps) => 1 + steps.len() as u32,
            _ => 1,
        };
        form.each_child(&mut |Self(child)| {
            is_constant &= child.is_constant;
            is_pure &= child.is_pure;
            parts += child.parts;
        });
        let (value, was_costly) = Default::default();
        Self(Arc::new(Node { form, span, is_constant, value, is_pure, was_costly, parts }))
    }

    /// An expression that gives `value`.
    pub fn literal(value: Value, span: Span) -> Self {
        Self::new(Form::Literal(value), span)
    }

    /// A tuple constructor.
    pub fn tuple(items: Vec<Expr>, span: Span) -> Self {
        Self::new(Form::Tuple(items), span)
    }

    /// An object constructor as JSON has it, where a repeated key is an error.
    pub fn object(items: Vec<(Expr, Expr)>, span: Span) -> Self {
        Self::new(Form::Object { items, unique_keys: true }, span)
    }

    /// A string in a JSON file, with its escapes undone.
    ///
    /// It is a template to [`evaluate`](crate::evaluate), plain text to [`evaluate_constant`](crate::evaluate_constant),
    /// and an expression to [`as_native`](Self::as_native).
    pub fn json_string(text: impl AsRef<str>, span: Span) -> Self {
        Self::new(Form::JsonString(Box::new(JsonString::new(text.as_ref()))), span)
    }

    /// Where it is written.
    pub fn span(&self) -> &Span {
        &self.0.span
    }

    pub(crate) fn form(&self) -> &Form {
        &self.0.form
    }

    /// The place for the value of an expression that always gives the same one.
    pub(crate) fn constant(&self) -> Option<&OnceLock<Value>> {
        self.0.is_constant.then_some(&self.0.value)
    }

    pub(crate) fn is_pure(&self) -> bool {
        self.0.is_pure
    }

    pub(crate) fn was_costly(&self) -> bool {
        self.0.was_costly.load(Ordering::Relaxed)
    }

    pub(crate) fn note_costly(&self) {
        self.0.was_costly.store(true, Ordering::Relaxed);
    }

    /// The same for all clones of one expression.
    pub(crate) fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    pub(crate) fn parts(&self) -> usize {
        self.0.parts as usize
    }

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
            Form::JsonString(string) if self.0.is_constant => Some(&string.text),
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

impl fmt::Debug for Expr {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Expr({})", self.span())
    }
}

impl fmt::Display for Traversal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.root)?;
        self.steps.iter().try_for_each(|step| write!(out, "{step}"))
    }
}
