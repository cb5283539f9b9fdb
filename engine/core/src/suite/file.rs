//! Takes one test file through its runs and its clean-up.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Instant;

use planproof_engine::LiveState;
use planproof_lang::config::testing::TestFile;
use planproof_model::address::{Mode, ProviderConfig};
use planproof_model::schema::Block;
use planproof_model::sorted::{self, SortedMap};
use planproof_model::{Diagnostics, Text, Value};

use super::expected::Expected;
use super::job::{Done, Job, work};
use super::jobs::Jobs;
use super::order::{Node, Order};
use super::report::Event;
use super::stand_ins::StandIns;
use super::{FileReport, Messages, RunReport, Status, Suite};
use crate::leftovers::{Follower, save_with_providers};
use crate::render::Secrets;
use crate::{Harness, Outcome, State};

pub(super) struct FileRun<'a> {
    suite: &'a Suite,
    file: &'a TestFile,
    tell: &'a mut dyn FnMut(Event),
    jobs: Jobs<'a>,
    /// By state key.
    followers: HashMap<&'a Text, Follower>,
    /// Those that no run is using. There is more than one only after runs have overlapped.
    harnesses: Vec<Harness>,
    /// Each state, with the last run to apply to it.
    states: HashMap<&'a Text, (State, usize, Arc<Job>)>,
    /// By position.
    reports: SortedMap<usize, RunReport>,
    /// Whether each run has begun.
    begun: Vec<bool>,
    /// How many of the runs' events have been told. Each run has two, and they keep the order of the file.
    told: usize,
    messages: Messages,
}

/// A run that has been handed to a harness.
struct Attempt {
    position: usize,
    job: Arc<Job>,
    harness: Harness,
    messages: Messages,
    started: Instant,
}

type Ended = (Attempt, Option<Done>, Outcome);

impl Attempt {
    fn carry_out(self) -> Ended {
        let job = self.job.clone();
        let (done, outcome) = work(&self.harness, async move |run| job.execute(run).await);
        (self, done, outcome)
    }
}

impl<'a> FileRun<'a> {
    pub fn execute(suite: &'a Suite, file: &'a TestFile, tell: &'a mut dyn FnMut(Event)) -> FileReport {
        tell(Event::Starting);
        let (followers, harnesses, states, reports) = Default::default();
        let (jobs, begun, messages) =
            (Jobs::new(suite, file), vec![false; file.runs.len()], file.warnings.clone().into());
        let mut this =
            Self { suite, file, tell, jobs, followers, harnesses, states, reports, begun, told: 0, messages };
        match Order::of(file) {
            _ if file.runs.is_empty() || file.warnings.has_errors() || this.refuse_runs() => {}
            Ok(order) => this.walk(order),
            Err(cycle) => this.messages.add([cycle]),
        }
        this.finish()
    }

    fn objections(&self, position: usize) -> Diagnostics {
        let (run, subject) = &self.file.runs[position];
        subject.objections.iter().cloned().chain(Expected::validate(&run.expect_failures)).collect()
    }

    /// In a graph, a mistake in any run block keeps all from starting, and only those with one have a verdict.
    fn refuse_runs(&mut self) -> bool {
        for position in (0..self.file.runs.len()).filter(|_| self.file.dialect.rules().tests.form_a_graph) {
            let objections = self.objections(position);
            if objections.has_errors() {
                self.record(position, Status::Error, objections.into(), Instant::now());
                (self.tell)(Event::Ran(self.reports[&position].clone()));
            }
        }
        !self.reports.is_empty()
    }

