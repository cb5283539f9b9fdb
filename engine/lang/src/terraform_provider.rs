//! The functions of the built-in provider, called as `provider::terraform::NAME`.

use planproof_model::provider::FunctionError;
use planproof_model::{GoQuoted, SourceFile, Type, Value};

use crate::eval::in_one_line;
use crate::functions::{failure, invalid, unknown_encoding};
use crate::syntax::{is_identifier, parse_body};
use crate::{evaluate_constant, print};

/// A value as the source text of an expression.
pub fn encode_expr(value: &Value) -> Result<Value, FunctionError> {
    Ok(if value.is_wholly_known() { print::expression(value).into() } else { unknown_encoding(value) })
}

/// An object or map as the text of a `.tfvars` file.
pub fn encode_tfvars(value: &Value) -> Result<Value, FunctionError> {
    if value.is_null() {
        return Err(invalid(0, "cannot encode a null value in tfvars syntax"));
    } else if !value.is_wholly_known() {
        return Ok(Value::unknown(Type::String).not_null());
    }
    let entries = value.entries().ok_or_else(|| {
        invalid(
            0,
            "invalid value to encode: must be an object whose attribute names will become the encoded variable names",
        )
    })?;
    if let Some((name, _)) = entries.iter().find(|(name, _)| !is_identifier(name)) {
        return Err(invalid(0, format_args!("invalid variable name {}: must be a valid identifier", GoQuoted(name))));
    }
    Ok(print::attributes(entries.iter().map(|(name, value)| (name.as_str(), value))).into())
}

/// The text of a `.tfvars` file as an object.
pub fn decode_tfvars(text: &Value) -> Result<Value, FunctionError> {
    if text.is_unknown() {
        return Ok(Value::unknown(Type::Dynamic));
    }
    let text = text.as_str().ok_or_else(|| failure("cannot decode tfvars from a null value"))?;
    let body = parse_body(&SourceFile::new("<decode_tfvars argument>", text));
    let body = body.map_err(|errors| failure(format_args!("invalid tfvars syntax: {}", in_one_line(&errors))))?;
    if let Some(block) = body.blocks.first() {
        return Err(failure(format_args!("invalid tfvars content: unexpected {} block", GoQuoted(&block.type_name))));
    }
    let mut variables = Vec::new();
    for attribute in &body.attributes {
        let name = GoQuoted(&attribute.name);
        let value = evaluate_constant(&attribute.expr);
        let value = value.map_err(|errors| {
            failure(format_args!("invalid expression for variable {name}: {}", in_one_line(&errors)))
        })?;
        variables.push((name.0, value));
    }
    Ok(Value::object(variables))
}
