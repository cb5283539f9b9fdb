//! The state file of one command: locked, read once, and written whenever there is something new.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use planproof::engine::LiveState;
use planproof::{Diagnostic, Diagnostics, State, private_file};

use super::lock::Lock;
use crate::terraform::flags::{Locking, StateOutput};

/// Where a state goes that cannot be written to its own file, as in Terraform.
const RESCUE: &str = "errored.tfstate";

pub struct StateFile {
    pub live: LiveState,
    /// What the file that is written to holds.
    stored: Option<State>,
    path: PathBuf,
    /// Taken by the first write.
    backup: Option<PathBuf>,
    _lock: Option<Lock>,
}

impl StateFile {
    /// The state in a file, unless there is no such file. A write is atomic, so reading needs no lock.
    pub fn read(path: &Path) -> Result<Option<State>, Diagnostics> {
        let mut start = [0; 3];
        if File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == *"\u{feff}".as_bytes()
        {
            let detail = format!("{} starts with a byte-order mark, which Terraform refuses.", path.display());
            return Err(Diagnostic::error("Unsupported state file format", detail).into());
        }
        if path.try_exists().is_ok_and(|exists| !exists) { Ok(None) } else { State::load(path).map(Some) }
    }

    pub fn open(source: PathBuf, locking: &Locking, output: &StateOutput) -> Result<Self, Diagnostics> {
        let path = output.state_out.clone().unwrap_or_else(|| source.clone());
        let lock = locking.lock.then(|| Lock::acquire(&path, locking.lock_timeout)).transpose()?;
        let read = Self::read(&source)?;
        let stored = if path == source { read.clone() } else { Self::read(&path)? };
        let backup = output.backup.clone().unwrap_or_else(|| path.with_added_extension("backup"));
        let backup = Some(backup).filter(|backup| backup.as_os_str() != "-");
        Ok(Self { live: LiveState::new(read.unwrap_or_default()), stored, path, backup, _lock: lock })
    }

    /// Writes the state if it has changed.
    pub fn persist(&mut self) -> Result<(), Diagnostic> {
        let mut state = self.live.get();
        if self.stored.as_ref().is_some_and(|stored| stored.has_same_content(&state)) {
            return Ok(());
        }
        while state.lineage().is_empty() || self.stored.as_ref().is_some_and(|it| it.serial() == state.serial()) {
            self.live.lock().advance();
            state = self.live.get();
        }
        if let (Some(backup), Some(_)) = (&self.backup, &self.stored) {
            let copied = std::fs::read(&self.path).and_then(|old| private_file::write(backup, &old));
            copied.map_err(|why| failure(backup, &why))?;
        }
        self.backup = None;
        self.path
            .parent()
            .map_or(Ok(()), std::fs::create_dir_all)
            .and_then(|()| state.save(&self.path))
            .map_err(|why| failure(&self.path, &why))?;
        self.stored = Some(state);
        Ok(())
    }

    /// As `persist`, for a state that tells of objects which would otherwise be lost.
    pub fn persist_or_rescue(&mut self) -> Result<(), Diagnostic> {
        self.persist().map_err(|mut error| {
            let state = self.live.get();
            let elsewhere = std::env::temp_dir().join(format!("{}-{RESCUE}", state.lineage()));
            error.detail += &match [RESCUE.into(), elsewhere].into_iter().find(|path| state.save(path).is_ok()) {
                Some(path) => format!("\n\nThe state has been written to {} instead.", path.display()),
                None => {
                    let lost: String = state.addresses().map(|address| format!("\n  {address}")).collect();
                    format!("\n\nIt could not be written anywhere else. These objects may exist:{lost}")
                }
            };
            error
        })
    }
}

fn failure(path: &Path, why: &std::io::Error) -> Diagnostic {
    Diagnostic::error("Failed to save state", format!("Error saving state to {}: {why}", path.display()))
}
