//! Import, by id or by identity, gives the same state and an empty plan.

use planproof::Action as Planning;
use planproof_model::Value;

use super::drift_noticed::may_be_instruction;
use super::empty_plan::how;
use super::judge::{is_configured, located, planned_fields, worth_reporting};
use super::likeness::{are_alike, is_clock_reading};
use super::{Judge, Sign, Violation};
use crate::Property;
use crate::case::FieldId;
use crate::case::ROOT;
use crate::trace::{Action, Change, Moment};

const PROPERTY: Property = Property::ImportRoundTrip;

pub(super) fn check(now: Moment, judge: &mut Judge) {
    let behaviour = &judge.knowledge.behaviour;
    let is_right_id = |import: &Moment| import.argument == behaviour.import_template;
    let (import, what, may_be_intended) = match (now.action, now.checked()) {
        (Action::Import, _) if is_right_id(&now) && behaviour.is_remote && now.has_failed() => {
            (now, "The id of this object is refused by import, though others' are accepted", true)
        }
        // A resource may have an identity and no import at all.
        (Action::ImportByIdentity, _) => (
            now,
            "Import by the object's own identity fails",
            behaviour.import_template.is_none() && !judge.knowledge.abilities.has_list,
        ),
        (_, Some(import)) if import.action == Action::Import && is_right_id(&import) => {
            (import, "The plan fails after import", false)
        }
        _ => return,
    };
    if let Some(violation) = judge.error(now, PROPERTY, "fails", what).filter(|_| now.failed_for_good()) {
        judge.report(now, violation.warning_if(may_be_intended));
    }
    let Some(created) = import.before.get(&now.object) else { return };
    match (now.change(&now.object), now.refreshed(&now.object)) {
        (Some(change), _) => check_plan(now, &created.value, change, judge),
        (None, Some(imported)) => check_values(now, &created.value, &imported.value, judge),
        (None, None) => {}
    }
}

fn check_plan(now: Moment, created: &Value, change: &Change, judge: &mut Judge) {
    let outline = judge.outline(&now.object);
    let wrong = located(&outline, created, &change.before);
    let verb = if change.action == Planning::Update { "changes" } else { "replaces the object for" };
    // What the import got wrong is the cause, and whatever else the plan changes follows from it.
    let mut planned = planned_fields(&outline, change);
    let is_cause = |id: &FieldId| wrong.iter().any(|(wrong, _)| outline.lineage(*wrong).contains(id));
    if planned.iter().any(is_cause) {
        planned.retain(is_cause);
    }
    for attribute in worth_reporting(&outline, planned) {
        let own: Vec<_> =
            wrong.iter().filter(|(id, _)| attribute.is_some_and(|it| outline.lineage(*id).contains(&it))).collect();
        // An import cannot know how the configuration spells a value, and SDKv2 cannot tell null from empty.
        let is_respelling = own.iter().all(|(_, it)| are_alike(&it.expected, &it.actual));
        let is_harmless = attribute.is_some_and(|id| {
            is_respelling && (is_configured(now, &now.object, id, &outline) || change.action == Planning::Update)
        });
        let is_unreadable = attribute.is_some_and(|id| may_be_instruction(now, id, judge))
            || own.iter().any(|(id, _)| outline[*id].secret);
        let what = attribute.map_or("the object".to_owned(), |id| format!("`{}`", outline[id].path));
        let summary = format!("The plan is not empty after import: it {verb} {what}");
        let violation = Violation::new(now, PROPERTY, "not empty", summary, Sign::Changes)
            .at(attribute)
            .explained(now.explain_change(&now.object, &outline[outline.top(attribute.unwrap_or(ROOT))].name));
        let manner = if how(&outline, change, attribute) == "respelt" { "respelt" } else { "not read" };
        judge.report(now, violation.in_manner(manner).warning_if(is_harmless || is_unreadable));
    }
}

fn check_values(now: Moment, created: &Value, imported: &Value, judge: &mut Judge) {
    let outline = judge.outline(&now.object);
    for (id, difference) in located(&outline, created, imported) {
        let (expected, actual) = (&difference.expected, &difference.actual);
        if are_alike(expected, actual) || judge.is_volatile(id) || is_clock_reading(expected) {
            continue;
        }
        // With an empty plan, the provider holds the imported value as good as the configured one.
        let may_be_intended = may_be_instruction(now, id, judge) || outline[id].configurable || !actual.is_null();
        let summary = format!("`{}` is not the same after import", outline[id].path);
        let explanation = format!("{difference}\nRead should fill every attribute, without help from the prior state.");
        let violation =
            Violation::new(now, PROPERTY, "differs", summary, Sign::ChangedValue).at(id).explained(explanation);
        judge.report(now, violation.warning_if(may_be_intended));
    }
}
