//! Gives expressions their values.
//!
//! A part that fails still yields a value, usually an unknown one, and evaluation goes on. That lets all mistakes be
//! reported together, and lets a conditional take its type from a branch whose errors it then drops.

mod access;
mod budget;
mod call;
mod conditional;
mod constructors;
mod for_loop;
mod index;
mod operators;
mod quoting;
mod reuse;
mod signature;
mod special_forms;
mod template;
mod template_functions;

use planproof_model::{Diagnostic, Diagnostics, Span, Step, Text, Type, Value};
pub(crate) use quoting::in_one_line;

use crate::syntax::Expr;
use crate::syntax::form::Form;
use crate::{Scope, TypeConstraint};

/// The value of an expression.
pub fn evaluate(expr: &Expr, scope: &dyn Scope) -> Result<Value, Diagnostics> {
    evaluate_with(expr, scope, &[])
}

/// Like [`evaluate`], where some names stand for the given values. Of two with one name, the later wins.
pub fn evaluate_with(expr: &Expr, scope: &dyn Scope, names: &[(&str, Value)]) -> Result<Value, Diagnostics> {
    if let Some(value) = expr.as_literal() {
        return Ok(value.clone());
    }
    let bound = names.iter().map(|(name, value)| (Text::from(*name), value.clone())).collect();
    Evaluator { scope: Some(scope), bound, ..Evaluator::default() }.run(expr)
}

/// The value of an expression in a place that allows neither references nor calls.
///
/// ```
/// use planproof_lang::{evaluate_constant, syntax::parse_expression};
/// use planproof_model::SourceFile;
///
/// let expr = parse_expression(&SourceFile::new("example", r#""${0.1 + 0.2} of ${[3, 4][1]}""#)).unwrap();
/// assert_eq!(evaluate_constant(&expr).unwrap(), "0.3 of 4".into());
/// ```
pub fn evaluate_constant(expr: &Expr) -> Result<Value, Diagnostics> {
    Evaluator::default().run(expr)
}

/// Reads a type expression.
///
/// ```
/// use planproof_lang::{syntax::parse_expression, type_constraint};
/// use planproof_model::{SourceFile, Value};
///
/// let expr = parse_expression(&SourceFile::new("type", "object({ port = optional(number, 80) })")).unwrap();
/// let converted = type_constraint(&expr).unwrap().convert(&Value::object::<&str>([])).unwrap();
/// assert_eq!(converted.get("port"), Some(&80.into()));
/// ```
pub fn type_constraint(expr: &Expr) -> Result<TypeConstraint, Diagnostics> {
    crate::type_constraint::read(expr, evaluate_constant)
}

/// The part of a value that literal steps lead to, as in an expression.
pub fn traverse(value: &Value, steps: &[Step]) -> Result<Value, Diagnostic> {
    steps.iter().try_fold(value.clone(), |value, step| match step {
        Step::Attr(name) => index::attribute(&value, name),
        Step::Index(key) => index::index(&value, key),
    })
}

/// Stands in for a value that cannot be had.
const ANYTHING: Value = Value::unknown(Type::Dynamic);

#[derive(Default)]
struct Evaluator<'a> {
    /// Absent where references and calls are not allowed.
    scope: Option<&'a dyn Scope>,
    /// The names that `for` binds, innermost last.
    bound: Vec<(Text, Value)>,
    /// Present inside `templatefile` or `templatestring`.
    rendering: Option<template_functions::Rendering>,
    /// Errors that `try`, `can`, a conditional or a logical operator may yet drop.
    errors: Vec<Diagnostic>,
    /// Errors that nothing drops: bad references, and limits.
    fatal: Vec<Diagnostic>,
    budget: budget::Budget,
    is_in_constant: bool,
    /// Each condition that has decided a result, with its value, if the scope wants to know.
    branches: Vec<(Span, bool)>,
}

impl Evaluator<'_> {
    fn run(mut self, expr: &Expr) -> Result<Value, Diagnostics> {
        // Once the total is past its limit, nothing more is built.
        self.admit(&Value::default(), expr.span());
        if expr.span().dialect().rules().binds_provider_functions {
            self.bind_provider_functions(expr);
        }
        let value = self.value(expr);
        self.admit(&value, expr.span());
        if let Some(observe) = self.branch_observer() {
            self.branches.iter().for_each(|(condition, choice)| observe(condition, *choice));
        }
        let mut errors = if self.fatal.is_empty() { self.errors } else { self.fatal };
        errors.dedup();
        if errors.is_empty() { Ok(value) } else { Err(errors.into()) }
    }

    fn branch_observer(&self) -> Option<&crate::BranchObserver> {
        self.scope?.branch_observer()
    }

    fn value(&mut self, expr: &Expr) -> Value {
        if let Form::Literal(value) = expr.form() {
            return value.clone();
        }
        self.spend_steps(1, expr.span());
        if self.budget.is_exhausted() { ANYTHING } else { self.reused_or_computed(expr) }
    }

    fn compute(&mut self, expr: &Expr) -> Value {
        let span = expr.span();
        let built = match expr.form() {
            Form::Literal(value) => return value.clone(),
            Form::Variable(variable) => return self.variable(variable),
            Form::Access(source, steps) => return self.access(source, steps),
            Form::Wrapped(inner) => return self.value(inner),
            Form::BareKey(traversal) => return self.bare_key(traversal),
            Form::JsonString(string) => return self.json_string(string, span),
            Form::Negate(operand) => return self.negate(operand, span),
            Form::Not(operand) => return self.not(operand, span),
            Form::Binary(left, operator, right) => self.binary(left, *operator, right, span),
            Form::Conditional(condition, yes, no) => return self.conditional(condition, yes, no),
            Form::Tuple(items) => self.tuple(items),
            Form::Object { items, unique_keys } => self.object(items, *unique_keys),
            Form::Template(parts) => self.template(parts, span),
            Form::Join(strings) => self.join(strings),
            Form::For(for_) => self.for_loop(for_, span),
            Form::Call(call) => self.call(call, span),
        };
        self.within_limits(built, span)
    }

    /// The value with the errors that it gave, which are the caller's to keep or drop.
    fn attempt(&mut self, expr: &Expr) -> (Value, Vec<Diagnostic>) {
        let earlier = self.errors.len();
        let value = self.value(expr);
        (value, if self.errors.len() == earlier { Vec::new() } else { self.errors.split_off(earlier) })
    }

    fn fail(&mut self, span: &Span, summary: &str, detail: impl Into<String>) -> Value {
        self.keep_error(Diagnostic::error(summary, detail), span);
        ANYTHING
    }

    /// Keeps a loop from reporting one mistake for each of a million elements.
    fn cap_errors(&mut self, before_loop: usize) {
        self.errors.truncate(before_loop + MAX_REPEATED_ERRORS);
    }

    fn fail_for_good(&mut self, mut error: Diagnostic, span: &Span) -> Value {
        error.span.get_or_insert_with(|| span.clone());
        if self.fatal.len() < MAX_REPEATED_ERRORS && !self.fatal.contains(&error) {
            self.fatal.push(error);
        }
        ANYTHING
    }
}

const MAX_REPEATED_ERRORS: usize = 100;
