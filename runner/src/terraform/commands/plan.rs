//! `plan`.

use std::path::{Path, PathBuf};

use planproof::engine::{self, PlanMode, PlanOptions};
use planproof::{Diagnostic, Diagnostics};

use super::Status;
use super::running::Running;
use crate::terraform::flags::{Operation, Planning, StateOutput, Switch};
use crate::terraform::view::View;
use crate::terraform::working::Working;

#[derive(clap::Args)]
pub struct Plan {
    #[command(flatten)]
    operation: Operation,
    #[command(flatten)]
    planning: Planning,
    /// Exit with 2 if there are changes
    #[arg(long, switch = false)]
    detailed_exitcode: bool,
    /// Save the plan in this file
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Write resource blocks for the import blocks that have none to this new file
    #[arg(long, value_name = "FILE")]
    generate_config_out: Option<PathBuf>,
    /// Print events as JSON
    #[arg(long, switch = false)]
    pub json: bool,
}

impl Plan {
    pub async fn run(self, view: &View) -> Status {
        let mut options = self.planning.options()?;
        options.generate_config = is_generating(self.generate_config_out.as_deref())?;
        let working = Working::load(view, &self.operation.variables)?;
        let mut running = Running::start(working, &self.operation, &StateOutput::default())?;
        running.engine.allow_deferral = self.planning.allow_deferral;
        let plan = make(&mut running, &self.operation, options, "Plan").await?;
        if let Some(path) = &self.generate_config_out {
            write_generated(path, &plan.generated_config())?;
        }
        if let Some(path) = &self.out {
            let failure = |why| {
                Diagnostic::error("Failed to write plan file", format!("The plan file could not be written: {why}."))
            };
            plan.save(path).map_err(failure)?;
            view.show(&format!("\nSaved the plan to: {}\n", path.display()));
        }
        Ok(if self.detailed_exitcode && plan.is_applyable() { 2 } else { 0 })
    }
}

/// Plans, and shows the plan. `command` is its name at the start of a sentence.
pub(super) async fn make(
    running: &mut Running,
    flags: &Operation,
    mut options: PlanOptions,
    command: &str,
) -> Result<engine::Plan, Diagnostics> {
    if running.working.is_empty && options.mode != PlanMode::Destroy {
        let detail = format!(
            "{command} requires configuration to be present. Going on without a configuration would mark everything \
             for destruction, which is normally not what is desired. If you would like to destroy everything, use the \
             -destroy option."
        );
        return Err(Diagnostic::error("No configuration files", detail).into());
    }
    options.variables = running.working.variables(&flags.variables)?;
    let (engine, configuration) = (running.engine.clone(), running.working.configuration.clone());
    let state = running.file.live.get();
    let (plan, mut report) = running.attend(false, engine.plan(&configuration, &state, options)).await;
    running.absorb(&mut report)?;
    plan.inspect(|plan| running.working.view.plan(plan)).ok_or_else(Diagnostics::new)
}

pub(super) fn is_generating(path: Option<&Path>) -> Result<bool, Diagnostic> {
    if path.is_some_and(|path| path.symlink_metadata().is_ok()) {
        let detail = "Terraform can only write generated config into a new file. Either choose a different target \
                      location or move all existing configuration out of the target file, delete it and try again.";
        return Err(Diagnostic::error("Target generated file already exists", detail));
    }
    Ok(path.is_some())
}

pub(super) fn write_generated(path: &Path, blocks: &str) -> Result<(), Diagnostic> {
    if blocks.is_empty() {
        return Ok(());
    }
    let text = format!(
        "# __generated__ by planproof\n# Review these blocks, and move them into your configuration.\n\n{blocks}"
    );
    planproof::private_file::write(path, text.as_bytes())
        .map_err(|why| Diagnostic::error("Failed to save generated config", format!("{}: {why}.", path.display())))
}
