//! `planned_values` and `prior_state`: objects in a tree of modules.

use planproof_model::Value;
use planproof_model::address::{AbsInstance, ModuleInstance, ProviderConfig};
use planproof_model::sorted::{self, SortedMap, SortedSet};

use super::tree::{array, named, not_null, object, sensitive_flags, some, text};
use crate::action::Action;
use crate::plan::Plan;
use crate::schemas::ProviderSchemas;
use crate::state::{State, mode_name};
use planproof_lang::config::TERRAFORM_VERSION;

pub(super) fn planned(plan: &Plan) -> Value {
    let remaining = plan.changes.iter().filter(|change| change.action != Action::Delete && change.deposed.is_none());
    let resources = remaining.map(|change| {
        let identity_version = change.schema.identity.as_ref().map_or(0, |identity| identity.version);
        let members = naming(&change.address, &change.provider).into_iter().chain(contents(
            &change.after,
            change.schema.version,
            &change.after_identity,
            identity_version,
        ));
        (&change.address.module, object(members))
    });
    let outputs = plan.outputs.iter().filter(|(_, output)| output.action != Action::Delete);
    let outputs = named(outputs.map(|(name, change)| (name, output(&change.after, change.sensitive))));
    object([("outputs", outputs), ("root_module", some(modules(resources)))])
}

pub(super) fn stored(state: &State, schemas: &ProviderSchemas) -> Option<Value> {
    if state.instances.is_empty() && state.outputs.is_empty() {
        return None;
    }
    let resources = state.instances.iter().flat_map(|(address, instance)| {
        instance.objects().map(move |(deposed, stored)| {
            let status = [
                ("depends_on", array(stored.dependency_addresses().into_iter().map(Value::from))),
                ("tainted", stored.tainted.then(|| true.into())),
                ("deposed_key", deposed.and_then(text)),
            ];
            let block = schemas.of(&instance.provider.source, &address.resource).map(|schema| &schema.block);
            let typed = block.and_then(|block| Some(block.mark_sensitive(&stored.value(block.ty()).ok()?)));
            let contents = contents(
                &typed.unwrap_or_else(|| stored.shown()),
                stored.schema_version,
                &stored.shown_identity(),
                stored.identity_version,
            );
            (&address.module, object(naming(address, &instance.provider).into_iter().chain(contents).chain(status)))
        })
    });
    let outputs = named(state.outputs.iter().map(|(name, stored)| (name, output(&stored.value, stored.sensitive))));
    let values = object([("outputs", outputs), ("root_module", some(modules(resources)))]);
    Some(object([
        ("format_version", some("1.0")),
        ("terraform_version", some(TERRAFORM_VERSION)),
        ("values", some(values)),
    ]))
}

/// The members that say which instance an entry is about.
pub(super) fn naming(address: &AbsInstance, provider: &ProviderConfig) -> [(&'static str, Option<Value>); 6] {
    [
        ("address", text(address)),
        ("mode", some(mode_name(address))),
        ("type", text(&address.resource.type_name)),
        ("name", text(&address.resource.name)),
        ("index", address.key.to_value()),
        ("provider_name", text(&provider.source)),
    ]
}

fn contents(
    value: &Value,
    version: u64,
    identity: &Value,
    identity_version: u64,
) -> [(&'static str, Option<Value>); 5] {
    [
        ("schema_version", some(version)),
        ("values", not_null(value)),
        ("sensitive_values", some(sensitive_flags(value))),
        ("identity_schema_version", not_null(identity).and(some(identity_version))),
        ("identity", not_null(identity)),
    ]
}

fn output(value: &Value, sensitive: bool) -> Value {
    let known = Some(value).filter(|value| value.is_wholly_known());
    let ty = known.and_then(|value| Value::from_untyped_json(&serde_json::to_string(value.ty()).ok()?).ok());
    object([("sensitive", some(sensitive)), ("type", ty), ("value", known.cloned())])
}

#[derive(Default)]
struct Module {
    resources: Vec<Value>,
    children: SortedSet<ModuleInstance>,
}

fn modules<'a>(resources: impl Iterator<Item = (&'a ModuleInstance, Value)>) -> Value {
    fn assemble(address: &ModuleInstance, all: &mut SortedMap<ModuleInstance, Module>) -> Value {
        let Module { mut resources, children } = all.remove(address).unwrap_or_default();
        let mut children: Vec<_> = children.iter().map(|child| assemble(child, all)).collect();
        for entries in [&mut resources, &mut children] {
            sorted::sort_by(entries, |a, b| {
                a.get("address").and_then(Value::as_str).cmp(&b.get("address").and_then(Value::as_str))
            });
        }
        object([("address", text(address)), ("resources", array(resources)), ("child_modules", array(children))])
    }
    let mut all = SortedMap::<ModuleInstance, Module>::new();
    for (module, resource) in resources {
        all.entry(module.clone()).or_default().resources.push(resource);
        let mut child = module.clone();
        while let Some(parent) = child.parent()
            && all.entry(parent.clone()).or_default().children.insert(child)
        {
            child = parent;
        }
    }
    assemble(&ModuleInstance::ROOT, &mut all)
}
