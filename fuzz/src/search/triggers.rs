//! What is remarkable about the values of a case.

use std::collections::BTreeSet;

use crate::Property;
use crate::case::UNIQUE;
use crate::case::{FieldId, Input, Part, Step, configs};
use crate::knowledge::is_instruction;
use crate::knowledge::{Knowledge, is_outsized};
use crate::properties::Sign;
use crate::properties::Violation;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Quality {
    Plain,
    Odd,
    Outsized,
    Unknown,
}

/// The attributes in which a case departs from the base configuration, and how.
pub(super) type Triggers = BTreeSet<(FieldId, Quality)>;

fn departures<'a>(steps: &'a [Step], knowledge: &'a Knowledge) -> impl Iterator<Item = Part<'a>> {
    configs(steps).flat_map(|config| {
        // A made-up name in place of a parent only shows that none is needed.
        let is_stand_in = |part: &Part| {
            *part.input == Input::Text(format!("{UNIQUE}a")) && knowledge.plain(part.field, 0).has_reference()
        };
        let differences = config.differences(&knowledge.base, &knowledge.outline).into_iter();
        differences.filter(move |part| config.at(&part.place).is_some() && !is_stand_in(part))
    })
}

pub(super) fn triggers(steps: &[Step], knowledge: &Knowledge) -> Triggers {
    departures(steps, knowledge).map(|part| (knowledge.outline.named(part.field), quality(&part, knowledge))).collect()
}

fn quality(part: &Part, knowledge: &Knowledge) -> Quality {
    let is_plain = |input: &Input| {
        knowledge.as_plain(part.field, input).is_some() || knowledge.domains[part.field].choices().contains(input)
    };
    match part.input {
        Input::Later(_) => Quality::Unknown,
        input if is_plain(input) || input.has_reference() || (1..=10).any(|small| *input == Input::whole(small)) => {
            Quality::Plain
        }
        input if is_outsized(input) && !knowledge.domains[part.field].compared.contains(input) => Quality::Outsized,
        _ => Quality::Odd,
    }
}

/// Whether a case has a value that few people would write: blank or strange text, a huge number or an empty block.
pub(super) fn has_unusual_value(steps: &[Step], knowledge: &Knowledge) -> bool {
    let is_usual = |c: char| c.is_ascii_alphanumeric() || "-_./:@ ".contains(c);
    let is_unusual = |part: Part| match part.input.known() {
        _ if quality(&Part { input: part.input.known(), ..part.clone() }, knowledge) == Quality::Plain => false,
        Input::Text(text) if knowledge.domains[part.field].format.is_some() => text.trim() != text,
        Input::Text(text) => {
            text.trim() != text
                || (text.is_empty() && knowledge.outline[part.field].is_element)
                || text.len() > 100
                || !text.chars().all(is_usual)
                || text.contains("  ")
        }
        Input::Number(number) => !(0.0..=1e9).contains(&number.to_f64()),
        input @ Input::Map(_) => knowledge.outline[part.field].is_block && input.is_empty(),
        input => *input == Input::Null,
    };
    let has_twins = |part: &Input| matches!(part, Input::List(all) if all.len() > 1 && all[1..].contains(&all[0]));
    departures(steps, knowledge).any(is_unusual) || configs(steps).any(|config| config.any(&has_twins))
}

/// The attribute to name: one that must be unknown, a configured one that shows the fault, one that must
/// have an odd value, the one that was changed last, or any other that is involved.
pub(super) fn blame(violation: &Violation, steps: &[Step], knowledge: &Knowledge) -> Option<FieldId> {
    let (triggers, mut last) = (triggers(steps, knowledge), configs(steps).rev());
    let changes = last.next().zip(last.next()).map(|(new, old)| new.differences(old, &knowledge.outline));
    let changed: BTreeSet<FieldId> = changes.iter().flatten().map(|part| knowledge.outline.named(part.field)).collect();
    // Of many, as when there was no time to shrink, any one would be a guess.
    let strongest =
        |least| triggers.iter().filter(|it| it.1 >= least && triggers.len() <= 4).max_by_key(|it| it.1).map(|it| it.0);
    let mut unknown = triggers.iter().filter(|it| it.1 == Quality::Unknown).map(|it| it.0);
    let only_unknown = unknown.next().filter(|_| unknown.next().is_none());
    (only_unknown.or(violation.symptom.field))
        .or(strongest(Quality::Odd))
        .or(violation.attribute)
        .or(changed.first().copied().filter(|_| changed.len() == 1))
        .or(strongest(Quality::Plain))
}

/// Whether all that a fault in reading or updating takes is an instruction to the provider, which it then obeys.
pub(super) fn is_as_instructed(violation: &Violation, triggers: &Triggers, knowledge: &Knowledge) -> bool {
    use Property::{DriftNoticed, ImportRoundTrip, UpdateEqualsCreate, VanishedRecreated};
    matches!(violation.symptom.property, DriftNoticed | ImportRoundTrip | UpdateEqualsCreate | VanishedRecreated)
        && violation.sign != Sign::Error
        && triggers.iter().map(|it| it.0).collect::<BTreeSet<_>>().len() <= 2
        && triggers.iter().any(|&(id, _)| Some(id) != violation.attribute && is_instruction(&knowledge.outline[id]))
}

/// The value of an attribute with which even a create fails, if some steps are no more than that.
pub(super) fn culprit(steps: &[Step], blamed: FieldId, knowledge: &Knowledge) -> Option<(FieldId, Input)> {
    let [only] = steps else { return None };
    let is_culprit = |part: &Part| {
        knowledge.outline.named(part.field) == blamed
            && !part.input.has_unknown()
            && only.config().is_some_and(|config| config.at(&part.place).is_some())
    };
    departures(steps, knowledge).find(is_culprit).map(|part| (part.field, part.input.clone()))
}
