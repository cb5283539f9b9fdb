//! `init` and `get`.

use std::path::PathBuf;
use std::sync::Arc;

use planproof::{Diagnostic, Diagnostics};
use planproof_install::{Environment, Modules, Options, install_for_tests};
use planproof_lang::config::LoadOptions;
use planproof_lang::config::testing::load_tests;
use planproof_lang::files::{Disk, Files};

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
    calls: Calls,
    /// Take the newest versions that the constraints allow, whatever is installed or locked
    #[arg(long, switch = false)]
    upgrade: bool,
    /// Also install the providers that only the state needs
    #[arg(long, switch = true)]
    backend: bool,
    /// Download the modules that are missing
    #[arg(long, switch = true)]
    get: bool,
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
        if self.get {
            self.calls.install(view, self.upgrade)?;
        }
        let working = Working::load(view, &self.calls.variables)?;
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
        // A mistake in a test file is for `test` to report.
        let files: Arc<dyn Files> = Arc::new(Disk::new("."));
        let tests = load_tests(&files, &self.calls.test_directory, &self.calls.loading()?).ok();
        let environment = Environment::of_process();
        view.hear(install_for_tests(&environment, &request, tests.as_ref(), &options, &mut |line| view.say(line)))?;
        view.say("Terraform has been successfully initialized!");
        Ok(0)
    }
}

#[derive(clap::Args)]
pub struct Get {
    #[command(flatten)]
    manner: Manner,
    #[command(flatten)]
    calls: Calls,
    /// Download each module again, in the newest version that its constraint allows
    #[arg(long, switch = false)]
    update: bool,
}

impl Get {
    pub fn run(self, view: &View) -> Status {
        self.calls.install(view, self.update)?;
        Working::load(view, &self.calls.variables)?.warn().map(|()| 0)
    }
}

/// What decides which modules are called.
#[derive(clap::Args)]
struct Calls {
    #[command(flatten)]
    variables: Variables,
    /// The folder that holds more test files
    #[arg(long, value_name = "FOLDER", default_value = "tests")]
    test_directory: PathBuf,
}

impl Calls {
    fn loading(&self) -> Result<LoadOptions, Diagnostics> {
        Working::loading(LoadOptions::default().inputs(self.variables.0.clone()))
    }

    fn install(&self, view: &View, upgrade: bool) -> Result<(), Diagnostics> {
        let mut modules = Modules::of(".");
        (modules.test_folder, modules.loading, modules.upgrade) =
            (self.test_directory.clone(), self.loading()?, upgrade);
        modules.install(&Environment::of_process(), &mut |line| view.say(line))
    }
}
