//! An object's identity does not change while it exists.

use super::likeness::is_blank;
use super::{Judge, Sign, Violation};
use crate::Property;
use crate::trace::{Action, Moment};

pub(super) fn check(now: Moment, judge: &mut Judge) {
    let object = &now.object;
    let (before, after, during) = match now.action {
        Action::Update if now.was_applied() && !now.created(object) => {
            (now.refreshed(object), now.after.get(object), "an update")
        }
        Action::Plan if now.checked().is_some_and(|it| it.action.configures() && it.was_applied()) => {
            (now.before.get(object), now.refreshed(object), "a refresh")
        }
        _ => return,
    };
    let Some((before, after)) = before.and_then(|it| it.identity.as_ref()).filter(|it| !is_blank(it)).zip(after) else {
        return;
    };
    let after = after.identity.clone().unwrap_or_default();
    if *before != after {
        let summary = format!("The object's identity changes during {during}");
        let explanation =
            format!("It was {before}, and is now {after}. An identity must hold only what never changes.");
        judge.report(
            now,
            Violation::new(now, Property::StableIdentity, during, summary, Sign::Unseen).explained(explanation),
        );
    }
}
