//! What a property can consult, and where it puts its verdict.

use std::sync::Arc;

use planproof::explain::{Difference, differences};
use planproof_model::Value;

use super::{Sign, Violation, excuses};
use crate::Property;
use crate::case::{Address, Case, FieldId, Outline, Outlines, ROOT, Step};
use crate::knowledge::{self, Knowledge};
use crate::trace::{Change, Moment, Said, Trace};

/// The most attributes that one failure is reported for.
const MOST_ATTRIBUTES: usize = 12;

/// The most characters of a provider's error in a summary.
const LONGEST_QUOTE: usize = 240;

/// A second case, without whose trace a property cannot decide.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Control {
    pub case: Case,
    /// The suspicion that it would settle.
    pub question: (Property, String),
}

#[derive(Default)]
pub(crate) struct Verdict {
    pub violations: Vec<Violation>,
    pub wanted: Vec<Control>,
}

pub(crate) struct Judge<'a> {
    /// Of the type that the case is about.
    pub knowledge: &'a Knowledge,
    outlines: &'a Outlines,
    controls: &'a [(Control, Trace)],
    pub(super) verdict: Verdict,
}

impl<'a> Judge<'a> {
    pub fn new(knowledge: &'a Knowledge, outlines: &'a Outlines, controls: &'a [(Control, Trace)]) -> Self {
        Self { knowledge, outlines, controls, verdict: Verdict::default() }
    }

    pub(super) fn outline(&self, object: &Address) -> Arc<Outline> {
        if object.type_name == self.knowledge.outline.type_name {
            self.knowledge.outline.clone()
        } else {
            self.outlines.of(&object.type_name)
        }
    }

    /// The trace of other steps, with the same parents and other names. If there is none yet, it is asked for.
    pub(super) fn control(&mut self, now: Moment, property: Property, steps: Vec<Step>) -> Option<&'a Trace> {
        let case = now.trace.case.with_steps(steps);
        let found = self.controls.iter().find(|(control, _)| control.case == case);
        if found.is_none() {
            let wording = now.errors().next().map(|said| knowledge::without_values(&said.text(), &now));
            self.verdict.wanted.push(Control { case, question: (property, wording.unwrap_or_default()) });
        }
        found.map(|(_, trace)| trace)
    }

    pub(super) fn report(&mut self, now: Moment, mut violation: Violation) {
        let outline = self.outline(&violation.object);
        violation.attribute = violation.attribute.filter(|&id| id != ROOT).map(|id| outline.named(id));
        violation.symptom.field = violation.attribute.filter(|&id| outline[id].configurable);
        violation.injection = std::iter::once(now).chain(now.earlier()).find_map(|it| it.injection());
        violation.symptom.is_warning |= excuses::apply(now, &violation, &outline);
        if self.verdict.violations.iter().all(|earlier| earlier.symptom != violation.symptom) {
            self.verdict.violations.push(violation);
        }
    }

    /// Whether the case has already met a fault, after which a failure says nothing new.
    pub(super) fn is_spoilt(&self) -> bool {
        self.verdict.violations.iter().any(|violation| violation.is_fatal)
    }

    /// A violation for an error that the provider had no right to give. It shows in the first try.
    pub(super) fn error(&self, now: Moment, property: Property, kind: &str, what: &str) -> Option<Violation> {
        let said = now.errors().next().filter(|_| !knowledge::is_fault(&now))?;
        let words = said.text().split_whitespace().collect::<Vec<_>>().join(" ");
        let cut = words.char_indices().nth(LONGEST_QUOTE).map_or(words.clone(), |(at, _)| format!("{}…", &words[..at]));
        let object = now.object_of(said);
        let mut violation =
            Violation::new(now.first_try(), property, kind, format!("{what}: {cut}"), Sign::Error).of(object);
        violation.symptom.wording = knowledge::gist(&said.diagnostic.summary);
        // What comes first says what the provider was doing, and what comes last why it failed.
        let plain = knowledge::without_values(&said.text(), &now);
        let ending: Vec<&str> = plain.rsplit(' ').take(6).collect();
        Some(
            violation
                .at(self.field_of(object, said))
                .in_manner(format!("error: {}", ending.join(" ")))
                .explained(now.explain_errors()),
        )
    }

    /// An error that passes is a finding if it comes at the same place in every run, from an API that is sound.
    pub(super) fn report_passing_error(&mut self, now: Moment, property: Property, what: &str) {
        let what = format!("{what} at the first try, every time");
        let violation = self.error(now, property, "fails at first", &what);
        if let Some(mut violation) = violation.filter(|_| now.failed_at_first() && !self.knowledge.behaviour.is_flaky) {
            violation.evidence.push((ROOT, Value::default(), violation.symptom.wording.as_str().into()));
            self.report(now, violation);
        }
    }

    pub(super) fn field_of(&self, object: &Address, said: &Said) -> Option<FieldId> {
        let outline = self.outline(object);
        Some(outline.named(outline.locate(said.path()?))).filter(|&id| id != ROOT)
    }

    /// Whether a field differs from run to run.
    pub(super) fn is_volatile(&self, id: FieldId) -> bool {
        self.knowledge.behaviour.volatile.contains(&id)
    }
}

/// Whether an object's configuration sets a field anywhere.
pub(super) fn is_configured(now: Moment, object: &Address, id: FieldId, outline: &Outline) -> bool {
    now.config(object).is_some_and(|config| config.sets(id, outline))
}

/// The differences between two states of an object, each with its field.
pub(super) fn located(outline: &Outline, expected: &Value, actual: &Value) -> Vec<(FieldId, Difference)> {
    if expected == actual {
        return Vec::new();
    }
    differences(expected, actual).into_iter().map(|it| (outline.named(outline.locate(&it.path)), it)).collect()
}

/// Of the attributes that show one fault, those that can be configured, or else the first.
pub(super) fn worth_reporting(outline: &Outline, mut fields: Vec<FieldId>) -> Vec<Option<FieldId>> {
    let first = fields.first().copied();
    fields.retain(|&id| outline[id].configurable);
    fields.sort_unstable();
    fields.dedup();
    if fields.is_empty() { vec![first] } else { fields.into_iter().take(MOST_ATTRIBUTES).map(Some).collect() }
}

/// The fields that are the reason for a planned change.
pub(super) fn planned_fields(outline: &Outline, change: &Change) -> Vec<FieldId> {
    let (unknown, known): (Vec<Difference>, Vec<Difference>) =
        differences(&change.before, &change.after).into_iter().partition(|it| it.actual.is_unknown());
    let changed = if known.is_empty() { unknown } else { known };
    let paths: Vec<_> = match &change.replace_paths[..] {
        [] => changed.iter().map(|difference| &difference.path).collect(),
        paths => paths.iter().collect(),
    };
    paths.into_iter().map(|path| outline.named(outline.locate(path))).collect()
}
