//! The commands: each builds its tasks, walks them, and reports.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use planproof_lang::config::parse_instance;
use planproof_lang::{Expr, Reference, evaluate};
use planproof_model::address::{AbsInstance, AbsResource, Mode};
use planproof_model::provider::Deferred;
use planproof_model::{Diagnostic, Diagnostics, Value};

use super::connections::Connections;
use super::drift::is_unchanged;
use super::graph::{Available, Graph, ROOT};
use super::moves::Moves;
use super::tasks::{Applying, Planned, Planning, Targets, TaskId, Tasks};
use super::values::{FunctionResults, Phase, Site, Store, Values};
use super::walk::{Brief, Draft, Walk};
use super::{Engine, PlanMode, PlanOptions, Program, Report};
use crate::plan::{Action, OutputChange, Plan};
use crate::state::{LiveState, State};

/// What a plan works out for its apply alone.
pub(crate) struct Handover {
    graph: Arc<Graph>,
    pub(super) applying: Applying,
    functions: FunctionResults,
    deferring: HashSet<TaskId>,
    /// Resources whose instances the plan could not tell, and the apply must not either.
    pub(super) unexpanded: BTreeSet<AbsResource>,
}

/// One command under way.
struct Run<'a> {
    engine: &'a Engine,
    program: &'a Arc<Program>,
    graph: Arc<Graph>,
    connections: Connections,
    report: &'a RefCell<Report>,
}

/// An error ends the command. It is empty if the report has it already.
type Stop = Diagnostics;

impl Engine {
    /// Checks a configuration without a state.
    pub async fn validate(&self, program: &Arc<Program>) -> Report {
        self.run(program, async |run| run.validate().await).await.1
    }

    /// Validates, refreshes and plans. There is a plan unless the report has errors.
    pub async fn plan(
        &self,
        program: &Arc<Program>,
        state: &State,
        mut options: PlanOptions,
    ) -> (Option<Plan>, Report) {
        if !options.invoke.is_empty() {
            options.mode = PlanMode::RefreshOnly;
        }
        self.run(program, async |run| {
            run.validate().await?;
            run.plan(state, options).await
        })
        .await
    }

    /// Sets `state` to the plan's prior state, and changes it operation by operation.
    pub async fn apply(&self, plan: &Plan, state: &LiveState) -> Report {
        self.run(&plan.program, async |run| run.apply(plan, state).await).await.1
    }

    /// As `terraform import`. Of the options, only the variables count.
    pub async fn import(
        &self,
        program: &Arc<Program>,
        state: &LiveState,
        address: &AbsInstance,
        id: &str,
        options: PlanOptions,
    ) -> Report {
        self.run(program, async |run| run.import(state, address, id, &options).await).await.1
    }

    /// As `terraform query`.
    pub async fn query(&self, program: &Arc<Program>, state: &State, options: PlanOptions) -> Report {
        let options = PlanOptions { skip_refresh: true, ..options };
        self.run(program, async |run| run.query(state, &options).await).await.1
    }

    /// Evaluates an expression in the root module. `extra` is asked first about each reference.
    pub async fn evaluate(
        &self,
        values: &Values,
        expr: &Expr,
        extra: &dyn Fn(&Reference) -> Option<Value>,
    ) -> Result<Value, Diagnostics> {
        let Some(store) = &values.0 else {
            return Err(
                Diagnostic::error("Nothing to evaluate against", "The run ended before it planned anything.").into()
            );
        };
        let mut problems = Diagnostics::new();
        for reference in expr.references()?.iter().filter(|reference| extra(reference).is_none()) {
            store.graph.look_up(ROOT, reference, &Available::default(), &mut problems);
        }
        if problems.has_errors() {
            return Err(problems);
        }
        store.evaluate(self, &Site::default(), Some(extra), |scope| evaluate(expr, scope)).await
    }

