//! JSON as Go writes it, and as Terraform reads it.

use planproof_model::sorted::SortedMap;
use planproof_model::{GoQuoted, JsonTree, Number, Type, Value};

use crate::functions::call::{Outcome, append, failure, invalid};
use crate::limits::{MAX_ELEMENTS, MAX_VALUE_DEPTH};

/// Go also escapes the characters that are unsafe inside HTML or JavaScript.
pub(in crate::functions) fn encode(value: &Value) -> Outcome<String> {
    let plain = value.to_json(value.ty()).map_err(failure)?;
    let (mut escaped, mut copied) = (String::new(), 0);
    for (offset, found) in plain.match_indices(['<', '>', '&', '\u{2028}', '\u{2029}']) {
        escaped.push_str(&plain[copied..offset]);
        found.chars().try_for_each(|c| append(&mut escaped, &format!("\\u{:04x}", u32::from(c))))?;
        copied = offset + found.len();
    }
    Ok(if copied == 0 { plain } else { escaped + &plain[copied..] })
}

pub(super) fn decode(text: &str) -> Outcome {
    match JsonTree::parse_first(text, MAX_VALUE_DEPTH, MAX_ELEMENTS).map_err(|error| failure(error.reason))? {
        // Terraform asks only whether another element follows.
        (tree, None | Some(b']' | b'}')) => value(tree),
        _ => Err(failure("extraneous data after JSON object")),
    }
}

fn value(tree: JsonTree) -> Outcome {
    Ok(match tree {
        JsonTree::Null => Value::default(),
        JsonTree::Bool(flag) => flag.into(),
        JsonTree::Number(digits) => digits.parse::<Number>().map_err(failure)?.into(),
        JsonTree::String(text) => Value::string(text),
        JsonTree::Array(items) => Value::tuple(items.into_iter().map(value).collect::<Outcome<Vec<_>>>()?),
        JsonTree::Object(members) => {
            let mut entries = SortedMap::<String, Value>::new();
            for (key, member) in members {
                let (key, member) = (key.into_owned(), value(member)?);
                if entries.get(&key).is_some_and(|earlier| earlier.ty() != member.ty()) {
                    return Err(failure(format_args!("duplicate {} property in JSON object", GoQuoted(&key))));
                } else if Value::from(&key).as_str() != Some(&key) {
                    return Err(failure(format_args!("unsupported attribute {}", GoQuoted(&key))));
                }
                entries.insert(key, member);
            }
            Value::object(entries)
        }
    })
}

/// The first character of an unknown document can already tell its type.
pub(super) fn decoded_type(arguments: &[Value]) -> Outcome<Type> {
    match arguments[0].refinement().and_then(|known| known.prefix.trim().chars().next()) {
        None | Some('{' | '[' | 'n') => Ok(Type::Dynamic),
        Some('"') => Ok(Type::String),
        Some('t' | 'f') => Ok(Type::Bool),
        Some('-' | '.' | '0'..='9') => Ok(Type::Number),
        Some(other) => Err(invalid(0, format_args!("a JSON document cannot begin with the character {other:?}"))),
    }
}
