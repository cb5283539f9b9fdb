//! Saves and reports what a command could not destroy.
//!
//! The state gets a folder of its own, with a configuration that has no more than its providers. In the module's
//! folder, `terraform destroy -state=FILE` would ignore the file if there is a backend, and destroy what that holds.

mod providers;
mod rescue;

use std::io;
use std::path::{Path, PathBuf};

pub(crate) use providers::save_with_providers;
pub(crate) use rescue::Follower;
pub use rescue::Rescue;

use crate::render::printable;
use crate::{State, private_file};

/// How the name of each such folder starts.
pub const FOLDER_PREFIX: &str = "planproof-leftovers-";

/// Makes a folder in which Terraform can destroy a state, and gives the state file. The folder is in `parent`, or
/// failing that among the temporary files.
pub fn save(state: &State, configuration: &str, parent: Option<&Path>) -> Result<PathBuf, String> {
    let save_in = |parent: &Path| {
        std::fs::create_dir_all(parent)?;
        let folder = tempfile::TempDir::with_prefix_in(FOLDER_PREFIX, parent)?;
        let file = fill(folder.path(), state, configuration)?;
        _ = folder.keep();
        io::Result::Ok(file)
    };
    let saved = parent.and_then(|parent| save_in(parent).ok()).map_or_else(|| save_in(&std::env::temp_dir()), Ok);
    saved.map_err(|why| format!("its state could not be saved: {why}"))
}

fn fill(folder: &Path, state: &State, configuration: &str) -> io::Result<PathBuf> {
    let file = folder.join("terraform.tfstate");
    private_file::write(&folder.join("main.tf"), configuration.as_bytes())?;
    state.save(&file).map(|()| file)
}

/// What to do with a saved state.
pub fn advice(state_file: &Path) -> String {
    format!("the state is in {}: run `terraform init` and `terraform destroy` in its folder", state_file.display())
}

/// A line for each object, and one for each state that holds some.
pub fn describe(objects: &[String], state_files: &[PathBuf]) -> String {
    let lines = objects.iter().map(|address| format!("left behind: {address}"));
    lines.chain(state_files.iter().map(|file| advice(file))).map(|line| format!("  {}\n", printable(&line))).collect()
}
