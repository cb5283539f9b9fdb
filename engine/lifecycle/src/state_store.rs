//! Keeping the state in a provider, for a configuration with a `state_store` block.

use std::sync::Arc;

use planproof_lang::config::{self, TERRAFORM_VERSION};
use planproof_lang::decode::decode_constant;
use planproof_model::address::{ModulePath, ProviderConfig};
use planproof_model::provider::{ConfigureRequest, Provider, StateChunks, StoreOperation, StoreRequest, StoreResponse};
use planproof_model::{Diagnostic, Diagnostics, Text};

use crate::configuration::Configuration;
use crate::connections::Connections;
use crate::engine::Engine;
use crate::report::Report;
use crate::state::State;

const PROPOSED_CHUNK_BYTES: usize = 8 << 20;
const MAX_CHUNK_BYTES: usize = 128 << 20;

/// A configured state store, at one workspace. Lock it and read it before an operation; write it and unlock it after.
#[non_exhaustive]
pub struct StateStore {
    /// The provider configuration that serves it.
    pub address: ProviderConfig,
    /// The workspace: at first the engine's.
    pub workspace: Text,
    /// The size of the pieces that a state is sent in, as the provider chose it.
    pub chunk_size: usize,
    provider: Arc<dyn Provider>,
    type_name: Text,
}

impl Engine {
    /// The store of the configuration's `state_store` block, if it has one and the report has no errors. Each `client`
    /// has a provider of its own, as each Terraform process would.
    pub async fn open_state_store(&self, configuration: &Configuration, client: &str) -> (Option<StateStore>, Report) {
        let mut report = Report::default();
        let Some(block) = &configuration.config.root.state_store else { return (None, report) };
        let opened = self.configure_store(block, client, &mut report).await;
        (opened.map_err(|errors| report.diagnostics.extend(errors)).ok(), report)
    }

    async fn configure_store(
        &self,
        block: &config::StateStore,
        client: &str,
        report: &mut Report,
    ) -> Result<StateStore, Diagnostics> {
        let refuse = |summary: &str, detail: String| Diagnostic::error(summary, detail).at(&block.span);
        let address =
            ProviderConfig { module: ModulePath::ROOT, source: block.source.clone(), alias: Some(client.into()) };
        let opened = Connections::default().open(self, &address).await;
        let connection =
            opened.map_err(|errors| Diagnostics::from_iter(errors.into_iter().map(|it| it.at(&block.span))))?;
        let (provider, schemas) = (connection.provider(), &connection.schema);
        let schema = schemas.state_stores.get(&block.type_name).ok_or_else(|| {
            let detail = format!("State store {:?} is not implemented by provider {}.", block.type_name, block.source);
            refuse("State store not implemented by the provider", detail)
        })?;
        let provider_config = decode_constant(&block.provider.body, &schemas.provider.block)?.unmarked_deep();
        let config = decode_constant(&block.body, &schema.block)?.unmarked_deep();
        report
            .secrets
            .extend([schemas.provider.block.mark_secrets(&provider_config), schema.block.mark_secrets(&config)]);

        let mut accept = |said: Diagnostics| match said.has_errors() {
            true => Err(said),
            false => {
                report.diagnostics.extend(said);
                Ok(())
            }
        };
        accept(provider.validate_provider(provider_config.clone()).await)?;
        let request = ConfigureRequest::default().terraform_version(TERRAFORM_VERSION).config(provider_config);
        accept(provider.configure(request).await)?;
        let (workspace, type_name) = (self.workspace.clone(), block.type_name.clone());
        let store = StateStore { address, workspace, chunk_size: 0, provider, type_name };
        accept(store.ask(StoreOperation::Validate(config.clone())).await.diagnostics)?;
        let StoreResponse { chunk_size, diagnostics, .. } =
            store.ask(StoreOperation::Configure(config, PROPOSED_CHUNK_BYTES)).await;
        accept(diagnostics)?;
        if !(1..=MAX_CHUNK_BYTES).contains(&chunk_size) {
            let detail =
                format!("Expected size > 0 and <= {MAX_CHUNK_BYTES} bytes, provider wants {chunk_size} bytes.");
            return Err(refuse("Failed to negotiate acceptable chunk size", detail).into());
        }
        Ok(StateStore { chunk_size, ..store })
    }
}

impl StateStore {
    /// Does one operation of the protocol.
    pub async fn ask(&self, operation: StoreOperation) -> StoreResponse {
        let request = StoreRequest::default().type_name(self.type_name.clone()).workspace(self.workspace.clone());
        self.provider.state_store(request.operation(operation)).await
    }

    /// Takes the lock, and gives its id unless there are errors. `will_write` is for the next one who asks for it.
    pub async fn lock(&self, will_write: bool) -> (Text, Diagnostics) {
        let purpose = if will_write { "OperationTypeApply" } else { "OperationTypePlan" };
        let StoreResponse { lock_id, mut diagnostics, .. } = self.ask(StoreOperation::Lock(purpose.into())).await;
        if diagnostics.has_errors() {
            let detail = format!("Error message: {diagnostics}");
            diagnostics = Diagnostic::error("Error acquiring the state lock", detail).into();
        }
        (lock_id, diagnostics)
    }

    /// Gives the lock back, and ends the provider.
    pub async fn unlock(self, lock_id: Text) -> Diagnostics {
        let said = self.ask(StoreOperation::Unlock(lock_id)).await.diagnostics;
        self.close().await;
        said
    }

    /// Ends the provider.
    pub async fn close(self) {
        self.provider.end_phase().await;
    }

    /// The stored state, if there is one and no error.
    pub async fn read(&self) -> (Option<State>, Diagnostics) {
        let (bytes, mut diagnostics) = self.read_bytes().await;
        if bytes.is_empty() || diagnostics.has_errors() {
            return (None, diagnostics);
        }
        let read = State::from_bytes(&bytes, &format!("The state of workspace {:?}", self.workspace));
        (read.map_err(|errors| diagnostics.extend(errors)).ok(), diagnostics)
    }

    /// Stores a state.
    pub async fn write(&self, state: &State) -> Diagnostics {
        match state.to_json() {
            Ok(text) => self.write_bytes(text.as_bytes()).await,
            Err(error) => error.into(),
        }
    }

    /// What is stored, whatever it is.
    pub async fn read_bytes(&self) -> (Vec<u8>, Diagnostics) {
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

    /// Stores anything.
    pub async fn write_bytes(&self, bytes: &[u8]) -> Diagnostics {
        self.ask(StoreOperation::Write(StateChunks::split(bytes, self.chunk_size))).await.diagnostics
    }
}
