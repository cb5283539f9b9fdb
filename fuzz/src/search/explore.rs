//! Works through the cases for one resource: finds a configuration that it accepts, then sweeps, then goes by chance.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::discover::{Discovering, PROMISING_TRIES};
use super::drive::Purpose;
use super::workers::Worker;
use crate::case::{Case, ROOT, Step, configs};
use crate::dice::Dice;
use crate::findings::{Cause, SavedCase, Tally};
use crate::generate::Corpus;
use crate::generate::{Generator, Sweep};
use crate::knowledge::{Abilities, Knowledge, LearntType};
use crate::settings::Subject;
use crate::trace::Trace;
use crate::{Error, Property};

/// The sweep's first cases take an object through every operation, so they run on new instances, as in Terraform.
const FIRST_FRESH: usize = 2;

/// After those, one case in this many does.
const FRESH_EVERY: usize = 16;

/// Against the clock, a binary's new processes get one part in this many of a resource's time.
const FRESH_SHARE: u32 = 20;

/// By this case of the sweep, it is known which attributes can be changed in place, and so name no object.
const NAMES_KNOWN: usize = 4;

/// Which part of a resource's cases one explorer takes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Lane {
    pub number: usize,
    pub of: usize,
    pub cases: usize,
}

pub(super) enum Stage {
    Discovering(Box<Discovering>),
    Sweeping(Sweep),
    Done,
}

pub(super) struct Explorer {
    pub subject: Arc<Subject>,
    pub knowledge: Knowledge,
    pub tally: Tally,
    pub stage: Stage,
    /// Its base comes to rest.
    pub is_sound: bool,
    pub dice: Dice,
    pub corpus: Corpus,
    lane: Lane,
    /// Saved failures that are yet to be replayed.
    replays: Vec<SavedCase>,
    /// Those whose text had to be made the run's own, to be replayed again when more is known of it.
    second_replays: Vec<SavedCase>,
    /// That of the saved case under way. Before the base is known, nothing else can say what is to blame.
    pub saved_cause: Option<Cause>,
    /// The cases since the base was found, and the recipes that earlier runs got through.
    swept: usize,
    swept_before: usize,
    /// How many cases in a row have made nothing.
    pub barren_cases: usize,
    /// How often each suspicion has had a second case run for it.
    pub questions: HashMap<(Property, String), usize>,
    /// How long a plain case takes.
    pub usual_time: Option<Duration>,
    /// How long the last case took.
    pub last_time: Duration,
    /// How long a step last took on new instances.
    pub fresh_step_time: Duration,
    /// The time of all its cases, and of those on new instances.
    time: Duration,
    fresh_time: Duration,
}

impl Explorer {
    pub fn new(subject: Subject, lane: Lane, worker: &Worker) -> Self {
        let (campaign, hooks, type_name) = (worker.campaign, &worker.session.hooks, subject.type_name());
        let (catalogue, schema) = (&campaign.catalogue, &campaign.catalogue.outlines.schema);
        let mut dice = Dice::new(&format!("{} {type_name} {}/{}", campaign.settings.seed, lane.number, lane.of));
        let mut abilities = Abilities::of(type_name, schema);
        abilities.faults = hooks.faults();
        abilities.is_intercepted = campaign.settings.interception.is_some();
        abilities.tamperings = hooks.tamperings.keys().cloned().collect();
        abilities.has_old_provider = campaign.schemas.get(1).is_some_and(|it| it.resources.contains(type_name));
        // The old provider's own state is a better test of upgrades than a relabelled one.
        abilities.has_earlier_version &= !abilities.has_old_provider;
        let mut knowledge =
            Knowledge::new(subject.outline.clone(), &schema.provider.block, abilities, !subject.prefix.is_empty());
        subject.values.iter().for_each(|(id, values)| knowledge.supply(*id, values, &mut dice));
        campaign.settings.code.iter().for_each(|code| knowledge.add_constants(&code.constants_of(type_name)));
        knowledge.infer_links(catalogue);
        subject.examples.iter().for_each(|example| knowledge.add_example(example, &catalogue.types));
        let learnt = campaign.learnt.types.get(type_name).filter(|learnt| knowledge.recall(learnt, &catalogue.types));
        let mut discovering = Box::<Discovering>::default();
        discovering.is_recalled = learnt.is_some();
        Self {
            replays: campaign.replays(type_name, lane),
            subject: subject.into(),
            knowledge,
            tally: Tally::default(),
            stage: Stage::Discovering(discovering),
            is_sound: false,
            dice,
            corpus: Corpus::default(),
            lane,
            second_replays: Vec::new(),
            saved_cause: None,
            swept: 0,
            swept_before: learnt.map_or(0, |learnt| learnt.swept),
            barren_cases: 0,
            questions: HashMap::new(),
            usual_time: None,
            last_time: Duration::ZERO,
            fresh_step_time: Duration::ZERO,
            time: Duration::ZERO,
            fresh_time: Duration::ZERO,
        }
    }

