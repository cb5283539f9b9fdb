//! A delete that fails keeps the object in the state.

use planproof_intercept::Exchange;

use super::{Judge, Sign, Violation};
use crate::knowledge::is_change;
use crate::trace::{Call, Moment};
use crate::{Action, Property};

pub(super) fn check(now: Moment, judge: &mut Judge) {
    let is_dropped = now.before.contains_key(&now.object) && !now.after.contains_key(&now.object);
    if now.action != Action::Destroy || !is_dropped || now.injection().is_none() {
        return;
    }
    let all = now.exchanges(Call::Delete);
    let was_repeated = |failed: &Exchange| {
        all.clone().any(|it| it.is_forwarded && (&it.method, &it.url) == (&failed.method, &failed.url))
    };
    let has_deleted = all.clone().any(|it| it.is_accepted() && it.method == "DELETE");
    let has_changed = all.clone().any(|it| it.is_accepted() && is_change(it));
    // It may have failed over something that does not matter, and deleted all the same.
    let gave_up = all.clone().next_back().is_some_and(|it| !it.is_forwarded && !was_repeated(it) && is_change(it));
    if !has_changed || (gave_up && !has_deleted) {
        let summary = "A delete that fails drops the object from the state, though it still exists";
        let advice = "Return every error of a delete, but for the API's saying that the object is not found.";
        judge.report(
            now,
            Violation::new(now, Property::FailedDeleteKeeps, "dropped", summary, Sign::Dropped)
                .explained(advice)
                .fatal(),
        );
    }
}
