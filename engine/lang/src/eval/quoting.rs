//! Errors as Terraform quotes them inside another error, with the places that it gives them.

use planproof_model::{Diagnostic, Span};

use crate::syntax::Expr;
use crate::syntax::form::{AccessKind, Form};

/// The first error, and how many more there are.
pub(crate) fn in_one_line(errors: &[Diagnostic]) -> String {
    let Some((first, others)) = errors.split_first() else { return String::new() };
    let others = if others.is_empty() { String::new() } else { format!(", and {} other diagnostic(s)", others.len()) };
    format!(
        "{}: {}; {}{others}",
        first.span.as_ref().map(Span::extent).unwrap_or_default(),
        first.summary,
        first.detail
    )
}

/// A call's name with its opening parenthesis.
pub(super) fn call_opening(call: &Span) -> Span {
    first_bytes(call, call.text().find('(').map_or(0, |at| at + 1))
}

/// The token at which Terraform points to blame a whole expression.
pub(super) fn opening(expr: &Expr) -> Span {
    let span = expr.span();
    match expr.form() {
        Form::Call(_) => call_opening(span),
        Form::For(for_) if span.text().starts_with('%') => opening(&for_.collection),
        Form::Tuple(_) | Form::Object { .. } | Form::For(_) | Form::Negate(_) | Form::Not(_) => first_bytes(span, 1),
        Form::Binary(first, ..) | Form::Conditional(first, ..) | Form::Join(first) => opening(first),
        Form::Wrapped(inner) if span.text().starts_with('(') => opening(inner),
        Form::Template(parts) => parts.first().map_or_else(|| span.clone(), opening),
        Form::Literal(_) if span.text() == "\"\"" => Span::new(span.file(), span.range().end..span.range().end),
        Form::Literal(_) if span.text().len() > 2 && span.text().starts_with('"') => {
            Span::new(span.file(), span.range().start + 1..span.range().end - 1)
        }
        Form::Access(_, steps) => match steps.last() {
            Some(step) if matches!(step.kind, AccessKind::Computed(_)) => first_bytes(&step.span, 1),
            Some(step) if matches!(step.kind, AccessKind::Splat(_)) => step.span.clone(),
            _ => span.clone(),
        },
        _ => span.clone(),
    }
}

fn first_bytes(span: &Span, count: usize) -> Span {
    Span::new(span.file(), span.range().start..span.range().start + count)
}