    pub fn is_done(&self) -> bool {
        let is_spent = match &self.stage {
            // With no cases of its own, it is there to be a parent, or to show that the API works.
            Stage::Discovering(state) => state.search.tries() == 0 && (1..=self.tally.cases).contains(&self.lane.cases),
            Stage::Sweeping(_) => self.tally.cases >= self.lane.cases,
            Stage::Done => true,
        };
        self.replays.is_empty() && is_spent
    }

    /// Whether it is still likely to find its first configuration soon.
    pub fn is_promising(&self) -> bool {
        matches!(&self.stage, Stage::Discovering(state) if state.search.tries() < PROMISING_TRIES)
    }

    pub fn is_surveying(&self) -> bool {
        matches!(&self.stage, Stage::Sweeping(sweep) if sweep.is_surveying())
    }

    pub fn awaited(&self) -> Option<&str> {
        if let Stage::Discovering(state) = &self.stage { state.awaited.as_deref() } else { None }
    }

    /// The types that it waits for, or is likely to take as parents once they can be made.
    pub fn wanted_parents(&self) -> impl Iterator<Item = &str> {
        let likely = self.knowledge.likely_parents().filter(|_| self.lane.cases > 0);
        self.awaited().into_iter().chain(likely)
    }

    /// How much time it deserves beside others: more while it has attributes that it has not exercised.
    pub fn weight(&self) -> f64 {
        let is_open = |id: &&usize| self.knowledge.is_reliable(**id) && !self.tally.has_changed(**id);
        let open = self.knowledge.outline.members(ROOT).iter().filter(is_open).count().min(24) as f64;
        match &self.stage {
            Stage::Sweeping(sweep) if sweep.is_surveying() => 4.0 + open / 8.0,
            Stage::Sweeping(sweep) if !sweep.is_done() => 1.0 + open / 8.0,
            Stage::Discovering(_) => 1.5,
            _ => 0.5,
        }
    }

    pub fn give_up(&mut self, why: &str) {
        self.replays.clear();
        self.stage = Stage::Done;
        self.tally.problem = Some(self.subject.redact(why));
    }

    /// Runs the next case, and reports what is new in it.
    pub fn advance(&mut self, may_wait: bool, worker: &mut Worker) -> Result<(), Error> {
        let (campaign, started) = (worker.campaign, Instant::now());
        self.knowledge.meet(&campaign.catalogue);
        let (case, purpose, is_fresh) = match (self.replays.pop(), std::mem::replace(&mut self.stage, Stage::Done)) {
            (Some(saved), stage) => {
                self.stage = stage;
                let behaviour = &mut self.knowledge.behaviour;
                behaviour.is_remote |= saved.is_remote;
                behaviour.id_source = behaviour.id_source.take().or(saved.id_source.clone());
                if configs(&saved.case.steps).any(|config| self.knowledge.with_own_names(config) != *config) {
                    self.second_replays.push(saved.clone());
                }
                self.saved_cause = Some(saved.cause);
                (saved.case, Purpose::Replay, true)
            }
            (None, Stage::Discovering(state)) => return self.discover(state, may_wait, worker),
            (None, Stage::Sweeping(mut sweep)) => {
                let (case, is_fresh) = self.next_case(&mut sweep, worker);
                self.stage = Stage::Sweeping(sweep);
                (case, Purpose::Explore, is_fresh)
            }
            (None, Stage::Done) => return Ok(()),
        };
        let names = self.new_names();
        let trace = self.drive(&case, purpose, &names, is_fresh, worker)?;
        self.time += started.elapsed();
        self.fresh_time += if is_fresh { started.elapsed() } else { Duration::ZERO };
        self.tally.add(&trace, &self.subject.outline);
        self.tally.count_case(trace.was_accepted_in_the_end(), trace.has_created());
        campaign.count_case(self.subject.type_name());
        let violations = self.judge(&trace, purpose, worker)?;
        self.investigate_all(&trace, violations, is_fresh, worker)?;
        self.saved_cause = None;
        if purpose == Purpose::Explore {
            self.corpus.add(&trace.case, &trace.reached, Generator(&self.knowledge));
            self.publish(worker);
            self.check_health(&trace, worker)?;
        }
        Ok(())
    }

