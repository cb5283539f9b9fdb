//! The provider behind `mock_provider` and override blocks.

mod compose;
mod fill;
mod made_up;

use std::ops::ControlFlow;
use std::sync::Arc;

use planproof_model::address::{AbsInstance, Mode};
use planproof_model::provider::*;
use planproof_model::schema::{Block, ProviderSchema, Schema};
use planproof_model::{Diagnostic, Diagnostics, Span, Value};

use compose::compose;
use fill::{fill, open};
pub(super) use made_up::stable_hash;

/// The evaluated `defaults`, `values` or `outputs` of a mock or override block.
#[derive(Clone)]
pub(super) struct Given {
    pub values: Value,
    pub during_plan: bool,
    pub span: Span,
}

impl Given {
    pub fn unmarked(&self) -> Self {
        Self { values: self.values.unmarked_deep(), ..self.clone() }
    }
}

/// An overridden resource is found just as it is configured.
pub(super) fn imported(
    address: &AbsInstance,
    block: &Block,
    config: &Value,
    given: &Given,
    seed: u64,
) -> ImportResponse {
    let (state, errors) = fill(block, config, Value::is_null, Some(given), seed);
    let object = ImportedObject::default().type_name(address.resource.type_name.clone()).state(state);
    ImportResponse::default().objects([object]).diagnostics(errors)
}

/// Has a real provider's schema, validation and functions, and makes up all else. It never configures the real one.
pub(super) struct Mock {
    pub real: Arc<dyn Provider>,
    pub given: Option<Given>,
    /// As in the dialect's rule `mocks_compose`.
    pub composes: bool,
    pub seed: u64,
}

impl Mock {
    async fn schema_of(&self, mode: Mode, type_name: &str) -> Result<Arc<Schema>, Diagnostics> {
        let missing =
            || Diagnostic::error("Invalid resource type", format!("The provider has no type named {type_name:?}."));
        Ok(self.real.schema().await?.of(mode).get(type_name).ok_or_else(missing)?.clone())
    }

    async fn filled(
        &self,
        mode: Mode,
        type_name: &str,
        object: &Value,
        is_open: fn(&Value) -> bool,
    ) -> (Value, Diagnostics) {
        match self.schema_of(mode, type_name).await {
            Ok(schema) if self.composes => {
                let (object, errors) = compose(type_name, &schema.block, object, self.given.as_ref());
                (schema.block.without_write_only(&object), errors)
            }
            Ok(schema) => fill(&schema.block, object, is_open, self.given.as_ref(), self.seed),
            Err(errors) => (object.clone(), errors),
        }
    }

    async fn stored(
        &self,
        request: &UpgradeRequest,
        ty: fn(&Schema) -> Option<&planproof_model::Type>,
    ) -> ValueResponse {
        let decoded = self.schema_of(Mode::Managed, &request.type_name).await.and_then(|schema| {
            let decoded = ty(&schema).map(|ty| request.stored.decode(ty)).transpose();
            decoded.map_err(|error| Diagnostic::error("Invalid mocked state", error.to_string()).into())
        });
        match decoded {
            Ok(value) => ValueResponse::default().value(value.unwrap_or_default()),
            Err(errors) => ValueResponse::default().diagnostics(errors),
        }
    }
}

impl wrapping::Wrapper for Mock {
    async fn schema(&self) -> Result<Arc<ProviderSchema>, Diagnostics> {
        self.real.schema().await
    }

    async fn validate(&self, request: ValidateRequest) -> Diagnostics {
        if request.mode == Mode::Ephemeral && !self.composes {
            return unmocked("ephemeral resource types");
        }
        self.real.validate(request).await
    }

    async fn upgrade_state(&self, request: UpgradeRequest) -> ValueResponse {
        self.stored(&request, |schema| Some(schema.block.ty())).await
    }

    async fn upgrade_identity(&self, request: UpgradeRequest) -> ValueResponse {
        self.stored(&request, |schema| Some(schema.identity.as_ref()?.block.ty())).await
    }

