//! Where a fake API keeps its data.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use serde::Serialize;
use serde::de::DeserializeOwned;

/// Data in memory, or in a JSON file that several processes can share.
#[derive(Debug)]
pub enum Store<T> {
    /// In memory.
    Memory(Mutex<T>),
    /// In this file, which need not exist yet.
    File(PathBuf),
}

impl<T: Default + Serialize + DeserializeOwned> Store<T> {
    /// Runs `change` with the data to itself, and keeps what it leaves.
    pub fn with<R>(&self, change: impl FnOnce(&mut T) -> R) -> io::Result<R> {
        match self {
            Self::Memory(data) => Ok(change(&mut data.lock().unwrap_or_else(PoisonError::into_inner))),
            Self::File(path) => {
                Self::in_file(path, change).map_err(|error| io::Error::other(format!("{}: {error}", path.display())))
            }
        }
    }

    fn in_file<R>(path: &Path, change: impl FnOnce(&mut T) -> R) -> io::Result<R> {
        let lock = File::create(path.with_added_extension("lock"))?;
        lock.lock()?;
        let before = match fs::read(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            read => read?,
        };
        let mut data = if before.is_empty() { T::default() } else { serde_json::from_slice(&before)? };
        let result = change(&mut data);
        let after = serde_json::to_vec_pretty(&data)?;
        if after != before {
            replace_file(path, &after)?;
        }
        Ok(result)
    }
}

/// Writes a file in one step: a reader, or a crash, sees the old content or the new.
fn replace_file(path: &Path, content: &[u8]) -> io::Result<()> {
    let path = std::path::absolute(path)?;
    let mut draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
    draft.write_all(content)?;
    draft.persist(&path)?;
    Ok(())
}
