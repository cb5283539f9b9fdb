//! What a plan is asked for.

use planproof_lang::config::RootValues;
use planproof_model::address::AbsInstance;
use planproof_model::sorted::SortedSet;
use planproof_model::{Text, Value};
use serde::{Deserialize, Serialize};

/// What a plan aims at.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum PlanMode {
    /// Objects that match the configuration.
    #[default]
    Normal,
    /// No objects.
    Destroy,
    /// A state that matches the objects.
    RefreshOnly,
}

/// The options of `terraform plan`. Addresses are text, which the engine parses.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PlanOptions {
    /// `-destroy` or `-refresh-only`.
    pub mode: PlanMode,
    /// `-refresh=false`.
    pub skip_refresh: bool,
    /// Root variables, from [`Configuration::variables`](crate::Configuration::variables) or [`var`](Self::var).
    pub variables: RootValues,
    /// `-target`.
    pub targets: Vec<String>,
    /// `-replace`.
    pub replace: Vec<String>,
    /// `-invoke`. Any makes the plan refresh-only.
    pub invoke: Vec<String>,
    /// Import blocks whose resource has no block get one generated.
    pub generate_config: bool,
    /// As in a test file's run: root outputs may be ephemeral, and a destroy ignores `prevent_destroy`.
    pub testing: bool,
    /// Objects that a destroy leaves as they are, by address and deposed key before any move.
    pub spared: SortedSet<(AbsInstance, Option<Text>)>,
}

impl PlanOptions {
    /// The options for a mode, with nothing else set.
    pub fn of(mode: PlanMode) -> Self {
        Self { mode, ..Self::default() }
    }

    /// Gives a root variable a value.
    #[must_use]
    pub fn var(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.variables.values.insert(name.into(), value.into());
        self
    }
}
