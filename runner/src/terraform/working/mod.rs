//! The working folder: its configuration, its providers and its state file.

mod backend;
mod lock;
mod providers;
mod state_file;

use std::sync::Arc;

pub use backend::{Backend, DEFAULT_WORKSPACE};
use planproof::engine::{Configuration, Engine, LoadOptions, RootValues};
use planproof::{Diagnostics, State};
use planproof_lang::files::{Disk, Files, Memory, Overlay};
pub use providers::Plugins;
pub use state_file::StateFile;

use super::flags::Variables;
use super::view::View;
use crate::environment::{data_folder, dialect};

/// A configuration whose state is a local file.
pub struct Working {
    pub configuration: Arc<Configuration>,
    pub backend: Backend,
    /// The folder has no configuration files, which is as if it had an empty one.
    pub is_empty: bool,
    pub view: View,
}

impl Working {
    pub fn load(view: &View, variables: &Variables) -> Result<Self, Diagnostics> {
        Self::load_from(Disk::new("."), view, &LoadOptions::default().inputs(variables.0.clone()))
    }

    /// The options with what the environment says about loading.
    pub fn loading(options: LoadOptions) -> Result<LoadOptions, Diagnostics> {
        Ok(options.dialect(dialect()).data_folder(data_folder()).workspace(Backend::selected(".".as_ref())?))
    }

    pub fn load_from(disk: Disk, view: &View, options: &LoadOptions) -> Result<Self, Diagnostics> {
        let endings = [".tf", ".tf.json", ".tfquery.hcl", ".tfquery.json"];
        let own = dialect().rules().own_files.iter().filter(|(_, common)| endings.contains(common)).map(|(own, _)| own);
        let is_source =
            |name: &String| !name.starts_with('.') && own.clone().chain(&endings).any(|it| name.ends_with(it));
        let options = &Self::loading(options.clone())?.after_init();
        let is_empty = disk.list(".".as_ref()).is_ok_and(|names| !names.iter().any(is_source));
        let files: Arc<dyn Files> = match is_empty {
            true => Arc::new(Overlay::new(disk, Memory::from_iter([("main.tf", "")]))),
            false => Arc::new(disk),
        };
        Ok(Self { is_empty, ..Self::of(Configuration::load_from(files, options)?, view)? })
    }

    pub fn of(configuration: Arc<Configuration>, view: &View) -> Result<Self, Diagnostics> {
        view.hide_in_configuration(&configuration);
        let backend = Backend::of(&configuration.config().root)?;
        Ok(Self { configuration, backend, is_empty: false, view: view.clone() })
    }

    /// Passes on what loading had to say, but for that it ignores the `backend` block, which these commands do not.
    pub fn warn(&self) -> Result<(), Diagnostics> {
        let config = self.configuration.config();
        let backend = config.root.backend.as_ref().map(|block| &block.span);
        self.view.hear(
            config.warnings.iter().filter(|it| backend.is_none() || it.span.as_ref() != backend).cloned().collect(),
        )
    }

    pub fn variables(&self, given: &Variables) -> Result<RootValues, Diagnostics> {
        let mut warnings = Diagnostics::new();
        let values = self.configuration.variables(&given.0, &mut warnings);
        self.warn().and(self.view.hear(warnings))?;
        values.inspect(|values| self.hide(values))
    }

    pub fn hide(&self, values: &RootValues) {
        self.view.hide(self.configuration.secret_values(values));
    }

    /// An engine with the providers that the configuration and this state need.
    pub fn engine(&self, state: &State) -> Result<(Engine, Arc<Plugins>), Diagnostics> {
        self.view.hide_in_state(state);
        let plugins = Arc::new(Plugins::find(self.configuration.config(), state, &self.view)?);
        let mut engine = Engine::sharing(plugins.clone());
        engine.workspace = self.backend.workspace.as_str().into();
        engine.observer = Some(Arc::new(self.view.observer()));
        // Terraform's order varies from run to run, and a test must not come to rely on one.
        engine.seed = fastrand::u64(..);
        Ok((engine, plugins))
    }
}
