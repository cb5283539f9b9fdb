//! Keeping the state in a provider, for a configuration with a `state_store` block.

use std::sync::Arc;

use planproof_lang::config::StateStore;
use planproof_lang::decode::decode_constant;
use planproof_model::address::{ModulePath, ProviderConfig};
use planproof_model::provider::{ConfigureRequest, Provider, StateChunks, StoreOperation, StoreRequest, StoreResponse};
use planproof_model::{Diagnostic, Diagnostics, Text};

use super::{Loaded, Run, Stopped};
use crate::TERRAFORM_VERSION;
use crate::harness::calls::{Guard, unregistered};
use crate::harness::{Step, lock};
use crate::state::State;

const PROPOSED_CHUNK_BYTES: usize = 8 << 20;
const MAX_CHUNK_BYTES: usize = 128 << 20;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Access {
    Read,
    Write,
}

/// A configured state store, at one workspace.
pub(super) struct Store {
    pub provider: Arc<Guard>,
    pub workspace: Text,
    pub chunk_size: usize,
    type_name: Text,
}

impl Store {
    pub async fn ask(&self, operation: StoreOperation) -> StoreResponse {
        let request = StoreRequest::default().type_name(self.type_name.clone()).workspace(self.workspace.clone());
        self.provider.state_store(request.operation(operation)).await
    }

    pub async fn read(&self) -> (Vec<u8>, Diagnostics) {
        let StoreResponse { state, mut diagnostics, .. } = self.ask(StoreOperation::Read).await;
        let bytes = state.join();
        if bytes.is_none() && !diagnostics.has_errors() {
            let sent: usize = state.chunks.iter().map(Vec::len).sum();
            let detail =
                format!("{} announced {} bytes of state, but sent {sent}.", self.type_name, state.total_length);
            diagnostics.push(Diagnostic::error("Failed to read state", detail));
        }
        (bytes.unwrap_or_default(), diagnostics)
    }

    pub async fn write(&self, bytes: &[u8]) -> Diagnostics {
        self.ask(StoreOperation::Write(StateChunks::split(bytes, self.chunk_size))).await.diagnostics
    }
}

impl Run {
    /// Each `client` is a provider instance of its own, as each Terraform process would have.
    pub(super) async fn open_store(&mut self, block: &StateStore, client: &'static str) -> Result<Store, Stopped> {
        let config =
            ProviderConfig { module: ModulePath::ROOT, source: block.source.clone(), alias: Some(client.into()) };
        let provider =
            self.accept(self.pool.guard(&config).ok_or_else(|| unregistered(&block.source.name).at(&block.span)))?;
        let schemas = self.accept(provider.schema().await)?;
        let Some(schema) = schemas.state_stores.get(&block.type_name) else {
            let detail = format!("State store {:?} is not implemented by provider {}.", block.type_name, block.source);
            return self.fail(Diagnostic::error("State store not implemented by the provider", detail).at(&block.span));
        };
        let provider_config =
            self.accept(decode_constant(&block.provider.body, &schemas.provider.block))?.unmarked_deep();
        let store_config = self.accept(decode_constant(&block.body, &schema.block))?.unmarked_deep();
        self.record.trace.marked.push(schema.block.mark_secrets(&store_config));
        self.note(provider.validate_provider(provider_config.clone()).await)?;
        self.note(
            provider
                .configure(ConfigureRequest::default().terraform_version(TERRAFORM_VERSION).config(provider_config))
                .await,
        )?;

        let store = Store {
            provider,
            workspace: self.engine.workspace.clone(),
            chunk_size: 0,
            type_name: block.type_name.clone(),
        };
        self.note(store.ask(StoreOperation::Validate(store_config.clone())).await.diagnostics)?;
        let StoreResponse { chunk_size, diagnostics, .. } =
            store.ask(StoreOperation::Configure(store_config, PROPOSED_CHUNK_BYTES)).await;
        self.note(diagnostics)?;
        if !(1..=MAX_CHUNK_BYTES).contains(&chunk_size) {
            let detail =
                format!("Expected size > 0 and <= {MAX_CHUNK_BYTES} bytes, provider wants {chunk_size} bytes.");
            return self.fail(Diagnostic::error("Failed to negotiate acceptable chunk size", detail).at(&block.span));
        }
        Ok(Store { chunk_size, ..store })
    }

    /// Runs an operation. If there is a state store, the state is locked and read before, and written and unlocked after.
    pub(super) async fn with_store<T>(
        &mut self,
        loaded: &Loaded,
        access: Access,
        operation: impl AsyncFnOnce(&mut Self) -> Result<T, Stopped>,
    ) -> Result<T, Stopped> {
        let Some(block) = &loaded.program.config.root.state_store else { return operation(self).await };
        let store = self.open_store(block, "state store").await?;
        let purpose = if access == Access::Write { "OperationTypeApply" } else { "OperationTypePlan" };
        let StoreResponse { lock_id, diagnostics, .. } = store.ask(StoreOperation::Lock(purpose.into())).await;
        if diagnostics.has_errors() {
            return self
                .fail(Diagnostic::error("Error acquiring the state lock", format!("Error message: {diagnostics}")));
        }
        self.note(diagnostics)?;
        let mut result = Err(Stopped);
        if self.fetch(&store).await.is_ok() {
            let generation = lock(&self.history).generation;
            result = operation(self).await;
            if access == Access::Write && lock(&self.history).generation != generation {
                result = self.persist(&store).await.and(result);
            }
        }
        let unlocked = self.note(store.ask(StoreOperation::Unlock(lock_id)).await.diagnostics);
        store.provider.end_phase().await;
        unlocked.and(result)
    }

    /// What the test set or could not store is newer than what the store has.
    async fn fetch(&mut self, store: &Store) -> Result<(), Stopped> {
        let (bytes, diagnostics) = store.read().await;
        self.note(diagnostics)?;
        if bytes.is_empty() || lock(&self.history).edited {
            return Ok(());
        }
        let stored =
            self.accept(State::from_bytes(&bytes, &format!("The state of workspace {:?}", store.workspace)))?;
        let mut state = self.state.lock();
        if (stored.envelope.serial, &stored.envelope.lineage) != (state.envelope.serial, &state.envelope.lineage) {
            let mut history = lock(&self.history);
            history.generation += 1;
            history.ownership.state_replaced(&state, &stored);
        }
        *state = stored;
        Ok(())
    }

    async fn persist(&mut self, store: &Store) -> Result<(), Stopped> {
        lock(&self.history).edited = true;
        let text = self.accept(self.snapshot().to_json())?;
        self.note(store.write(text.as_bytes()).await)?;
        lock(&self.history).edited = false;
        Ok(())
    }

    /// Asks the current configuration's state store, if it has one.
    pub async fn ask_store(
        &mut self,
        workspace: Text,
        operation: StoreOperation,
    ) -> Result<Option<StoreResponse>, Stopped> {
        let loaded = self.load(Step::current())?;
        let Some(block) = &loaded.program.config.root.state_store else { return Ok(None) };
        let store = Store { workspace, ..self.open_store(block, "state store").await? };
        let mut response = store.ask(operation).await;
        store.provider.end_phase().await;
        self.note(std::mem::take(&mut response.diagnostics))?;
        Ok(Some(response))
    }
}
