//! After an apply, a refresh changes nothing.

use super::judge::{is_configured, located};
use super::likeness::{are_alike, is_blank, is_clock_reading, manner};
use super::{Judge, Sign, Violation};
use crate::Property;
use crate::trace::{Action, Moment};

pub(super) fn check(now: Moment, judge: &mut Judge) {
    let is_after_apply = now
        .checked()
        .is_some_and(|it| it.was_applied() && it.action.configures() && it.action != Action::CreateTogether);
    let object = &now.object;
    // A plan that is not empty says it all.
    let Some((stored, read)) =
        now.before.get(object).zip(now.refreshed(object)).filter(|_| now.change(object).is_none())
    else {
        return;
    };
    if !is_after_apply || object.is_parent() {
        return;
    }
    let outline = judge.outline(object);
    for (id, difference) in located(&outline, &stored.value, &read.value) {
        let (field, expected, actual) = (&outline[id], &difference.expected, &difference.actual);
        let is_configured = is_configured(now, object, id, &outline);
        let is_clock = !is_configured && (is_clock_reading(expected) || is_clock_reading(actual));
        // SDKv2 cannot tell null from empty.
        if is_clock || judge.is_volatile(id) || (is_blank(expected) && is_blank(actual)) {
            continue;
        }
        // What the server owns may move on by itself, and a provider may prefer the server's spelling.
        let may_be_intended = if is_configured { are_alike(expected, actual) } else { field.computed };
        let summary = format!("A refresh straight after apply changes `{}`", field.path);
        let mut violation = Violation::new(now, Property::StableRefresh, "changed", summary, Sign::ChangedValue);
        if !is_configured {
            violation = violation.resting_on(id, &difference);
        }
        let explanation = format!("{difference}\nCreate and update should store what the next read will return.");
        judge.report(
            now,
            violation.at(id).in_manner(manner(expected, actual)).warning_if(may_be_intended).explained(explanation),
        );
    }
}
