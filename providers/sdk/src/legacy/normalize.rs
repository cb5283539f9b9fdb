//! What SDKv2 does to make a flat map's result look like what Terraform sent.

use planproof_model::schema::{Block, Member};
use planproof_model::{Kind, Type, Value};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Phase {
    /// Planning or reading.
    Plan,
    Apply,
}

/// Restores in `result` the nulls, empty values and unknowns of `sent` that the flat map lost.
pub(super) fn restore(result: &Value, sent: &Value, phase: Phase) -> Value {
    let is_apply = phase == Phase::Apply;
    let is_empty =
        |value: &Value| value.ty().element().is_some() && value.children().next().is_none() && !value.is_unknown();
    let takes_sent = match sent.kind() {
        Kind::Unknown => result.is_null() && !is_apply,
        _ if is_apply && is_empty(sent) && is_empty(result) => true,
        _ if result.is_unknown() => false,
        Kind::String(text) => result.is_null() && text.is_empty(),
        // Whatever the provider did to a set, the planned one is stored.
        Kind::Set(_) => is_apply && sent.is_wholly_known(),
        Kind::Map(_) => is_apply && result.is_null() && sent.is_wholly_known(),
        Kind::List(items) => !is_apply && result.is_null() && items.iter().all(Value::is_unknown),
        _ => false,
    };
    match (sent.kind(), result.kind()) {
        _ if takes_sent => sent.clone(),
        (Kind::Object(_), Kind::Null) => {
            sent.map_children(|_, part| restore(&Value::null(part.ty().clone()), part, phase))
        }
        (Kind::List(before), Kind::List(after)) if before.len() != after.len() => result.clone(),
        (Kind::Object(_) | Kind::List(_) | Kind::Map(_), _) => {
            result.map_children(|step, part| match sent.at(&[step]) {
                Some(given) if part.is_unknown() && !given.is_null() && matches!(sent.ty(), Type::Map(_)) => {
                    given.clone()
                }
                Some(given) => restore(part, given, phase),
                None => part.clone(),
            })
        }
        _ => result.clone(),
    }
}

/// Whether SDKv2 cannot tell two values apart.
pub(super) fn are_equivalent(a: &Value, b: &Value) -> bool {
    let covers = |a: &[Value], b: &[Value]| a.iter().all(|a| b.iter().any(|b| are_equivalent(a, b)));
    match (a.kind(), b.kind()) {
        _ if a == b => true,
        (Kind::Unknown, _) | (_, Kind::Unknown) => a.is_unknown() == b.is_unknown(),
        _ if is_zero(a) || is_zero(b) => is_zero(a) == is_zero(b),
        (Kind::Number(a), Kind::Number(b)) => !a.is_integer() && !b.is_integer() && a.to_f64() == b.to_f64(),
        (Kind::Set(a), Kind::Set(b)) => a.len() == b.len() && covers(a, b) && covers(b, a),
        (Kind::List(a), Kind::List(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| are_equivalent(a, b)),
        (Kind::Map(a), Kind::Map(b)) | (Kind::Object(a), Kind::Object(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.0 == b.0 && are_equivalent(&a.1, &b.1))
        }
        _ => false,
    }
}

fn is_zero(value: &Value) -> bool {
    match value.kind() {
        Kind::Unknown => false,
        Kind::Bool(flag) => !flag,
        Kind::Number(number) => number.as_i64() == Some(0),
        Kind::String(text) => text.is_empty(),
        _ => value.children().next().is_none(),
    }
}

/// Makes each computed attribute that is null unknown, as on creation.
pub(super) fn with_unknowns(block: &Block, object: &Value) -> Value {
    object.map_children(|step, value| match step.name().and_then(|name| block.get(name)) {
        Some(Member::Attribute(attribute)) if attribute.computed && value.is_null() => {
            Value::unknown(attribute.ty.clone())
        }
        Some(Member::Block(nested)) => nested.map_objects(value, |inner| with_unknowns(&nested.block, inner)),
        _ => value.clone(),
    })
}
