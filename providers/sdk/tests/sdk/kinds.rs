//! What the kinds other than managed resources do at the edge of the protocol.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use planproof::Harness;
use planproof::model::provider::*;
use planproof_sdk::*;

use crate::echo::{Api, Echo};

/// Makes calls that need no runtime on a provider that needs no configuration.
fn now<T>(call: impl Future<Output = T>) -> T {
    match std::pin::pin!(call).poll(&mut std::task::Context::from_waker(std::task::Waker::noop())) {
        std::task::Poll::Ready(answer) => answer,
        std::task::Poll::Pending => panic!("the call waited"),
    }
}

#[derive(Model)]
struct Sum {
    start: Attr<i64>,
    #[attr(variadic, each(range = 0..))]
    addends: Vec<i64>,
}

impl Function for Sum {
    type Output = String;

    fn call(self) -> Result<String> {
        if self.start == Attr::Known(13) {
            return Err(Error::message("unlucky").at("start"));
        }
        Ok(format!("{:?}", self.start.map(|start| start + self.addends.iter().sum::<i64>())))
    }
}

#[test]
fn a_function_gets_its_arguments_in_order_and_blames_the_one_at_fault() {
    let provider = Framework::with_client(()).function::<Sum>("sum").build();
    let sum =
        |arguments: &[Value]| now(provider.call_function(FunctionRequest::default().name("sum").arguments(arguments)));
    assert_eq!(sum(&[1.into(), 2.into(), 3.into()]), Ok("Known(6)".into()));
    assert_eq!(sum(&[Value::null(Type::Number)]), Ok("Null".into()));
    assert_eq!(sum(&[Value::unknown(Type::Number)]), Ok("Unknown".into()));
    assert_eq!(sum(&[13.into()]), Err(FunctionError::in_argument(0, "unlucky")));
    assert_eq!(sum(&[1.into(), 2.into(), (-1).into()]).map_err(|error| error.argument), Err(Some(2)));
    assert!(sum(&[]).is_err());
}

type Log = Arc<Mutex<Vec<String>>>;

#[derive(Model)]
struct Lease;

impl EphemeralResource for Lease {
    type Client = Log;

    async fn open(self, _: &Log, cx: &mut Context) -> Result<Self> {
        cx.renew_at(SystemTime::UNIX_EPOCH);
        cx.set_private("lease", "first")?;
        Ok(self)
    }

    async fn renew(log: &Log, cx: &mut Context) -> Result<()> {
        log.lock().expect("no panic").extend(cx.private("lease")?);
        cx.set_private("lease", "second")
    }

    async fn close(log: &Log, cx: &mut Context) -> Result<()> {
        log.lock().expect("no panic").extend(cx.private("lease")?);
        Ok(())
    }
}

#[test]
fn an_ephemeral_resource_hands_its_private_state_on_in_the_frameworks_format() {
    let log = Log::default();
    let provider = Framework::with_client(log.clone()).ephemeral_resource::<Lease>("x_lease").build();
    let opened = now(provider.open_ephemeral(ConfigRequest::default().type_name("x_lease").config(Lease.to_object())));
    assert_eq!(
        (opened.renew_at, &opened.private[..]),
        (Some(SystemTime::UNIX_EPOCH), &br#"{"lease":"ImZpcnN0Ig=="}"#[..])
    );
    let request = |private| EphemeralRequest::default().type_name("x_lease").private(private);
    let renewed = now(provider.renew_ephemeral(request(opened.private)));
    assert!(renewed.renew_at.is_none() && now(provider.close_ephemeral(request(renewed.private))).is_empty());
    assert_eq!(*log.lock().expect("no panic"), ["first", "second"]);
}

#[derive(Model)]
struct Found {
    #[attr(identity)]
    name: Option<String>,
    #[attr(computed)]
    serial: Attr<String>,
    note: Option<String>,
    #[attr(write_only)]
    password: Option<String>,
}

fn found(name: Option<&str>) -> Value {
    Found { name: name.map(String::from), serial: "1".into(), note: Some(String::new()), password: Some("p".into()) }
        .to_object()
}

#[derive(Model)]
struct Search;

impl ListResource for Search {
    type Resource = Echo<Found>;

    async fn list(self, results: &mut ListResults<'_, Echo<Found>>, _: &Api, _: &mut Context) -> Result<()> {
        for name in [Some("a"), Some("b"), None, Some("c")] {
            results.push(name.unwrap_or_default(), &Echo::from_object(&found(name))?);
        }
        Ok(())
    }
}

#[test]
fn a_list_stops_at_its_limit_and_at_a_result_without_an_identity() {
    let x = Framework::with_client(Api::new(str::to_owned));
    let provider = x.resource::<Echo<Found>>("x_r").list_resource::<Search>("x_r").build();
    let list = |limit: u64| {
        let mut names = Vec::new();
        let request = ListRequest::default().type_name("x_r").include_resource(true).limit(limit);
        let diagnostics = now(provider.list(request, &mut |result| {
            assert!(result.resource.get("password").is_some_and(Value::is_null));
            names.push(result.display_name);
            ControlFlow::Continue(())
        }));
        (names.concat(), diagnostics.first().map(|error| error.summary.clone()))
    };
    assert_eq!(list(1), ("a".into(), None));
    assert_eq!(list(9), ("ab".into(), Some("Incomplete List Result".into())));
}

#[test]
fn generated_configuration_leaves_out_what_need_not_be_written() {
    let request = ConfigRequest::default().type_name("x_r").config(found(Some("a")));
    let config = now(crate::echo::provider::<Found>().generate_config(request)).value;
    let is_written = |name| config.get(name).is_some_and(|value| !value.is_null());
    assert_eq!(["name", "serial", "note"].map(is_written), [true, false, false]);
}

#[derive(Model)]
struct Whoami {
    #[attr(computed)]
    module: Attr<String>,
}

#[derive(Model)]
struct Meta {
    module: String,
}

impl DataSource for Whoami {
    type Client = ();

    async fn read(self, _: &(), cx: &mut Context) -> Result<Self> {
        Ok(Self { module: cx.provider_meta::<Meta>()?.map(|meta| meta.module).into() })
    }
}

#[test]
fn a_data_source_sees_the_modules_provider_meta() {
    let provider = || Framework::with_client(()).provider_meta::<Meta>().data_source::<Whoami>("x_whoami").build();
    let config = "terraform {\nprovider_meta \"x\" { module = \"network\" }\n}\ndata \"x_whoami\" \"a\" {}";
    Harness::new().provider("x", provider).apply(config).expect_value("data.x_whoami.a.module", "network");
}
