//! What a case does, step by step.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::input::Input;

/// The steps of one case. Whatever they leave is destroyed afterwards.
pub(crate) type History = Vec<Step>;

/// The names of the objects that a history can have.
pub(crate) const OBJECTS: [&str; 2] = ["a", "b"];

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Step {
    /// A position in [`OBJECTS`].
    #[serde(default)]
    pub object: usize,
    pub operation: Operation,
    /// A replacement in this step creates before it destroys.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub create_first: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fault: Option<Fault>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Operation {
    /// Creates the object, or changes it to this configuration.
    Apply(Input),
    /// Replaces the object though nothing changed.
    Replace,
    /// Applies a refresh-only plan.
    Refresh,
    /// Forgets the object and imports it by its id.
    Import,
    /// Forgets the object and imports it by its identity.
    ImportByIdentity,
    /// Looks for the object with the list resource of the same name.
    List,
    /// Destroys the object, and puts the old state back.
    Vanish,
    /// Changes the object to this configuration, and puts the old state back.
    Drift(Input),
    /// Runs the author's hook of this name, which changes the object in the API.
    Tamper(String),
    /// Labels the state with the schema version before this one.
    Backdate,
    /// Goes on with the new provider. The steps before this one use the old.
    Upgrade,
    Destroy,
}

/// What goes wrong in the API during a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Fault {
    /// The nth request fails, counting from 1.
    FailedRequest(usize),
    /// The first read after a write does not see it.
    StaleRead,
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::FailedRequest(nth) => write!(out, "request {nth} to the API fails"),
            Self::StaleRead => out.write_str("the API's reads lag its writes"),
        }
    }
}

impl From<Operation> for Step {
    fn from(operation: Operation) -> Self {
        Self { object: 0, operation, create_first: false, fault: None }
    }
}

impl Step {
    pub fn apply(config: Input) -> Self {
        Operation::Apply(config).into()
    }

    pub fn creating_first(self) -> Self {
        Self { create_first: true, ..self }
    }

    pub fn with_fault(self, fault: Fault) -> Self {
        Self { fault: Some(fault), ..self }
    }

    pub fn on(self, object: usize) -> Self {
        Self { object, ..self }
    }

    pub fn config(&self) -> Option<&Input> {
        match &self.operation {
            Operation::Apply(config) | Operation::Drift(config) => Some(config),
            _ => None,
        }
    }

    pub fn config_mut(&mut self) -> Option<&mut Input> {
        match &mut self.operation {
            Operation::Apply(config) | Operation::Drift(config) => Some(config),
            _ => None,
        }
    }
}

pub(crate) fn configs(history: &[Step]) -> impl DoubleEndedIterator<Item = &Input> {
    history.iter().filter_map(Step::config)
}
