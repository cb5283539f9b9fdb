//! A destroy has the API delete something.

use super::{Judge, Sign, Violation};
use crate::case::Input;
use crate::knowledge::is_change;
use crate::trace::{Call, Moment};
use crate::{Action, Property};

pub(super) fn check(now: Moment, judge: &mut Judge) {
    let object = &now.object;
    let is_plain = matches!(now.action, Action::Destroy | Action::Vanish) && now.fault.is_none() && now.attempt == 0;
    let was_at_rest = now
        .earlier()
        .take_while(|it| !it.action.applies())
        .filter(|it| it.action == Action::Plan)
        .last()
        .is_some_and(|it| it.plan.as_ref().is_some_and(|plan| plan.changes.is_empty()));
    if !is_plain || !was_at_rest || !now.was_applied() || object.is_parent() || judge.is_spoilt() {
        return;
    }
    let has_changed = |it: &Moment, call| it.exchanges(call).any(|it| it.is_accepted() && is_change(it));
    let Some(life) =
        now.life(object).filter(|life| has_changed(&life.birth, Call::Create) && now.before.contains_key(object))
    else {
        return;
    };
    if now.exchanges(Call::Delete).any(|it| it.is_accepted() && it.method != "GET") {
        return;
    }
    let refused = now.exchanges(Call::Delete).find(|it| is_change(it));
    let summary = match refused.and_then(|it| it.api_status) {
        Some(status) => format!("A destroy succeeds though the API answers its request with a {status}"),
        None => "A destroy asks the API to change nothing".to_owned(),
    };
    // What has no name may be only a setting, which there is no way to delete.
    let has_name = life.configs.iter().any(|config| config.any(&Input::is_unique));
    let is_setting =
        refused.is_none() && !has_name && !life.birth.exchanges(Call::Create).any(|it| it.api_status == Some(201));
    let violation = Violation::new(now, Property::DestroyDeletes, "not deleted", summary, Sign::Unchanged);
    let violation = violation.warning_if(is_setting).explained("The object leaves the state, and stays in the API.");
    judge.report(now, Violation { is_fatal: !is_setting, ..violation });
}
