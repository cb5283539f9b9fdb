//! How a provider describes itself.

messages! {
    /// Only version 6: version 5 numbers its actions differently.
    MetadataResponse {
        1 server_capabilities: ServerCapabilities,
        2 diagnostics: [Diagnostic],
        3 data_sources: [TypeName],
        4 resources: [TypeName],
        5 functions: [FunctionName],
        6 ephemeral_resources: [TypeName],
        7 list_resources: [TypeName],
        8 state_stores: [TypeName],
        9 actions: [TypeName],
    }
    TypeName {
        1 type_name: string,
    }
    FunctionName {
        1 name: string,
    }
    SchemaResponse {
        1 provider: Schema,
        2 resource_schemas: [SchemaEntry],
        3 data_source_schemas: [SchemaEntry],
        4 diagnostics: [Diagnostic],
        5 provider_meta: Schema,
        6 server_capabilities: ServerCapabilities,
        7 functions: [FunctionEntry],
        8 ephemeral_resource_schemas: [SchemaEntry],
        9 list_resource_schemas: [SchemaEntry],
        10 state_store_schemas: [SchemaEntry],
        11 action_schemas: [ActionEntry],
    }
    SchemaEntry {
        1 key: string,
        2 value: (lazy Schema),
    }
    ActionEntry {
        1 key: string,
        2 value: ActionSchema,
    }
    ActionSchema {
        1 schema: (lazy Schema),
    }
    Schema {
        1 version: int64,
        2 block: Block,
    }
    /// In version 5 the attributes are `Attribute5`.
    Block {
        1 version: int64,
        2 attributes: [(lazy Attribute)],
        3 block_types: [NestedBlock],
        4 description: string,
        5 description_kind: int32,
        6 deprecated: bool,
        7 deprecation_message: string,
    }
    Attribute {
        1 name: string,
        2 r#type: bytes,
        3 description: string,
        4 required: bool,
        5 optional: bool,
        6 computed: bool,
        7 sensitive: bool,
        8 description_kind: int32,
        9 deprecated: bool,
        10 nested_type: NestedType,
        11 write_only: bool,
        12 deprecation_message: string,
    }
    Attribute5 {
        1 name: string,
        2 r#type: bytes,
        3 description: string,
        4 required: bool,
        5 optional: bool,
        6 computed: bool,
        7 sensitive: bool,
        8 description_kind: int32,
        9 deprecated: bool,
        10 write_only: bool,
        11 deprecation_message: string,
    }
    NestedType {
        1 attributes: [Attribute],
        3 nesting: int32,
    }
    NestedBlock {
        1 type_name: string,
        2 block: Block,
        3 nesting: int32,
        4 min_items: int64,
        5 max_items: int64,
    }
    IdentitySchemasResponse {
        1 identity_schemas: [IdentityEntry],
        2 diagnostics: [Diagnostic],
    }
    IdentityEntry {
        1 key: string,
        2 value: IdentitySchema,
    }
    IdentitySchema {
        1 version: int64,
        2 identity_attributes: [IdentityAttribute],
    }
    IdentityAttribute {
        1 name: string,
        2 r#type: bytes,
        3 required_for_import: bool,
        4 optional_for_import: bool,
        5 description: string,
    }
    FunctionsResponse {
        1 functions: [FunctionEntry],
        2 diagnostics: [Diagnostic],
    }
    FunctionEntry {
        1 key: string,
        2 value: Function,
    }
    Function {
        1 parameters: [Parameter],
        2 variadic_parameter: Parameter,
        3 r#return: Return,
        4 summary: string,
        5 description: string,
        6 description_kind: int32,
        7 deprecation_message: string,
    }
    Parameter {
        1 name: string,
        2 r#type: bytes,
        3 allow_null_value: bool,
        4 allow_unknown_values: bool,
        5 description: string,
        6 description_kind: int32,
    }
    Return {
        1 r#type: bytes,
    }
}
