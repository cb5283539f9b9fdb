//! What all the work of one walk shares: its values, its report, and the plan in the making.

mod changes;
mod conditions;
mod leases;

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use atomic_refcell::AtomicRefCell;
pub(crate) use conditions::Rule;
pub use conditions::message_text;
use planproof_lang::{Expr, Scope, evaluate};
use planproof_model::address::{AbsInstance, AbsResource, ModuleInstance};
use planproof_model::convert::convert;
use planproof_model::provider::{ClientCapabilities, Deferred};
use planproof_model::sorted::{SortedMap, SortedSet};
use planproof_model::{Diagnostic, Diagnostics, Severity, Text, Type, Value};

use crate::checks::CheckResult;
use crate::engine::Engine;
use crate::graph::{Graph, NodeId};
use crate::options::{PlanMode, PlanOptions};
use crate::plan::{Change, DeferredChange, Invocation, OutputChange, Plan};
use crate::report::Report;
use crate::state::{Dependencies, DependencyGraph, Output};
use crate::tasks::{Failed, Outcome, Targets, TaskId, Tasks};
use crate::values::{ANYTHING, FrameId, Phase, Site, Store};

pub(crate) struct Walk<'a> {
    pub engine: &'a Engine,
    pub graph: &'a Graph,
    pub tasks: &'a Tasks,
    pub store: &'a Store,
    pub options: &'a PlanOptions,
    pub brief: Brief<'a>,
    pub report: &'a AtomicRefCell<Report>,
    pub draft: AtomicRefCell<Draft>,
    pub checks: AtomicRefCell<SortedMap<String, CheckResult>>,
    leases: leases::Leases,
    pub instance_count: AtomicUsize,
}

/// What only some phases have.
#[derive(Default)]
pub(crate) struct Brief<'a> {
    /// By task: whether it replaces by creating first. Empty if none does.
    pub create_before_destroy: &'a [bool],
    pub dependencies: Option<&'a Arc<DependencyGraph>>,
    pub targets: Targets,
    pub replace: Vec<AbsInstance>,
    /// Where each moved instance came from.
    pub moved: Option<&'a SortedMap<AbsInstance, AbsInstance>>,
    /// The root outputs before the plan.
    pub outputs: SortedMap<Text, Output>,
    /// The plan only brings the state up to date for a destroy plan.
    pub before_destroy: bool,
    /// The instance and id that the import command names.
    pub import: Option<(&'a AbsInstance, &'a str)>,
    /// The plan that is being applied.
    pub plan: Option<&'a Plan>,
    /// By position in that plan: the key that a replaced object is kept under until it is deleted.
    pub deposed_keys: SortedMap<usize, Text>,
    /// Resources whose instances that plan could not tell, and the apply must not either.
    pub unexpanded: SortedSet<AbsResource>,
}

/// A plan in the making.
#[derive(Default)]
pub(crate) struct Draft {
    pub changes: changes::Changes,
    pub drift: Vec<Change>,
    pub outputs: SortedMap<Text, OutputChange>,
    pub inner_outputs: SortedMap<(ModuleInstance, NodeId), Value>,
    pub opened: SortedSet<AbsInstance>,
    pub deferred: Vec<DeferredChange>,
    pub invocations: Vec<Invocation>,
    pub deferred_invocations: Vec<(Deferred, Invocation)>,
    /// Tasks with a deferred instance of their own.
    pub deferring: SortedSet<TaskId>,
    /// Tasks that wait for one of those, directly or not.
    pub held_back: SortedSet<TaskId>,
    /// Tasks that have planned a change to a managed resource.
    pub pending: SortedSet<TaskId>,
    /// Calls whose instances are not known, each with the module instance that it is in.
    pub unknown_calls: Vec<(ModuleInstance, Text)>,
    /// By node: the instances that were in the state when the walk began.
    pub stored: SortedMap<NodeId, Vec<AbsInstance>>,
    /// By node: what references see during an apply, in place of what the state has.
    pub anticipated: SortedMap<NodeId, Vec<(AbsInstance, Option<Value>)>>,
}

impl<'a> Walk<'a> {
    pub fn new(
        engine: &'a Engine,
        store: &'a Store,
        tasks: &'a Tasks,
        options: &'a PlanOptions,
        brief: Brief<'a>,
        report: &'a AtomicRefCell<Report>,
    ) -> Self {
        let (draft, checks, leases, instance_count) = Default::default();
        let graph = &store.graph;
        Self { engine, graph, tasks, store, options, brief, report, draft, checks, leases, instance_count }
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

    /// Where a declared instance's expressions are evaluated.
    pub(crate) fn site_of(&self, node: NodeId, address: &AbsInstance) -> Site {
        let Some(frame) = self.store.frame_at(&address.module) else { return Site::default() };
        match self.store.expansion(frame, node) {
            Some(expansion) => expansion.site(frame, &address.key),
            None => Site { frame, key: address.key.to_value(), each_value: Some(ANYTHING), own: None },
        }
    }

    /// A name with its module instance's address in front.
    pub(crate) fn qualified(&self, frame: FrameId, name: std::fmt::Arguments) -> String {
        let module = &self.store.frame(frame).address;
        if module.is_empty() { name.to_string() } else { format!("{module}.{name}") }
    }
}

/// Converts the value of a meta-argument.
pub(crate) fn typed(value: &Value, ty: &Type) -> Result<Value, Diagnostic> {
    convert(value, ty)
        .map_err(|why| Diagnostic::error("Incorrect value type", format!("Invalid expression value: {why}.")))
}

pub(crate) fn no_configuration(address: &dyn std::fmt::Display) -> Diagnostic {
    let detail = format!(
        "Terraform attempted to process a resource at {address} that has no configuration. This is a bug in Terraform; \
         please report it!"
    );
    Diagnostic::error("Resource has no configuration", detail)
}
