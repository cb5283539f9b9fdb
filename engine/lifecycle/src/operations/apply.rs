//! Applying a plan, if it still fits the state and the providers.

use planproof_model::provider::Deferred;
use planproof_model::{Diagnostic, Diagnostics};

use super::{EXCEPTIONAL, Run, Stop};
use crate::action::Action;
use crate::context::Brief;
use crate::engine::Engine;
use crate::options::PlanMode;
use crate::plan::Plan;
use crate::state::{LiveState, State};
use crate::tasks::{Applying, Planned, Targets, Tasks};
use crate::values::{Phase, Store};

impl Engine {
    /// Whether [`apply`](Self::apply) would take this plan for this state.
    pub fn check_plan(&self, plan: &Plan, state: &State) -> Result<(), Diagnostics> {
        let (then, mut errors) = (&plan.previous_state, Diagnostics::new());
        if !then.lineage().is_empty() && then.lineage() != state.lineage() {
            let detail =
                "The given plan file can not be applied because it was created from a different state lineage.";
            errors.push(Diagnostic::error("Saved plan does not match the given state", detail));
        } else if then.serial() != state.serial() || plan.workspace != self.workspace || !then.has_same_content(state) {
            let detail = "The given plan file can no longer be applied because the state was changed by another operation \
                      after the plan was created.";
            errors.push(Diagnostic::error("Saved plan is stale", detail));
        }
        for name in plan.ephemeral_variables.iter().filter(|name| !plan.options.variables.values.contains_key(*name)) {
            let detail = format!(
                "The ephemeral input variable {name:?} was set during the plan phase, and so must also be set during the \
             apply phase."
            );
            errors.push(Diagnostic::error("No value for required variable", detail));
        }
        if errors.is_empty() { Ok(()) } else { Err(errors) }
    }
}

impl Run<'_> {
    pub(super) async fn apply(&self, plan: &Plan, state: &LiveState) -> Result<(), Stop> {
        if plan.is_idle_refresh && !plan.is_empty() && !self.rules().applies_idle_refreshes {
            let detail = "The given plan is not applyable. If this seems like a bug in Terraform, then please \
                          report it!";
            let note = "the refresh found nothing to store, and a refresh-only plan cannot make its output changes";
            return Err(Diagnostic::error("Cannot apply non-applyable plan", detail).with_note(note).into());
        }
        self.check_schemas(plan)?;
        let (targets, destroying) = (&Targets::parse(&plan.options.targets)?, plan.options.mode == PlanMode::Destroy);
        let (changes, invocations) = (&plan.changes, &plan.invocations);
        let rules = self.rules();
        let planned = Planned { changes, invocations, state: &plan.prior_state, targets, destroying, rules };
        let Applying { tasks, create_before_destroy, deposed_keys } = Tasks::for_apply(&self.graph, &planned)?;

        *state.lock() = plan.prior_state.clone();
        state.lock().advance();
        let phase = if destroying { Phase::Destroy } else { Phase::Apply };
        let connections = self.connections.clone();
        let store = Store::new(self.configuration, &self.graph, phase, state.clone(), connections, plan.timestamp);
        store.functions.borrow_mut().results = plan.function_results.clone();
        for (name, _) in plan.outputs.iter().filter(|(_, change)| change.action == Action::Delete) {
            state.lock().outputs.remove(name);
        }
        let unexpanded = plan.deferred.iter().filter(|it| it.reason == Deferred::InstanceCountUnknown);
        let brief = Brief {
            create_before_destroy: &create_before_destroy,
            dependencies: Some(&self.graph.apply_dependencies),
            plan: Some(plan),
            deposed_keys,
            unexpanded: unexpanded.map(|it| it.change.address.containing()).collect(),
            ..Brief::default()
        };
        let walk = self.walk(&store, &tasks, &plan.options, brief);
        walk.draft.borrow_mut().deferring.extend(plan.deferring.iter().copied());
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

    /// A planned value means nothing under another schema.
    fn check_schemas(&self, plan: &Plan) -> Result<(), Diagnostic> {
        let schemas = self.connections.schemas();
        for change in plan.changes.iter().filter(|change| !change.is_data_removal()) {
            let (then, now) = (&change.schema, schemas.of(&change.provider.source, &change.address.resource));
            if now.is_some_and(|now| now.version != then.version || now.block.ty() != then.block.ty()) {
                let detail = format!(
                    "The schema of {} has changed since the plan was created. Create a new plan with this provider.",
                    change.address.resource.type_name
                );
                return Err(Diagnostic::error("Saved plan does not match the provider", detail));
            }
        }
        Ok(())
    }
}
