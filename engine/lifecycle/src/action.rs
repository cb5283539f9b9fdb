//! What happens to an object, and why.

use serde::{Deserialize, Serialize};

/// What happens to an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
    /// OpenTofu's `enabled` is false.
    DeleteBecauseEnabledFalse,
}

impl Reason {
    /// As `terraform show -json` names it.
    pub fn name(self) -> &'static str {
        match self {
            Self::ReplaceBecauseTainted => "replace_because_tainted",
            Self::ReplaceBecauseCannotUpdate => "replace_because_cannot_update",
            Self::ReplaceByRequest => "replace_by_request",
            Self::ReplaceByTriggers => "replace_by_triggers",
            Self::DeleteBecauseNoResourceConfig => "delete_because_no_resource_config",
            Self::DeleteBecauseWrongRepetition => "delete_because_wrong_repetition",
            Self::DeleteBecauseCountIndex => "delete_because_count_index",
            Self::DeleteBecauseEachKey => "delete_because_each_key",
            Self::DeleteBecauseEnabledFalse => "delete_because_enabled_false",
            Self::DeleteBecauseNoModule => "delete_because_no_module",
            Self::DeleteBecauseNoMoveTarget => "delete_because_no_move_target",
            Self::ReadBecauseConfigUnknown => "read_because_config_unknown",
            Self::ReadBecauseDependencyPending => "read_because_dependency_pending",
            Self::ReadBecauseCheckNested => "read_because_check_nested",
        }
    }
}
