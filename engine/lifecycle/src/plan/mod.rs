//! What an apply will do, as data.

mod file;
mod json;
mod stored;
mod text;

use std::sync::Arc;
use std::time::SystemTime;

use planproof_lang::functions::ResultHashes;
use planproof_model::address::{AbsInstance, Mode, ProviderConfig};
use planproof_model::provider::Deferred;
use planproof_model::schema::Schema;
use planproof_model::sorted::{SortedMap, SortedSet};
use planproof_model::{Path, Text, Value};
use serde::{Deserialize, Serialize};

use crate::action::{Action, Reason};
use crate::checks::CheckResult;
use crate::configuration::Configuration;
use crate::options::{PlanMode, PlanOptions};
use crate::schemas::ProviderSchemas;
use crate::state::{Place, State};

/// A planned change to one object, or a change that a refresh found.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Change {
    /// The instance.
    #[serde(with = "stored")]
    pub address: AbsInstance,
    /// Where the instance was, if it has moved.
    #[serde(with = "stored")]
    pub previous_address: Option<AbsInstance>,
    /// The key of the deposed object, if the change is to one.
    #[serde(with = "stored")]
    pub deposed: Option<Text>,
    /// What happens.
    pub action: Action,
    /// Why.
    pub reason: Option<Reason>,
    /// The object before, or null. Sensitive parts are marked.
    #[serde(with = "stored")]
    pub before: Value,
    /// The object after, or null. Sensitive parts are marked.
    #[serde(with = "stored")]
    pub after: Value,
    /// The identity before, or null.
    #[serde(with = "stored")]
    pub before_identity: Value,
    /// The identity after, or null.
    #[serde(with = "stored")]
    pub after_identity: Value,
    /// The attributes whose change forces a replacement.
    #[serde(with = "stored")]
    pub replace_paths: Vec<Path>,
    /// The id (a string) or the identity (an object) that it is imported by.
    #[serde(with = "stored")]
    pub importing: Option<Value>,
    /// The resource block that was generated for an import.
    pub generated_config: Option<String>,
    /// The provider configuration that it belongs to.
    #[serde(with = "stored")]
    pub provider: Arc<ProviderConfig>,
    /// The schema of its type.
    #[serde(skip)]
    pub schema: Arc<Schema>,
    /// What the provider hands from its plan to its apply.
    #[serde(with = "stored::bytes")]
    pub private: Vec<u8>,
}

/// A planned change to a root output.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct OutputChange {
    /// What happens: nothing, or a creation, update or deletion.
    pub action: Action,
    /// The value before, or null.
    #[serde(with = "stored")]
    pub before: Value,
    /// The value after, or null.
    #[serde(with = "stored")]
    pub after: Value,
    /// Whether the output is sensitive, before or after.
    pub sensitive: bool,
}

/// A change that waits for a later plan.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DeferredChange {
    /// Why it waits.
    #[serde(with = "stored")]
    pub reason: Deferred,
    /// The instance's address, with `[*]` for keys that are not known.
    pub address: String,
    /// The change, as far as it is known.
    pub change: Change,
}

/// A planned run of an action.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Invocation {
    /// The action instance.
    #[serde(with = "stored")]
    pub address: AbsInstance,
    /// Its configuration, with sensitive parts marked and write-only ones null.
    #[serde(with = "stored")]
    pub config: Value,
    /// What sets it off, unless it is invoked directly.
    pub trigger: Option<Trigger>,
    /// The provider configuration that it belongs to.
    #[serde(with = "stored")]
    pub provider: Arc<ProviderConfig>,
    /// The schema of its type.
    #[serde(skip)]
    pub schema: Arc<Schema>,
}

/// Under its own name, serde would take it to borrow from the file.
type EventName = &'static str;

/// The `action_trigger` that sets an action off.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Trigger {
    /// The resource instance whose change it is.
    #[serde(with = "stored")]
    pub resource: AbsInstance,
    /// The event as it is written: `before_create`, `after_update` and so on.
    #[serde(with = "stored")]
    pub event: EventName,
    /// The position of the block among the resource's triggers.
    pub block_index: usize,
    /// The position of the action in the block's list.
    pub action_index: usize,
}

