//! The calls on state stores as operations of `Provider::state_store`.

use planproof_model::provider::{StateChunks, StoreOperation, StoreRequest, StoreResponse};
use planproof_model::{Text, Value};

use super::exchange::Exchange;
use super::service::Service;
use crate::grpc::Status;
use crate::proto::{self, Call, calls::*};
use crate::translate::{Response, Subject, encode_diagnostics, with_ranges};

impl Service {
    pub(super) async fn answer_store(&self, path: &str, exchange: &mut Exchange) -> Result<(), Status> {
        let answer = match path {
            ValidateStateStoreConfig::PATH => {
                let request: proto::ConfigRequest = exchange.request().await?;
                self.with_config(request.type_name, request.config, StoreOperation::Validate).await
            }
            ConfigureStateStore::PATH => {
                let request: proto::ConfigureStoreRequest = exchange.request().await?;
                let proposed = request.capabilities.unwrap_or_default().chunk_size.try_into().unwrap_or(0);
                let configure = |config| StoreOperation::Configure(config, proposed);
                let answer = self.with_config(request.type_name, request.config, configure).await;
                return exchange.send(&proto::ConfigureStoreResponse {
                    capabilities: Some(proto::StoreCapabilities { chunk_size: answer.chunk_size as i64 }),
                    diagnostics: encode_diagnostics(answer.diagnostics),
                });
            }
            GetStates::PATH => {
                let request: proto::StatesRequest = exchange.request().await?;
                let answer = self.operate(request.type_name, String::new(), StoreOperation::Workspaces).await;
                return exchange.send(&proto::StatesResponse {
                    state_ids: answer.workspaces.iter().map(Text::to_string).collect(),
                    diagnostics: encode_diagnostics(answer.diagnostics),
                });
            }
            ReadStateBytes::PATH => return self.read_state(exchange).await,
            WriteStateBytes::PATH => self.write_state(exchange).await?,
            LockState::PATH => {
                let request: proto::LockRequest = exchange.request().await?;
                let answer = self
                    .operate(request.type_name, request.state_id, StoreOperation::Lock(request.operation.into()))
                    .await;
                let diagnostics = encode_diagnostics(answer.diagnostics);
                return exchange.send(&proto::LockResponse { lock_id: answer.lock_id.into(), diagnostics });
            }
            UnlockState::PATH => {
                let request: proto::UnlockRequest = exchange.request().await?;
                self.operate(request.type_name, request.state_id, StoreOperation::Unlock(request.lock_id.into())).await
            }
            DeleteState::PATH => {
                let request: proto::StateRequest = exchange.request().await?;
                self.operate(request.type_name, request.state_id, StoreOperation::Delete).await
            }
            _ => return Err(Status::new(Status::UNIMPLEMENTED, format_args!("unknown method {path}"))),
        };
        exchange.send(&proto::Outcome { diagnostics: encode_diagnostics(answer.diagnostics) })
    }

    async fn read_state(&self, exchange: &mut Exchange) -> Result<(), Status> {
        let request: proto::StateRequest = exchange.request().await?;
        let answer = self.operate(request.type_name, request.state_id, StoreOperation::Read).await;
        let total_length = answer.state.total_length as i64;
        let mut diagnostics = encode_diagnostics(answer.diagnostics);
        with_ranges(answer.state.chunks).try_for_each(|(bytes, range)| {
            let diagnostics = std::mem::take(&mut diagnostics);
            exchange.send(&proto::ReadStateChunk { bytes, total_length, range: Some(range), diagnostics })
        })
    }

    async fn write_state(&self, exchange: &mut Exchange) -> Result<StoreResponse, Status> {
        let (mut target, mut state) = (None, StateChunks::default());
        while let Some(chunk) = exchange.next::<proto::WriteStateChunk>().await? {
            target = target.or(chunk.meta);
            state.total_length = chunk.total_length.try_into().unwrap_or(0);
            state.chunks.extend((!chunk.bytes.is_empty()).then(|| chunk.bytes.into()));
        }
        let target = target.ok_or_else(|| Status::new(Status::INTERNAL, "no chunk names the state to write"))?;
        Ok(self.operate(target.type_name, target.state_id, StoreOperation::Write(state)).await)
    }

    async fn with_config(
        &self,
        store: String,
        config: Option<proto::DynamicValue>,
        operation: impl FnOnce(Value) -> StoreOperation,
    ) -> StoreResponse {
        match self.types(Subject::Store(&store)).await.and_then(|types| types.decode(config).whole()) {
            Ok(config) => self.operate(store, String::new(), operation(config)).await,
            Err(errors) => StoreResponse::default().with(errors),
        }
    }

    async fn operate(&self, store: String, workspace: String, operation: StoreOperation) -> StoreResponse {
        self.provider
            .state_store(StoreRequest::default().type_name(store).workspace(workspace).operation(operation))
            .await
    }
}
