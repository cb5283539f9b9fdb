//! Blocks that a provider implements, with their meta-arguments.

use std::sync::Arc;

use planproof_model::address::{self, ProviderConfig};
use planproof_model::{Path, Span, Text};

use super::{AddressExpr, ProviderName, Provisioner};
use crate::syntax::Body;
use crate::{Expr, Reference};

/// A `resource`, `data`, `ephemeral`, `list` or `action` block.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Resource {
    /// Its kind and labels.
    pub address: address::Resource,
    /// What is left for the provider's schema. For a list or an action, the `config` block's body, or an empty one.
    pub body: Arc<Body>,
    /// `provider`, as written.
    pub provider_name: Option<ProviderName>,
    /// The configuration that serves it, after inheritance and passing.
    pub provider: ProviderConfig,
    /// Which instance of that configuration, if its block has `for_each`.
    pub provider_key: Option<super::ProviderKey>,
    /// `count`, `for_each` or `enabled`.
    pub repetition: Repetition,
    /// `depends_on`.
    pub depends_on: Vec<Dependency>,
    /// The `lifecycle` block.
    pub lifecycle: Lifecycle,
    /// `provisioner` blocks, in their order.
    pub provisioners: Vec<Provisioner>,
    /// The `connection` block. Each provisioner has it too.
    pub connection: Option<Arc<Body>>,
    /// The `check` block that a data source is private to.
    pub check: Option<Text>,
    /// A list's `include_resource`.
    pub include_resource: Option<Expr>,
    /// A list's `limit`.
    pub limit: Option<Expr>,
    /// The header.
    pub span: Span,
    /// The first label.
    pub type_span: Span,
}

/// How many instances a block has.
#[derive(Clone, Debug, Default)]
pub enum Repetition {
    /// One.
    #[default]
    Single,
    /// `count`.
    Count(Expr),
    /// `for_each`.
    ForEach(Expr),
    /// `lifecycle.enabled`: one without a key, or none.
    Enabled(Expr),
}

impl Repetition {
    /// The expression of `count`, `for_each` or `enabled`.
    pub fn expr(&self) -> Option<&Expr> {
        match self {
            Self::Single => None,
            Self::Count(expr) | Self::ForEach(expr) | Self::Enabled(expr) => Some(expr),
        }
    }
}

/// A `lifecycle` block.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Lifecycle {
    /// `create_before_destroy`.
    pub create_before_destroy: bool,
    /// `prevent_destroy`.
    pub prevent_destroy: bool,
    /// `enabled`, which is the resource's [`Repetition`] too.
    pub enabled: Option<Expr>,
    /// `ignore_changes = all`.
    pub ignore_all_changes: bool,
    /// The entries of `ignore_changes`, as written: they are not yet checked against a schema.
    pub ignore_changes: Vec<(Path, Span)>,
    /// `replace_triggered_by`: resources of the same module, keyed by nothing but `count.index` or `each.key`.
    pub replace_triggered_by: Vec<AddressExpr>,
    /// `precondition` blocks.
    pub preconditions: Vec<Condition>,
    /// `postcondition` blocks.
    pub postconditions: Vec<Condition>,
    /// `action_trigger` blocks.
    pub action_triggers: Vec<ActionTrigger>,
}

/// A `precondition`, `postcondition`, `validation` or `assert` block.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Condition {
    /// `condition`.
    pub condition: Expr,
    /// `error_message`.
    pub error_message: Expr,
    /// The header.
    pub span: Span,
}

/// An `action_trigger` block.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ActionTrigger {
    /// `events`.
    pub events: Vec<Event>,
    /// `condition`.
    pub condition: Option<Expr>,
    /// `actions`: action blocks of the same module.
    pub actions: Vec<AddressExpr>,
    /// The header.
    pub span: Span,
}

/// A moment at which actions can be triggered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Event {
    /// `before_create`.
    BeforeCreate,
    /// `after_create`.
    AfterCreate,
    /// `before_update`.
    BeforeUpdate,
    /// `after_update`.
    AfterUpdate,
}

/// An entry of `depends_on`. One that is no reference is reported only when its block is validated, as in Terraform.
pub type Dependency = Result<Reference, planproof_model::Diagnostic>;
