//! One pass over a graph of tasks, and what each kind of task does in each phase.

mod actions;
mod blocks;
mod changes;
mod conditions;
mod ephemeral;
mod expansion;
mod imports;
mod named;
mod provider;
mod validation;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashSet};
use std::pin::pin;

pub(super) use conditions::Rule;
pub(super) use expansion::typed;
use futures_util::future;
pub(super) use imports::no_configuration;
use planproof_lang::{Expr, Scope, evaluate};
use planproof_model::address::{AbsInstance, Mode, ModuleInstance};
use planproof_model::provider::{ClientCapabilities, Deferred};
use planproof_model::{Diagnostic, Diagnostics, Severity, Text, Value};

use super::graph::{Graph, Kind, NodeId};
use super::tasks::{Failed, Outcome, Targets, Task, TaskId, Tasks};
use super::values::{Phase, Site, Store};
use super::{CheckResult, Engine, PlanMode, PlanOptions, Report};
use crate::plan::{Change, DeferredChange, Invocation, OutputChange, Plan};
use crate::state::{Dependencies, Output};

pub(super) struct Walk<'a> {
    pub engine: &'a Engine,
    pub graph: &'a Graph,
    pub tasks: &'a Tasks,
    pub store: &'a Store,
    pub options: &'a PlanOptions,
    pub brief: Brief<'a>,
    pub report: &'a RefCell<Report>,
    pub draft: RefCell<Draft>,
    checks: RefCell<BTreeMap<String, CheckResult>>,
    leases: ephemeral::Leases,
    instance_count: Cell<usize>,
}

/// What only some phases have.
#[derive(Default)]
pub(super) struct Brief<'a> {
    /// By task: whether it replaces by creating first. Empty if none does.
    pub create_before_destroy: &'a [bool],
    pub dependencies: Option<&'a std::sync::Arc<crate::state::DependencyGraph>>,
    pub targets: Targets,
    pub replace: Vec<AbsInstance>,
    /// Where each moved instance came from.
    pub moved: Option<&'a BTreeMap<AbsInstance, AbsInstance>>,
    /// The root outputs before the plan.
    pub outputs: BTreeMap<Text, Output>,
    /// The plan only brings the state up to date for a destroy plan.
    pub before_destroy: bool,
    /// The instance and id that the import command names.
    pub import: Option<(&'a AbsInstance, &'a str)>,
    /// The plan that is being applied.
    pub plan: Option<&'a Plan>,
}

/// A plan in the making.
#[derive(Default)]
pub(super) struct Draft {
    pub changes: changes::Changes,
    pub drift: Vec<Change>,
    pub outputs: BTreeMap<Text, OutputChange>,
    pub deferred: Vec<DeferredChange>,
    pub invocations: Vec<Invocation>,
    pub deferred_invocations: Vec<(Deferred, Invocation)>,
    /// Tasks with a deferred instance of their own.
    pub deferring: HashSet<TaskId>,
    /// Tasks that wait for one of those, directly or not.
    pub held_back: HashSet<TaskId>,
    /// Tasks that have planned a change to a managed resource.
    pub pending: HashSet<TaskId>,
    /// Calls whose instances are not known, each with the module instance that it is in.
    pub unknown_calls: Vec<(ModuleInstance, Text)>,
    /// By node: the instances that were in the state when the walk began.
    pub stored: BTreeMap<NodeId, Vec<AbsInstance>>,
    /// By node: what references see during an apply, in place of what the state has.
    anticipated: BTreeMap<NodeId, Vec<(AbsInstance, Option<Value>)>>,
}

/// One instance's share of a block's task.
pub(super) enum Part {
    Declared {
        address: AbsInstance,
        site: Site,
        /// The id or identity to import it by.
        import: Option<Value>,
        /// A data source depends on changes that are yet to be made.
        must_wait: bool,
    },
    /// A stored instance that the block no longer declares.
    Orphan(AbsInstance),
}

impl<'a> Walk<'a> {
    pub fn new(
        engine: &'a Engine,
        store: &'a Store,
        tasks: &'a Tasks,
        options: &'a PlanOptions,
        brief: Brief<'a>,
        report: &'a RefCell<Report>,
    ) -> Self {
        let (draft, checks, leases, instance_count) = Default::default();
        let graph = &store.graph;
        Self { engine, graph, tasks, store, options, brief, report, draft, checks, leases, instance_count }
    }

    pub async fn run(self) -> Draft {
        match self.phase() {
            Phase::Plan | Phase::Import => self.index_stored_instances(),
            Phase::Apply => self.index_anticipated(),
            _ => {}
        }
        {
            let work =
                pin!(self.tasks.run(self.engine.seed, self.engine.parallelism, |task, part| self.perform(task, part)));
            if self.graph.blocks().any(|(_, block)| block.mode() == Mode::Ephemeral) {
                future::select(Box::pin(self.keep_leases_alive()), work).await;
            } else {
                work.await;
            }
        }
        if self.engine.close_after_failure {
            Box::pin(self.close_all()).await;
        }
        self.store.connections.end_phase().await;
        self.report.borrow_mut().checks = self.checks.into_inner().into_values().collect();
        self.draft.into_inner()
    }

