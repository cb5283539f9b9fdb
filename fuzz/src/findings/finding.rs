//! One bug, with the shortest history that shows it.

use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;

use super::traffic::{self, Request};
use super::{Cause, Sighting, transcript};
use crate::Property;
use crate::case::{Case, Outlines};
use crate::knowledge::IdSource;
use crate::properties::{Sign, Violation};
use crate::settings::{Setup, Subject};
use crate::trace::{Action, Moment, Trace};

/// Whether a finding is surely a bug.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Severity {
    /// It is, and it fails the run.
    Error,
    /// It may be intended.
    Warning,
}

/// A broken property. It displays with its steps and its explanation.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The resource type.
    pub resource: String,
    /// What does not hold.
    pub property: Property,
    /// The attribute that shows it or sets it off, as `name` or `block.name`.
    pub attribute: Option<String>,
    /// Whether it is surely a bug.
    pub severity: Severity,
    /// What went wrong, in one line.
    pub summary: String,
    /// The values, the likely cause and its remedy.
    pub explanation: String,
    /// The shortest history that was found to show it. It shows in the last step.
    pub steps: Vec<Step>,
    /// The requests that bear on it, if the traffic was intercepted.
    pub requests: Vec<Request>,
    /// The other attributes and types in which the same cause shows.
    pub also: Vec<Sighting>,
    /// It takes a value that few people would write, and so ranks last unless it is a crash.
    pub needs_unusual_value: bool,
    /// The seed of the run.
    pub seed: u64,
    /// How many cases its worker had run on the resource when it first showed.
    pub case: usize,
    /// Where it was written out, if it was.
    pub folder: Option<PathBuf>,
    #[serde(skip)]
    pub(crate) cause: Cause,
    #[serde(skip)]
    pub(crate) manner: String,
    /// It showed too late to be shrunk or confirmed.
    #[serde(skip)]
    pub(crate) is_unconfirmed: bool,
    #[serde(skip)]
    pub(crate) replay: Replay,
}

/// What it takes to show a finding again, here or elsewhere.
#[derive(Clone, Debug)]
pub(crate) struct Replay {
    pub case: Case,
    pub is_remote: bool,
    pub id_source: Option<IdSource>,
    pub call_timeout: Duration,
    pub sign: Sign,
    /// The top-level attribute in which the sign shows.
    pub shown_in: Option<String>,
    pub setup: Setup,
}

/// What the search knows of a violation, beyond its trace.
pub(crate) struct Circumstances {
    pub cause: Cause,
    pub manner: String,
    pub needs_unusual_value: bool,
    pub seed: u64,
    pub case: usize,
    pub is_remote: bool,
    pub id_source: Option<IdSource>,
    pub call_timeout: Duration,
}

/// One step of a finding.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Step {
    /// What is done.
    pub operation: Action,
    /// The object that it is done to.
    pub address: String,
    /// The whole configuration.
    pub hcl: String,
    /// The template of an import's id, a list's query, a hook's name, or the schema version gone back to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub argument: Option<String>,
    /// What goes wrong in the API meanwhile.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fault: Option<String>,
    /// Whether it ends in an error.
    pub fails: bool,
    /// The proxy's fault, with requests counted over the whole plan or apply.
    #[serde(skip)]
    pub(crate) injection: Option<crate::case::Injection>,
}

impl Finding {
    pub(crate) fn new(
        violation: &Violation,
        trace: &Trace,
        outlines: &Outlines,
        subject: &Subject,
        known: Circumstances,
    ) -> Self {
        let outline = outlines.of(&violation.symptom.resource);
        let Circumstances { cause, manner, needs_unusual_value, seed, case, is_remote, id_source, call_timeout } =
            known;
        Self {
            resource: cause.resource.clone(),
            property: cause.property,
            attribute: cause.attribute.clone(),
            severity: if violation.symptom.is_warning { Severity::Warning } else { Severity::Error },
            summary: subject.redact(&violation.summary),
            explanation: subject.redact(violation.explanation.trim_end()),
            steps: transcript::leading_to(Moment { trace, at: violation.at }),
            requests: traffic::bearing_on(Moment { trace, at: violation.at }, outlines, subject),
            also: Vec::new(),
            needs_unusual_value,
            seed,
            case,
            folder: None,
            cause,
            manner,
            is_unconfirmed: false,
            replay: Replay {
                case: trace.case_up_to(violation.at),
                is_remote,
                id_source,
                call_timeout,
                sign: violation.sign,
                shown_in: violation.attribute.or(violation.witness).map(|id| outline[outline.top(id)].name.to_string()),
                setup: subject.setup(),
            },
        }
    }

    /// Its own, and those that are listed under it.
    pub(crate) fn causes(&self) -> impl Iterator<Item = &Cause> + Clone {
        std::iter::once(&self.cause).chain(self.also.iter().map(|sighting| &sighting.cause))
    }

    /// A name for its folder or its test, of lower-case letters, digits and underscores.
    pub(crate) fn slug(&self) -> String {
        let words = format!("{}_{}_{}", self.resource, self.property, self.attribute.as_deref().unwrap_or_default());
        words.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_").trim_matches('_').to_owned()
    }
}
