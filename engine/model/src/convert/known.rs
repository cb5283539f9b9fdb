//! Converts values that are neither null nor unknown.

use super::types::{can_convert, element_type};
use super::{ConvertError, apply, mismatch, unify};
use crate::{GoQuoted, Kind, Number, ObjectType, Step, Text, Type, Value};

type Result<T> = std::result::Result<T, ConvertError>;

/// The result lacks the value's own marks.
pub(super) fn convert(value: &Value, wanted: &Type) -> Result<Value> {
    match (value.kind(), wanted) {
        (Kind::Bool(flag), Type::String) => Ok(if flag { "true" } else { "false" }.into()),
        (Kind::Number(number), Type::String) => Ok(number.to_string().into()),
        (Kind::String(text), Type::Number) => {
            text.parse::<Number>().map(Value::from).map_err(|error| ConvertError::new(error.to_string()))
        }
        (Kind::String(text), Type::Bool) => to_bool(text),
        (Kind::Tuple(items), Type::Tuple(types)) if items.len() == types.len() => {
            let converted = items.iter().zip(&**types).enumerate().map(|(at, (item, ty))| part(item, ty, || at.into()));
            Ok(Value::tuple(converted.collect::<Result<Vec<_>>>()?))
        }
        (Kind::Set(_), Type::List(_)) if value.length().is_unknown() => {
            Ok(Value::unknown(Type::list(value.ty().element().cloned().unwrap_or_default())))
        }
        (Kind::List(items) | Kind::Set(items) | Kind::Tuple(items), Type::List(element) | Type::Set(element)) => {
            to_sequence(value, items, element, matches!(wanted, Type::List(_)))
        }
        (Kind::Map(entries) | Kind::Object(entries), Type::Map(element)) => to_map(value, entries, element),
        (Kind::Map(_) | Kind::Object(_), Type::Object(object)) => to_object(value, object),
        _ => Err(ConvertError::new(mismatch::describe(value.ty(), wanted))),
    }
}

fn to_bool(text: &str) -> Result<Value> {
    match (text, text.to_ascii_lowercase().as_str()) {
        ("true" | "1", _) => Ok(true.into()),
        ("false" | "0", _) => Ok(false.into()),
        (_, word @ ("true" | "false")) => {
            Err(ConvertError::new(format!("a bool is required; to convert from string, use lowercase \"{word}\"")))
        }
        _ => Err(ConvertError::new("a bool is required")),
    }
}

fn part(value: &Value, wanted: &Type, step: impl FnOnce() -> Step) -> Result<Value> {
    apply(value, wanted).map_err(|error| error.under(step()))
}

/// Terraform rebuilds the nulls in most structures that it converts, and so drops their marks.
pub(super) fn unmark_null(value: Value) -> Value {
    if value.is_null() { value.unmarked() } else { value }
}

fn to_sequence(value: &Value, items: &[Value], wanted: &Type, is_list: bool) -> Result<Value> {
    let is_tuple_to_list = is_list && matches!(value.kind(), Kind::Tuple(_));
    let mut items = elements(value, items.iter(), wanted, is_tuple_to_list, Step::from)?;
    if !is_tuple_to_list {
        items = items.into_iter().map(unmark_null).collect();
    }
    let element = shared_type(value, &items, wanted, "element", if is_list { "list" } else { "set" })?;
    Ok(if is_list { Value::list(element, items) } else { Value::set(element, items) })
}

fn to_map(value: &Value, entries: &[(Text, Value)], wanted: &Type) -> Result<Value> {
    let step = |at: usize| Step::Index(entries[at].0.clone().into());
    let items = elements(value, entries.iter().map(|(_, item)| item), wanted, true, step)?;
    let member = if matches!(value.kind(), Kind::Object(_)) { "attribute" } else { "element" };
    let element = shared_type(value, &items, wanted, member, "map")?;
    Ok(Value::map(element, entries.iter().map(|(key, _)| key.clone()).zip(items)))
}

/// Converts each element of `value`. If that leaves them with several types, `reconcile` unifies those.
fn elements<'a>(
    value: &Value,
    items: impl Iterator<Item = &'a Value>,
    wanted: &Type,
    reconcile: bool,
    step: impl Fn(usize) -> Step,
) -> Result<Vec<Value>> {
    let element = element_type(value.ty(), wanted).ok_or_else(no_common_type)?;
    let items = items.enumerate().map(|(at, item)| part(item, &element, || step(at))).collect::<Result<Vec<_>>>()?;
    if !reconcile || !element.has_dynamic() || items.is_empty() {
        return Ok(items);
    }
    if matches!(value.kind(), Kind::Map(_) | Kind::Object(_)) && matches!(element, Type::Dynamic | Type::Tuple(_)) {
        return Ok(items);
    }
    reconciled(&items, step)
}

fn no_common_type() -> ConvertError {
    ConvertError::new("cannot find a common base type for all elements")
}

pub(super) fn reconciled(items: &[Value], step: impl Fn(usize) -> Step) -> Result<Vec<Value>> {
    let shared = unify(&items.iter().map(|item| item.ty().clone()).collect::<Vec<_>>()).ok_or_else(no_common_type)?;
    items.iter().enumerate().map(|(at, item)| part(item, &shared, || step(at))).collect()
}

/// The one type of the converted elements of `source`.
pub(super) fn shared_type(
    source: &Value,
    items: &[Value],
    wanted: &Type,
    member: &str,
    collection: &str,
) -> Result<Type> {
    if items.is_empty() {
        let own = source.ty().element().filter(|_| *wanted == Type::Dynamic);
        return Ok(own.cloned().unwrap_or_else(|| wanted.without_optional()));
    }
    let mut types = items.iter().map(Value::ty).filter(|ty| **ty != Type::Dynamic);
    let first = types.next().unwrap_or(&Type::Dynamic);
    if types.any(|ty| ty != first) {
        return Err(ConvertError::new(format!("{member} types must all match for conversion to {collection}")));
    }
    Ok(first.clone())
}

fn to_object(value: &Value, wanted: &ObjectType) -> Result<Value> {
    let is_map = matches!(value.kind(), Kind::Map(_));
    let attribute = |name: &Text, ty: &Type| match value.get(name) {
        Some(item) if is_map && !can_convert(item.ty(), ty) => Err(ConvertError::new(format!(
            "map element type is incompatible with attribute {}: {}",
            GoQuoted(name),
            mismatch::describe(item.ty(), ty)
        ))),
        Some(item) if is_map => part(item, ty, || Step::Index(name.clone().into())).map(unmark_null),
        Some(item) => part(item, ty, || Step::Attr(name.clone())).map(unmark_null),
        // Here Terraform leaves the optional attributes in the type of the null.
        None if wanted.is_optional(name) && is_map => Ok(Value::null(ty.clone())),
        None if wanted.is_optional(name) => Ok(Value::null(ty.without_optional())),
        None => Err(ConvertError::new(format!("map has no element for required attribute {}", GoQuoted(name)))),
    };
    // What is there and does not convert is reported before what is missing.
    let is_present = |(name, _): &&(Text, Type)| value.get(name).is_some();
    let all = wanted.attributes().iter();
    let ordered = all.clone().filter(is_present).chain(all.filter(|it| !is_present(it)));
    let attributes = ordered.map(|(name, ty)| Ok((name.clone(), attribute(name, ty)?)));
    Ok(Value::object(attributes.collect::<Result<Vec<_>>>()?))
}
