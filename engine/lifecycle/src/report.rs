//! What an operation had to say.

use planproof_model::address::AbsInstance;
use planproof_model::provider::ListResult;
use planproof_model::{Diagnostics, Value};

use crate::action::Action;
use crate::checks::CheckResult;
use crate::schemas::ProviderSchemas;
use crate::values::Values;

/// What one validation, plan, apply, refresh, import or query had to say.
#[derive(Default)]
#[non_exhaustive]
#[must_use = "the operation may have failed"]
pub struct Report {
    /// The errors and warnings, as they were raised: a provider's may spell a secret out.
    pub diagnostics: Diagnostics,
    /// Breaches by a provider with the legacy type system, worded as the errors they would be.
    pub tolerated: Diagnostics,
    /// An apply's operations in the order they began: creations, updates, deletions and reads.
    pub operations: Vec<(Action, AbsInstance)>,
    /// Actions in the order they began, each with its progress messages.
    pub invoked: Vec<(AbsInstance, Vec<String>)>,
    /// The list instances that a query ran, each with its configuration.
    pub listed: Vec<(AbsInstance, Value)>,
    /// A query's results, each with the list instance that found it.
    pub found: Vec<(AbsInstance, ListResult)>,
    /// For each of those results, the blocks that would import it, if the options asked to generate configuration.
    pub generated: Vec<Generated>,
    /// The schemas of the providers that it used.
    pub schemas: ProviderSchemas,
    /// How conditions came out.
    pub checks: Vec<CheckResult>,
    /// Configurations that went to a provider and have marked parts, which no report may show.
    pub secrets: Vec<Value>,
    /// The values that the operation ended with, for [`Engine::evaluate`](crate::Engine::evaluate).
    pub values: Values,
}

/// The text that brings one of a query's results under management.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Generated {
    /// The `resource` block.
    pub resource: String,
    /// The `import` block.
    pub import: String,
}

impl From<Diagnostics> for Report {
    fn from(diagnostics: Diagnostics) -> Self {
        Self { diagnostics, ..Self::default() }
    }
}
