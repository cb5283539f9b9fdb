//! `format` and `formatlist`.

mod number;
mod verb;

use planproof_model::convert::convert;
use planproof_model::{GoQuoted, Kind, Type, Value};

use super::call::{Call, Outcome, append, check_bytes, counted_elements, failure, invalid, is_sequence, text};
use super::encoding::json;
use super::signature::{Function, Parameter, any, string};
use super::text::{count_graphemes, split_graphemes};
use verb::Verb;

const PARAMETERS: &[Parameter] = &[string("format"), any("args").lenient()];

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("format", PARAMETERS, format).variadic(),
    Function::new("formatlist", PARAMETERS, formatlist).variadic().gives_strings(),
];

fn format(call: &Call) -> Outcome {
    if call.are_wholly_known() {
        return render(call.text(0), &call.arguments[1..]).map(Value::from);
    }
    let prefix = call.text(0).split_once('%').map_or("", |(prefix, _)| prefix);
    Ok(super::prefix::unknown_with_prefix(prefix))
}

fn formatlist(call: &Call) -> Outcome {
    let arguments = &call.arguments[1..];
    let Some(length) = common_length(arguments)? else {
        return Ok(call.unknown());
    };
    let (mut bytes, mut taken) = (0, vec![0; arguments.len()]);
    let line = |index: usize| {
        let mut row = Vec::with_capacity(arguments.len());
        for (argument, taken) in arguments.iter().zip(&mut taken) {
            let value = argument.elements().map_or(argument, |items| &items[*taken]);
            *taken += 1;
            // As in Terraform, the later lists then fall a line behind.
            if !value.is_wholly_known() {
                return Ok(Value::unknown(Type::String).not_null());
            }
            row.push(value.clone());
        }
        let line = render(call.text(0), &row);
        let line = line.map_err(|error| failure(format_args!("error on format iteration {index}: {error}")))?;
        bytes += line.len();
        check_bytes(bytes).map(|()| line.into())
    };
    Ok(call.sequence((0..length).map(line).collect::<Outcome<Vec<_>>>()?))
}

/// The length that the sequences among the arguments share, if all of them are known.
fn common_length(arguments: &[Value]) -> Outcome<Option<usize>> {
    let (mut first, mut is_known) = (None, true);
    for (position, argument) in (1..).zip(arguments).filter(|(_, argument)| !argument.is_null()) {
        let length = match argument.ty() {
            Type::Tuple(types) => Some(types.len()),
            Type::Dynamic => None,
            ty if is_sequence(ty) => counted_elements(argument).map(<[Value]>::len),
            _ => continue,
        };
        is_known &= length.is_some() && !argument.is_unknown();
        let Some(length) = length else { continue };
        let (other, expected) = *first.get_or_insert((position, length));
        if length != expected {
            let message = format!(
                "argument {position} has length {length}, which is inconsistent with argument {other} of length {expected}"
            );
            return Err(invalid(position, message));
        }
    }
    Ok(is_known.then_some(first.map_or(1, |(_, length)| length)))
}

fn render(template: &str, arguments: &[Value]) -> Outcome<String> {
    let mut output = String::new();
    let (mut offset, mut last_used, mut highest_used) = (0, 0, 0);
    while let Some(found) = template[offset..].find('%') {
        output.push_str(&template[offset..offset + found]);
        offset += found;
        if template[offset..].starts_with("%%") {
            output.push('%');
            offset += 2;
            continue;
        }
        let verb = Verb::parse(template, offset).map_err(failure)?;
        last_used = verb.argument.unwrap_or(last_used + 1);
        highest_used = highest_used.max(last_used);
        let place = format_args!("{} at {offset}", GoQuoted(verb.source));
        let argument = arguments.get(last_used - 1).ok_or_else(|| {
            failure(format_args!(
                "not enough arguments for {place}: need index {last_used} but have {} total",
                arguments.len()
            ))
        })?;
        if !verb.is_supported() && !argument.is_null() {
            let (letter, source) = (verb.letter, verb.source);
            return Err(failure(format_args!("unsupported format verb {letter:?} in {source:?} at offset {offset}")));
        }
        let piece =
            apply(&verb, argument).map_err(|why| failure(format_args!("unsupported value for {place}: {why}")))?;
        append(&mut output, &piece)?;
        offset += verb.source.len();
    }
    match highest_used {
        _ if highest_used == arguments.len() => Ok(output + &template[offset..]),
        0 => Err(invalid(1, "too many arguments; no verbs in format string")),
        used => Err(invalid(used + 1, format_args!("too many arguments; only {used} used by format string"))),
    }
}

fn apply(verb: &Verb, argument: &Value) -> Outcome<String> {
    let converted = |ty| convert(argument, &ty).map_err(failure);
    let unpadded = match (verb.letter, argument.kind()) {
        ('v', Kind::String(text)) if !verb.has_flag('#') => text.to_string(),
        ('v', Kind::Number(number)) if !verb.has_flag('#') => number::general(number),
        ('v', _) => json::encode(argument)?,
        (_, Kind::Null) => return Err(failure("null value cannot be formatted")),
        ('t', _) => return Ok((converted(Type::Bool)?.as_bool() == Some(true)).to_string()),
        ('s' | 'q', _) => {
            let string = converted(Type::String)?;
            let kept = match verb.precision {
                Some(count @ 1..) => split_graphemes(text(&string), count).0,
                _ => text(&string),
            };
            if verb.letter == 's' { kept.to_owned() } else { json::encode(&kept.into())? }
        }
        _ => {
            let formatted = converted(Type::Number)?.as_number().and_then(|number| number::apply(verb, number));
            return formatted.ok_or_else(|| failure("an integer is required"));
        }
    };
    if verb.width == 0 {
        return Ok(unpadded);
    }
    let fill = if verb.has_flag('0') { "0" } else { " " };
    let padding = fill.repeat(verb.width.saturating_sub(count_graphemes(&unpadded)));
    Ok(if verb.has_flag('-') { unpadded + &padding } else { padding + &unpadded })
}
