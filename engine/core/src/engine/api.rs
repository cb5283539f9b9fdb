//! What the engine is given, and what it gives back.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::SystemTime;

use planproof_lang::config::Provenance;
use planproof_model::address::{AbsInstance, ModuleInstance, ProviderConfig};
use planproof_model::provider::{ListResult, Provider};
use planproof_model::schema::Block;
use planproof_model::{Diagnostics, Text, Value};

use crate::plan::Action;
use crate::state::Place;

/// Where providers come from. One configuration must always get the same instance.
pub(crate) trait ProviderPool: Send + Sync {
    fn get(&self, config: &ProviderConfig) -> Option<Arc<dyn Provider>>;

    /// The names that providers were supplied under.
    fn names(&self) -> Vec<Text>;
}

/// What a test file stands in for.
pub(crate) trait Overrides: Send + Sync {
    /// The provider that answers for this instance in place of `real`.
    fn provider_for(&self, address: &AbsInstance, real: &Arc<dyn Provider>) -> Option<Arc<dyn Provider>>;

    /// The outputs, as an object, of a module instance whose resources are left out.
    fn module_outputs(&self, module: &ModuleInstance) -> Option<Value>;

    /// The value that configures a provider in place of its block.
    fn provider_config(&self, config: &ProviderConfig, schema: &Block) -> Option<Result<Value, Diagnostics>>;
}

/// Runs operations. It holds no state of its own.
#[derive(Clone)]
pub(crate) struct Engine {
    pub providers: Arc<dyn ProviderPool>,
    /// Decides the order of operations that may go in any order.
    pub seed: u64,
    pub parallelism: usize,
    /// Makes errors of what Terraform tolerates in a provider with the legacy type system.
    pub strict_legacy: bool,
    pub allow_deferral: bool,
    /// Closes the ephemeral resources that Terraform leaves open when something that uses them fails.
    pub close_after_failure: bool,
    pub workspace: Text,
    /// Behind `timestamp()` and `plantimestamp()`.
    pub clock: Arc<dyn Fn() -> SystemTime + Send + Sync>,
    /// Behind `uuid()`, `bcrypt()` and the ids of `terraform_data`.
    pub random: Arc<dyn Fn() -> u64 + Send + Sync>,
    pub overrides: Option<Arc<dyn Overrides>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum PlanMode {
    #[default]
    Normal,
    Destroy,
    RefreshOnly,
}

/// The command-line options of `terraform plan`. Addresses are text, which the engine parses.
#[derive(Clone, Debug, Default)]
pub(crate) struct PlanOptions {
    pub mode: PlanMode,
    pub skip_refresh: bool,
    /// Root variables as they were given, before defaults and conversion.
    pub variables: BTreeMap<Text, Value>,
    pub provenance: BTreeMap<Text, Provenance>,
    pub targets: Vec<String>,
    pub replace: Vec<String>,
    /// Actions to invoke directly. Any makes the plan refresh-only.
    pub invoke: Vec<String>,
    /// Import blocks whose resource has no block get one generated.
    pub generate_config: bool,
    /// A test file's run: root outputs may be ephemeral, and a destroy ignores `prevent_destroy`.
    pub testing: bool,
    /// Objects that a destroy leaves as they are, by their places before any move.
    pub spared: BTreeSet<Place>,
}

/// What one validation, plan, apply, import or query had to say.
#[derive(Default)]
pub(crate) struct Report {
    pub diagnostics: Diagnostics,
    /// Breaches by a provider with the legacy type system, worded as the errors they would be.
    pub tolerated: Diagnostics,
    /// An apply's operations in the order they began: creations, updates, deletions and reads.
    pub operations: Vec<(Action, AbsInstance)>,
    /// Actions in the order they began, each with its progress messages.
    pub invoked: Vec<(AbsInstance, Vec<String>)>,
    /// A query's results, each with the list instance that found it.
    pub found: Vec<(AbsInstance, ListResult)>,
    pub checks: Vec<CheckResult>,
    /// Configurations that went to a provider and have marked parts, which no report may show.
    pub secrets: Vec<Value>,
    /// The values that the walk ended with, for [`Engine::evaluate`].
    pub values: super::Values,
}

/// How the conditions of one resource instance, output, variable or check block came out.
#[derive(Clone, Debug)]
pub(crate) struct CheckResult {
    /// As `expect_failures` names it, with module and keys: `var.x`, `output.y`, `check.z`, `a.b[0]`.
    /// The diagnostic of a failed condition has the same `address`.
    pub address: String,
    pub status: CheckStatus,
    pub failures: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum CheckStatus {
    Pass,
    Unknown,
    Fail,
    Error,
}
