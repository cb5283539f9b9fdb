//! `value.name` and `value[key]`. The errors are not yet placed in the source.

use planproof_model::convert::convert;
use planproof_model::{Diagnostic, GoQuoted, Kind, Number, Type, Value};

use super::ANYTHING;
use crate::suggest::closest;

type Outcome = Result<Value, Diagnostic>;

pub(super) fn attribute(value: &Value, name: &str) -> Outcome {
    let found = match value.get(name) {
        Some(found) => found.clone(),
        None => absent_attribute(value, name)?,
    };
    Ok(found.marked(value.marks()))
}

fn absent_attribute(value: &Value, name: &str) -> Outcome {
    if value.is_null() {
        let detail = "This value is null, so it does not have any attributes.";
        return Err(Diagnostic::error("Attempt to get attribute from null value", detail));
    }
    // Keys are in composed form, and a name in the source may not be.
    if let Some(found) = Value::from(name).as_str().and_then(|composed| value.get(composed)) {
        return Ok(found.clone());
    }
    let quoted = GoQuoted(name);
    let detail = match (value.ty(), value.ty().element().and_then(Type::as_object)) {
        (Type::Dynamic, _) => return Ok(ANYTHING),
        (Type::Map(element), _) if value.is_unknown() => return Ok(Value::unknown(Type::clone(element))),
        (Type::Map(_), _) => {
            let detail = format!("This map does not have an element with the key {quoted}.");
            return Err(Diagnostic::error("Missing map element", detail));
        }
        (Type::Object(object), _) => match object.get(name) {
            Some(ty) => return Ok(Value::unknown(ty.clone())),
            None => {
                // The names in a marked object may be secret, and those in a huge one take long to compare.
                let may_suggest = value.marks().is_empty() && object.attributes().len() <= 200;
                let names = object.attributes().iter().map(|(name, _)| name.as_str()).take_while(|_| may_suggest);
                let detail = format!("This object does not have an attribute named {quoted}.");
                let mut error = Diagnostic::error("Unsupported attribute", detail);
                error.help.extend(closest(name, names).map(|meant| format!("did you mean {meant:?}?")));
                return Err(error);
            }
        },
        (Type::List(_), Some(object)) => format!(
            "Can't access attributes on a list of objects. Did you mean to access {} for a specific element of the \
             list, or across all elements of the list?",
            object.get(name).map_or_else(|| "an attribute".to_owned(), |_| format!("attribute {quoted}"))
        ),
        (Type::Set(_), Some(_)) => "Can't access attributes on a set of objects. Did you mean to access an attribute \
                                    across all elements of the set?"
            .to_owned(),
        (ty, _) if ty.is_primitive() => format!("Can't access attributes on a primitive-typed value ({ty})."),
        _ => "This value does not have any attributes.".to_owned(),
    };
    Err(Diagnostic::error("Unsupported attribute", detail))
}

pub(super) fn index(collection: &Value, key: &Value) -> Outcome {
    if collection.is_null() {
        let detail = "This value is null, so it does not have any indices.";
        return Err(Diagnostic::error("Attempt to index null value", detail));
    }
    if key.is_null() {
        return Err(invalid("Can't use a null value as an indexing key."));
    }
    let element = match collection.ty() {
        _ if *key.ty() == Type::Dynamic => ANYTHING,
        Type::Dynamic => ANYTHING,
        Type::List(_) | Type::Tuple(_) => by_position(collection, &converted(key, &Type::Number)?)?,
        Type::Map(_) | Type::Object(_) => by_name(collection, key)?,
        Type::Set(_) => {
            return Err(invalid(
                "Elements of a set are identified only by their value and don't have any separate index or key to \
                 select with, so it's only possible to perform operations across all elements of the set.",
            ));
        }
        _ => return Err(invalid("This value does not have any indices.")),
    };
    Ok(element.marked(collection.marks()))
}

fn by_position(sequence: &Value, key: &Value) -> Outcome {
    let Some(number) = key.as_number() else { return Ok(unknown_element(sequence)) };
    let position = number.as_i64().and_then(|position| usize::try_from(position).ok()).unwrap_or(usize::MAX);
    let (found, length) = match (sequence.elements(), sequence.ty()) {
        (Some(items), _) => (items.get(position).cloned(), items.len()),
        (None, Type::Tuple(types)) => (types.get(position).cloned().map(Value::unknown), types.len()),
        (None, _) => return Ok(unknown_element(sequence)),
    };
    found.map(|found| found.marked(key.marks())).ok_or_else(|| {
        no_such_element(if !number.is_integer() {
            ": indexing a sequence requires a whole number, but the given index has a fractional part."
        } else if *number < Number::from(0) {
            ": a negative number is not a valid index for a sequence."
        } else if position > length || !sequence.marks().is_empty() {
            "."
        } else if length == 0 {
            ": the collection has no elements."
        } else {
            ": the given index is greater than or equal to the length of the collection."
        })
    })
}

fn by_name(mapping: &Value, key: &Value) -> Outcome {
    let name = converted(key, &Type::String)?;
    let Kind::String(name) = name.kind() else { return Ok(unknown_element(mapping)) };
    match (mapping.get(name), mapping.ty()) {
        // Terraform carries a key's marks over from a map, but not from an object.
        (Some(found), Type::Map(_)) => Ok(found.clone().marked(key.marks())),
        (Some(found), _) => Ok(found.clone()),
        (None, Type::Object(object)) => object.get(name).cloned().map(Value::unknown).ok_or_else(|| {
            no_such_element(match key.ty() {
                Type::Number => ". An object only supports looking up attributes by name, not by numeric index.",
                _ => ".",
            })
        }),
        (None, _) if mapping.is_unknown() => Ok(unknown_element(mapping)),
        (None, _) => Err(no_such_element(".")),
    }
}

fn unknown_element(collection: &Value) -> Value {
    Value::unknown(collection.ty().element().cloned().unwrap_or_default())
}

fn converted(key: &Value, ty: &Type) -> Outcome {
    convert(key, ty).map_err(|error| no_such_element(&format!(": {error}.")))
}

fn no_such_element(reason: &str) -> Diagnostic {
    invalid(&format!("The given key does not identify an element in this collection value{reason}"))
}

fn invalid(detail: &str) -> Diagnostic {
    Diagnostic::error("Invalid index", detail)
}
