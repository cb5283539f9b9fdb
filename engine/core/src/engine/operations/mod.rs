//! The commands: each builds its tasks, walks them, and reports.

mod drift;
mod plan;

use std::cell::RefCell;
use std::collections::HashSet;
use std::sync::Arc;

pub(crate) use plan::Handover;
use planproof_lang::{Expr, Reference, evaluate};
use planproof_model::address::{AbsInstance, Mode};
use planproof_model::{Diagnostic, Diagnostics, Value};

use super::connections::Connections;
use super::graph::{Available, Graph, ROOT};
use super::tasks::Tasks;
use super::values::{Phase, Site, Store, Values};
use super::walk::{Brief, Walk};
use super::{Engine, PlanMode, PlanOptions, Program, Report};
use crate::plan::{Action, Plan};
use crate::state::{LiveState, State};

/// How Terraform's warnings about `-target` end.
const EXCEPTIONAL: &str = "and is provided only for exceptional situations such as recovering from errors or mistakes, \
    or when Terraform specifically suggests to use it as part of an error message.";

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

    async fn validate(&self) -> Result<(), Stop> {
        let (store, tasks) =
            (self.store(Phase::Validate, LiveState::default()), Tasks::for_configuration(&self.graph)?);
        self.walk(&store, &tasks, &PlanOptions::default(), Brief::default()).run().await;
        self.finish(store)
    }

    async fn apply(&self, plan: &Plan, state: &LiveState) -> Result<(), Stop> {
        if plan.is_idle_refresh && !plan.is_empty() {
            let detail = "The given plan is not applyable. If this seems like a bug in Terraform, then please \
                          report it!";
            let note = "the refresh found nothing to store, and a refresh-only plan cannot make its output changes";
            return Err(Diagnostic::error("Cannot apply non-applyable plan", detail).with_note(note).into());
        }
        let handover = &*plan.handover;
        *state.lock() = plan.prior_state.clone();
        let phase = if plan.options.mode == PlanMode::Destroy { Phase::Destroy } else { Phase::Apply };
        let connections = self.connections.clone();
        let store = Store::new(self.program, &handover.graph, phase, state.clone(), connections, plan.timestamp);
        store.functions.borrow_mut().results = handover.functions.clone();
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
        if !plan.options.targets.is_empty() {
            let detail = format!(
                "The plan was created with the -target option in effect, so some changes requested in the configuration \
                 may have been ignored and the output values may not be fully updated. Run the following command to \
                 verify that no other changes are pending:\n    terraform plan\n\nNote that the -target option is not \
                 suitable for routine use, {EXCEPTIONAL}"
            );
            self.warn(Some(Diagnostic::warning("Applied changes may be incomplete", detail)));
        }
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
            let detail = format!(
                "{} is not defined in the configuration. Please add configuration for this module \
                               before importing into it.",
                address.module
            );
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
