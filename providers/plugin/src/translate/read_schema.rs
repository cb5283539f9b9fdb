//! From the protocol's schemas to the model's, each type when it is first used.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use planproof_model::schema::*;
use planproof_model::{Text, Type};
use prost::Message;

use super::NESTINGS;
use crate::proto::{self, Protocol};

/// Reads schemas. It cannot refuse one that it reads late, so it notes the first fault, for the
/// next call to report, and reads on.
#[derive(Clone)]
pub(crate) struct SchemaReader {
    protocol: Protocol,
    fault: Arc<OnceLock<String>>,
}

impl SchemaReader {
    pub(crate) fn new(protocol: Protocol) -> Self {
        Self { protocol, fault: Arc::default() }
    }

    pub(crate) fn fault(&self) -> Option<&String> {
        self.fault.get()
    }

    pub(crate) fn provider(
        &self,
        wire: proto::SchemaResponse,
        identities: Vec<proto::IdentityEntry>,
    ) -> ProviderSchema {
        let identities = identities.into_iter().filter_map(|entry| Some((entry.key, entry.value?))).collect();
        let action = |entry: proto::ActionEntry| proto::SchemaEntry {
            key: entry.key,
            value: entry.value.unwrap_or_default().schema,
        };
        let function = |entry: proto::FunctionEntry| {
            let function = self.function(&entry.key, entry.value.unwrap_or_default());
            (Text::from(entry.key), Arc::new(function))
        };
        let server = wire.server_capabilities.unwrap_or_default();
        let capabilities = Capabilities::default()
            .plan_destroy(server.plan_destroy)
            .move_resource_state(server.move_resource_state)
            .generate_resource_config(server.generate_resource_config);
        let mut schema = ProviderSchema::default()
            .provider(self.schema("the provider block", wire.provider.unwrap_or_default()))
            .provider_meta(wire.provider_meta.map(|meta| self.schema("provider_meta", meta)))
            .resources(self.lazy(wire.resource_schemas, identities))
            .data_sources(self.lazy(wire.data_source_schemas, HashMap::new()))
            .ephemeral_resources(self.lazy(wire.ephemeral_resource_schemas, HashMap::new()))
            .list_resources(self.lazy(wire.list_resource_schemas, HashMap::new()))
            .actions(self.lazy(wire.action_schemas.into_iter().map(action), HashMap::new()))
            .state_stores(self.lazy(wire.state_store_schemas, HashMap::new()))
            .capabilities(capabilities);
        schema.functions.extend(wire.functions.into_iter().map(function));
        schema
    }

    fn lazy(
        &self,
        entries: impl IntoIterator<Item = proto::SchemaEntry>,
        mut identities: HashMap<String, proto::IdentitySchema>,
    ) -> Schemas {
        let mut schemas = Schemas::default();
        for proto::SchemaEntry { key: name, value } in entries {
            let (reader, identity) = (self.clone(), identities.remove(&name));
            schemas.insert_lazy(Text::new(&name), move || {
                let identity = identity.map(|identity| reader.identity(&name, identity));
                Arc::new(reader.schema(&name, reader.message(&name, value)).identity(identity))
            });
        }
        schemas
    }

    fn schema(&self, owner: &str, wire: proto::Schema) -> Schema {
        Schema::from(self.block(owner, wire.block.unwrap_or_default())).version(version(wire.version))
    }

