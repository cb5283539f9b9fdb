//! Works through the cases for one resource: finds a configuration that it accepts, then sweeps, then goes by chance.

use std::time::{Duration, Instant};

use crate::campaign::Campaign;
use crate::execute::{Case, Habits, Purpose, Session, Trial};
use crate::generate::{Complaint, Dice, Knowledge, Sweep, is_outsized};
use crate::history::{History, OBJECTS, Step, configs};
use crate::input::{Input, UNIQUE};
use crate::outline::ROOT;
use crate::report::Tally;
use crate::subject::Subject;
use crate::{Error, Property};

/// How many times a step is repaired before it is given up.
const REPAIRS: usize = 32;
const FIRST_REPAIRS: usize = 160;

/// How many first configurations are tried, each with its repairs.
const STARTS: usize = 4;

/// A resource whose quickest case takes this long neither waits for other workers nor holds them up.
const SLOW: Duration = Duration::from_secs(10);

/// The least time that a call with an outsized value is given.
const LEAST_PATIENCE: Duration = Duration::from_millis(750);

/// The sweep's first cases take an object through every operation, so they run on new instances, as in Terraform.
const FIRST_FRESH: usize = 2;

/// After those, one case in this many does.
const FRESH_EVERY: usize = 16;

/// By this case of the sweep, it is known which attributes can be changed in place, and so name no object.
const NAMES_KNOWN: usize = 4;

/// Which part of a resource's cases one explorer takes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lane {
    pub number: usize,
    pub of: usize,
    pub cases: usize,
}

pub(crate) struct Explorer {
    pub subject: Subject,
    pub knowledge: Knowledge,
    pub habits: Habits,
    pub tally: Tally,
    dice: Dice,
    lane: Lane,
    /// Saved failures that are yet to be replayed.
    replays: Vec<(History, bool)>,
    /// Those whose text had to be made the run's own, to be replayed again when more is known of it.
    second_replays: Vec<(History, bool)>,
    /// There is none until a configuration has been accepted.
    pub sweep: Option<Sweep>,
    starts: usize,
    swept: usize,
    /// How long a plain case takes.
    usual_time: Option<Duration>,
    /// How long the last history took.
    pub last_time: Duration,
    /// How long a step last took on new instances.
    pub fresh_step_time: Duration,
}

impl Explorer {
    pub fn new(subject: Subject, lane: Lane, session: &Session, campaign: &Campaign) -> Self {
        let mut dice =
            Dice::new(&format!("{} {} {}/{}", campaign.settings.seed, subject.type_name(), lane.number, lane.of));
        let mut abilities = subject.abilities.clone();
        abilities.faults = session.hooks.faults();
        abilities.tamperings = session.hooks.tamperings.keys().cloned().collect();
        abilities.has_old_provider =
            campaign.old_schema.as_ref().is_some_and(|it| it.resources.contains(subject.type_name()));
        // The old provider's own state is a better test of upgrades than a relabelled one.
        abilities.has_earlier_version &= !abilities.has_old_provider;
        let mut knowledge = Knowledge::new(subject.outline.clone(), abilities, !subject.prefix.is_empty());
        subject.values.iter().for_each(|(id, values)| knowledge.supply(*id, values, &mut dice));
        subject.examples.iter().for_each(|example| knowledge.add_example(example));
        let replays = campaign.replays(subject.type_name(), lane);
        let (habits, tally) = Default::default();
        Self {
            subject,
            knowledge,
            habits,
            tally,
            dice,
            lane,
            replays,
            second_replays: Vec::new(),
            sweep: None,
            starts: 0,
            swept: 0,
            usual_time: None,
            last_time: Duration::ZERO,
            fresh_step_time: Duration::ZERO,
        }
    }

    pub fn is_done(&self) -> bool {
        self.replays.is_empty() && (self.tally.cases >= self.lane.cases || self.tally.problem.is_some())
    }

    pub fn give_up(&mut self, why: &str) {
        self.replays.clear();
        self.tally.problem = Some(self.subject.redact(why));
    }

