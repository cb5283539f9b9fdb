//! Requests to a provider that stores state.

use crate::record::records;
use crate::{Diagnostics, Text, Value};

/// What a state store is asked to do.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum StoreOperation {
    /// Check the `state_store` block.
    Validate(Value),
    /// Take the `state_store` block, with the chunk size in bytes that the caller proposes.
    Configure(Value, usize),
    /// Name the workspaces.
    #[default]
    Workspaces,
    /// Return the workspace's state, which is empty if there is none.
    Read,
    /// Replace the workspace's state.
    Write(StateChunks),
    /// Lock the workspace for the named operation.
    Lock(Text),
    /// Release the lock with this id.
    Unlock(Text),
    /// Delete the workspace.
    Delete,
}

records! {
    /// A state file in the pieces that it travels in.
    pub struct StateChunks {
        /// The size of the whole. Pieces that add up to less are an interrupted transfer.
        total_length: usize,
        /// The pieces in order, none larger than the agreed chunk size.
        chunks: Vec<Vec<u8>>,
    }

    /// One operation on a state store.
    pub struct StoreRequest {
        /// The store's type.
        type_name: Text,
        /// The workspace, for operations on one.
        workspace: Text,
        /// What to do.
        operation: StoreOperation,
    }

    /// A state store's answer. Each operation fills only its own field.
    pub struct StoreResponse {
        /// The chunk size that the store chose.
        chunk_size: usize,
        /// The workspaces.
        workspaces: Vec<Text>,
        /// The state that was read.
        state: StateChunks,
        /// The id of the lock that was taken.
        lock_id: Text,
        /// Errors and warnings.
        diagnostics: Diagnostics,
    }
}

impl StateChunks {
    /// Cuts a state file into pieces.
    pub fn split(bytes: &[u8], chunk_size: usize) -> Self {
        Self { total_length: bytes.len(), chunks: bytes.chunks(chunk_size.max(1)).map(<[u8]>::to_vec).collect() }
    }

    /// The state file, if all of it arrived.
    pub fn join(&self) -> Option<Vec<u8>> {
        Some(self.chunks.concat()).filter(|bytes| bytes.len() == self.total_length)
    }
}
