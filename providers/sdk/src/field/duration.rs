//! Durations as Go writes them.

use std::time::Duration;

/// Reads `1h30m`, `1.5s` and the like. A negative duration has run out already, and so is zero.
pub(crate) fn parse(text: &str) -> Option<Duration> {
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    if rest == "0" {
        return Some(Duration::ZERO);
    }
    let numeric = |c: char| c.is_ascii_digit() || c == '.';
    let mut nanoseconds = 0.0;
    loop {
        let (amount, after) = rest.split_at(rest.find(|c| !numeric(c))?);
        let (unit, after) = after.split_at(after.find(numeric).unwrap_or(after.len()));
        let scale = match unit {
            "ns" => 1.0,
            "us" | "µs" | "μs" => 1e3,
            "ms" => 1e6,
            "s" => 1e9,
            "m" => 60e9,
            "h" => 3600e9,
            _ => return None,
        };
        nanoseconds += amount.parse::<f64>().ok()? * scale;
        rest = after;
        if rest.is_empty() {
            let length = if text.starts_with('-') { 0 } else { nanoseconds.round() as u64 };
            return (nanoseconds < i64::MAX as f64).then(|| Duration::from_nanos(length));
        }
    }
}
