//! The forms that an expression can take.

use std::sync::{Mutex, OnceLock};

use planproof_model::{Diagnostic, Span, Step, Text, Value};

use super::{Expr, Traversal, lower};
use crate::Reference;
use crate::functions::{self, Function};

pub(crate) enum Form {
    Literal(Value),
    Variable(Box<Variable>),
    /// Steps into the value of another expression.
    Access(Expr, Vec<Access>),
    Tuple(Vec<Expr>),
    Object {
        items: Vec<(Expr, Expr)>,
        /// JSON refuses a repeated key, where native syntax keeps the last.
        unique_keys: bool,
    },
    /// An object key without quotes or parentheses, which stands for its own name.
    BareKey(Box<Traversal>),
    /// `(x)` or `"${x}"`: the same value, but no longer a literal, keyword or traversal.
    Wrapped(Expr),
    Template(Vec<Expr>),
    /// A `for` directive: the strings of a `for` expression, joined.
    Join(Expr),
    Negate(Expr),
    Not(Expr),
    Binary(Expr, Operator, Expr),
    Conditional(Expr, Expr, Expr),
    For(Box<For>),
    Call(Box<Call>),
    JsonString(Box<JsonString>),
}

/// A name with the attributes and literal indexes that follow it.
pub(crate) struct Variable {
    pub traversal: Traversal,
    pub step_spans: Vec<Span>,
    reference: OnceLock<Result<Reference, Diagnostic>>,
}

impl Variable {
    pub fn new(traversal: Traversal, step_spans: Vec<Span>) -> Self {
        Self { traversal, step_spans, reference: OnceLock::new() }
    }

    /// What it refers to if nothing nearer binds its name. A type's name, as in `convert(x, string)`, refers to nothing.
    pub fn reference(&self) -> Option<&Result<Reference, Diagnostic>> {
        let Traversal { root, steps, .. } = &self.traversal;
        let is_type = steps.is_empty() && matches!(root.as_str(), "string" | "number" | "bool" | "any");
        (!is_type).then(|| self.reference.get_or_init(|| Reference::parse(&self.traversal)))
    }
}

pub(crate) struct Access {
    pub kind: AccessKind,
    pub span: Span,
}

pub(crate) enum AccessKind {
    Static(Step),
    Computed(Expr),
    /// The steps to take into each element.
    Splat(Vec<Access>),
}

pub(crate) use hcl_edit::expr::BinaryOperator as Operator;

pub(crate) struct For {
    pub key_name: Option<Text>,
    pub value_name: Text,
    pub collection: Expr,
    /// Present if the result is an object.
    pub key: Option<Expr>,
    pub value: Expr,
    pub condition: Option<Expr>,
    pub grouped: bool,
}

pub(crate) struct Call {
    pub name: Text,
    pub callee: Callee,
    pub arguments: Vec<Expr>,
    /// Whether `...` follows the last argument.
    pub expands: bool,
    pub name_span: Span,
}

pub(crate) enum Callee {
    Builtin(&'static Function),
    Try,
    Can,
    Convert,
    TemplateFile(LastTemplate),
    TemplateString(LastTemplate),
    Provider { provider: Text, function: Text },
    Unknown,
}

/// The template that a call parsed last, since the next instance usually wants the same one.
pub(crate) type LastTemplate = Mutex<Option<Expr>>;

impl Callee {
    pub fn named(name: &str) -> Self {
        if let Some((provider, function)) = name.strip_prefix("provider::").and_then(|rest| rest.split_once("::")) {
            return Self::Provider { provider: provider.into(), function: function.into() };
        }
        match name.strip_prefix("core::").unwrap_or(name) {
            "try" => Self::Try,
            "can" => Self::Can,
            "convert" => Self::Convert,
            "templatefile" => Self::TemplateFile(Mutex::default()),
            "templatestring" => Self::TemplateString(Mutex::default()),
            _ => functions::find(name).map_or(Self::Unknown, Self::Builtin),
        }
    }

    /// Whether the result depends on the arguments alone.
    pub fn is_pure(&self) -> bool {
        match self {
            Self::Builtin(function) => function.is_pure(),
            Self::Try | Self::Can | Self::Convert => true,
            _ => false,
        }
    }
}

/// A string in a JSON file. Where it stands decides whether it is plain text, a template or an expression.
pub(crate) struct JsonString {
    pub text: Value,
    template: OnceLock<Result<Expr, Diagnostic>>,
    expression: OnceLock<Option<Expr>>,
}

impl JsonString {
    pub fn new(text: &str) -> Self {
        Self { text: text.into(), template: OnceLock::new(), expression: OnceLock::new() }
    }

    fn as_str(&self) -> &str {
        self.text.as_str().unwrap_or_default()
    }

    pub fn has_sequences(&self) -> bool {
        self.as_str().contains("${") || self.as_str().contains("%{")
    }

    /// `None` if it reads the same as plain text.
    pub fn template(&self, span: &Span) -> Option<&Result<Expr, Diagnostic>> {
        let parse =
            || lower::template(self.as_str(), lower::Origin::JsonString(span)).map_err(|mut errors| errors.remove(0));
        self.template.get().or_else(|| self.has_sequences().then(|| self.template.get_or_init(parse)))
    }

    pub fn expression(&self, span: &Span) -> Option<&Expr> {
        self.expression.get_or_init(|| lower::expression(self.as_str(), lower::Origin::JsonString(span)).ok()).as_ref()
    }
}

impl Form {
    /// Calls `visit` with each expression directly inside this one.
    pub fn each_child<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        match self {
            Self::Literal(_) | Self::Variable(_) | Self::BareKey(_) | Self::JsonString(_) => {}
            Self::Access(source, steps) => {
                visit(source);
                each_key(steps, visit);
            }
            Self::Tuple(items) | Self::Template(items) => items.iter().for_each(visit),
            Self::Object { items, .. } => items.iter().flat_map(|(key, value)| [key, value]).for_each(visit),
            Self::Wrapped(inner) | Self::Join(inner) | Self::Negate(inner) | Self::Not(inner) => visit(inner),
            Self::Binary(left, _, right) => [left, right].into_iter().for_each(visit),
            Self::Conditional(condition, yes, no) => [condition, yes, no].into_iter().for_each(visit),
            Self::For(for_) => [&for_.collection].into_iter().chain(for_.repeated()).for_each(visit),
            Self::Call(call) => call.arguments.iter().for_each(visit),
        }
    }
}

fn each_key<'a>(steps: &'a [Access], visit: &mut impl FnMut(&'a Expr)) {
    for step in steps {
        match &step.kind {
            AccessKind::Static(_) => {}
            AccessKind::Computed(key) => visit(key),
            AccessKind::Splat(inner) => each_key(inner, visit),
        }
    }
}

impl For {
    /// The expressions in which the names are bound.
    pub fn repeated(&self) -> impl Iterator<Item = &Expr> {
        self.key.iter().chain([&self.value]).chain(&self.condition)
    }
}
