//! An expression, and the forms that it can take.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use planproof_model::{Diagnostic, Dialect, Span, Step, Text, Value};

use crate::functions::{self, Function};
use crate::{Reference, Traversal};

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
    /// Whether it holds a conditional.
    has_branches: bool,
    /// Whether an evaluation has taken long enough for its result to be kept.
    was_costly: AtomicBool,
    /// How many expressions it consists of, itself included.
    parts: u32,
    /// The most binary operators on any way from here to a leaf.
    operator_depth: u8,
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
        let mut has_branches = matches!(form, Form::Conditional(..));
        let mut operator_depth = 0;
        form.each_child(&mut |Self(child)| {
            operator_depth = child.operator_depth.max(operator_depth);
            has_branches |= child.has_branches;
            is_constant &= child.is_constant;
            is_pure &= child.is_pure;
            parts += child.parts;
        });
        operator_depth += u8::from(matches!(form, Form::Binary(..)));
        let (value, was_costly) = Default::default();
        Self(Arc::new(Node {
            form,
            span,
            is_constant,
            value,
            is_pure,
            has_branches,
            was_costly,
            parts,
            operator_depth,
        }))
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

    pub(crate) fn has_branches(&self) -> bool {
        self.0.has_branches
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

    pub(super) fn operator_depth(&self) -> usize {
        self.0.operator_depth.into()
    }

    pub(crate) fn parts(&self) -> usize {
        self.0.parts as usize
    }
}

impl fmt::Debug for Expr {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Expr({})", self.span())
    }
}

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

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Operator {
    Or,
    And,
    Eq,
    NotEq,
    Less,
    LessEq,
    Greater,
    GreaterEq,
    Plus,
    Minus,
    Mul,
    Div,
    Mod,
}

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
    pub fn named(name: &str, dialect: Dialect) -> Self {
        if let Some((provider, function)) = name.strip_prefix("provider::").and_then(|rest| rest.split_once("::")) {
            return Self::Provider { provider: provider.into(), function: function.into() };
        }
        match name.strip_prefix("core::").unwrap_or(name) {
            name if functions::owner(name, dialect).is_some() => Self::Unknown,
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
    pub(super) template: OnceLock<Result<Expr, Diagnostic>>,
    pub(super) expression: OnceLock<Option<Expr>>,
}

impl JsonString {
    pub fn new(text: &str) -> Self {
        Self { text: text.into(), template: OnceLock::new(), expression: OnceLock::new() }
    }

    pub(super) fn as_str(&self) -> &str {
        self.text.as_str().unwrap_or_default()
    }

    pub fn has_sequences(&self) -> bool {
        self.as_str().contains("${") || self.as_str().contains("%{")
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
