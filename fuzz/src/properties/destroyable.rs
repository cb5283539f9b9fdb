//! What was created can be destroyed.

use super::{Judge, is_exhaustion};
use crate::Property;
use crate::trace::{Action, Moment};

const WHAT: &str = "The object cannot be destroyed";

pub(super) fn check(now: Moment, judge: &mut Judge) {
    if !matches!(now.action, Action::Destroy | Action::Vanish) || !now.has_failed() || judge.is_spoilt() {
        return;
    }
    let last = now.earlier().find(|it| !it.is_clean_up && it.step + usize::from(!now.is_clean_up) <= now.step);
    let is_at_rest = last.is_none_or(|it| {
        !it.has_failed() && (it.action != Action::Plan || it.checked().is_none_or(|it| !it.has_failed()))
    });
    // Two blocks may have been one object, and a parent may have been changed under its child.
    let is_tangled = last.is_some_and(|it| {
        let has_siblings = it.declared.keys().filter(|object| !object.is_parent()).count() > 1;
        (has_siblings && it.action != Action::Plan) || (it.has_failed() && it.object.is_parent())
    });
    if is_tangled || now.earlier().any(|it| is_exhaustion(it, judge.knowledge)) {
        return;
    }
    // The clean-up's first try does not read, so the state may be out of date.
    if is_at_rest
        && last.is_none_or(|it| it.checked().is_none_or(|it| it.action.configures() || it.action == Action::Import))
    {
        judge.report_passing_error(now, Property::Destroyable, WHAT);
    }
    if let Some(violation) = judge.error(now, Property::Destroyable, "fails", WHAT).filter(|_| now.failed_for_good()) {
        // It may be intended if the object goes once a guard is lifted.
        let lifted = now.later().find(|it| it.is_clean_up && it.action == Action::Update && it.was_applied());
        let was_guarded =
            lifted.is_some_and(|it| it.later().any(|it| it.action == Action::Destroy && it.was_applied()));
        judge.report(now, violation.warning_if(was_guarded).fatal());
    }
}
