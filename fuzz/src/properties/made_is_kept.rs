//! An object that the API made is in the state or was deleted, and a repeated request makes no second one.

use std::collections::BTreeSet;

use planproof_intercept::Exchange;
use planproof_model::Value;

use super::{Judge, Sign, Violation};
use crate::knowledge::is_change;
use crate::trace::{Call, Moment};
use crate::{Action, Property};

pub(super) fn check(now: Moment, judge: &mut Judge) {
    let object = &now.object;
    let is_troubled =
        (now.injection().is_some() || now.has_failed()) && now.action != Action::CreateTogether && !object.is_parent();
    let Some(naming) = now.declared.get(object).map(|it| &it.naming).filter(|_| is_troubled && !judge.is_spoilt())
    else {
        return;
    };
    let (all, stored) = (now.exchanges(Call::Create), now.stored(object).unmarked_deep());
    let changes = all.clone().filter(|it| it.is_accepted() && is_change(it));
    // It is no fault of the provider's if the same fault keeps it from taking back what it made.
    if all.clone().any(|it| it.method == "DELETE") {
        return;
    }
    let made = judge.knowledge.ids_made(&now);
    let ids: BTreeSet<&str> = made.iter().map(|(id, _)| id.as_str()).collect();
    let sign = Sign::Changed { times: changes.clone().count(), is_kept: !stored.is_null() };
    let is_named = |it: &&Exchange| naming.is_in(&it.url) || naming.is_in(&it.request_body.text);
    let making = made
        .first()
        .map(|(_, it)| *it)
        .or(changes.clone().find(is_named).filter(|_| judge.knowledge.behaviour.id_source.is_none()));
    let is_other = |id: &&str| stored.get("id").and_then(Value::as_str) != Some(id);
    if ids.len() > 1 && ids.iter().any(is_other) {
        let summary = "A create whose request is repeated makes a second object, which is in no state";
        let advice = "Send an idempotency key, or look for the object before asking again.";
        judge.report(now, Violation::new(now, Property::RetryMakesOne, "two", summary, sign).explained(advice).fatal());
    } else if let Some(making) = making.filter(|_| stored.is_null()) {
        let was_told = made.iter().any(|(_, it)| it.seen_status.is_some()) || making.seen_status.is_some();
        let (summary, advice) = match was_told {
            true => (
                "A create that fails halfway leaves an object that is not in the state",
                "Save an object's id as soon as it exists, even with an error.",
            ),
            false => (
                "A create whose answer is lost leaves an object that is not in the state",
                "Only an idempotency key, or a search by name, can mend this.",
            ),
        };
        let violation = Violation::new(now, Property::NothingLeft, "forgotten", summary, sign).warning_if(!was_told);
        judge.report(now, Violation { is_fatal: was_told, ..violation }.explained(advice));
    }
}
