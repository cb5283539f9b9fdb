//! Requests and responses.

use std::time::SystemTime;

use super::RawState;
use crate::address::Mode;
use crate::record::records;
use crate::{Diagnostics, Path, Text, Value};

/// Why a change cannot be planned yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Deferred {
    /// The resource's configuration is not known well enough.
    ResourceConfigUnknown,
    /// The provider's configuration is not known well enough.
    ProviderConfigUnknown,
    /// Something that the resource needs does not exist yet.
    AbsentPrerequisite,
    /// `count` or `for_each` is unknown. Only the engine gives this reason.
    InstanceCountUnknown,
    /// Something that the resource depends on is deferred. Only the engine gives this reason.
    DeferredPrerequisite,
}

/// Why a function has no result.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct FunctionError {
    /// What is wrong.
    pub message: String,
    /// The position of the argument at fault.
    pub argument: Option<usize>,
}

impl FunctionError {
    /// An error about the whole call.
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), argument: None }
    }

    /// An error about one argument, counted from 0.
    pub fn in_argument(position: usize, message: impl Into<String>) -> Self {
        Self { message: message.into(), argument: Some(position) }
    }
}

records! {
    /// What the caller can handle.
    #[derive(Copy, PartialEq)]
    pub struct ClientCapabilities {
        /// The provider may defer.
        deferral_allowed: bool,
        /// Write-only attributes may be set.
        write_only_allowed: bool,
    }

    /// A block to check. Its configuration may hold unknowns.
    pub struct ValidateRequest {
        /// The kind of block.
        mode: Mode,
        /// The block's type.
        type_name: Text,
        /// Its configuration.
        config: Value,
        /// A list block's `include_resource`.
        include_resource: Value,
        /// A list block's `limit`.
        limit: Value,
        /// What the caller can handle.
        client: ClientCapabilities,
    }

    /// A provider's configuration.
    pub struct ConfigureRequest {
        /// The version of Terraform that the caller stands for.
        terraform_version: Text,
        /// The `provider` block, which may hold unknowns while planning.
        config: Value,
        /// What the caller can handle.
        client: ClientCapabilities,
    }

    /// A stored object or identity to bring up to date.
    pub struct UpgradeRequest {
        /// The resource type.
        type_name: Text,
        /// The schema version that it was stored with.
        version: u64,
        /// What was stored.
        stored: RawState,
    }

    /// A stored object that becomes one of another type.
    pub struct MoveRequest {
        /// The source address of the provider that it had.
        source_provider: Text,
        /// The type that it had.
        source_type_name: Text,
        /// The schema version that it was stored with.
        source_version: u64,
        /// What was stored.
        source_state: RawState,
        /// Its private data.
        source_private: Vec<u8>,
        /// Its identity.
        source_identity: Option<RawState>,
        /// The schema version of its identity.
        source_identity_version: u64,
        /// The type that it gets.
        type_name: Text,
    }

    /// An object to refresh.
    pub struct ReadRequest {
        /// The resource type.
        type_name: Text,
        /// The object as last seen.
        state: Value,
        /// Its identity.
        identity: Value,
        /// Its private data.
        private: Vec<u8>,
        /// The module's `provider_meta` block.
        provider_meta: Value,
        /// What the caller can handle.
        client: ClientCapabilities,
    }

    /// An object as it is now.
    pub struct ReadResponse {
        /// The object, or null if it is gone.
        state: Value,
        /// Its identity.
        identity: Value,
        /// Its private data.
        private: Vec<u8>,
        /// Why it cannot be read yet.
        deferred: Option<Deferred>,
        /// Errors and warnings.
        diagnostics: Diagnostics,
    }

    /// A change to plan.
    pub struct PlanRequest {
        /// The resource type.
        type_name: Text,
        /// The object now, or null for a creation.
        prior: Value,
        /// The configuration merged with the prior state, or null for a deletion.
        proposed: Value,
        /// The configuration.
        config: Value,
        /// The identity now.
        identity: Value,
        /// The private data now.
        private: Vec<u8>,
        /// The module's `provider_meta` block.
        provider_meta: Value,
        /// What the caller can handle.
        client: ClientCapabilities,
    }

    /// A planned change.
    pub struct PlanResponse {
        /// The object to come, with unknowns for what only apply can tell.
        planned: Value,
        /// The attributes whose change needs a new object.
        requires_replace: Vec<Path>,
        /// The identity to come.
        identity: Value,
        /// The private data that apply is sent.
        private: Vec<u8>,
        /// Asks Terraform to tolerate inconsistencies, as SDKv2 does.
        legacy_type_system: bool,
        /// Why it cannot be planned yet.
        deferred: Option<Deferred>,
        /// Errors and warnings.
        diagnostics: Diagnostics,
    }

    /// A change to make.
    pub struct ApplyRequest {
        /// The resource type.
        type_name: Text,
        /// The object now, or null for a creation.
        prior: Value,
        /// The planned object, or null for a deletion.
        planned: Value,
        /// The configuration.
        config: Value,
        /// The planned identity.
        identity: Value,
        /// The planned private data.
        private: Vec<u8>,
        /// The module's `provider_meta` block.
        provider_meta: Value,
    }

    /// What a change left, also when it failed.
    pub struct ApplyResponse {
        /// The object, or null if there is none.
        state: Value,
        /// Its identity.
        identity: Value,
        /// Its private data.
        private: Vec<u8>,
        /// Asks Terraform to tolerate inconsistencies, as SDKv2 does.
        legacy_type_system: bool,
        /// Errors and warnings.
        diagnostics: Diagnostics,
    }

    /// An existing object to find.
    pub struct ImportRequest {
        /// The resource type.
        type_name: Text,
        /// The id, or empty when importing by identity.
        id: Text,
        /// The identity, or null when importing by id.
        identity: Value,
        /// What the caller can handle.
        client: ClientCapabilities,
    }

    /// What an import found.
    pub struct ImportResponse {
        /// The objects, which are read next.
        objects: Vec<ImportedObject>,
        /// Why it cannot be imported yet.
        deferred: Option<Deferred>,
        /// Errors and warnings.
        diagnostics: Diagnostics,
    }

    /// One object that an import found.
    pub struct ImportedObject {
        /// The resource type.
        type_name: Text,
        /// Enough of the object to read it.
        state: Value,
        /// Its identity.
        identity: Value,
        /// Its private data.
        private: Vec<u8>,
    }

    /// The configuration of a data source, ephemeral resource or action.
    pub struct ConfigRequest {
        /// The block's type.
        type_name: Text,
        /// Its configuration.
        config: Value,
        /// The module's `provider_meta` block, for a data source.
        provider_meta: Value,
        /// What the caller can handle.
        client: ClientCapabilities,
    }

    /// An answer that is one value.
    pub struct ValueResponse {
        /// The value.
        value: Value,
        /// Why there is none yet.
        deferred: Option<Deferred>,
        /// Errors and warnings.
        diagnostics: Diagnostics,
    }

    /// An open ephemeral resource.
    pub struct EphemeralRequest {
        /// The resource type.
        type_name: Text,
        /// The private data that opening or renewing it gave.
        private: Vec<u8>,
    }

    /// An ephemeral resource that was opened or renewed.
    pub struct EphemeralResponse {
        /// Its value.
        value: Value,
        /// What renewing and closing it are sent.
        private: Vec<u8>,
        /// When to renew it, if it is still in use.
        renew_at: Option<SystemTime>,
        /// Why it cannot be opened yet.
        deferred: Option<Deferred>,
        /// Errors and warnings.
        diagnostics: Diagnostics,
    }

    /// A function call.
    pub struct FunctionRequest {
        /// The function.
        name: Text,
        /// The arguments, converted to the parameters' types, variadic ones one by one.
        arguments: Vec<Value>,
    }

    /// A search for existing objects.
    pub struct ListRequest {
        /// The resource type.
        type_name: Text,
        /// The list block's `config`.
        config: Value,
        /// Whether results hold the whole object.
        include_resource: bool,
        /// The most results wanted.
        limit: u64,
    }

    /// One object that a search found.
    pub struct ListResult {
        /// Its name for people.
        display_name: String,
        /// Its identity.
        identity: Value,
        /// The whole object, or null if it was not asked for.
        resource: Value,
    }
}
