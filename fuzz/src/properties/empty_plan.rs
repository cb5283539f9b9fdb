//! After an apply, the plan is empty: for the object, for its siblings and for its parents.

use planproof::Action as Planning;

use super::judge::{is_configured, located, planned_fields, worth_reporting};
use super::likeness::manner;
use super::{Judge, Sign, Violation};
use crate::Property;
use crate::case::{Address, Field, FieldId, Input, Operation, Outline, ROOT};
use crate::trace::{Action, Change, Moment};

pub(super) fn check(now: Moment, judge: &mut Judge) {
    let (cause, when) = match now.checked() {
        _ if now.action == Action::Move => (now, "after the block is renamed"),
        Some(it) if matches!(it.operation(), Some(Operation::Siblings(_))) || !it.was_applied() => return,
        Some(it) if it.action == Action::Destroy && it.fault.is_none() && it.attempt == 0 => {
            (it, "after another object is destroyed")
        }
        Some(it) if it.action.configures() || it.action == Action::Refresh => (it, "after apply"),
        _ => return,
    };
    let changes = now.plan.iter().flat_map(|plan| &plan.changes);
    // What is planned for a child may only follow from what is planned for its parent.
    let is_replaced = |parent: &Address| now.planning(parent) == Planning::Create || now.planning(parent).is_replace();
    let follows = |object: &Address| now.config(object).is_some_and(|config| config.parents().iter().any(is_replaced));
    for (object, change) in changes.filter(|(object, _)| !follows(object) && now.config(object).is_some()) {
        if *object == cause.object {
            violations(now, object, change, Property::EmptyPlan, when, judge)
                .into_iter()
                .for_each(|it| judge.report(now, it));
        } else if cause.object.is_parent() {
            report_child(now, cause, object, judge);
        } else {
            let outline = judge.outline(object);
            for violation in violations(now, object, change, Property::EmptyPlan, when, judge) {
                let is_unset = violation.attribute.is_some_and(|id| !is_configured(now, object, id, &outline));
                let violation = match object.is_parent() {
                    true if is_unset => shared_with_parent(now, violation, &outline),
                    true => violation,
                    // A parent may have room for only one such child.
                    false => violation.warning_if(
                        cause.action != Action::Destroy && cause.config(object).is_some_and(Input::has_reference),
                    ),
                };
                judge.report(now, violation);
            }
        }
    }
}

/// One for each attribute that a change is down to.
pub(super) fn violations(
    now: Moment,
    object: &Address,
    change: &Change,
    property: Property,
    when: &str,
    judge: &Judge,
) -> Vec<Violation> {
    let new = |kind, summary| {
        Violation::new(now, property, kind, summary, Sign::Changes).of(object).explained(now.explain_plan()).fatal()
    };
    if change.action == Planning::Create {
        return vec![new("gone", format!("The object is reported gone {when}, so every apply creates it again"))];
    }
    let outline = judge.outline(object);
    let verb = if change.action.is_replace() { "replaces the object for" } else { "changes" };
    let violation = |attribute: Option<FieldId>| {
        let what = attribute.map_or("nothing visible".to_owned(), |id| format!("`{}`", outline[id].path));
        new("not empty", format!("The plan is not empty {when}: it {verb} {what}"))
            .at(attribute)
            .in_manner(
                blank_taken_for_unset(now, object, &outline, attribute).unwrap_or(how(&outline, change, attribute)),
            )
            .explained(now.explain_change(object, &outline[outline.top(attribute.unwrap_or(ROOT))].name))
    };
    worth_reporting(&outline, planned_fields(&outline, change)).into_iter().map(violation).collect()
}

/// A provider that takes one such value for none does so throughout.
fn blank_taken_for_unset(
    now: Moment,
    object: &Address,
    outline: &Outline,
    attribute: Option<FieldId>,
) -> Option<&'static str> {
    let is_spaces = |input: &Input| matches!(input, Input::Text(text) if text.trim().is_empty());
    let field = attribute.map(|id| &outline[id]).filter(|it| it.parent == ROOT)?;
    let is_new = now.checked().is_some_and(|it| it.created(object));
    match now.config(object)?.get(&field.name)?.known() {
        Input::List(all) if all.iter().any(is_spaces) => Some("error: blank element"),
        input if is_new && (input.is_empty() || *input == Input::whole(0)) => Some("error: blank value"),
        _ => None,
    }
}

/// How what was read differs from what is wanted.
pub(super) fn how(outline: &Outline, change: &Change, attribute: Option<FieldId>) -> &'static str {
    let top = &outline[attribute.map_or(ROOT, |id| outline.top(id))].name;
    let inner = located(outline, &change.before, &change.after)
        .into_iter()
        .find(|(id, _)| Some(*id) == attribute && outline[*id].parent != ROOT);
    match (inner, change.before.get(top).zip(change.after.get(top))) {
        (Some((_, difference)), _) => manner(&difference.actual, &difference.expected),
        (None, Some((read, wanted))) => manner(wanted, read),
        (None, None) => "",
    }
}

/// Many providers have both an attribute and a resource for one thing, and say to use only one of them.
fn shared_with_parent(now: Moment, violation: Violation, outline: &Outline) -> Violation {
    let path = violation.attribute.map_or("", |id| outline[id].path.as_str());
    let summary = format!(
        "It changes `{path}` of {}, whose plan then undoes that unless it ignores the attribute",
        violation.object.type_name
    );
    Violation::new(now, Property::EmptyPlan, "shared with parent", summary, Sign::Changes)
        .explained(violation.explanation)
        .warning_if(true)
        .fatal()
}

/// Terraform does nothing for a child whose parent is replaced or renamed, unless a reference shows it in the plan.
fn report_child(now: Moment, cause: Moment, child: &Address, judge: &mut Judge) {
    let parent = &cause.object;
    let Some(change) = cause.change(parent).filter(|change| change.action == Planning::Update) else { return };
    let (outline, after) = (judge.outline(parent), cause.stored(parent));
    let changed = located(&outline, &change.before, &after);
    let is_taken = |name: &str| {
        let takes = |part: &Input| part.as_reference().is_some_and(|it| it.attribute == name);
        now.config(child).is_some_and(|config| config.any(&takes))
    };
    let goes_by = |field: &Field| field.name == "id" || is_taken(&field.name) || (field.is_name() && !is_taken("id"));
    if changed.iter().any(|(id, _)| goes_by(&outline[*id])) {
        return;
    }
    let summary = format!("An update in place undoes what {} has done", child.type_name);
    let violation = Violation::new(now, Property::EmptyPlan, "undoes child", summary, Sign::Changes);
    judge.report(now, violation.of(parent).in_manner(child.type_name.as_str()).explained(now.explain_plan()).fatal());
}
