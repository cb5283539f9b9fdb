//! However an object came to its configuration, it ends as one that was created with it.

mod afresh;
mod refused;

use super::Judge;
use crate::Property;
use crate::trace::{Action, Moment};

pub(super) fn check(now: Moment, judge: &mut Judge) {
    match now.action {
        _ if now.object.is_parent() || now.is_clean_up => {}
        Action::CreateAfresh => afresh::check(now, judge),
        Action::Update if now.planning(&now.object) == planproof::Action::Update && now.failed_in_apply() => {
            judge.report_passing_error(now, Property::UpdateEqualsCreate, "An update fails");
            refused::check(now, judge);
        }
        _ => {}
    }
}
