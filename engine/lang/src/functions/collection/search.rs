//! Functions that ask a question of a collection, or pick from one.

use std::collections::HashSet;

use planproof_model::convert::{convert, unify};
use planproof_model::{Bound, Type, Value};

use crate::functions::call::{
    Call, Outcome, counted_elements, elements, failure, integer, invalid, is_ordered, is_sequence,
};
use crate::functions::signature::{Function, Parameter, any, list, number, parameter};
use crate::functions::text::count_graphemes;

const BOOLS: &[Parameter] = &[parameter("list", || Type::list(Type::Bool))];
const NOT_ONE: &str = "must be a list, set, or tuple value with either zero or one elements";

pub(in crate::functions) const FUNCTIONS: &[Function] = &[
    Function::new("alltrue", BOOLS, alltrue).gives_bool(),
    Function::new("anytrue", BOOLS, |call| Ok(any_of(call.elements(0).iter().cloned()))).gives_bool(),
    Function::new("coalesce", &[any("vals").lenient()], coalesce).variadic().gives(coalesce_type).picks(),
    Function::new("coalescelist", &[any("vals").lenient()], coalescelist).variadic().gives(coalescelist_type).picks(),
    Function::new("contains", &[any("list"), any("value")], contains).gives_bool(),
    Function::new("element", &[any("list").marked(), number("index")], element).gives(element_type).picks().nullable(),
    Function::new("index", &[any("list"), any("value")], index).gives_number(),
    Function::new("length", &[any("value").unknown().untyped().marked()], length).gives_number().picks(),
    Function::new("matchkeys", &[list("values"), list("keys"), list("searchset")], matchkeys)
        .gives(|arguments| key_list_type(arguments).map(|_| arguments[0].ty().clone())),
    Function::new("one", &[any("list")], one).gives(one_type).nullable(),
];

fn alltrue(call: &Call) -> Outcome {
    Ok(match call.elements(0).iter().find(|item| item.as_bool() != Some(true)) {
        Some(item) if item.is_unknown() => call.unknown(),
        found => found.is_none().into(),
    })
}

/// True if any is, else unknown if any is.
fn any_of(conditions: impl Iterator<Item = Value>) -> Value {
    let mut result = false.into();
    for condition in conditions {
        if condition.as_bool() == Some(true) {
            return condition;
        } else if condition.is_unknown() {
            result = Value::unknown(Type::Bool);
        }
    }
    result
}

fn coalesce_type(arguments: &[Value]) -> Outcome<Type> {
    let types: Vec<Type> = arguments.iter().map(|argument| argument.ty().clone()).collect();
    unify(&types).filter(|_| !types.is_empty()).ok_or_else(|| failure("all arguments must have the same type"))
}

fn coalesce(call: &Call) -> Outcome {
    for argument in call.arguments {
        // Terraform passes over an argument that does not convert, as if it were null.
        let Ok(value) = convert(argument, &call.result_type) else { continue };
        if value.is_unknown() {
            return Ok(call.unknown());
        }
        if !value.is_null() && (call.result_type != Type::String || value.as_str() != Some("")) {
            return Ok(value);
        }
    }
    Err(failure("no non-null, non-empty-string arguments"))
}

fn coalescelist_type(arguments: &[Value]) -> Outcome<Type> {
    let first = arguments.first().ok_or_else(|| failure("at least one argument is required"))?;
    for argument in arguments {
        if argument.is_unknown() {
            return Ok(Type::Dynamic);
        } else if !is_ordered(argument.ty()) {
            return Err(failure("coalescelist arguments must be lists or tuples"));
        }
    }
    let alike = arguments.iter().all(|argument| argument.ty() == first.ty());
    Ok(if alike { first.ty().clone() } else { Type::Dynamic })
}

fn coalescelist(call: &Call) -> Outcome {
    let found = call.arguments.iter().find(|list| list.is_unknown() || !elements(list).is_empty());
    let found = found.ok_or_else(|| failure("no non-null arguments"))?;
    Ok(if found.is_unknown() { call.unknown() } else { found.clone() })
}

fn contains(call: &Call) -> Outcome {
    if !is_sequence(call[0].ty()) {
        return Err(failure("argument must be list, tuple, or set"));
    }
    Ok(any_of(call.elements(0).iter().map(|item| call[1].equals(item))))
}

