//! One bug, with the shortest history that shows it.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::Property;
use crate::conceal::is_collection;
use crate::execute::Observation;
use crate::history::History;
use crate::outline::FieldId;
use crate::subject::Subject;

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
    /// The seed of the run.
    pub seed: u64,
    /// How many cases its worker had run on the resource when it first showed.
    pub case: usize,
    /// Where it was written out, if it was.
    pub folder: Option<PathBuf>,
    #[serde(skip)]
    pub(crate) cause: Cause,
    #[serde(skip)]
    pub(crate) replay: Replay,
}

/// What makes findings the same one, from run to run.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Cause {
    pub resource: String,
    pub property: Property,
    pub attribute: Option<String>,
    pub kind: String,
}

/// What it takes to show a finding again, here or elsewhere.
#[derive(Clone, Debug)]
pub(crate) struct Replay {
    pub history: History,
    pub is_remote: bool,
    pub sign: Sign,
    /// The top-level attribute in which the sign shows.
    pub shown_in: Option<String>,
    pub provider: String,
    /// The variables that stand for the author's sensitive values, each with whether it is a collection.
    pub variables: Vec<(String, bool)>,
    /// The names of the environment variables that the provider was given.
    pub environment: Vec<String>,
}

/// How a finding shows in the last of its steps, to somebody who repeats them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Sign {
    Error,
    /// The plan is not empty.
    Changes,
    /// The plan is empty, and should not be.
    NoChanges,
    Replacement,
    /// The attribute's value is not what it was before the step.
    ChangedValue,
    /// Only in the API, the provider's messages or the time taken.
    Unseen,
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
}

/// What a [`Step`] does. It displays in kebab case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Action {
    /// Applies the configuration, in which the object is new.
    Create,
    /// Applies the configuration, in which the object has changed.
    Update,
    /// Applies with `-replace`.
    Replace,
    /// Plans.
    Plan,
    /// Applies with `-refresh-only`.
    Refresh,
    /// Takes the object out of the state, and imports it by its id.
    Import,
    /// Takes the object out of the state, and plans to import it by its identity.
    ImportByIdentity,
    /// Runs a query for all objects of the type.
    List,
    /// Applies the configuration, which lacks the object, and puts the old state back.
    Vanish,
    /// Applies the configuration, and puts the old state back.
    Drift,
    /// Runs one of the author's hooks, which changes the object in the API.
    Tamper,
    /// Labels the stored object with an earlier schema version, and plans.
    Backdate,
    /// Switches from the old provider to the new, and plans.
    Upgrade,
    /// Applies the configuration, which lacks the object.
    Destroy,
    /// Destroys the object, and creates it again from the same configuration.
    CreateAfresh,
}

impl fmt::Display for Action {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(out)
    }
}

impl Step {
    pub(crate) fn new(operation: Action, address: &str, hcl: String) -> Self {
        Self { operation, address: address.to_owned(), hcl, argument: None, fault: None }
    }
}

impl Finding {
    pub(crate) fn new(
        subject: &Subject,
        observation: &Observation,
        attribute: Option<FieldId>,
        (seed, case): (u64, usize),
        history: History,
        is_remote: bool,
    ) -> Self {
        let (outline, symptom) = (&subject.outline, &observation.symptom);
        let (resource, attribute) = (subject.type_name().to_owned(), attribute.map(|id| outline[id].path.clone()));
        let top_level = |id| outline.lineage(id).first().map(|&top| outline[top].name.to_string());
        Self {
            resource: resource.clone(),
            property: symptom.property,
            attribute: attribute.clone(),
            severity: if symptom.is_warning { Severity::Warning } else { Severity::Error },
            summary: subject.redact(&observation.summary),
            explanation: subject.redact(observation.explanation.trim_end()),
            steps: observation.transcript.clone(),
            seed,
            case,
            folder: None,
            cause: Cause { resource, property: symptom.property, attribute, kind: subject.redact(&symptom.kind) },
            replay: Replay {
                history,
                is_remote,
                sign: observation.sign,
                shown_in: observation.attribute.and_then(top_level),
                provider: subject.provider.clone(),
                environment: subject.environment.clone(),
                variables: subject.secrets.iter().map(|(name, value)| (name.clone(), is_collection(value))).collect(),
            },
        }
    }

    /// A name for its folder or its test, of lower-case letters, digits and underscores.
    pub(crate) fn slug(&self) -> String {
        let words = format!("{}_{}_{}", self.resource, self.property, self.attribute.as_deref().unwrap_or_default());
        words.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_").trim_matches('_').to_owned()
    }
}
