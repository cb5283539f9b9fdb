//! After a failure, a retry does the work. That it also ends where success would have is seen by creating afresh.

use planproof::Action as Planning;

use super::nothing_left::is_collision;
use super::{Judge, Sign, Violation};
use crate::Property;
use crate::case::{Fault, Step};
use crate::trace::{Action, Moment};

pub(super) fn check(now: Moment, judge: &mut Judge) {
    // The traffic says more of the proxy's faults.
    if now.object.is_parent()
        || now.is_clean_up
        || now.first_try().injection().is_some()
        || now.checked().is_some_and(|it| it.injection().is_some())
    {
        return;
    }
    if let Some(update) = now.checked().filter(|it| it.action == Action::Update && it.failed_in_apply()) {
        check_failure_is_pending(now, update, judge);
    }
    let is_create_first = now.trace.case.steps.get(now.step).is_some_and(|step| step.create_first);
    if now.action.configures()
        && now.attempt > 0
        && now.first_try().fault.is_some()
        && now.failed_for_good()
        && !is_create_first
    {
        let violation = judge.error(now, Property::RetryConverges, "retry fails", "Trying again after a failure fails");
        if let Some(violation) = violation.filter(|_| is_collision(now, judge)) {
            judge
                .report(now, Violation { at: now.first_try().retry().map_or(now.at, |it| it.at), ..violation }.fatal());
        }
    }
}

fn check_failure_is_pending(plan: Moment, update: Moment, judge: &mut Judge) {
    let object = &update.object;
    let Some(config) = update.config(object).filter(|_| plan.plan.is_some() && plan.planning(object) == Planning::NoOp)
    else {
        return;
    };
    let why = match update.fault {
        // With an inventory, the comparison with a new object says more.
        Some(Fault::FailedRequest(1)) if update.trace.inventory.is_none() => "its first request failed",
        Some(_) => return,
        None => {
            let created = judge.control(update, Property::RetryConverges, vec![Step::apply(config.wholly_known())]);
            if !created.and_then(|it| it.outcome_of(0)).is_some_and(|it| it.has_failed()) {
                return;
            }
            "a create with the same configuration is refused too"
        }
    };
    let summary = "An update that failed was saved in the state, so it is never tried again";
    let explanation = format!(
        "{}\nThe update cannot have happened, since {why}, but the next plan is empty.\nWhen an update fails, return the prior state for whatever was not changed.",
        update.explain_errors()
    );
    judge.report(
        plan,
        Violation::new(plan, Property::RetryConverges, "failure saved", summary, Sign::NoChanges)
            .explained(explanation.trim())
            .fatal(),
    );
}
