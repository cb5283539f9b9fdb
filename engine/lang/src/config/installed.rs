//! What loading and `init` tell each other about modules: the manifest, and the calls that it must answer.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use planproof_model::{Diagnostic, Span, Version};
use serde::{Deserialize, Serialize};

pub use super::source_address::SourceAddress;
use super::version::Constraints;
use crate::files::Files;

/// `modules.json`.
#[derive(Default, Deserialize, Serialize)]
#[serde(rename_all = "PascalCase")]
pub struct Manifest {
    pub modules: Vec<Installed>,
}

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(rename_all = "PascalCase")]
pub struct Installed {
    /// The names of the calls that lead to it, with dots between them.
    pub key: String,
    pub source: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub version: String,
    pub dir: PathBuf,
}

impl Manifest {
    /// Empty if there is no such file.
    pub fn read(files: &dyn Files, path: &Path) -> Result<Self, Diagnostic> {
        if files.kind(path).is_none() {
            return Ok(Self::default());
        }
        let read = files.read(path).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?));
        read.map_err(|why| {
            Diagnostic::error("Failed to read modules manifest file", format!("{}: {why}.", path.display()))
        })
    }
}

/// A call that loading has reached.
pub struct Wanted {
    pub key: String,
    /// `source`, as the manifest has it for a local path.
    pub address: String,
    /// The same, unless it is a local path.
    pub remote: Option<SourceAddress>,
    /// Where the module is, unless it is not installed as the call asks.
    pub folder: Option<PathBuf>,
    pub span: Span,
    pub(super) version: Option<Constraints>,
}

impl Wanted {
    pub fn allows(&self, version: &str) -> bool {
        self.version.as_ref().is_none_or(|constraints| constraints.allow(version))
    }

    pub fn names_version(&self, version: &Version) -> bool {
        self.version.as_ref().is_some_and(|constraints| constraints.name_exactly(version))
    }

    /// The call, as Terraform's messages name it.
    pub fn title(&self) -> String {
        let name = self.key.rsplit('.').next().unwrap_or_default();
        format!("{name:?} ({}:{})", self.span.file().name(), self.span.position().0)
    }
}

/// Gathers the calls of a load, also of one that fails. Its clones share them.
#[derive(Clone, Default)]
pub struct Survey(Arc<Mutex<Vec<Wanted>>>);

impl Survey {
    pub(super) fn note(&self, call: Wanted) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(call);
    }

    pub fn take(&self) -> Vec<Wanted> {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl std::fmt::Debug for Survey {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("Survey")
    }
}
