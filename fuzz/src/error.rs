//! Why a run could not be made.

use std::fs::File;
use std::path::Path;

use serde::de::DeserializeOwned;

/// The fuzzer could not run, or could not finish. Findings are not errors: they are in the [`Report`](crate::Report).
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }

    pub(crate) fn in_file(path: &Path, problem: impl std::fmt::Display) -> Self {
        Self(format!("{}: {problem}", path.display()))
    }
}

pub(crate) fn read_text(path: &Path) -> Result<String, Error> {
    let text = std::fs::read_to_string(path).map_err(|error| Error::in_file(path, error))?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

pub(crate) fn write_text(path: &Path, text: &str) -> Result<(), Error> {
    let folder = path.parent().map_or(Ok(()), std::fs::create_dir_all);
    folder
        .and_then(|()| planproof::private_file::write(path, text.as_bytes()))
        .map_err(|error| Error::in_file(path, error))
}

/// Makes a folder, and keeps other runs out of it for as long as the result lives.
pub(crate) fn lock_folder(folder: &Path) -> Result<Option<File>, Error> {
    let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
    std::fs::create_dir_all(folder).map_err(|error| Error::in_file(folder, error))?;
    // Where folders cannot be locked, saving without a lock is better than not saving.
    Ok(File::open(folder).ok().filter(|folder| folder.lock().is_ok()))
}

/// Reads a JSON file that has a `version`, which must be one that this release knows.
pub(crate) fn parse_versioned<T: DeserializeOwned>(
    path: &Path,
    text: &str,
    what: &str,
    latest: u32,
) -> Result<T, Error> {
    #[derive(serde::Deserialize)]
    struct Header {
        version: u32,
    }
    let unreadable = |error| Error::in_file(path, format!("it is not {what}: {error}"));
    match serde_json::from_str(text).map_err(unreadable)? {
        Header { version } if (1..=latest).contains(&version) => serde_json::from_str(text).map_err(unreadable),
        Header { version } => {
            Err(Error::in_file(path, format!("it is of version {version}, and planproof reads up to version {latest}")))
        }
    }
}

pub(crate) fn write_json(path: &Path, content: &impl serde::Serialize) -> Result<(), Error> {
    write_text(path, &(serde_json::to_string_pretty(content).map_err(|error| Error::in_file(path, error))? + "\n"))
}
