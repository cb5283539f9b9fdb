//! Leads a provider's endpoints to the proxy, and files each exchange under the call that made it.

use std::ffi::OsString;
use std::sync::{Arc, Mutex};

use planproof_intercept::Proxy;
use planproof_model::provider::*;
use planproof_model::{Diagnostic, Diagnostics, Text, Value};

use crate::Error;
use crate::case::Injection;
use crate::execute::passing_on::pass_on;
use crate::lock::lock;
use crate::settings::Interception;
use crate::trace::{Call, Exchanged};

/// The most lines of the log that are kept between two records.
const MOST_LINES: usize = 10_000;

pub(crate) struct Tap {
    proxy: Proxy,
    log: Arc<Mutex<Vec<String>>>,
    calls: Mutex<Calls>,
    /// Why a provider with a fixed endpoint cannot be made to use the proxy here.
    obstacle: Option<String>,
}

#[derive(Default)]
struct Calls {
    current: (Call, Text),
    is_in_apply: bool,
    /// It is armed at the first call for this type that reads, or else at the first that writes.
    waiting: Option<(Injection, Text, Call)>,
    exchanges: Vec<Exchanged>,
}

impl Tap {
    /// Starts the proxy, and changes a sandbox so that its provider uses it.
    pub fn start(interception: &Interception, sandbox: &mut Sandbox) -> Result<Arc<Self>, Error> {
        let failure = |error| Error::new(format!("the traffic cannot be intercepted: {error}"));
        let passed = sandbox.environment.iter().rfind(|(name, _)| name == "SSL_CERT_FILE").map(|(_, file)| file.into());
        let trusted = interception.trust.clone().or(passed);
        let proxy = trusted.map_or_else(Proxy::start, Proxy::start_trusting).map_err(failure)?;
        interception.hosts.iter().try_for_each(|host| proxy.allow(host)).map_err(failure)?;
        for (_, value) in &mut sandbox.environment {
            if let Some(text) = value.to_str() {
                *value = proxy.route_addresses(text).map_err(failure)?.into();
            }
        }
        let obstacle = match proxy.environment() {
            Ok(variables) => {
                let pair = |(name, value): (String, String)| (OsString::from(name), OsString::from(value));
                sandbox.environment.extend(variables.into_iter().map(pair));
                None
            }
            Err(error) if interception.hosts.is_empty() => Some(error.to_string()),
            Err(error) => return Err(failure(error)),
        };
        let log: Arc<Mutex<Vec<String>>> = Arc::default();
        let lines = log.clone();
        sandbox.log = Some(LogListener(Arc::new(move |line| {
            let mut lines = lock(&lines);
            if lines.len() < MOST_LINES {
                lines.push(line.to_owned());
            }
        })));
        Ok(Arc::new(Self { proxy, log, calls: Mutex::default(), obstacle }))
    }

    pub fn watching(self: &Arc<Self>, factory: Arc<dyn ProviderFactory>) -> Arc<dyn ProviderFactory> {
        Arc::new(Tapping { factory, tap: self.clone() })
    }

    /// Has a fault wait for a type's call, or calls it off.
    pub fn inject(&self, fault: Option<(Injection, Text, Call)>) {
        self.proxy.disarm();
        lock(&self.calls).waiting = fault;
    }

    pub fn begin_apply(&self) {
        self.begin(Call::Configure, &Text::default());
        lock(&self.calls).is_in_apply = true;
    }

    /// The exchanges and the log since they were last taken.
    pub fn take(&self) -> (Vec<Exchanged>, Vec<String>) {
        self.begin(Call::Configure, &Text::default());
        let mut calls = lock(&self.calls);
        calls.is_in_apply = false;
        (std::mem::take(&mut calls.exchanges), std::mem::take(&mut lock(&self.log)))
    }

