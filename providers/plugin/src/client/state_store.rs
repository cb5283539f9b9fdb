//! Each operation on a state store as a call of the protocol.

use std::ops::ControlFlow;

use planproof_model::provider::{ConfigRequest, StateChunks, StoreOperation, StoreRequest, StoreResponse};
use planproof_model::{Diagnostic, Diagnostics, Text};

use super::instance::{Instance, Needs};
use crate::proto::{self, calls};
use crate::translate::{Response, Subject, decode_diagnostics, with_ranges};

impl Instance {
    pub(super) async fn operate_store(&self, request: StoreRequest) -> Result<StoreResponse, Diagnostics> {
        let subject = Subject::Store(&request.type_name);
        let types = self.types(subject).await?;
        let (type_name, state_id) = (request.type_name.to_string(), request.workspace.to_string());
        let needs = Needs::Configuration;
        let mut response = StoreResponse::default();
        let said = match request.operation {
            StoreOperation::Validate(config) => {
                let block = ConfigRequest::default().type_name(type_name).config(config);
                return Ok(
                    response.with(self.exchange(calls::ValidateStateStoreConfig, Needs::Nothing, subject, block).await)
                );
            }
            StoreOperation::Configure(config, chunk_size) => {
                let config = types.encode(config).whole()?;
                let capabilities = Some(proto::StoreCapabilities { chunk_size: chunk_size as i64 });
                let answer =
                    self.configure_store(proto::ConfigureStoreRequest { type_name, config, capabilities }).await?;
                response.chunk_size = answer.capabilities.unwrap_or_default().chunk_size.try_into().unwrap_or(0);
                answer.diagnostics
            }
            StoreOperation::Workspaces => {
                let answer = self.call::<calls::GetStates>(needs, &[proto::StatesRequest { type_name }]).await?;
                response.workspaces = answer.state_ids.into_iter().map(Text::from).collect();
                answer.diagnostics
            }
            StoreOperation::Read => return Ok(self.read_state(proto::StateRequest { type_name, state_id }).await),
            StoreOperation::Write(state) => {
                let chunks = write_chunks(proto::StateRequest { type_name, state_id }, state);
                self.call::<calls::WriteStateBytes>(needs, &chunks).await?.diagnostics
            }
            StoreOperation::Lock(operation) => {
                let request = proto::LockRequest { type_name, state_id, operation: operation.into() };
                let answer = self.call::<calls::LockState>(needs, &[request]).await?;
                response.lock_id = answer.lock_id.into();
                answer.diagnostics
            }
            StoreOperation::Unlock(lock_id) => {
                let request = proto::UnlockRequest { type_name, state_id, lock_id: lock_id.into() };
                self.call::<calls::UnlockState>(needs, &[request]).await?.diagnostics
            }
            StoreOperation::Delete => {
                self.call::<calls::DeleteState>(needs, &[proto::StateRequest { type_name, state_id }])
                    .await?
                    .diagnostics
            }
            _ => {
                let detail = "The plugin protocol has no call for this operation on a state store.";
                return Err(Diagnostic::error("Unsupported plugin method", detail).into());
            }
        };
        Ok(response.with(decode_diagnostics(said)))
    }

    async fn read_state(&self, request: proto::StateRequest) -> StoreResponse {
        let mut response = StoreResponse::default();
        let each = |chunk: proto::ReadStateChunk| {
            response.diagnostics.extend(decode_diagnostics(chunk.diagnostics));
            let state = &mut response.state;
            if state.total_length == 0 {
                state.total_length = chunk.total_length.try_into().unwrap_or(0);
            }
            state.chunks.extend((!chunk.bytes.is_empty()).then(|| chunk.bytes.into()));
            if response.diagnostics.has_errors() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let failure = self.stream::<calls::ReadStateBytes>(request, each).await;
        response.with(failure)
    }
}

fn write_chunks(target: proto::StateRequest, state: StateChunks) -> Vec<proto::WriteStateChunk> {
    let (mut meta, total_length) = (Some(target), state.total_length as i64);
    let chunk = |(bytes, range)| proto::WriteStateChunk { meta: meta.take(), bytes, total_length, range: Some(range) };
    with_ranges(state.chunks).map(chunk).collect()
}
