//! One whole run: what its workers share, and the report of what they found.

use planproof_gocover::Blocks;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use planproof_model::Text;
use planproof_model::schema::ProviderSchema;

use super::claims::Claims;
use super::explore::{Explorer, Lane, Stage};
use super::health::Health;
use super::schedule::{Schedule, Task};
use super::workers::{self, Crew};
use crate::case::{Case, Operation, Outlines};
use crate::execute::{Release, Remains, Session};
use crate::findings::CodeReached;
use crate::findings::{Cause, Coverage, Leftover, Report, Saved, SavedCase, Tally};
use crate::interrupt::Interrupts;
use crate::knowledge::{Catalogue, Learnt};
use crate::lock::lock;
use crate::pattern::pattern;
use crate::settings::{Examples, Progress, Settings, Subject, World};
use crate::trace::Trace;
use crate::{Error, Property};

pub(super) struct Campaign<'a> {
    pub settings: &'a Settings,
    /// The new provider's, and then the old one's if there is one.
    pub schemas: Vec<Arc<ProviderSchema>>,
    pub catalogue: Catalogue,
    pub learnt: Learnt,
    pub claims: Claims,
    pub schedule: Schedule,
    pub crew: Crew,
    pub health: Health,
    /// The types to fuzz.
    chosen: Vec<String>,
    examples: Examples,
    saved: Saved,
    started: Instant,
    interrupts: Interrupts,
    has_failed: AtomicBool,
    cases: AtomicUsize,
    leftovers: Mutex<Vec<Leftover>>,
    reached: Mutex<Blocks>,
    has_seen_traffic: AtomicBool,
    /// What to tell the author if none is ever seen.
    why_no_traffic: Mutex<Option<String>>,
}

/// Replays the saved cases and then searches. If the run breaks off, the report has what it came to.
pub(crate) fn run(world: &World, settings: &Settings, saved: Saved) -> Result<(Report, Result<(), Error>), Error> {
    let (started, interrupts) = (Instant::now(), Interrupts::catch());
    let baseline = settings.baseline.as_deref().map(Saved::read).transpose()?.unwrap_or_default();
    let learnt = settings.learnt_file().map_or(Ok(Learnt::default()), |file| Learnt::read(&file))?;
    let (examples, mut session) = (Examples::read(settings)?, Session::new(world, settings)?);
    let mut schemas = vec![session.schema(Release::New)?];
    schemas.extend(settings.old_provider.as_ref().map(|_| session.schema(Release::Old)).transpose()?);
    let mut chosen = settings.chosen.clone();
    if chosen.is_empty() {
        chosen = schemas[0].resources.names().map(ToString::to_string).collect();
    }
    chosen.sort();
    chosen.dedup();
    let mut allowed: Vec<Text> = chosen.iter().chain(&settings.parents).map(Text::from).collect();
    allowed.sort();
    allowed.dedup();
    let campaign = Campaign {
        settings,
        catalogue: Catalogue::new(Outlines::new(schemas[0].clone()).into(), allowed),
        schemas,
        learnt,
        claims: Claims::default(),
        schedule: Schedule::default(),
        crew: Crew::default(),
        health: Health::default(),
        chosen,
        examples,
        saved,
        started,
        interrupts,
        has_failed: AtomicBool::new(false),
        cases: AtomicUsize::new(0),
        leftovers: Mutex::default(),
        reached: Mutex::default(),
        has_seen_traffic: AtomicBool::new(false),
        why_no_traffic: Mutex::default(),
    };
    campaign.check_settings()?;
    let (jobs, has_spares) = campaign.share_out()?;
    let outcome = workers::work(&campaign, world, session, jobs, has_spares);
    let (report, saved) = campaign.conclude(&baseline);
    Ok((report, outcome.and(saved)))
}