    async fn run<T>(
        &self,
        program: &Arc<Program>,
        command: impl AsyncFnOnce(&Run) -> Result<T, Stop>,
    ) -> (Option<T>, Report) {
        let (report, connections) = (RefCell::default(), Connections::default());
        let result = match program.graph(self, &connections).await {
            Ok(graph) => Box::pin(command(&Run { engine: self, program, graph, connections, report: &report })).await,
            Err(errors) => Err(errors),
        };
        let mut report: Report = report.into_inner();
        let result = result.map_err(|errors| report.diagnostics.extend(errors)).ok();
        if report.diagnostics.len() > 1 {
            // Validation and each instance's plan repeat a provider's warnings about a block.
            let mut seen = HashSet::new();
            let place = |it: &Diagnostic| it.span.as_ref().map(|span| (span.file().name().to_owned(), span.range()));
            report
                .diagnostics
                .retain(|it| it.is_error() || seen.insert((it.summary.clone(), it.detail.clone(), place(it))));
        }
        (result, report)
    }
}

impl Run<'_> {
    fn store(&self, phase: Phase, state: LiveState) -> Store {
        Store::new(self.program, &self.graph, phase, state, self.connections.clone(), (self.engine.clock)())
    }

    fn walk<'w>(&'w self, store: &'w Store, tasks: &'w Tasks, options: &'w PlanOptions, brief: Brief<'w>) -> Walk<'w> {
        Walk::new(self.engine, store, tasks, options, brief, self.report)
    }

    /// Keeps a walk's values, and stops if anything has gone wrong.
    fn finish(&self, store: Store) -> Result<(), Stop> {
        let mut report = self.report.borrow_mut();
        report.values = Values(Some(Box::new(store)));
        if report.diagnostics.has_errors() { Err(Stop::new()) } else { Ok(()) }
    }

    fn warn(&self, warning: Option<Diagnostic>) {
        self.report.borrow_mut().diagnostics.extend(warning);
    }

    async fn validate(&self) -> Result<(), Stop> {
        let (store, tasks) =
            (self.store(Phase::Validate, LiveState::default()), Tasks::for_configuration(&self.graph)?);
        self.walk(&store, &tasks, &PlanOptions::default(), Brief::default()).run().await;
        self.finish(store)
    }

    async fn plan(&self, stored: &State, options: PlanOptions) -> Result<Plan, Stop> {
        if options.mode != PlanMode::Normal && !options.replace.is_empty() {
            let detail =
                "Forcing resource instance replacement (with -replace=...) is allowed only in normal planning mode.";
            return Err(Diagnostic::error("Unsupported plan mode", detail).into());
        }
        if options.mode == PlanMode::RefreshOnly && options.skip_refresh && options.invoke.is_empty() {
            let detail = "It doesn't make sense to use -refresh-only at the same time as -refresh=false.";
            return Err(Diagnostic::error("Incompatible refresh options", detail).into());
        }
        let targets = Targets::parse(&options.targets)?;
        let (destroying, mut state) = (options.mode == PlanMode::Destroy, stored.clone());
        if destroying && !options.skip_refresh && !(state.instances.is_empty() && state.outputs.is_empty()) {
            let said = self.report.borrow().diagnostics.len();
            let refresh = PlanOptions { mode: PlanMode::Normal, ..options.clone() };
            state = Box::pin(self.draft(state, &refresh, &targets, true)).await?.state;
            // What the refresh would have planned is of no interest.
            let mut report = self.report.borrow_mut();
            report.diagnostics.truncate(said);
            report.tolerated.clear();
        }
        let Drafted { draft, state, functions, timestamp } = self.draft(state, &options, &targets, false).await?;
        let Draft {
            changes, mut drift, outputs, mut deferred, mut invocations, deferred_invocations, deferring, ..
        } = draft;
        let changes: Vec<_> = changes.into_values().collect();
        let refreshing = options.mode == PlanMode::RefreshOnly;
        let is_unchanged = (refreshing || !drift.is_empty()) && is_unchanged(&drift, stored, &state);
        if is_unchanged {
            drift.clear();
        }
        let is_idle_refresh = refreshing && is_unchanged && stored.outputs == state.outputs && invocations.is_empty();
        drift.sort_by(|a, b| a.address.cmp(&b.address));
        deferred.sort_by(|a, b| a.change.address.cmp(&b.change.address));
        invocations.sort_by_cached_key(|it| {
            (it.trigger.as_ref().map(|by| (by.resource.clone(), by.block_index, by.action_index)), it.address.clone())
        });
        self.warn(forgetting(changes.iter().filter(|it| it.action == Action::Forget).map(|it| &it.address)));

        let planned =
            Planned { changes: &changes, invocations: &invocations, state: &state, targets: &targets, destroying };
        let applying = Tasks::for_apply(&self.graph, &planned)?;
        let unexpanded = deferred.iter().filter(|it| it.reason == Deferred::InstanceCountUnknown);
        let unexpanded = unexpanded.map(|it| it.change.address.containing()).collect();
        let deferring = deferring.into_iter().filter(|task| *task < self.graph.nodes.len()).collect();
        let handover = Handover { graph: self.graph.clone(), applying, functions, deferring, unexpanded };
        Ok(Plan {
            changes,
            drift,
            outputs,
            deferred,
            invocations,
            deferred_invocations,
            checks: self.report.borrow().checks.clone(),
            prior_state: state,
            program: self.program.clone(),
            options,
            timestamp,
            is_idle_refresh,
            handover: Arc::new(handover),
        })
    }

    /// Moves, refreshes and plans, in one walk.
    async fn draft(
        &self,
        mut state: State,
        options: &PlanOptions,
        targets: &Targets,
        before_destroy: bool,
    ) -> Result<Drafted, Stop> {
        let instances = |texts: &[String]| texts.iter().map(|text| parse_instance(text)).collect::<Result<Vec<_>, _>>();
        let (replace, invoke) = (instances(&options.replace)?, instances(&options.invoke)?);
        if let Some(address) = replace.iter().find(|address| address.resource.mode != Mode::Managed) {
            let summary = format!("Invalid force-replace address {:?}", address.to_string());
            return Err(
                Diagnostic::error(summary, "Only managed resources can be used with the -replace=... option.").into()
            );
        }
        let moves = Moves::apply(&self.program.config, &self.graph, &self.connections, &mut state).await?;
        moves.check_targets(targets)?;
        let destroying = options.mode == PlanMode::Destroy;
        let Planning { tasks, create_before_destroy, dependencies } = if destroying {
            let tasks = Tasks::for_destroy_plan(&self.graph, &state, targets)?;
            Planning { tasks, create_before_destroy: Vec::new(), dependencies: self.graph.plan_dependencies.clone() }
        } else {
            Tasks::for_plan(&self.graph, &state, targets, &invoke)?
        };

        let outputs = state.outputs.clone();
        let store = self.store(if destroying { Phase::PlanDestroy } else { Phase::Plan }, LiveState::new(state));
        let brief = Brief {
            create_before_destroy: &create_before_destroy,
            dependencies: Some(&dependencies),
            targets: targets.clone(),
            replace,
            moved: Some(&moves.previous),
            outputs: outputs.clone(),
            before_destroy,
            ..Brief::default()
        };
        let said = self.report.borrow().diagnostics.len();
        let mut draft = self.walk(&store, &tasks, options, brief).run().await;
        let mistakes = moves.mistakes(&store);
        if mistakes.has_errors() {
            self.report.borrow_mut().diagnostics.truncate(said);
            return Err(mistakes);
        }
        self.warn(moves.blocked_warning());

        let declared = &self.graph.modules[ROOT].outputs;
        let is_narrowed = !targets.is_empty() || !invoke.is_empty();
        for (name, old) in
            outputs.into_iter().filter(|(name, _)| !is_narrowed && (destroying || !declared.contains_key(name)))
        {
            let (action, after) = (Action::Delete, Value::default());
            draft.outputs.insert(name, OutputChange { action, before: old.value, after, sensitive: old.sensitive });
        }
        let (state, timestamp) = (store.state.lock().clone(), store.timestamp);
        let functions = store.functions.borrow().results.clone();
        self.finish(store)?;
        Ok(Drafted { draft, state, functions, timestamp })
    }

    async fn apply(&self, plan: &Plan, state: &LiveState) -> Result<(), Stop> {
        if plan.is_idle_refresh && !plan.is_empty() {
            let detail = "The refresh found nothing to store, and a refresh-only plan cannot make its output changes.";
            return Err(Diagnostic::error("Cannot apply non-applyable plan", detail).into());
        }
        let handover = &*plan.handover;
        *state.lock() = plan.prior_state.clone();
        let phase = if plan.options.mode == PlanMode::Destroy { Phase::Destroy } else { Phase::Apply };
        let connections = self.connections.clone();
        let store = Store::new(self.program, &handover.graph, phase, state.clone(), connections, plan.timestamp);
        store.functions.borrow_mut().planned = handover.functions.clone();
        for (name, _) in plan.outputs.iter().filter(|(_, change)| change.action == Action::Delete) {
            state.lock().outputs.remove(name);
        }
        let brief = Brief {
            create_before_destroy: &handover.applying.create_before_destroy,
            dependencies: Some(&handover.graph.apply_dependencies),
            plan: Some(plan),
            ..Brief::default()
        };
        let walk = self.walk(&store, &handover.applying.tasks, &plan.options, brief);
        walk.draft.borrow_mut().deferring = handover.deferring.clone();
        walk.run().await;
        self.finish(store)
    }

    async fn import(
        &self,
        state: &LiveState,
        address: &AbsInstance,
        id: &str,
        options: &PlanOptions,
    ) -> Result<(), Stop> {
        if address.resource.mode != Mode::Managed {
            let summary = "A managed resource address is required. Importing into a data resource is not allowed.";
            return Err(Diagnostic::error(summary, "").into());
        }
        if self.graph.module_at(address.module.iter().map(|(name, _)| name)).is_none() {
            let detail = format!("{} is not defined in the configuration.", address.module);
            return Err(Diagnostic::error("Import to non-existent module", detail).into());
        }
        if self.graph.block_of(address).is_none() {
            let summary = format!("resource address {:?} does not exist in the configuration.", address.to_string());
            let detail = "Before importing this resource, please create its configuration.";
            return Err(Diagnostic::error(summary, detail).into());
        }
        let before = LiveState::new(state.lock().clone());
        let (store, tasks) = (self.store(Phase::Import, before.clone()), Tasks::for_import(&self.graph)?);
        let flags = tasks.create_before_destroy(&self.graph);
        let brief = Brief { import: Some((address, id)), create_before_destroy: &flags, ..Brief::default() };
        self.walk(&store, &tasks, options, brief).run().await;
        self.finish(store)?;
        *state.lock() = before.lock().clone();
        Ok(())
    }

    async fn query(&self, state: &State, options: &PlanOptions) -> Result<(), Stop> {
        self.validate().await?;
        if !self.graph.blocks().any(|(_, block)| block.mode() == Mode::List) {
            let detail = "The configuration does not contain any resources that can be queried.";
            return Err(Diagnostic::error("No resources to query", detail).into());
        }
        let (store, tasks) = (self.store(Phase::Plan, LiveState::new(state.clone())), Tasks::for_query(&self.graph)?);
        self.walk(&store, &tasks, options, Brief::default()).run().await;
        self.finish(store)
    }
}

struct Drafted {
    draft: Draft,
    /// The state after moves, upgrades and refresh.
    state: State,
    functions: FunctionResults,
    timestamp: std::time::SystemTime,
}

fn forgetting<'a>(addresses: impl Iterator<Item = &'a AbsInstance>) -> Option<Diagnostic> {
    let lines: String = addresses.map(|address| format!("\n - {address}")).collect();
    (!lines.is_empty()).then(|| {
        let detail = format!(
            "If you apply this plan, Terraform will discard its tracking information for the following objects, but it \
             will not delete them:{lines}"
        );
        Diagnostic::warning("Some objects will no longer be managed by Terraform", detail)
    })
}
