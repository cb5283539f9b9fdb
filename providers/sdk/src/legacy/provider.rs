//! The provider that serves legacy resources.

use std::sync::{Arc, Mutex, OnceLock};

use planproof_model::address::Mode;
use planproof_model::provider::{self as protocol, *};
use planproof_model::schema::{ProviderSchema, Schemas};
use planproof_model::sorted::SortedMap;
use planproof_model::{Diagnostic, Diagnostics, Text, Value};

use super::lifecycle::{Served, configured};
use super::resource::{Operation, Operations};
use super::validate::validate;
use super::{DataSource, Field, Resource, ResourceData};
use crate::framework::lock;
use crate::kinds::Call;
use crate::{Error, Result};

type Connect<C> = Box<dyn Fn(ResourceData) -> Call<'static, C> + Send + Sync>;

/// SDKv2's `schema.Provider`. Its resources share a client of type `C`.
#[must_use]
pub struct Provider<C> {
    settings: Arc<Field>,
    connect: Option<Connect<C>>,
    client: Mutex<Option<Arc<C>>>,
    resources: SortedMap<Text, Served<Operations<C>>>,
    data_sources: SortedMap<Text, Served<Operation<C>>>,
    schema: OnceLock<Result<Arc<ProviderSchema>, Diagnostics>>,
}

impl<C: Send + Sync + 'static> Provider<C> {
    /// A provider whose block is empty, and whose calls all get `client`.
    pub fn with_client(client: C) -> Self {
        Self::new(Vec::new(), None, Some(Arc::new(client)))
    }

    /// A provider whose block has these fields, from which `connect` makes the client in each phase.
    pub fn configured<F: Future<Output = Result<C>> + Send + 'static>(
        fields: Vec<(&str, Field)>,
        connect: impl Fn(ResourceData) -> F + Send + Sync + 'static,
    ) -> Self {
        Self::new(fields, Some(Box::new(move |settings| Box::pin(connect(settings)))), None)
    }

    fn new(fields: Vec<(&str, Field)>, connect: Option<Connect<C>>, client: Option<Arc<C>>) -> Self {
        let (resources, data_sources, schema) = Default::default();
        Self { settings: Field::object(fields).into(), connect, client: client.into(), resources, data_sources, schema }
    }

    /// Serves a managed resource under its full type name.
    pub fn resource<R: Resource<Client = C>>(mut self, name: &str) -> Self {
        self.resources.insert(name.into(), Served::new(R::fields(), R::VERSION, Operations::of::<R>()));
        self
    }

    /// Serves a data source.
    pub fn data_source<D: DataSource<Client = C>>(mut self, name: &str) -> Self {
        self.data_sources
            .insert(name.into(), Served::new(D::fields(), 0, |data, client| Box::pin(D::read(data, client))));
        self
    }

    fn client(&self) -> Result<Arc<C>> {
        let unconfigured =
            || Error::new("Provider Not Configured", "This call needs the provider to be configured first.");
        lock(&self.client).clone().ok_or_else(unconfigured)
    }

    fn publish(&self) -> Result<Arc<ProviderSchema>, Diagnostics> {
        let mut mistakes = self.settings.mistakes("provider.");
        let schema = ProviderSchema::default()
            .provider(self.settings.block())
            .resources(schemas(&self.resources, &mut mistakes))
            .data_sources(schemas(&self.data_sources, &mut mistakes));
        match mistakes.is_empty() {
            true => Ok(schema.into()),
            false => Err(Diagnostic::error("InternalValidate", mistakes.join("\n")).into()),
        }
    }
}

fn schemas<Code>(table: &SortedMap<Text, Served<Code>>, mistakes: &mut Vec<String>) -> Schemas {
    let mut schemas = Schemas::default();
    for (name, served) in table {
        mistakes.extend(served.root.mistakes(&format!("{name}.")));
        schemas.insert(name.clone(), served.schema.clone());
    }
    schemas
}

