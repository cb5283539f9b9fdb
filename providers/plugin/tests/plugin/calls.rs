//! Schemas, requests and responses cross the protocol whole.

use std::fmt::Debug;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};
use std::time::{Duration, UNIX_EPOCH};

use planproof_model::address::Mode;
use planproof_model::provider::*;
use planproof_model::schema::*;
use planproof_model::{Diagnostic, Diagnostics, Path, Type, Value};
use planproof_plugin::{Plugin, Server};

use crate::unruly::block_on;

trials![
    schemas_cross,
    a_change_crosses,
    each_kind_of_block_is_validated_as_itself,
    an_import_gives_objects_of_other_types,
    a_lease_crosses,
    a_function_gets_variadic_arguments_and_blames_one,
    an_action_reports_progress_in_order,
    a_list_stops_at_its_limit,
    a_large_state_crosses_in_its_chunks,
];

fn schema() -> ProviderSchema {
    let thing = Block::new().with("name", Attribute::new(Type::String).required());
    let identity = Identity::default().version(2_u64).block(thing.clone());
    let mut rules = Nested::new(Nesting::Set, thing.clone());
    (rules.min_items, rules.max_items) = (1, 3);
    let mut secret = Attribute::new(Type::map(Type::Dynamic)).optional().sensitive().write_only();
    (secret.deprecated, secret.description) = (Some("Use `token`.".into()), "Für später".into());
    let owners = Attribute::nested(Nesting::Map, thing.clone()).computed();
    let rich = Block::new().with("rule", rules).with("secret", secret).with("owners", owners);

    let mut schema = ProviderSchema::default()
        .provider_meta(Schema::from(thing.clone()))
        .capabilities(Capabilities::default().plan_destroy(true).generate_resource_config(true));
    schema.resources.insert("rich", Schema::from(rich).version(7_u64));
    schema.resources.insert("thing", Schema::from(thing.clone()).identity(identity));
    let ProviderSchema { data_sources, ephemeral_resources, list_resources, actions, state_stores, .. } = &mut schema;
    for schemas in [data_sources, ephemeral_resources, list_resources, actions, state_stores] {
        schemas.insert("thing", Schema::from(thing.clone()));
    }
    let last = Function::default()
        .parameters([Parameter::default().name("first").ty(Type::String)])
        .variadic(Parameter::default().name("rest").allow_null(true).allow_unknown(true));
    schema.functions.insert("last".into(), Arc::new(last));
    schema
}

fn thing(name: &str) -> Value {
    Value::object([("name", Value::from(name))])
}

fn warning() -> Diagnostics {
    let mut warning = Diagnostic::warning("Careful", "Really.").with_path(Path::from("rule").index(0).index("key"));
    warning.origin = planproof_model::Origin::Provider;
    warning.into()
}

fn planned() -> PlanResponse {
    PlanResponse::default()
        .planned(Value::object([("name", Value::unknown(Type::String).not_null())]))
        .requires_replace([Path::from("name")])
        .identity(thing("identity"))
        .private(*b"\0\xff")
        .legacy_type_system(true)
        .deferred(Deferred::ProviderConfigUnknown)
        .diagnostics(warning())
}

fn opened() -> EphemeralResponse {
    EphemeralResponse::default().value(thing("token")).private(*b"lease").renew_at(UNIX_EPOCH + Duration::new(9, 5))
}

/// Notes the last request that it got.
#[derive(Default)]
struct Recorder {
    seen: Arc<Mutex<String>>,
    state: Mutex<StateChunks>,
}

impl Recorder {
    fn note(&self, request: &impl Debug) {
        *self.seen.lock().unwrap() = format!("{request:?}");
    }
}

#[async_trait]
impl Provider for Recorder {
    async fn schema(&self) -> Result<Arc<ProviderSchema>, Diagnostics> {
        Ok(Arc::new(schema()))
    }

    async fn validate(&self, request: ValidateRequest) -> Diagnostics {
        self.note(&request);
        warning()
    }

    async fn plan(&self, request: PlanRequest) -> PlanResponse {
        self.note(&request);
        planned()
    }

    async fn import(&self, _: ImportRequest) -> ImportResponse {
        let object = ImportedObject::default().type_name("thing").state(thing("state")).identity(thing("identity"));
        ImportResponse::default().objects([object])
    }

    async fn open_ephemeral(&self, _: ConfigRequest) -> EphemeralResponse {
        opened()
    }

    async fn call_function(&self, mut request: FunctionRequest) -> Result<Value, FunctionError> {
        request
            .arguments
            .pop()
            .filter(|last| !last.is_null())
            .ok_or(FunctionError::in_argument(request.arguments.len(), "null"))
    }

    async fn invoke_action(&self, _: ConfigRequest, progress: &mut (dyn FnMut(String) + Send)) -> Diagnostics {
        (0..100).for_each(|step| progress(step.to_string()));
        warning()
    }

    async fn list(&self, _: ListRequest, found: &mut (dyn FnMut(ListResult) -> ControlFlow<()> + Send)) -> Diagnostics {
        _ = (0_u64..).try_for_each(|number| found(ListResult::default().identity(thing(&number.to_string()))));
        warning()
    }

