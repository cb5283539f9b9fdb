//! The threads that take turns at the tasks.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

use super::campaign::Campaign;
use super::explore::{Explorer, Stage};
use super::schedule::{Task, Turn};
use crate::Error;
use crate::execute::Session;
use crate::lock::lock;
use crate::settings::World;

/// How long a worker stays with one resource while others wait.
const SLICE: Duration = Duration::from_millis(250);

/// The same, when moving on means making surrounding resources again.
const LONG_SLICE: Duration = Duration::from_secs(5);

/// A worker whose step takes this long is taken to be waiting for the API, and another is started beside it.
const STUCK: Duration = Duration::from_secs(5);
const BACKING_OFF: Duration = Duration::from_millis(400);

/// How many workers there can be for each that was asked for.
const MOST_SPARES: usize = 4;

/// How long a case that is to run alone waits for the others to end.
const MOST_WAIT: Duration = Duration::from_secs(2);

const PAUSE: Duration = Duration::from_millis(2);

pub(super) struct Worker<'a> {
    pub campaign: &'a Campaign<'a>,
    pub session: Session,
    pub number: usize,
}

/// What the workers know of each other.
#[derive(Default)]
pub(super) struct Crew {
    /// Until when each counts as busy. A spare that is not needed just now has no time.
    activity: Mutex<BTreeMap<usize, Option<Instant>>>,
    running_cases: AtomicUsize,
    asking_for_quiet: AtomicUsize,
}

/// It lasts as long as a case.
pub(super) struct CaseTurn<'a>(&'a AtomicUsize);

impl Drop for CaseTurn<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, SeqCst);
    }
}

impl Crew {
    pub fn note_activity(&self, worker: usize) {
        lock(&self.activity).insert(worker, Some(Instant::now() + STUCK));
    }

    /// The same for a step in which the provider is likely to sleep between tries.
    pub fn note_fault(&self, worker: usize) {
        lock(&self.activity).insert(worker, Some(Instant::now() + BACKING_OFF));
    }

    /// Lets a spare rest if enough others are busy, and says whether it does.
    fn rest(&self, worker: usize, jobs: usize) -> bool {
        let mut activity = lock(&self.activity);
        activity.insert(worker, None);
        let is_resting = worker >= jobs && active(&activity) >= jobs;
        activity.insert(worker, (!is_resting).then(|| Instant::now() + STUCK));
        is_resting
    }

    fn is_short_of(&self, jobs: usize) -> bool {
        let activity = lock(&self.activity);
        active(&activity) < jobs && activity.len() < jobs * MOST_SPARES && activity.values().all(Option::is_some)
    }

    pub fn take_turn(&self, is_alone: bool) -> CaseTurn<'_> {
        let (own, others, limit) = match is_alone {
            true => (&self.asking_for_quiet, &self.running_cases, MOST_WAIT),
            false => (&self.running_cases, &self.asking_for_quiet, STUCK * 2),
        };
        own.fetch_add(usize::from(is_alone), SeqCst);
        let started = Instant::now();
        while others.load(SeqCst) > 0 && started.elapsed() < limit {
            std::thread::sleep(PAUSE);
        }
        own.fetch_add(usize::from(!is_alone), SeqCst);
        CaseTurn(own)
    }
}

fn active(activity: &BTreeMap<usize, Option<Instant>>) -> usize {
    activity.values().flatten().filter(|until| Instant::now() < **until).count()
}

