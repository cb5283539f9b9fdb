//! Terraform's words for each violation.

use std::fmt;

use super::go_syntax::Go;
use super::parts::count;
use super::{Breach, Violation};
use crate::convert::mismatch;
use crate::schema::Nesting;
use crate::{GoQuoted, Type, Value};

const NOT_UNKNOWN: &str = "nested block must not be unknown itself; set nested attribute values to unknown instead";

/// The path and the message: `.word: was cty.StringVal("a"), but now cty.StringVal("A")`.
impl fmt::Display for Violation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}{}{}", self.path, if self.path.is_empty() { "" } else { ": " }, self.message())
    }
}

impl Violation {
    /// What Terraform says, without the path.
    pub fn message(&self) -> String {
        let (expected, actual) = (Go(&self.expected), Go(&self.actual));
        let (before, now) = (count(&self.expected), count(&self.actual));
        let hidden = !self.actual.marks().is_empty();
        let root = if self.path.is_empty() { "Root object " } else { "" };
        match &self.breach {
            Breach::PlannedAbsence => "planned for absence but config wants existence".into(),
            Breach::PlannedExistence => "planned for existence but config wants absence".into(),
            Breach::PlannedUnknownBlocks => format!("planned value {actual} for unknown dynamic block"),
            Breach::UnknownBlock => format!("attribute representing {NOT_UNKNOWN}"),
            Breach::UnknownBlockElement => format!("element representing {NOT_UNKNOWN}"),
            Breach::NullBlocks(nesting) => {
                let kind = match nesting {
                    Nesting::Set => "set",
                    Nesting::Map => "map",
                    _ => "list",
                };
                format!(
                    "attribute representing a {kind} of nested blocks must be empty to indicate no blocks, not null"
                )
            }
            Breach::BlockCount => format!("block count in plan ({now}) disagrees with count in config ({before})"),
            Breach::ObjectCount => {
                let [planned, configured] = [&self.actual, &self.expected].map(|value| value.unmarked().length());
                format!("count in plan ({}) disagrees with count in config ({})", Go(&planned), Go(&configured))
            }
            Breach::BlockKeyNotConfigured(it) => format!("block key {} from plan is not present in config", key(it)),
            Breach::BlockKeyNotPlanned(it) => format!("block key {} from config is not present in plan", key(it)),
            Breach::MapKeyNotConfigured(it) => format!("map key {} from plan is not present in config", key(it)),
            Breach::MapKeyNotPlanned(it) => format!("map key {} from config is not present in plan", key(it)),
            Breach::WriteOnlyPlanned => "planned value for write-only attribute is not null".into(),
            Breach::NotComputed if self.is_declared_sensitive => {
                "sensitive planned value for a non-computed attribute".into()
            }
            Breach::NotComputed => format!("planned value {actual} for a non-computed attribute"),
            Breach::NotAsConfigured(prior) => match (self.is_declared_sensitive, prior.is_null()) {
                (true, true) => "sensitive planned value does not match config value".into(),
                (true, false) => "sensitive planned value does not match config value nor prior value".into(),
                (false, true) => format!("planned value {actual} does not match config value {expected}"),
                (false, false) => {
                    format!(
                        "planned value {actual} does not match config value {expected} nor prior value {}",
                        Go(prior)
                    )
                }
            },
            Breach::UnknownForConfigured => "planned unknown for configured value".into(),

            Breach::Appeared => format!("{root}was absent, but now present"),
            Breach::Vanished => format!("{root}was present, but now absent"),
            Breach::Changed | Breach::OutsideRefinement if hidden => {
                "inconsistent values for sensitive attribute".into()
            }
            Breach::SensitiveChanged => "inconsistent values for sensitive attribute".into(),
            Breach::BlockCountChanged => format!("block count changed from {before} to {now}"),
            Breach::BlockKeyVanished(it) => format!("block key {} has vanished", key(it)),
            Breach::BlockKeyAppeared(it) => format!("new block key {} has appeared", key(it)),
            Breach::BlockSetGrew => format!("block set length changed from {before} to {now}"),
            Breach::TypeChanged => {
                format!("wrong final value type: {}", mismatch::describe(self.actual.ty(), self.expected.ty()))
            }
            Breach::OutsideRefinement => {
                format!("final value {actual} does not conform to planning placeholder {expected}")
            }
            Breach::BecameUnknown => "was known, but now unknown".into(),
            Breach::Changed if self.actual.is_null() => format!("was {expected}, but now null"),
            Breach::Changed if self.expected.is_null() => format!("was null, but now {actual}"),
            Breach::Changed => format!("was {expected}, but now {actual}"),
            Breach::ElementVanished(it) => format!("element {} has vanished", key(it)),
            Breach::ElementAppeared(it) => format!("new element {} has appeared", key(it)),
            Breach::SetGrew => format!("length changed from {before} to {now}"),
            Breach::PlannedElementUnmatched => {
                format!("planned set element {expected} does not correlate with any element in actual")
            }
            Breach::ActualElementUnmatched => {
                format!("actual set element {actual} does not correlate with any element in plan")
            }

            Breach::UnsupportedAttribute(name) => format!("unsupported attribute {}", key(name)),
            Breach::MissingAttribute(name) => format!("missing required attribute {}", key(name)),
            Breach::WrongType(wanted) => match (wanted, self.actual.ty()) {
                (Type::Tuple(wanted), Type::Tuple(given)) if wanted.len() != given.len() => {
                    format!("{} elements are required, but got {}", wanted.len(), given.len())
                }
                (wanted, given) => format!("{wanted} required, but received {given}"),
            },
            Breach::Unknown => "the value is unknown".into(),
            Breach::WriteOnlyReturned => "the value of a write-only attribute was returned".into(),
        }
    }
}

fn key(key: &Value) -> String {
    match key.as_str() {
        Some(name) if key.marks().is_empty() => GoQuoted(name).to_string(),
        _ => key.to_string(),
    }
}
