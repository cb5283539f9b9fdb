//! Objects that can be created or destroyed one after another can be so at the same time.

use super::{Judge, Sign, Violation};
use crate::Property;
use crate::case::{Operation, Siblings};
use crate::knowledge::is_fault;
use crate::trace::{Action, Moment};

const PROPERTY: Property = Property::ParallelEqualsSerial;

const ADVICE: &str =
    "The same succeeds with -parallelism=1. Hold a lock on what they share, or try again on a conflict.";

pub(super) fn check(now: Moment, judge: &mut Judge) {
    let Some(Operation::Siblings(siblings @ Siblings { at_once: true, .. })) = now.operation() else { return };
    let has_changes =
        |it: &Moment| it.action == Action::Plan && it.plan.as_ref().is_some_and(|plan| !plan.changes.is_empty());
    let violation = match now.action {
        Action::CreateTogether => {
            judge.error(now, PROPERTY, "fails", "Several objects cannot be created at the same time")
        }
        Action::DestroyTogether => {
            judge.error(now, PROPERTY, "fails", "Several objects cannot be destroyed at the same time")
        }
        Action::Plan if has_changes(&now) => {
            let summary = "Of several objects that are created at the same time, some are lost";
            Some(Violation::new(now, PROPERTY, "lost", summary, Sign::Changes).explained(now.explain_plan()))
        }
        _ => None,
    };
    let Some(mut violation) = violation.filter(|_| !is_fault(&now)) else { return };
    let serial = Operation::Siblings(Siblings { at_once: false, ..siblings.clone() });
    let Some(serial) = judge.control(now, PROPERTY, vec![serial.into()]) else { return };
    let is_whole = serial.records.iter().any(|it| it.action == Action::DestroyTogether);
    if is_whole && serial.moments().all(|it| !it.has_failed() && !has_changes(&it)) {
        // Which of them loses, and to what, is chance.
        violation.symptom.wording.clear();
        let explanation = format!("{}\n{ADVICE}", violation.explanation.split("\n\nerror").next().unwrap_or_default());
        judge.report(now, violation.at(None).explained(explanation).fatal());
    }
}
