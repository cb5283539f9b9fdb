//! Functions on timestamps.

mod layout;

use std::time::SystemTime;

use planproof_model::duration_nanoseconds;

use super::call::{Call, Outcome, failure, invalid};
use super::signature::{Function, Source, string};
use planproof_model::timestamp::{Strictness, Timestamp};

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
    Ok(Timestamp::utc(time).to_string().into())
}

fn timestamp(call: &Call, position: usize, strictness: Strictness) -> Outcome<Timestamp> {
    Timestamp::parse(call.text(position), strictness).map_err(|error| invalid(position, error))
}

fn formatdate(call: &Call) -> Outcome {
    let time = timestamp(call, 1, Strictness::Strict)?;
    Ok(layout::render(call.text(0), &time).map_err(|error| invalid(0, error))?.into())
}

fn timeadd(call: &Call) -> Outcome {
    let time = Timestamp::parse(call.text(0), Strictness::Strict).map_err(failure)?;
    let duration = duration_nanoseconds(call.text(1));
    let duration = duration.ok_or_else(|| failure(duration_fault(call.text(1))))?;
    Ok(time.plus_nanoseconds(duration).to_string().into())
}

fn timecmp(call: &Call) -> Outcome {
    let (first, second) = (timestamp(call, 0, Strictness::Lenient)?, timestamp(call, 1, Strictness::Lenient)?);
    Ok((first.elapsed().cmp(&second.elapsed()) as i32).into())
}

/// Go's words for what is wrong with a duration.
fn duration_fault(duration: &str) -> String {
    let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
    // Go writes what is not printable ASCII byte by byte.
    let quoted = |text: &str| -> String {
        let byte = |byte: u8| match byte {
            b'"' | b'\\' => format!("\\{}", char::from(byte)),
            b' '..0x80 => char::from(byte).into(),
            _ => format!("\\x{byte:02x}"),
        };
        format!("\"{}\"", text.bytes().map(byte).collect::<String>())
    };
    let mut rest = duration.strip_prefix(['-', '+']).unwrap_or(duration);
    loop {
        let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
        let whole = digits(rest);
        let (amount, after) = rest.split_at(whole + rest[whole..].strip_prefix('.').map_or(0, |it| 1 + digits(it)));
        let (unit, after) = after.split_at(after.find(is_numeric).unwrap_or(after.len()));
        if matches!(amount, "" | ".") {
            return format!("time: invalid duration {}", quoted(duration));
        } else if unit.is_empty() {
            return format!("time: missing unit in duration {}", quoted(duration));
        } else if duration_nanoseconds(&format!("1{unit}")).is_none() {
            return format!("time: unknown unit {} in duration {}", quoted(unit), quoted(duration));
        }
        rest = after;
    }
}
