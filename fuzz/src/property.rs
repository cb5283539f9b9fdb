//! What the fuzzer holds a provider to.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Something that holds for every correct provider. It displays, and is written in files, in
/// kebab case: `empty-plan`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Property {
    /// The provider neither panics nor exits.
    NoPanic,
    /// Every call returns within the time limit.
    NoHang,
    /// Plans and results keep Terraform's contract.
    Contract,
    /// After an apply, the plan is empty.
    EmptyPlan,
    /// After an apply, a refresh changes nothing.
    StableRefresh,
    /// What was created can be read.
    Readable,
    /// What was created can be destroyed.
    Destroyable,
    /// Updating from A to B ends where creating B does.
    UpdateEqualsCreate,
    /// A replacement is blamed only on attributes whose configuration changed.
    JustifiedReplacement,
    /// What is accepted when known is accepted when unknown, and ends the same.
    UnknownEqualsKnown,
    /// Import, by id or by identity, gives the same state and an empty plan.
    ImportRoundTrip,
    /// A change made behind Terraform's back is noticed and repaired.
    DriftNoticed,
    /// An object that was deleted behind Terraform's back is created again.
    VanishedRecreated,
    /// A read that fails keeps the object in the state.
    FailedReadKeeps,
    /// After a failure, trying again ends where success would have.
    RetryConverges,
    /// After destroy, nothing is left.
    NothingLeft,
    /// Sensitive and write-only values appear in no message and no other attribute.
    NoSecretLeak,
    /// State from an old provider gives an empty plan and the same values with the new one.
    Upgrade,
    /// What was created is found by the list resource of the same name.
    Listed,
    /// An object's identity does not change while it exists.
    StableIdentity,
    /// Objects that can be created or destroyed one after another can be so at the same time.
    ParallelEqualsSerial,
    /// A data source says of an object what its resource does.
    DataSourceAgrees,
    /// An update of which the API took nothing leaves the old values in the state.
    FailedUpdateKeeps,
    /// A delete that fails keeps the object in the state.
    FailedDeleteKeeps,
    /// A request that is repeated makes no second object.
    RetryMakesOne,
    /// A refresh or a plan changes nothing in the API.
    ReadsDoNotWrite,
    /// A destroy has the API delete something.
    DestroyDeletes,
    /// The author's own invariants hold.
    Invariant,
}

impl fmt::Display for Property {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(out)
    }
}
