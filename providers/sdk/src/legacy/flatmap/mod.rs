//! SDKv2's data model, from which its quirks follow.
//!
//! An object is a flat map from keys such as `rule.0.port` to text. A list or set has its length
//! at `#`, and a map at `%`; a set's elements are keyed by a hash of their content. A null is a
//! missing key, and reads as the zero value. A plan is a set of changes to keys.

mod config;
mod datum;
mod diff;
mod layers;
mod patch;
mod text_map;

pub(super) use config::Config;
pub(super) use datum::Datum;
pub(super) use diff::{Change, Changes, Differ, Sides};
pub(super) use layers::{Layers, Level, Reading};
pub(super) use patch::patch;
pub(super) use text_map::{Flat, UNKNOWN, is_within};

/// A key one step further in.
pub(super) fn child(key: &str, part: impl std::fmt::Display) -> String {
    if key.is_empty() { part.to_string() } else { format!("{key}.{part}") }
}
