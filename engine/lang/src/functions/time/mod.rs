//! Functions on timestamps.

mod layout;
mod timestamp;

use std::time::SystemTime;

use planproof_model::{GoQuoted, duration_nanoseconds};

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
    let duration = duration_nanoseconds(call.text(1));
    let duration =
        duration.ok_or_else(|| failure(format_args!("time: invalid duration {}", GoQuoted(call.text(1)))))?;
    Ok(time.plus_nanoseconds(duration).to_string().into())
}

fn timecmp(call: &Call) -> Outcome {
    let (first, second) = (timestamp(call, 0, Dialect::Lenient)?, timestamp(call, 1, Dialect::Lenient)?);
    Ok((first.elapsed().cmp(&second.elapsed()) as i32).into())
}
