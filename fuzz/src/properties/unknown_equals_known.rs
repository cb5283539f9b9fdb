//! What is accepted when known is accepted when unknown. That it also ends the same is seen by creating it afresh.

use planproof::Action as Planning;
use planproof_model::Origin;

use super::Judge;
use crate::Property;
use crate::case::{Input, Operation, Outline, Step};
use crate::trace::{Moment, Said};

pub(super) fn check(now: Moment, judge: &mut Judge) {
    let (object, outline) = (&now.object, judge.knowledge.outline.clone());
    let is_apply =
        matches!(now.operation(), Some(Operation::Apply(_))) && now.action.configures() && !object.is_parent();
    let Some(config) =
        now.config(object).filter(|_| is_apply && now.failed_for_good() && now.first_try().fault.is_none())
    else {
        return;
    };
    // What Terraform itself refuses is not the provider's doing.
    if !now.errors().any(|said| said.diagnostic.origin == Origin::Provider && now.object_of(said) == object) {
        return;
    }
    let mut steps = now.trace.case_up_to(now.at).steps;
    let Some(refused) = steps.pop() else { return };
    if config.has_unknown() {
        steps.push(Step { operation: Operation::Apply(config.wholly_known()), ..refused });
    } else if now.plan.is_none() && now.errors().any(|said| is_at_new_parent(said, now, config, &outline)) {
        steps.extend([Operation::Parents(config.clone()).into(), refused]);
    } else {
        return;
    }
    let last = steps.len() - 1;
    let what = "A value that is accepted when known is refused when unknown";
    let Some(violation) = judge.error(now, Property::UnknownEqualsKnown, "refused", what) else { return };
    if judge.control(now, Property::UnknownEqualsKnown, steps).is_some_and(|known| known.is_accepted(last)) {
        // The Plugin Framework takes the members of an unknown object for missing.
        let is_stock = now.plan.is_none() && now.errors().all(|said| is_within_unknown(said, config, &outline));
        // An unknown may replace an object with its like, whose name the API may not give out again.
        let is_replacement =
            now.planning(object).is_replace() || now.first_try().planning(object) == Planning::CreateThenDelete;
        judge.report(now, violation.warning_if(is_stock || is_replacement));
    }
}

/// Whether an error points at a reference to a parent that is made in the same apply.
fn is_at_new_parent(said: &Said, now: Moment, config: &Input, outline: &Outline) -> bool {
    let value = said.path().and_then(|path| config.get(&outline[outline.top(outline.locate(path))].name));
    value.is_some_and(|value| value.parents().iter().any(|parent| !now.before.contains_key(parent)))
}

/// Whether an error points at a required member of something that is unknown as a whole.
fn is_within_unknown(said: &Said, config: &Input, outline: &Outline) -> bool {
    let Some(id) = said.path().map(|path| outline.locate(path)) else { return false };
    let is_around = |field| field != id && outline.lineage(id).contains(&field);
    let is_member = outline[id].required && !outline[id].is_element;
    is_member && config.parts(outline).iter().any(|part| matches!(part.input, Input::Later(_)) && is_around(part.field))
}
