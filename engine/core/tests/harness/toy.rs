//! A small provider over objects in memory, which a test can make misbehave.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use planproof::model::provider::*;
use planproof::model::schema::{Attribute, Block, Function, Identity, Nested, Nesting, ProviderSchema, Schema};
use planproof::{Diagnostic, Diagnostics, Harness, Type, Value};

type Hook = dyn Fn(Value) -> Result<Value, Diagnostic> + Send + Sync;

#[derive(Default)]
pub struct Api {
    pub objects: BTreeMap<String, Value>,
    pub requests: Vec<String>,
    counter: i64,
}

/// Clones share one API.
#[derive(Clone)]
pub struct Toy {
    pub api: Arc<Mutex<Api>>,
    pub thing: Schema,
    pub legacy: bool,
    pub delay: Option<(&'static str, Duration)>,
    hooks: BTreeMap<&'static str, Arc<Hook>>,
}

pub fn thing(body: &str) -> String {
    format!("resource \"toy_thing\" \"a\" {{\n  {body}\n}}\n")
}

pub fn with(object: &Value, name: &str, value: impl Into<Value>) -> Value {
    object.replaced(&[name.into()], value.into())
}

pub fn text<'a>(object: &'a Value, name: &str) -> &'a str {
    object.get(name).and_then(Value::as_str).unwrap_or_default()
}

impl Toy {
    pub fn new() -> Self {
        let string = || Attribute::new(Type::String).optional();
        let rule = Block::new().with("key", string()).with("port", Attribute::new(Type::Number).optional());
        let block = Block::new()
            .with("id", Attribute::new(Type::String).computed())
            .with("name", string())
            .with("zone", string())
            .with("pin", string().sensitive())
            .with("nonce", string().write_only())
            .with("labels", Attribute::new(Type::list(Type::String)).optional())
            .with("rule", Nested::new(Nesting::Set, rule));
        let identity = Identity::default().block(Block::new().with("id", Attribute::new(Type::String).required()));
        Self {
            api: Arc::default(),
            thing: Schema::from(block).identity(identity),
            legacy: false,
            delay: None,
            hooks: BTreeMap::new(),
        }
    }

    /// Passes the answer of `create`, `update`, `delete`, `read`, `plan` or `upgrade` through a function.
    pub fn on(self, call: &'static str, hook: impl Fn(Value) -> Value + Send + Sync + 'static) -> Self {
        self.try_on(call, move |answer| Ok(hook(answer)))
    }

    pub fn try_on(
        mut self,
        call: &'static str,
        hook: impl Fn(Value) -> Result<Value, Diagnostic> + Send + Sync + 'static,
    ) -> Self {
        self.hooks.insert(call, Arc::new(hook));
        self
    }

    pub fn factory(&self) -> impl ProviderFactory + use<> {
        let toy = self.clone();
        move || toy.clone()
    }

    pub fn harness(&self) -> Harness {
        Harness::new().provider("toy", self.factory())
    }

    pub fn count(&self) -> usize {
        self.api.lock().unwrap().objects.len()
    }

    async fn answer(&self, call: &str, value: Value) -> Result<Value, Diagnostic> {
        if let Some((_, delay)) = self.delay.filter(|(slow, _)| *slow == call) {
            tokio::time::sleep(delay).await;
        }
        self.hooks.get(call).map_or(Ok(value.clone()), |hook| hook(value))
    }

    fn next(&self) -> i64 {
        let mut api = self.api.lock().unwrap();
        api.counter += 1;
        api.counter
    }
}

fn identity(object: &Value) -> Value {
    object.get("id").filter(|id| !id.is_unknown()).map(|id| Value::object([("id", id.clone())])).unwrap_or_default()
}

#[async_trait]
impl Provider for Toy {
    async fn schema(&self) -> Result<Arc<ProviderSchema>, Diagnostics> {
        let mut schema = ProviderSchema::default();
        schema.resources.insert("toy_thing", self.thing.clone());
        schema.functions.insert("next".into(), Arc::new(Function::default().returns(Type::Number)));
        Ok(Arc::new(schema))
    }

    async fn upgrade_state(&self, request: UpgradeRequest) -> ValueResponse {
        match self.answer("upgrade", request.stored.decode(self.thing.block.ty()).unwrap()).await {
            Ok(value) => ValueResponse::default().value(value),
            Err(error) => ValueResponse::default().diagnostics(error),
        }
    }

    async fn upgrade_identity(&self, request: UpgradeRequest) -> ValueResponse {
        ValueResponse::default().value(request.stored.to_value().unwrap())
    }

    async fn read(&self, request: ReadRequest) -> ReadResponse {
        let Some(found) = self.api.lock().unwrap().objects.get(text(&request.state, "id")).cloned() else {
            return ReadResponse::default().state(Value::null(self.thing.block.ty().clone()));
        };
        match self.answer("read", found).await {
            Ok(state) => ReadResponse::default().identity(identity(&state)).state(state),
            Err(error) => ReadResponse::default().diagnostics(error),
        }
    }

    /// A thing named `after X` waits until one named `X` exists.
    async fn plan(&self, request: PlanRequest) -> PlanResponse {
        let PlanRequest { prior, proposed, .. } = request;
        let mut response = PlanResponse::default().legacy_type_system(self.legacy).identity(identity(&prior));
        if let Some(awaited) = text(&proposed, "name").strip_prefix("after ")
            && self.api.lock().unwrap().objects.values().all(|object| text(object, "name") != awaited)
        {
            response.deferred = Some(Deferred::AbsentPrerequisite);
        }
        if !prior.is_null() && prior.get("zone") != proposed.get("zone") {
            response.requires_replace.push("zone".into());
        }
        let planned = if prior.is_null() { with(&proposed, "id", Value::unknown(Type::String)) } else { proposed };
        match self.answer("plan", self.thing.block.without_write_only(&planned)).await {
            Ok(planned) => response.planned(planned),
            Err(error) => response.diagnostics(error),
        }
    }

    async fn apply(&self, request: ApplyRequest) -> ApplyResponse {
        let ApplyRequest { prior, planned, .. } = request;
        let (call, object) = match (prior.is_null(), planned.is_null()) {
            (true, _) => ("create", with(&planned, "id", format!("thing-{}", self.next()))),
            (_, true) => ("delete", prior.clone()),
            _ => ("update", planned.clone()),
        };
        let response = ApplyResponse::default().legacy_type_system(self.legacy);
        let stored = match self.answer(call, object.clone()).await {
            Ok(stored) => stored,
            Err(error) => return response.state(prior).diagnostics(error),
        };
        let (mut api, id) = (self.api.lock().unwrap(), text(&object, "id"));
        api.requests.push(format!("{call} {id} name={}", text(&stored, "name")));
        if planned.is_null() {
            api.objects.remove(id);
            return response.state(planned);
        }
        api.objects.insert(id.into(), stored.clone());
        response.identity(identity(&stored)).state(stored)
    }

    async fn import(&self, request: ImportRequest) -> ImportResponse {
        let id = request.identity.get("id").cloned().unwrap_or(request.id.into());
        let state = with(&self.thing.block.empty_value(), "id", id);
        ImportResponse::default()
            .objects([ImportedObject::default().type_name(request.type_name).identity(identity(&state)).state(state)])
    }

    async fn call_function(&self, _: FunctionRequest) -> Result<Value, FunctionError> {
        Ok(self.next().into())
    }
}