/// The outcome of planning, which [`Engine::apply`](crate::Engine::apply) carries out. Lists are sorted by address. It
/// displays as `terraform plan` shows it.
#[derive(Clone)]
pub struct Plan {
    /// Every instance that was planned, no-ops too. Data sources that were read are not here.
    pub changes: Vec<Change>,
    /// Changes made outside, and moves. `terraform show` leaves out some of them.
    pub drift: Vec<Change>,
    /// What happens to each root output.
    pub outputs: SortedMap<Text, OutputChange>,
    /// The changes that wait for a later plan.
    pub deferred: Vec<DeferredChange>,
    /// The actions that will run.
    pub invocations: Vec<Invocation>,
    /// The actions that wait for a later plan.
    pub deferred_invocations: Vec<(Deferred, Invocation)>,
    /// How conditions came out.
    pub checks: Vec<CheckResult>,
    /// The state that it was made from, and the only one that it can be applied to.
    pub previous_state: State,
    /// That state after upgrades, moves and refresh, which the apply starts from.
    pub prior_state: State,
    /// What moved.
    pub moves: Relocations,
    /// The configuration that it was made from.
    pub configuration: Arc<Configuration>,
    /// The schemas of its providers. A plan file keeps those of the types that it uses.
    pub schemas: ProviderSchemas,
    /// What was asked for.
    pub options: PlanOptions,
    /// The ephemeral variables that were given a value, which the apply needs one for too.
    pub ephemeral_variables: SortedSet<Text>,
    /// The workspace that it was made in.
    pub workspace: Text,
    /// What `plantimestamp()` gives.
    pub timestamp: SystemTime,
    /// It is refresh-only, and found nothing to store.
    pub is_idle_refresh: bool,
    pub(crate) function_results: ResultHashes,
    /// The ephemeral instances, in a dialect whose plans list them.
    pub(crate) opened: SortedSet<AbsInstance>,
    /// The nodes of the graph that have a deferred instance.
    pub(crate) deferring: Vec<usize>,
    /// The outputs of called modules, by node. Only a test's plan keeps them for its apply: a plan file has none.
    pub(crate) inner_outputs: SortedMap<(planproof_model::address::ModuleInstance, usize), Value>,
}

impl Plan {
    /// Whether an apply would touch no object and no output. A move or an import is a change.
    pub fn is_empty(&self) -> bool {
        self.changes.iter().all(Change::is_idle)
            && self.outputs.values().all(|output| output.action == Action::NoOp)
            && self.invocations.is_empty()
    }

    /// Whether an apply has anything to do or, after a refresh alone, to store.
    pub fn is_applyable(&self) -> bool {
        if self.options.mode == PlanMode::RefreshOnly { !self.is_idle_refresh } else { !self.is_empty() }
    }

    /// The resource blocks that were generated for imports, as the text of a `.tf` file.
    pub fn generated_config(&self) -> String {
        self.changes.iter().filter_map(|change| change.generated_config.as_deref()).collect::<Vec<_>>().join("\n")
    }
}

/// Where each instance that moved has gone.
#[derive(Clone, Default)]
pub struct Relocations(pub SortedMap<AbsInstance, AbsInstance>);

impl Relocations {
    /// Where objects that were at these places are now.
    pub fn follow(&self, places: &SortedSet<Place>) -> SortedSet<Place> {
        places.iter().map(|(address, key)| (self.0.get(address).unwrap_or(address).clone(), key.clone())).collect()
    }
}

impl Change {
    /// Whether there is nothing to show. A move or an import is something.
    pub fn is_idle(&self) -> bool {
        (self.action == Action::NoOp && self.previous_address.is_none() && self.importing.is_none())
            || self.is_data_removal()
    }

    /// A destroy plan drops data sources from the state. Terraform does not show these changes.
    pub fn is_data_removal(&self) -> bool {
        self.address.resource.mode == Mode::Data && self.action == Action::Delete
    }
}