    async fn state_store(&self, request: StoreRequest) -> StoreResponse {
        self.note(&request.workspace);
        let mut stored = self.state.lock().unwrap();
        if let StoreOperation::Write(state) = request.operation {
            *stored = state;
        }
        StoreResponse::default().state(stored.clone())
    }
}

struct Link {
    client: Arc<dyn Provider>,
    seen: Arc<Mutex<String>>,
    _server: Server,
}

impl Link {
    fn new() -> Self {
        let recorder = Recorder::default();
        let seen = recorder.seen.clone();
        let server = Server::start(recorder).unwrap();
        let client = Plugin::attach_with(&server.reattach_providers("recorder"), "recorder").unwrap().create();
        Self { client, seen, _server: server }
    }

    #[track_caller]
    fn saw(&self, request: &impl Debug) {
        assert_eq!(*self.seen.lock().unwrap(), format!("{request:?}"));
    }
}

fn schemas_cross() {
    let (sent, got) = (schema(), block_on(Link::new().client.schema()).unwrap());
    for mode in [Mode::Managed, Mode::Data, Mode::Ephemeral, Mode::List, Mode::Action] {
        assert_eq!(Vec::from_iter(got.of(mode).iter()), Vec::from_iter(sent.of(mode).iter()));
    }
    assert_eq!(got.state_stores.get("thing"), sent.state_stores.get("thing"));
    assert_eq!(
        (&got.functions, &got.provider_meta, got.capabilities),
        (&sent.functions, &sent.provider_meta, sent.capabilities)
    );
}

fn a_change_crosses() {
    let link = Link::new();
    let request = PlanRequest::default()
        .type_name("thing")
        .prior(thing("prior"))
        .proposed(thing("proposed"))
        .config(thing("config"))
        .identity(thing("identity"))
        .private(*b"private")
        .provider_meta(thing("meta"))
        .client(ClientCapabilities::default().deferral_allowed(true));
    let response = block_on(link.client.plan(request.clone()));
    link.saw(&request);
    assert_eq!(format!("{response:?}"), format!("{:?}", planned()));
    assert_eq!(response.planned, planned().planned);

    let unknown = block_on(link.client.plan(request.type_name("other")));
    assert_eq!(unknown.diagnostics[0].summary, "Unknown resource type");
}

fn each_kind_of_block_is_validated_as_itself() {
    let link = Link::new();
    let block = |mode| ValidateRequest::default().mode(mode).type_name("thing").config(thing("a"));
    let list = block(Mode::List).include_resource(true).limit(5);
    for request in [Mode::Managed, Mode::Data, Mode::Ephemeral, Mode::Action].map(block).into_iter().chain([list]) {
        assert_eq!(block_on(link.client.validate(request.clone())), warning());
        link.saw(&request);
    }
}

fn an_import_gives_objects_of_other_types() {
    let response = block_on(Link::new().client.import(ImportRequest::default().type_name("rich")));
    assert!(response.diagnostics.is_empty(), "{}", response.diagnostics);
    assert_eq!((&response.objects[0].state, &response.objects[0].identity), (&thing("state"), &thing("identity")));
}

fn a_lease_crosses() {
    let request = ConfigRequest::default().type_name("thing").config(thing("a"));
    assert_eq!(format!("{:?}", block_on(Link::new().client.open_ephemeral(request))), format!("{:?}", opened()));
}

fn a_function_gets_variadic_arguments_and_blames_one() {
    let link = Link::new();
    let last = |arguments: &[Value]| {
        block_on(link.client.call_function(FunctionRequest::default().name("last").arguments(arguments)))
    };
    assert_eq!(last(&["a".into(), 1.into(), thing("b")]), Ok(thing("b")));
    assert_eq!(last(&["a".into(), Value::null(Type::Bool)]), Err(FunctionError::in_argument(1, "null")));
    assert_eq!(last(&[]), Err(FunctionError::new("not enough arguments")));
}

fn an_action_reports_progress_in_order() {
    let (request, mut steps) = (ConfigRequest::default().type_name("thing").config(thing("a")), Vec::new());
    assert_eq!(block_on(Link::new().client.invoke_action(request, &mut |step| steps.push(step))), warning());
    assert_eq!(steps, Vec::from_iter((0..100).map(|step| step.to_string())));
}

fn a_list_stops_at_its_limit() {
    let (request, mut found) = (ListRequest::default().type_name("thing").config(thing("a")).limit(2_u64), Vec::new());
    let mut keep = |result: ListResult| {
        found.push(result.identity);
        ControlFlow::Continue(())
    };
    assert_eq!(block_on(Link::new().client.list(request, &mut keep)), warning());
    assert_eq!(found, [thing("0"), thing("1")]);
}

fn a_large_state_crosses_in_its_chunks() {
    let link = Link::new();
    let operate = |operation| {
        block_on(
            link.client.state_store(StoreRequest::default().type_name("thing").workspace("blue").operation(operation)),
        )
    };
    let large = StateChunks::split(&b"0123456789".repeat(1_000_000), 3 << 20);
    let interrupted = StateChunks::split(b"half", 3).total_length(8_usize);
    for state in [large, interrupted, StateChunks::default()] {
        assert!(operate(StoreOperation::Write(state.clone())).diagnostics.is_empty());
        link.saw(&"blue");
        let read = operate(StoreOperation::Read).state;
        assert!(read.total_length == state.total_length && read.chunks == state.chunks);
    }
}
