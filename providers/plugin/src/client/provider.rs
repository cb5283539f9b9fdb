//! Each method of `Provider` as a call of the protocol.

use std::ops::ControlFlow;
use std::sync::Arc;

use planproof_model::address::Mode;
use planproof_model::provider::*;
use planproof_model::schema::ProviderSchema;
use planproof_model::{Diagnostic, Diagnostics, Text, Value};

use super::instance::{Instance, Needs};
use crate::proto::{self, Call, calls};
use crate::translate::{Response, Signature, Subject, Translate, Types, decode_diagnostics};

#[async_trait]
impl Provider for Instance {
    async fn schema(&self) -> Result<Arc<ProviderSchema>, Diagnostics> {
        self.catalog().await?.schema().cloned()
    }

    async fn validate_provider(&self, config: Value) -> Diagnostics {
        self.validate_once(config).await
    }

    async fn validate(&self, request: ValidateRequest) -> Diagnostics {
        let name = request.type_name.clone();
        let (needs, subject) = (Needs::Nothing, Subject::Block(request.mode, &name));
        match request.mode {
            Mode::Data => self.exchange(calls::ValidateDataResourceConfig, needs, subject, request).await,
            Mode::Ephemeral => self.exchange(calls::ValidateEphemeralResourceConfig, needs, subject, request).await,
            Mode::List => self.exchange(calls::ValidateListResourceConfig, needs, subject, request).await,
            Mode::Action => self.exchange(calls::ValidateActionConfig, needs, subject, request).await,
            _ => self.exchange(calls::ValidateResourceConfig, needs, subject, request).await,
        }
    }

    async fn configure(&self, request: ConfigureRequest) -> Diagnostics {
        answer(async {
            let request = self.types(Subject::Provider).await?.encode(request).whole()?;
            Ok(decode_diagnostics(self.configure_provider(request).await?.diagnostics))
        })
        .await
    }

    async fn upgrade_state(&self, request: UpgradeRequest) -> ValueResponse {
        self.on_block(calls::UpgradeResourceState, Mode::Managed, request.type_name.clone(), request).await
    }

    async fn upgrade_identity(&self, request: UpgradeRequest) -> ValueResponse {
        self.on_block(calls::UpgradeResourceIdentity, Mode::Managed, request.type_name.clone(), request).await
    }

    async fn move_state(&self, request: MoveRequest) -> ReadResponse {
        self.on_block(calls::MoveResourceState, Mode::Managed, request.type_name.clone(), request).await
    }

    async fn read(&self, request: ReadRequest) -> ReadResponse {
        self.on_block(calls::ReadResource, Mode::Managed, request.type_name.clone(), request).await
    }

    async fn plan(&self, request: PlanRequest) -> PlanResponse {
        self.on_block(calls::PlanResourceChange, Mode::Managed, request.type_name.clone(), request).await
    }

    async fn apply(&self, request: ApplyRequest) -> ApplyResponse {
        self.on_block(calls::ApplyResourceChange, Mode::Managed, request.type_name.clone(), request).await
    }

    async fn import(&self, request: ImportRequest) -> ImportResponse {
        self.on_block(calls::ImportResourceState, Mode::Managed, request.type_name.clone(), request).await
    }

    async fn generate_config(&self, request: ConfigRequest) -> ValueResponse {
        self.on_block(calls::GenerateResourceConfig, Mode::Managed, request.type_name.clone(), request).await
    }

    async fn read_data(&self, request: ConfigRequest) -> ValueResponse {
        self.on_block(calls::ReadDataSource, Mode::Data, request.type_name.clone(), request).await
    }

    async fn open_ephemeral(&self, request: ConfigRequest) -> EphemeralResponse {
        self.on_block(calls::OpenEphemeralResource, Mode::Ephemeral, request.type_name.clone(), request).await
    }

    async fn renew_ephemeral(&self, request: EphemeralRequest) -> EphemeralResponse {
        self.on_block(calls::RenewEphemeralResource, Mode::Ephemeral, request.type_name.clone(), request).await
    }

    async fn close_ephemeral(&self, request: EphemeralRequest) -> Diagnostics {
        self.on_block(calls::CloseEphemeralResource, Mode::Ephemeral, request.type_name.clone(), request).await
    }

    async fn call_function(&self, request: FunctionRequest) -> Result<Value, FunctionError> {
        let failed = |diagnostics: Diagnostics| FunctionError::new(diagnostics.to_string());
        let schema = self.schema().await.map_err(failed)?;
        let signature = Signature::of(&schema, &request.name)?;
        let arguments = signature.encode_arguments(request.arguments)?;
        let request = proto::FunctionRequest { name: request.name.into(), arguments };
        let response = self.call::<calls::CallFunction>(Needs::Nothing, &[request]).await.map_err(failed)?;
        signature.decode_result(response)
    }

