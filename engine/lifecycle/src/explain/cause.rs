//! The usual reasons why a provider's value is not the expected one.

use std::collections::{HashMap, HashSet};
use std::fmt;

use planproof_model::timestamp::{Strictness, Timestamp};
use planproof_model::{Kind, Value};

/// A likely reason for a [`Difference`](super::Difference). It displays as a clause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cause {
    /// Two strings differ only in letter case.
    LetterCase,
    /// Two strings differ only in white space.
    WhiteSpace,
    /// Two strings are the same JSON document.
    EquivalentJson,
    /// Two strings are the same moment.
    EquivalentTime,
    /// A secret came back as asterisks.
    Masked,
    /// Two numbers differ only by rounding.
    Rounding,
    /// Two lists have the same elements in another order.
    Order,
    /// A list lost its repeated elements.
    Repeats,
    /// One is null, and the other is empty, zero or false.
    NullVersusEmpty,
    /// Null became a value.
    ServerDefault,
    /// A value became null.
    Dropped,
}

impl Cause {
    /// Both values are unmarked, and they differ.
    pub(super) fn of(expected: &Value, actual: &Value) -> Option<Self> {
        match (expected.kind(), actual.kind()) {
            (Kind::Unknown, _) | (_, Kind::Unknown) | (Kind::Null, Kind::Null) => None,
            (Kind::Null, other) | (other, Kind::Null) if is_zero(other) => Some(Self::NullVersusEmpty),
            (Kind::Null, _) => Some(Self::ServerDefault),
            (_, Kind::Null) => Some(Self::Dropped),
            (Kind::String(expected), Kind::String(actual)) => Self::of_strings(expected, actual),
            (Kind::Number(expected), Kind::Number(actual)) => {
                let fits_exactly = expected.is_integer() && expected.to_f64().abs() <= f64::from(1 << 24);
                (!fits_exactly && expected.to_f64() as f32 == actual.to_f64() as f32).then_some(Self::Rounding)
            }
            (Kind::List(expected) | Kind::Tuple(expected), Kind::List(actual) | Kind::Tuple(actual)) => {
                if tally(expected) == tally(actual) {
                    return Some(Self::Order);
                }
                let distinct: HashSet<_> = expected.iter().collect();
                (distinct.len() == actual.len() && distinct == actual.iter().collect()).then_some(Self::Repeats)
            }
            _ => None,
        }
    }

    fn of_strings(expected: &str, actual: &str) -> Option<Self> {
        fn agree<T: PartialEq>(texts: [&str; 2], read: impl Fn(&str) -> Option<T>) -> bool {
            matches!(texts.map(read), [Some(left), Some(right)] if left == right)
        }
        let texts = [expected, actual];
        let is_document = |text: &str| text.trim_start().starts_with(['{', '[']);
        if agree(texts, |text| Value::from_untyped_json(text).ok().filter(|_| is_document(text))) {
            Some(Self::EquivalentJson)
        } else if agree(texts, |text| Some(Timestamp::parse(text, Strictness::Yaml).ok()?.elapsed())) {
            Some(Self::EquivalentTime)
        } else if agree(texts, |text| Some(text.to_uppercase().to_lowercase())) {
            Some(Self::LetterCase)
        } else if agree(texts, |text| Some(text.split_whitespace().collect::<String>())) {
            Some(Self::WhiteSpace)
        } else {
            actual.contains("***").then_some(Self::Masked)
        }
    }

    /// What usually mends it.
    pub fn remedy(self) -> &'static str {
        match self {
            Self::LetterCase => {
                "keep the configured spelling, or give the attribute semantic equality (`CaseInsensitive`)"
            }
            Self::WhiteSpace => "keep the configured text when the API's differs only in white space",
            Self::EquivalentJson => "keep the configured text, or give the attribute JSON semantic equality",
            Self::EquivalentTime => "keep the configured text, or give the attribute RFC 3339 semantic equality",
            Self::Masked => "keep the configured secret instead of storing the API's echo of it",
            Self::Rounding => "keep the configured number instead of one that went through a narrower type",
            Self::Order => "declare the attribute as a set, or put the API's elements in the configured order",
            Self::Repeats => "declare the attribute as a set, or refuse repeated elements in validation",
            Self::NullVersusEmpty => {
                "when the API does not tell unset from empty, keep whichever was configured (`empty_is_null`)"
            }
            Self::ServerDefault => {
                "if the API has a default, declare the attribute optional and computed; \
 if this is an old value, make `update` clear it"
            }
            Self::Dropped => "check that the value is sent to the API, and keep it if the API does not return it",
        }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::LetterCase => "the two differ only in letter case",
            Self::WhiteSpace => "the two differ only in white space",
            Self::EquivalentJson => "the two are equivalent JSON",
            Self::EquivalentTime => "the two are the same moment",
            Self::Masked => "the API seems to mask the value",
            Self::Rounding => "the two differ only by rounding",
            Self::Order => "the two have the same elements in a different order",
            Self::Repeats => "repeated elements were dropped",
            Self::NullVersusEmpty => "null and an empty or zero value are not the same to Terraform",
            Self::ServerDefault => "this looks like a server default on an attribute that is not computed",
            Self::Dropped => "the value was dropped",
        })
    }
}

fn is_zero(kind: Kind) -> bool {
    match kind {
        Kind::Bool(flag) => !flag,
        Kind::Number(number) => number.as_i64() == Some(0),
        Kind::String(text) => text.is_empty(),
        Kind::List(items) | Kind::Set(items) | Kind::Tuple(items) => items.is_empty(),
        Kind::Map(entries) | Kind::Object(entries) => entries.iter().all(|(_, part)| part.is_null()),
        Kind::Null | Kind::Unknown => false,
    }
}

fn tally(items: &[Value]) -> HashMap<&Value, usize> {
    let mut counts = HashMap::new();
    items.iter().for_each(|item| *counts.entry(item).or_default() += 1);
    counts
}
