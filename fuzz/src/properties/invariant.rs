//! The author's own invariants hold.

use super::{Judge, Sign, Violation};
use crate::Property;
use crate::trace::Moment;

pub(super) fn check(now: Moment, judge: &mut Judge) {
    for (name, reason) in now.broken_invariants.iter().filter(|_| !now.is_clean_up) {
        let summary = format!("The invariant {name:?} does not hold");
        judge.report(now, Violation::new(now, Property::Invariant, name, summary, Sign::Unseen).explained(reason));
    }
}
