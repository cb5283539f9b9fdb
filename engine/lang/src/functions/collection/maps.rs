//! Functions on maps and objects.

use planproof_model::convert::convert;
use planproof_model::sorted::SortedMap;
use planproof_model::{GoQuoted, Text, Type, Value};

use crate::functions::call::{Call, Outcome, elements, failure, invalid, marks_of, text};
use crate::functions::signature::{Function, any, parameter, string, strings};

pub(in crate::functions) const FUNCTIONS: &[Function] = &[
    Function::new("keys", &[any("inputMap").unknown().marked()], keys).gives(keys_type).picks(),
    Function::new(
        "lookup",
        &[any("inputMap").unknown().marked(), string("key").unknown().marked(), any("default").lenient().marked()],
        lookup,
    )
    .variadic()
    .gives(lookup_type)
    .picks()
    .nullable(),
    Function::new("merge", &[any("maps").null().untyped().marked()], merge).variadic().gives(merge_type),
    Function::new("transpose", &[parameter("values", || Type::map(Type::list(Type::String)))], transpose)
        .gives_first_type(),
    Function::new("values", &[any("mapping").marked()], values).gives(values_type).picks(),
    Function::new("zipmap", &[strings("keys").marked(), any("values").marked()], zipmap).gives(zipmap_type),
];

fn entries(value: &Value) -> &[(Text, Value)] {
    value.entries().unwrap_or_default()
}

/// A map or an object, as the result type says.
fn mapping(call: &Call, entries: impl Iterator<Item = (Text, Value)>) -> Value {
    match &call.result_type {
        Type::Map(element) => Value::map(Type::clone(element), entries),
        _ => Value::object(entries),
    }
}

fn keys_type(arguments: &[Value]) -> Outcome<Type> {
    match arguments[0].ty() {
        Type::Map(_) => Ok(Type::list(Type::String)),
        Type::Object(object) => Ok(Type::tuple(object.attributes().iter().map(|_| Type::String))),
        _ => Err(invalid(0, "must have map or object type")),
    }
}

fn keys(call: &Call) -> Outcome {
    let keys = match call[0].ty() {
        Type::Object(object) => call.sequence(object.attributes().iter().map(|(name, _)| name.clone().into())),
        _ if call[0].is_unknown() => call.unknown(),
        _ => call.sequence(entries(&call[0]).iter().map(|(key, _)| key.clone().into())),
    };
    Ok(keys.marked(call.marks()))
}

fn values_type(arguments: &[Value]) -> Outcome<Type> {
    match arguments[0].ty() {
        Type::Map(element) => Ok(Type::List(element.clone())),
        Type::Object(object) => Ok(Type::tuple(object.attributes().iter().map(|(_, ty)| ty.clone()))),
        _ => Err(failure("values() requires a map as the first argument")),
    }
}

fn values(call: &Call) -> Outcome {
    Ok(call.sequence(entries(&call[0]).iter().map(|(_, value)| value.clone())).marked(call.marks()))
}

fn lookup_type(arguments: &[Value]) -> Outcome<Type> {
    if arguments.len() > 3 {
        return Err(failure(format_args!("lookup() takes two or three arguments, got {}", arguments.len())));
    }
    let default = arguments.get(2);
    match (arguments[0].ty(), arguments[1].as_str()) {
        (Type::Object(_), None) => Ok(Type::Dynamic),
        (Type::Object(object), Some(key)) => {
            let ty = object.get(key).or(default.map(Value::ty)).cloned();
            ty.ok_or_else(|| invalid(0, format_args!("the given object has no attribute {}", GoQuoted(key))))
        }
        (Type::Map(element), _) => match default.map(|default| convert(default, element)) {
            Some(Err(_)) => Err(invalid(2, "the default value must have the same type as the map elements")),
            _ => Ok(Type::clone(element)),
        },
        _ => Err(invalid(0, "lookup() requires a map as the first argument")),
    }
}

fn lookup(call: &Call) -> Outcome {
    let found = match (call[0].get(call.text(1)), call.arguments.get(2)) {
        _ if call[0].is_unknown() || call[1].is_unknown() => call.unknown(),
        (Some(found), _) => found.clone(),
        (None, Some(default)) => convert(default, &call.result_type).map_err(failure)?,
        (None, None) => return Err(failure(format_args!("lookup failed to find key {}", GoQuoted(call.text(1))))),
    };
    Ok(found.marked(marks_of(&call.arguments[..2])))
}

