//! Validators as data, so that the SDK can enforce what the fuzzer reads.

use crate::{Number, Text, Value};

/// A requirement on a configured value. Null and unknown values meet those about the value itself.
/// Names are of siblings in the same block.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Constraint {
    /// The value is one of these.
    OneOf(Vec<Value>),
    /// The string's length in bytes is within these inclusive bounds.
    Length(Option<usize>, Option<usize>),
    /// The number is within these inclusive bounds.
    Range(Option<Number>, Option<Number>),
    /// The number is whole.
    Integer,
    /// The string matches this regular expression somewhere.
    Pattern(Text),
    /// The string is JSON.
    Json,
    /// The string is an RFC 3339 time.
    Rfc3339,
    /// The string is a duration such as `1h30m`.
    Duration,
    /// The collection's size is within these inclusive bounds.
    Size(Option<usize>, Option<usize>),
    /// Each element of the collection meets this.
    Each(Box<Constraint>),
    /// If this is set, none of these is.
    ConflictsWith(Vec<Text>),
    /// Exactly one of this and these is set.
    ExactlyOneOf(Vec<Text>),
    /// At least one of this and these is set.
    AtLeastOneOf(Vec<Text>),
    /// If this is set, all of these are.
    AlsoRequires(Vec<Text>),
}
