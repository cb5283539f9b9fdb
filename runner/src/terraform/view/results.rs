//! What is printed of a plan, an apply, a state and a query.

use std::collections::BTreeMap;
use std::fmt::Write;

use planproof::engine::{Output, Plan, Report};
use planproof::model::address::Mode;
use planproof::model::{HclQuoted, Marks};
use planproof::{Action, Change, Reason, State, Value};
use planproof_lang::print;
use serde_json::{Value as Json, json};

use super::View;
use super::progress::{action_name, naming};

impl View {
    pub fn plan(&self, plan: &Plan) {
        if !self.is_json {
            return self.show(&format!("\n{plan}"));
        }
        for drift in plan.shown_drift() {
            let message = format!("{}: Drift detected ({})", drift.address, change_name(drift));
            self.event("resource_drift", &message, json!({ "change": change(drift) }));
        }
        let changes = || plan.changes.iter().filter(|change| !change.is_idle());
        for planned in changes() {
            let message = format!("{}: Plan to {}", planned.address, change_name(planned));
            self.event("planned_change", &message, json!({ "change": change(planned) }));
        }
        for invocation in &plan.invocations {
            let (address, about) = (&invocation.address, json!({ "action_addr": naming(&invocation.address) }));
            let message = format!("planned action invocation: {address}");
            self.event("planned_action_invocation", &message, json!({ "invocation": about }));
        }
        let halves = changes().flat_map(|change| match change.action.is_replace() {
            true => [Action::Create, Action::Delete],
            false => [change.action, Action::NoOp],
        });
        self.event("change_summary", &plan.summary(), Tally::of(plan, halves, plan.invocations.len()).to_json("plan"));
        let output =
            |it: &planproof::OutputChange| json!({ "sensitive": it.sensitive, "action": action_name(it.action) });
        let outputs: Json = plan.outputs.iter().map(|(name, change)| (name.as_str(), output(change))).collect();
        if !plan.outputs.is_empty() {
            self.event("outputs", &format!("Outputs: {}", plan.outputs.len()), json!({ "outputs": outputs }));
        }
    }

    pub fn applied(&self, plan: &Plan, report: &Report, is_destroy: bool) {
        let tally = Tally::of(plan, report.operations.iter().map(|(action, _)| *action), report.invoked.len());
        let Tally { added, changed, removed, imported, invoked } = tally;
        let imported = if imported > 0 { format!("{imported} imported, ") } else { String::new() };
        let invoked = if invoked > 0 { format!(" Actions: {invoked} invoked.") } else { String::new() };
        let (operation, message) = match is_destroy {
            true => ("destroy", format!("Destroy complete! Resources: {removed} destroyed.")),
            false => (
                "apply",
                format!(
                    "Apply complete! Resources: {imported}{added} added, {changed} changed, {removed} destroyed.{invoked}"
                ),
            ),
        };
        self.show("\n");
        self.either("change_summary", &message, tally.to_json(operation));
    }

    pub fn outputs(&self, state: &State) {
        let outputs = state.outputs();
        let shown = |output: &Output| {
            let mut json = output_json(output);
            json.as_object_mut().filter(|_| output.sensitive).map(|json| json.remove("value"));
            json
        };
        let all: Json = outputs.iter().map(|(name, output)| (name.as_str(), shown(output))).collect();
        self.event("outputs", &format!("Outputs: {}", outputs.len()), json!({ "outputs": all }));
        if !outputs.is_empty() {
            self.show("\nOutputs:\n\n");
            self.output_lines(state);
        }
    }

    pub fn output_lines(&self, state: &State) {
        for (name, output) in state.outputs() {
            let value = if output.sensitive { "<sensitive>".into() } else { print::expression(&output.value) };
            self.show(&format!("{name} = {value}\n"));
        }
    }

    pub fn state(&self, state: &State) {
        let (mut text, secrets) = (String::new(), self.secrets());
        for (address, instance) in state.instances() {
            let resource = &address.resource;
            let keyword = if resource.mode == Mode::Data { "data" } else { "resource" };
            for (deposed, object) in instance.objects() {
                let status = deposed.map(|key| format!(" (deposed object {key})"));
                let status = status.or(object.tainted.then(|| " (tainted)".into())).unwrap_or_default();
                let labels = format!("{} {}", HclQuoted(&resource.type_name), HclQuoted(&resource.name));
                _ = writeln!(text, "# {address}:{status}\n{keyword} {labels} {{");
                let shown = secrets.mark(&object.shown());
                let attributes = shown.entries().unwrap_or_default().iter().filter(|(_, value)| !value.is_null());
                text.extend(
                    attributes.map(|(name, value)| format!("    {name} = {}\n", value.clone().marked(shown.marks()))),
                );
                text += "}\n\n";
            }
        }
        self.show(if text.is_empty() { "The state file is empty. No resources are represented.\n" } else { &text });
        self.outputs(state);
    }

