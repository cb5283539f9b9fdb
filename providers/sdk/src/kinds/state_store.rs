//! State stores.

use planproof_model::provider::{StateChunks, StoreOperation, StoreRequest, StoreResponse};
use planproof_model::{Text, Value};

use super::{AnyClient, Call, typed};
use crate::{Error, Field, Model, Result};

/// A place that keeps state files, one for each workspace. The model is the `state_store` block.
///
/// The SDK cuts and joins the chunks that a state travels in, so `write` never sees part of one.
pub trait StateStore: Model {
    /// What the provider shares between calls.
    type Client: Send + Sync + 'static;

    /// The workspaces that have a state.
    fn workspaces(&self, client: &Self::Client) -> impl Future<Output = Result<Vec<String>>> + Send;

    /// A workspace's state, if it has one.
    fn read(&self, workspace: &str, client: &Self::Client) -> impl Future<Output = Result<Option<Vec<u8>>>> + Send;

    /// Replaces a workspace's state. If that fails or is cut short, the old one must remain.
    fn write(&self, workspace: &str, state: Vec<u8>, client: &Self::Client) -> impl Future<Output = Result<()>> + Send;

    /// Deletes a workspace.
    fn delete(&self, workspace: &str, client: &Self::Client) -> impl Future<Output = Result<()>> + Send;

    /// Locks a workspace and returns the lock's id, or fails with the id and the holder of the lock that it has.
    fn lock(
        &self,
        workspace: &str,
        operation: &str,
        client: &Self::Client,
    ) -> impl Future<Output = Result<String>> + Send;

    /// Releases the lock with this id, whoever took it.
    fn unlock(&self, workspace: &str, lock_id: &str, client: &Self::Client) -> impl Future<Output = Result<()>> + Send;
}

/// A `state_store` block, and the size of chunk that was agreed for it.
pub(crate) type StoreSettings = (Value, usize);

pub(crate) struct StoreCalls {
    pub operate: for<'a> fn(&'a StoreRequest, &'a StoreSettings, &'a AnyClient) -> Call<'a, StoreResponse>,
}

impl StoreCalls {
    pub fn of<S: StateStore>() -> Self {
        Self { operate: |request, settings, client| Box::pin(operate::<S>(request, settings, typed(client))) }
    }
}

async fn operate<S: StateStore>(
    request: &StoreRequest,
    settings: &StoreSettings,
    client: &S::Client,
) -> Result<StoreResponse> {
    let (store, workspace) = (S::from_value(&settings.0)?, request.workspace.as_str());
    let mut response = StoreResponse::default();
    match &request.operation {
        StoreOperation::Workspaces => {
            response.workspaces = store.workspaces(client).await?.into_iter().map(Text::from).collect();
        }
        StoreOperation::Read => {
            response.state = StateChunks::split(&store.read(workspace, client).await?.unwrap_or_default(), settings.1);
        }
        StoreOperation::Write(chunks) => {
            let cut_short =
                || Error::new("Incomplete State Data", "Only part of the state arrived, so none was written.");
            store.write(workspace, chunks.join().ok_or_else(cut_short)?, client).await?;
        }
        StoreOperation::Lock(operation) => response.lock_id = store.lock(workspace, operation, client).await?.into(),
        StoreOperation::Unlock(lock_id) => store.unlock(workspace, lock_id, client).await?,
        StoreOperation::Delete => store.delete(workspace, client).await?,
        _ => return Err(Error::message("This state store does not support the operation.")),
    }
    Ok(response)
}
