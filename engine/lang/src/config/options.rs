//! How to load a configuration.

use std::path::PathBuf;

use planproof_model::{Diagnostic, Dialect, Text};

use super::Inputs;
use super::installed::Survey;

/// How to [`load`](super::load()) a configuration.
#[derive(Clone, Debug)]
pub struct LoadOptions {
    pub(super) query: bool,
    pub(super) inputs: Inputs,
    pub(super) dialect: Dialect,
    pub(super) workspace: Text,
    pub(super) data_folder: PathBuf,
    pub(super) survey: Option<Survey>,
    pub(super) needs_init: bool,
}

impl Default for LoadOptions {
    fn default() -> Self {
        let (inputs, dialect) = Default::default();
        Self {
            query: false,
            inputs,
            dialect,
            workspace: "default".into(),
            data_folder: ".terraform".into(),
            survey: None,
            needs_init: false,
        }
    }
}

impl LoadOptions {
    /// Whether the root's `.tfquery.hcl` files are read too.
    #[must_use]
    pub fn query(self, query: bool) -> Self {
        Self { query, ..self }
    }

    /// The values for root variables. Loading needs only those behind a module's source or a provider's `for_each`.
    #[must_use]
    pub fn inputs(self, inputs: Inputs) -> Self {
        Self { inputs, ..self }
    }

    /// The dialect that the files are in, and that the engine then follows: Terraform's at first.
    #[must_use]
    pub fn dialect(self, dialect: Dialect) -> Self {
        Self { dialect, ..self }
    }

    /// What `terraform.workspace` gives, in a dialect that can evaluate it while loading.
    #[must_use]
    pub fn workspace(self, workspace: impl Into<Text>) -> Self {
        Self { workspace: workspace.into(), ..self }
    }

    /// Where `init` has put modules, as with `TF_DATA_DIR`: `.terraform` at first.
    #[must_use]
    pub fn data_folder(self, folder: impl Into<PathBuf>) -> Self {
        Self { data_folder: folder.into(), ..self }
    }

    /// Refuses a local module too, unless `init` has seen its call.
    #[doc(hidden)] // for Terraform's commands
    #[must_use]
    pub fn after_init(self) -> Self {
        Self { needs_init: true, ..self }
    }

    /// Notes each module call that loading reaches.
    #[doc(hidden)] // for `init`
    #[must_use]
    pub fn survey(self, survey: Survey) -> Self {
        Self { survey: Some(survey), ..self }
    }
}

/// The dialect that is `chosen`, or else the one that `PLANPROOF_DIALECT` names, or else Terraform's.
pub fn dialect_or_environment(chosen: Option<Dialect>) -> Result<Dialect, Diagnostic> {
    match chosen.ok_or_else(|| std::env::var_os(Dialect::VARIABLE).filter(|name| !name.is_empty())) {
        Ok(dialect) => Ok(dialect),
        Err(None) => Ok(Dialect::default()),
        Err(Some(name)) => name.to_string_lossy().parse().map_err(|why| {
            Diagnostic::error(format!("Invalid {}", Dialect::VARIABLE), format!("It names no dialect: {why}."))
        }),
    }
}
