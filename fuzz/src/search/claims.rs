//! What the workers are looking into or have found, so that each cause is looked into once.

use std::sync::{Mutex, MutexGuard};

use planproof_model::Text;

use super::triggers::{Quality, Triggers};
use crate::case::{FieldId, Input};
use crate::findings::{Cause, Finding, Severity, Sighting, share_a_cause};
use crate::lock::lock;
use crate::properties::{Symptom, Violation};

/// How often one symptom is looked into, in the hope of another cause.
const MOST_CAUSES: usize = 6;

struct Claim {
    /// The type that its case is about, to which its triggers belong.
    about: Text,
    symptom: Symptom,
    attribute: Option<FieldId>,
    /// What its smallest case needs. `None` while it is being shrunk.
    triggers: Option<Triggers>,
    finding: Option<Finding>,
    needs_injection: bool,
}

impl Claim {
    /// Whether this would account for a violation, in a case with these triggers.
    fn explains(&self, violation: &Violation, triggers: &Triggers) -> bool {
        // Which attribute happens to show it says nothing.
        let Some(needed) = self.triggers.as_ref().filter(|_| violation.witness.is_none() || self.finding.is_none())
        else {
            return true;
        };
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
            None if may_overflow && self.symptom.property == crate::Property::NoPanic => false,
            None => (self.attribute.is_some() && self.attribute == violation.attribute) || needed.iter().all(is_met),
        }
    }
}

#[derive(Default)]
pub(super) struct Claims {
    all: Mutex<Vec<Claim>>,
    /// By type, the values with which even a create fails.
    culprits: Mutex<Vec<(Text, FieldId, Input)>>,
}

impl Claims {
    fn all(&self) -> MutexGuard<'_, Vec<Claim>> {
        lock(&self.all)
    }

    /// How many findings there are, before those with one cause are put together.
    pub fn count(&self) -> usize {
        self.all().iter().flat_map(|claim| &claim.finding).filter(|it| it.severity == Severity::Error).count()
    }

    pub fn take(&self) -> Vec<Finding> {
        self.all().drain(..).filter_map(|claim| claim.finding).collect()
    }

    /// Whether a known cause of a symptom is down to remarkable values that a case has too.
    pub fn is_known_to_cause(&self, about: &str, violation: &Violation, triggers: &Triggers) -> bool {
        self.all().iter().any(|claim| {
            let is_particular = claim.triggers.iter().flatten().any(|(_, quality)| *quality > Quality::Plain);
            claim.about == about
                && claim.symptom == violation.symptom
                && is_particular
                && claim.explains(violation, triggers)
        })
    }

    /// Lists a violation under a confirmed finding that shares its cause, and returns how many steps that one's case has.
    /// A finding that needs an unusual value speaks for no other attribute.
    pub fn list_under_known(&self, cause: &Cause, manner: &str, severity: Severity, summary: &str) -> Option<usize> {
        let mut all = self.all();
        let shares = |it: &&mut Finding| {
            let is_fit = it.severity == severity
                && !it.is_unconfirmed
                && (severity == Severity::Warning || !it.needs_unusual_value);
            is_fit
                && it.property == cause.property
                && it.causes().any(|own| share_a_cause((own, &it.manner), (cause, manner), severity))
        };
        let finding = all.iter_mut().filter_map(|claim| claim.finding.as_mut()).find(shares)?;
        if finding.causes().all(|own| own != cause) {
            finding.also.push(Sighting::new(cause.clone(), summary.to_owned()));
        }
        Some(finding.replay.case.steps.len())
    }

    /// Makes room for a new cause and returns its place, unless a known one accounts for the violation.
    pub fn claim(&self, about: &str, violation: &Violation, triggers: &Triggers) -> Option<usize> {
        let mut all = self.all();
        let alike: Vec<&Claim> = all.iter().filter(|it| it.symptom == violation.symptom).collect();
        let is_explained = |claim: &&Claim| match claim.about == about {
            _ if claim.needs_injection && violation.injection.is_none() => false,
            true => claim.explains(violation, triggers),
            false => claim.finding.is_some(),
        };
        if alike.len() >= MOST_CAUSES || alike.iter().any(is_explained) {
            return None;
        }
        let (symptom, attribute) = (violation.symptom.clone(), violation.attribute);
        all.push(Claim {
            about: about.into(),
            symptom,
            attribute,
            triggers: None,
            finding: None,
            needs_injection: false,
        });
        Some(all.len() - 1)
    }

    pub fn settle(
        &self,
        place: usize,
        attribute: Option<FieldId>,
        triggers: Triggers,
        finding: Option<Finding>,
        needs_injection: bool,
    ) {
        let claim = &mut self.all()[place];
        (claim.attribute, claim.triggers, claim.finding) = (attribute, Some(triggers), finding);
        claim.needs_injection = needs_injection;
    }

    /// Leaves a claim so that it explains nothing, but still counts against its symptom.
    pub fn dismiss(&self, place: usize) {
        self.settle(place, None, [(FieldId::MAX, Quality::Unknown)].into(), None, false);
    }

    pub fn add_culprit(&self, resource: &str, culprit: Option<(FieldId, Input)>) {
        lock(&self.culprits).extend(culprit.map(|(id, input)| (resource.into(), id, input)));
    }

    pub fn culprits(&self, resource: &str) -> Vec<(FieldId, Input)> {
        lock(&self.culprits).iter().filter(|it| it.0 == resource).map(|(_, id, input)| (*id, input.clone())).collect()
    }
}
