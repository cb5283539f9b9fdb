//! The file in which findings are kept: to be replayed first, or to serve as a baseline.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Finding;
use super::finding::Cause;
use crate::Error;
use crate::error::{read_text, write_text};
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

    /// Writes the file, unless there is nothing to keep.
    pub fn write(&self, path: &Path) -> Result<(), Error> {
        if self.findings.is_empty() {
            return Ok(());
        }
        write_text(path, &(serde_json::to_string_pretty(self).map_err(|error| Error::in_file(path, error))? + "\n"))
    }

    /// The same with more findings. Those that no longer fail stay, in case they come back.
    pub fn with<'a>(&self, findings: impl Iterator<Item = &'a Finding>) -> Self {
        let new = findings.filter(|finding| !self.has(finding)).map(|finding| Entry {
            cause: finding.cause.clone(),
            summary: finding.summary.clone(),
            remote: finding.replay.is_remote,
            history: finding.replay.history.clone(),
        });
        Self { version: VERSION, findings: self.findings.iter().cloned().chain(new).collect() }
    }

    pub fn has(&self, finding: &Finding) -> bool {
        self.findings.iter().any(|entry| entry.cause == finding.cause)
    }

    pub fn histories<'a>(&'a self, resource: &'a str) -> impl Iterator<Item = (History, bool)> + 'a {
        self.findings.iter().filter(move |it| it.cause.resource == resource).map(|it| (it.history.clone(), it.remote))
    }
}
