//! The commands: each builds its tasks, walks them, and reports.

mod apply;
mod drift;
mod import;
mod plan;

use std::collections::HashSet;
use std::sync::Arc;

use atomic_refcell::AtomicRefCell;
use planproof_lang::{Expr, Reference, Target, evaluate};
use planproof_model::address::{AbsInstance, Mode, ModulePath, ProviderConfig, ProviderSource};
use planproof_model::sorted::SortedSet;
use planproof_model::{Diagnostic, Diagnostics, Value};

use crate::configuration::Configuration;
use crate::connections::Connections;
use crate::context::{Brief, Walk};
use crate::engine::Engine;
use crate::graph::{Available, Graph, ROOT};
use crate::options::{PlanMode, PlanOptions};
use crate::plan::Plan;
use crate::report::Report;
use crate::schemas::ProviderSchemas;
use crate::state::{LiveState, State};
use crate::tasks::Tasks;
use crate::values::{Phase, ROOT_FRAME, Site, Store, Values};

/// How Terraform's warnings about `-target` end.
const EXCEPTIONAL: &str = "and is provided only for exceptional situations such as recovering from errors or mistakes, \
    or when Terraform specifically suggests to use it as part of an error message.";

/// One command under way.
struct Run<'a> {
    engine: &'a Engine,
    configuration: &'a Arc<Configuration>,
    graph: Arc<Graph>,
    connections: Connections,
    report: AtomicRefCell<Report>,
}

/// An error ends the command. It is empty if the report has it already.
type Stop = Diagnostics;

/// Runs `$command` with `$run`, and gives its result, if it has one, with the report.
macro_rules! conduct {
    ($engine:expr, $configuration:expr, |$run:ident| $command:expr) => {
        match Run::begin($engine, $configuration).await {
            Ok($run) => {
                let result = Box::pin($command).await;
                $run.conclude(result)
            }
            Err(errors) => (None, errors.into()),
        }
    };
}

/// # Operations
impl Engine {
    /// As `terraform validate`: checks a configuration without a state or variables.
    pub async fn validate(&self, configuration: &Arc<Configuration>) -> Report {
        conduct!(self, configuration, |run| run.validate()).1
    }

    /// As `terraform plan`: validates, refreshes and plans. There is a plan unless the report has errors.
    pub async fn plan(
        &self,
        configuration: &Arc<Configuration>,
        state: &State,
        mut options: PlanOptions,
    ) -> (Option<Plan>, Report) {
        if !options.invoke.is_empty() {
            options.mode = PlanMode::RefreshOnly;
        }
        conduct!(self, configuration, |run| run.plan(state, options))
    }

    /// As `terraform apply` of a saved plan. `state` changes operation by operation, so it holds whatever exists also
    /// when the apply fails, a provider crashes or the future is dropped. If it is not the state that the plan was made
    /// from, the plan is stale, and nothing is done.
    pub async fn apply(&self, plan: &Plan, state: &LiveState) -> Report {
        match self.check_plan(plan, &state.get()) {
            Ok(()) => conduct!(self, &plan.configuration, |run| run.apply(plan, state)).1,
            Err(errors) => errors.into(),
        }
    }

    /// As `terraform refresh`: stores the objects as they are now, and changes none.
    pub async fn refresh(&self, configuration: &Arc<Configuration>, state: &LiveState, options: PlanOptions) -> Report {
        let options = PlanOptions { mode: PlanMode::Normal, skip_refresh: false, ..options };
        let (plan, report) = self.plan(configuration, &state.get(), options).await;
        if let Some(mut plan) = plan {
            plan.prior_state.advance();
            *state.lock() = plan.prior_state;
        }
        report
    }

    /// As `terraform import`. Of the options, only the variables count.
    pub async fn import(
        &self,
        configuration: &Arc<Configuration>,
        state: &LiveState,
        address: &AbsInstance,
        id: &str,
        options: PlanOptions,
    ) -> Report {
        conduct!(self, configuration, |run| run.import(state, address, id, &options)).1
    }

    /// As `terraform query`, for a configuration that was loaded with its `.tfquery.hcl` files.
    pub async fn query(&self, configuration: &Arc<Configuration>, state: &State, options: PlanOptions) -> Report {
        let options = PlanOptions { skip_refresh: true, ..options };
        conduct!(self, configuration, |run| run.query(state, &options)).1
    }

