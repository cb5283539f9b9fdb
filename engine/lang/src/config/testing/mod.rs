//! Terraform's test files (`.tftest.hcl`), as data.

mod file;
mod load;
mod mock;
mod run;
mod supplied;
mod targets;

use std::sync::Arc;

use planproof_model::address::{Mode, ProviderConfig, ProviderSource};
use planproof_model::sorted::SortedMap;
use planproof_model::{Diagnostics, Dialect, Span, Text};

pub use load::{ExternalValues, Tests, load_tests};

use super::{Address, Condition, Config, ProviderBlock, ProviderName, Variable};
use crate::Expr;

/// One test file, with the configuration that each of its runs tests.
#[derive(Debug)]
#[non_exhaustive]
pub struct TestFile {
    /// Its path, relative to the root module.
    pub name: String,
    /// The dialect that it was loaded in.
    pub dialect: Dialect,
    /// About the targets of its override blocks. An error here keeps all its runs from starting.
    pub warnings: Diagnostics,
    /// `variable` blocks, which take their values from outside.
    pub declarations: SortedMap<Text, Variable>,
    /// The entries of the `variables` block.
    pub variables: SortedMap<Text, Expr>,
    /// What the command line and `.tfvars` files give it.
    pub external: ExternalValues,
    /// `provider` and `mock_provider` blocks.
    pub providers: SortedMap<ProviderName, TestProvider>,
    /// Override blocks that apply to all runs.
    pub overrides: Overrides,
    /// `run` blocks, in their order.
    pub runs: Vec<(Run, Subject)>,
}

/// A `run` block.
#[derive(Debug)]
#[non_exhaustive]
pub struct Run {
    /// The label.
    pub name: Text,
    /// Whether `command` is `apply`.
    pub applies: bool,
    /// Whether `plan_options.mode` is `refresh-only`.
    pub refresh_only: bool,
    /// `plan_options.refresh`.
    pub refresh: bool,
    /// `plan_options.target`.
    pub targets: Vec<Address>,
    /// `plan_options.replace`.
    pub replace: Vec<Address>,
    /// The entries of the `variables` block.
    pub variables: SortedMap<Text, Expr>,
    /// Override blocks.
    pub overrides: Overrides,
    /// `assert` blocks.
    pub asserts: Vec<Condition>,
    /// `expect_failures`, each as `var.x`, `output.x`, `check.x` or a resource's address.
    pub expect_failures: Vec<(String, Span)>,
    /// Runs with one key share a state.
    pub state_key: Text,
    /// `parallel`: it does not wait for other such runs that have other states.
    pub parallel: bool,
    /// The header.
    pub span: Span,
}

impl Run {
    /// The conditions and messages of its `assert` blocks.
    pub fn assertion_exprs(&self) -> impl Iterator<Item = &Expr> {
        self.asserts.iter().flat_map(|assert| [&assert.condition, &assert.error_message])
    }
}

/// What a run tests.
#[derive(Debug)]
#[non_exhaustive]
pub struct Subject {
    /// The root module, or the one that the run's `module` block names. A mistake here fails just the run.
    pub config: Result<Arc<Config>, Diagnostics>,
    /// What is wrong with the run block itself, or doubtful.
    pub objections: Diagnostics,
    /// The provider configurations in it that the test file's own replace.
    pub providers: SortedMap<ProviderConfig, ProviderName>,
    /// Whether the run chooses them, with a `providers` argument.
    pub chooses_providers: bool,
}

/// A `provider` or `mock_provider` block.
#[derive(Debug)]
#[non_exhaustive]
pub struct TestProvider {
    /// The provider that its name stands for in the root module.
    pub source: ProviderSource,
    /// The block, which is empty for a mock.
    pub block: ProviderBlock,
    /// What a mock answers with.
    pub mock: Option<MockData>,
}

impl TestProvider {
    /// Whether its block becomes one of the module under test, and is evaluated there.
    pub fn joins_module(&self) -> bool {
        let uses_runs = self.block.body.references().iter().any(|it| matches!(it.target, crate::Target::Run(_)));
        self.mock.is_none() && !self.block.span.dialect().rules().tests.providers_must_be_named && !uses_runs
    }
}

/// The content of a `mock_provider` block, and of the `.tfmock.hcl` files that it names.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct MockData {
    /// `mock_resource` and `mock_data` blocks, by type.
    pub defaults: SortedMap<(Mode, Text), MockValues>,
    /// Override blocks, which apply where this provider serves the target.
    pub overrides: Overrides,
}

/// `override_resource`, `override_data` and `override_module` blocks, by target.
pub type Overrides = SortedMap<Address, MockValues>;

/// The `defaults`, `values` or `outputs` of a mock or override block.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MockValues {
    /// An object.
    pub values: Expr,
    /// Whether `override_during` is `plan`.
    pub during_plan: bool,
    /// The header.
    pub span: Span,
}