    async fn move_state(&self, request: MoveRequest) -> ReadResponse {
        self.real.move_state(request).await
    }

    async fn read(&self, request: ReadRequest) -> ReadResponse {
        ReadResponse::default().state(request.state).identity(request.identity)
    }

    async fn plan(&self, request: PlanRequest) -> PlanResponse {
        let response = PlanResponse::default().identity(request.identity);
        let is_created = request.prior.is_null();
        let during_plan = is_created && self.given.as_ref().is_some_and(|given| given.during_plan);
        if !request.proposed.is_null() && (self.composes || during_plan) {
            let base = if self.composes { &request.config } else { &request.proposed };
            let (planned, errors) = self.filled(Mode::Managed, &request.type_name, base, Value::is_null).await;
            return response.planned(planned).diagnostics(errors);
        }
        match self.schema_of(Mode::Managed, &request.type_name).await {
            Ok(schema) => {
                let planned = if is_created { open(&schema.block, &request.proposed) } else { request.proposed };
                response.planned(schema.block.without_write_only(&planned))
            }
            Err(errors) => response.diagnostics(errors),
        }
    }

    async fn apply(&self, request: ApplyRequest) -> ApplyResponse {
        let (state, errors) = match self.composes || !request.prior.is_null() {
            true => (request.planned, Diagnostics::new()),
            false => self.filled(Mode::Managed, &request.type_name, &request.planned, Value::is_unknown).await,
        };
        ApplyResponse::default().state(state).identity(request.identity).diagnostics(errors)
    }

    async fn import(&self, _: ImportRequest) -> ImportResponse {
        let detail =
            "Cannot import resources from mock providers. Target the resource with an override_resource block.";
        ImportResponse::default().diagnostics(Diagnostic::error("Invalid import request", detail))
    }

    async fn read_data(&self, request: ConfigRequest) -> ValueResponse {
        let (value, errors) = self.filled(Mode::Data, &request.type_name, &request.config, Value::is_null).await;
        ValueResponse::default().value(value).diagnostics(errors)
    }

    async fn call_function(&self, request: FunctionRequest) -> Result<Value, FunctionError> {
        self.real.call_function(request).await
    }

    async fn plan_action(&self, _: ConfigRequest) -> ValueResponse {
        ValueResponse::default()
    }

    async fn invoke_action(&self, _: ConfigRequest, _: &mut (dyn FnMut(String) + Send)) -> Diagnostics {
        Diagnostics::new()
    }

    async fn validate_provider(&self, _: Value) -> Diagnostics {
        Diagnostics::new()
    }

    async fn configure(&self, _: ConfigureRequest) -> Diagnostics {
        Diagnostics::new()
    }

    async fn generate_config(&self, _: ConfigRequest) -> ValueResponse {
        ValueResponse::default().diagnostics(unmocked("generating configuration"))
    }

    async fn open_ephemeral(&self, _: ConfigRequest) -> EphemeralResponse {
        EphemeralResponse::default().diagnostics(unmocked("ephemeral resource types"))
    }

    async fn renew_ephemeral(&self, _: EphemeralRequest) -> EphemeralResponse {
        EphemeralResponse::default().diagnostics(unmocked("ephemeral resource types"))
    }

    async fn close_ephemeral(&self, _: EphemeralRequest) -> Diagnostics {
        Diagnostics::new()
    }

    async fn list(&self, _: ListRequest, _: &mut (dyn FnMut(ListResult) -> ControlFlow<()> + Send)) -> Diagnostics {
        unmocked("list resource types")
    }

    async fn state_store(&self, _: StoreRequest) -> StoreResponse {
        StoreResponse::default().diagnostics(unmocked("state stores"))
    }

    async fn stop(&self) {
        self.real.stop().await;
    }

    /// The real one was never configured, so it has nothing to forget, and need not be started again.
    async fn end_phase(&self) {}
}

fn unmocked(feature: &str) -> Diagnostics {
    let detail = format!("The provider mocking mechanism does not yet support {feature}.");
    Diagnostic::error(format!("No {feature} in mock providers"), detail).into()
}
