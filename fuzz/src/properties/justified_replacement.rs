//! A replacement is blamed only on what changed.

use super::judge::worth_reporting;
use super::{Judge, Sign, Violation};
use crate::Property;
use crate::case::{FieldId, Shape};
use crate::trace::{Action, Moment};

const ADVICE: &str = "An attribute that asks for replacement must keep its prior value in the plan unless its \
    configuration changes: use `UseStateForUnknown` or `RequiresReplaceIfConfigured`.";

pub(super) fn check(now: Moment, judge: &mut Judge) {
    let object = &now.object;
    let Some(change) = now.change(object).filter(|it| now.action == Action::Update && it.action.is_replace()) else {
        return;
    };
    // After drift or a change to a parent, more has changed than the configuration shows.
    let is_first_of_step = now.earlier().next().is_none_or(|it| it.step != now.step);
    let Some((config, previous)) =
        now.config(object).zip(now.previous_config(object)).filter(|_| is_first_of_step && !now.is_clean_up)
    else {
        return;
    };
    let outline = judge.outline(object);
    let changed: Vec<FieldId> = config.differences(&previous, &outline).iter().map(|part| part.field).collect();
    let is_justified = |&blamed: &FieldId| {
        let around = outline.lineage(blamed);
        // A set's element is known by its whole content, so a change to any of it is a change to all.
        let set = around.iter().copied().find(|&id| matches!(outline[id].shape, Shape::Set(_)));
        changed.iter().any(|&id| around.contains(&id) || outline.lineage(id).contains(&set.unwrap_or(blamed)))
    };
    let blamed: Vec<FieldId> = change.replace_paths.iter().map(|path| outline.locate(path)).collect();
    if blamed.is_empty() || blamed.iter().any(is_justified) {
        return;
    }
    for attribute in worth_reporting(&outline, blamed).into_iter().flatten() {
        let summary = format!(
            "The object is replaced because of `{}`, whose configuration did not change",
            outline[attribute].path
        );
        let violation = Violation::new(now, Property::JustifiedReplacement, "unchanged", summary, Sign::Replacement);
        let plan = now.plan.as_ref().map_or("", |plan| plan.text.as_str());
        // A provider may pin a replacement on a computed attribute, for want of a better one.
        judge.report(
            now,
            violation.at(attribute).warning_if(!outline[attribute].configurable).explained(format!("{plan}\n{ADVICE}")),
        );
    }
}
