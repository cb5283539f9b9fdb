//! From a broken property to a finding: is it new, is it real, and how little does it take.

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, PoisonError};

use proptest::strategy::ValueTree;

use crate::Error;
use crate::campaign::Campaign;
use crate::execute::{Evidence, Observation, Purpose, Session, Symptom};
use crate::explore::{Explorer, Letters};
use crate::generate::{Sweep, is_outsized};
use crate::history::{History, Step, configs};
use crate::input::{Input, Part};
use crate::outline::FieldId;
use crate::report::{Finding, Severity};
use crate::shrink::Shrinker;

/// How many times a difference must come out the same before it is taken for more than chance.
const REPETITIONS: usize = 6;

/// How many runs a symptom gets to show itself again in a fresh process.
const CONFIRMATIONS: usize = 3;

const MOST_SHRINKING_RUNS: usize = 400;

/// How often one symptom is looked into, in the hope of another cause.
const MOST_CAUSES: usize = 10;

/// What is remarkable about a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Quality {
    Plain,
    Odd,
    Outsized,
    Unknown,
}

/// The attributes in which a history departs from the base configuration, and how.
type Triggers = BTreeSet<(FieldId, Quality)>;

struct Cause {
    resource: String,
    symptom: Symptom,
    attribute: Option<FieldId>,
    /// What its smallest history needs. `None` while it is being shrunk.
    triggers: Option<Triggers>,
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
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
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
    fn is_known_to_cause(&self, resource: &str, observation: &Observation, triggers: &Triggers) -> bool {
        self.causes().iter().any(|cause| {
            let is_particular = cause.triggers.iter().flatten().any(|(_, quality)| *quality > Quality::Plain);
            cause.resource == resource
                && cause.symptom == observation.symptom
                && is_particular
                && cause.explains(observation, triggers)
        })
    }

    /// Makes room for a new cause and returns its place, unless a known one accounts for the observation.
    fn claim(&self, resource: &str, observation: &Observation, triggers: &Triggers) -> Option<usize> {
        let mut causes = self.causes();
        let alike: Vec<&Cause> =
            causes.iter().filter(|it| it.resource == resource && it.symptom == observation.symptom).collect();
        if alike.len() >= MOST_CAUSES || alike.iter().any(|cause| cause.explains(observation, triggers)) {
            return None;
        }
        let (symptom, attribute) = (observation.symptom.clone(), observation.attribute);
        causes.push(Cause { resource: resource.to_owned(), symptom, attribute, triggers: None, finding: None });
        Some(causes.len() - 1)
    }

    fn settle(&self, place: usize, attribute: Option<FieldId>, triggers: Triggers, finding: Option<Finding>) {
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

    /// Leaves a claim so that it explains nothing, but still counts against its symptom.
    fn dismiss(&self, place: usize) {
        self.settle(place, None, [(FieldId::MAX, Quality::Unknown)].into(), None);
    }
}

impl Explorer {
    pub(crate) fn investigate(
        &mut self,
        observation: &Observation,
        history: &[Step],
        letters: &Letters,
        session: &mut Session,
        campaign: &Campaign,
    ) -> Result<(), Error> {
        let history = history[..observation.steps].to_vec();
        let is_volatile = |(id, ..): &Evidence| self.habits.volatile.contains(id);
        let is_too_late = campaign.is_interrupted() || (observation.symptom.is_warning && campaign.is_out_of_time());
        if is_too_late || (!observation.evidence.is_empty() && observation.evidence.iter().all(is_volatile)) {
            return Ok(());
        }
        let Some(place) = campaign.findings.claim(self.subject.type_name(), observation, &self.triggers(&history))
        else {
            return Ok(());
        };
        let goal = &observation.symptom;
        let mut confirmed = None;
        if self.is_steady(observation, &history, letters, session, campaign)? {
            let smallest = self.shrink(observation, history.clone(), session, campaign)?;
            for candidate in [&smallest, &history] {
                if confirmed.is_none() {
                    confirmed = self.confirm(goal, candidate, session, campaign)?.map(|it| (candidate.clone(), it));
                }
            }
        }
        let Some((smallest, (mut seen, steps))) = confirmed else {
            campaign.findings.dismiss(place);
            return Ok(());
        };
        let triggers = self.triggers(&smallest);
        let blamed = blame(&seen, &triggers);
        // An overflow may look just like the fault that a zero or a negative value meets.
        if blamed.is_some_and(|id| triggers.contains(&(id, Quality::Outsized))) {
            seen.symptom.kind += ", outsized";
            seen.summary += " (with a very large value)";
        }
        let is_exempt = |id: Option<FieldId>| self.subject.is_exempt(goal.property, id);
        let finding = (!is_exempt(blamed)).then(|| {
            Finding::new(
                &self.subject,
                &seen,
                blamed,
                steps,
                (campaign.settings.seed, self.tally.cases),
                smallest.clone(),
                self.habits.is_remote,
            )
        });
        if seen.is_fatal {
            self.steer_clear_of(&smallest, blamed);
        }
        campaign.findings.settle(place, seen.attribute, triggers, finding);
        Ok(())
    }