    /// What to do about a provider that has sent nothing through the proxy.
    pub fn why_unused(&self) -> String {
        let advice = "give the API's endpoint URL in the provider block or in a variable that is passed on";
        match (&self.proxy.refused_hosts()[..], &self.obstacle) {
            ([], None) => format!("no request passed through the proxy: {advice}"),
            ([], Some(obstacle)) => format!("no request passed through the proxy: {obstacle}"),
            (hosts, _) => format!(
                "no request passed through the proxy, which refused {}: name the API's with --allow-host",
                hosts.join(", ")
            ),
        }
    }

    fn begin(&self, call: Call, type_name: &Text) {
        let calls = &mut *lock(&self.calls);
        let ((earlier, its_type), is_in_apply) =
            (std::mem::replace(&mut calls.current, (call, type_name.clone())), calls.is_in_apply);
        let filed = |exchange| Exchanged { call: earlier, type_name: its_type.clone(), is_in_apply, exchange };
        calls.exchanges.extend(self.proxy.take_exchanges().into_iter().map(filed));
        let is_due = |(_, target, first): &mut (Injection, Text, Call)| {
            target == type_name && if *first == Call::Read { call == Call::Read } else { call >= Call::Create }
        };
        if let Some((injection, ..)) = calls.waiting.take_if(is_due) {
            self.proxy.arm(injection.rule());
        }
    }

    /// A provider's arguments, with its endpoints led to the proxy.
    fn routed(&self, value: &Value, failure: &mut Option<String>) -> Value {
        match value.as_str().map(|text| (self.proxy.route_addresses(text), text)) {
            Some((Ok(new), old)) if new != old => new.into(),
            Some((outcome, _)) => {
                *failure = failure.take().or(outcome.err().map(|error| error.to_string()));
                value.clone()
            }
            None => value.map_children(|_, child| self.routed(child, failure)),
        }
    }
}

struct Tapping {
    factory: Arc<dyn ProviderFactory>,
    tap: Arc<Tap>,
}

impl ProviderFactory for Tapping {
    fn create(&self) -> Arc<dyn Provider> {
        Arc::new(Tapped { inner: self.factory.create(), tap: self.tap.clone() })
    }

    fn create_kept(&self) -> Arc<dyn Provider> {
        Arc::new(Tapped { inner: self.factory.create_kept(), tap: self.tap.clone() })
    }
}

struct Tapped {
    inner: Arc<dyn Provider>,
    tap: Arc<Tap>,
}

macro_rules! tapped {
    ($($method:ident($request:ty) -> $answer:ty: $call:expr;)*) => {$(
        async fn $method(&self, request: $request) -> $answer {
            self.tap.begin($call, &request.type_name);
            self.inner.$method(request).await
        }
    )*};
}

impl wrapping::Wrapper for Tapped {
    async fn configure(&self, mut request: ConfigureRequest) -> Diagnostics {
        self.tap.begin(Call::Configure, &Text::default());
        let mut failure = None;
        request.config = self.tap.routed(&request.config, &mut failure);
        match failure {
            Some(why) => Diagnostic::error("The provider's endpoint cannot be led to the proxy", why).into(),
            None => self.inner.configure(request).await,
        }
    }

    async fn apply(&self, request: ApplyRequest) -> ApplyResponse {
        let call = match (request.prior.is_null(), request.planned.is_null()) {
            (true, _) => Call::Create,
            (_, true) => Call::Delete,
            _ => Call::Update,
        };
        self.tap.begin(call, &request.type_name);
        self.inner.apply(request).await
    }

    tapped! {
        read(ReadRequest) -> ReadResponse: Call::Read;
        plan(PlanRequest) -> PlanResponse: Call::Plan;
        import(ImportRequest) -> ImportResponse: Call::Import;
        read_data(ConfigRequest) -> ValueResponse: Call::ReadData;
    }
    pass_on! {
        validate(request: ValidateRequest) -> Diagnostics;
        upgrade_state(request: UpgradeRequest) -> ValueResponse;
    }
    pass_on!();
}