    /// The larger futures are boxed so that the many small tasks do not pay for their size.
    async fn perform(&self, task: TaskId, part: Option<Part>) -> Outcome<Vec<Part>> {
        if let Some(part) = part {
            return Box::pin(self.instance(task, part)).await.map(|()| Vec::new());
        }
        self.inherit_deferral(task);
        match self.tasks.get(task) {
            Task::Join | Task::Barrier => {}
            Task::Node(node) => return self.node(*node).await,
            Task::Provider(address) => Box::pin(self.provider(task, address, None)).await?,
            Task::Retire(stored) => Box::pin(self.retire(task, stored)).await?,
            Task::Close(node) => Box::pin(self.close(*node)).await?,
            Task::PlanInvocation(node, address) => Box::pin(self.plan_invocations(*node, address)).await?,
            Task::Make(change) => Box::pin(self.make(task, *change)).await?,
            Task::Remove(change, deposed) => Box::pin(self.remove(*change, deposed.as_ref())).await?,
            Task::Invoke(invocations) => Box::pin(self.invoke_all(invocations)).await?,
        }
        Ok(Vec::new())
    }

    async fn node(&self, id: NodeId) -> Outcome<Vec<Part>> {
        let node = &self.graph.nodes[id];
        if matches!(node.kind, Kind::Provider(_)) && !self.tasks.is_needed(self.graph, id) {
            return Ok(Vec::new());
        }
        let is_sound = if node.problems.is_empty() { Ok(()) } else { self.say(node.problems.clone()) };
        if let (Kind::Block(block), Phase::Validate) = (&node.kind, self.phase()) {
            return Box::pin(self.validate_block(id, block, is_sound)).await.map(|()| Vec::new());
        }
        is_sound?;
        match &node.kind {
            Kind::Variable(input) => Box::pin(self.variable(id, input)).await?,
            Kind::Validation(variable) => Box::pin(self.validate_variable(*variable)).await?,
            Kind::Local(_, local) => Box::pin(self.local(id, local)).await?,
            Kind::Output(name, output) => Box::pin(self.output(id, name, output)).await?,
            Kind::Call(child, call) => Box::pin(self.call(id, *child, call)).await?,
            Kind::CallDone(_) => {}
            Kind::Provider(provider) => Box::pin(self.provider(id, &provider.address, provider.block.as_ref())).await?,
            Kind::Block(block) => return Box::pin(self.block(id, block)).await,
            Kind::Trigger(trigger) => Box::pin(self.plan_trigger(id, trigger)).await?,
            Kind::Check(name, check) => Box::pin(self.check_block(id, name, check)).await?,
        }
        Ok(Vec::new())
    }

    fn inherit_deferral(&self, task: TaskId) {
        let mut draft = self.draft.borrow_mut();
        let is_deferred = |other: TaskId| draft.deferring.contains(&other) || draft.held_back.contains(&other);
        if !draft.deferring.is_empty() && self.tasks.prerequisites(task).any(is_deferred) {
            draft.held_back.insert(task);
        }
    }

    pub fn is_held_back(&self, task: TaskId) -> bool {
        let draft = self.draft.borrow();
        !draft.held_back.is_empty() && draft.held_back.contains(&task)
    }

    pub fn phase(&self) -> Phase {
        self.store.phase
    }

    /// Whether stored objects are brought up to date and nothing is planned.
    pub fn plans_nothing(&self) -> bool {
        self.options.mode == PlanMode::RefreshOnly || self.phase() == Phase::Import
    }

    /// A failed condition does not stand in the way of a refresh or a destroy.
    pub fn condition_severity(&self) -> Severity {
        let lenient = !self.phase().is_applying() && (self.plans_nothing() || self.brief.before_destroy);
        if lenient { Severity::Warning } else { Severity::Error }
    }

    pub fn client(&self) -> ClientCapabilities {
        let may_defer = self.engine.allow_deferral && self.phase() != Phase::Import;
        ClientCapabilities::default().deferral_allowed(may_defer).write_only_allowed(true)
    }

    pub fn creates_before_destroying(&self, task: TaskId) -> bool {
        self.brief.create_before_destroy.get(task).is_some_and(|flag| *flag)
    }

    pub fn dependencies(&self, node: NodeId) -> Dependencies {
        self.brief.dependencies.map(|graph| Dependencies::of(graph, node as u32)).unwrap_or_default()
    }

    /// Reports diagnostics, and fails if any is an error.
    pub fn say(&self, diagnostics: impl Into<Diagnostics>) -> Outcome {
        let diagnostics = diagnostics.into();
        if diagnostics.is_empty() {
            return Ok(());
        }
        let failed = diagnostics.has_errors();
        self.report.borrow_mut().diagnostics.extend(diagnostics);
        if failed { Err(Failed) } else { Ok(()) }
    }

    pub fn fail(&self, error: Diagnostic) -> Failed {
        self.report.borrow_mut().diagnostics.push(error);
        Failed
    }

    pub fn take<T>(&self, result: Result<T, impl Into<Diagnostics>>) -> Outcome<T> {
        result.map_err(|errors| {
            self.report.borrow_mut().diagnostics.extend(errors.into());
            Failed
        })
    }

    pub async fn with_scope<T>(&self, site: &Site, work: impl Fn(&dyn Scope) -> Result<T, Diagnostics>) -> Outcome<T> {
        let result = self.store.evaluate(self.engine, site, None, work).await;
        self.take(result)
    }

    pub async fn value(&self, site: &Site, expr: &Expr) -> Outcome<Value> {
        self.with_scope(site, |scope| evaluate(expr, scope)).await
    }

    /// A value as a provider gets it. What was marked in it is remembered, to be hidden in reports.
    pub fn unmark(&self, value: &Value) -> Value {
        if !value.deep_marks().is_empty() {
            self.report.borrow_mut().secrets.push(value.clone());
        }
        value.unmarked_deep()
    }
}
