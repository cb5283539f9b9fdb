//! `query`.

use std::path::PathBuf;

use planproof::engine::{LoadOptions, PlanOptions};
use planproof_lang::files::Disk;

use super::running::Running;
use super::{Status, plan};
use crate::terraform::flags::{Operation, StateOutput, Switch};
use crate::terraform::view::View;
use crate::terraform::working::Working;

#[derive(clap::Args)]
pub struct Query {
    #[command(flatten)]
    operation: Operation,
    /// Write a resource block and an import block for each result to this new file
    #[arg(long, value_name = "FILE")]
    generate_config_out: Option<PathBuf>,
    /// Print events as JSON
    #[arg(long, switch = false)]
    pub json: bool,
}

impl Query {
    pub async fn run(self, view: &View) -> Status {
        let (mut options, variables) = (PlanOptions::default(), &self.operation.variables);
        options.generate_config = plan::is_generating(self.generate_config_out.as_deref())?;
        let loading = LoadOptions::default().query(true).inputs(variables.0.clone());
        let working = Working::load_from(Disk::new("."), view, &loading)?;
        let mut running = Running::start(working, &self.operation, &StateOutput::default())?;
        options.variables = running.working.variables(variables)?;
        let (engine, configuration) = (running.engine.clone(), running.working.configuration.clone());
        let state = running.file.live.get();
        let mut report = running.attend(false, engine.query(&configuration, &state, options)).await;
        view.found(&report);
        running.absorb(&mut report)?;
        if let Some(path) = &self.generate_config_out {
            let blocks = report.generated.iter().map(|it| format!("{}\n{}", it.resource, it.import));
            plan::write_generated(path, &blocks.collect::<Vec<_>>().join("\n"))?;
        }
        Ok(0)
    }
}
