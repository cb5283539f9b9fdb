//! The protocol's calls.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use planproof_model::address::Mode;
use planproof_model::provider::*;
use planproof_model::schema::ProviderSchema;
use planproof_model::{Diagnostics, Value};

use super::{Definition, Framework, lock};
use crate::kinds::{Listing, ValueCall};
use crate::private::Private;
use crate::validate::validate;
use crate::{Context, Error, Object, Progress, Result};

#[async_trait]
impl Provider for Framework {
    async fn schema(&self) -> Result<Arc<ProviderSchema>, Diagnostics> {
        self.schema.clone()
    }

    async fn validate_provider(&self, config: Value) -> Diagnostics {
        check(Ok(self.registry.settings), &config, false)
    }

    async fn validate(&self, request: ValidateRequest) -> Diagnostics {
        let (registry, name) = (&self.registry, &request.type_name);
        let definition = match request.mode {
            Mode::Managed => registry.resource(name).map(|served| served.definition),
            Mode::Data => registry.data_source(name).map(|served| served.definition),
            Mode::Ephemeral => registry.ephemeral_resource(name).map(|served| served.definition),
            Mode::List => registry.list_resource(name).map(|served| served.definition),
            Mode::Action => registry.action(name).map(|served| served.definition),
            _ => Err(Error::new("Unsupported Block", format!("This provider cannot validate {name}."))),
        };
        check(definition, &request.config, request.client.write_only_allowed || request.mode == Mode::Action)
    }

    async fn configure(&self, request: ConfigureRequest) -> Diagnostics {
        self.connect(request).await
    }

    async fn upgrade_state(&self, request: UpgradeRequest) -> ValueResponse {
        let resource = self.registry.resource(&request.type_name);
        value_response(
            resource.and_then(|it| it.definition.upgrade_state(&request)),
            "Unable to Upgrade Resource State",
        )
    }

    async fn upgrade_identity(&self, request: UpgradeRequest) -> ValueResponse {
        let resource = self.registry.resource(&request.type_name);
        value_response(
            resource.and_then(|it| it.definition.upgrade_identity(&request)),
            "Unable to Upgrade Resource Identity",
        )
    }

    async fn move_state(&self, request: MoveRequest) -> ReadResponse {
        let moved = self.registry.resource(&request.type_name).and_then(|it| it.definition.move_state(&request));
        moved.unwrap_or_else(|error| {
            ReadResponse::default().diagnostics(error.into_diagnostics("Unable to Move Resource State"))
        })
    }

    async fn read(&self, request: ReadRequest) -> ReadResponse {
        self.read_resource(request).await
    }

    async fn plan(&self, request: PlanRequest) -> PlanResponse {
        self.plan_resource(request).await
    }

    async fn apply(&self, request: ApplyRequest) -> ApplyResponse {
        self.apply_resource(request).await
    }

    async fn import(&self, request: ImportRequest) -> ImportResponse {
        self.import_resource(request).await
    }

    async fn generate_config(&self, request: ConfigRequest) -> ValueResponse {
        let resource = self.registry.resource(&request.type_name);
        value_response(
            resource.map(|it| it.definition.suggest_config(&request.config)),
            "Generate Resource Config Error",
        )
    }

    async fn read_data(&self, request: ConfigRequest) -> ValueResponse {
        let source = self.registry.data_source(&request.type_name).map(|it| (it.definition, it.calls.read));
        let (value, cx) = self.fill_in(source, "reading", &request).await;
        ValueResponse::default().value(value).deferred(cx.deferred).diagnostics(cx.diagnostics)
    }

    async fn open_ephemeral(&self, request: ConfigRequest) -> EphemeralResponse {
        let resource = self.registry.ephemeral_resource(&request.type_name).map(|it| (it.definition, it.calls.open));
        let (value, cx) = self.fill_in(resource, "opening", &request).await;
        ephemeral_response(cx).value(value)
    }

    async fn renew_ephemeral(&self, request: EphemeralRequest) -> EphemeralResponse {
        let mut cx = Context { private: Private::decode(&request.private), ..self.context(Default::default()) };
        let renew = async {
            (self.registry.ephemeral_resource(&request.type_name)?.calls.renew)(&*self.client()?, &mut cx).await
        };
        let result = renew.await;
        cx.settle(result, format_args!("Error renewing {}", request.type_name));
        ephemeral_response(cx)
    }

    async fn close_ephemeral(&self, request: EphemeralRequest) -> Diagnostics {
        let mut cx = Context { private: Private::decode(&request.private), ..self.context(Default::default()) };
        // A provider that has no client has opened nothing.
        let Ok(client) = self.client() else { return cx.diagnostics };
        let close =
            async { (self.registry.ephemeral_resource(&request.type_name)?.calls.close)(&*client, &mut cx).await };
        let result = close.await;
        cx.settle(result, format_args!("Error closing {}", request.type_name));
        cx.diagnostics
    }

