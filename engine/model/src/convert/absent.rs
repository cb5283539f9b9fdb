//! Converts nulls and unknowns, which have a type but nothing inside.

use super::types::members;
use super::unify;
use crate::{Type, Value};

pub(super) fn convert(value: &Value, wanted: &Type) -> Value {
    let ty = filled_in(value.ty(), wanted);
    if value.is_null() {
        return Value::null(ty);
    }
    let source = value.range();
    let (min_length, max_length) = match value.ty() {
        Type::Tuple(items) => (items.len(), Some(items.len())),
        Type::Object(object) => (object.attributes().len(), Some(object.attributes().len())),
        _ => (source.min_length, source.max_length),
    };
    Value::unknown(ty).refined(|refinement| {
        refinement.not_null = source.not_null;
        if wanted.element().is_some() {
            // Elements may turn out to be equal, and then a set keeps one.
            refinement.min_length = if matches!(wanted, Type::Set(_)) { min_length.min(1) } else { min_length };
            refinement.max_length = max_length;
        }
    })
}

/// `wanted`, with what it leaves open taken from `given`.
fn filled_in(given: &Type, wanted: &Type) -> Type {
    let element = |wanted| match given.element() {
        Some(element) => filled_in(element, wanted),
        None => filled_in(&unify(&members(given)).unwrap_or_default(), wanted),
    };
    match (given, wanted) {
        (_, Type::Dynamic) => given.clone(),
        _ if *given == Type::Dynamic || !wanted.has_dynamic() => wanted.without_optional(),
        (_, Type::List(wanted)) => Type::list(element(wanted)),
        (_, Type::Set(wanted)) => Type::set(element(wanted)),
        (_, Type::Map(wanted)) => Type::map(element(wanted)),
        (Type::Tuple(given), Type::Tuple(wanted)) if given.len() == wanted.len() => {
            Type::tuple(given.iter().zip(&**wanted).map(|(given, wanted)| filled_in(given, wanted)))
        }
        (_, Type::Object(wanted)) => Type::object(wanted.attributes().iter().map(|(name, wanted)| {
            let given = given.element().or_else(|| given.as_object()?.get(name));
            (name.clone(), filled_in(given.unwrap_or(&Type::Dynamic), wanted))
        })),
        _ => wanted.without_optional(),
    }
}
