//! What a harness keeps between steps, and how a step gets to the worker and back.

use std::sync::{Arc, Mutex, Weak};

use planproof_engine::{Engine, LiveState, State};
use planproof_model::address::ProviderConfig;
use planproof_model::schema::Block;
use planproof_model::sorted::SortedMap;
use planproof_model::{Diagnostic, Text, Value};

use super::calls::Pool;
use super::failure::Failure;
use super::lock::lock;
use super::outcome::{Outcome, Owner};
use super::record::{Planned, Record};
use super::run::{History, Run, Stopped};
use super::settings::Settings;
use super::worker::Worker;
use crate::leftovers::Follower;

#[derive(Clone, Default)]
pub(super) struct Workspace {
    pub state: LiveState,
    pub history: Arc<Mutex<History>>,
}

pub(crate) struct Session {
    this: Weak<Mutex<Self>>,
    pub(super) settings: Arc<Settings>,
    pub(super) workspaces: SortedMap<Text, Workspace>,
    pub(super) selected: Text,
    /// Made for the first step, since setting up changes it many times.
    pool: Option<Arc<Pool>>,
    worker: Option<Worker>,
    /// Follows the state of each step.
    pub(crate) follower: Option<Follower>,
}

impl Session {
    pub fn new() -> Arc<Mutex<Self>> {
        Arc::new_cyclic(|this| {
            let (settings, workspaces, selected) = (Arc::default(), SortedMap::new(), Text::new_static("default"));
            Mutex::new(Self {
                this: this.clone(),
                settings,
                workspaces,
                selected,
                pool: None,
                worker: None,
                follower: None,
            })
        })
    }

    pub(super) fn configure(&mut self, change: impl FnOnce(&mut Settings)) {
        change(Arc::make_mut(&mut self.settings));
        let _runtime = self.worker.as_ref().map(Worker::enter);
        self.pool = self.pool.take().map(|previous| new_pool(&self.settings, Some(&previous)));
    }

    pub(super) fn workspace(&mut self) -> &mut Workspace {
        self.workspaces.entry(self.selected.clone()).or_default()
    }

    pub(super) fn edit_state<T>(&mut self, edit: impl FnOnce(&mut State) -> T) -> T {
        let workspace = self.workspace();
        lock(&workspace.history).edited = true;
        edit(&mut workspace.state.lock())
    }

    pub(super) fn replace_state(&mut self, state: State) {
        let history = self.workspace().history.clone();
        let old = self.edit_state(|current| std::mem::replace(current, state.clone()));
        lock(&history).ownership.state_replaced(&old, &state);
    }

    pub(super) fn restart_providers(&mut self) {
        let _runtime = self.worker.as_ref().map(Worker::enter);
        self.pool.iter().for_each(|pool| pool.restart());
    }

    /// Runs a step on the worker. It fails if its record has any error.
    pub fn run<T: Send + 'static>(
        &mut self,
        step: impl AsyncFnOnce(&mut Run) -> Result<T, Stopped> + Send + 'static,
    ) -> Result<(T, Outcome), Failure> {
        match self.attempt(step) {
            (Some(value), outcome) if !outcome.diagnostics().has_errors() => Ok((value, outcome)),
            (_, outcome) => Err(Failure::new(outcome)),
        }
    }

    /// Runs a step on the worker. It has a value unless it stopped.
    pub fn attempt<T: Send + 'static>(
        &mut self,
        step: impl AsyncFnOnce(&mut Run) -> Result<T, Stopped> + Send + 'static,
    ) -> (Option<T>, Outcome) {
        let mut run = self.prepare();
        let monitor = run.pool.monitor.clone();
        let job = async move || (step(&mut run).await, run.record);
        let limit = self.settings.timeout;
        let finished = self.worker().and_then(|worker| worker.run(job, || monitor.patrol(limit)));
        let (result, mut record) = finished.unwrap_or_else(|error| (Err(Stopped), self.abandon(error)));
        let marked = std::mem::replace(&mut record.trace, monitor.take_trace()).marked;
        record.trace.marked = marked;
        if self.settings.every_warning {
            let dropped = record.trace.warnings_beyond(&record.diagnostics);
            record.diagnostics.extend(dropped);
        }
        (result.ok(), self.conclude(record))
    }

    pub(super) fn conclude(&mut self, mut record: Record) -> Outcome {
        record.state = self.workspace().state.get();
        Outcome::new(record, Some(self.this.clone()))
    }

    fn prepare(&mut self) -> Run {
        let (settings, pool) = (self.settings.clone(), self.pool().clone());
        let mut engine = Engine::sharing(pool.clone());
        (engine.seed, engine.parallelism) = (settings.seed, settings.parallelism);
        (engine.strict_legacy, engine.allow_deferral) = (settings.strict_legacy, settings.allow_deferral);
        (engine.clock, engine.random) = (settings.clock.clone(), settings.random.clone());
        (engine.workspace, engine.close_after_failure) = (self.selected.clone(), settings.close_after_failure);
        engine.run_provisioners = settings.run_provisioners;
        let Workspace { state, history } = self.workspace().clone();
        if let Some(follower) = self.follower.take() {
            let state = state.clone();
            follower.follow(move || state.get(), self.provider_settings());
            self.follower = Some(follower);
        }
        Run { engine, pool, settings, state, history, record: Record::default() }
    }

    fn pool(&mut self) -> &Arc<Pool> {
        self.pool.get_or_insert_with(|| new_pool(&self.settings, None))
    }

    /// Gives a provider's schema and last configuration, also on another thread while a step runs.
    pub fn provider_settings(&mut self) -> impl Fn(&ProviderConfig) -> Option<(Block, Value)> + Send + use<> {
        let pool = Arc::downgrade(self.pool());
        move |address| pool.upgrade()?.guard(address)?.last_configuration()
    }

    /// The selected workspace's state, which steps write to as they go.
    pub fn live_state(&mut self) -> LiveState {
        self.workspace().state.clone()
    }

    fn worker(&mut self) -> Result<&Worker, Diagnostic> {
        let worker = self.worker.take().map_or_else(|| Worker::hire(self.settings.paused_time), Ok);
        Ok(self.worker.insert(worker.map_err(|why| Diagnostic::error("Failed to start a thread", format!("{why}.")))?))
    }

    /// Leaves a stuck thread behind, with its providers and its own copy of the state.
    fn abandon(&mut self, error: Diagnostic) -> Record {
        (self.worker, self.pool) = (None, None);
        let workspace = self.workspace();
        let so_far = workspace.state.get();
        workspace.state = LiveState::new(so_far);
        Record { diagnostics: error.into(), ..Record::default() }
    }
}

impl Owner for Mutex<Session> {
    fn apply_saved(&self, planned: Arc<Planned>, secrets: Vec<Value>) -> Outcome {
        let step = async move |run: &mut Run| {
            run.record.trace.marked = secrets;
            run.apply_saved(planned).await
        };
        lock(self).attempt(step).1
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.follower = None;
        if let Some(worker) = self.worker.take() {
            let runtime = worker.enter();
            self.pool = None;
            drop(runtime);
            worker.dismiss();
        }
    }
}

fn new_pool(settings: &Settings, previous: Option<&Pool>) -> Arc<Pool> {
    Arc::new(Pool::new(settings.factories.clone(), settings.policy, settings.random.clone(), previous))
}
