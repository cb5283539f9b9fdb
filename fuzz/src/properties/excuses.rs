//! Circumstances in which a correct provider may break a property, so that it earns only a warning.

use planproof::Action as Planning;

use super::Violation;
use crate::Property;
use crate::case::{Input, Outline, Part};
use crate::knowledge::may_be_ignored;
use crate::knowledge::{is_inexact, is_lifetime};
use crate::trace::{Action, Moment};

pub(super) fn apply(now: Moment, violation: &Violation, outline: &Outline) -> bool {
    let (object, life) = (&violation.object, now.life(&violation.object));
    let configs =
        || now.record().config(object).into_iter().chain(life.iter().flat_map(|life| life.configs.iter().copied()));
    let has = |test: &dyn Fn(&Part) -> bool| configs().any(|config| config.parts(outline).iter().any(test));
    // Few APIs can hold a null inside a collection.
    let has_null = || configs().any(Input::has_null);
    // Many pass their numbers through a double.
    let was_rounded = || {
        let shows_it = |part: &Part| violation.attribute.is_some_and(|id| outline.lineage(part.field).contains(&id));
        has(&|part| is_inexact(part.input.known()) && shows_it(part))
    };
    // SDKv2 loses track of an unknown inside a block, whatever the provider does.
    let is_beyond_its_sdk = || {
        let is_in_block = |part: &Part| outline.lineage(part.field).iter().any(|&id| outline[id].is_block);
        outline.is_legacy && has(&|part| matches!(part.input, Input::Later(_)) && is_in_block(part))
    };
    // An API that goes by names holds a successor that is created first for its predecessor.
    let went_with_predecessor = || {
        life.as_ref().and_then(|life| Some((life.birth, life.birth.record().change(object)?))).is_some_and(
            |(birth, change)| {
                let is_alike = birth.action == Action::Replace
                    || ["id", "name"].iter().any(|key| {
                        change.before.get(key).zip(birth.stored(object).get(key)).is_some_and(|(old, new)| {
                            !old.is_null() && old.to_string().eq_ignore_ascii_case(&new.to_string())
                        })
                    });
                change.action == Planning::CreateThenDelete && is_alike
            },
        )
    };
    let may_have_expired = || {
        let is_short = |input: &Input| match input {
            Input::Number(number) => number.to_f64() < 10.0 && number.to_f64() != 0.0,
            Input::Text(text) => {
                text.parse::<jiff::SignedDuration>().is_ok_and(|it| it.as_secs() < 10 && !it.is_zero())
            }
            _ => false,
        };
        has(&|part| is_lifetime(&outline[part.field]) && is_short(part.input.known()))
    };
    let is_ignored = || {
        let is_read_back = matches!(
            violation.symptom.property,
            Property::EmptyPlan | Property::ImportRoundTrip | Property::DriftNoticed
        );
        is_read_back
            && violation.manner != "respelt"
            && violation.attribute.is_some_and(|id| may_be_ignored(&outline[id]))
    };
    let is_gone = violation.symptom.kind == "gone" || violation.manner == "gone";
    violation.symptom.property != Property::NoPanic
        && ((is_gone && may_have_expired())
            || ((is_gone || violation.symptom.property == Property::EmptyPlan) && went_with_predecessor())
            || is_ignored()
            || has_null()
            || was_rounded()
            || is_beyond_its_sdk())
}