fn find<'a, T>(table: &'a SortedMap<Text, T>, name: &str) -> Result<&'a T> {
    table.get(name).ok_or_else(|| Error::new(format!("unknown resource type: {name}"), ""))
}

/// As with `diag.FromErr`, an error without a headline has its text as one.
fn diagnostics(error: Error) -> Diagnostics {
    let mut diagnostics = error.into_diagnostics("");
    for diagnostic in diagnostics.iter_mut().filter(|diagnostic| diagnostic.summary.is_empty()) {
        diagnostic.summary = std::mem::take(&mut diagnostic.detail);
    }
    diagnostics
}

fn value_response(result: Result<Value>) -> ValueResponse {
    match result {
        Ok(value) => ValueResponse::default().value(value),
        Err(error) => ValueResponse::default().diagnostics(diagnostics(error)),
    }
}

#[async_trait]
impl<C: Send + Sync + 'static> protocol::Provider for Provider<C> {
    async fn schema(&self) -> Result<Arc<ProviderSchema>, Diagnostics> {
        self.schema.get_or_init(|| self.publish()).clone()
    }

    async fn validate_provider(&self, config: Value) -> Diagnostics {
        validate(&self.settings, &config)
    }

    async fn validate(&self, request: ValidateRequest) -> Diagnostics {
        let root = match request.mode {
            Mode::Data => find(&self.data_sources, &request.type_name).map(|served| &served.root),
            _ => find(&self.resources, &request.type_name).map(|served| &served.root),
        };
        root.map_or_else(diagnostics, |root| validate(root, &request.config))
    }

    async fn configure(&self, request: ConfigureRequest) -> Diagnostics {
        if let Some(connect) = &self.connect {
            match connect(configured(&self.settings, &request.config)).await {
                Ok(client) => *lock(&self.client) = Some(client.into()),
                Err(error) => return diagnostics(error),
            }
        }
        Diagnostics::new()
    }

    async fn upgrade_state(&self, request: UpgradeRequest) -> ValueResponse {
        value_response(find(&self.resources, &request.type_name).and_then(|resource| resource.upgrade(&request)))
    }

    async fn read(&self, request: ReadRequest) -> ReadResponse {
        let read = async { find(&self.resources, &request.type_name)?.read(&request.state, &*self.client()?).await };
        let read = value_response(read.await);
        ReadResponse::default().state(read.value).private(request.private).diagnostics(read.diagnostics)
    }

    async fn plan(&self, request: PlanRequest) -> PlanResponse {
        let plan = async { find(&self.resources, &request.type_name)?.plan(&request, &*self.client()?).await };
        plan.await
            .unwrap_or_else(|error| PlanResponse::default().diagnostics(diagnostics(error)))
            .legacy_type_system(true)
    }

    async fn apply(&self, request: ApplyRequest) -> ApplyResponse {
        let (response, result) = match (find(&self.resources, &request.type_name), self.client()) {
            (Ok(resource), Ok(client)) => resource.apply(&request, &client).await,
            (Err(error), _) | (_, Err(error)) => (ApplyResponse::default().state(request.prior), Err(error)),
        };
        let is_stored = !response.state.is_null();
        response.diagnostics(result.err().map(diagnostics).unwrap_or_default()).legacy_type_system(is_stored)
    }

    async fn import(&self, request: ImportRequest) -> ImportResponse {
        let import = async { find(&self.resources, &request.type_name)?.import(&request.id, &*self.client()?).await };
        match import.await {
            Ok(object) => ImportResponse::default().objects([object.type_name(request.type_name)]),
            Err(error) => ImportResponse::default().diagnostics(diagnostics(error)),
        }
    }

    async fn read_data(&self, request: ConfigRequest) -> ValueResponse {
        let read =
            async { find(&self.data_sources, &request.type_name)?.read_data(&request.config, &*self.client()?).await };
        value_response(read.await)
    }
}