    async fn call_function(&self, request: FunctionRequest) -> Result<Value, FunctionError> {
        self.call(request)
    }

    async fn plan_action(&self, request: ConfigRequest) -> ValueResponse {
        let mut cx = self.config_context(&request);
        let plan = async {
            let (action, client) = (self.registry.action(&request.type_name)?, self.client_if_any()?);
            (action.calls.plan)(&Object(request.config), client.as_deref(), &mut cx).await
        };
        let result = plan.await;
        cx.settle(result, format_args!("Error planning {}", request.type_name));
        ValueResponse::default().deferred(cx.deferred).diagnostics(cx.diagnostics)
    }

    async fn invoke_action(&self, request: ConfigRequest, progress: &mut (dyn FnMut(String) + Send)) -> Diagnostics {
        let mut cx = Context { can_defer: false, ..self.config_context(&request) };
        let invoke = async {
            let (action, client) = (self.registry.action(&request.type_name)?, self.client()?);
            (action.calls.invoke)(&request.config, Progress(progress), &*client, &mut cx).await
        };
        let result = invoke.await;
        cx.settle(result, format_args!("Error invoking {}", request.type_name));
        cx.diagnostics
    }

    async fn list(
        &self,
        request: ListRequest,
        found: &mut (dyn FnMut(ListResult) -> ControlFlow<()> + Send),
    ) -> Diagnostics {
        let mut cx = Context { config: Object(request.config.clone()), ..self.context(Default::default()) };
        let list = async {
            let (calls, client) = (&self.registry.list_resource(&request.type_name)?.calls, self.client()?);
            (calls.list)(Listing::new(&request, calls.resource, found), &*client, &mut cx).await
        };
        let result = list.await;
        cx.settle(result, format_args!("Error listing {}", request.type_name));
        cx.diagnostics
    }

    async fn state_store(&self, request: StoreRequest) -> StoreResponse {
        let operate = async {
            let store = self.registry.state_store(&request.type_name)?;
            match &request.operation {
                StoreOperation::Validate(config) => {
                    Ok(StoreResponse::default().diagnostics(check(Ok(store.definition), config, false)))
                }
                StoreOperation::Configure(config, chunk_size) => {
                    lock(&self.store_settings).insert(request.type_name.clone(), (config.clone(), *chunk_size));
                    Ok(StoreResponse::default().chunk_size(*chunk_size))
                }
                _ => {
                    let settings = lock(&self.store_settings).get(&request.type_name).cloned();
                    let settings = settings.ok_or_else(|| Error::message("The state store is not configured."))?;
                    (store.calls.operate)(&request, &settings, &*self.client()?).await
                }
            }
        };
        operate.await.unwrap_or_else(|error: Error| {
            StoreResponse::default()
                .diagnostics(error.into_diagnostics(format_args!("Error in state store {}", request.type_name)))
        })
    }

    async fn stop(&self) {
        self.stopping.store(true, Ordering::Relaxed);
    }
}

impl Framework {
    fn config_context(&self, request: &ConfigRequest) -> Context {
        let (config, provider_meta) = (Object(request.config.clone()), request.provider_meta.clone());
        Context { config, provider_meta, ..self.context(request.client) }
    }

    /// Has a data source or an ephemeral resource fill in its configuration. Deferred, it is unknown.
    async fn fill_in(
        &self,
        served: Result<(&Definition, ValueCall<Value>)>,
        doing: &str,
        request: &ConfigRequest,
    ) -> (Value, Context) {
        let mut cx = self.config_context(request);
        let mut value = Value::default();
        let fill = async {
            let (definition, call) = served?;
            value = Value::unknown(definition.ty().clone());
            let filled = call(&request.config, &*self.client()?, &mut cx).await?;
            value = definition.keep_equivalent(&request.config, definition.storable(&filled));
            Ok(())
        };
        let result = fill.await;
        cx.settle(result, format_args!("Error {doing} {}", request.type_name));
        (if cx.diagnostics.has_errors() { request.config.clone() } else { value }, cx)
    }
}

fn check(definition: Result<&Definition>, config: &Value, write_only_allowed: bool) -> Diagnostics {
    let mut cx = Context { config: Object(config.clone()), ..Context::default() };
    if let Some(definition) = cx.settle(definition, "") {
        validate(&definition.schema, config, write_only_allowed, &mut cx);
    }
    cx.diagnostics
}

fn value_response(result: Result<Value>, headline: &str) -> ValueResponse {
    match result {
        Ok(value) => ValueResponse::default().value(value),
        Err(error) => ValueResponse::default().diagnostics(error.into_diagnostics(headline)),
    }
}

fn ephemeral_response(cx: Context) -> EphemeralResponse {
    let response = EphemeralResponse::default().private(cx.private.encode()).renew_at(cx.renew_at);
    response.deferred(cx.deferred).diagnostics(cx.diagnostics)
}
