//! A change behind Terraform's back is noticed and repaired.

use planproof_model::Value;

use super::judge::{is_configured, located};
use super::likeness::{are_alike, includes, is_blank};
use super::{Judge, Sign, Violation};
use crate::Property;
use crate::case::{FieldId, Shape};
use crate::knowledge::may_be_unreadable;
use crate::trace::{Action, Moment};

const PROPERTY: Property = Property::DriftNoticed;

pub(super) fn check(now: Moment, judge: &mut Judge) {
    let is_repair = || {
        now.earlier().take_while(|it| it.step == now.step).any(|it| matches!(it.action, Action::Drift | Action::Tamper))
    };
    match now.checked() {
        Some(drift) if drift.action == Action::Drift => check_drift(now, drift, judge),
        Some(tamper) if tamper.action == Action::Tamper => {
            check_tampering(now, tamper.argument.as_deref().unwrap_or_default(), judge)
        }
        // Some changes go only one way, as a disk only grows.
        None if now.action.configures() && now.failed_for_good() && !now.is_clean_up && is_repair() => {
            let violation = judge.error(now, PROPERTY, "lasts", "A change outside Terraform cannot be undone");
            violation.into_iter().for_each(|violation| judge.report(now, violation.warning_if(true)));
        }
        _ => {}
    }
}

fn check_drift(now: Moment, drift: Moment, judge: &mut Judge) {
    let (object, outline) = (&now.object, judge.outline(&now.object));
    let Some((original, read)) =
        now.before.get(object).zip(now.refreshed(object)).filter(|_| judge.knowledge.behaviour.is_remote)
    else {
        return;
    };
    for (id, difference) in located(&outline, &original.value, &drift.stored(object)) {
        let field = &outline[id];
        let (top, was, is) =
            (&difference.path[..difference.path.len().min(1)], &difference.expected, &difference.actual);
        let is_managed = field.configurable && (!field.computed || is_configured(now, object, id, &outline));
        if !is_managed || read.value.at(top) != original.value.at(top) || are_alike(was, is) {
            continue;
        }
        // A provider may look only at what is configured, and an API may leave out what is empty.
        let is_omitted = |value: &Value| {
            value.is_null() || (is_blank(value) && value.as_bool().is_none() && value.as_number().is_none())
        };
        let may_be_intended =
            may_be_instruction(now, id, judge) || is_omitted(was) || is_omitted(is) || includes(is, was);
        let summary = format!("A change to `{}` outside Terraform is not noticed", field.path);
        let explanation =
            format!("{difference}\nThe refresh kept the old value. Read should store what the API returns.");
        let violation =
            Violation::new(now, PROPERTY, "unnoticed", summary, Sign::NoChanges).at(id).in_manner("not read");
        // Among other changes that are noticed, the plan is not empty.
        let sign = if now.change(object).is_some() { Sign::Unseen } else { violation.sign };
        judge.report(now, Violation { sign, ..violation }.warning_if(may_be_intended).explained(explanation));
    }
}

fn check_tampering(now: Moment, hook: &str, judge: &mut Judge) {
    if let Some(violation) = judge
        .error(now, PROPERTY, "fails", "The plan fails after a change outside Terraform")
        .filter(|_| now.failed_for_good())
    {
        judge.report(now, violation);
    } else if now.plan.is_some() && now.refreshed(&now.object) == now.before.get(&now.object) {
        let summary = format!("The change that the hook {hook:?} makes is not noticed");
        judge.report(
            now,
            Violation::new(now, PROPERTY, hook, summary, Sign::Unseen)
                .explained("The refresh left the state as it was.")
                .fatal(),
        );
    }
}

/// Whether an attribute may be no part of the object's data, so that no read could return it.
///
/// Behaviour comes first: it is data if a read has filled it, if the API holds it, or if it forces a replacement and
/// nothing says otherwise. Then come its description and its name. Of a flag that nothing has shown, nobody can tell.
pub(super) fn may_be_instruction(now: Moment, id: FieldId, judge: &Judge) -> bool {
    let (outline, behaviour) = (&judge.knowledge.outline, &judge.knowledge.behaviour);
    let (field, top) = (&outline[id], outline.top(id));
    let is_in_api = now
        .inventory_before()
        .is_some_and(|all| all.values().any(|it| it.get(field.name.as_str()).is_some_and(|it| !it.is_null())));
    let is_data = !field.secret && ((behaviour.read_back.contains(&top) && top == id) || is_in_api);
    let forces_replacement = behaviour.replacing.contains(&top)
        || now.change(&now.object).is_some_and(|it| it.replace_paths.iter().any(|path| outline.locate(path) == id));
    !is_data && (may_be_unreadable(field) || (field.shape == Shape::Bool && !forces_replacement))
}
