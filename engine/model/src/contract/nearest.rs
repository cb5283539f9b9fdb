//! Guessing which element of one set has turned into which element of another.

use crate::Value;

/// How far from its own rank an element's counterpart is looked for, which keeps large sets linear.
const REACH: usize = 32;

/// The element of `candidates` that differs least from `element`, which has the given rank among
/// those that lack a counterpart. Both sides are in set order.
pub fn nearest<'a>(element: &Value, rank: usize, candidates: &[&'a Value]) -> Option<&'a Value> {
    let first = rank.min(candidates.len()).saturating_sub(REACH);
    let window = candidates.iter().enumerate().skip(first).take(2 * REACH);
    window.min_by_key(|(at, other)| (distance(element, other), at.abs_diff(rank))).map(|(_, other)| *other)
}

fn distance(left: &Value, right: &Value) -> usize {
    match (left.as_str(), right.as_str(), left.entries()) {
        _ if left == right || left.is_unknown() || right.is_unknown() => 0,
        (Some(left), Some(right), _) if left.trim().eq_ignore_ascii_case(right.trim()) => 1,
        (_, _, Some(entries)) if right.entries().is_some() => {
            entries.iter().map(|(name, part)| right.get(name).map_or(3, |other| distance(part, other))).sum()
        }
        _ if left.is_null() || right.is_null() => 2,
        _ => 3,
    }
}
