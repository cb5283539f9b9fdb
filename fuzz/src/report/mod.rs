//! What a run found, and the forms that it is written in.

mod coverage;
mod finding;
mod folder;
mod leftover;
mod messages;
mod rust_test;
mod saved;
mod text;

use std::time::Duration;

pub use coverage::Coverage;
pub(crate) use coverage::Tally;
pub(crate) use finding::Sign;
pub use finding::{Action, Finding, Severity, Step};
pub use leftover::Leftover;
pub use messages::Message;
pub(crate) use saved::Saved;
use serde::Serialize;

/// The version of a report's JSON form.
const VERSION: u32 = 1;

/// The outcome of a run. It displays as text for people, and serialises as `planproof fuzz --json` prints it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    version: u32,
    /// The run's seed.
    pub seed: u64,
    /// The bugs that the baseline does not have.
    pub findings: Vec<Finding>,
    /// What looks wrong, but may be intended.
    pub warnings: Vec<Finding>,
    /// The bugs that the baseline has.
    pub known: Vec<Finding>,
    /// What was exercised.
    pub resources: Vec<Coverage>,
    /// What could not be destroyed.
    pub leftovers: Vec<Leftover>,
    /// How long the run took.
    pub seconds: f64,
    /// Whether a signal, such as Ctrl-C, ended it.
    pub interrupted: bool,
}

/// How far a run has come.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The type that the last case was about.
    pub resource: String,
    /// The cases so far, of all types.
    pub cases: usize,
    /// The findings so far.
    pub findings: usize,
    /// The time so far.
    pub elapsed: Duration,
}

impl Report {
    pub(crate) fn new(seed: u64, mut all: Vec<Finding>, baseline: &Saved, resources: Vec<Coverage>) -> Self {
        all.sort_by(|one, other| one.cause.cmp(&other.cause));
        let (mut warnings, errors): (Vec<_>, Vec<_>) = all.into_iter().partition(|it| it.severity == Severity::Warning);
        warnings.retain(|warning| !errors.iter().any(|error| error.cause == warning.cause));
        let (known, findings) = errors.into_iter().partition(|finding| baseline.has(finding));
        let leftovers = Vec::new();
        Self {
            version: VERSION,
            seed,
            findings,
            warnings,
            known,
            resources,
            leftovers,
            seconds: 0.0,
            interrupted: false,
        }
    }

    /// Whether a lack of findings means anything: the run was not interrupted, and got as far as a create.
    pub fn is_complete(&self) -> bool {
        !self.interrupted && (self.resources.iter().any(|resource| resource.created > 0) || !self.known.is_empty())
    }
}