/// Works through the schedule. With `has_spares`, more workers are started while some are stuck.
pub(super) fn work(
    campaign: &Campaign,
    world: &World,
    first: Session,
    jobs: usize,
    has_spares: bool,
) -> Result<(), Error> {
    let work = |number: usize, session: Option<Session>| {
        let session = session.map_or_else(|| Session::new(world, campaign.settings), Ok);
        let outcome = session.and_then(|session| Worker { campaign, session, number }.work(jobs));
        lock(&campaign.crew.activity).remove(&number);
        outcome.inspect_err(|_| campaign.note_failure())
    };
    if jobs == 1 && !has_spares {
        return work(0, Some(first));
    }
    std::thread::scope(|scope| {
        let mut first = Some(first);
        let mut start = |number: usize| {
            campaign.crew.note_activity(number);
            let session = first.take();
            scope.spawn(move || work(number, session))
        };
        let mut threads: Vec<_> = (0..jobs).map(&mut start).collect();
        while has_spares && !threads.iter().all(|thread| thread.is_finished()) {
            if campaign.crew.is_short_of(jobs) && campaign.schedule.has_waiting() && campaign.has_room_for_a_case() {
                threads.push(start(threads.len()));
            }
            std::thread::sleep(PAUSE * 10);
        }
        let outcomes = threads.into_iter().map(|it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        outcomes.fold(Ok(()), Result::and)
    })
}

impl Worker<'_> {
    fn work(mut self, jobs: usize) -> Result<(), Error> {
        let (campaign, crew) = (self.campaign, &self.campaign.crew);
        loop {
            if !campaign.has_room_for_a_case() {
                return Ok(());
            } else if crew.rest(self.number, jobs) {
                std::thread::sleep(PAUSE * 10);
                continue;
            }
            match campaign.schedule.next(&campaign.catalogue) {
                Turn::Work(mut task, may_wait) => {
                    let outcome = self.work_on(&mut task, may_wait);
                    campaign.schedule.put_back(task);
                    outcome?;
                }
                Turn::Idle => std::thread::sleep(PAUSE),
                Turn::Finished => return Ok(()),
            }
        }
    }

    fn work_on(&mut self, task: &mut Task, mut may_wait: bool) -> Result<(), Error> {
        let (campaign, started) = (self.campaign, Instant::now());
        let explorer = match &mut task.explorer {
            Some(explorer) => explorer,
            none => none.insert(Box::new(Explorer::new(campaign.subject(&task.resource)?, task.lane, self))),
        };
        let (subject, cases, mut outcome) = (explorer.subject.clone(), explorer.tally.cases, Ok(()));
        if let Err(failure) = self.session.prepare(&subject, &campaign.schemas) {
            explorer.give_up(&format!("the surrounding HCL cannot be applied\n{failure}"));
            campaign.catalogue.publish(&task.resource, None);
        }
        let slice = if self.session.harness().state().is_empty() { SLICE } else { LONG_SLICE };
        while outcome.is_ok() && !explorer.is_done() && campaign.has_room_for_a_case() {
            let (was_promising, was_surveying) = (explorer.is_promising(), explorer.is_surveying());
            outcome = explorer.advance(may_wait, self);
            may_wait = true;
            // Without a clock to beat, each resource runs to its end, once all have shown how they can be changed.
            let is_time_up = campaign.settings.time.is_some() && started.elapsed() > slice && !was_promising;
            let must_yield = is_time_up
                || was_promising != explorer.is_promising()
                || (was_surveying && !explorer.is_surveying())
                || campaign.health.is_failing(&task.resource);
            if explorer.awaited().is_some() || (must_yield && campaign.schedule.has_waiting()) {
                break;
            }
        }
        // What it has met so far would otherwise go unreported.
        if let Stage::Discovering(state) = &mut explorer.stage
            && !campaign.has_room_for_a_case()
            && !campaign.is_interrupted()
            && state.search.tries() > 0
        {
            let state = std::mem::take(&mut **state);
            outcome = outcome.and(explorer.conclude(state, None, self));
        }
        campaign.keep_remains(&subject, Vec::from_iter(self.session.vacate(&subject)));
        self.session.messages.drain(..).for_each(|message| explorer.tally.messages.add(&message, &subject, &[]));
        let amount =
            campaign.settings.time.map_or((explorer.tally.cases - cases) as f64, |_| started.elapsed().as_secs_f64());
        task.spent += amount / explorer.weight();
        outcome
    }
}
