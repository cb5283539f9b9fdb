//! What is printed while an operation runs.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use planproof::engine::{Event, Progress, Work};
use planproof::model::address::AbsInstance;
use planproof::{Action, Value};
use serde_json::{Value as Json, json};

use super::View;

impl View {
    /// An observer for the engine.
    pub fn observer(&self) -> impl Fn(Event<'_>) + Send + Sync + use<> {
        let (view, begun) = (self.clone(), Mutex::new(HashMap::new()));
        move |event| {
            let mut begun = begun.lock().unwrap_or_else(PoisonError::into_inner);
            let since = match event.progress {
                _ if matches!(event.work, Work::Provision(_)) => None,
                Progress::Began => begun.insert(event.address.clone(), Instant::now()),
                Progress::Said(_) => None,
                _ => begun.remove(event.address),
            };
            if !event.object.deep_marks().is_empty() {
                view.hide([event.object.clone()]);
            }
            match event.work {
                Work::Change(action) => view.change(event, action, since.map_or(0, |since| since.elapsed().as_secs())),
                Work::Invoke => view.invocation(event),
                Work::Provision(name) => view.provisioning(event, name),
                _ => view.refresh(event),
            }
        }
    }

    fn refresh(&self, event: Event) {
        let (address, (mut hook, id)) = (event.address, hook(event));
        if event.progress == Progress::Began {
            self.either("refresh_start", &format!("{address}: Refreshing state...{id}"), json!({ "hook": hook }));
        } else {
            self.event("refresh_complete", &format!("{address}: Refresh complete{id}"), json!({ "hook": hook.take() }));
        }
    }

    fn change(&self, event: Event, action: Action, seconds: u64) {
        let (address, (mut hook, id)) = (event.address, hook(event));
        let (doing, deed) = match action {
            Action::Create => ("Creating", "Creation"),
            Action::Read => ("Reading", "Read"),
            Action::Delete => ("Destroying", "Destruction"),
            _ => ("Modifying", "Modifications"),
        };
        hook["action"] = action_name(action).into();
        if event.progress == Progress::Began {
            return self.either("apply_start", &format!("{address}: {doing}...{id}"), json!({ "hook": hook }));
        }
        hook["elapsed_seconds"] = seconds.into();
        let hook = json!({ "hook": hook });
        match event.progress {
            Progress::Failed => {
                self.event("apply_errored", &format!("{address}: {deed} errored after {seconds}s"), hook)
            }
            _ => self.either("apply_complete", &format!("{address}: {deed} complete after {seconds}s{id}"), hook),
        }
    }

    fn provisioning(&self, Event { address, progress, .. }: Event, name: &str) {
        let hook = json!({ "hook": { "resource": naming(address), "provisioner": name } });
        match progress {
            Progress::Began => {
                self.either("provision_start", &format!("{address}: Provisioning with '{name}'..."), hook)
            }
            Progress::Said(text) => {
                let text = self.secrets().scrub_sparingly(text);
                for line in text.split(['\n', '\r']).map(str::trim_end).filter(|line| !line.is_empty()) {
                    let mut hook = hook.clone();
                    hook["hook"]["output"] = line.into();
                    self.show(&format!("{address} ({name}): {line}\n"));
                    self.event("provision_progress", &format!("{address}: ({name}): {line}"), hook);
                }
            }
            Progress::Ended => {
                self.event("provision_complete", &format!("{address}: ({name}) Provisioning complete"), hook)
            }
            Progress::Failed => {
                self.event("provision_errored", &format!("{address}: ({name}) Provisioning errored"), hook)
            }
        }
    }

    fn invocation(&self, Event { address, progress, .. }: Event) {
        let mut hook = json!({ "action": naming(address) });
        let (kind, message) = match progress {
            Progress::Began => ("action_start", format!("Action started: {address}")),
            Progress::Said(message) => {
                let message = self.secrets().scrub_sparingly(message);
                hook["message"] = message.as_str().into();
                ("action_progress", format!("Action {address}: {message}"))
            }
            Progress::Ended => ("action_complete", format!("Action complete: {address}")),
            Progress::Failed => ("action_errored", format!("Action failed: {address}")),
        };
        self.either(kind, &message, json!({ "hook": hook }));
    }
}

/// The members that name the object, and its id as the end of a message.
fn hook(Event { address, object, .. }: Event) -> (Json, String) {
    let mut hook = json!({ "resource": naming(address) });
    let shown =
        |key: &'static str| Some((key, object.get(key).filter(|it| it.marks().is_empty()).and_then(Value::as_str)?));
    let Some((key, id)) = shown("id").or_else(|| shown("name")).filter(|_| object.marks().is_empty()) else {
        return (hook, String::new());
    };
    (hook["id_key"], hook["id_value"]) = (key.into(), id.into());
    (hook, format!(" [{key}={id}]"))
}

pub(super) fn naming(address: &AbsInstance) -> Json {
    let AbsInstance { module, resource, key } = address;
    json!({
        "addr": address.to_string(),
        "module": module.to_string(),
        "resource": format!("{resource}{key}"),
        "implied_provider": resource.type_name.split('_').next(),
        "resource_type": resource.type_name.as_str(),
        "resource_name": resource.name.as_str(),
        "resource_key": key.to_value().map(|key| json!(key.json(key.ty()))),
    })
}

pub(super) fn action_name(action: Action) -> &'static str {
    match action {
        Action::NoOp => "noop",
        Action::Create => "create",
        Action::Read => "read",
        Action::Update => "update",
        Action::Delete => "delete",
        Action::Forget => "remove",
        _ => "replace",
    }
}
