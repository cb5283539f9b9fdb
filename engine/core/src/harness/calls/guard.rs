//! A provider that cannot take the test down with it, and whose calls are recorded.

use std::ops::ControlFlow;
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
    /// Made for the first call, and watched like one, since a factory can panic or hang too.
    async fn instance(&self, call: &'static str) -> Result<Arc<dyn Provider>, Diagnostic> {
        if let Some(kept) = &lock(&self.slot).instance {
            return Ok(kept.clone());
        }
        let create =
            async { if self.policy.fresh_providers { self.factory.create() } else { self.factory.create_kept() } };
        let made = Box::pin(self.monitor.watch(call, &self.name, create)).await?;
        Ok(lock(&self.slot).instance.insert(made).clone())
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

    async fn call<A: Answer>(
        &self,
        name: &'static str,
        subject: Subject,
        mut values: Labelled,
        call: Result<impl Future<Output = A>, &Diagnostic>,
    ) -> A {
        let (mode, type_name) = subject.map_or((None, self.name.clone()), |(mode, type_name)| (Some(mode), type_name));
        let watched = match call {
            Ok(call) => self.monitor.watch(name, &type_name, call).await,
            Err(fault) => Err(fault.clone()),
        };
        let mut answer = match watched {
            Ok(mut answer) => {
                answer.diagnostics_mut().iter_mut().for_each(attribute_to_provider);
                values.extend(answer.shown().map(|shown| ("answer", shown)));
                answer
            }
            Err(fault) => A::failed(fault),
        };
        let schema = {
            let mut slot = lock(&self.slot);
            if self.policy.fresh_providers {
                let is_found = values.last().is_some_and(|(_, answer)| !answer.is_null());
                slot.amnesia.observe(name, is_found, answer.diagnostics_mut());
            }
            slot.schema.clone()
        };
        let diagnostics = answer.diagnostics_mut().clone();
        self.monitor.record(Call { name, type_name, diagnostics, values, mode, schema });
        answer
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
        let (subject, sent) = ($subject, $sent);
        let instance = $guard.instance($name).await;
        $guard.call($name, subject, sent, instance.as_ref().map(|it| async move { it.$method($($argument),*).await })).await
    }};
}

fn config(config: &Value) -> Labelled {
    labelled([("config", config)])
}

/// With room for the answer.
fn labelled<const N: usize>(sent: [(&'static str, &Value); N]) -> Labelled {
    let mut values = Vec::with_capacity(N + 1);
    values.extend(sent.map(|(label, value)| (label, value.clone())));
    values
}

impl wrapping::Wrapper for Guard {
    async fn schema(&self) -> Result<Arc<ProviderSchema>, Diagnostics> {
        let (instance, mut found) = (self.instance("schema").await, None);
        let slot = &mut found;
        let ask = instance.as_ref().map(|it| async move {
            match it.schema().await {
                Ok(schema) => {
                    lock(&self.slot).schema = Some(schema.clone());
                    slot.insert(schema).warnings.clone()
                }
                Err(errors) => errors,
            }
        });
        let errors = self.call("schema", None, Vec::new(), ask).await;
        found.ok_or(errors)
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
            let refuse = |fault: Diagnostic| FunctionError::new(fault.detail.clone());
            let instance = self.instance("function").await.map_err(refuse)?;
            let call = async { instance.call_function(request.clone()).await };
            self.monitor.watch("function", &request.name, call).await.map_err(refuse)?
        };
        let result = ask().await;
        // The arguments have lost their marks, and no schema says which are secret.
        let (type_name, diagnostics) = (request.name.clone(), Diagnostics::new());
        self.monitor.record(Call {
            name: "function",
            type_name,
            diagnostics,
            values: Vec::new(),
            mode: None,
            schema: None,
        });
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
        let instance = self.instance("stop").await;
        let stop = instance.as_ref().map(|it| async move {
            it.stop().await;
            Diagnostics::new()
        });
        self.call("stop", None, Vec::new(), stop).await;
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
        if let Err(mut fault) = self.monitor.watch("end_phase", &self.name, end).await {
            // Terraform does not mind how a provider ends.
            fault.severity = Severity::Warning;
            let (type_name, diagnostics) = (self.name.clone(), fault.into());
            let call = Call { name: "end_phase", type_name, diagnostics, values: Vec::new(), mode: None, schema: None };
            self.monitor.record(call);
        }
    }
}