fn merge_type(arguments: &[Value]) -> Outcome<Type> {
    for ty in arguments.iter().map(Value::ty) {
        match ty {
            Type::Dynamic => return Ok(Type::Dynamic),
            Type::Map(_) | Type::Object(_) => {}
            _ => return Err(failure(format_args!("arguments must be maps or objects, got \"{ty}\""))),
        }
    }
    if let [first, rest @ ..] = arguments
        && rest.iter().all(|other| other.ty() == first.ty())
    {
        return Ok(first.ty().clone());
    }
    // The merged object brings its own type.
    if !arguments.iter().any(Value::is_unknown) {
        return Ok(Type::Dynamic);
    }
    let mut attributes = Vec::new();
    for argument in arguments {
        match argument.ty() {
            Type::Object(object) if argument.is_unknown() => attributes.extend_from_slice(object.attributes()),
            _ if argument.is_unknown() => return Ok(Type::Dynamic),
            _ => attributes.extend(entries(argument).iter().map(|(key, value)| (key.clone(), value.ty().clone()))),
        }
    }
    Ok(Type::object(attributes))
}

fn merge(call: &Call) -> Outcome {
    let mut merged = Vec::new();
    let mut marks = Default::default();
    for argument in call.arguments.iter().filter(|argument| !argument.is_null()) {
        // After an untyped null Terraform checks no type, and takes whatever has strings for its keys.
        let keyed = |item: &Value| {
            Some((item.as_str().filter(|_| matches!(argument.ty(), Type::Set(_)))?.into(), item.clone()))
        };
        let entries =
            argument.entries().map(<[_]>::to_vec).or_else(|| argument.elements()?.iter().map(keyed).collect());
        merged.extend(entries.ok_or_else(|| failure("arguments must be maps or objects"))?);
        marks |= argument.marks();
    }
    if merged.is_empty() && call.result_type.as_object().is_some_and(|object| !object.attributes().is_empty()) {
        // Terraform crashes on this.
        return Err(failure("arguments of one object type must not all be null"));
    }
    Ok(mapping(call, merged.into_iter()).marked(marks))
}

fn transpose(call: &Call) -> Outcome {
    if !call.are_wholly_known() {
        return Ok(call.unknown());
    }
    let mut transposed: SortedMap<&str, Vec<Value>> = SortedMap::new();
    for (key, list) in entries(&call[0]) {
        for item in list.elements().ok_or_else(|| failure("input must not contain null list"))? {
            let item = item.as_str().ok_or_else(|| failure("input list must not contain null string"))?;
            transposed.entry(item).or_default().push(key.clone().into());
        }
    }
    Ok(mapping(call, transposed.into_iter().map(|(key, list)| (key.into(), Value::list(Type::String, list)))))
}

fn zipmap_type(arguments: &[Value]) -> Outcome<Type> {
    match arguments[1].ty() {
        Type::List(element) => Ok(Type::Map(element.clone())),
        Type::Tuple(_) if !arguments[0].is_wholly_known() => Ok(Type::Dynamic),
        Type::Tuple(types) => Ok(Type::object(zip(&arguments[0], types)?)),
        _ => Err(failure("values argument must be a list or tuple value")),
    }
}

fn zipmap(call: &Call) -> Outcome {
    if !call[0].is_wholly_known() {
        return Ok(call.unknown().marked(call.marks()));
    }
    Ok(mapping(call, zip(&call[0], call.elements(1))?).marked(call.marks() | call[0].deep_marks()))
}

fn zip<T: Clone>(keys: &Value, items: &[T]) -> Outcome<impl Iterator<Item = (Text, T)>> {
    let keys = elements(keys);
    if keys.len() != items.len() {
        let (keys, values) = (keys.len(), items.len());
        return Err(failure(format_args!("number of keys ({keys}) does not match number of values ({values})")));
    }
    if let Some(index) = keys.iter().position(Value::is_null) {
        return Err(failure(format_args!("keys list has null value at index {index}")));
    }
    Ok(keys.iter().map(|key| text(key).into()).zip(items.iter().cloned()))
}
