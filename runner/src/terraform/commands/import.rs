//! `import`.

use std::path::PathBuf;

use planproof::Diagnostic;
use planproof::engine::{LoadOptions, PlanOptions};
use planproof_lang::config::parse_instance;
use planproof_lang::files::Disk;

use super::Status;
use super::running::Running;
use crate::terraform::flags::{Operation, StateOutput};
use crate::terraform::view::View;
use crate::terraform::working::Working;

#[derive(clap::Args)]
pub struct Import {
    #[command(flatten)]
    operation: Operation,
    #[command(flatten)]
    output: StateOutput,
    /// Read the configuration from this folder
    #[arg(long, value_name = "DIR", default_value = ".")]
    config: PathBuf,
    /// The resource instance
    address: String,
    /// What the provider knows the object by
    #[arg(allow_hyphen_values = true)]
    id: String,
}

impl Import {
    pub async fn run(self, view: &View) -> Status {
        let (address, variables) = (parse_instance(&self.address)?, &self.operation.variables);
        let working =
            Working::load_from(Disk::new(&self.config), view, &LoadOptions::default().inputs(variables.0.clone()))?;
        if working.is_empty {
            let detail = format!(
                "The directory {} does not contain any Terraform configuration files (.tf or .tf.json).",
                self.config.display()
            );
            return Err(Diagnostic::error("No Terraform configuration files", detail).into());
        }
        let mut running = Running::start(working, &self.operation, &self.output)?;
        let mut options = PlanOptions::default();
        options.variables = running.working.variables(variables)?;
        let (engine, state) = (running.engine.clone(), running.file.live.clone());
        let configuration = running.working.configuration.clone();
        let mut report =
            running.attend(false, engine.import(&configuration, &state, &address, &self.id, options)).await;
        running.absorb(&mut report)?;
        running.file.persist()?;
        view.say("\nImport successful!");
        Ok(0)
    }
}
