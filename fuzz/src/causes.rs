//! Groups what the workers find by cause, so that each is looked into and reported once.

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard};

use crate::execute::{Observation, Symptom};
use crate::input::Input;
use crate::lock::lock;
use crate::outline::FieldId;
use crate::report::{Finding, Severity};

/// How often one symptom is looked into, in the hope of another cause.
const MOST_CAUSES: usize = 10;

/// What is remarkable about a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Quality {
    Plain,
    Odd,
    Outsized,
    Unknown,
}

/// The attributes in which a history departs from the base configuration, and how.
pub(crate) type Triggers = BTreeSet<(FieldId, Quality)>;

struct Cause {
    resource: String,
    symptom: Symptom,
    attribute: Option<FieldId>,
    /// What its smallest history needs. `None` while it is being shrunk.
    triggers: Option<Triggers>,
    /// A value with which even a create fails.
    culprit: Option<(FieldId, Input)>,
    finding: Option<Finding>,
}

impl Cause {
    /// Whether this would account for an observation, made in a history with these triggers.
    fn explains(&self, observation: &Observation, triggers: &Triggers) -> bool {
        let Some(needed) = &self.triggers else { return true };
        let is_met = |&(id, quality): &(FieldId, Quality)| match quality {
            Quality::Plain => triggers.iter().any(|trigger| trigger.0 == id),
            _ => triggers.contains(&(id, quality)),
        };
        // Where the symptom names a configured attribute, odd values of it are taken to have one cause.
        let telling = if self.symptom.field.is_some() { Quality::Outsized } else { Quality::Odd };
        let mut remarkable = needed.iter().filter(|(_, quality)| *quality >= telling).peekable();
        let may_overflow = self.symptom.field.is_none() && triggers.iter().any(|it| it.1 == Quality::Outsized);
        match remarkable.peek() {
            Some(_) => remarkable.all(is_met),
            None if may_overflow => false,
            None => (self.attribute.is_some() && self.attribute == observation.attribute) || needed.iter().all(is_met),
        }
    }
}

/// What all workers have found, grouped by cause.
#[derive(Default)]
pub(crate) struct Findings(Mutex<Vec<Cause>>);

impl Findings {
    fn causes(&self) -> MutexGuard<'_, Vec<Cause>> {
        lock(&self.0)
    }

    pub fn has_any(&self, resource: &str) -> bool {
        self.causes()
            .iter()
            .any(|cause| cause.resource == resource && cause.symptom.property <= crate::Property::Readable)
    }

    pub fn count(&self) -> usize {
        self.causes().iter().flat_map(|cause| &cause.finding).filter(|it| it.severity == Severity::Error).count()
    }

    pub fn take(&self) -> Vec<Finding> {
        self.causes().drain(..).filter_map(|cause| cause.finding).collect()
    }

    /// Whether a known cause of a symptom is down to remarkable values that a history has too.
    pub fn is_known_to_cause(&self, resource: &str, observation: &Observation, triggers: &Triggers) -> bool {
        self.causes().iter().any(|cause| {
            let is_particular = cause.triggers.iter().flatten().any(|(_, quality)| *quality > Quality::Plain);
            cause.resource == resource
                && cause.symptom == observation.symptom
                && is_particular
                && cause.explains(observation, triggers)
        })
    }

    /// Makes room for a new cause and returns its place, unless a known one accounts for the observation.
    pub fn claim(&self, resource: &str, observation: &Observation, triggers: &Triggers) -> Option<usize> {
        let mut causes = self.causes();
        let alike: Vec<&Cause> =
            causes.iter().filter(|it| it.resource == resource && it.symptom == observation.symptom).collect();
        if alike.len() >= MOST_CAUSES || alike.iter().any(|cause| cause.explains(observation, triggers)) {
            return None;
        }
        let (symptom, attribute) = (observation.symptom.clone(), observation.attribute);
        causes.push(Cause {
            resource: resource.to_owned(),
            symptom,
            attribute,
            triggers: None,
            culprit: None,
            finding: None,
        });
        Some(causes.len() - 1)
    }

    pub fn settle(&self, place: usize, attribute: Option<FieldId>, triggers: Triggers, finding: Option<Finding>) {
        let mut causes = self.causes();
        let is_new = |new: &Finding| {
            !causes
                .iter()
                .flat_map(|cause| &cause.finding)
                .any(|old| old.cause == new.cause && old.severity == new.severity)
        };
        let finding = finding.filter(is_new);
        let cause = &mut causes[place];
        (cause.attribute, cause.triggers, cause.finding) = (attribute, Some(triggers), finding);
    }

    pub fn set_culprit(&self, place: usize, culprit: Option<(FieldId, Input)>) {
        self.causes()[place].culprit = culprit;
    }

    pub fn culprits(&self, resource: &str) -> Vec<(FieldId, Input)> {
        self.causes().iter().filter(|cause| cause.resource == resource).filter_map(|it| it.culprit.clone()).collect()
    }

    /// Leaves a claim so that it explains nothing, but still counts against its symptom.
    pub fn dismiss(&self, place: usize) {
        self.settle(place, None, [(FieldId::MAX, Quality::Unknown)].into(), None);
    }
}
