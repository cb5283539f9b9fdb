//! What is known of the start of an unknown string.

use planproof_model::{Type, Value};
use unicode_segmentation::UnicodeSegmentation;

/// An unknown string, not null, that will be `known` followed by something else.
///
/// What follows could combine with the last character, so that is left out of the promise unless it is punctuation.
pub(crate) fn unknown_with_prefix(known: &str) -> Value {
    const PUNCTUATION: &str = "-_:;/\\,.(){}[]|?!~ \t@#$%^&*+\"'";
    let composed = Value::from(known);
    let known = composed.as_str().unwrap_or_default();
    let prefix = match known.grapheme_indices(true).next_back() {
        Some((start, last)) if last.len() > 1 || !PUNCTUATION.contains(last) => &known[..start],
        _ => known,
    };
    Value::unknown(Type::String).refined(|refinement| {
        refinement.not_null = true;
        refinement.prefix = prefix.into();
    })
}