fn element_type(arguments: &[Value]) -> Outcome<Type> {
    match arguments[0].ty() {
        Type::List(element) => Ok(Type::clone(element)),
        Type::Tuple(_) if arguments[1].is_unknown() => Ok(Type::Dynamic),
        Type::Tuple(types) => wrapping_pick(types, arguments),
        other => Err(failure(format_args!("cannot read elements from {other}"))),
    }
}

fn element(call: &Call) -> Outcome {
    Ok(wrapping_pick(call.elements(0), call.arguments)?.marked(call.marks()))
}

fn wrapping_pick<T: Clone>(items: &[T], arguments: &[Value]) -> Outcome<T> {
    let index = integer(&arguments[1]).map_err(|why| failure(format_args!("invalid index: {why}")))?;
    let index = index.checked_rem_euclid(items.len() as i64);
    let index = index.ok_or_else(|| failure("cannot use element function with an empty list"))?;
    Ok(items[index as usize].clone())
}

fn index(call: &Call) -> Outcome {
    if !is_ordered(call[0].ty()) {
        return Err(failure("argument must be a list or tuple"));
    }
    for (position, item) in call.elements(0).iter().enumerate() {
        match item.equals(&call[1]).as_bool() {
            Some(true) => return Ok(position.into()),
            Some(false) => {}
            None => return Ok(call.unknown()),
        }
    }
    Err(failure(if call.elements(0).is_empty() { "cannot search an empty list" } else { "item not found" }))
}

fn length(call: &Call) -> Outcome {
    let length = match call[0].ty() {
        Type::Bool | Type::Number => {
            return Err(failure("argument must be a string, a collection type, or a structural type"));
        }
        Type::Dynamic => call.unknown(),
        Type::Tuple(types) => types.len().into(),
        Type::Object(object) => object.attributes().len().into(),
        Type::String if call[0].is_unknown() => {
            let number = call[0].refinement().map_or(0, |known| count_graphemes(&known.prefix)).into();
            call.unknown().refined(|length| length.lower = Some(Bound { number, inclusive: true }))
        }
        Type::String => count_graphemes(call.text(0)).into(),
        Type::List(_) | Type::Set(_) | Type::Map(_) => call[0].length(),
    };
    Ok(length.marked(call.marks()))
}

/// The type that `matchkeys` compares its keys and its search set as.
fn key_list_type(arguments: &[Value]) -> Outcome<Type> {
    let types = [arguments[1].ty().clone(), arguments[2].ty().clone()];
    unify(&types).ok_or_else(|| failure("keys and searchset must be of the same type"))
}

fn matchkeys(call: &Call) -> Outcome {
    if call.elements(0).len() != call.elements(1).len() {
        return Err(failure("length of keys and values should be equal"));
    }
    let ty = key_list_type(call.arguments)?;
    let keys = convert(&call[1], &ty).map_err(|error| invalid(1, error))?;
    let wanted = convert(&call[2], &ty).map_err(|error| invalid(2, error))?;
    let wanted = elements(&wanted);
    let is_known = call[0].is_wholly_known() && keys.is_wholly_known();
    if !wanted.is_empty() && !is_known {
        return Ok(call.unknown());
    }
    // Terraform searches in order, and gives an empty list at the first undecided comparison.
    let (certain, rest) = wanted.split_at(wanted.iter().take_while(|key| key.is_wholly_known()).count());
    let certain: HashSet<&Value> = certain.iter().collect();
    let mut matches = Vec::new();
    for (value, key) in call.elements(0).iter().zip(elements(&keys)) {
        let mut answers = rest.iter().map(|other| key.equals(other).as_bool());
        match if certain.contains(key) { Some(Some(true)) } else { answers.find(|equal| *equal != Some(false)) } {
            Some(Some(_)) => matches.push(value.clone()),
            Some(None) => return Ok(call.sequence([])),
            None => {}
        }
    }
    Ok(call.sequence(matches))
}

fn one_type(arguments: &[Value]) -> Outcome<Type> {
    match arguments[0].ty() {
        Type::List(element) | Type::Set(element) => Ok(Type::clone(element)),
        Type::Tuple(types) if types.len() < 2 => Ok(types.first().cloned().unwrap_or_default()),
        _ => Err(invalid(0, NOT_ONE)),
    }
}

fn one(call: &Call) -> Outcome {
    match counted_elements(&call[0]) {
        None => Ok(call.unknown()),
        Some([]) => Ok(Value::null(call.result_type.clone())),
        Some([only]) => Ok(only.clone()),
        Some(_) => Err(invalid(0, NOT_ONE)),
    }
}
