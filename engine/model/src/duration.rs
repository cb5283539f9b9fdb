//! Durations as Go writes them.

/// The length of a duration in Go's notation, or `None` if it is malformed or too long for 64 bits.
///
/// ```
/// use planproof_model::duration_nanoseconds;
///
/// assert_eq!(duration_nanoseconds("-1m30.5s"), Some(-90_500_000_000));
/// assert_eq!(duration_nanoseconds("30"), None);
/// ```
pub fn duration_nanoseconds(duration: &str) -> Option<i64> {
    let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
    let mut rest = duration.strip_prefix(['-', '+']).unwrap_or(duration);
    if rest == "0" {
        return Some(0);
    }
    let mut total = 0;
    loop {
        let (amount, unit) = rest.split_at(rest.find(|c| !is_numeric(c))?);
        let (unit, after) = unit.split_at(unit.find(is_numeric).unwrap_or(unit.len()));
        let unit: i128 = match unit {
            "ns" => 1,
            "us" | "\u{b5}s" | "\u{3bc}s" => 1_000,
            "ms" => 1_000_000,
            "s" => 1_000_000_000,
            "m" => 60_000_000_000,
            "h" => 3_600_000_000_000,
            _ => return None,
        };
        let (whole, fraction) = amount.split_once('.').unwrap_or((amount, ""));
        if whole.is_empty() && fraction.is_empty() {
            return None;
        }
        let whole: u64 = format!("0{whole}").parse().ok()?;
        let attos: i128 = format!("{fraction:0<18.18}").parse().ok()?;
        total += i128::from(whole) * unit + attos * unit / 10i128.pow(18);
        rest = after;
        if rest.is_empty() {
            return i64::try_from(if duration.starts_with('-') { -total } else { total }).ok();
        }
    }
}
