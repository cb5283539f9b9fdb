//! Finds out whether an API refuses a configuration, a change, or only this object.

use planproof::Action as Planning;

use crate::Property;
use crate::case::{Operation, Step};
use crate::knowledge::wording;
use crate::properties::Judge;
use crate::properties::judge::located;
use crate::trace::Moment;

pub(super) fn check(now: Moment, judge: &mut Judge) {
    let (object, first) = (&now.object, now.first_try());
    let is_own_step = matches!(now.operation(), Some(Operation::Apply(_) | Operation::Drift(_)))
        && first.earlier().next().is_none_or(|it| it.step != now.step);
    let is_saved = now.check().is_some_and(|plan| plan.plan.is_some() && plan.planning(object) == Planning::NoOp);
    let Some((config, previous)) = now.config(object).zip(now.previous_config(object)) else { return };
    let is_on_own =
        now.trace.case.steps.get(now.step).is_some_and(|step| step.config().is_some() && step.ignoring.is_none());
    // A value that has never been accepted is explanation enough.
    if !now.failed_for_good()
        || first.fault.is_some()
        || !is_own_step
        || !is_on_own
        || is_saved
        || config.has_unknown()
        || !judge.knowledge.is_familiar(config)
    {
        return;
    }
    let property = Property::UpdateEqualsCreate;
    let (there, back) = (Step::apply(config.clone()), Step::apply(previous));
    let Some(reverse) = judge.control(now, property, vec![there.clone(), back.clone()]).filter(|it| it.is_accepted(0))
    else {
        return;
    };
    // Some changes go only one way, as a disk only grows. One that goes neither way needs a replacement.
    let own = reverse.case.address(&there.object);
    let goes_back =
        !reverse.outcome_of(1).is_some_and(|it| it.failed_in_apply() && it.planning(&own) == Planning::Update);
    let mut is_past_to_blame = false;
    if now.life(object).is_some_and(|life| life.configs.len() > 1) {
        let Some(direct) = judge.control(now, property, vec![back, there]) else { return };
        let (outline, was) = (&judge.knowledge.outline, first.before.get(object).cloned().unwrap_or_default().value);
        let is_configured = |id| first.previous_config(object).is_some_and(|it| it.sets(id, outline));
        let differs =
            |new| located(outline, &was, &new).iter().any(|&(id, _)| outline[id].configurable && !is_configured(id));
        is_past_to_blame = direct.is_accepted(1) && direct.outcome_of(0).is_some_and(|it| !differs(it.stored(&own)));
    }
    let is_lost = now.errors().any(|said| wording::NOT_FOUND.is_match(&said.text()));
    let what = match is_past_to_blame {
        true => "An update is refused, though it succeeds on a new object with the same configuration",
        false => "An update is refused, though a create with its configuration succeeds",
    };
    if let Some(violation) = judge.error(now, property, "refused", what) {
        judge.report(now, violation.warning_if(goes_back && !is_past_to_blame && !is_lost));
    }
}
