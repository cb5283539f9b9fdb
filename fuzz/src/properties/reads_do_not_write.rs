//! A refresh or a plan changes nothing in the API.

use planproof_intercept::Access;

use super::{Judge, Sign, Violation};
use crate::knowledge::is_change;
use crate::trace::{Call, Exchanged, Moment};
use crate::{Action, Property};

pub(super) fn check(now: Moment, judge: &mut Judge) {
    let is_lookup =
        |it: &&Exchanged| matches!(it.call, Call::Read | Call::Plan) && it.type_name == now.object.type_name;
    // Where nothing is ever asked for by `GET`, a `POST` says nothing.
    let has_gets = || now.trace.records.iter().flat_map(|it| &it.traffic).any(|it| it.exchange.access == Access::Read);
    let is_sure = |it: &&Exchanged| it.exchange.method != "POST" || it.exchange.api_status == Some(201) || has_gets();
    // Nobody can tell which of several calls at once made a request.
    let is_in_turn = !matches!(now.action, Action::CreateTogether | Action::DestroyTogether);
    let writes = now.traffic.iter().filter(is_lookup).filter(|it| it.exchange.is_accepted() && is_change(&it.exchange));
    if let Some(write) =
        writes.into_iter().find(is_sure).filter(|_| !now.is_clean_up && now.plan.is_some() && is_in_turn)
    {
        let what = if write.call == Call::Read { "refresh" } else { "plan" };
        let summary = format!("A {what} changes something in the API, with a {}", write.exchange.method);
        let advice =
            "People plan with read-only credentials, and many plans are never applied. Write only in an apply.";
        judge.report(
            now,
            Violation::new(now, Property::ReadsDoNotWrite, what, summary, Sign::ChangedByPlan).explained(advice),
        );
    }
}
