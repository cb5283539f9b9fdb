//! State that an earlier release wrote gives an empty plan and the same values.

use super::judge::{is_configured, located};
use super::likeness::{are_alike, is_blank};
use super::{Judge, Sign, Violation, empty_plan};
use crate::Property;
use crate::trace::{Action, Lookup, Moment};

pub(super) fn check(now: Moment, judge: &mut Judge) {
    let what = match (now.action, &now.lookup, &now.argument) {
        (Action::Backdate, Lookup::Answer(false), Some(version)) => {
            format!("State of schema version {version} cannot be upgraded")
        }
        (Action::Upgrade, ..) => "The new provider cannot plan what the old one applied".to_owned(),
        _ => return,
    };
    if let Some(violation) = judge.error(now, Property::Upgrade, "fails", &what).filter(|_| now.failed_for_good()) {
        return judge.report(now, Violation { is_fatal: now.action == Action::Upgrade, ..violation });
    }
    for (object, old) in now.before.iter().filter(|_| now.action == Action::Upgrade) {
        if let Some(change) = now.change(object) {
            let violations = empty_plan::violations(now, object, change, Property::Upgrade, "after the upgrade", judge);
            violations.into_iter().for_each(|violation| judge.report(now, violation));
            continue;
        }
        let (Some(new), outline) = (now.refreshed(object).filter(|_| !object.is_parent()), judge.outline(object))
        else {
            continue;
        };
        for (id, difference) in located(&outline, &old.value, &new.value) {
            // The new release may add attributes, drop them, and fill what was empty.
            let is_in_both = [old, new].iter().all(|it| it.value.at(&difference.path).is_some());
            if !is_in_both || is_blank(&difference.expected) || judge.is_volatile(id) {
                continue;
            }
            let summary = format!("The upgrade changes `{}`", outline[id].path);
            let mut violation =
                Violation::new(now, Property::Upgrade, "changed", summary, Sign::ChangedValue).of(object).at(id);
            // What changes with every read is not the upgrade's doing, but what is lost is.
            if !is_blank(&difference.actual) && !is_configured(now, object, id, &outline) {
                violation = violation.resting_on(id, &difference);
            }
            judge.report(
                now,
                violation
                    .warning_if(are_alike(&difference.expected, &difference.actual))
                    .explained(difference.to_string()),
            );
        }
    }
}
