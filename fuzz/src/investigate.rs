//! From a broken property to a finding: is it new, is it real, and how little does it take.

use std::time::{Duration, Instant};

use proptest::strategy::ValueTree;

use crate::Error;
use crate::campaign::Campaign;
use crate::causes::{Quality, Triggers};
use crate::execute::{Evidence, Observation, Purpose, Session, Symptom};
use crate::explore::{Explorer, Letters};
use crate::generate::{Sweep, is_outsized};
use crate::history::{History, Step, configs};
use crate::input::{Input, Part};
use crate::outline::FieldId;
use crate::report::Finding;
use crate::shrink::Shrinker;

/// How many times a difference must come out the same before it is taken for more than chance.
const REPETITIONS: usize = 6;

/// How many runs a symptom gets to show itself again on new instances of the provider.
const CONFIRMATIONS: usize = 3;

/// What is allowed for a new process.
const TIME_TO_START: Duration = Duration::from_millis(500);

const NEEDS_FRESH: &str = "It does not show while one instance of the provider is kept, so something is carried in \
    memory from one call to a later one. If that is a test's fake API, make it outside the factory.";

const MOST_SHRINKING_RUNS: usize = 400;
const MOST_SHRINKING_RUNS_FOR_A_WARNING: usize = 40;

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
        let (mut confirmed, mut needs_fresh) = (None, false);
        let may_keep = !campaign.settings.fresh_processes;
        if session.is_fresh() && may_keep {
            // Looking into it is quicker on a kept provider, if it shows there.
            needs_fresh = !self.shows_when_kept(goal, &history, session, campaign)?;
            session.set_fresh(needs_fresh);
        }
        if self.is_steady(observation, &history, letters, session, campaign)? {
            let smallest = self.shrink(observation, history.clone(), session, campaign)?;
            for candidate in [&smallest, &history] {
                if confirmed.is_none() {
                    confirmed = self.confirm(goal, candidate, session, campaign)?.map(|it| (candidate.clone(), it));
                }
            }
        }
        if confirmed.is_none() && campaign.is_out_of_time() && !goal.is_warning && observation.evidence.is_empty() {
            confirmed = Some((history, unconfirmed(observation)));
        }
        let Some((smallest, mut seen)) = confirmed else {
            campaign.findings.dismiss(place);
            return Ok(());
        };
        needs_fresh = needs_fresh && !self.shows_when_kept(goal, &smallest, session, campaign)? && !campaign.is_over();
        if needs_fresh {
            seen.summary += " (only with a new provider for each plan and apply, as in Terraform)";
            seen.explanation = format!("{}\n{NEEDS_FRESH}", seen.explanation.trim_end());
        }
        let triggers = self.triggers(&smallest);
        let blamed = blame(&seen, &triggers);
        // An overflow may look just like the fault that a zero or a negative value meets.
        if blamed.is_some_and(|id| triggers.contains(&(id, Quality::Outsized))) {
            seen.symptom.kind += ", outsized";
            seen.summary += " (with a very large value)";
        }
        let finding = (!self.subject.is_exempt(goal.property, blamed)).then(|| {
            let when = (campaign.settings.seed, self.tally.cases);
            Finding::new(&self.subject, &seen, blamed, when, smallest.clone(), self.habits.is_remote)
        });
        campaign.findings.set_culprit(place, self.culprit(&smallest, blamed).filter(|_| seen.is_fatal));
        campaign.findings.settle(place, seen.attribute, triggers, finding);
        Ok(())
    }

    fn shows_when_kept(
        &mut self,
        goal: &Symptom,
        history: &[Step],
        session: &mut Session,
        campaign: &Campaign,
    ) -> Result<bool, Error> {
        session.set_fresh(false);
        let letters = self.letters();
        let trial = self.run(history, Purpose::Reproduce(goal), &letters, session, campaign)?;
        Ok(trial.observations.iter().any(|seen| seen.symptom == *goal))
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
        for _ in 0..if goal.is_warning { MOST_SHRINKING_RUNS_FOR_A_WARNING } else { MOST_SHRINKING_RUNS } {
            // One more run, and then the confirmation, must fit in.
            let confirmation = self.fresh_step_time * (shrinker.current().len() + 1) as u32;
            let is_late = deadline.is_some_and(|deadline| Instant::now() > deadline)
                || !campaign.has_time_for(self.last_time * 3 + confirmation + TIME_TO_START);
            if !has_next || is_late || campaign.is_over() {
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

    /// Runs a history on new instances of the provider, while no other worker runs.
    fn confirm(
        &mut self,
        goal: &Symptom,
        history: &[Step],
        session: &mut Session,
        campaign: &Campaign,
    ) -> Result<Option<Observation>, Error> {
        for _ in 0..CONFIRMATIONS {
            if campaign.is_interrupted() || campaign.is_out_of_time() {
                break;
            }
            session.set_fresh(true);
            let letters = self.letters();
            let trial = self.run(history, Purpose::Record(goal), &letters, session, campaign)?;
            if let Some(seen) = trial.observations.into_iter().find(|seen| seen.symptom == *goal) {
                return Ok(Some(seen));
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

    /// The value with which even a create fails, if a history is no more than that.
    fn culprit(&self, smallest: &[Step], blamed: Option<FieldId>) -> Option<(FieldId, Input)> {
        let [only] = smallest else { return None };
        let is_culprit = |part: &Part| {
            Some(self.subject.outline.named(part.field)) == blamed
                && !part.input.has_unknown()
                && only.config().is_some_and(|config| config.at(&part.place).is_some())
        };
        self.departures(smallest).find(is_culprit).map(|part| (part.field, part.input.clone()))
    }

    /// Keeps the culprits that any worker has found out of later cases, so that they get further.
    pub(crate) fn steer_clear(&mut self, campaign: &Campaign) {
        for (id, input) in campaign.findings.culprits(self.subject.type_name()) {
            if self.knowledge.avoid(id, &input) {
                self.sweep.iter_mut().for_each(Sweep::repeat);
            }
        }
    }
}

/// What is reported of a fault that there was no time to look into.
fn unconfirmed(observation: &Observation) -> Observation {
    let summary = format!("{} (seen once, as time ran out)", observation.summary);
    let explanation = "It has been neither shrunk nor confirmed. Run again with more time.".to_owned();
    Observation { summary, explanation, ..observation.clone() }.warning_if(true)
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
