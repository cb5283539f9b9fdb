//! From a state to the text of a state file, with members in Terraform's order.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use planproof_model::address::{AbsInstance, Key, Mode};
use planproof_model::provider::RawState;
use planproof_model::sorted::{self, SortedMap};
use planproof_model::{Step, Text, Type, TypedJson};
use serde::Serialize;
use serde::ser::Error as _;
use serde_json::value::RawValue;

use crate::state::{Object, State, Unused};
use planproof_lang::config::TERRAFORM_VERSION;

type Rest<'a> = Option<&'a SortedMap<String, Box<RawValue>>>;

#[derive(Serialize)]
struct File<'a> {
    version: u8,
    terraform_version: &'a str,
    serial: u64,
    lineage: &'a str,
    outputs: SortedMap<&'a str, OutputEntry<'a>>,
    resources: Vec<ResourceEntry<'a>>,
    #[serde(flatten)]
    rest: Rest<'a>,
}

#[derive(Serialize)]
struct OutputEntry<'a> {
    value: TypedJson<'a>,
    r#type: &'a Type,
    #[serde(skip_serializing_if = "is_default")]
    sensitive: bool,
    #[serde(flatten)]
    rest: Rest<'a>,
}

#[derive(Serialize)]
struct ResourceEntry<'a> {
    #[serde(skip_serializing_if = "is_default")]
    module: String,
    mode: &'a str,
    r#type: &'a str,
    name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    provider: Option<String>,
    instances: Vec<ObjectEntry<'a>>,
    #[serde(flatten)]
    rest: Rest<'a>,
}

#[derive(Serialize)]
struct ObjectEntry<'a> {
    #[serde(skip_serializing_if = "is_default")]
    index_key: serde_json::Value,
    #[serde(skip_serializing_if = "is_default")]
    status: &'a str,
    #[serde(skip_serializing_if = "is_default")]
    deposed: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    provider: Option<String>,
    schema_version: u64,
    attributes: Box<RawValue>,
    sensitive_attributes: Vec<Vec<StepEntry<'a>>>,
    identity_schema_version: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    identity: Option<Box<RawValue>>,
    #[serde(skip_serializing_if = "is_default")]
    private: String,
    #[serde(skip_serializing_if = "is_default")]
    dependencies: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    create_before_destroy: bool,
    #[serde(flatten)]
    rest: Rest<'a>,
}

#[derive(Serialize)]
#[serde(tag = "type", content = "value", rename_all = "snake_case")]
enum StepEntry<'a> {
    GetAttr(&'a str),
    Index(TypedJson<'a>),
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn rest(unused: Option<&Unused>) -> Rest<'_> {
    unused?.as_deref()
}

pub(super) fn state(state: &State) -> serde_json::Result<String> {
    let envelope = &state.envelope;
    let outputs = state.outputs.iter().map(|(name, output)| {
        let (ty, rest) = (output.value.ty(), rest(envelope.unused_by_output.get(name)));
        (name.as_str(), OutputEntry { value: output.value.json(ty), r#type: ty, sensitive: output.sensitive, rest })
    });
    let instances: Vec<_> = state.instances.iter().collect();
    let mut resources = Vec::new();
    for siblings in instances.chunk_by(|a, b| a.0.resource == b.0.resource && a.0.module == b.0.module) {
        let (address, first) = siblings[0];
        // OpenTofu names the provider of each object where that is one instance of a block with `for_each`.
        let is_keyed =
            siblings.iter().any(|(_, it)| it.provider.alias.is_some() && it.provider.block() != *it.provider);
        let objects = siblings.iter().flat_map(|(address, instance)| {
            instance.objects().map(move |(deposed, stored)| {
                let provider = is_keyed.then(|| instance.provider.to_string());
                object(address, deposed, stored).map(|entry| ObjectEntry { provider, ..entry })
            })
        });
        resources.push(ResourceEntry {
            module: address.module.to_string(),
            mode: mode_name(address),
            r#type: &address.resource.type_name,
            name: &address.resource.name,
            provider: (!is_keyed).then(|| first.provider.to_string()),
            instances: objects.collect::<Result<_, _>>()?,
            rest: rest(envelope.unused_by_resource.get(&address.containing())),
        });
    }
    sorted::sort_by(&mut resources, |a, b| a.module.cmp(&b.module));
    let file = File {
        version: 4,
        terraform_version: TERRAFORM_VERSION,
        serial: envelope.serial,
        lineage: &envelope.lineage,
        outputs: outputs.collect(),
        resources,
        rest: envelope.unused.as_deref(),
    };
    Ok(serde_json::to_string_pretty(&file)? + "\n")
}

/// The mode as state files and plans spell it.
pub(crate) fn mode_name(address: &AbsInstance) -> &'static str {
    if address.resource.mode == Mode::Data { "data" } else { "managed" }
}

fn object<'a>(
    address: &AbsInstance,
    deposed: Option<&'a Text>,
    object: &'a Object,
) -> serde_json::Result<ObjectEntry<'a>> {
    let raw = |stored: &RawState| {
        let json = stored.json().map_err(|why| serde_json::Error::custom(format!("{address}: {why}")))?;
        RawValue::from_string(json.into_owned())
    };
    let step = |step: &'a Step| match step {
        Step::Attr(name) => StepEntry::GetAttr(name),
        Step::Index(key) => StepEntry::Index(key.json(&Type::Dynamic)),
    };
    Ok(ObjectEntry {
        index_key: match &address.key {
            Key::None => serde_json::Value::Null,
            Key::Index(index) => (*index).into(),
            Key::Name(name) => name.as_str().into(),
        },
        status: if object.tainted { "tainted" } else { "" },
        deposed: deposed.map_or("", Text::as_str),
        provider: None,
        schema_version: object.schema_version,
        attributes: raw(&object.attributes)?,
        sensitive_attributes: object.sensitive.iter().map(|path| path.iter().map(step).collect()).collect(),
        identity_schema_version: object.identity_version,
        identity: object.identity.as_ref().map(raw).transpose()?,
        private: BASE64_STANDARD.encode(&object.private),
        dependencies: object.dependency_addresses(),
        create_before_destroy: object.create_before_destroy,
        rest: object.unused.as_deref(),
    })
}
