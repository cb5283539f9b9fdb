//! What must hold of a trace. Each property is a pure function, which looks at one record in its place.

mod contract;
mod data_source_agrees;
mod destroy_deletes;
mod destroyable;
mod drift_noticed;
mod empty_plan;
mod excuses;
mod failed_delete_keeps;
mod failed_read_keeps;
mod failed_update_keeps;
mod import_round_trip;
mod invariant;
mod judge;
mod justified_replacement;
mod likeness;
mod listed;
mod made_is_kept;
mod no_panic;
mod no_secret_leak;
mod nothing_left;
mod parallel_equals_serial;
mod readable;
mod reads_do_not_write;
mod retry_converges;
mod stable_identity;
mod stable_refresh;
#[cfg(test)]
mod tests;
mod unknown_equals_known;
mod update_equals_create;
mod upgrade;
mod vanished_recreated;
mod violation;

pub(crate) use judge::{Control, Judge, Verdict};
pub(crate) use no_panic::is_exhaustion;
pub(crate) use violation::{Evidence, Sign, Symptom, Violation};

use crate::trace::{Moment, Trace};

const PROPERTIES: &[fn(Moment, &mut Judge)] = &[
    no_panic::check,
    contract::check,
    no_secret_leak::check,
    made_is_kept::check,
    failed_update_keeps::check,
    failed_delete_keeps::check,
    reads_do_not_write::check,
    destroy_deletes::check,
    justified_replacement::check,
    stable_identity::check,
    invariant::check,
    readable::check,
    empty_plan::check,
    stable_refresh::check,
    update_equals_create::check,
    unknown_equals_known::check,
    retry_converges::check,
    failed_read_keeps::check,
    import_round_trip::check,
    listed::check,
    data_source_agrees::check,
    drift_noticed::check,
    vanished_recreated::check,
    parallel_equals_serial::check,
    upgrade::check,
    destroyable::check,
    nothing_left::check,
];

impl Judge<'_> {
    pub fn judge(mut self, trace: &Trace) -> Verdict {
        for now in trace.moments().filter(|now| !now.is_old_release) {
            PROPERTIES.iter().for_each(|check| check(now, &mut self));
        }
        self.verdict
    }
}
