//! The plan as `terraform show -json` gives it.

mod checks;
mod configuration;
mod tree;
mod values;

use configuration::Configuration;
use planproof_model::provider::Deferred;
use planproof_model::timestamp::Timestamp;
use planproof_model::{Diagnostic, Path, Step, Value};
use tree::{Known, array, named, not_null, object, sensitive_flags, some, text, unknown_flags};

use super::stored::{DEFERRALS, name_of};
use super::{Change, Invocation, OutputChange, Plan};
use crate::action::Action;
use crate::schemas::ProviderSchemas;
use crate::state::State;

impl Plan {
    /// As `terraform show -json`, which includes sensitive values. It fails on an infinite number.
    pub fn to_json(&self) -> Result<String, Diagnostic> {
        let rules = self.configuration.config.root.dialect.rules();
        let resource_change = |change| resource_change(change, rules.flags_inside_sets);
        let deferred_changes = self.deferred.iter().map(|deferred| {
            let change = resource_change(&deferred.change).replaced(&["address".into()], (&deferred.address).into());
            object([("reason", deferral(deferred.reason)), ("resource_change", some(change))])
        });
        let deferred_invocations = self.deferred_invocations.iter().map(|(reason, deferred)| {
            object([("reason", deferral(*reason)), ("action_invocation", some(invocation(deferred)))])
        });
        let changes = self.changes.iter().filter(|it| !it.is_data_removal()).map(resource_change);
        let timestamp = text(&Timestamp::utc(self.timestamp).to_string());
        let document = object([
            ("format_version", some("1.2")),
            ("terraform_version", some(rules.version)),
            ("variables", self.variables()),
            ("planned_values", some(values::planned(self))),
            ("resource_drift", array(self.shown_drift().map(resource_change))),
            ("resource_changes", array(changes.chain(self.opened.iter().filter_map(|it| self.opening(it))))),
            ("deferred_changes", array(deferred_changes)),
            ("output_changes", named(self.outputs.iter().map(|(name, change)| (name, output_change(change))))),
            ("action_invocations", array(self.invocations.iter().map(invocation))),
            ("deferred_action_invocations", array(deferred_invocations)),
            ("prior_state", values::stored(&self.prior_state, &self.schemas)),
            (
                "configuration",
                some(Configuration { config: &self.configuration.config, schemas: &self.schemas }.to_value()),
            ),
            ("checks", checks::checks(&self.checks)),
            ("timestamp", timestamp),
            ("applyable", some(self.is_applyable())),
            ("complete", some(self.deferred.is_empty() && self.options.targets.is_empty())),
            ("errored", some(false)),
        ]);
        serde_json::to_string(&Known(&document))
            .map_err(|why| Diagnostic::error("Failed to marshal plan to json", format!("{why}.")))
    }

    fn opening(&self, address: &planproof_model::address::AbsInstance) -> Option<Value> {
        let provider = &self.configuration.config.resource(&address.config())?.provider;
        let change = object([("actions", array([Value::from("open")]))]);
        let rest = [("module_address", text(&address.module)), ("change", some(change))];
        Some(object(values::naming(address, provider).into_iter().chain(rest)))
    }

    fn variables(&self) -> Option<Value> {
        let stored = self.configuration.config.root.variables.iter().filter(|(_, variable)| !variable.ephemeral);
        named(stored.filter_map(|(name, variable)| {
            let value = self.options.variables.values.get(name).or(variable.default.as_ref())?;
            Some((name, object([("value", some(value))])))
        }))
    }
}

impl State {
    /// As `terraform show -json`, which includes sensitive values. Each object must be of its schema's version.
    pub fn show_json(&self, schemas: &ProviderSchemas) -> Result<String, Diagnostic> {
        let failure = |why: String| Diagnostic::error(format!("Failed to marshal state to json: {why}"), "");
        for (address, instance) in self.instances() {
            let (source, resource) = (&instance.provider.source, &address.resource);
            let schema = schemas.of(source, resource);
            let schema =
                schema.ok_or_else(|| failure(format!("no schema found for {resource} (in provider {source})")))?;
            let Some(object) = &instance.current else { continue };
            let (stored, version) = (object.schema_version, schema.version);
            if stored != version {
                return Err(failure(format!(
                    "schema version {stored} for {address} in state does not match version {version} from the provider"
                )));
            }
            object.value(schema.block.ty()).map_err(|why| failure(why.to_string()))?;
        }
        let document = values::stored(self, schemas).unwrap_or_else(|| object([("format_version", some("1.0"))]));
        serde_json::to_string(&Known(&document)).map_err(|why| failure(why.to_string()))
    }
}