    /// Runs the next case, and reports what is new in it.
    pub fn advance(&mut self, session: &mut Session, campaign: &Campaign) -> Result<(), Error> {
        let letters = self.letters();
        let is_fresh = self.is_for_fresh() || campaign.settings.fresh_processes;
        session.set_fresh(is_fresh);
        let mut trial = if let Some((history, is_remote)) = self.replays.pop() {
            self.habits.is_remote |= is_remote;
            if configs(&history).any(|config| self.knowledge.with_own_names(config) != *config) {
                self.second_replays.push((history.clone(), is_remote));
            }
            self.run(&history, Purpose::Explore { repairs: 0 }, &letters, session, campaign)?
        } else if self.sweep.is_none() {
            self.find_base(&letters, session, campaign)?
        } else {
            self.swept += 1;
            if self.swept == NAMES_KNOWN {
                self.replays = std::mem::take(&mut self.second_replays);
            }
            let swept = self
                .sweep
                .as_mut()
                .filter(|_| !is_for_chance(self.tally.cases))
                .and_then(|sweep| sweep.next(&self.knowledge));
            let history = swept.unwrap_or_else(|| self.knowledge.random_history(&mut self.dice));
            self.run(&history, Purpose::Explore { repairs: REPAIRS }, &letters, session, campaign)?
        };
        self.tally.count(&trial, &self.subject.outline);
        campaign.count_case(self.subject.type_name());
        trial.observations.sort_by_key(|observation| observation.symptom.is_warning);
        for observation in &trial.observations {
            session.set_fresh(is_fresh);
            self.investigate(observation, &trial.history, &letters, session, campaign)?;
        }
        if trial.observations.iter().any(|observation| observation.is_fatal) {
            self.steer_clear(campaign);
        }
        Ok(())
    }

    /// Whether the next case gets a new instance of the provider for each plan and each apply.
    fn is_for_fresh(&self) -> bool {
        let is_turn = self.sweep.is_some() && (self.swept < FIRST_FRESH || self.swept.is_multiple_of(FRESH_EVERY));
        is_turn || !self.replays.is_empty() || self.tally.cases + 1 == self.lane.cases
    }

    /// Adds what the provider has said to the tally. `letters` are those of the names that it may have quoted.
    pub fn take_messages(&mut self, session: &mut Session, letters: &[String]) {
        for message in session.messages.drain(..) {
            self.tally.messages.add(&message, &self.subject, letters);
        }
    }

    /// Tries the smallest configuration, then the author's examples and the fullest, until one has no fault
    /// that would hide all others.
    fn find_base(&mut self, letters: &Letters, session: &mut Session, campaign: &Campaign) -> Result<Trial, Error> {
        let is_last_hope = self.starts + 1 == STARTS && self.tally.created == 0;
        if is_last_hope {
            self.knowledge.trust_examples();
        }
        let start = match self.starts {
            0 => self.knowledge.minimal(ROOT, 0),
            at if (at == 1 || is_last_hope) && !self.knowledge.examples.is_empty() => {
                self.knowledge.examples[0].clone()
            }
            later => self.knowledge.full(ROOT, later - 1),
        };
        self.starts += 1;
        let trial =
            self.run(&[Step::apply(start)], Purpose::Explore { repairs: FIRST_REPAIRS }, letters, session, campaign)?;
        let reached = configs(&trial.history).next_back().cloned().unwrap_or_else(Input::empty_map);
        let hindrance = trial.observations.iter().find(|seen| seen.is_fatal);
        let is_sound = hindrance.is_none() && !trial.applied.is_empty();
        if is_sound || (hindrance.is_some() && self.starts == 1) {
            self.knowledge.base = reached;
        }
        let has_run =
            hindrance.is_some() || self.tally.created > 0 || campaign.findings.has_any(self.subject.type_name());
        if is_sound || (self.starts == STARTS && has_run) {
            self.sweep = Some(Sweep::new(&self.knowledge, self.lane.number, self.lane.of));
        } else if self.starts == STARTS {
            self.give_up(&self.describe_obstacle(trial.refusals.last().map_or(&[], Vec::as_slice)));
        }
        Ok(trial)
    }

