//! A read that fails keeps the object in the state.

use super::{Judge, Sign, Violation};
use crate::Property;
use crate::trace::{Action, Moment};

pub(super) fn check(now: Moment, judge: &mut Judge) {
    if now.action != Action::Refresh || now.fault.is_none() {
        return;
    }
    if let Some(dropped) = now.before.keys().find(|object| !now.after.contains_key(object)) {
        let summary = "A read that fails drops the object from the state, though it still exists";
        let advice = "Report an object gone only when the API says that it is not found. Return any other error.";
        judge.report(
            now,
            Violation::new(now, Property::FailedReadKeeps, "dropped", summary, Sign::Dropped)
                .of(dropped)
                .explained(advice)
                .fatal(),
        );
    }
}
