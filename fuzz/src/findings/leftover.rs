//! What could not be destroyed.

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::execute::Remains;
use crate::settings::Subject;

/// Objects of one case that may still exist.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Leftover {
    /// Each one's address and id.
    pub objects: Vec<String>,
    /// Why they could not be destroyed.
    pub reason: String,
    /// A Terraform state file that holds them, unless the provider lost track of them. `terraform destroy` works in
    /// its folder.
    pub state_file: Option<PathBuf>,
}

impl Leftover {
    /// Saves the state at once, under `out` if there is one, so that it outlives a run that is killed later.
    pub(crate) fn save(remains: Remains, subject: &Subject, out: Option<&Path>) -> Self {
        let objects = remains.objects.iter().map(|object| subject.redact(object)).collect();
        let mut reason = subject.redact(&remains.reason);
        let saved = remains.state.map(|state| planproof::leftovers::save(&state, &subject.surroundings, out));
        let state_file = saved.and_then(|saved| saved.map_err(|why| reason += &format!("; {why}")).ok());
        Self { objects, reason, state_file }
    }
}
