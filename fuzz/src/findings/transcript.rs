//! What somebody would have to do to get to a record.

use super::Step;
use crate::case::Operation;
use crate::trace::{Action, Lookup, Moment};

pub(super) fn leading_to(end: Moment) -> Vec<Step> {
    let is_checked = |it: &Moment| end.checked().is_some_and(|checked| checked.at == it.at);
    let is_needed = |it: &Moment| {
        let in_same_step = || it.later().take_while(|later| later.step == it.step && later.at <= end.at);
        match it.action {
            _ if it.at == end.at => it.action != Action::Search || it.argument.is_some(),
            Action::Import => is_checked(it) || matches!(it.lookup, Lookup::Answer(true)),
            Action::Drift | Action::Tamper => true,
            Action::Upgrade => !it.has_failed(),
            // These are parts of the later step's one command.
            Action::Update if in_same_step().any(|later| later.action == Action::Drift) => false,
            Action::Destroy
                if it.operation() == Some(&Operation::CreateAfresh)
                    && in_same_step().any(|it| it.action == Action::CreateAfresh) =>
            {
                false
            }
            _ => {
                it.was_applied()
                    || (it.action.applies() && it.failed_in_apply() && it.attempt == 0)
                    || it.fault.is_some()
            }
        }
    };
    let step = |it: Moment| Step {
        operation: if it.action == Action::Vanish && it.has_failed() { Action::Destroy } else { it.action },
        address: it.object.to_string(),
        hcl: it.hcl.to_string(),
        argument: it.argument.clone(),
        fault: it.fault.map(|fault| fault.to_string()),
        fails: it.has_failed(),
        injection: it.injection_by_phase(),
    };
    end.trace.moments().take(end.at + 1).filter(is_needed).map(step).collect()
}
