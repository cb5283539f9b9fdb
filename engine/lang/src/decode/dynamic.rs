//! `dynamic` blocks.

use planproof_model::convert::convert;
use planproof_model::{Diagnostic, Diagnostics, Kind, Span, Text, Type, Value};

use crate::Expr;
use crate::structure::{Fields, Report, items, traversal};
use crate::syntax::{Block, Body};

/// A well-formed `dynamic` block.
pub(super) struct Dynamic {
    pub for_each: Expr,
    pub iterator: Text,
    /// The one entry of `labels`, for blocks that are keyed.
    pub label: Option<Expr>,
    pub content: Body,
    pub span: Span,
}

impl Dynamic {
    pub fn read(block: Block, label_count: usize, diagnostics: &mut Diagnostics) -> Option<Self> {
        let (name, span) = (block.labels.first()?.text.clone(), block.span.clone());
        let before = diagnostics.len();
        let mut fields = Fields::of(block, diagnostics);
        let for_each = fields.required("for_each");
        let iterator = fields.read("iterator", iterator_name);
        let labels = if label_count > 0 { fields.required("labels") } else { None };
        let mut content = fields.blocks("content", &[]);
        fields.finish();
        if diagnostics.len() > before {
            return None;
        }
        let labels = diagnostics.keep(labels.as_ref().map(items).transpose())?.unwrap_or_default();
        let needs_labels = || format!("Blocks of type {name:?} require {label_count} label(s).");
        let (summary, detail) = match (labels.len().cmp(&label_count), content.len()) {
            (std::cmp::Ordering::Greater, _) => ("Extraneous dynamic block label", needs_labels()),
            (std::cmp::Ordering::Less, _) => ("Insufficient dynamic block labels", needs_labels()),
            (_, 0) => (
                "Missing dynamic content block",
                "A dynamic block must have a nested block of type \"content\" to describe the body of each \
                 generated block."
                    .to_owned(),
            ),
            (_, 1) => {
                let (label, content) = (labels.first().cloned(), content.pop()?.body);
                return Some(Self { for_each: for_each?, iterator: iterator.unwrap_or(name), label, content, span });
            }
            _ => (
                "Extraneous dynamic content block",
                "Only one nested content block is allowed for each dynamic block.".into(),
            ),
        };
        diagnostics.error(&span, summary, detail);
        None
    }

    /// The iterator's value for each element of `for_each`. An unknown collection has one, of unknowns.
    pub fn iterations(&self, collection: &Value) -> Result<Vec<Value>, Diagnostic> {
        let iteration = |key: Value, value: &Value| Value::object([("key", key), ("value", value.clone())]);
        let detail = match (collection.ty(), collection.kind()) {
            (ty, _) if ty.is_primitive() => {
                format!("Cannot use a {ty} value in for_each. An iterable collection is required.")
            }
            (_, Kind::Unknown) => {
                return Ok(vec![iteration(Value::unknown(Type::Dynamic), &Value::unknown(Type::Dynamic))]);
            }
            (_, Kind::Set(all)) => return Ok(all.iter().map(|item| iteration(item.clone(), item)).collect()),
            (_, Kind::List(all) | Kind::Tuple(all)) => {
                return Ok(all.iter().enumerate().map(|(at, item)| iteration(at.into(), item)).collect());
            }
            (_, Kind::Map(all) | Kind::Object(all)) => {
                return Ok(all.iter().map(|(key, item)| iteration(key.clone().into(), item)).collect());
            }
            _ => "Cannot use a null value in for_each.".to_owned(),
        };
        Err(Diagnostic::error("Invalid dynamic for_each value", detail).at(self.for_each.span()))
    }
}

/// The text of a generated block's label.
pub(super) fn label_text(value: &Value, span: &Span) -> Result<Text, Diagnostic> {
    let detail = match convert(value, &Type::String) {
        Err(why) => format!("Cannot use this value as a dynamic block label: {why}."),
        Ok(label) => match label.as_str() {
            Some(text) if label.marks().is_empty() => return Ok(text.into()),
            Some(_) => "This value has dynamic marks that make it unsuitable for use as a block label.".into(),
            None if label.is_null() => "Cannot use a null value as a dynamic block label.".into(),
            None => "This value is not yet known. Dynamic block labels must be immediately-known values.".into(),
        },
    };
    Err(Diagnostic::error("Invalid dynamic block label", detail).at(span))
}

fn iterator_name(expr: &Expr) -> Result<Text, Diagnostic> {
    let name = traversal(expr)?;
    if !name.steps.is_empty() {
        let detail = "Dynamic iterator must be a single variable name.";
        return Err(Diagnostic::error("Invalid dynamic iterator name", detail).at(expr.span()));
    }
    Ok(name.root.clone())
}