impl Campaign<'_> {
    fn check_settings(&self) -> Result<(), Error> {
        let (settings, outlines) = (self.settings, &self.catalogue.outlines);
        if let Some(exemption) = settings.exemptions.iter().find(|exemption| exemption.reason.trim().is_empty()) {
            let resource = exemption.resource.as_deref().unwrap_or("every resource");
            return Err(Error::new(format!("the exemption of {resource} has no reason")));
        }
        let exempted = settings.exemptions.iter().flat_map(|exemption| &exemption.resource);
        let unknown_parents = settings.parents.iter().filter(|it| !outlines.schema.resources.contains(it));
        for named in settings.chosen.iter().chain(settings.resources.keys()).chain(exempted).chain(unknown_parents) {
            self.subject(named)?;
        }
        if self.chosen.is_empty() {
            return Err(Error::new("the provider has no managed resources"));
        }
        for path in settings.exemptions.iter().filter(|it| it.resource.is_none()).flat_map(|it| &it.attribute) {
            if !outlines.schema.resources.names().any(|name| outlines.of(name).find(path).is_some()) {
                return Err(Error::new(format!("no resource type has the attribute {path:?}, which is exempted")));
            }
        }
        Ok(())
    }

    /// Queues the tasks. Returns how many workers they need, and whether more may help out.
    fn share_out(&self) -> Result<(usize, bool), Error> {
        let settings = self.settings;
        // Workers would trip over each other in one API's faults and inventory, or over parents with fixed names.
        let mut all_hcl = settings.resources.values().map(|it| &it.hcl).chain([&settings.hcl]);
        let is_shared = settings.hooks.is_some() || all_hcl.any(|hcl| pattern!(r#"\bresource\s+""#).is_match(hcl));
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        let jobs = settings.jobs.unwrap_or_else(|| if is_shared { 1 } else { cores() }).max(1);
        let cases = settings.case_limit();
        let lanes = jobs.div_ceil(self.chosen.len()).min(cases.div_ceil(16)).max(1);
        let (shard, shards) = settings.shard.unwrap_or((1, 1));
        if shards == 0 || shard > shards {
            return Err(Error::new(format!("there is no shard {shard} of {shards}")));
        }
        for (resource, at) in self.chosen.iter().flat_map(|resource| (0..lanes).map(move |at| (resource, at))) {
            let cases = cases / lanes + usize::from(at < cases % lanes);
            self.schedule
                .add(Task::new(resource, Lane { number: shard % shards + shards * at, of: shards * lanes, cases }));
        }
        let tasks = self.chosen.len() * lanes;
        Ok((jobs.min(tasks), !is_shared && settings.jobs != Some(1) && tasks > jobs))
    }

    pub fn subject(&self, resource: &str) -> Result<Subject, Error> {
        Subject::new(resource, &self.catalogue.outlines, self.settings, &self.examples)
    }

    pub fn is_chosen(&self, resource: &str) -> bool {
        self.chosen.iter().any(|chosen| chosen == resource)
    }

    pub fn is_exempt(&self, cause: &Cause) -> bool {
        self.settings.exemptions.iter().any(|it| it.covers(&cause.resource, cause.property, cause.attribute.as_deref()))
    }

    /// Whether an operation is left out, since the only property that it is for is exempt.
    pub fn is_spared(&self, resource: &str, operation: &Operation) -> bool {
        let property = match operation {
            Operation::Import | Operation::ImportBy(_) | Operation::ImportByIdentity => Property::ImportRoundTrip,
            Operation::List => Property::Listed,
            Operation::ReadData(_) => Property::DataSourceAgrees,
            Operation::Vanish => Property::VanishedRecreated,
            Operation::Drift(_) | Operation::Tamper(_) => Property::DriftNoticed,
            Operation::Backdate => Property::Upgrade,
            Operation::Siblings(_) => Property::ParallelEqualsSerial,
            _ => return false,
        };
        self.settings.exemptions.iter().any(|exemption| exemption.covers(resource, property, None))
    }

    pub fn note_failure(&self) {
        self.has_failed.store(true, Relaxed);
    }

    pub fn is_interrupted(&self) -> bool {
        self.interrupts.received() || self.has_failed.load(Relaxed) || lock(&self.health.reason_to_stop).is_some()
    }

    pub fn is_out_of_time(&self) -> bool {
        !self.has_time_for(Duration::ZERO)
    }

    pub fn has_time_for(&self, work: Duration) -> bool {
        self.settings.time.is_none_or(|time| self.started.elapsed() + work < time)
    }

    pub fn is_over(&self) -> bool {
        self.is_interrupted() || self.is_out_of_time() || (self.settings.fail_fast && self.claims.count() > 0)
    }

    /// The last of the time is kept for looking into what has shown.
    pub fn has_room_for_a_case(&self) -> bool {
        !self.is_over() && self.has_time_for(self.settings.time.unwrap_or_default() / 50)
    }

    /// When to settle for a case as it is, so that one finding does not use up the run.
    pub fn shrinking_deadline(&self, is_warning: bool) -> Option<Instant> {
        let parts = (5 + self.chosen.len().min(30) as u32 * 2) * if is_warning { 8 } else { 1 };
        self.settings.time.and_then(|time| Instant::now().checked_add(time / parts))
    }

    pub fn shards(&self) -> usize {
        self.settings.shard.map_or(1, |(_, shards)| shards)
    }

    /// The saved cases that a lane starts with.
    pub fn replays(&self, resource: &str, lane: Lane) -> Vec<SavedCase> {
        let is_allowed =
            |case: &Case| case.parents.keys().all(|parent| self.catalogue.types.contains(&parent.type_name));
        let is_first_here = lane.number < self.shards() && self.is_chosen(resource);
        self.saved.cases().filter(|it| is_first_here && it.case.resource == resource && is_allowed(&it.case)).collect()
    }

    pub fn count_case(&self, resource: &str) {
        let cases = self.cases.fetch_add(1, Relaxed) + 1;
        if let Some(tell) = &self.settings.on_progress {
            tell(&Progress {
                resource: resource.to_owned(),
                cases,
                findings: self.claims.count(),
                elapsed: self.started.elapsed(),
            });
        }
    }

    pub fn note_trace(&self, trace: &Trace, session: &Session) {
        lock(&self.reached).add(&trace.reached);
        if trace.records.iter().any(|record| !record.traffic.is_empty()) {
            self.has_seen_traffic.store(true, Relaxed);
        }
        let why = (!self.has_seen_traffic.load(Relaxed)).then(|| session.why_proxy_is_unused()).flatten();
        // Each type has had its chance by then.
        if why.is_some() && self.cases.load(Relaxed) > 4 * self.chosen.len() && !self.schedule.has_untried() {
            lock(&self.health.reason_to_stop).clone_from(&why);
        }
        *lock(&self.why_no_traffic) = why;
    }

    pub fn keep_remains(&self, subject: &Subject, all: Vec<Remains>) {
        let out = self.settings.out.as_deref();
        lock(&self.leftovers).extend(all.into_iter().map(|remains| Leftover::save(remains, subject, out)));
    }

    /// Makes the report, and saves what was learnt.
    fn conclude(&self, baseline: &Saved) -> (Report, Result<(), Error>) {
        let mut by_resource: BTreeMap<String, Vec<Box<Explorer>>> = BTreeMap::new();
        for task in self.schedule.take_all() {
            by_resource.entry(task.resource).or_default().extend(task.explorer);
        }
        let learnt = by_resource
            .iter()
            .filter_map(|(resource, lanes)| Some((resource.clone(), lanes.iter().find_map(|it| it.learnt())?)));
        let saved = self.settings.learnt_file().map_or(Ok(()), |file| Learnt::add_to(&file, learnt.collect()));
        let coverage =
            by_resource.into_iter().filter(|(resource, _)| self.is_chosen(resource)).map(|(resource, explorers)| {
                let mut tally = explorers.iter().fold(Tally::default(), |all, explorer| all.plus(&explorer.tally));
                let obstacle = explorers.iter().find_map(|it| {
                    if let Stage::Discovering(state) = &it.stage {
                        Some(it.describe_obstacle(Some(state.search.obstacle()?), &self.catalogue))
                    } else {
                        None
                    }
                });
                tally.problem = tally.problem.or(obstacle);
                if explorers.iter().any(|it| matches!(&it.stage, Stage::Discovering(state) if state.has_created)) {
                    tally.count_case(false, true);
                }
                let code =
                    self.settings.code.as_ref().and_then(|code| CodeReached::of(&resource, code, &lock(&self.reached)));
                Coverage {
                    code,
                    ..Coverage::new(resource, &tally, explorers.first().map(|explorer| &explorer.knowledge))
                }
            });
        let mut report = Report::new(self.settings.seed, self.claims.take(), baseline, coverage.collect());
        report.leftovers = std::mem::take(&mut lock(&self.leftovers));
        let unused = lock(&self.why_no_traffic).take().filter(|_| !self.has_seen_traffic.load(Relaxed));
        report.stopped = lock(&self.health.reason_to_stop).take().or(unused);
        report.profile = self.settings.code.as_ref().map(|code| code.profile(&lock(&self.reached)));
        (report.seconds, report.interrupted) = (self.started.elapsed().as_secs_f64(), self.interrupts.received());
        (report, saved)
    }
}