/// The value with tuples and objects for its collections. A mark inside a set would spread to all of it.
fn without_sets(value: &Value) -> Value {
    let rebuilt = match (value.elements(), value.entries()) {
        (Some(items), _) => Value::tuple(items.iter().map(without_sets)),
        (_, Some(entries)) => Value::object(entries.iter().map(|(name, part)| (name.clone(), without_sets(part)))),
        _ => return value.clone(),
    };
    rebuilt.marked(value.marks())
}

fn resource_change(change: &Change, flags_inside_sets: bool) -> Value {
    let Change { before, after, .. } = change;
    let importing = change.importing.as_ref().map(|by| match by.as_str() {
        _ if !by.is_wholly_known() => object([("unknown", some(true))]),
        Some(_) => object([("id", some(by))]),
        None => object([("identity", some(by))]),
    });
    let [before_sensitive, after_sensitive] = [before, after].map(|it| {
        let shaped = if flags_inside_sets { without_sets(it) } else { it.clone() };
        sensitive_flags(&change.schema.block.mark_sensitive(&shaped))
    });
    let details = object([
        ("actions", actions(change.action)),
        ("before", some(before)),
        ("after", some(after)),
        ("after_unknown", some(if after.is_wholly_known() { object([]) } else { unknown_flags(after) })),
        ("before_sensitive", some(before_sensitive)),
        ("after_sensitive", some(after_sensitive)),
        ("replace_paths", array(change.replace_paths.iter().map(path))),
        ("importing", importing),
        ("generated_config", change.generated_config.as_ref().and_then(text)),
        ("before_identity", not_null(&change.before_identity)),
        ("after_identity", not_null(&change.after_identity)),
    ]);
    object(values::naming(&change.address, &change.provider).into_iter().chain([
        ("previous_address", change.previous_address.as_ref().and_then(text)),
        ("module_address", text(&change.address.module)),
        ("deposed", change.deposed.as_ref().and_then(text)),
        ("change", some(details)),
        ("action_reason", change.reason.map(|reason| reason.name().into())),
    ]))
}

fn output_change(change: &OutputChange) -> Value {
    let after = &change.after;
    object([
        ("actions", actions(change.action)),
        ("before", some(&change.before)),
        ("after", some(after)),
        ("after_unknown", some(if after.is_wholly_known() { false.into() } else { unknown_flags(after) })),
        ("before_sensitive", some(change.sensitive)),
        ("after_sensitive", some(change.sensitive)),
    ])
}

fn invocation(invocation: &Invocation) -> Value {
    let Invocation { address, config, trigger, .. } = invocation;
    let by_resource = trigger.as_ref().map(|trigger| {
        let event: String = trigger.event.split('_').map(|word| word[..1].to_uppercase() + &word[1..]).collect();
        object([
            ("triggering_resource_address", text(&trigger.resource)),
            ("action_trigger_event", some(event)),
            ("action_trigger_block_index", some(trigger.block_index)),
            ("actions_list_index", some(trigger.action_index)),
        ])
    });
    object([
        ("address", text(address)),
        ("type", text(&address.resource.type_name)),
        ("name", text(&address.resource.name)),
        ("config_values", some(config)),
        ("config_sensitive", some(sensitive_flags(&invocation.schema.block.mark_sensitive(config)))),
        ("config_unknown", some(unknown_flags(config))),
        ("provider_name", text(&invocation.provider.source)),
        ("lifecycle_action_trigger", by_resource),
        ("invoke_action_trigger", trigger.is_none().then(|| object([]))),
    ])
}

fn path(path: &Path) -> Value {
    Value::tuple(path.iter().map(|step| match step {
        Step::Attr(name) => name.clone().into(),
        Step::Index(key) => key.clone(),
    }))
}

fn actions(action: Action) -> Option<Value> {
    let names: &[&str] = match action {
        Action::NoOp => &["no-op"],
        Action::Create => &["create"],
        Action::Read => &["read"],
        Action::Update => &["update"],
        Action::DeleteThenCreate => &["delete", "create"],
        Action::CreateThenDelete => &["create", "delete"],
        Action::Delete => &["delete"],
        Action::Forget => &["forget"],
    };
    array(names.iter().map(|&name| name.into()))
}

fn deferral(reason: Deferred) -> Option<Value> {
    some(name_of(&DEFERRALS, &reason))
}
