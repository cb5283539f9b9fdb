//! What was created can be read.

use super::Judge;
use crate::Property;
use crate::case::Operation;
use crate::trace::{Action, Moment};

pub(super) fn check(now: Moment, judge: &mut Judge) {
    let is_after_apply = |it: Moment| {
        let is_undisturbed = !it.object.is_parent() || it.action == Action::Create;
        it.was_applied() && (it.action.configures() || it.action == Action::Refresh) && is_undisturbed
    };
    let what = match now.action {
        _ if matches!(now.operation(), Some(Operation::Siblings(_))) => return,
        Action::Plan if now.checked().is_some_and(is_after_apply) => "The object cannot be read after it is applied",
        Action::Refresh if now.fault.is_none() => "The object cannot be read a second time",
        Action::Move => "The plan fails when the object's block is renamed",
        _ => return,
    };
    judge.report_passing_error(now, Property::Readable, what);
    if let Some(violation) = judge.error(now, Property::Readable, "fails", what).filter(|_| now.failed_for_good()) {
        judge.report(now, violation.fatal());
    }
}