    /// The case, and whether it gets a new instance of the provider for each plan and each apply.
    fn next_case(&mut self, sweep: &mut Sweep, worker: &Worker) -> (Case, bool) {
        let (settings, generator) = (worker.campaign.settings, Generator(&self.knowledge));
        let is_costly = settings.time.is_some() && worker.session.is_binary && !settings.fresh_processes;
        if is_costly && self.fresh_time.is_zero() && !sweep.is_surveying() {
            return (generator.case(vec![Step::apply(self.knowledge.full(ROOT, 0))]), true);
        }
        let is_turn = self.swept < FIRST_FRESH
            || self.swept.is_multiple_of(FRESH_EVERY)
            || self.tally.cases + 1 == self.lane.cases;
        let is_affordable = !is_costly || (!self.fresh_time.is_zero() && self.fresh_time * 4 * FRESH_SHARE < self.time);
        self.swept += 1;
        if self.swept == NAMES_KNOWN {
            self.replays = std::mem::take(&mut self.second_replays);
        }
        // What the code asks for is likelier to reach something new than the sweep is, but may be endless.
        let is_guided = !sweep.is_surveying() && !self.swept.is_multiple_of(4);
        let guided = is_guided.then(|| self.corpus.next_attempt(generator)).flatten();
        let swept =
            || (sweep.is_surveying() || !is_for_chance(self.tally.cases)).then(|| sweep.next(generator)).flatten();
        let mutation = |dice: &mut Dice| {
            (settings.code.is_some() && dice.one_in(2)).then(|| self.corpus.mutation(generator, dice)).flatten()
        };
        let case = guided.or_else(swept).or_else(|| mutation(&mut self.dice));
        (
            case.unwrap_or_else(|| generator.random_case(&mut self.dice)),
            (is_turn && is_affordable) || settings.fresh_processes,
        )
    }

    /// Whether even the first case gets new instances, as it does when it is also the last.
    pub fn is_all_fresh(&self, worker: &Worker) -> bool {
        worker.campaign.settings.fresh_processes || self.lane.cases == 1
    }

    pub fn new_sweep(&self) -> Sweep {
        Sweep::new(Generator(&self.knowledge), self.lane.number, self.lane.of, self.swept_before)
    }

    /// Gives the last case another turn, if it was about many attributes.
    pub fn repeat_case(&mut self) {
        if let Stage::Sweeping(sweep) = &mut self.stage {
            sweep.repeat();
        }
    }

    /// Tells the other types whether and how they can have one of this type as a parent.
    pub fn publish(&self, worker: &Worker) {
        let catalogue = &worker.campaign.catalogue;
        match self.is_sound && !self.subject.has_own_hcl {
            true if self.lane.number < worker.campaign.shards() || !catalogue.is_ready(self.subject.type_name()) => {
                self.knowledge.publish(catalogue)
            }
            true => {}
            false => catalogue.publish(self.subject.type_name(), None),
        }
    }

    pub fn learnt(&self) -> Option<LearntType> {
        let Stage::Sweeping(sweep) = &self.stage else { return None };
        self.is_sound.then(|| self.knowledge.to_learnt(sweep.swept()))
    }

    /// Adds what the provider has said to the tally.
    pub fn take_messages(&mut self, worker: &mut Worker, trace: &Trace) {
        let named =
            trace.records.iter().filter(|record| !record.said.is_empty()).flat_map(|record| record.declared.values());
        let letters: Vec<String> = named.map(|declared| declared.naming.letters.clone()).collect();
        worker
            .session
            .messages
            .drain(..)
            .for_each(|message| self.tally.messages.add(&message, &self.subject, &letters));
    }

    pub fn new_names(&mut self) -> String {
        self.dice.letters(12)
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
