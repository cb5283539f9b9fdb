//! The kinds of record.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What a [`Step`](crate::Step) does. It displays in kebab case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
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
    /// Plans with a data source that looks the object up.
    ReadData,
    /// Plans with the object's block renamed, and a `moved` block to say so.
    Move,
    /// Applies the configuration, in which several objects are new, with Terraform's usual parallelism.
    CreateTogether,
    /// The same, when it lacks several objects.
    DestroyTogether,
    /// Reads an object that is in no state, by the id that it would have.
    Search,
}

impl fmt::Display for Action {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(out)
    }
}

impl Action {
    /// Whether it applies its plan.
    pub(crate) fn applies(self) -> bool {
        self.configures() || matches!(self, Self::Refresh | Self::Vanish | Self::Destroy | Self::DestroyTogether)
    }

    /// Whether it is to bring its object to a configuration.
    pub(crate) fn configures(self) -> bool {
        use Action::{Create, CreateAfresh, CreateTogether, Replace, Update};
        matches!(self, Create | Update | Replace | CreateAfresh | CreateTogether)
    }
}
