//! Whether two values could mean the same to some API. The fuzzer raises no alarm between such values.

use std::collections::BTreeSet;
use std::net::IpAddr;

use jiff::{SignedDuration, Timestamp};
use planproof_model::{Kind, Value};

use crate::pattern::pattern;

/// Null, empty or zero, all through.
pub(super) fn is_blank(value: &Value) -> bool {
    match value.kind() {
        Kind::Null | Kind::Bool(false) => true,
        Kind::Number(number) => number.as_i64() == Some(0),
        Kind::String(text) => text.is_empty(),
        Kind::List(all) | Kind::Set(all) | Kind::Tuple(all) => all.iter().all(is_blank),
        Kind::Map(all) | Kind::Object(all) => all.iter().all(|(_, item)| is_blank(item)),
        Kind::Unknown | Kind::Bool(true) => false,
    }
}

/// Equal but for letter case, punctuation, order, repetition, blanks and the spelling of a format.
pub(super) fn are_alike(one: &Value, other: &Value) -> bool {
    essence(one) == essence(other)
}

/// Whether a collection has everything that another has.
pub(super) fn includes(larger: &Value, smaller: &Value) -> bool {
    smaller.depth() > 0 && essences(larger).is_superset(&essences(smaller))
}

fn essence(value: &Value) -> String {
    match value.kind() {
        _ if is_blank(value) => String::new(),
        Kind::String(text) => essence_of_text(text.trim()),
        Kind::Number(number) => number.to_string(),
        Kind::Bool(flag) => flag.to_string(),
        _ => Vec::from_iter(essences(value)).join(","),
    }
}

fn essences(collection: &Value) -> BTreeSet<String> {
    let named = collection.entries().into_iter().flatten().filter(|(_, item)| !essence(item).is_empty());
    let named = named.map(|(name, item)| format!("{}=({})", essence_of_text(name), essence(item)));
    collection.elements().into_iter().flatten().map(essence).filter(|it| !it.is_empty()).chain(named).collect()
}

fn essence_of_text(text: &str) -> String {
    if let Ok(json) = Value::from_untyped_json(text) {
        return essence(&json);
    }
    let time = || text.parse::<Timestamp>().ok().map(|time| time.as_second().to_string());
    let duration = || text.parse::<SignedDuration>().ok().map(|duration| duration.as_nanos().to_string());
    let address = || text.parse::<IpAddr>().ok().map(|address| address.to_canonical().to_string());
    let network = || text.parse::<ipnet::IpNet>().ok().map(|network| network.trunc().to_string());
    time().or_else(duration).or_else(address).or_else(network).unwrap_or_else(|| {
        let letters: String = text.to_lowercase().chars().filter(char::is_ascii_alphanumeric).collect();
        letters.trim_start_matches('0').to_owned()
    })
}

/// Whether a value looks like the time of day, in any of the usual forms.
pub(super) fn is_clock_reading(value: &Value) -> bool {
    match value.kind() {
        Kind::String(text) => pattern!(r"[0-9]:[0-9]{2}:[0-9]{2}|^[12][0-9]{9}(?:[0-9]{3})*$").is_match(text),
        Kind::Number(number) => {
            [1e9, 1e12, 1e15, 1e18].iter().any(|unit| (1.5..4.0).contains(&(number.to_f64() / unit)))
        }
        _ => false,
    }
}

/// A few words for how one value has turned into another, by which faults with one cause are told from others.
pub(super) fn manner(expected: &Value, actual: &Value) -> &'static str {
    match (is_blank(expected), is_blank(actual)) {
        _ if expected.is_unknown() || actual.is_unknown() => "unknown",
        (true, true) => "blank",
        (true, false) => "added",
        (false, true) => "dropped",
        (false, false) if are_alike(expected, actual) => "respelt",
        (false, false) => "changed",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn alike(one: &str, other: &str) -> bool {
        are_alike(&Value::from(one), &Value::from(other))
    }

    #[test]
    fn spellings_of_one_meaning_are_alike() {
        assert!(alike("Sales ", "sales"));
        assert!(alike(r#"{"b":1,"a":2}"#, r#"{ "a": 2, "b": 1 }"#));
        assert!(alike("2100-01-01T02:00:00+02:00", "2100-01-01T00:00:00Z"));
        assert!(alike("90m", "1h30m"));
        assert!(alike("192.0.2.1/24", "192.0.2.0/24"));
        assert!(alike("0755", "755"));
    }

    #[test]
    fn different_meanings_are_not() {
        assert!(!alike("ant", "bee"));
        assert!(!alike(r#"{"a":1}"#, r#"{"a":2}"#));
        assert!(!alike("1ms", "2ms"));
        assert!(!are_alike(&Value::from(true), &Value::from(false)));
    }
}
