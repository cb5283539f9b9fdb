//! Each call of protocol 6 as a method of `Provider`.

use std::ops::ControlFlow;
use std::sync::Arc;

use planproof_model::Diagnostics;
use planproof_model::address::Mode;
use planproof_model::provider::*;
use planproof_model::schema::ProviderSchema;
use tokio::sync::OnceCell;

use super::exchange::Exchange;
use crate::conventions;
use crate::grpc::Status;
use crate::proto::{self, Call, calls::*};
use crate::translate::{Response, Signature, Subject, Translate, Types, encode_diagnostics, write_schema};

/// A provider, as one connection sees it.
pub(super) struct Service {
    pub provider: Arc<dyn Provider>,
    schema: OnceCell<Arc<ProviderSchema>>,
}

impl Service {
    pub(super) fn new(provider: Arc<dyn Provider>) -> Self {
        Self { provider, schema: OnceCell::new() }
    }

    pub(super) async fn answer(&self, path: &str, exchange: &mut Exchange) -> Result<(), Status> {
        let provider = &*self.provider;
        // Answers a call about the block that the request's `type_name`, or another field, names.
        macro_rules! on_block {
            ($call:ident, $mode:ident, $method:expr) => {
                on_block!($call, $mode by type_name, $method)
            };
            ($call:ident, $mode:ident by $name:ident, $method:expr) => {{
                let request: <$call as Call>::Request = exchange.request().await?;
                let types = self.types(Subject::Block(Mode::$mode, &request.$name)).await;
                exchange.send(&respond::<$call, _, _, _>(types, request, $method).await)
            }};
        }
        let validate = |mode| move |request: ValidateRequest| provider.validate(request.mode(mode));
        macro_rules! describe {
            ($response:ident, $write:path) => {{
                exchange.request::<proto::Empty>().await?;
                exchange.send(&match self.schema().await {
                    Ok(schema) => $write(schema),
                    Err(errors) => proto::$response { diagnostics: encode_diagnostics(errors), ..Default::default() },
                })
            }};
        }

        match path {
            GetMetadata::PATH => describe!(MetadataResponse, write_schema::metadata),
            GetProviderSchema::PATH => describe!(SchemaResponse, write_schema::provider),
            GetResourceIdentitySchemas::PATH => describe!(IdentitySchemasResponse, write_schema::identities),
            GetFunctions::PATH => describe!(FunctionsResponse, write_schema::functions),

            ValidateProviderConfig::PATH => {
                self.on_provider(ValidateProviderConfig, exchange, |it| provider.validate_provider(it)).await
            }
            ConfigureProvider::PATH => self.on_provider(ConfigureProvider, exchange, |it| provider.configure(it)).await,
            StopProvider::PATH => {
                exchange.request::<proto::Empty>().await?;
                provider.stop().await;
                exchange.send(&proto::StopResponse::default())
            }

            ValidateResourceConfig::PATH => on_block!(ValidateResourceConfig, Managed, validate(Mode::Managed)),
            UpgradeResourceState::PATH => on_block!(UpgradeResourceState, Managed, |it| provider.upgrade_state(it)),
            UpgradeResourceIdentity::PATH => {
                on_block!(UpgradeResourceIdentity, Managed, |it| provider.upgrade_identity(it))
            }
            MoveResourceState::PATH => {
                on_block!(MoveResourceState, Managed by target_type_name, |it| provider.move_state(it))
            }
            ReadResource::PATH => on_block!(ReadResource, Managed, |it| provider.read(it)),
            PlanResourceChange::PATH => on_block!(PlanResourceChange, Managed, |it| provider.plan(it)),
            ApplyResourceChange::PATH => on_block!(ApplyResourceChange, Managed, |it| provider.apply(it)),
            ImportResourceState::PATH => on_block!(ImportResourceState, Managed, |it| provider.import(it)),
            GenerateResourceConfig::PATH => {
                on_block!(GenerateResourceConfig, Managed, |it| provider.generate_config(it))
            }

            ValidateDataResourceConfig::PATH => on_block!(ValidateDataResourceConfig, Data, validate(Mode::Data)),
            ReadDataSource::PATH => on_block!(ReadDataSource, Data, |it| provider.read_data(it)),

            ValidateEphemeralResourceConfig::PATH => {
                on_block!(ValidateEphemeralResourceConfig, Ephemeral, validate(Mode::Ephemeral))
            }
            OpenEphemeralResource::PATH => {
                on_block!(OpenEphemeralResource, Ephemeral, |it| provider.open_ephemeral(it))
            }
            RenewEphemeralResource::PATH => {
                on_block!(RenewEphemeralResource, Ephemeral, |it| provider.renew_ephemeral(it))
            }
            CloseEphemeralResource::PATH => {
                on_block!(CloseEphemeralResource, Ephemeral, |it| provider.close_ephemeral(it))
            }

            CallFunction::PATH => self.call_function(exchange).await,

            ValidateListResourceConfig::PATH => on_block!(ValidateListResourceConfig, List, validate(Mode::List)),
            ListResource::PATH => self.list(exchange).await,

            ValidateActionConfig::PATH => {
                on_block!(ValidateActionConfig, Action by action_type, validate(Mode::Action))
            }
            PlanAction::PATH => on_block!(PlanAction, Action by action_type, |it| provider.plan_action(it)),
            InvokeAction::PATH => self.invoke_action(exchange).await,

            conventions::SHUTDOWN_PATH => exchange.send(&proto::Empty {}),
            _ => self.answer_store(path, exchange).await,
        }
    }

