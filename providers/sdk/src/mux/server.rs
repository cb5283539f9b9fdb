//! Sends each call to the member that serves its type.

use std::ops::ControlFlow;
use std::sync::{Arc, OnceLock};

use planproof_model::provider::*;
use planproof_model::schema::ProviderSchema;
use planproof_model::{Diagnostics, Value};

use super::routes::{Kind, Routes};

pub(super) struct Server {
    members: Vec<Arc<dyn Provider>>,
    routes: OnceLock<Routes>,
}

impl Server {
    pub fn new(members: Vec<Arc<dyn Provider>>) -> Self {
        Self { members, routes: OnceLock::new() }
    }

    async fn routes(&self) -> Result<&Routes, Diagnostics> {
        if let Some(routes) = self.routes.get() {
            return Ok(routes);
        }
        let mut schemas = Vec::new();
        for member in &self.members {
            schemas.push(member.schema().await?);
        }
        let routes = Routes::new(schemas)?;
        Ok(self.routes.get_or_init(|| routes))
    }

    async fn route(&self, kind: Kind, name: &str) -> Result<(&dyn Provider, &ProviderSchema), Diagnostics> {
        let routes = self.routes().await?;
        let position = routes.find(kind, name)?;
        Ok((&*self.members[position], &routes.members[position]))
    }
}

/// The member for a request's type, or a return from the caller with the reason that there is none.
macro_rules! member {
    ($server:ident, $kind:expr, $request:ident) => {
        member!($server, $kind, $request, |diagnostics| diagnostics)
    };
    ($server:ident, $kind:expr, $request:ident => $response:ident) => {
        member!($server, $kind, $request, |diagnostics| $response::default().diagnostics(diagnostics))
    };
    ($server:ident, $kind:expr, $request:ident, |$diagnostics:ident| $refusal:expr) => {
        match $server.route($kind, &$request.type_name).await {
            Ok((member, _)) => member,
            Err($diagnostics) => return $refusal,
        }
    };
}

impl wrapping::Wrapper for Server {
    async fn schema(&self) -> Result<Arc<ProviderSchema>, Diagnostics> {
        Ok(self.routes().await?.combined.clone())
    }

    async fn validate_provider(&self, config: Value) -> Diagnostics {
        let mut diagnostics = Diagnostics::new();
        for member in &self.members {
            diagnostics.extend(member.validate_provider(config.clone()).await);
        }
        diagnostics
    }

    async fn validate(&self, request: ValidateRequest) -> Diagnostics {
        member!(self, Kind::Block(request.mode), request).validate(request).await
    }

    async fn configure(&self, request: ConfigureRequest) -> Diagnostics {
        let mut diagnostics = Diagnostics::new();
        for member in &self.members {
            diagnostics.extend(member.configure(request.clone()).await);
            if diagnostics.has_errors() {
                break;
            }
        }
        diagnostics
    }

    async fn upgrade_state(&self, request: UpgradeRequest) -> ValueResponse {
        member!(self, Kind::RESOURCE, request => ValueResponse).upgrade_state(request).await
    }

    async fn upgrade_identity(&self, request: UpgradeRequest) -> ValueResponse {
        member!(self, Kind::RESOURCE, request => ValueResponse).upgrade_identity(request).await
    }

    async fn move_state(&self, request: MoveRequest) -> ReadResponse {
        member!(self, Kind::RESOURCE, request => ReadResponse).move_state(request).await
    }

    async fn read(&self, request: ReadRequest) -> ReadResponse {
        member!(self, Kind::RESOURCE, request => ReadResponse).read(request).await
    }

    async fn plan(&self, request: PlanRequest) -> PlanResponse {
        match self.route(Kind::RESOURCE, &request.type_name).await {
            // Another member asked to plan deletions; this one does not expect them.
            Ok((_, schema)) if request.proposed.is_null() && !schema.capabilities.plan_destroy => {
                PlanResponse::default().planned(request.proposed).identity(request.identity).private(request.private)
            }
            Ok((member, _)) => member.plan(request).await,
            Err(diagnostics) => PlanResponse::default().diagnostics(diagnostics),
        }
    }

    async fn apply(&self, request: ApplyRequest) -> ApplyResponse {
        let member = member!(self, Kind::RESOURCE, request, |diagnostics| ApplyResponse::default()
            .state(request.prior)
            .diagnostics(diagnostics));
        member.apply(request).await
    }

    async fn import(&self, request: ImportRequest) -> ImportResponse {
        member!(self, Kind::RESOURCE, request => ImportResponse).import(request).await
    }

    async fn generate_config(&self, request: ConfigRequest) -> ValueResponse {
        member!(self, Kind::RESOURCE, request => ValueResponse).generate_config(request).await
    }

    async fn read_data(&self, request: ConfigRequest) -> ValueResponse {
        member!(self, Kind::DATA, request => ValueResponse).read_data(request).await
    }

    async fn open_ephemeral(&self, request: ConfigRequest) -> EphemeralResponse {
        member!(self, Kind::EPHEMERAL, request => EphemeralResponse).open_ephemeral(request).await
    }

    async fn renew_ephemeral(&self, request: EphemeralRequest) -> EphemeralResponse {
        member!(self, Kind::EPHEMERAL, request => EphemeralResponse).renew_ephemeral(request).await
    }

    async fn close_ephemeral(&self, request: EphemeralRequest) -> Diagnostics {
        member!(self, Kind::EPHEMERAL, request).close_ephemeral(request).await
    }

    async fn call_function(&self, request: FunctionRequest) -> Result<Value, FunctionError> {
        let (member, _) =
            self.route(Kind::Function, &request.name).await.map_err(|why| FunctionError::new(why.to_string()))?;
        member.call_function(request).await
    }

    async fn plan_action(&self, request: ConfigRequest) -> ValueResponse {
        member!(self, Kind::ACTION, request => ValueResponse).plan_action(request).await
    }

    async fn invoke_action(&self, request: ConfigRequest, progress: &mut (dyn FnMut(String) + Send)) -> Diagnostics {
        member!(self, Kind::ACTION, request).invoke_action(request, progress).await
    }

    async fn list(
        &self,
        request: ListRequest,
        found: &mut (dyn FnMut(ListResult) -> ControlFlow<()> + Send),
    ) -> Diagnostics {
        member!(self, Kind::LIST, request).list(request, found).await
    }

    async fn state_store(&self, request: StoreRequest) -> StoreResponse {
        member!(self, Kind::StateStore, request => StoreResponse).state_store(request).await
    }

    async fn stop(&self) {
        for member in &self.members {
            member.stop().await;
        }
    }

    async fn end_phase(&self) {
        for member in &self.members {
            member.end_phase().await;
        }
    }
}
