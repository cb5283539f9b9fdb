//! Arguments that are not the object's data: instructions, and where or as whom to work.

use planproof_model::schema::Block;

use super::{Knowledge, wording};
use crate::case::{Field, Input, ROOT, Shape};

/// Whether an optional argument is never set unless the author gives it values.
pub(super) fn is_left_alone(field: &Field, provider: &Block) -> bool {
    // Short timeouts would only abandon objects half made.
    let is_timeouts = field.name == "timeouts";
    // It overrides the provider's argument of the same name, and so leads away from where the author said to work.
    let is_scope = field.shape == Shape::Text
        && provider.get(&field.name).is_some()
        && wording::SCOPE_NAME.is_match(&field.name)
        && !field.is_name();
    let keeps_object = wording::KEEPS_OBJECT_NAME.is_match(&field.name)
        || wording::WRAPS_NAME.is_match(&field.name)
        || (field.shape == Shape::Bool && wording::KEEPS_OBJECT.is_match(&field.description));
    field.parent == ROOT && (is_timeouts || is_scope || keeps_object)
}

/// Whether its description or its name says that an API is unlikely to return it.
pub(crate) fn may_be_unreadable(field: &Field) -> bool {
    field.secret
        || field.deprecated
        || wording::NOT_RETURNED.is_match(&field.description)
        || wording::INSTRUCTION.is_match(&field.description)
        || wording::INSTRUCTION_NAME.is_match(&field.path)
        || wording::SECRET_NAME.is_match(&field.path)
}

/// Whether it is a flag that tells the provider how to go about things.
pub(crate) fn is_instruction(field: &Field) -> bool {
    field.shape == Shape::Bool && !field.secret && may_be_unreadable(field)
}

/// Whether a server may take no notice of it: it is for another edition, or says where to work on one that has places.
pub(crate) fn may_be_ignored(field: &Field) -> bool {
    !field.required
        && (wording::NEEDS_EDITION.is_match(&field.description) || wording::PLACE_NAME.is_match(&field.name))
}

/// Whether it says how soon something expires.
pub(crate) fn is_lifetime(field: &Field) -> bool {
    wording::LIFETIME_NAME.is_match(&field.name)
}

impl Knowledge {
    /// A configuration with everything that the schema calls a guard against a destroy set not to stand in its way.
    pub fn unguarded(&self, config: &Input) -> Input {
        let members = self.outline.members(ROOT).iter().copied().filter(|&id| self.is_settable(id));
        members.fold(config.clone(), |config, id| {
            let field = &self.outline[id];
            let (is_flag, is_named_so) = (field.shape == Shape::Bool, wording::GUARD.is_match(&field.name));
            if is_flag && wording::LIFTS_GUARD_NAME.is_match(&field.name) {
                self.with(&config, id, Some(Input::Bool(true)))
            } else if is_flag && (is_named_so || wording::GUARD.is_match(&field.description)) {
                self.with(&config, id, Some(Input::Bool(false)))
            } else if is_named_so && !field.required {
                self.with(&config, id, None)
            } else {
                config
            }
        })
    }

    /// A configuration with the guards lifted that have been seen to stop a destroy.
    pub fn with_pins(&self, config: &Input) -> Input {
        let mut pinned = config.clone();
        for &id in self.outline.members(ROOT) {
            if let Some(value) = &self.domains[id].pinned {
                pinned.set(&self.outline[id].name, Some(value.clone()));
            }
        }
        pinned
    }
}
