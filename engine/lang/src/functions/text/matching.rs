//! Functions that search text for a pattern.

use std::sync::Arc;

use planproof_model::pattern::{Mistake, Pattern};
use planproof_model::{Type, Value};
use regex::Captures;

use crate::functions::call::{Call, Outcome, append, check_bytes, check_elements, failure, invalid};
use crate::functions::signature::{Function, Parameter, string};

const SEARCH: &[Parameter] = &[string("pattern"), string("string")];

pub(in crate::functions) const FUNCTIONS: &[Function] = &[
    Function::new("regex", SEARCH, regex).gives(match_type),
    Function::new("regexall", SEARCH, regexall).gives(|arguments| match_type(arguments).map(Type::list)),
    Function::new("replace", &[string("str"), string("substr"), string("replace")], replace),
];

fn compiled(source: &str) -> Outcome<Arc<Pattern>> {
    Pattern::compile(source)
        .map_err(|Mistake { reason, part }| invalid(0, format_args!("invalid regexp pattern: {reason} in {part}")))
}

/// A match is a string, a tuple of its numbered groups, or an object of its named ones.
fn match_type(arguments: &[Value]) -> Outcome<Type> {
    let Some(source) = arguments[0].as_str() else {
        return Ok(Type::Dynamic);
    };
    let groups = &compiled(source)?.groups;
    match (groups.iter().any(String::is_empty), groups.iter().any(|name| !name.is_empty())) {
        (false, false) => Ok(Type::String),
        (true, false) => Ok(Type::tuple(groups.iter().map(|_| Type::String))),
        (false, true) => Ok(Type::object(groups.iter().map(|name| (name, Type::String)))),
        (true, true) => Err(invalid(0, "invalid regexp pattern: cannot mix both named and unnamed capture groups")),
    }
}

fn match_value(pattern: &Pattern, captures: &Captures) -> Value {
    let group = |index| captures.get(index).map_or(Value::null(Type::String), |found| found.as_str().into());
    match pattern.groups.first() {
        None => group(0),
        Some(name) if name.is_empty() => Value::tuple((1..=pattern.groups.len()).map(group)),
        Some(_) => Value::object(pattern.groups.iter().zip((1..).map(group))),
    }
}

fn regex(call: &Call) -> Outcome {
    let pattern = compiled(call.text(0))?;
    let captures = pattern.regex_for(call.text(1)).map_err(failure)?.captures(call.text(1));
    let captures = captures.ok_or_else(|| failure("pattern did not match any part of the given string"))?;
    Ok(match_value(&pattern, &captures))
}

fn regexall(call: &Call) -> Outcome {
    let pattern = compiled(call.text(0))?;
    let mut matches = Vec::new();
    for captures in pattern.regex_for(call.text(1)).map_err(failure)?.captures_iter(call.text(1)) {
        check_elements((matches.len() + 1) * pattern.groups.len().max(1))?;
        matches.push(match_value(&pattern, &captures));
    }
    Ok(call.sequence(matches))
}

fn replace(call: &Call) -> Outcome {
    let (text, wanted, replacement) = (call.text(0), call.text(1), call.text(2));
    let Some(source) = wanted.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) else {
        let count = text.matches(wanted).count();
        check_bytes(count.saturating_mul(replacement.len()).saturating_add(text.len() - count * wanted.len()))?;
        return Ok(text.replace(wanted, replacement).into());
    };
    let pattern = Pattern::compile(source).map_err(failure)?;
    let (mut replaced, mut copied) = (String::new(), 0);
    for captures in pattern.regex_for(text).map_err(failure)?.captures_iter(text) {
        let found = captures.get_match();
        replaced.push_str(&text[copied..found.start()]);
        pattern.expand(replacement, &captures).try_for_each(|piece| append(&mut replaced, piece))?;
        copied = found.end();
    }
    Ok((replaced + &text[copied..]).into())
}
