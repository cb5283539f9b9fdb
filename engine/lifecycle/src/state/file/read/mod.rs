//! From the text of a state file to a state.

mod members;

use std::collections::HashMap;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use members::Members;
use planproof_model::address::{AbsResource, Resource};
use planproof_model::address::{ConfigResource, Key, Mode, ModuleInstance, ProviderConfig, ProviderSource};
use planproof_model::provider::RawState;
use planproof_model::sorted::SortedMap;
use planproof_model::{Path, Step, Text, Type, Value};
use serde_json::value::RawValue;

use super::Envelope;
use crate::locator;
use crate::state::{Dependencies, Object, Output, State};

/// A summary, and what is wrong as the rest of a sentence about the file.
pub(super) type Fault = (&'static str, String);

pub(super) fn unsupported(fault: impl Into<String>) -> Fault {
    ("Unsupported state file format", fault.into())
}

fn invalid(fault: String) -> Fault {
    ("Invalid state file format", fault)
}

fn within(place: impl std::fmt::Display) -> impl Fn(Fault) -> Fault {
    move |(summary, fault)| (summary, format!("{fault} in {place}"))
}

pub(super) fn state(text: &str) -> Result<State, Fault> {
    if text.is_empty() {
        return Ok(State::default());
    }
    let mut file = Members::of_file(text).map_err(|why| match why.classify() {
        serde_json::error::Category::Eof => unsupported(format!("is cut short: it ends in line {}", why.line())),
        serde_json::error::Category::Data => unsupported("is not a JSON object"),
        _ => unsupported(format!("could not be parsed as JSON: {why}")),
    })?;
    match file.take::<u64>("version").map_err(|(_, fault)| unsupported(fault))? {
        Some(4) => {}
        Some(other) => {
            return Err(unsupported(format!("uses format version {other}, and only version 4 is supported")));
        }
        None => {
            return Err(unsupported(
                "does not have a \"version\" attribute, which is required to identify the format version",
            ));
        }
    }
    let mut reader = Reader::default();
    file.take::<String>("terraform_version")?;
    reader.envelope.serial = file.or_default("serial")?;
    reader.envelope.lineage = file.or_default::<String>("lineage")?.into();
    for (name, members) in file.or_default::<SortedMap<String, Members>>("outputs")? {
        reader.output(name.as_str().into(), members).map_err(within(format_args!("output {name:?}")))?;
    }
    for members in file.list("resources")? {
        reader.resource(members)?;
    }
    reader.envelope.unused = file.rest();
    Ok(State { envelope: Arc::new(reader.envelope), ..reader.state })
}

#[derive(Default)]
struct Reader {
    state: State,
    envelope: Envelope,
    /// The same few addresses recur throughout a file.
    dependencies: HashMap<String, ConfigResource>,
    dependency_lists: HashMap<Vec<String>, Dependencies>,
    providers: HashMap<String, Arc<ProviderConfig>>,
}

impl Reader {
    fn output(&mut self, name: Text, mut members: Members) -> Result<(), Fault> {
        let ty: Type = members.require("type")?;
        let value = Value::from_json(members.take("value")?.map_or("null", RawValue::get), &ty);
        let value =
            value.map_err(|_| ("Invalid output value saved in state", "has a value of the wrong type".into()))?;
        self.state.outputs.insert(name.clone(), Output { value, sensitive: members.or_default("sensitive")? });
        self.envelope.unused_by_output.extend(members.rest().map(|rest| (name, Some(rest))));
        Ok(())
    }

    fn resource(&mut self, mut members: Members) -> Result<(), Fault> {
        let address = resource_address(&mut members).map_err(within("a resource"))?;
        let objects = members.list("instances").map_err(within(&address))?;
        // OpenTofu names one for each object instead, where the provider's block has `for_each`.
        let is_shared = members.has("provider") || !objects.iter().all(|object| object.has("provider"));
        let shared =
            is_shared.then(|| self.provider(members.require("provider")?)).transpose().map_err(within(&address))?;
        for mut members in objects {
            let own = || self.provider(members.require("provider")?);
            let provider = shared.clone().map_or_else(own, Ok).map_err(within(&address))?;
            let address = address.instance(key(&mut members).map_err(within(&address))?);
            let deposed: Option<String> = members.take("deposed").map_err(within(&address))?;
            let deposed = deposed.filter(|key| !key.is_empty()).map(Text::from);
            if deposed.as_ref().is_some_and(|key| key.len() != 8) {
                return Err(within(&address)(bad_instance("has a deposed key that is not eight characters long")));
            }
            if self.state.object(&address, deposed.as_ref()).is_some() {
                return Err(("Duplicate resource instance in state", format!("lists {address} more than once")));
            }
            let object = self.object(members).map_err(within(&address))?;
            self.state.put(&address, deposed.as_ref(), &provider, Some(Arc::new(object)));
        }
        self.envelope.unused_by_resource.extend(members.rest().map(|rest| (address, Some(rest))));
        Ok(())
    }

    fn object(&mut self, mut members: Members) -> Result<Object, Fault> {
        let raw = |json: &RawValue| RawState::from_json(json.get());
        let attributes = members.take("attributes")?.map(raw);
        if attributes.is_none() && members.has("attributes_flat") {
            return Err(unsupported("has the flat attributes of Terraform 0.11, which are not supported,"));
        }
        let private = BASE64_STANDARD.decode(members.or_default::<String>("private")?);
        let sensitive = members.or_default::<Vec<Vec<Members>>>("sensitive_attributes")?.into_iter();
        Ok(Object {
            attributes: attributes.unwrap_or_else(|| RawState::from_json("{}")),
            schema_version: members.or_default("schema_version")?,
            sensitive: sensitive
                .map(|steps| steps.into_iter().map(step).collect::<Result<Path, _>>())
                .collect::<Result<_, _>>()?,
            identity: members.take("identity")?.map(raw),
            identity_version: members.or_default("identity_schema_version")?,
            private: private.map_err(|_| invalid("has private data that is not Base64".into()))?,
            tainted: match members.or_default::<String>("status")?.as_str() {
                "" => false,
                "tainted" => true,
                other => return Err(bad_instance(&format!("has the invalid status {other:?}"))),
            },
            create_before_destroy: members.or_default("create_before_destroy")?,
            dependencies: self.dependencies(members.or_default("dependencies")?)?,
            unused: members.rest(),
        })
    }

    fn dependencies(&mut self, addresses: Vec<String>) -> Result<Dependencies, Fault> {
        if let Some(known) = self.dependency_lists.get(&addresses) {
            return Ok(known.clone());
        }
        let mut resources = Vec::new();
        for text in &addresses {
            if !self.dependencies.contains_key(text) {
                let address =
                    locator::instance(text).map_err(|_| invalid(format!("has the invalid dependency {text:?}")))?;
                self.dependencies.insert(text.clone(), address.config());
            }
            resources.push(self.dependencies[text].clone());
        }
        Ok(self.dependency_lists.entry(addresses).or_insert(Dependencies::listed(resources)).clone())
    }

    fn provider(&mut self, text: String) -> Result<Arc<ProviderConfig>, Fault> {
        if let Some(known) = self.providers.get(&text) {
            return Ok(known.clone());
        }
        let provider =
            provider_address(&text).ok_or_else(|| invalid(format!("has the invalid provider address {text:?}")))?;
        Ok(self.providers.entry(text).or_insert(Arc::new(provider)).clone())
    }
}

fn bad_instance(fault: &str) -> Fault {
    ("Invalid resource instance metadata in state", fault.into())
}

fn resource_address(members: &mut Members) -> Result<AbsResource, Fault> {
    let mode = match members.or_default::<String>("mode")?.as_str() {
        "managed" => Mode::Managed,
        "data" => Mode::Data,
        other => return Err(("Invalid resource mode in state", format!("has the unsupported mode {other:?}"))),
    };
    let (type_name, name) = (members.require::<String>("type")?.into(), members.require::<String>("name")?.into());
    let text: String = members.or_default("module")?;
    let module = match locator::steps(&text).as_deref().and_then(locator::split_module) {
        _ if text.is_empty() => ModuleInstance::ROOT,
        Some((module, [])) => module,
        _ => return Err(invalid(format!("has the invalid module address {text:?}"))),
    };
    Ok(AbsResource { module, resource: Resource { mode, type_name, name } })
}

fn provider_address(text: &str) -> Option<ProviderConfig> {
    let steps = locator::steps(text)?;
    let (module, rest) = locator::split_module(&steps)?;
    let (source, alias, key) = match rest {
        [keyword, source] if keyword.name()? == "provider" => (source, None, None),
        [keyword, source, Step::Attr(alias), key @ ..] if keyword.name()? == "provider" && key.len() < 2 => {
            (source, Some(alias.clone()), key.first())
        }
        _ => return None,
    };
    // A source is written back without escapes, so it must need none.
    let source = source.name().filter(|name| name.chars().all(|c| c.is_alphanumeric() || "-_.:/".contains(c)))?;
    let block = ProviderConfig { module: module.path(), source: ProviderSource::parse(source)?, alias };
    match key {
        None => Some(block),
        Some(Step::Index(key)) => Some(block.instance(key.as_str()?)),
        Some(Step::Attr(_)) => None,
    }
}

fn key(members: &mut Members) -> Result<Key, Fault> {
    let Some(raw) = members.take::<&RawValue>("index_key")? else { return Ok(Key::None) };
    let key = Value::from_untyped_json(raw.get()).ok().as_ref().and_then(Key::from_value);
    key.ok_or_else(|| bad_instance("has an invalid instance key"))
}

fn step(mut members: Members) -> Result<Step, Fault> {
    match members.require::<String>("type")?.as_str() {
        "get_attr" => Ok(Step::Attr(members.require::<String>("value")?.into())),
        "index" => Value::from_json(members.require::<&RawValue>("value")?.get(), &Type::Dynamic)
            .map(Step::Index)
            .map_err(|_| ("Error unmarshaling path step", "has an invalid index in a sensitive path".into())),
        other => Err(("Unsupported path step", format!("has a path step of the unsupported type {other:?}"))),
    }
}
