//! An object that was deleted behind Terraform's back, by itself or with its parent, is created again.

use planproof::Action as Planning;

use super::{Judge, Sign, Violation};
use crate::Property;
use crate::case::{Input, Operation};
use crate::trace::{Action, Moment};

const PROPERTY: Property = Property::VanishedRecreated;

pub(super) fn check(now: Moment, judge: &mut Judge) {
    let object = &now.object;
    if now.action == Action::Create && now.operation() == Some(&Operation::Vanish) && now.failed_for_good() {
        // An API may reserve the name for a while.
        let violation = judge.error(now, PROPERTY, "refused", "A vanished object cannot be created again");
        violation.into_iter().for_each(|violation| judge.report(now, violation.warning_if(true)));
    }
    let is_loss = |it: &Moment| match it.action {
        Action::Vanish => true,
        // A plan that no longer declares the object checks its siblings, and says nothing of it.
        Action::Destroy => it.first_try().fault.is_some() && now.config(object).is_some(),
        _ => it.object.is_parent() && it.planning(&it.object).is_replace(),
    };
    let Some(loss) = now.checked().filter(|it| is_loss(it) && it.was_applied()) else { return };
    let is_child_s = now.errors().next().is_some_and(|said| now.object_of(said) != object);
    let what = match (is_child_s, loss.action) {
        (true, Action::Vanish) => "The plan fails when the object's parent has been deleted outside Terraform",
        (true, _) => "The plan fails when the object's parent has been replaced",
        (false, _) => "The plan fails when the object has been deleted outside Terraform",
    };
    if let Some(violation) = judge.error(now, PROPERTY, "fails", what).filter(|_| now.failed_for_good()) {
        return judge.report(now, violation);
    }
    let planning = now.planning(object);
    let is_still_there = now.plan.is_some() && matches!(planning, Planning::NoOp | Planning::Update);
    // The traffic has shown why, if it is the destroy's doing.
    let is_explained =
        judge.verdict.violations.iter().any(|it| it.at == loss.at) || loss.first_try().injection().is_some();
    if is_still_there && !is_explained && !object.is_parent() && judge.knowledge.behaviour.is_remote {
        // What has no name may be only a setting of its parent, which a destroy empties or leaves alone.
        let is_setting =
            now.config(object).is_some_and(|it| !it.any(&Input::is_unique) && (it.has_reference() || it.is_empty()));
        let (summary, sign) = (
            "After it is destroyed, the object is still read as existing",
            if planning == Planning::NoOp { Sign::NoChanges } else { Sign::Changes },
        );
        let violation = Violation::new(now, PROPERTY, "still there", summary, sign).warning_if(is_setting);
        if !is_setting || planning == Planning::NoOp {
            judge.report(
                now,
                violation.explained("Either delete leaves the object in place, or read does not report it gone."),
            );
        }
    }
}
