//! What a YAML scalar means.

use planproof_model::{Number, Value};

use crate::functions::encoding::decode_base64;
use planproof_model::timestamp::{Strictness, Timestamp};

pub(super) const STANDARD_TAG: &str = "tag:yaml.org,2002:";

/// The text decides before the tag does: `!!bool 1` is a number, and `!!int "1"` a string.
pub(super) fn resolve(tag: Option<&str>, text: &str, is_quoted: bool) -> Result<Value, String> {
    let kind = match tag.map(|tag| (tag, tag.strip_prefix(STANDARD_TAG))) {
        None => "",
        Some((_, Some(kind @ ("str" | "binary" | "bool" | "int" | "float" | "null" | "timestamp")))) => kind,
        Some((tag, _)) => return Err(format!("unsupported tag {tag:?}")),
    };
    let could_be_typed =
        text.is_empty() || text.starts_with(|c: char| c.is_ascii_digit() || "+-.~yYnNtTfFoO".contains(c));
    let value = match kind {
        "binary" => Some(
            decode_base64(text)
                .map(|_| text.into())
                .map_err(|_| format!("cannot parse {text:?} as {STANDARD_TAG}binary: not valid base64"))?,
        ),
        "str" => Some(text.into()),
        _ if is_quoted && could_be_typed => Some(text.into()),
        "" if matches!(text, ".nan" | ".NaN" | ".NAN") => return Err("floating point NaN is not supported".into()),
        "" if radix_digits(text).is_some() => number(text),
        _ => keyword(text).or_else(|| number(text)).or_else(|| match kind {
            "" => timestamp(text).or_else(|| Some(text.into())),
            "timestamp" => timestamp(text),
            "int" | "float" => number(&text.replace('_', "")),
            "null" => Some(Value::default()),
            _ => None,
        }),
    };
    let kind = if kind.is_empty() { "int" } else { kind };
    value.ok_or_else(|| format!("cannot parse {text:?} as {STANDARD_TAG}{kind}"))
}

fn keyword(text: &str) -> Option<Value> {
    match text {
        "y" | "Y" | "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => Some(true.into()),
        "n" | "N" | "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => Some(false.into()),
        "" | "~" | "null" | "Null" | "NULL" => Some(Value::default()),
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Some(Number::infinity(false).into()),
        "-.inf" | "-.Inf" | "-.INF" => Some(Number::infinity(true).into()),
        _ => None,
    }
}

fn radix_digits(text: &str) -> Option<(&str, u32)> {
    let split =
        [("0x", 16), ("0o", 8)].into_iter().find_map(|(prefix, radix)| Some((text.strip_prefix(prefix)?, radix)));
    split.filter(|(digits, radix)| !digits.is_empty() && digits.chars().all(|c| c.is_digit(*radix)))
}

fn number(text: &str) -> Option<Value> {
    if let Some((digits, radix)) = radix_digits(text) {
        return u64::from_str_radix(digits, radix).ok().map(Value::from);
    }
    // After a leading point, anything that converts to a number will do.
    let is_decimal =
        text.starts_with('.') || text.bytes().all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(&byte));
    is_decimal.then(|| text.parse::<Number>().ok()).flatten().map(Value::from)
}

fn timestamp(text: &str) -> Option<Value> {
    let text = Some(text).filter(|text| text.as_bytes().get(4) == Some(&b'-'))?;
    Some(Timestamp::parse(text, Strictness::Yaml).ok()?.to_string().into())
}
