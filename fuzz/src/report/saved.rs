//! The file in which findings are kept: to be replayed first, or to serve as a baseline.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Finding;
use super::finding::Cause;
use crate::Error;
use crate::error::{lock_folder, read_text, write_text};
use crate::history::History;

const VERSION: u32 = 1;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Saved {
    version: u32,
    findings: Vec<Entry>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Entry {
    #[serde(flatten)]
    cause: Cause,
    summary: String,
    /// Whether the resource had been seen to exist outside the state.
    remote: bool,
    history: History,
}

impl Default for Saved {
    fn default() -> Self {
        Self { version: VERSION, findings: Vec::new() }
    }
}

impl Saved {
    pub fn read(path: &Path) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }
        let text = read_text(path)?;
        let unreadable = |error| Error::in_file(path, format!("it is not a file of saved findings: {error}"));
        match serde_json::from_str(&text).map_err(unreadable)? {
            Header { version: VERSION } => serde_json::from_str(&text).map_err(unreadable),
            Header { version } => {
                Err(Error::in_file(path, format!("it is of version {version}, and planproof reads version {VERSION}")))
            }
        }
    }

    /// Adds findings to the file as it is now, since another run may share it. Those that no longer fail stay, in
    /// case they come back.
    pub fn add_to<'a>(path: &Path, findings: impl Iterator<Item = &'a Finding>) -> Result<(), Error> {
        let mut findings = findings.peekable();
        if findings.peek().is_none() {
            return Ok(());
        }
        let _turn = lock_folder(path.parent().unwrap_or(path))?;
        let mut saved = if path.exists() { Self::read(path)? } else { Self::default() };
        let new = findings.filter(|finding| !saved.has(finding)).map(|finding| Entry {
            cause: finding.cause.clone(),
            summary: finding.summary.clone(),
            remote: finding.replay.is_remote,
            history: finding.replay.history.clone(),
        });
        let new: Vec<Entry> = new.collect();
        if new.is_empty() {
            return Ok(());
        }
        saved.findings.extend(new);
        write_text(path, &(serde_json::to_string_pretty(&saved).map_err(|error| Error::in_file(path, error))? + "\n"))
    }

    pub fn has(&self, finding: &Finding) -> bool {
        self.findings.iter().any(|entry| entry.cause == finding.cause)
    }

    pub fn histories<'a>(&'a self, resource: &'a str) -> impl Iterator<Item = (History, bool)> + 'a {
        self.findings.iter().filter(move |it| it.cause.resource == resource).map(|it| (it.history.clone(), it.remote))
    }
}
