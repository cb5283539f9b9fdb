//! `apply`, `destroy` and `refresh`.

use std::path::{Path, PathBuf};

use planproof::engine::{Plan, PlanMode, PlanOptions};
use planproof::{Diagnostic, Diagnostics};
use planproof_lang::config::Provenance;

use super::running::Running;
use super::{Status, plan};
use crate::terraform::collect::examples;
use crate::terraform::flags::{Operation, Planning, StateOutput, Switch, Variables};
use crate::terraform::view::View;
use crate::terraform::working::Working;

#[derive(clap::Args)]
pub struct Apply {
    #[command(flatten)]
    operation: Operation,
    #[command(flatten)]
    planning: Planning,
    #[command(flatten)]
    output: StateOutput,
    /// Go ahead without a saved plan
    #[arg(long, switch = false)]
    auto_approve: bool,
    /// Print events as JSON
    #[arg(long, switch = false)]
    pub json: bool,
    /// A saved plan
    plan: Option<PathBuf>,
}

impl Apply {
    pub async fn run(mut self, view: &View, is_destroy: bool) -> Status {
        self.planning.destroy |= is_destroy;
        let options = self.planning.options()?;
        let (mut running, plan) = match &self.plan {
            Some(path) => {
                let plan = self.saved_plan(path, &options)?;
                let working = Working::of(plan.configuration.clone(), view)?;
                working.hide(&plan.options.variables);
                let mut running = Running::start(working, &self.operation, &self.output)?;
                running.engine.allow_deferral = self.planning.allow_deferral || !plan.deferred.is_empty();
                (running, plan)
            }
            None => {
                let mut running =
                    Running::start(Working::load(view, &self.operation.variables)?, &self.operation, &self.output)?;
                running.engine.allow_deferral = self.planning.allow_deferral;
                let plan = plan::make(&mut running, &self.operation, options, "Apply").await?;
                if plan.is_applyable() && !self.auto_approve {
                    let detail = "planproof never asks for approval. Give -auto-approve, or apply a saved plan.";
                    return Err(Diagnostic::error("Plan file or auto-approve required", detail).into());
                }
                // Only a saved plan of this kind is refused. Here there is nothing to do.
                if plan.is_idle_refresh && !plan.is_empty() {
                    return Ok(0);
                }
                (running, plan)
            }
        };
        let (engine, state) = (running.engine.clone(), running.file.live.clone());
        engine.check_plan(&plan, &state.get())?;
        let mut report = running.attend(true, engine.apply(&plan, &state)).await;
        running.conclude(&mut report)?;
        view.hear(examples::record(&plan, view))?;
        view.finish(Diagnostics::new());
        view.applied(&plan, &report, self.planning.destroy);
        view.outputs(&state.get());
        Ok(0)
    }

    fn saved_plan(&self, path: &Path, options: &PlanOptions) -> Result<Plan, Diagnostics> {
        if self.planning.destroy {
            let detail =
                format!("If this plan was created using plan -destroy, apply it using:\n  terraform apply {path:?}");
            return Err(Diagnostic::error("Destroy can't be called with a plan file", detail).into());
        }
        let addresses = [&options.targets, &options.replace, &options.invoke];
        if options.mode != PlanMode::Normal || addresses.iter().any(|given| !given.is_empty()) {
            let detail =
                "A saved plan is applied as it is. Give -refresh-only, -target, -replace and -invoke to `plan`.";
            return Err(Diagnostic::error("Planning options with a saved plan", detail).into());
        }
        let mut plan = Plan::load(path, ".")?;
        supply_variables(&mut plan, &self.operation.variables)?;
        Ok(plan)
    }
}

/// Gives the plan its ephemeral variables again. Any other may only be given the value that it has.
fn supply_variables(plan: &mut Plan, given: &Variables) -> Result<(), Diagnostics> {
    let config = plan.configuration.config();
    let (given, mut errors) = (config.given_values(&given.0, &mut Diagnostics::new())?, Diagnostics::new());
    for (name, value) in given.values {
        let (variable, planned) = (&config.root.variables[&name], &mut plan.options.variables.values);
        if variable.ephemeral {
            planned.insert(name, value);
        } else if !matches!(given.provenance.get(&name), Some(Provenance::Environment))
            && variable.prepare(Some(value)).ok() != variable.prepare(planned.get(&name).cloned()).ok()
        {
            let detail = format!(
                "The variable {name} cannot be set using the -var and -var-file options when applying a saved plan \
                 file, because a saved plan includes the variable values that were set when it was created."
            );
            errors
                .push(Diagnostic::error("Can't change variable when applying a saved plan", detail).at(&variable.span));
        }
    }
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}

#[derive(clap::Args)]
pub struct Refresh {
    #[command(flatten)]
    operation: Operation,
    #[command(flatten)]
    output: StateOutput,
    /// Refresh only this and what it depends on
    #[arg(long, value_name = "ADDRESS")]
    target: Vec<String>,
    /// Print events as JSON
    #[arg(long, switch = false)]
    pub json: bool,
}

impl Refresh {
    pub async fn run(self, view: &View) -> Status {
        let mut running =
            Running::start(Working::load(view, &self.operation.variables)?, &self.operation, &self.output)?;
        let mut options = PlanOptions::default();
        (options.targets, options.variables) = (self.target, running.working.variables(&self.operation.variables)?);
        let (engine, state) = (running.engine.clone(), running.file.live.clone());
        if state.get().is_empty() {
            let detail = "There are currently no remote objects tracked in the state, so there is nothing to refresh.";
            view.hear(Diagnostic::warning("Empty or non-existent state", detail).into())?;
        }
        let configuration = running.working.configuration.clone();
        let mut report = running.attend(false, engine.refresh(&configuration, &state, options)).await;
        running.absorb(&mut report)?;
        running.file.persist()?;
        view.outputs(&state.get());
        Ok(0)
    }
}
