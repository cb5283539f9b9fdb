//! Whether a refresh is worth reporting.

use planproof_model::Value;
use planproof_model::address::{AbsInstance, Mode};
use planproof_model::provider::RawState;

use crate::plan::Change;
use crate::state::{Instance, Object, State};

/// Whether a refresh has changed no object. To Terraform, new sensitive marks alone are no change.
pub(super) fn is_unchanged(drift: &[Change], before: &State, after: &State) -> bool {
    let is_remarked = |it: &Change| it.before.unmarked_deep() == it.after.unmarked_deep();
    let is_kept = |(address, instance): (&AbsInstance, &Instance)| {
        after.instances.get(address).is_some_and(|now| {
            let is_data = address.resource.mode == Mode::Data;
            let objects = instance.current.iter().zip(&now.current);
            (!is_data || now.provider == instance.provider)
                && now.deposed.len() == instance.deposed.len()
                && objects.into_iter().all(|(old, new)| is_alike(old, new, is_data))
        })
    };
    drift.iter().all(is_remarked)
        && before.instances.len() == after.instances.len()
        && before.instances.iter().all(is_kept)
}

/// A managed object's attributes are left to its drift, which allows for its upgrade.
fn is_alike(old: &Object, new: &Object, with_attributes: bool) -> bool {
    let plain = |stored: &RawState| stored.json().and_then(|json| Value::from_untyped_json(&json)).ok();
    (&old.private, old.create_before_destroy) == (&new.private, new.create_before_destroy)
        && old.identity.as_ref().map(plain) == new.identity.as_ref().map(plain)
        && (!with_attributes || plain(&old.attributes) == plain(&new.attributes))
}
