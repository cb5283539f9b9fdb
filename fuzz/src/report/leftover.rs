//! What could not be destroyed.

use std::path::{Path, PathBuf};

use planproof::State;
use serde::Serialize;

use super::Report;
use crate::Error;
use crate::execute::Remains;
use crate::subject::Subject;

/// Objects of one case that may still exist.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Leftover {
    /// Each one's address and id.
    pub objects: Vec<String>,
    /// Why they could not be destroyed.
    pub reason: String,
    /// A Terraform state file that holds them, unless the provider lost track of them.
    pub state_file: Option<PathBuf>,
    #[serde(skip)]
    state: Option<State>,
}

impl Leftover {
    pub(crate) fn new(remains: Remains, subject: &Subject) -> Self {
        let objects = remains.objects.iter().map(|object| subject.redact(object)).collect();
        Self { objects, reason: subject.redact(&remains.reason), state_file: None, state: remains.state }
    }
}

impl Report {
    /// Saves the leftovers' states in a new folder, under `out` or else among the temporary files.
    pub(crate) fn save_leftovers(&mut self, out: Option<&Path>) -> Result<(), Error> {
        if self.leftovers.iter().all(|leftover| leftover.state.is_none()) {
            return Ok(());
        }
        let parent = out.map_or_else(std::env::temp_dir, Path::to_owned);
        let folder = std::fs::create_dir_all(&parent)
            .and_then(|()| tempfile::TempDir::with_prefix_in("planproof-leftovers-", &parent));
        let folder = folder.map_err(|error| Error::in_file(&parent, error))?.keep();
        for (at, leftover) in self.leftovers.iter_mut().enumerate() {
            if let Some(state) = leftover.state.take() {
                let file = folder.join(format!("{}.tfstate", at + 1));
                state.save(&file).map_err(|error| Error::in_file(&file, error))?;
                leftover.state_file = Some(file);
            }
        }
        Ok(())
    }
}
