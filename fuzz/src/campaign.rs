//! One whole run: shares the resources out among workers, and gathers what they find.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, RwLock, RwLockReadGuard, RwLockWriteGuard};
use std::time::{Duration, Instant};

use planproof_model::schema::ProviderSchema;

use crate::Error;
use crate::causes::Findings;
use crate::execute::{Release, Remains, Session, prepare, vacate};
use crate::explore::{Explorer, Lane};
use crate::generate::Examples;
use crate::history::History;
use crate::interrupt::Interrupts;
use crate::lock::lock;
use crate::outline::Outline;
use crate::pattern::pattern;
use crate::report::{Coverage, Leftover, Progress, Report, Saved, Tally};
use crate::settings::{Settings, World};
use crate::subject::Subject;

/// How long a worker stays with one resource while others wait.
const SLICE: Duration = Duration::from_millis(250);

/// The same, when moving on means making surrounding resources again.
const LONG_SLICE: Duration = Duration::from_secs(5);

/// One lane of one resource.
struct Task {
    resource: String,
    lane: Lane,
    /// It is made when its turn first comes, since a provider may have thousands of resources.
    explorer: Option<Box<Explorer>>,
    spent: Duration,
}

pub(crate) struct Campaign<'a> {
    pub settings: &'a Settings,
    pub old_schema: Option<Arc<ProviderSchema>>,
    pub findings: Findings,
    schema: Arc<ProviderSchema>,
    examples: Examples,
    saved: Saved,
    started: Instant,
    interrupts: Interrupts,
    has_failed: AtomicBool,
    cases: AtomicUsize,
    /// Held for reading by every case, and for writing by one that must run alone.
    turns: RwLock<()>,
    waiting: Mutex<Vec<Task>>,
    finished: Mutex<Vec<Task>>,
    leftovers: Mutex<Vec<Leftover>>,
}

