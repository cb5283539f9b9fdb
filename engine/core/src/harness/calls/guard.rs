//! A provider that cannot take the test down with it, and whose calls are recorded.

use std::ops::ControlFlow;
use std::pin::pin;
use std::sync::{Arc, Mutex};

use planproof_model::address::Mode;
use planproof_model::provider::*;
use planproof_model::schema::ProviderSchema;
use planproof_model::{Diagnostic, Diagnostics, Origin, Severity, Text, Value};

use super::amnesia::Amnesia;
use super::answer::Answer;
use super::trace::{Call, Labelled};
use super::{Monitor, Policy};
use crate::explain::differences;
use crate::harness::lock::lock;

pub(crate) struct Guard {
    pub(super) name: Text,
    pub(super) factory: Arc<dyn ProviderFactory>,
    pub(super) monitor: Arc<Monitor>,
    pub(super) policy: Policy,
    pub(super) slot: Mutex<Slot>,
}

#[derive(Default)]
pub(super) struct Slot {
    instance: Option<Arc<dyn Provider>>,
    schema: Option<Arc<ProviderSchema>>,
    configuration: Option<ConfigureRequest>,
    is_configured: bool,
    amnesia: Amnesia,
}

/// What a call is about: a kind of block and its type, or the provider itself.
type Subject = Option<(Mode, Text)>;

impl Guard {
    /// Made for the first call, and under its watch, since a factory can panic or hang too.
    fn instance(&self) -> Arc<dyn Provider> {
        if let Some(kept) = &lock(&self.slot).instance {
            return kept.clone();
        }
        let made = if self.policy.fresh_providers { self.factory.create() } else { self.factory.create_kept() };
        lock(&self.slot).instance.insert(made).clone()
    }

    /// Ends the instance. The next call makes another.
    pub fn restart(&self) {
        let mut slot = lock(&self.slot);
        slot.is_configured = false;
        slot.amnesia.restarted();
        let ended = slot.instance.take();
        drop(slot);
        drop(ended);
    }

    /// The provider block's schema and value.
    pub fn last_configuration(&self) -> Option<(planproof_model::schema::Block, Value)> {
        let slot = lock(&self.slot);
        Some((slot.schema.as_ref()?.provider.block.clone(), slot.configuration.as_ref()?.config.clone()))
    }

    /// Gives a new instance the configuration that the last one had.
    pub async fn reconfigure(&self) -> Diagnostics {
        let pending = {
            let slot = lock(&self.slot);
            slot.configuration.clone().filter(|_| !slot.is_configured)
        };
        match (pending, self.schema().await) {
            (_, Err(errors)) => errors,
            (Some(request), _) => self.configure(request).await,
            (None, _) => Diagnostics::new(),
        }
    }

    fn begin(&self, name: &'static str, subject: Subject, values: Labelled) -> Call {
        let (mode, type_name) = match subject {
            Some((mode, type_name)) => (Some(mode), type_name),
            None => (None, self.name.clone()),
        };
        Call { name, type_name, diagnostics: Diagnostics::new(), values, mode, schema: None }
    }

    /// Records a call. If the watch ended it, its answer is empty, and gets the fault.
    fn finish(&self, mut call: Call, watched: Result<(), Diagnostic>, answer: &mut dyn Answer) {
        match watched {
            Ok(()) => {
                answer.diagnostics_mut().iter_mut().for_each(attribute_to_provider);
                if let Some(shown) = answer.shown() {
                    call.values.push(("answer", shown));
                }
            }
            Err(fault) => answer.diagnostics_mut().push(fault),
        }
        let mut slot = lock(&self.slot);
        if self.policy.fresh_providers {
            let is_found = matches!(&call.values[..], [.., (_, answer)] if !answer.is_null());
            slot.amnesia.observe(call.name, is_found, answer.diagnostics_mut());
        }
        call.schema = slot.schema.clone();
        drop(slot);
        if !answer.diagnostics_mut().is_empty() {
            call.diagnostics = answer.diagnostics_mut().clone();
        }
        self.monitor.record(call);
    }

    /// An identity may gain attributes, as after an import, but none that it has may change.
    fn check_identity(&self, call: &str, before: &Value, after: &Value, diagnostics: &mut Diagnostics) {
        if !self.policy.check_identity || before.is_null() || after.is_null() || diagnostics.has_errors() {
            return;
        }
        let changed =
            differences(before, after).into_iter().find(|it| !it.expected.is_null() && !it.actual.is_unknown());
        diagnostics.extend(changed.map(|difference| {
            let detail = format!("`{call}` changed the object's identity: {difference}.");
            Diagnostic::error("Unexpected Identity Change", detail).with_help(
                "an identity names one remote object for good: make a change to its attributes force a replacement",
            )
        }));
    }
}

