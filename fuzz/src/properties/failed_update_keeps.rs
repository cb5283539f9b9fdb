//! An update of which the API took nothing leaves the old values in the state.

use planproof::Action as Planning;

use super::judge::located;
use super::{Judge, Sign, Violation};
use crate::Property;
use crate::knowledge::is_change;
use crate::trace::{Call, Moment};

const ADVICE: &str = "Return the prior state for whatever was not changed. In SDKv2, call `d.Partial(true)` before \
    returning the error. A refresh hides this, but not for what the API never returns, nor with -refresh=false.";

pub(super) fn check(now: Moment, judge: &mut Judge) {
    let (object, mut changes) = (&now.object, now.exchanges(Call::Update).filter(|it| is_change(it)));
    let took_nothing = changes.clone().next().is_some()
        && changes.all(|it| !it.is_forwarded || it.api_status.is_some_and(|it| (400..500).contains(&it)));
    let Some(change) =
        now.change(object).filter(|it| it.action == Planning::Update && took_nothing && now.has_failed())
    else {
        return;
    };
    let (outline, stored) = (judge.outline(object), now.stored(object));
    let is_stored =
        |path: &planproof_model::Path| stored.at(path).is_some() && stored.at(path) == change.after.at(path);
    let mut changed = located(&outline, &change.before, &change.after).into_iter();
    if let Some((id, _)) = changed.find(|(id, it)| outline[*id].configurable && is_stored(&it.path)) {
        let summary = "An update that the API never took is stored in the state";
        let violation = Violation::new(now, Property::FailedUpdateKeeps, "stored", summary, Sign::ChangedValue);
        judge.report(now, violation.shown_in(id).in_manner("error: stored").explained(ADVICE));
    }
}
