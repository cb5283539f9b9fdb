//! The list resource finds what was created.

use super::{Judge, Sign, Violation};
use crate::Property;
use crate::trace::{Lookup, Moment};

pub(super) fn check(now: Moment, judge: &mut Judge) {
    let Lookup::Listed(found) = &now.lookup else { return };
    if let Some(identity) =
        now.before.get(&now.object).and_then(|it| it.identity.as_ref()).filter(|it| !found.contains(it))
    {
        let summary = "The list resource does not find an object that exists";
        let explanation = format!("None of its {} results has the identity {identity}.", found.len());
        judge.report(
            now,
            Violation::new(now, Property::Listed, "missing", summary, Sign::Unseen).explained(explanation),
        );
    }
}
