//! `init`.

use std::path::PathBuf;

use planproof::Diagnostic;
use planproof_install::Options;

use super::Status;
use crate::terraform::flags::{Locking, Manner, Switch, Variables};
use crate::terraform::view::View;
use crate::terraform::working::{Plugins, StateFile, Working};

#[derive(clap::Args)]
pub struct Init {
    #[command(flatten)]
    manner: Manner,
    /// `init` only reads the state, which needs no lock.
    #[command(flatten)]
    locking: Locking,
    #[command(flatten)]
    variables: Variables,
    /// Also install the providers that only the state needs
    #[arg(long, switch = true)]
    backend: bool,
    /// Modules are never downloaded: local ones are read where they are, and any other must be installed already
    #[arg(long, switch = true)]
    get: bool,
    /// Take the newest versions that the constraints allow, whatever the lock file says
    #[arg(long, switch = false)]
    upgrade: bool,
    /// There is no saved backend configuration to disregard
    #[arg(long, switch = false)]
    reconfigure: bool,
    /// Take providers from this folder alone
    #[arg(long, value_name = "DIR")]
    plugin_dir: Vec<PathBuf>,
    /// Fail rather than change the lock file
    #[arg(long, value_name = "MODE", value_parser = ["readonly"])]
    lockfile: Option<String>,
    /// Print events as JSON
    #[arg(long, switch = false)]
    pub json: bool,
}

impl Init {
    pub fn run(self, view: &View) -> Status {
        if self.upgrade && self.lockfile.is_some() {
            return Err(Diagnostic::error("The -upgrade flag conflicts with -lockfile=readonly.", "").into());
        }
        let working = Working::load(view, &self.variables)?;
        if working.is_empty {
            view.say("Terraform initialized in an empty directory!");
            return Ok(0);
        }
        working.warn()?;
        let state = if self.backend { StateFile::read(&working.backend.path(None))? } else { None };
        let request = Plugins::request(working.configuration.config(), &state.unwrap_or_default())?;
        let options =
            Options { upgrade: self.upgrade, plugin_dirs: self.plugin_dir, keep_lock_file: self.lockfile.is_some() };
        view.say("Initializing provider plugins...");
        view.hear(planproof_install::install(&request, &options, &mut |line| view.say(line)))?;
        view.say("Terraform has been successfully initialized!");
        Ok(0)
    }
}