    /// Whether a difference is the same every time. Generated ids, times and random results are not, and
    /// are remembered as such.
    fn is_steady(
        &mut self,
        observation: &Observation,
        history: &[Step],
        letters: &Letters,
        session: &mut Session,
        campaign: &Campaign,
    ) -> Result<bool, Error> {
        let mut steady = observation.evidence.clone();
        for _ in 0..REPETITIONS {
            if steady.is_empty() || campaign.is_over() {
                return Ok(observation.evidence.is_empty());
            }
            let trial = self.run(history, Purpose::Reproduce(&observation.symptom), letters, session, campaign)?;
            let again: Vec<_> = trial.observations.iter().flat_map(|seen| &seen.evidence).collect();
            self.habits
                .volatile
                .extend(steady.extract_if(.., |evidence| !again.contains(&&*evidence)).map(|(id, ..)| id));
        }
        Ok(!steady.is_empty())
    }

    fn shrink(
        &mut self,
        observation: &Observation,
        history: History,
        session: &mut Session,
        campaign: &Campaign,
    ) -> Result<History, Error> {
        let (goal, knowledge) = (&observation.symptom, self.knowledge.clone());
        let mut shrinker = Shrinker::new(&knowledge, history, goal.field);
        let (mut has_next, deadline) = (shrinker.simplify(), campaign.shrinking_deadline(goal.is_warning));
        for _ in 0..MOST_SHRINKING_RUNS {
            if !has_next || campaign.is_over() || deadline.is_some_and(|deadline| std::time::Instant::now() > deadline)
            {
                break;
            }
            let (candidate, letters) = (shrinker.current(), self.letters());
            // Shrinking must not slip from a new cause into a known one with the same symptom.
            let slips =
                campaign.findings.is_known_to_cause(self.subject.type_name(), observation, &self.triggers(&candidate));
            let fails = !slips && {
                let trial = self.run(&candidate, Purpose::Reproduce(goal), &letters, session, campaign)?;
                trial.observations.iter().any(|seen| seen.symptom == *goal)
            };
            has_next = if fails { shrinker.simplify() } else { shrinker.complicate() };
        }
        Ok(shrinker.into_smallest())
    }

    /// Runs a history in a fresh process, while no other worker runs, and keeps its transcript.
    fn confirm(
        &mut self,
        goal: &Symptom,
        history: &[Step],
        session: &mut Session,
        campaign: &Campaign,
    ) -> Result<Option<(Observation, Vec<crate::report::Step>)>, Error> {
        for _ in 0..CONFIRMATIONS {
            if !goal.is_warning {
                session.restart();
            }
            let letters = self.letters();
            let mut trial = self.run(history, Purpose::Record(goal), &letters, session, campaign)?;
            if let Some(seen) = trial.observations.into_iter().find(|seen| seen.symptom == *goal) {
                trial.transcript.truncate(seen.transcript_steps);
                return Ok(Some((seen, trial.transcript)));
            }
            if campaign.is_over() {
                break;
            }
        }
        Ok(None)
    }

    fn departures<'a>(&'a self, history: &'a [Step]) -> impl Iterator<Item = Part<'a>> {
        configs(history).flat_map(|config| config.differences(&self.knowledge.base, &self.subject.outline))
    }

    fn triggers(&self, history: &[Step]) -> Triggers {
        self.departures(history).map(|part| (self.subject.outline.named(part.field), self.quality(&part))).collect()
    }

    fn quality(&self, part: &Part) -> Quality {
        let is_plain = |input: &Input| (0..3).any(|variant| self.knowledge.plain(part.field, variant) == *input);
        match part.input {
            Input::Later(_) => Quality::Unknown,
            input if is_plain(input) || (1..=10).any(|small| *input == Input::whole(small)) => Quality::Plain,
            input if is_outsized(input) => Quality::Outsized,
            _ => Quality::Odd,
        }
    }

    /// Keeps the value with which even a create fails out of later cases, so that they get further.
    fn steer_clear_of(&mut self, smallest: &[Step], blamed: Option<FieldId>) {
        let [only] = smallest else { return };
        let is_culprit = |part: &Part| {
            Some(self.subject.outline.named(part.field)) == blamed
                && !part.input.has_unknown()
                && only.config().is_some_and(|config| config.at(&part.place).is_some())
        };
        let culprit = self.departures(smallest).find(is_culprit).map(|part| (part.field, part.input.clone()));
        if let Some((id, input)) = culprit {
            self.knowledge.avoid(id, &input);
            self.sweep.iter_mut().for_each(Sweep::repeat);
        }
    }
}

/// The attribute to name: one that must be unknown, a configured one that shows the fault, one that must
/// have an odd value, or any other that is involved.
fn blame(observation: &Observation, triggers: &Triggers) -> Option<FieldId> {
    let strongest = |least| triggers.iter().filter(|it| it.1 >= least).max_by_key(|it| it.1).map(|it| it.0);
    (strongest(Quality::Unknown).or(observation.symptom.field))
        .or(strongest(Quality::Odd))
        .or(observation.attribute)
        .or(strongest(Quality::Plain))
}