pub(crate) fn run(world: &World, settings: &Settings) -> Result<Report, Error> {
    let (started, interrupts) = (Instant::now(), Interrupts::catch());
    let baseline = settings.baseline.as_deref().map(Saved::read).transpose()?.unwrap_or_default();
    let regressions = settings.regressions_file();
    let mut session = Session::new(world, settings)?;
    let campaign = Campaign {
        settings,
        saved: regressions.as_deref().filter(|file| file.exists()).map(Saved::read).transpose()?.unwrap_or_default(),
        examples: Examples::read(&settings.examples)?,
        schema: session.schema(Release::New)?,
        old_schema: settings.old_provider.as_ref().map(|_| session.schema(Release::Old)).transpose()?,
        findings: Findings::default(),
        started,
        interrupts,
        has_failed: AtomicBool::new(false),
        cases: AtomicUsize::new(0),
        turns: RwLock::default(),
        waiting: Mutex::default(),
        finished: Mutex::default(),
        leftovers: Mutex::default(),
    };
    let jobs = campaign.share_out()?;
    let outcome = std::thread::scope(|scope| {
        let others: Vec<_> = (1..jobs).map(|_| scope.spawn(|| campaign.work(Session::new(world, settings)?))).collect();
        let own = campaign.work(session);
        others
            .into_iter()
            .map(|other| other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .fold(own, Result::and)
    });

    let mut report = campaign.report(&baseline);
    let saved = regressions.map_or(Ok(()), |file| Saved::add_to(&file, report.findings.iter().chain(&report.known)));
    let written = settings.out.as_ref().map_or(Ok(()), |folder| report.write_folders(folder, settings));
    let with_leftovers = |error| Error::new(format!("{error}\n{}", report.leftovers_text()).trim_end());
    outcome.and(saved).and(written).map_err(with_leftovers)?;
    Ok(report)
}

impl Campaign<'_> {
    /// Checks the settings, queues the tasks, and returns how many workers they need.
    fn share_out(&self) -> Result<usize, Error> {
        let settings = self.settings;
        if let Some(exemption) = settings.exemptions.iter().find(|exemption| exemption.reason.trim().is_empty()) {
            return Err(Error::new(format!(
                "the exemption of {} has no reason",
                exemption.resource.as_deref().unwrap_or("every resource")
            )));
        }
        let exempted = settings.exemptions.iter().flat_map(|exemption| &exemption.resource);
        for named in settings.chosen.iter().chain(settings.resources.keys()).chain(exempted) {
            self.subject(named)?;
        }
        let mut resources = settings.chosen.clone();
        if resources.is_empty() {
            resources = self.schema.resources.names().map(ToString::to_string).collect();
        }
        resources.sort();
        resources.dedup();
        if resources.is_empty() {
            return Err(Error::new("the provider has no managed resources"));
        }

        for path in settings.exemptions.iter().filter(|it| it.resource.is_none()).flat_map(|it| &it.attribute) {
            let mut types = self.schema.resources.iter();
            if !types.any(|(name, schema)| Outline::new(name, &schema.block).find(path).is_some()) {
                return Err(Error::new(format!("no resource type has the attribute {path:?}, which is exempted")));
            }
        }

        // Workers would trip over each other in one API's faults and inventory, or over parents with fixed names.
        let mut all_hcl = settings.resources.values().map(|it| &it.hcl).chain([&settings.hcl]);
        let is_shared = settings.hooks.is_some() || all_hcl.any(|hcl| pattern!(r#"\bresource\s+""#).is_match(hcl));
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        let jobs = settings.jobs.unwrap_or_else(|| if is_shared { 1 } else { cores() }).max(1);
        let cases = settings.case_limit();
        let lanes = jobs.div_ceil(resources.len()).min(cases.div_ceil(16)).max(1);
        let (shard, shards) = settings.shard.unwrap_or((1, 1));
        if shards == 0 || shard > shards {
            return Err(Error::new(format!("there is no shard {shard} of {shards}")));
        }
        let mut waiting = lock(&self.waiting);
        for resource in resources {
            waiting.extend((0..lanes).map(|at| {
                let cases = cases / lanes + usize::from(at < cases % lanes);
                let lane = Lane { number: shard % shards + shards * at, of: shards * lanes, cases };
                Task { resource: resource.clone(), lane, explorer: None, spent: Duration::ZERO }
            }));
        }
        Ok(jobs.min(waiting.len()))
    }

    fn subject(&self, resource: &str) -> Result<Subject, Error> {
        Subject::new(resource, &self.schema, self.settings, &self.examples)
    }

    fn work(&self, mut session: Session) -> Result<(), Error> {
        while let Some(mut task) = self.next_task() {
            let started = Instant::now();
            let outcome = self.work_on(&mut task, &mut session);
            task.spent += started.elapsed();
            let is_done = task.explorer.as_ref().is_none_or(|explorer| explorer.is_done());
            lock(if is_done { &self.finished } else { &self.waiting }).push(task);
            outcome.inspect_err(|_| self.has_failed.store(true, Relaxed))?;
        }
        Ok(())
    }

    /// The task that has had the least time.
    fn next_task(&self) -> Option<Task> {
        let mut waiting = lock(&self.waiting);
        let least = waiting.iter().enumerate().min_by_key(|(_, task)| task.spent).filter(|_| !self.is_over())?.0;
        Some(waiting.remove(least))
    }

    fn work_on(&self, task: &mut Task, session: &mut Session) -> Result<(), Error> {
        let explorer = match &mut task.explorer {
            Some(explorer) => explorer,
            none => none.insert(Box::new(Explorer::new(self.subject(&task.resource)?, task.lane, session, self))),
        };
        let mut outcome = Ok(());
        match prepare(session, &explorer.subject) {
            Ok(()) => {
                let slice = if session.harness().state().is_empty() { SLICE } else { LONG_SLICE };
                // Without a clock to beat, each resource runs to its end.
                let until = self.settings.time.map(|_| Instant::now() + slice);
                let must_yield =
                    || until.is_some_and(|until| Instant::now() > until) && !lock(&self.waiting).is_empty();
                while outcome.is_ok() && !explorer.is_done() && !self.is_over() && !must_yield() {
                    outcome = explorer.advance(session, self);
                }
            }
            Err(failure) => explorer.give_up(&format!("the surrounding HCL cannot be applied\n{failure}")),
        }
        self.keep_remains(&explorer.subject, Vec::from_iter(vacate(session, &explorer.subject)));
        explorer.take_messages(session, &[]);
        outcome
    }

    pub fn is_interrupted(&self) -> bool {
        self.interrupts.received() || self.has_failed.load(Relaxed)
    }

    pub fn is_out_of_time(&self) -> bool {
        !self.has_time_for(Duration::ZERO)
    }

    pub fn has_time_for(&self, work: Duration) -> bool {
        self.settings.time.is_none_or(|time| self.started.elapsed() + work < time)
    }

    pub fn is_over(&self) -> bool {
        self.is_interrupted() || self.is_out_of_time() || (self.settings.fail_fast && self.findings.count() > 0)
    }

    /// When to settle for a history as it is, so that one finding does not use up the run.
    pub fn shrinking_deadline(&self, is_warning: bool) -> Option<Instant> {
        self.settings.time.and_then(|time| Instant::now().checked_add(time / if is_warning { 50 } else { 5 }))
    }

    pub fn take_turn(&self, alone: bool) -> (Option<RwLockReadGuard<'_, ()>>, Option<RwLockWriteGuard<'_, ()>>) {
        if alone { (None, self.turns.write().ok()) } else { (self.turns.read().ok(), None) }
    }

    /// The saved histories that a lane starts with, each with whether its resource was known to be remote.
    pub fn replays(&self, resource: &str, lane: Lane) -> Vec<(History, bool)> {
        let is_first_here = lane.number < self.settings.shard.map_or(1, |(_, shards)| shards);
        self.saved.histories(resource).filter(|_| is_first_here).collect()
    }

    pub fn count_case(&self, resource: &str) {
        let cases = self.cases.fetch_add(1, Relaxed) + 1;
        if let Some(tell) = &self.settings.on_progress {
            tell(&Progress {
                resource: resource.to_owned(),
                cases,
                findings: self.findings.count(),
                elapsed: self.started.elapsed(),
            });
        }
    }

    pub fn keep_remains(&self, subject: &Subject, all: Vec<Remains>) {
        let out = self.settings.out.as_deref();
        lock(&self.leftovers).extend(all.into_iter().map(|remains| Leftover::save(remains, subject, out)));
    }

    fn report(&self, baseline: &Saved) -> Report {
        let mut by_resource: BTreeMap<String, Vec<Box<Explorer>>> = BTreeMap::new();
        for task in lock(&self.finished).drain(..).chain(lock(&self.waiting).drain(..)) {
            by_resource.entry(task.resource).or_default().extend(task.explorer);
        }
        let coverage = by_resource.into_iter().map(|(resource, explorers)| {
            let tally = explorers.iter().fold(Tally::default(), |all, explorer| all.plus(&explorer.tally));
            Coverage::new(resource, &tally, explorers.first().map(|explorer| &explorer.knowledge))
        });
        let mut report = Report::new(self.settings.seed, self.findings.take(), baseline, coverage.collect());
        report.leftovers = std::mem::take(&mut lock(&self.leftovers));
        (report.seconds, report.interrupted) = (self.started.elapsed().as_secs_f64(), self.interrupts.received());
        report
    }
}