fn attribute_to_provider(diagnostic: &mut Diagnostic) {
    if diagnostic.origin == Origin::Engine {
        diagnostic.origin = Origin::Provider;
    }
}

fn of(mode: Mode, type_name: &Text) -> Subject {
    Some((mode, type_name.clone()))
}

/// Passes a call on to the instance. Its future is made under the monitor's watch, since a provider that writes its
/// futures by hand may panic or block before it returns one.
macro_rules! forward {
    ($guard:ident.$method:ident($($argument:expr),*), $name:expr, $subject:expr, $sent:expr) => {{
        let (call, mut answer) = ($guard.begin($name, $subject, $sent), Default::default());
        let watched = {
            let ask = pin!(async { answer = $guard.instance().$method($($argument),*).await });
            $guard.monitor.watch(call.name, &call.type_name, ask).await
        };
        $guard.finish(call, watched, &mut answer);
        answer
    }};
}

fn config(config: &Value) -> Labelled {
    labelled([("config", config)])
}

/// With room for the answer.
fn labelled<const N: usize>(sent: [(&'static str, &Value); N]) -> Labelled {
    let mut values = Vec::with_capacity(N + 1);
    for &(label, value) in &sent {
        values.push((label, value.clone()));
    }
    values
}

impl wrapping::Wrapper for Guard {
    async fn schema(&self) -> Result<Arc<ProviderSchema>, Diagnostics> {
        let (call, mut found, mut said) = (self.begin("schema", None, Vec::new()), None, Diagnostics::new());
        let ask = async {
            said = match self.instance().schema().await {
                Ok(schema) => {
                    lock(&self.slot).schema = Some(schema.clone());
                    found.insert(schema).warnings.clone()
                }
                Err(errors) => errors,
            };
        };
        let watched = self.monitor.watch(call.name, &self.name, pin!(ask)).await;
        self.finish(call, watched, &mut said);
        found.ok_or(said)
    }

    async fn validate_provider(&self, config: Value) -> Diagnostics {
        forward!(self.validate_provider(config), "validate", None, labelled([("config", &config)]))
    }

    async fn validate(&self, request: ValidateRequest) -> Diagnostics {
        forward!(self.validate(request), "validate", of(request.mode, &request.type_name), config(&request.config))
    }

    async fn configure(&self, request: ConfigureRequest) -> Diagnostics {
        let sent = request.clone();
        let diagnostics = forward!(self.configure(sent), "configure", None, config(&request.config));
        let mut slot = lock(&self.slot);
        (slot.configuration, slot.is_configured) = (Some(request), !diagnostics.has_errors());
        diagnostics
    }

    async fn upgrade_state(&self, request: UpgradeRequest) -> ValueResponse {
        forward!(self.upgrade_state(request), "upgrade", of(Mode::Managed, &request.type_name), Vec::new())
    }

    async fn upgrade_identity(&self, request: UpgradeRequest) -> ValueResponse {
        forward!(self.upgrade_identity(request), "upgrade_identity", of(Mode::Managed, &request.type_name), Vec::new())
    }

    async fn move_state(&self, request: MoveRequest) -> ReadResponse {
        forward!(self.move_state(request), "move", of(Mode::Managed, &request.type_name), Vec::new())
    }

    async fn read(&self, request: ReadRequest) -> ReadResponse {
        let (identity, subject) = (request.identity.clone(), of(Mode::Managed, &request.type_name));
        let mut answer = forward!(self.read(request), "read", subject, labelled([("prior", &request.state)]));
        if !answer.state.is_null() {
            self.check_identity("read", &identity, &answer.identity, &mut answer.diagnostics);
        }
        answer
    }

    async fn plan(&self, request: PlanRequest) -> PlanResponse {
        let (identity, is_update) = (request.identity.clone(), !request.prior.is_null() && !request.config.is_null());
        let mut answer = forward!(
            self.plan(request),
            "plan",
            of(Mode::Managed, &request.type_name),
            labelled([("prior", &request.prior), ("config", &request.config), ("proposed", &request.proposed)])
        );
        if is_update && answer.requires_replace.is_empty() {
            self.check_identity("plan", &identity, &answer.identity, &mut answer.diagnostics);
        }
        answer
    }

    async fn apply(&self, request: ApplyRequest) -> ApplyResponse {
        let (prior, identity) = (request.prior.clone(), request.identity.clone());
        let (before, after) = (("prior", &prior), ("planned", &request.planned));
        let (name, sent) = match (prior.is_null(), request.planned.is_null()) {
            (true, _) => ("create", labelled([after])),
            (_, true) => ("delete", labelled([before])),
            _ => ("update", labelled([before, after])),
        };
        let mut answer = forward!(self.apply(request), name, of(Mode::Managed, &request.type_name), sent);
        if name == "update" {
            self.check_identity(name, &identity, &answer.identity, &mut answer.diagnostics);
        }
        answer
    }

    async fn import(&self, request: ImportRequest) -> ImportResponse {
        let by = if request.identity.is_null() {
            ("id", Value::from(request.id.clone()))
        } else {
            ("identity", request.identity.clone())
        };
        forward!(self.import(request), "import", of(Mode::Managed, &request.type_name), vec![by])
    }

    async fn generate_config(&self, request: ConfigRequest) -> ValueResponse {
        forward!(
            self.generate_config(request),
            "generate_config",
            of(Mode::Managed, &request.type_name),
            config(&request.config)
        )
    }

    async fn read_data(&self, request: ConfigRequest) -> ValueResponse {
        forward!(self.read_data(request), "read_data", of(Mode::Data, &request.type_name), config(&request.config))
    }

    async fn open_ephemeral(&self, request: ConfigRequest) -> EphemeralResponse {
        forward!(self.open_ephemeral(request), "open", of(Mode::Ephemeral, &request.type_name), config(&request.config))
    }

    async fn renew_ephemeral(&self, request: EphemeralRequest) -> EphemeralResponse {
        forward!(self.renew_ephemeral(request), "renew", of(Mode::Ephemeral, &request.type_name), Vec::new())
    }

    async fn close_ephemeral(&self, request: EphemeralRequest) -> Diagnostics {
        forward!(self.close_ephemeral(request), "close", of(Mode::Ephemeral, &request.type_name), Vec::new())
    }

    async fn call_function(&self, request: FunctionRequest) -> Result<Value, FunctionError> {
        let ask = async || {
            let mut result = Ok(Value::default());
            let call = async { result = self.instance().call_function(request.clone()).await };
            let watched = self.monitor.watch("function", &request.name, pin!(call)).await;
            watched.map_or_else(|fault| Err(FunctionError::new(fault.detail.clone())), |()| result)
        };
        let result = ask().await;
        // The arguments have lost their marks, and no schema says which are secret.
        self.monitor.record(Call { type_name: request.name.clone(), ..self.begin("function", None, Vec::new()) });
        if self.policy.check_functions && result.is_ok() && ask().await != result {
            let message =
                "provider function returned an inconsistent result: it gave two answers to the same arguments";
            return Err(FunctionError::new(message));
        }
        result
    }

    async fn plan_action(&self, request: ConfigRequest) -> ValueResponse {
        forward!(
            self.plan_action(request),
            "plan_action",
            of(Mode::Action, &request.type_name),
            config(&request.config)
        )
    }

    async fn invoke_action(&self, request: ConfigRequest, progress: &mut (dyn FnMut(String) + Send)) -> Diagnostics {
        forward!(
            self.invoke_action(request, progress),
            "invoke",
            of(Mode::Action, &request.type_name),
            config(&request.config)
        )
    }

    async fn list(
        &self,
        request: ListRequest,
        found: &mut (dyn FnMut(ListResult) -> ControlFlow<()> + Send),
    ) -> Diagnostics {
        forward!(self.list(request, found), "list", of(Mode::List, &request.type_name), config(&request.config))
    }

    async fn state_store(&self, request: StoreRequest) -> StoreResponse {
        forward!(self.state_store(request), "state_store", None, Vec::new())
    }

    async fn stop(&self) {
        let watched = self.monitor.watch("stop", &self.name, pin!(async { self.instance().stop().await })).await;
        self.finish(self.begin("stop", None, Vec::new()), watched, &mut Diagnostics::new());
    }

    async fn end_phase(&self) {
        let Some(instance) = lock(&self.slot).instance.clone() else { return };
        // Dropping a provider runs its code too.
        let end = async move {
            instance.end_phase().await;
            drop(instance);
            if self.policy.fresh_providers {
                self.restart();
            }
        };
        if let Err(mut fault) = self.monitor.watch("end_phase", &self.name, pin!(end)).await {
            // Terraform does not mind how a provider ends.
            fault.severity = Severity::Warning;
            self.monitor.record(Call { diagnostics: fault.into(), ..self.begin("end_phase", None, Vec::new()) });
        }
    }
}