    pub fn found(&self, report: &Report) {
        let mut results = BTreeMap::<_, Vec<_>>::new();
        for (at, (address, result)) in report.found.iter().enumerate() {
            results.entry(address).or_default().push((result, report.generated.get(at)));
        }
        for (address, config) in &report.listed {
            let type_name = address.resource.type_name.as_str();
            let about = |mut members: Json| {
                (members["address"], members["resource_type"]) = (address.to_string().into(), type_name.into());
                members
            };
            let hidden: Vec<_> = config.marked_paths(Marks::SENSITIVE).iter().map(ToString::to_string).collect();
            let start =
                about(json!({ "input_config": plain(&without_secrets(config)), "sensitive_attribute_paths": hidden }));
            self.event("list_start", &format!("{address}: Starting query..."), json!({ "list_start": start }));

            let schema = report.schemas.0.values().find_map(|all| all.resources.get(type_name));
            let version = schema.and_then(|schema| schema.identity.as_ref()).map_or(0, |identity| identity.version);
            let results = results.remove(address).unwrap_or_default();
            for (result, generated) in &results {
                let (name, identity) = (&result.display_name, &result.identity);
                let mut found =
                    about(json!({ "display_name": name, "identity": plain(identity), "identity_version": version }));
                if !result.resource.is_null() {
                    found["resource_object"] = plain(&result.resource);
                }
                if let Some(generated) = generated {
                    found["config"] = generated.resource.as_str().into();
                    found["import_config"] = generated.import.as_str().into();
                }
                self.show(&format!("{address}   {identity}   {name}\n"));
                self.event(
                    "list_resource_found",
                    &format!("{address}: Result found"),
                    json!({ "list_resource_found": found }),
                );
            }
            let complete = about(json!({ "total": results.len() }));
            self.event("list_complete", &format!("{address}: List complete"), json!({ "list_complete": complete }));
        }
    }
}

/// With the value, also of a sensitive output, as `output -json` gives it.
pub fn output_json(output: &Output) -> Json {
    json!({ "sensitive": output.sensitive, "type": output.value.ty(), "value": plain(&output.value) })
}

fn plain(value: &Value) -> Json {
    let value = value.unmarked_deep();
    serde_json::to_value(value.json(value.ty())).unwrap_or_default()
}

fn without_secrets(value: &Value) -> Value {
    match value.marks().is_empty() {
        true => value.map_children(|_, part| without_secrets(part)),
        false => Value::null(value.ty().clone()),
    }
}

fn change_name(change: &Change) -> &'static str {
    match change.action {
        Action::NoOp if change.importing.is_some() => "import",
        Action::NoOp if change.previous_address.is_some() => "move",
        action => action_name(action),
    }
}

fn change(change: &Change) -> Json {
    let reason = change.reason.map(|reason| match reason {
        Reason::ReplaceBecauseTainted => "tainted",
        Reason::ReplaceByRequest => "requested",
        Reason::ReplaceBecauseCannotUpdate => "cannot_update",
        Reason::ReplaceByTriggers => "replace_triggered_by",
        other => other.name(),
    });
    let members = [
        ("resource", Some(naming(&change.address))),
        ("action", Some(change_name(change).into())),
        ("previous_resource", change.previous_address.as_ref().map(naming)),
        ("reason", reason.map(Json::from)),
        ("importing", change.importing.as_ref().map(|by| by.as_str().map_or(json!({}), |id| json!({ "id": id })))),
        ("generated_config", change.generated_config.as_deref().map(Json::from)),
    ];
    members.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
}

#[derive(Clone, Copy)]
struct Tally {
    added: usize,
    changed: usize,
    removed: usize,
    imported: usize,
    invoked: usize,
}

impl Tally {
    fn of(plan: &Plan, operations: impl Iterator<Item = Action> + Clone, invoked: usize) -> Self {
        let count = |wanted| operations.clone().filter(|action| *action == wanted).count();
        let imported = plan.changes.iter().filter(|change| change.importing.is_some()).count();
        Self {
            added: count(Action::Create),
            changed: count(Action::Update),
            removed: count(Action::Delete),
            imported,
            invoked,
        }
    }

    fn to_json(self, operation: &str) -> Json {
        json!({ "changes": {
            "add": self.added,
            "change": self.changed,
            "import": self.imported,
            "remove": self.removed,
            "action_invocation": self.invoked,
            "operation": operation,
        }})
    }
}
