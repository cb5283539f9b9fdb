//! Functions that change a value's type or marks.

use planproof_model::convert::{can_convert, convert};
use planproof_model::provider::FunctionError;
use planproof_model::{GoQuoted, Marks, Type, Value};

use super::call::{Call, Outcome, failure, invalid};
use super::signature::{Function, Parameter, any};

const SOURCE: &[Parameter] = &[any("v").lenient().marked()];
const VALUE: &[Parameter] = &[any("value").lenient().marked()];
const RETIRED: &[Parameter] = &[any("vals").lenient()];

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("tobool", SOURCE, |call| to(call, Type::Bool)).nullable(),
    Function::new("tolist", SOURCE, |call| to(call, Type::list(Type::Dynamic))).nullable(),
    Function::new("tomap", SOURCE, |call| to(call, Type::map(Type::Dynamic))).nullable(),
    Function::new("tonumber", SOURCE, |call| to(call, Type::Number)).nullable(),
    Function::new("toset", SOURCE, |call| to(call, Type::set(Type::Dynamic))).nullable(),
    Function::new("tostring", SOURCE, |call| to(call, Type::String)).nullable(),
    Function::new("ephemeralasnull", VALUE, |call| Ok(ephemeral_as_null(&call[0]))).nullable(),
    Function::new("issensitive", VALUE, issensitive).gives_bool().nullable(),
    Function::new("nonsensitive", VALUE, |call| Ok(call[0].unmarked().marked(call.marks().without(Marks::SENSITIVE))))
        .nullable(),
    Function::new("sensitive", VALUE, |call| Ok(call[0].clone().marked(Marks::SENSITIVE))).nullable(),
    Function::new("list", RETIRED, |_| Err(retired("list", "[ ... ]"))).variadic(),
    Function::new("map", RETIRED, |_| Err(retired("map", "{ ... }"))).variadic(),
];

fn to(call: &Call, ty: Type) -> Outcome {
    let value = &call[0];
    let converted = match value.is_unknown() {
        true => can_convert(value.ty(), &ty).then(|| Value::unknown(ty.clone()).marked(value.marks())),
        false => convert(value, &ty).ok(),
    };
    converted.ok_or_else(|| {
        let wanted = ty.to_string().replace("dynamic", "any single type");
        let message = match (value.as_str().map(GoQuoted), &ty) {
            _ if value.deep_marks().is_sensitive() && can_convert(value.ty(), &ty) => {
                format!("cannot convert this sensitive {} to {wanted}", value.ty())
            }
            (Some(text), Type::Bool) => {
                format!("cannot convert {text} to bool; only the strings \"true\" or \"false\" are allowed")
            }
            (Some(text), Type::Number) => {
                format!("cannot convert {text} to number; given string must be a decimal representation of a number")
            }
            _ => format!("cannot convert {} to {wanted}", value.ty()),
        };
        invalid(0, message)
    })
}

fn ephemeral_as_null(value: &Value) -> Value {
    if value.marks().is_ephemeral() {
        let blank = if value.is_unknown() { Value::unknown } else { Value::null };
        blank(value.ty().clone()).marked(value.marks().without(Marks::EPHEMERAL))
    } else if value.deep_marks().is_ephemeral() {
        value.map_children(|_, child| ephemeral_as_null(child))
    } else {
        value.clone()
    }
}

fn issensitive(call: &Call) -> Outcome {
    let is_sensitive = call.marks().is_sensitive();
    Ok(if call[0].is_unknown() && !is_sensitive { call.unknown() } else { is_sensitive.into() })
}

fn retired(name: &str, literal: &str) -> FunctionError {
    failure(format_args!(
        "the \"{name}\" function was deprecated in Terraform v0.12 and is no longer available; use to{name}({literal}) syntax to write a literal {name}"
    ))
}
