//! Functions on timestamps.

mod layout;
mod timestamp;

use std::time::SystemTime;

use planproof_model::GoQuoted;

use super::call::{Call, Outcome, failure, invalid};
use super::signature::{Function, Source, string};
pub(super) use timestamp::{Dialect, Timestamp};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("formatdate", &[string("format"), string("time")], formatdate),
    Function::new("plantimestamp", &[], |call| call.host.plan_time().map_or(Ok(call.unknown()), utc))
        .nullable()
        .depends_on(Source::Surroundings),
    Function::new("timeadd", &[string("timestamp"), string("duration")], timeadd).nullable(),
    Function::new("timecmp", &[string("timestamp_a"), string("timestamp_b")], timecmp).gives_number(),
    Function::new("timestamp", &[], |call| utc(call.host.now())).depends_on(Source::Chance),
];

fn utc(time: SystemTime) -> Outcome {
    Ok(Timestamp::utc(time).map_err(failure)?.to_string().into())
}

fn timestamp(call: &Call, position: usize, dialect: Dialect) -> Outcome<Timestamp> {
    Timestamp::parse(call.text(position), dialect).map_err(|error| invalid(position, error))
}

fn formatdate(call: &Call) -> Outcome {
    let time = timestamp(call, 1, Dialect::Strict)?;
    Ok(layout::render(call.text(0), &time).map_err(|error| invalid(0, error))?.into())
}

fn timeadd(call: &Call) -> Outcome {
    let time = Timestamp::parse(call.text(0), Dialect::Strict).map_err(failure)?;
    let duration = nanoseconds(call.text(1));
    let duration =
        duration.ok_or_else(|| failure(format_args!("time: invalid duration {}", GoQuoted(call.text(1)))))?;
    Ok(time.plus_nanoseconds(duration).to_string().into())
}

fn timecmp(call: &Call) -> Outcome {
    let (first, second) = (timestamp(call, 0, Dialect::Lenient)?, timestamp(call, 1, Dialect::Lenient)?);
    Ok((first.elapsed().cmp(&second.elapsed()) as i32).into())
}

/// Reads a duration such as `-1h30.5m`.
fn nanoseconds(duration: &str) -> Option<i64> {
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
