//! Several providers served as one.

use std::ops::ControlFlow;
use std::pin::pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};

use planproof_model::address::Mode;
use planproof_model::provider::*;
use planproof_model::schema::{Attribute, Block, Capabilities, ProviderSchema, Schema, Schemas};
use planproof_model::{Diagnostics, Type, Value};
use planproof_sdk::Mux;

/// Serves one of everything under its own name, and notes each call that it gets.
#[derive(Clone)]
struct Member {
    name: &'static str,
    schema: ProviderSchema,
    calls: Arc<Mutex<Vec<String>>>,
}

impl Member {
    fn new(name: &'static str, calls: &Arc<Mutex<Vec<String>>>) -> Self {
        let mut one = Schemas::default();
        one.insert(name, Schema::default());
        let schema =
            ProviderSchema::default().resources(one.clone()).data_sources(one.clone()).ephemeral_resources(one.clone());
        let schema = schema
            .list_resources(one.clone())
            .actions(one.clone())
            .state_stores(one)
            .functions([(name.into(), Arc::default())]);
        Self {
            name,
            schema: schema.capabilities(Capabilities::default().plan_destroy(name == "b")),
            calls: calls.clone(),
        }
    }

    fn note<T: Default>(&self, call: &str) -> T {
        self.calls.lock().unwrap().push(format!("{}.{call}", self.name));
        T::default()
    }
}

macro_rules! noting_provider {
    ($($call:ident($request:ty) -> $response:ty;)*) => {
        #[async_trait]
        impl Provider for Member {
            async fn schema(&self) -> Result<Arc<ProviderSchema>, Diagnostics> {
                Ok(self.schema.clone().into())
            }

            async fn validate_provider(&self, _: Value) -> Diagnostics {
                self.note("validate_provider")
            }

            async fn configure(&self, _: ConfigureRequest) -> Diagnostics {
                self.note("configure")
            }

            async fn call_function(&self, _: FunctionRequest) -> Result<Value, FunctionError> {
                Ok(self.note("call_function"))
            }

            async fn invoke_action(&self, _: ConfigRequest, _: &mut (dyn FnMut(String) + Send)) -> Diagnostics {
                self.note("invoke_action")
            }

            async fn list(&self, _: ListRequest, _: &mut (dyn FnMut(ListResult) -> ControlFlow<()> + Send)) -> Diagnostics {
                self.note("list")
            }

            async fn stop(&self) {
                self.note("stop")
            }

            async fn end_phase(&self) {
                self.note("end_phase")
            }

            $(async fn $call(&self, _: $request) -> $response {
                self.note(stringify!($call))
            })*
        }

        /// Makes each plain call about the type `name`, and gives the calls' names.
        fn call_each(provider: &dyn Provider, name: &str) -> Vec<&'static str> {
            $(now(provider.$call(<$request>::default().type_name(name)));)*
            vec![$(stringify!($call)),*]
        }
    };
}

noting_provider! {
    validate(ValidateRequest) -> Diagnostics;
    upgrade_state(UpgradeRequest) -> ValueResponse;
    upgrade_identity(UpgradeRequest) -> ValueResponse;
    move_state(MoveRequest) -> ReadResponse;
    read(ReadRequest) -> ReadResponse;
    plan(PlanRequest) -> PlanResponse;
    apply(ApplyRequest) -> ApplyResponse;
    import(ImportRequest) -> ImportResponse;
    generate_config(ConfigRequest) -> ValueResponse;
    read_data(ConfigRequest) -> ValueResponse;
    open_ephemeral(ConfigRequest) -> EphemeralResponse;
    renew_ephemeral(EphemeralRequest) -> EphemeralResponse;
    close_ephemeral(EphemeralRequest) -> Diagnostics;
    plan_action(ConfigRequest) -> ValueResponse;
    state_store(StoreRequest) -> StoreResponse;
}

fn now<T>(call: impl Future<Output = T>) -> T {
    match pin!(call).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(answer) => answer,
        Poll::Pending => panic!("no member waits for anything"),
    }
}

fn mux(members: [Member; 2]) -> Arc<dyn Provider> {
    members.into_iter().fold(Mux::new(), |mux, member| mux.with(move || member.clone())).create()
}

#[test]
fn each_call_reaches_only_the_member_that_serves_its_type() {
    let calls = Arc::default();
    let mux = mux(["a", "b"].map(|name| Member::new(name, &calls)));
    let mut expected = call_each(&*mux, "b");
    now(mux.call_function(FunctionRequest::default().name("b"))).unwrap();
    now(mux.invoke_action(ConfigRequest::default().type_name("b"), &mut |_| ()));
    now(mux.list(ListRequest::default().type_name("b"), &mut |_| ControlFlow::Continue(())));
    expected.extend(["call_function", "invoke_action", "list"]);
    assert_eq!(*calls.lock().unwrap(), expected.iter().map(|call| format!("b.{call}")).collect::<Vec<_>>());
}

#[test]
fn calls_about_the_provider_reach_every_member() {
    let calls = Arc::default();
    let mux = mux(["a", "b"].map(|name| Member::new(name, &calls)));
    now(mux.validate_provider(Value::default()));
    now(mux.configure(ConfigureRequest::default()));
    now(mux.stop());
    now(mux.end_phase());
    let expected =
        ["validate_provider", "configure", "stop", "end_phase"].map(|call| [format!("a.{call}"), format!("b.{call}")]);
    assert_eq!(*calls.lock().unwrap(), expected.concat());
}

#[test]
fn a_member_is_spared_what_it_did_not_ask_for() {
    let calls = Arc::default();
    let mux = mux(["a", "b"].map(|name| Member::new(name, &calls)));
    assert!(now(mux.schema()).unwrap().capabilities.plan_destroy);
    assert_eq!(now(mux.plan(PlanRequest::default().type_name("a").private(*b"kept"))).private, b"kept");
    let refused = now(mux.validate(ValidateRequest::default().mode(Mode::Data).type_name("c")));
    assert_eq!(refused[0].summary, "Unknown data source type");
    assert!(calls.lock().unwrap().is_empty());
}

#[test]
fn a_name_served_twice_is_refused() {
    let calls = Arc::default();
    let errors = now(mux(["a", "a"].map(|name| Member::new(name, &calls))).schema()).unwrap_err();
    assert_eq!(errors.len(), 7, "{errors}");
    assert_eq!(errors[0].detail, r#"The resource type "a" is served by more than one provider."#);
}

#[test]
fn provider_blocks_that_differ_are_refused_with_the_difference() {
    let mut members = ["a", "b"].map(|name| Member::new(name, &Arc::default()));
    let token = Attribute::new(Type::String).optional();
    members[0].schema.provider = Block::new().with("region", token.clone()).with("token", token.clone()).into();
    members[1].schema.provider = Block::new().with("region", token.clone()).with("token", token.sensitive()).into();
    assert_eq!(
        now(mux(members).schema()).unwrap_err()[0].detail,
        "Providers 1 (-) and 2 (+) have different provider schemas:\n- .token: string, optional\n+ .token: string, optional, sensitive"
    );
}
