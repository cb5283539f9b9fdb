//! Planning: moves, a walk, and putting what it found in order for an apply.

use std::sync::Arc;

use planproof_lang::config::parse_instance;
use planproof_lang::functions::ResultHashes;
use planproof_model::address::{AbsInstance, Key, Mode, ProviderSource};
use planproof_model::{Diagnostic, Value, sorted};

use super::drift::is_unchanged;
use super::{EXCEPTIONAL, Run, Stop};
use crate::action::Action;
use crate::context::{Brief, Draft};
use crate::graph::ROOT;
use crate::moves::Moves;
use crate::options::{PlanMode, PlanOptions};
use crate::plan::{OutputChange, Plan, Relocations};
use crate::schemas::ProviderSchemas;
use crate::state::{Instance, LiveState, State};
use crate::tasks::{Planned, Planning, Targets, Tasks};
use crate::values::Phase;

impl Run<'_> {
    pub(super) async fn plan(&self, stored: &State, mut options: PlanOptions) -> Result<Plan, Stop> {
        self.validate_for(&options).await?;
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
        self.warn((!targets.is_empty()).then(targeting));
        let (destroying, mut state) = (options.mode == PlanMode::Destroy, stored.clone());
        self.adopt_providers(&mut state);
        let mut earlier_moves = Relocations::default();
        if destroying && !options.skip_refresh && !(state.instances.is_empty() && state.outputs.is_empty()) {
            let said = self.report.borrow().diagnostics.len();
            let refresh = PlanOptions { mode: PlanMode::Normal, ..options.clone() };
            Drafted { state, moves: earlier_moves, .. } = Box::pin(self.draft(state, &refresh, &targets, true)).await?;
            options.spared = earlier_moves.follow(&options.spared);
            // What the refresh would have planned is of no interest.
            let mut report = self.report.borrow_mut();
            report.diagnostics.truncate(said);
            report.tolerated.clear();
        }
        let Drafted { draft, state, moved, mut moves, functions, timestamp, schemas } =
            self.draft(state, &options, &targets, false).await?;
        moves.0.extend(earlier_moves.0);
        let Draft {
            changes,
            mut drift,
            outputs,
            mut deferred,
            mut invocations,
            deferred_invocations,
            deferring,
            inner_outputs,
            opened,
            ..
        } = draft;
        let changes = changes.into_sorted();
        let refreshing = options.mode == PlanMode::RefreshOnly;
        if let Some(address) = opened.first().filter(|_| refreshing) {
            let detail =
                format!("In this dialect a refresh-only plan cannot open an ephemeral resource, such as {address}.");
            return Err(Diagnostic::error("Invalid refresh-only plan", detail).into());
        }
        // Terraform compares with the state after the moves, so they alone make no refresh worth applying.
        let is_unchanged = (refreshing || !drift.is_empty()) && is_unchanged(&drift, &moved, &state);
        if is_unchanged && moves.0.is_empty() && !self.rules().marks_count {
            drift.clear();
        }
        let is_idle_refresh = refreshing && is_unchanged && stored.outputs == state.outputs && invocations.is_empty();
        sorted::sort_by(&mut drift, |a, b| a.address.cmp(&b.address));
        sorted::sort_by(&mut deferred, |a, b| a.change.address.cmp(&b.change.address));
        sorted::sort_by_key(&mut invocations, |it| {
            (it.trigger.as_ref().map(|by| (by.resource.clone(), by.block_index, by.action_index)), it.address.clone())
        });
        self.warn(forgetting(changes.iter().filter(|it| it.action == Action::Forget).map(|it| &it.address)));

        // The order of an apply is worked out now too, so that a cycle is found while planning.
        if !invocations.is_empty() || changes.iter().any(|change| change.action != Action::NoOp) {
            let planned = Planned {
                changes: &changes,
                invocations: &invocations,
                state: &state,
                targets: &targets,
                destroying,
                rules: self.rules(),
            };
            Tasks::for_apply(&self.graph, &planned)?;
        }
        let deferring = deferring.into_iter().filter(|task| *task < self.graph.nodes.len()).collect();
        let declared = &self.configuration.config.root.variables;
        let given = options.variables.values.iter().filter(|(_, value)| !value.is_null()).map(|(name, _)| name);
        let ephemeral_variables =
            given.filter(|name| declared.get(*name).is_some_and(|it| it.ephemeral)).cloned().collect();
        Ok(Plan {
            changes,
            drift,
            outputs,
            deferred,
            invocations,
            deferred_invocations,
            checks: self.report.borrow().checks.clone(),
            previous_state: stored.clone(),
            prior_state: state,
            moves,
            configuration: self.configuration.clone(),
            schemas,
            options,
            ephemeral_variables,
            workspace: self.engine.workspace.clone(),
            timestamp,
            is_idle_refresh,
            function_results: functions,
            deferring,
            inner_outputs,
            opened,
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
        let moves = Moves::apply(&self.configuration.config, &self.graph, &self.connections, &mut state).await?;
        self.report.borrow_mut().diagnostics.extend(moves.warnings.iter().cloned());
        moves.check_targets(targets)?;
        let relocations = Relocations(moves.previous.iter().map(|(to, from)| (from.clone(), to.clone())).collect());
        let still_declared = self.configuration.config.removed_but_declared();
        if still_declared.has_errors() {
            return Err(still_declared);
        }
        let destroying = options.mode == PlanMode::Destroy;
        let Planning { mut tasks, create_before_destroy, dependencies } = if destroying {
            let tasks = Tasks::for_destroy_plan(&self.graph, &state, targets, &relocations.follow(&options.spared))?;
            Planning { tasks, create_before_destroy: Vec::new(), dependencies: self.graph.plan_dependencies.clone() }
        } else {
            Tasks::for_plan(&self.graph, &state, targets, &invoke, self.rules())?
        };
        if let Some(overrides) =
            self.engine.overrides.as_ref().filter(|_| self.rules().tests.overridden_modules_evaluate)
        {
            tasks.detach_blocks(&self.graph, |path| {
                let start = |length| path.iter().take(length).map(|name| (name.clone(), Key::None)).collect();
                (1..=path.len()).any(|length| overrides.module_outputs(&start(length)).is_some())
            });
        }

        let (moved, outputs) = (state.clone(), state.outputs.clone());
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
        let schemas = store.connections.schemas();
        self.finish(store)?;
        Ok(Drafted { draft, state, moved, moves: relocations, functions, timestamp, schemas })
    }

    /// Moves the objects of Terraform's registry to the dialect's own, unless the configuration names the former.
    fn adopt_providers(&self, state: &mut State) {
        let (host, named) = (self.rules().registry, &self.configuration.config.providers);
        let is_foreign = |instance: &Instance| {
            let source = &instance.provider.source;
            source.host != host
                && source.host == ProviderSource::DEFAULT_HOST
                && named.keys().all(|it| it.source != *source)
        };
        if state.instances.values().any(is_foreign) {
            for instance in Arc::make_mut(&mut state.instances).values_mut().filter(|it| is_foreign(it)) {
                Arc::make_mut(&mut instance.provider).source.host = host.into();
            }
        }
    }

    pub(super) fn warn(&self, warning: Option<Diagnostic>) {
        self.report.borrow_mut().diagnostics.extend(warning);
    }
}

struct Drafted {
    draft: Draft,
    /// The state after moves, upgrades and refresh.
    state: State,
    /// The state after the moves alone.
    moved: State,
    moves: Relocations,
    functions: ResultHashes,
    timestamp: std::time::SystemTime,
    schemas: ProviderSchemas,
}

fn targeting() -> Diagnostic {
    let detail = format!(
        "You are creating a plan with the -target option, which means that the result of this plan may not represent \
         all of the changes requested by the current configuration.\n\nThe -target option is not for routine use, \
         {EXCEPTIONAL}"
    );
    Diagnostic::warning("Resource targeting is in effect", detail)
}

fn forgetting<'a>(addresses: impl Iterator<Item = &'a AbsInstance>) -> Option<Diagnostic> {
    let lines: String = addresses.map(|address| format!("\n - {address}")).collect();
    (!lines.is_empty()).then(|| {
        let detail = format!(
            "If you apply this plan, Terraform will discard its tracking information for the following objects, but \
             it will not delete them:{lines}\n\nAfter applying this plan, Terraform will no longer manage these \
             objects. You will need to import them into Terraform to manage them again."
        );
        Diagnostic::warning("Some objects will no longer be managed by Terraform", detail)
    })
}
