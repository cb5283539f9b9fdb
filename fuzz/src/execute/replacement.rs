//! What a plan says about which attributes force a replacement.

use planproof::{Action as Change, Plan, Reason};

use super::{Observation, Run};
use crate::Property;
use crate::input::Input;
use crate::outline::{FieldId, Shape};
use crate::report::Sign;

impl Run<'_> {
    /// Notes the fields that a plan changes without asking for a replacement on their account.
    pub(super) fn note_updatable(&mut self, plan: &Plan, previous: &Input, config: &Input) {
        let outline = &self.case.subject.outline;
        let Some(change) = plan.change(self.address()).filter(|change| change.action != Change::NoOp) else { return };
        let top = |id| outline.lineage(id).first().copied();
        let replacing = &mut self.case.habits.replacing;
        replacing.extend(change.replace_paths.iter().filter_map(|path| top(outline.locate(path))));
        let updatable = &mut self.case.knowledge.updatable;
        for part in config.wholly_known().differences(previous, outline) {
            let id = outline.named(part.field);
            if top(id).is_some_and(|top| replacing.contains(&top)) {
                updatable.retain(|&other| other != id);
            } else if !updatable.contains(&id) {
                updatable.push(id);
            }
        }
    }

    pub(super) fn check_replacement(&mut self, plan: &Plan, previous: &Input, config: &Input) {
        let outline = &self.case.subject.outline;
        let Some(change) =
            plan.change(self.address()).filter(|it| it.reason == Some(Reason::ReplaceBecauseCannotUpdate))
        else {
            return;
        };
        let changed: Vec<FieldId> = config.differences(previous, outline).iter().map(|part| part.field).collect();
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
        for attribute in self.worth_reporting(blamed).into_iter().flatten() {
            let path = &outline[attribute].path;
            let summary = format!("The object is replaced because of `{path}`, whose configuration did not change");
            let observation = Observation::new(Property::JustifiedReplacement, "unchanged", summary, Sign::Replacement);
            // A provider may pin a replacement on a computed attribute, for want of a better one.
            self.observe(observation.at(attribute).warning_if(!outline[attribute].configurable), || {
                format!("{plan}\nAn attribute that asks for replacement must keep its prior value in the plan unless its configuration changes: use `UseStateForUnknown` or `RequiresReplaceIfConfigured`.")
            });
        }
    }
}
