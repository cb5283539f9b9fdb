//! What an apply will do, as data.

mod json;
mod text;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::SystemTime;

use planproof_model::address::{AbsInstance, Mode, ProviderConfig};
use planproof_model::provider::Deferred;
use planproof_model::schema::Schema;
use planproof_model::{Path, Text, Value};

use crate::engine::{CheckResult, Handover, PlanOptions, Program};
use crate::state::{Place, State};

/// What happens to an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Action {
    /// Nothing.
    NoOp,
    /// It is created.
    Create,
    /// The data source is read during apply.
    Read,
    /// It is updated in place.
    Update,
    /// It is deleted, then created again.
    DeleteThenCreate,
    /// Its successor is created, then it is deleted.
    CreateThenDelete,
    /// It is deleted.
    Delete,
    /// It leaves the state, and is not deleted.
    Forget,
}

impl Action {
    /// Whether it is a replacement, in either order.
    pub fn is_replace(self) -> bool {
        matches!(self, Self::DeleteThenCreate | Self::CreateThenDelete)
    }
}

/// Why an action was chosen, where the values do not show it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// The object is tainted.
    ReplaceBecauseTainted,
    /// The provider cannot make the change in place.
    ReplaceBecauseCannotUpdate,
    /// The plan's options ask for it.
    ReplaceByRequest,
    /// `replace_triggered_by` asks for it.
    ReplaceByTriggers,
    /// The resource block is gone.
    DeleteBecauseNoResourceConfig,
    /// The key does not suit the block's `count` or `for_each`.
    DeleteBecauseWrongRepetition,
    /// The index is past `count`.
    DeleteBecauseCountIndex,
    /// The key is not in `for_each`.
    DeleteBecauseEachKey,
    /// The module instance is gone.
    DeleteBecauseNoModule,
    /// It moved to an address that has no block.
    DeleteBecauseNoMoveTarget,
    /// The data source's configuration is not known yet.
    ReadBecauseConfigUnknown,
    /// Something that the data source depends on has changes planned.
    ReadBecauseDependencyPending,
    /// The data source is in a `check` block.
    ReadBecauseCheckNested,
}

/// A planned change to one object, or a change that a refresh found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Change {
    /// The instance.
    pub address: AbsInstance,
    /// Where the instance was, if it has moved.
    pub previous_address: Option<AbsInstance>,
    /// The key of the deposed object, if the change is to one.
    pub deposed: Option<Text>,
    /// What happens.
    pub action: Action,
    /// Why.
    pub reason: Option<Reason>,
    /// The object before, or null. Sensitive parts are marked.
    pub before: Value,
    /// The object after, or null. Sensitive parts are marked.
    pub after: Value,
    /// The identity before, or null.
    pub before_identity: Value,
    /// The identity after, or null.
    pub after_identity: Value,
    /// The attributes whose change forces a replacement.
    pub replace_paths: Vec<Path>,
    /// The id (a string) or the identity (an object) that it is imported by.
    pub importing: Option<Value>,
    /// The resource block that was generated for an import.
    pub generated_config: Option<String>,
    pub(crate) provider: Arc<ProviderConfig>,
    pub(crate) schema: Arc<Schema>,
    pub(crate) private: Vec<u8>,
}

/// A planned change to a root output.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OutputChange {
    /// What happens: nothing, or a creation, update or deletion.
    pub action: Action,
    /// The value before, or null.
    pub before: Value,
    /// The value after, or null.
    pub after: Value,
    /// Whether the output is sensitive, before or after.
    pub sensitive: bool,
}

/// A change that waits for a later plan.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DeferredChange {
    /// Why it waits.
    pub reason: Deferred,
    /// The instance's address, with `[*]` for keys that are not known.
    pub address: String,
    /// The change, as far as it is known.
    pub change: Change,
}

/// A planned run of an action.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Invocation {
    /// The action instance.
    pub address: AbsInstance,
    /// Its configuration, with sensitive parts marked and write-only ones null.
    pub config: Value,
    /// What sets it off, unless it is invoked directly.
    pub trigger: Option<Trigger>,
    pub(crate) provider: Arc<ProviderConfig>,
    pub(crate) schema: Arc<Schema>,
}

/// The `action_trigger` that sets an action off.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trigger {
    /// The resource instance whose change it is.
    pub resource: AbsInstance,
    /// The event as it is written: `before_create`, `after_update` and so on.
    pub event: &'static str,
    /// The position of the block among the resource's triggers.
    pub block_index: usize,
    /// The position of the action in the block's list.
    pub action_index: usize,
}

/// The outcome of planning. Lists are sorted by address.
#[derive(Clone)]
pub(crate) struct Plan {
    /// Every instance that was planned, no-ops too. Data sources that were read are not here.
    pub changes: Vec<Change>,
    /// Changes made outside, and moves. `terraform show` leaves out some of them.
    pub drift: Vec<Change>,
    pub outputs: BTreeMap<Text, OutputChange>,
    pub deferred: Vec<DeferredChange>,
    pub invocations: Vec<Invocation>,
    pub deferred_invocations: Vec<(Deferred, Invocation)>,
    pub checks: Vec<CheckResult>,
    /// The state after upgrades, moves and refresh, which the apply starts from.
    pub prior_state: State,
    pub moves: Relocations,
    pub program: Arc<Program>,
    pub options: PlanOptions,
    pub timestamp: SystemTime,
    /// It is refresh-only, and found nothing to store.
    pub is_idle_refresh: bool,
    pub handover: Arc<Handover>,
}

impl Plan {
    /// Whether an apply would touch no object and no output. A move or an import is a change.
    pub fn is_empty(&self) -> bool {
        self.changes.iter().all(Change::is_idle)
            && self.outputs.values().all(|output| output.action == Action::NoOp)
            && self.invocations.is_empty()
    }
}

/// Where each instance that moved has gone.
#[derive(Clone, Default)]
pub(crate) struct Relocations(pub BTreeMap<AbsInstance, AbsInstance>);

impl Relocations {
    pub fn follow(&self, places: &BTreeSet<Place>) -> BTreeSet<Place> {
        places.iter().map(|(address, key)| (self.0.get(address).unwrap_or(address).clone(), key.clone())).collect()
    }
}

impl Change {
    /// Whether there is nothing to show. A move or an import is something.
    pub(crate) fn is_idle(&self) -> bool {
        (self.action == Action::NoOp && self.previous_address.is_none() && self.importing.is_none())
            || self.is_data_removal()
    }

    /// A destroy plan drops data sources from the state. Terraform does not show these changes.
    pub(crate) fn is_data_removal(&self) -> bool {
        self.address.resource.mode == Mode::Data && self.action == Action::Delete
    }
}
