//! Reads JSON values as bodies and blocks.

use planproof_model::{Diagnostics, Span};

use super::Report;
use crate::Expr;
use crate::syntax::form::Form;
use crate::syntax::{Attribute, Block, Body, Label};

/// Whether this is a JSON property, and so may stand for blocks.
pub(crate) fn is_json(attribute: &Attribute) -> bool {
    attribute.span.file().name().ends_with(".json")
}

/// The text of a plain string in native syntax. In JSON, quotes say nothing about what they hold.
pub(crate) fn quoted(expr: &Expr) -> Option<&str> {
    expr.as_string().filter(|_| json_text(expr).is_none())
}

fn json_text(expr: &Expr) -> Option<&str> {
    match expr.form() {
        Form::JsonString(string) => string.text.as_str(),
        _ => None,
    }
}

/// The body that an object, or an array of objects, spells.
pub(crate) fn json_body(value: &Expr, diagnostics: &mut Diagnostics) -> Body {
    let attribute = |(name, expr): (Label, &Expr)| {
        let span = Span::new(name.span.file(), name.span.range().start..expr.span().range().end);
        Attribute { name: name.text, expr: expr.clone(), name_span: name.span, span }
    };
    let properties = properties(value, "to define arguments and child blocks", diagnostics);
    let mut body = Body::empty(value.span().clone());
    body.attributes = properties.into_iter().filter(|(name, _)| name.text != "//").map(attribute).collect();
    body
}

/// The blocks that a property spells: one level of objects for each label, and then the bodies.
pub(crate) fn json_blocks(property: &Attribute, labels: &[&str], diagnostics: &mut Diagnostics) -> Vec<Block> {
    let type_name = &property.name;
    let mut labelled = vec![(Vec::new(), &property.expr)];
    for label in labels {
        for (taken, value) in std::mem::take(&mut labelled) {
            let found = properties(value, &format!("to specify {label} labels for this block"), diagnostics);
            if found.is_empty() {
                let detail = format!(
                    "At least one object property is required, whose name represents the {type_name} block's {label}."
                );
                diagnostics.error(value.span(), "Missing block label", detail);
            }
            labelled.extend(found.into_iter().map(|(next, inner)| ([&taken[..], &[next]].concat(), inner)));
        }
    }
    let mut blocks = Vec::new();
    for (labels, value) in labelled {
        let span = labels.last().map_or(&property.name_span, |label| &label.span);
        if value.as_object().is_none() && value.as_tuple().is_none() && !one_or_many(value).is_empty() {
            let detail = format!(
                "Either a JSON object or a JSON array is required, representing the contents of one or more \
                 {type_name:?} blocks."
            );
            diagnostics.error(value.span(), "Incorrect JSON value type", detail);
            continue;
        }
        blocks.extend(one_or_many(value).iter().map(|body| Block {
            type_name: type_name.clone(),
            labels: labels.clone(),
            body: json_body(body, diagnostics),
            type_span: property.name_span.clone(),
            span: span.clone(),
        }));
    }
    blocks
}

fn properties<'a>(value: &'a Expr, purpose: &str, diagnostics: &mut Diagnostics) -> Vec<(Label, &'a Expr)> {
    let name = |key: &Expr| Label { text: json_text(key).unwrap_or_default().into(), span: key.span().clone() };
    let mut properties = Vec::new();
    for object in one_or_many(value) {
        match object.as_object() {
            Some(items) => properties.extend(items.iter().map(|(key, value)| (name(key), value))),
            None => {
                let detail = format!("Either a JSON object or JSON array of objects is required here, {purpose}.");
                diagnostics.error(object.span(), "Incorrect JSON value type", detail);
            }
        }
    }
    properties
}

fn one_or_many(value: &Expr) -> &[Expr] {
    if value.as_literal().is_some_and(|literal| literal.is_null()) {
        return &[];
    }
    value.as_tuple().unwrap_or(std::slice::from_ref(value))
}
