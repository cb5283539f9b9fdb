//! `[…]` and `{…}`.

use std::collections::HashMap;

use planproof_model::convert::convert;
use planproof_model::{GoQuoted, Kind, Marks, Text, Type, Value};

use super::{ANYTHING, Evaluator};
use crate::syntax::{Expr, Traversal};

impl Evaluator<'_> {
    pub(super) fn tuple(&mut self, items: &[Expr]) -> Value {
        let mut weight = 0;
        Value::tuple(items.iter().map(|item| self.weighed_value(item, &mut weight)))
    }

    /// The value of one of several expressions. Once they weigh too much together, the rest are not computed.
    pub(super) fn weighed_value(&mut self, expr: &Expr, weight_so_far: &mut u64) -> Value {
        // What is last is weighed with the whole, so that a function can still be given one very large value.
        self.allows_weight(*weight_so_far, expr.span());
        let value = self.value(expr);
        *weight_so_far = weight_so_far.saturating_add(value.weight());
        value
    }

    pub(super) fn object(&mut self, items: &[(Expr, Expr)], unique_keys: bool) -> Value {
        let mut attributes = Vec::with_capacity(items.len());
        let (mut marks, mut weight) = (Marks::NONE, 0);
        let mut seen = unique_keys.then(HashMap::new);
        for (key, value) in items {
            let name = self.object_key(key, value, &mut marks, &mut weight);
            let value = self.weighed_value(value, &mut weight);
            let Some(name) = name else { continue };
            if let Some(first) = seen.as_mut().and_then(|seen| seen.insert(name.clone(), key.span())) {
                let (name, place) = (shown_key(&name, marks), first.extent());
                let detail = format!("An attribute named {name} was already defined at {place}.");
                self.fail(key.span(), "Duplicate object attribute", detail);
            }
            attributes.push((name, value));
        }
        if attributes.len() == items.len() { Value::object(attributes).marked(marks) } else { ANYTHING }
    }

    /// `None` if the key is unknown or wrong. For a null one, Terraform points at its `value`.
    fn object_key(&mut self, expr: &Expr, value: &Expr, marks: &mut Marks, weight: &mut u64) -> Option<Text> {
        let errors = self.errors.len();
        let key = self.weighed_value(expr, weight);
        *marks |= key.marks();
        match convert(&key, &Type::String).as_ref().map(Value::kind) {
            _ if self.errors.len() > errors => return None,
            _ if key.is_null() => self.fail(value.span(), "Null value as key", "Can't use a null value as a key."),
            Ok(Kind::String(name)) => return Some(name.clone()),
            Ok(_) => return None,
            Err(error) => {
                self.fail(expr.span(), "Incorrect key type", format!("Can't use this value as a key: {error}."))
            }
        };
        None
    }

    pub(super) fn bare_key(&mut self, traversal: &Traversal) -> Value {
        if traversal.steps.is_empty() {
            return traversal.root.clone().into();
        }
        let detail = "If this expression is intended to be a reference, wrap it in parentheses. If it's instead \
                      intended as a literal name containing periods, wrap it in quotes to create a string literal.";
        self.fail(&traversal.span, "Ambiguous attribute key", detail)
    }
}

/// A key as a message may show it.
pub(super) fn shown_key(key: &str, marks: Marks) -> String {
    if marks.is_empty() { GoQuoted(key).to_string() } else { crate::secrecy::HIDDEN.to_owned() }
}