    async fn schema(&self) -> Result<&Arc<ProviderSchema>, Diagnostics> {
        self.schema.get_or_try_init(|| self.provider.schema()).await
    }

    pub(super) async fn types(&self, subject: Subject<'_>) -> Result<Types, Diagnostics> {
        Types::of(self.schema().await?, subject)
    }

    async fn on_provider<C: Call, Request, Answer>(
        &self,
        _: C,
        exchange: &mut Exchange,
        method: impl FnOnce(Request) -> Answer,
    ) -> Result<(), Status>
    where
        Request: Translate<C::Request>,
        Answer: Future<Output = Diagnostics>,
        Diagnostics: Translate<C::Response>,
    {
        let request = exchange.request().await?;
        let types = self.types(Subject::Provider).await;
        exchange.send(&respond::<C, _, _, _>(types, request, method).await)
    }

    async fn call_function(&self, exchange: &mut Exchange) -> Result<(), Status> {
        let request: proto::FunctionRequest = exchange.request().await?;
        let call = async {
            let schema = self.schema().await.map_err(|errors| FunctionError::new(errors.to_string()))?;
            let signature = Signature::of(schema, &request.name)?;
            let arguments = signature.decode_arguments(request.arguments)?;
            let request = FunctionRequest::default().name(request.name).arguments(arguments);
            signature.encode_result(self.provider.call_function(request).await?)
        };
        exchange.send(&match call.await {
            Ok(result) => proto::FunctionResponse { result, error: None },
            Err(error) => {
                let function_argument = error.argument.map(|position| position as i64);
                proto::FunctionResponse {
                    result: None,
                    error: Some(proto::FunctionError { text: error.message, function_argument }),
                }
            }
        })
    }

    async fn invoke_action(&self, exchange: &mut Exchange) -> Result<(), Status> {
        let request: proto::ActionRequest = exchange.request().await?;
        let invoke = async {
            let request =
                self.types(Subject::Block(Mode::Action, &request.action_type)).await?.decode(request).whole()?;
            // An action that has begun goes on, whether or not anybody listens.
            let mut report = |message| {
                _ = exchange.send(&proto::ActionEvent { progress: Some(proto::Progress { message }), completed: None });
            };
            Ok(self.provider.invoke_action(request, &mut report).await)
        };
        let diagnostics = encode_diagnostics(invoke.await.unwrap_or_else(|errors| errors));
        exchange.send(&proto::ActionEvent { progress: None, completed: Some(proto::Outcome { diagnostics }) })
    }

    async fn list(&self, exchange: &mut Exchange) -> Result<(), Status> {
        let request: proto::ListRequest = exchange.request().await?;
        let list = async {
            let results = self.types(Subject::Block(Mode::Managed, &request.type_name)).await?;
            let request: ListRequest =
                self.types(Subject::Block(Mode::List, &request.type_name)).await?.decode(request).whole()?;
            let (mut wanted, mut errors) = (request.limit, Diagnostics::new());
            let mut found = |result: ListResult| {
                let has_resource = !result.resource.is_null();
                let event = results.encode::<proto::ListEvent>(result).whole().map_err(|more| errors.extend(more));
                let sent = event.is_ok_and(|mut event| {
                    event.resource_object.take_if(|_| !has_resource);
                    exchange.send(&event).is_ok()
                });
                wanted = wanted.saturating_sub(1);
                if sent && wanted > 0 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            };
            let diagnostics = self.provider.list(request, &mut found).await;
            Ok(diagnostics.with(errors))
        };
        let diagnostic = encode_diagnostics(list.await.unwrap_or_else(|errors| errors));
        if diagnostic.is_empty() {
            Ok(())
        } else {
            exchange.send(&proto::ListEvent { diagnostic, ..Default::default() })
        }
    }
}

/// Decodes a request, has `method` answer it, and encodes the answer or what went wrong.
async fn respond<C: Call, Request, R, Answer>(
    types: Result<Types, Diagnostics>,
    request: C::Request,
    method: impl FnOnce(Request) -> Answer,
) -> C::Response
where
    Request: Translate<C::Request>,
    R: Response + Translate<C::Response> + Clone,
    Answer: Future<Output = R>,
{
    let refuse = |errors| Types::default().encode(R::default().with(errors)).result;
    let types = match types {
        Ok(types) => types,
        Err(errors) => return refuse(errors),
    };
    let response = match types.decode(request).whole() {
        Ok(request) => method(request).await,
        Err(errors) => return refuse(errors),
    };
    // What does not fit is left out both times, and the second time the answer says so.
    types.encode(response.clone()).whole().unwrap_or_else(|errors| types.encode(response.with(errors)).result)
}