    fn identity(&self, owner: &str, wire: proto::IdentitySchema) -> Identity {
        let mut block = Block::new();
        for wire in wire.identity_attributes {
            let mut attribute = Attribute::new(self.ty(owner, &wire.name, &wire.r#type));
            attribute.required = wire.required_for_import;
            attribute.optional = wire.optional_for_import;
            attribute.description = wire.description.into();
            block.insert(wire.name, attribute);
        }
        Identity::default().version(version(wire.version)).block(block)
    }

    fn block(&self, owner: &str, wire: proto::Block) -> Block {
        let attribute = |bytes| match self.protocol {
            Protocol::V5 => upgrade(self.message(owner, bytes)),
            Protocol::V6 => self.message(owner, bytes),
        };
        let mut block = self.attributes(owner, wire.attributes.into_iter().map(attribute));
        for wire in wire.block_types {
            let nesting = self.nesting(owner, &wire.type_name, wire.nesting);
            let mut nested = Nested::new(nesting, self.block(owner, wire.block.unwrap_or_default()));
            nested.min_items = wire.min_items.try_into().unwrap_or(0);
            nested.max_items = wire.max_items.try_into().unwrap_or(0);
            block.insert(wire.type_name, nested);
        }
        block.description = wire.description.into();
        block.deprecated = wire.deprecated.then(|| wire.deprecation_message.into());
        block
    }

    fn attributes(&self, owner: &str, attributes: impl IntoIterator<Item = proto::Attribute>) -> Block {
        let mut block = Block::new();
        for wire in attributes {
            let mut attribute = match wire.nested_type {
                Some(nested) => Attribute::nested(
                    self.nesting(owner, &wire.name, nested.nesting),
                    self.attributes(owner, nested.attributes),
                ),
                None => Attribute::new(self.ty(owner, &wire.name, &wire.r#type)),
            };
            attribute.required = wire.required;
            attribute.optional = wire.optional;
            attribute.computed = wire.computed;
            attribute.sensitive = wire.sensitive;
            attribute.write_only = wire.write_only;
            attribute.description = wire.description.into();
            attribute.deprecated = wire.deprecated.then(|| wire.deprecation_message.into());
            block.insert(wire.name, attribute);
        }
        block
    }

    fn function(&self, owner: &str, wire: proto::Function) -> Function {
        let parameter = |wire: proto::Parameter| {
            Parameter::default()
                .ty(self.ty(owner, &wire.name, &wire.r#type))
                .name(wire.name)
                .allow_null(wire.allow_null_value)
                .allow_unknown(wire.allow_unknown_values)
                .description(wire.description)
        };
        Function::default()
            .parameters(wire.parameters.into_iter().map(parameter).collect::<Vec<_>>())
            .variadic(wire.variadic_parameter.map(parameter))
            .returns(self.ty(owner, "the result", &wire.r#return.unwrap_or_default().r#type))
            .description(if wire.description.is_empty() { wire.summary } else { wire.description })
            .deprecated(Some(Text::from(wire.deprecation_message)).filter(|message| !message.is_empty()))
    }

    fn ty(&self, owner: &str, name: &str, json: &[u8]) -> Type {
        serde_json::from_slice(json)
            .unwrap_or_else(|error| self.note(format!("In {owner}, {name} has no valid type: {error}."), Type::Dynamic))
    }

    fn nesting(&self, owner: &str, name: &str, number: i32) -> Nesting {
        match NESTINGS.iter().find(|(known, _)| *known == number) {
            Some((_, nesting)) => *nesting,
            None => self.note(format!("In {owner}, {name} has no valid nesting mode."), Nesting::Single),
        }
    }

    fn message<M: Message + Default>(&self, owner: &str, bytes: Bytes) -> M {
        M::decode(bytes)
            .unwrap_or_else(|error| self.note(format!("The schema of {owner} is malformed: {error}."), M::default()))
    }

    fn note<T>(&self, fault: String, stand_in: T) -> T {
        _ = self.fault.set(fault);
        stand_in
    }
}

fn version(wire: i64) -> u64 {
    wire.try_into().unwrap_or(0)
}

fn upgrade(old: proto::Attribute5) -> proto::Attribute {
    proto::Attribute {
        name: old.name,
        r#type: old.r#type,
        nested_type: None,
        description: old.description,
        description_kind: old.description_kind,
        required: old.required,
        optional: old.optional,
        computed: old.computed,
        sensitive: old.sensitive,
        write_only: old.write_only,
        deprecated: old.deprecated,
        deprecation_message: old.deprecation_message,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_resource(reader: &SchemaReader, attribute: &impl Message) -> ProviderSchema {
        let block = proto::Block { attributes: vec![attribute.encode_to_vec().into()], ..Default::default() };
        let value = proto::Schema { version: 0, block: Some(block) }.encode_to_vec().into();
        let resource_schemas = vec![proto::SchemaEntry { key: "thing".into(), value }];
        reader.provider(proto::SchemaResponse { resource_schemas, ..Default::default() }, Vec::new())
    }

    #[test]
    fn version_5_numbers_write_only_differently() {
        let wire = proto::Attribute5 {
            name: "key".into(),
            r#type: r#""bool""#.into(),
            write_only: true,
            ..Default::default()
        };
        let schema = with_resource(&SchemaReader::new(Protocol::V5), &wire);
        let expected = Block::new().with("key", Attribute::new(Type::Bool).write_only());
        assert_eq!(schema.resources.get("thing").unwrap().block, expected);
    }

    #[test]
    fn a_fault_is_noted_when_its_type_is_first_read() {
        let reader = SchemaReader::new(Protocol::V6);
        let wire = proto::Attribute { name: "key".into(), r#type: r#""text""#.into(), ..Default::default() };
        let schema = with_resource(&reader, &wire);
        assert_eq!(reader.fault(), None);
        schema.resources.get("thing");
        assert!(reader.fault().unwrap().starts_with("In thing, key has no valid type"));
    }
}
