//! A provider that cannot take the test down with it, and whose calls are recorded.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use planproof_model::address::Mode;
use planproof_model::provider::*;
use planproof_model::schema::ProviderSchema;
use planproof_model::{Diagnostic, Diagnostics, Origin, Text, Value};

use super::answer::Answer;
use super::trace::{Call, Labelled};
use super::{Monitor, Policy};
use crate::explain::differences;
use crate::harness::lock;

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
}

/// What a call is about: a kind of block and its type, or the provider itself.
type Subject = Option<(Mode, Text)>;

impl Guard {
    /// Made on first use and inside a call, so that a factory that panics is reported like one.
    fn instance(&self) -> Arc<dyn Provider> {
        let kept = lock(&self.slot).instance.clone();
        kept.unwrap_or_else(|| {
            let made = self.factory.create();
            lock(&self.slot).instance.insert(made).clone()
        })
    }

    /// Ends the instance. The next call makes another.
    pub fn restart(&self) {
        let mut slot = lock(&self.slot);
        slot.is_configured = false;
        let ended = slot.instance.take();
        drop(slot);
        drop(ended);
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

    async fn call<A: Answer, F: Future<Output = A>>(
        &self,
        name: &'static str,
        subject: Subject,
        mut values: Labelled,
        call: impl FnOnce(Arc<dyn Provider>) -> F,
    ) -> A {
        let (mode, type_name) = subject.map_or((None, self.name.clone()), |(mode, type_name)| (Some(mode), type_name));
        let mut answer = A::default();
        match self.monitor.watch(name, &type_name, async { call(self.instance()).await }).await {
            Ok(given) => {
                answer = given;
                answer.diagnostics_mut().iter_mut().for_each(attribute_to_provider);
                values.extend(answer.shown().map(|shown| ("answer", shown)));
            }
            Err(fault) => answer.diagnostics_mut().push(fault),
        }
        let (diagnostics, schema) = (answer.diagnostics_mut().clone(), lock(&self.slot).schema.clone());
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

fn managed(type_name: &Text) -> Subject {
    Some((Mode::Managed, type_name.clone()))
}

fn configured(mode: Mode, request: &ConfigRequest) -> (Subject, Labelled) {
    (Some((mode, request.type_name.clone())), vec![("config", request.config.clone())])
}

#[async_trait]
impl Provider for Guard {
    async fn schema(&self) -> Result<Arc<ProviderSchema>, Diagnostics> {
        let mut found = None;
        let slot = &mut found;
        let ask = async |it: Arc<dyn Provider>| match it.schema().await {
            Ok(schema) => {
                lock(&self.slot).schema = Some(slot.insert(schema).clone());
                Diagnostics::new()
            }
            Err(errors) => errors,
        };
        let errors = self.call("schema", None, Vec::new(), ask).await;
        found.ok_or(errors)
    }

    async fn validate_provider(&self, config: Value) -> Diagnostics {
        let sent = vec![("config", config.clone())];
        self.call("validate", None, sent, |it| async move { it.validate_provider(config).await }).await
    }

    async fn validate(&self, request: ValidateRequest) -> Diagnostics {
        let (subject, sent) =
            (Some((request.mode, request.type_name.clone())), vec![("config", request.config.clone())]);
        self.call("validate", subject, sent, |it| async move { it.validate(request).await }).await
    }

    async fn configure(&self, request: ConfigureRequest) -> Diagnostics {
        let (sent, kept) = (vec![("config", request.config.clone())], request.clone());
        let diagnostics = self.call("configure", None, sent, |it| async move { it.configure(request).await }).await;
        let mut slot = lock(&self.slot);
        (slot.configuration, slot.is_configured) = (Some(kept), !diagnostics.has_errors());
        diagnostics
    }

    async fn upgrade_state(&self, request: UpgradeRequest) -> ValueResponse {
        self.call(
            "upgrade",
            managed(&request.type_name),
            Vec::new(),
            |it| async move { it.upgrade_state(request).await },
        )
        .await
    }

    async fn upgrade_identity(&self, request: UpgradeRequest) -> ValueResponse {
        let subject = managed(&request.type_name);
        self.call("upgrade_identity", subject, Vec::new(), |it| async move { it.upgrade_identity(request).await }).await
    }

    async fn move_state(&self, request: MoveRequest) -> ReadResponse {
        self.call("move", managed(&request.type_name), Vec::new(), |it| async move { it.move_state(request).await })
            .await
    }

    async fn read(&self, request: ReadRequest) -> ReadResponse {
        let (sent, identity) = (vec![("prior", request.state.clone())], request.identity.clone());
        let mut answer =
            self.call("read", managed(&request.type_name), sent, |it| async move { it.read(request).await }).await;
        if !answer.state.is_null() {
            self.check_identity("read", &identity, &answer.identity, &mut answer.diagnostics);
        }
        answer
    }

    async fn plan(&self, request: PlanRequest) -> PlanResponse {
        let sent = [("prior", &request.prior), ("config", &request.config), ("proposed", &request.proposed)];
        let sent = sent.into_iter().map(|(label, value)| (label, value.clone())).collect();
        let (identity, is_update) = (request.identity.clone(), !request.prior.is_null() && !request.config.is_null());
        let mut answer =
            self.call("plan", managed(&request.type_name), sent, |it| async move { it.plan(request).await }).await;
        if is_update && answer.requires_replace.is_empty() {
            self.check_identity("plan", &identity, &answer.identity, &mut answer.diagnostics);
        }
        answer
    }

    async fn apply(&self, request: ApplyRequest) -> ApplyResponse {
        let (prior, identity) = (request.prior.clone(), request.identity.clone());
        let (before, after) = (("prior", prior.clone()), ("planned", request.planned.clone()));
        let (name, sent) = match (prior.is_null(), request.planned.is_null()) {
            (true, _) => ("create", vec![after]),
            (_, true) => ("delete", vec![before]),
            _ => ("update", vec![before, after]),
        };
        let private = request.private.clone();
        let mut answer =
            self.call(name, managed(&request.type_name), sent, |it| async move { it.apply(request).await }).await;
        if answer.diagnostics.errors().any(|error| error.origin != Origin::Provider) && answer.state.is_null() {
            // With no answer, the object must be taken to be as it was.
            if !prior.is_null() {
                (answer.state, answer.private, answer.identity) = (prior, private, identity.unknown_as_null());
            }
        } else if name == "update" {
            self.check_identity(name, &identity, &answer.identity, &mut answer.diagnostics);
        }
        answer
    }

    async fn import(&self, request: ImportRequest) -> ImportResponse {
        let by = if request.identity.is_null() {
            ("id", request.id.clone().into())
        } else {
            ("identity", request.identity.clone())
        };
        self.call("import", managed(&request.type_name), vec![by], |it| async move { it.import(request).await }).await
    }

    async fn generate_config(&self, request: ConfigRequest) -> ValueResponse {
        let (subject, sent) = configured(Mode::Managed, &request);
        self.call("generate_config", subject, sent, |it| async move { it.generate_config(request).await }).await
    }

    async fn read_data(&self, request: ConfigRequest) -> ValueResponse {
        let (subject, sent) = configured(Mode::Data, &request);
        self.call("read_data", subject, sent, |it| async move { it.read_data(request).await }).await
    }

    async fn open_ephemeral(&self, request: ConfigRequest) -> EphemeralResponse {
        let (subject, sent) = configured(Mode::Ephemeral, &request);
        self.call("open", subject, sent, |it| async move { it.open_ephemeral(request).await }).await
    }

    async fn renew_ephemeral(&self, request: EphemeralRequest) -> EphemeralResponse {
        let subject = Some((Mode::Ephemeral, request.type_name.clone()));
        self.call("renew", subject, Vec::new(), |it| async move { it.renew_ephemeral(request).await }).await
    }

    async fn close_ephemeral(&self, request: EphemeralRequest) -> Diagnostics {
        let subject = Some((Mode::Ephemeral, request.type_name.clone()));
        self.call("close", subject, Vec::new(), |it| async move { it.close_ephemeral(request).await }).await
    }

    async fn call_function(&self, request: FunctionRequest) -> Result<Value, FunctionError> {
        let ask = async || {
            let answer = self
                .monitor
                .watch("function", &request.name, async { self.instance().call_function(request.clone()).await });
            answer.await.unwrap_or_else(|fault| Err(FunctionError::new(fault.detail.clone())))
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
        let (subject, sent) = configured(Mode::Action, &request);
        self.call("plan_action", subject, sent, |it| async move { it.plan_action(request).await }).await
    }

    async fn invoke_action(&self, request: ConfigRequest, progress: &mut (dyn FnMut(String) + Send)) -> Diagnostics {
        let (subject, sent) = configured(Mode::Action, &request);
        self.call("invoke", subject, sent, |it| async move { it.invoke_action(request, progress).await }).await
    }

    async fn list(
        &self,
        request: ListRequest,
        found: &mut (dyn FnMut(ListResult) -> ControlFlow<()> + Send),
    ) -> Diagnostics {
        let (subject, sent) = (Some((Mode::List, request.type_name.clone())), vec![("config", request.config.clone())]);
        self.call("list", subject, sent, |it| async move { it.list(request, found).await }).await
    }

    async fn state_store(&self, request: StoreRequest) -> StoreResponse {
        self.call("state_store", None, Vec::new(), |it| async move { it.state_store(request).await }).await
    }

    async fn stop(&self) {
        self.call("stop", None, Vec::new(), |it| async move {
            it.stop().await;
            Diagnostics::new()
        })
        .await;
    }

    async fn end_phase(&self) {
        let Some(instance) = lock(&self.slot).instance.clone() else { return };
        let _ = self.monitor.watch("end_phase", &self.name, instance.end_phase()).await;
        if self.policy.fresh_providers {
            self.restart();
        }
    }
}
