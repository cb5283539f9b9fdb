//! The provider does not crash, and each call returns in time.

use planproof_model::Origin;

use super::{Judge, Sign, Violation};
use crate::Property;
use crate::knowledge::{Knowledge, gist, wording};
use crate::trace::Moment;

pub(super) fn check(now: Moment, judge: &mut Judge) {
    let Some(death) = now.errors().find(|said| said.is_death()) else { return };
    let is_after_exhaustion = now.earlier().chain([now]).any(|it| is_exhaustion(it, judge.knowledge));
    // A client may rightly go on trying for as long as the fault lasts.
    let is_retrying = death.diagnostic.origin == Origin::Timeout && now.injection().is_some();
    if is_after_exhaustion || is_retrying || (now.is_clean_up && judge.is_spoilt()) {
        return;
    }
    let detail = &death.diagnostic.detail;
    let cause = wording::CRASH_CAUSE.captures(detail).and_then(|groups| groups.get(1));
    let cause = cause.map_or_else(|| detail.lines().next().unwrap_or_default(), |it| it.as_str());
    let violation = if death.diagnostic.origin == Origin::Timeout {
        Violation::new(now, Property::NoHang, "hang", "A call did not return in time", Sign::Unseen)
    } else {
        let mut frames = wording::GO_FRAME.captures_iter(detail).map(|groups| groups[1].to_owned());
        let site = frames.find(|frame| !wording::LIBRARY_FRAME.is_match(frame));
        let summary = format!("The provider crashed: {cause}");
        let mut violation = Violation::new(now, Property::NoPanic, "crash", summary, Sign::Error);
        violation.symptom.wording = gist(cause);
        violation.in_manner(site.map_or_else(|| gist(cause), |site| format!("error: {site} {}", gist(cause))))
    };
    judge.report(now, violation.of(now.object_of(death)).explained(&death.rendered).fatal());
}

/// Whether a call ran out of time or memory over a value that asked for that much: a number may be a length or a sleep.
pub(crate) fn is_exhaustion(now: Moment, knowledge: &Knowledge) -> bool {
    let ran_out = now.errors().any(|it| {
        it.diagnostic.origin == Origin::Timeout || (it.is_death() && wording::KILLED.is_match(&it.diagnostic.detail))
    });
    let last = now.life(&now.object).filter(|_| ran_out).and_then(|life| life.configs.last().copied());
    ran_out
        && !now.object.is_parent()
        && now.config(&now.object).into_iter().chain(last).any(|it| !knowledge.outsized_in(it).is_empty())
}
