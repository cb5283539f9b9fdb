//! What a case does, step by step.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Not;

use planproof_model::Text;
use serde::{Deserialize, Serialize};

use super::Fault;
use super::{Address, Input};

/// A history of a few objects of one type, and of the parents that they refer to. Whatever it leaves is destroyed.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Case {
    pub resource: Text,
    /// Each is created with the first object that refers to it, and stays to the end.
    pub parents: BTreeMap<Address, Parent>,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Parent {
    pub config: Input,
    /// The attributes that its children manage, for its `ignore_changes`.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub ignored: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Step {
    #[serde(default)]
    pub object: Target,
    pub operation: Operation,
    /// A replacement in this step creates before it destroys.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub create_first: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fault: Option<Fault>,
    /// An attribute that is written with this value, and listed in `ignore_changes`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ignoring: Option<(String, Input)>,
}

/// The object that a step is about.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Target {
    /// One of the case's own type, by its position.
    Own(usize),
    Parent(Address),
}

impl Default for Target {
    fn default() -> Self {
        Self::Own(0)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Operation {
    /// Creates the object, or changes it to this configuration.
    Apply(Input),
    /// Creates only the parents that this configuration refers to.
    Parents(Input),
    /// Replaces the object though nothing changed.
    Replace,
    /// Applies a refresh-only plan.
    Refresh,
    /// Forgets the object and imports it by its id, or as the author says.
    Import,
    /// The same, by an id that is made from this template.
    ImportBy(String),
    /// Forgets the object and imports it by its identity.
    ImportByIdentity,
    /// Looks for the object with the list resource of the same name.
    List,
    /// Reads the data source of the same name. Each of its arguments is given an attribute of the object.
    ReadData(BTreeMap<String, String>),
    /// Plans with the block renamed, and a `moved` block to say so.
    Move,
    /// Destroys the object with all that refers to it, and puts the old state back.
    Vanish,
    /// Changes the object to this configuration, and puts the old state back.
    Drift(Input),
    /// Runs the author's hook of this name, which changes the object in the API.
    Tamper(String),
    /// Labels the state with the schema version before this one.
    Backdate,
    /// Goes on with the new provider. The steps before this one use the old.
    Upgrade,
    /// Destroys the object and creates it again, if it has been through more than a plain create.
    CreateAfresh,
    /// Creates several objects in one apply, and destroys them in another.
    Siblings(Siblings),
    Destroy,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Siblings {
    pub config: Input,
    pub count: usize,
    /// The attribute in which each refers to a parent of its own. They share all others.
    pub varied: Option<String>,
    /// The provider is asked for all at the same time.
    pub at_once: bool,
}

impl From<Operation> for Step {
    fn from(operation: Operation) -> Self {
        Self { object: Target::default(), operation, create_first: false, fault: None, ignoring: None }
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

    pub fn on(self, position: usize) -> Self {
        Self { object: Target::Own(position), ..self }
    }

    pub fn on_parent(self, parent: &Address) -> Self {
        Self { object: Target::Parent(parent.clone()), ..self }
    }

    /// The configuration that it gives to an object of the case's own type.
    pub fn config(&self) -> Option<&Input> {
        match (&self.object, &self.operation) {
            (Target::Parent(_), _) => None,
            (_, Operation::Apply(config) | Operation::Drift(config)) => Some(config),
            (_, Operation::Siblings(siblings)) => Some(&siblings.config),
            _ => None,
        }
    }

    pub fn config_mut(&mut self) -> Option<&mut Input> {
        match (&self.object, &mut self.operation) {
            (Target::Parent(_), _) => None,
            (_, Operation::Apply(config) | Operation::Drift(config)) => Some(config),
            (_, Operation::Siblings(siblings)) => Some(&mut siblings.config),
            _ => None,
        }
    }
}

pub(crate) fn configs(steps: &[Step]) -> impl DoubleEndedIterator<Item = &Input> {
    steps.iter().filter_map(Step::config)
}

impl Case {
    pub fn new(resource: &str, steps: Vec<Step>) -> Self {
        Self { resource: resource.into(), parents: BTreeMap::new(), steps }
    }

    pub fn address(&self, target: &Target) -> Address {
        match target {
            Target::Own(position) => Address::own(&self.resource, *position),
            Target::Parent(address) => address.clone(),
        }
    }

    pub fn parent(&self, address: &Address) -> Option<&Parent> {
        self.parents.get(&address.numbered(0))
    }

    /// Another history, with those of these parents that it needs.
    pub fn with_steps(&self, steps: Vec<Step>) -> Self {
        let mut case = Self::new(&self.resource, steps);
        let bare = case
            .steps
            .iter()
            .filter_map(|it| if let Operation::Parents(config) = &it.operation { Some(config) } else { None });
        let mut wanted: Vec<Address> = configs(&case.steps).chain(bare).flat_map(Input::parents).collect();
        while let Some(address) = wanted.pop() {
            if let Some(parent) = self.parent(&address)
                && case.parents.insert(address.numbered(0), parent.clone()).is_none()
            {
                wanted.extend(parent.config.parents());
            }
        }
        case
    }
}
