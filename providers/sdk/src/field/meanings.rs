//! The stock kinds of semantic string.

use planproof_model::Value;
use planproof_model::schema::Constraint;
use planproof_model::timestamp::{self, Strictness};

use crate::{Error, Meaning, Result, Semantic};

/// A string whose letter case does not matter.
pub type CaseInsensitive = Semantic<IgnoringCase>;

/// A JSON document, whose white space and order of keys do not matter.
pub type Json = Semantic<JsonDocument>;

/// An RFC 3339 time. Fractions of a second, and `Z` against `+00:00`, do not matter; other offsets do.
pub type Rfc3339 = Semantic<Timestamp>;

pub struct IgnoringCase;

impl Meaning for IgnoringCase {
    fn equivalent(prior: &str, new: &str) -> bool {
        // Changing case can decompose a letter; a value composes it again.
        let folded = |text: &str| Value::from(text.to_lowercase().to_uppercase());
        folded(prior) == folded(new)
    }
}

pub struct JsonDocument;

impl Meaning for JsonDocument {
    fn equivalent(prior: &str, new: &str) -> bool {
        // Values tell long numbers apart; serde_json tells 1 from 1.0, as the Framework does.
        let read = |text| (Value::from_untyped_json(text).ok(), serde_json::from_str::<serde_json::Value>(text).ok());
        read(prior) == read(new)
    }

    fn check(text: &str) -> Result<()> {
        let detail = |error| format!("The string is not valid JSON (RFC 7159): {error}.\n\nGiven Value: {text}");
        Value::from_untyped_json(text).map(drop).map_err(|error| Error::new("Invalid JSON String Value", detail(error)))
    }

    fn constraint() -> Option<Constraint> {
        Some(Constraint::Json)
    }
}

pub struct Timestamp;

impl Timestamp {
    /// The date and time to the second, with the offset.
    fn parts(text: &str) -> Option<String> {
        Some(timestamp::Timestamp::parse(text, Strictness::Lenient).ok()?.to_string())
    }
}

impl Meaning for Timestamp {
    fn equivalent(prior: &str, new: &str) -> bool {
        Self::parts(prior) == Self::parts(new)
    }

    fn check(text: &str) -> Result<()> {
        let detail =
            || format!("The string is not an RFC 3339 time such as 2024-01-31T12:00:00Z.\n\nGiven Value: {text}");
        Self::parts(text).map(drop).ok_or_else(|| Error::new("Invalid RFC3339 String Value", detail()))
    }

    fn constraint() -> Option<Constraint> {
        Some(Constraint::Rfc3339)
    }
}