    /// The schemas of these providers.
    pub async fn schemas(&self, providers: SortedSet<ProviderSource>) -> Result<ProviderSchemas, Diagnostics> {
        let connections = Connections::default();
        for source in providers {
            connections.open(self, &ProviderConfig { module: ModulePath::ROOT, source, alias: None }).await?;
        }
        connections.end_phase(self).await;
        Ok(connections.schemas())
    }

    /// Evaluates an expression in the root module. `extra` is asked first about each reference.
    pub async fn evaluate(
        &self,
        values: &Values,
        expr: &Expr,
        extra: &(dyn Fn(&Reference) -> Option<Value> + Sync),
    ) -> Result<Value, Diagnostics> {
        let Some(store) = &values.0 else {
            return Err(
                Diagnostic::error("Nothing to evaluate against", "The run ended before it planned anything.").into()
            );
        };
        let store = store.lock().await;
        let mut problems = Diagnostics::new();
        for reference in expr.references()?.iter().filter(|reference| extra(reference).is_none()) {
            store.graph.look_up(ROOT, reference, &Available::default(), &mut problems);
        }
        if problems.has_errors() {
            return Err(problems);
        }
        store.evaluate(self, &Site::default(), Some(extra), |scope| evaluate(expr, scope)).await
    }

    /// Whether an operation stopped short of something in the root module, after a failure or by its targets.
    pub async fn left_out(&self, values: &Values, target: &Target) -> bool {
        let Some(store) = &values.0 else { return true };
        let store = store.lock().await;
        let root = &store.graph.modules[ROOT];
        let lacks_value = |node: Option<&usize>| node.is_some_and(|node| store.named(ROOT_FRAME, *node).is_none());
        match target {
            Target::Variable(name) => lacks_value(root.variables.get(name)),
            Target::Local(name) => lacks_value(root.locals.get(name)),
            Target::Output(name) => lacks_value(root.outputs.get(name)),
            Target::Resource(it) => {
                root.blocks.get(it).is_some_and(|node| store.expansion(ROOT_FRAME, *node).is_none())
            }
            _ => false,
        }
    }
}

impl<'a> Run<'a> {
    async fn begin(engine: &'a Engine, configuration: &'a Arc<Configuration>) -> Result<Self, Diagnostics> {
        let connections = Connections::default();
        let graph = configuration.graph(engine, &connections).await?;
        Ok(Self { engine, configuration, graph, connections, report: AtomicRefCell::default() })
    }

    fn conclude<T>(self, result: Result<T, Stop>) -> (Option<T>, Report) {
        let mut report = self.report.into_inner();
        report.schemas = self.connections.schemas();
        let result = result.map_err(|errors| report.diagnostics.extend(errors)).ok();
        self.configuration.config.root.dialect.reword(&mut report.diagnostics);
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

    fn rules(&self) -> &'static planproof_model::Rules {
        self.configuration.config.root.dialect.rules()
    }

    fn store(&self, phase: Phase, state: LiveState) -> Store {
        Store::new(self.configuration, &self.graph, phase, state, self.connections.clone(), (self.engine.clock)())
    }

    fn walk<'w>(&'w self, store: &'w Store, tasks: &'w Tasks, options: &'w PlanOptions, brief: Brief<'w>) -> Walk<'w> {
        Walk::new(self.engine, store, tasks, options, brief, &self.report)
    }

    /// Keeps a walk's values, and stops if anything has gone wrong.
    fn finish(&self, store: Store) -> Result<(), Stop> {
        let mut report = self.report.borrow_mut();
        report.values = Values(Some(Box::new(store.into())));
        if report.diagnostics.has_errors() { Err(Stop::new()) } else { Ok(()) }
    }

    async fn validate(&self) -> Result<(), Stop> {
        self.validate_for(&PlanOptions::default()).await
    }

    /// Of the options, only `testing` counts.
    async fn validate_for(&self, options: &PlanOptions) -> Result<(), Stop> {
        let (store, tasks) =
            (self.store(Phase::Validate, LiveState::default()), Tasks::for_configuration(&self.graph)?);
        self.walk(
            &store,
            &tasks,
            &PlanOptions { testing: options.testing, ..PlanOptions::default() },
            Brief::default(),
        )
        .run()
        .await;
        self.finish(store)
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
