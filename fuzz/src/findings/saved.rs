//! The file in which findings are kept: to be replayed first, or to serve as a baseline.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Cause, Finding};
use crate::Error;
use crate::case::{Address, Case, Parent, Step};
use crate::error::{lock_folder, parse_versioned, read_text, write_json};
use crate::knowledge::IdSource;
use crate::settings::Setup;

/// Version 2 adds parents and symptoms, and reads version 1 as it is.
const VERSION: u32 = 2;

/// In a finding's folder.
const OWN_FILE: &str = "case.json";

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Saved {
    version: u32,
    findings: Vec<Entry>,
    /// That of the one finding in a folder's file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub setup: Option<Setup>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Entry {
    #[serde(flatten)]
    cause: Cause,
    /// The provider's words, which version 1 has in place of a symptom.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    kind: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    also: Vec<Cause>,
    summary: String,
    /// Whether the resource had been seen to exist outside the state.
    remote: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    id_source: Option<IdSource>,
    /// The type that the history is about, if it is a parent that is to blame.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    child: Option<String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    parents: BTreeMap<Address, Parent>,
    history: Vec<Step>,
}

#[derive(Clone)]
pub(crate) struct SavedCase {
    pub case: Case,
    /// Whether its resource was known to be remote.
    pub is_remote: bool,
    pub id_source: Option<IdSource>,
    pub cause: Cause,
}

impl Default for Saved {
    fn default() -> Self {
        Self { version: VERSION, findings: Vec::new(), setup: None }
    }
}

impl Entry {
    fn of(finding: &Finding) -> Self {
        let case = &finding.replay.case;
        Self {
            cause: finding.cause.clone(),
            kind: None,
            also: finding.causes().skip(1).cloned().collect(),
            summary: finding.summary.clone(),
            remote: finding.replay.is_remote,
            id_source: finding.replay.id_source.clone(),
            child: (case.resource != finding.resource).then(|| case.resource.to_string()),
            parents: case.parents.clone(),
            history: case.steps.clone(),
        }
    }

    fn case(&self) -> Case {
        let mut steps = self.history.clone();
        // Version 1 left the comparison with a new object unsaid.
        steps.extend(self.cause.symptom.is_none().then(|| crate::case::Operation::CreateAfresh.into()));
        Case {
            resource: self.child.as_ref().unwrap_or(&self.cause.resource).into(),
            parents: self.parents.clone(),
            steps,
        }
    }
}

impl Saved {
    pub fn read(path: &Path) -> Result<Self, Error> {
        parse_versioned(path, &read_text(path)?, "a file of saved findings", VERSION)
    }

    pub fn read_folder(folder: &Path) -> Result<Self, Error> {
        Self::read(&folder.join(OWN_FILE))
    }

    pub fn write_folder(folder: &Path, finding: &Finding) -> Result<(), Error> {
        let saved =
            Self { version: VERSION, findings: vec![Entry::of(finding)], setup: Some(finding.replay.setup.clone()) };
        write_json(&folder.join(OWN_FILE), &saved)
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
        let mut has_changed = false;
        for finding in findings {
            let unknown: Vec<Cause> = finding.causes().filter(|cause| !saved.has_cause(cause)).cloned().collect();
            has_changed |= !unknown.is_empty();
            match saved.findings.iter_mut().find(|entry| finding.causes().any(|cause| entry.cause.matches(cause))) {
                Some(entry) => entry.also.extend(unknown),
                None => saved.findings.extend((!unknown.is_empty()).then(|| Entry::of(finding))),
            }
        }
        if has_changed { write_json(path, &Self { version: VERSION, ..saved }) } else { Ok(()) }
    }

    /// Whether it has the finding in any of the places in which that shows.
    pub fn has(&self, finding: &Finding) -> bool {
        finding.causes().any(|cause| self.has_cause(cause))
    }

    fn has_cause(&self, cause: &Cause) -> bool {
        self.findings.iter().flat_map(|entry| entry.also.iter().chain([&entry.cause])).any(|it| it.is_beside(cause))
    }

    /// The types that are to blame.
    pub fn resources(&self) -> impl Iterator<Item = String> {
        self.findings.iter().map(|entry| entry.cause.resource.clone())
    }

    pub fn cases(&self) -> impl Iterator<Item = SavedCase> {
        self.findings.iter().map(|it| SavedCase {
            case: it.case(),
            is_remote: it.remote,
            id_source: it.id_source.clone(),
            cause: it.cause.clone(),
        })
    }
}