    fn describe_obstacle(&self, complaints: &[Complaint]) -> String {
        let outline = &self.subject.outline;
        let mut wanted = self.knowledge.baffling();
        if wanted.iter().any(|&id| outline[id].required) {
            wanted.retain(|&id| outline[id].required);
        }
        let mut paths: Vec<String> =
            wanted.iter().map(|&id| format!("{}.{}", outline.type_name, outline[id].path)).collect();
        paths.dedup();
        let advice = match &paths[..] {
            [] => "supply what it needs: values for its attributes, a provider block or parent resources".to_owned(),
            paths => format!("supply values for {}", paths.join(", ")),
        };
        let last =
            complaints.first().map(|it| format!(". The last error was: {}", it.message.trim().replace('\n', " ")));
        format!("nothing could be created; {advice}{}", last.unwrap_or_default())
    }

    pub fn letters(&mut self) -> Letters {
        OBJECTS.map(|_| self.dice.letters(UNIQUE.len()))
    }

    pub fn run(
        &mut self,
        history: &[Step],
        purpose: Purpose,
        letters: &Letters,
        session: &mut Session,
        campaign: &Campaign,
    ) -> Result<Trial, Error> {
        let is_outsized = configs(history).any(|config| self.has_outsized(config));
        let is_impatient = match purpose {
            Purpose::Explore { .. } => is_outsized,
            Purpose::Reproduce(goal) => is_outsized || goal.property == Property::NoHang,
            Purpose::Record(_) => false,
        };
        // A call may have to wait for its process to start.
        let is_impatient = is_impatient && !(session.is_fresh() && session.is_binary);
        let patience = self.usual_time.filter(|_| is_impatient).map(|usual| (usual * 30).max(LEAST_PATIENCE));
        let limit = campaign.settings.call_timeout();
        session.set_timeout(patience.map_or(limit, |patience| patience.min(limit)));

        // Nobody can afford to wait for a case that spends minutes asleep, as a resource's first may.
        let is_alone = session.is_binary && matches!(purpose, Purpose::Record(goal) if !goal.is_warning);
        let _turn = self.usual_time.map_or(is_alone, |usual| usual < SLOW).then(|| campaign.take_turn(is_alone));
        let started = Instant::now();
        let Self { subject, knowledge, habits, dice, .. } = self;
        let must_stop = || campaign.is_interrupted() || campaign.is_out_of_time();
        let mut trial =
            Case { session, subject, knowledge, habits, dice, purpose, letters, must_stop: &must_stop }.run(history)?;
        let took = started.elapsed();
        self.last_time = took;
        if session.is_fresh() {
            self.fresh_step_time = took / (history.len() + 1) as u32;
        }
        self.take_messages(session, letters);
        session.set_timeout(limit);

        let was_slow = patience.is_some_and(|patience| took / history.len().div_ceil(2).max(1) as u32 > patience);
        if is_outsized && was_slow && trial.observations.is_empty() {
            trial.exhausting.extend(configs(history).flat_map(|config| self.knowledge.restrain(config)));
        } else if !trial.applied.is_empty() {
            self.usual_time = Some(self.usual_time.map_or(took, |usual| usual.min(took)));
        }
        self.tally.costly.extend(&trial.exhausting);
        campaign.keep_remains(&self.subject, std::mem::take(&mut trial.remains));
        Ok(trial)
    }

    fn has_outsized(&self, config: &Input) -> bool {
        let is_ours = |part: &crate::input::Part| {
            !self.knowledge.is_supplied(part.field) && self.knowledge.base.at(&part.place) != Some(part.input)
        };
        config.any(&is_outsized)
            && config.parts(&self.subject.outline).iter().any(|it| is_outsized(it.input) && is_ours(it))
    }
}

/// Whether a case is left to chance though the sweep is not done. The first cases are too precious for that.
fn is_for_chance(case: usize) -> bool {
    match case {
        0..24 => false,
        24..96 => case.is_multiple_of(4),
        _ => case.is_multiple_of(2),
    }
}

/// What makes each object's names unique in one run of a history.
pub(crate) type Letters = [String; OBJECTS.len()];
