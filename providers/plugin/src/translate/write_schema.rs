//! From the model's schemas to those of protocol 6.

use bytes::Bytes;
use planproof_model::schema::*;
use planproof_model::{Text, Type};
use prost::Message;

use super::NESTINGS;
use crate::proto;

pub(crate) fn provider(all: &ProviderSchema) -> proto::SchemaResponse {
    let action = |entry: proto::SchemaEntry| proto::ActionEntry {
        key: entry.key,
        value: Some(proto::ActionSchema { schema: entry.value }),
    };
    proto::SchemaResponse {
        provider: Some(schema(&all.provider)),
        provider_meta: all.provider_meta.as_ref().map(schema),
        resource_schemas: entries(&all.resources),
        data_source_schemas: entries(&all.data_sources),
        ephemeral_resource_schemas: entries(&all.ephemeral_resources),
        list_resource_schemas: entries(&all.list_resources),
        state_store_schemas: entries(&all.state_stores),
        action_schemas: entries(&all.actions).into_iter().map(action).collect(),
        functions: functions(all).functions,
        server_capabilities: Some(capabilities(all.capabilities)),
        diagnostics: super::encode_diagnostics(all.warnings.clone()),
    }
}

pub(crate) fn metadata(all: &ProviderSchema) -> proto::MetadataResponse {
    let names =
        |schemas: &Schemas| schemas.names().map(|name| proto::TypeName { type_name: name.to_string() }).collect();
    proto::MetadataResponse {
        resources: names(&all.resources),
        data_sources: names(&all.data_sources),
        ephemeral_resources: names(&all.ephemeral_resources),
        list_resources: names(&all.list_resources),
        state_stores: names(&all.state_stores),
        actions: names(&all.actions),
        functions: all.functions.keys().map(|name| proto::FunctionName { name: name.to_string() }).collect(),
        server_capabilities: Some(capabilities(all.capabilities)),
        diagnostics: Vec::new(),
    }
}

pub(crate) fn identities(all: &ProviderSchema) -> proto::IdentitySchemasResponse {
    let identity_schemas = all.resources.iter().filter_map(|(name, schema)| {
        Some(proto::IdentityEntry { key: name.to_string(), value: Some(identity(schema.identity.as_ref()?)) })
    });
    proto::IdentitySchemasResponse { identity_schemas: identity_schemas.collect(), diagnostics: Vec::new() }
}

pub(crate) fn functions(all: &ProviderSchema) -> proto::FunctionsResponse {
    let functions = all
        .functions
        .iter()
        .map(|(name, signature)| proto::FunctionEntry { key: name.to_string(), value: Some(function(signature)) });
    proto::FunctionsResponse { functions: functions.collect(), diagnostics: Vec::new() }
}

fn capabilities(wanted: Capabilities) -> proto::ServerCapabilities {
    proto::ServerCapabilities {
        plan_destroy: wanted.plan_destroy,
        move_resource_state: wanted.move_resource_state,
        generate_resource_config: wanted.generate_resource_config,
        get_provider_schema_optional: true,
    }
}

fn entries(schemas: &Schemas) -> Vec<proto::SchemaEntry> {
    schemas
        .iter()
        .map(|(name, one)| proto::SchemaEntry { key: name.to_string(), value: schema(one).encode_to_vec().into() })
        .collect()
}

fn schema(schema: &Schema) -> proto::Schema {
    proto::Schema { version: schema.version.cast_signed(), block: Some(block(&schema.block)) }
}

fn block(block: &Block) -> proto::Block {
    let block_types = block.members().iter().filter_map(|(name, member)| match member {
        Member::Block(nested) => Some(nested_block(name, nested)),
        Member::Attribute(_) => None,
    });
    proto::Block {
        attributes: block.attributes().map(|member| attribute(member).encode_to_vec().into()).collect(),
        block_types: block_types.collect(),
        description: block.description.to_string(),
        deprecated: block.deprecated.is_some(),
        deprecation_message: or_empty(block.deprecated.as_ref()),
        ..Default::default()
    }
}

fn nested_block(name: &str, nested: &Nested) -> proto::NestedBlock {
    proto::NestedBlock {
        type_name: name.to_owned(),
        block: Some(block(&nested.block)),
        nesting: nesting(nested.nesting),
        min_items: nested.min_items as i64,
        max_items: nested.max_items as i64,
    }
}

fn attribute((name, model): (&Text, &Attribute)) -> proto::Attribute {
    let nested_type = model.nested.as_ref().map(|nested| proto::NestedType {
        attributes: nested.block.attributes().map(attribute).collect(),
        nesting: nesting(nested.nesting),
    });
    proto::Attribute {
        name: name.to_string(),
        r#type: if nested_type.is_some() { Bytes::new() } else { ty(&model.ty) },
        nested_type,
        description: model.description.to_string(),
        required: model.required,
        optional: model.optional,
        computed: model.computed,
        sensitive: model.sensitive,
        write_only: model.write_only,
        deprecated: model.deprecated.is_some(),
        deprecation_message: or_empty(model.deprecated.as_ref()),
        ..Default::default()
    }
}

fn identity(identity: &Identity) -> proto::IdentitySchema {
    let attributes = identity.block.attributes().map(|(name, attribute)| proto::IdentityAttribute {
        name: name.to_string(),
        r#type: ty(&attribute.ty),
        required_for_import: attribute.required,
        optional_for_import: attribute.optional,
        description: attribute.description.to_string(),
    });
    proto::IdentitySchema { version: identity.version.cast_signed(), identity_attributes: attributes.collect() }
}

fn function(function: &Function) -> proto::Function {
    let parameter = |parameter: &Parameter| proto::Parameter {
        name: parameter.name.to_string(),
        r#type: ty(&parameter.ty),
        allow_null_value: parameter.allow_null,
        allow_unknown_values: parameter.allow_unknown,
        description: parameter.description.to_string(),
        ..Default::default()
    };
    proto::Function {
        parameters: function.parameters.iter().map(parameter).collect(),
        variadic_parameter: function.variadic.as_ref().map(parameter),
        r#return: Some(proto::Return { r#type: ty(&function.returns) }),
        description: function.description.to_string(),
        deprecation_message: or_empty(function.deprecated.as_ref()),
        ..Default::default()
    }
}

fn nesting(nesting: Nesting) -> i32 {
    NESTINGS.iter().find(|(_, known)| *known == nesting).map_or(0, |(number, _)| *number)
}

fn ty(ty: &Type) -> Bytes {
    serde_json::to_vec(ty).expect("every type has a JSON form").into()
}

fn or_empty(text: Option<&Text>) -> String {
    text.map(Text::to_string).unwrap_or_default()
}