    fn walk(&mut self, mut order: Order<'a>) {
        let (sender, receiver) = mpsc::channel::<thread::Result<Ended>>();
        thread::scope(|scope| {
            let mut under_way = 0;
            loop {
                let ready = (under_way < self.suite.run_parallelism).then(|| order.take_ready()).flatten();
                let ended = match ready {
                    None if under_way == 0 => return,
                    None => {
                        under_way -= 1;
                        let Ok(ended) = receiver.recv() else { return };
                        Some(ended.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                    }
                    Some((Node::Run(position), is_halted)) => match self.begin(position, is_halted) {
                        Some(attempt) if self.file.runs[position].0.parallel => {
                            let (sender, work) = (sender.clone(), std::panic::AssertUnwindSafe(|| attempt.carry_out()));
                            scope.spawn(move || sender.send(std::panic::catch_unwind(work)).is_ok());
                            under_way += 1;
                            None
                        }
                        Some(attempt) => Some(attempt.carry_out()),
                        None => {
                            order.end(Node::Run(position), true);
                            None
                        }
                    },
                    Some((part, is_halted)) => {
                        let is_halted = is_halted || (self.is_stopped(part)) || !self.settle(part);
                        order.end(part, is_halted);
                        None
                    }
                };
                if let Some(ended) = ended {
                    let position = ended.0.position;
                    order.end(Node::Run(position), self.conclude(ended) == Status::Error);
                }
                self.tell_of_runs();
            }
        });
    }

    /// A provider may reach out as it is configured.
    fn is_stopped(&self, part: Node<'_>) -> bool {
        matches!(part, Node::Provider(name) if self.file.providers[name].mock.is_none()) && (self.suite.should_stop)()
    }

    /// Evaluates one of the file's variables or providers, and returns whether it can be used.
    fn settle(&mut self, part: Node<'a>) -> bool {
        let harness = self.harness();
        let result = self.jobs.settle(part, &harness, &mut self.messages);
        self.harnesses.push(harness);
        result.map_err(|errors| self.messages.add_hiding(errors, &self.jobs.variables.secrets)).is_ok()
    }

    fn harness(&mut self) -> Harness {
        self.harnesses.pop().unwrap_or_else(|| self.suite.harness())
    }

    /// `None` if the run has ended before it came to its plan.
    fn begin(&mut self, position: usize, is_halted: bool) -> Option<Attempt> {
        let started = Instant::now();
        if is_halted || (self.suite.should_stop)() {
            self.record(position, Status::Skip, Messages::default(), started);
            return None;
        }
        self.begun[position] = true;
        self.tell_of_runs();
        let (mut harness, mut messages) = (self.harness(), Messages::from(self.objections(position)));
        let job = match messages.has_errors() {
            true => {
                self.jobs.note_refusal(position);
                Err(Diagnostics::new())
            }
            false => self.jobs.job(position, &harness, &mut messages),
        };
        match job {
            Ok(job) => {
                let state = self.states.get(&self.file.runs[position].0.state_key);
                harness.set_state(state.map(|(state, ..)| state.clone()).unwrap_or_default());
                if self.file.runs[position].0.applies {
                    let state = harness.session().live_state();
                    self.follow(position, state, &harness, &job);
                }
                return Some(Attempt { position, job: Arc::new(job), harness, messages, started });
            }
            Err(errors) => messages.add_hiding(errors, &self.jobs.variables.secrets),
        }
        self.harnesses.push(harness);
        self.record(position, Status::Error, messages, started);
        None
    }

    fn conclude(
        &mut self,
        (Attempt { position, job, harness, mut messages, started }, done, outcome): Ended,
    ) -> Status {
        let run = &self.file.runs[position].0;
        let state = done.as_ref().map_or(run.applies, |done| done.applied).then(|| outcome.state());
        self.states.extend(state.map(|state| (&run.state_key, (state.clone(), position, job))));
        if let Some((state, _, job)) = self.states.get(&run.state_key).filter(|_| run.applies).cloned() {
            self.follow(position, LiveState::new(state), &harness, &job);
        } else if run.applies {
            self.followers.remove(&run.state_key);
        }
        self.harnesses.push(harness);
        messages.add_from(&outcome);
        let (status, outputs, plan) =
            done.map_or((Status::Error, Default::default(), None), |it| (it.status, it.outputs, it.plan));
        self.jobs.variables.remember(run, outputs, state);
        self.record(position, status, messages, started).plan = plan;
        status
    }

    fn record(&mut self, position: usize, status: Status, messages: Messages, started: Instant) -> &mut RunReport {
        let name = self.file.runs[position].0.name.to_string();
        self.reports.entry(position).or_insert(RunReport {
            name,
            status,
            messages,
            plan: None,
            duration: started.elapsed(),
        })
    }

    fn tell_of_runs(&mut self) {
        while let Some((run, _)) = self.file.runs.get(self.told / 2) {
            let (is_first, position) = (self.told.is_multiple_of(2), self.told / 2);
            match self.reports.get(&position) {
                _ if is_first && self.begun[position] => (self.tell)(Event::Running(run.name.clone())),
                Some(report) if !is_first => (self.tell)(Event::Ran(report.clone())),
                Some(_) => {}
                None => return,
            }
            self.told += 1;
        }
    }

    fn finish(mut self) -> FileReport {
        let runs: Vec<RunReport> = std::mem::take(&mut self.reports).into_values().collect();
        let was_sound = !self.messages.has_errors() && runs.iter().all(|run| run.status != Status::Skip);
        if !self.file.runs.is_empty() {
            (self.tell)(Event::TearingDown);
        }
        let (left_behind, state_files) = self.clean_up();
        let is_clean = !self.messages.has_errors() && left_behind.is_empty();
        let is_whole = was_sound && (is_clean || !self.file.dialect.rules().tests.clean_up_counts);
        let status =
            runs.iter().map(|run| run.status).fold(if is_whole { Status::Pass } else { Status::Error }, Status::max);
        FileReport { name: self.file.name.clone(), status, runs, messages: self.messages, left_behind, state_files }
    }

    /// Destroys each state, the last applied first. Returns what is left, and the files that hold it.
    fn clean_up(&mut self) -> (Vec<String>, Vec<PathBuf>) {
        let mut states: Vec<_> = self.states.drain().map(|(_, state)| state).collect();
        sorted::sort_by_key(&mut states, |(_, position, _)| std::cmp::Reverse(*position));
        // The clean-up puts the blocks of each of those runs in force again.
        states.iter().for_each(|(_, position, _)| drop(self.jobs.file_overrides(*position)));
        let (mut left_behind, mut state_files, mut harness) = (Vec::new(), Vec::new(), self.harness());
        for (state, position, job) in states.into_iter().filter(|(state, ..)| managed(state).next().is_some()) {
            (self.tell)(Event::Destroying(self.file.runs[position].0.name.clone()));
            harness.set_state(state);
            let (stand_ins, live) = (job.stand_ins.clone(), harness.session().live_state());
            self.follow(position, live, &harness, &job);
            let (_, outcome) = work(&harness, async move |run| job.destroy(run).await.is_ok());
            self.messages.add_from(&outcome);
            left_behind.extend(managed(outcome.state()));
            state_files.extend(self.save_what_is_left(&harness, &outcome, &stand_ins));
            self.followers.remove(&self.file.runs[position].0.state_key);
        }
        (left_behind, state_files)
    }

    /// Tells the rescue where the state of a run is from now on.
    fn follow(&mut self, position: usize, state: LiveState, harness: &Harness, job: &Job) {
        let Some(rescue) = &self.suite.rescue else { return };
        let follower = self.followers.entry(&self.file.runs[position].0.state_key).or_insert_with(|| rescue.follower());
        let stand_ins = job.stand_ins.clone();
        follower.follow(move || real_part(state.get(), &stand_ins), settings(harness, &job.stand_ins));
    }

    fn save_what_is_left(
        &mut self,
        harness: &Harness,
        outcome: &Outcome,
        stand_ins: &Arc<StandIns>,
    ) -> Option<PathBuf> {
        let state = real_part(outcome.state().clone(), stand_ins);
        if state.is_empty() {
            return None;
        }
        let mut secrets = Secrets::default();
        self.jobs.variables.secrets.iter().for_each(|secret| secrets.add(secret));
        outcome.gather_secrets(&mut secrets);
        let parent = self.suite.folder.join(&self.suite.data_folder);
        let saved = save_with_providers(state, settings(harness, stand_ins), &secrets, Some(&parent));
        saved.map_err(|error| self.messages.add([error])).ok()
    }
}

/// The real provider must never be sent an id that a mock made up.
fn real_part(mut state: State, stand_ins: &StandIns) -> State {
    state.retain(|address| !stand_ins.covers(address));
    state
}

fn settings(
    harness: &Harness,
    stand_ins: &Arc<StandIns>,
) -> impl Fn(&ProviderConfig) -> Option<(Block, Value)> + Send + use<> {
    let (settings, stand_ins) = (harness.session().provider_settings(), stand_ins.clone());
    move |address| settings(stand_ins.supplied(address).map_or(address, |supplied| &supplied.address))
}

fn managed(state: &State) -> impl Iterator<Item = String> {
    state.addresses().filter(|address| address.resource.mode == Mode::Managed).map(ToString::to_string)
}
