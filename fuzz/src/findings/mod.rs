//! What a run found and what it tried, as data.

mod cause;
mod coverage;
mod finding;
mod leftover;
mod messages;
mod saved;
mod traffic;
mod transcript;

pub use cause::Sighting;
pub(crate) use cause::{Cause, group, share_a_cause};
pub(crate) use coverage::Tally;
pub use coverage::{CodeReached, Coverage, Usage};
pub(crate) use finding::Circumstances;
pub use finding::{Finding, Severity, Step};
pub use leftover::Leftover;
pub use messages::Message;
pub(crate) use saved::{Saved, SavedCase};
use serde::Serialize;
pub use traffic::Request;

/// The version of a report's JSON form.
const VERSION: u32 = 1;

/// The outcome of a run. It displays as text for people, and serialises as `planproof fuzz --json` prints it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    version: u32,
    /// The run's seed.
    pub seed: u64,
    /// The bugs that the baseline does not have, the worst first.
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
    /// Why it ended early, if the API had begun to fail everything or no request came to the proxy.
    pub stopped: Option<String>,
    /// The code that was reached, as `go tool cover` reads it, if the provider was built with coverage.
    #[serde(skip)]
    pub profile: Option<String>,
}

impl Report {
    pub(crate) fn new(seed: u64, all: Vec<Finding>, baseline: &Saved, resources: Vec<Coverage>) -> Self {
        let (mut warnings, errors): (Vec<_>, Vec<_>) = all.into_iter().partition(|it| it.severity == Severity::Warning);
        // A finding about an attribute says more than a warning about it.
        let is_found = |cause: &Cause| errors.iter().flat_map(Finding::causes).any(|it| it.is_beside(cause));
        warnings.retain_mut(|warning| {
            warning.also.retain(|it| !is_found(&it.cause));
            !is_found(&warning.cause)
        });
        let (known, findings) = group(errors).into_iter().partition(|finding| baseline.has(finding));
        let (warnings, leftovers) = (group(warnings), Vec::new());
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
            stopped: None,
            profile: None,
        }
    }

    /// Whether a lack of findings means anything: the run was not cut short, and got as far as a create.
    pub fn is_complete(&self) -> bool {
        let has_run = self.resources.iter().any(|resource| resource.created > 0) || !self.known.is_empty();
        !self.interrupted && self.stopped.is_none() && has_run
    }
}