    async fn plan_action(&self, request: ConfigRequest) -> ValueResponse {
        self.on_block(calls::PlanAction, Mode::Action, request.type_name.clone(), request).await
    }

    async fn invoke_action(&self, request: ConfigRequest, progress: &mut (dyn FnMut(String) + Send)) -> Diagnostics {
        answer(async {
            let request =
                self.types(Subject::Block(Mode::Action, &request.type_name)).await?.encode(request).whole()?;
            let mut diagnostics = Diagnostics::new();
            let each = |event: proto::ActionEvent| {
                if let Some(step) = event.progress {
                    progress(step.message);
                }
                diagnostics.extend(decode_diagnostics(event.completed.unwrap_or_default().diagnostics));
                ControlFlow::Continue(())
            };
            let failure = self.stream::<calls::InvokeAction>(request, each).await;
            Ok(diagnostics.with(failure))
        })
        .await
    }

    async fn list(
        &self,
        request: ListRequest,
        found: &mut (dyn FnMut(ListResult) -> ControlFlow<()> + Send),
    ) -> Diagnostics {
        answer(async {
            let results = self.types(Subject::Block(Mode::Managed, &request.type_name)).await?;
            let request = self.types(Subject::Block(Mode::List, &request.type_name)).await?.encode(request).whole()?;
            let mut diagnostics = Diagnostics::new();
            let each = |event| match list_result(&results, event, &mut diagnostics) {
                _ if diagnostics.has_errors() => ControlFlow::Break(()),
                Some(result) => found(result),
                None => ControlFlow::Continue(()),
            };
            let failure = self.stream::<calls::ListResource>(request, each).await;
            Ok(diagnostics.with(failure))
        })
        .await
    }

    async fn state_store(&self, request: StoreRequest) -> StoreResponse {
        answer(self.operate_store(request)).await
    }

    async fn stop(&self) {
        self.interrupt().await;
    }

    async fn end_phase(&self) {
        self.finish_phase().await;
    }
}

impl Instance {
    pub(super) async fn types(&self, subject: Subject<'_>) -> Result<Types, Diagnostics> {
        self.catalog().await?.types(subject)
    }

    pub(super) async fn call<C: Call>(
        &self,
        needs: Needs,
        requests: &[C::Request],
    ) -> Result<C::Response, Diagnostics> {
        Ok(self.process(needs).await?.call::<C>(requests).await?)
    }

    /// Makes a call with many answers. The diagnostics say why it broke off, if it did.
    pub(super) async fn stream<C: Call>(
        &self,
        request: C::Request,
        each: impl FnMut(C::Response) -> ControlFlow<()>,
    ) -> Diagnostics {
        answer(async {
            self.process(Needs::Configuration).await?.stream::<C>(&[request], each).await?;
            Ok(Diagnostics::new())
        })
        .await
    }

    pub(super) async fn exchange<C: Call, R>(
        &self,
        _: C,
        needs: Needs,
        subject: Subject<'_>,
        request: impl Translate<C::Request>,
    ) -> R
    where
        R: Response + Translate<C::Response>,
    {
        answer(async {
            let types = self.types(subject).await?;
            let request = types.encode(request).whole()?;
            let response = types.decode::<_, R>(self.call::<C>(needs, &[request]).await?);
            Ok(response.result.with(response.errors))
        })
        .await
    }

    async fn on_block<C: Call, R>(&self, call: C, mode: Mode, name: Text, request: impl Translate<C::Request>) -> R
    where
        R: Response + Translate<C::Response>,
    {
        self.exchange(call, Needs::Configuration, Subject::Block(mode, &name), request).await
    }
}

/// The response, or an empty one that says why there is none.
async fn answer<R: Response>(attempt: impl Future<Output = Result<R, Diagnostics>>) -> R {
    attempt.await.unwrap_or_else(|diagnostics| R::default().with(diagnostics))
}

/// An event is a result, diagnostics, or both.
fn list_result(types: &Types, mut event: proto::ListEvent, diagnostics: &mut Diagnostics) -> Option<ListResult> {
    let said = decode_diagnostics(std::mem::take(&mut event.diagnostic));
    let decoded = types.decode::<_, ListResult>(event);
    let result = Some(decoded.result).filter(|result| !result.identity.is_null());
    if result.is_none() && said.is_empty() && decoded.errors.is_empty() {
        diagnostics.push(Diagnostic::error("Provider produced invalid list result", "A result has no identity."));
    }
    diagnostics.extend(said.into_iter().chain(decoded.errors));
    result
}
