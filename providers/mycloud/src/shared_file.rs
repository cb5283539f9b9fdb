//! Files that several processes change.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::NamedTempFile;

/// Runs `change` with a JSON file's data to itself, and keeps what it leaves. The file need not exist yet.
pub fn update<T: Default + Serialize + DeserializeOwned, R>(
    path: &Path,
    change: impl FnOnce(&mut T) -> R,
) -> io::Result<R> {
    let attempt = || {
        let turn = File::create(path.with_added_extension("lock"))?;
        turn.lock()?;
        let stored = if_found(fs::read(path))?.filter(|json| !json.is_empty());
        let mut data = stored.map(|json| serde_json::from_slice(&json)).transpose()?.unwrap_or_default();
        let result = change(&mut data);
        replace(path, &serde_json::to_vec_pretty(&data)?).map(|()| result)
    };
    attempt().map_err(|error| io::Error::other(format!("{}: {error}", path.display())))
}

/// A reader, or a crash, sees the old content or the new.
pub fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let mut draft = NamedTempFile::new_in(std::path::absolute(path)?.with_file_name(""))?;
    draft.write_all(content)?;
    draft.persist(path)?;
    Ok(())
}

pub fn if_found<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}
