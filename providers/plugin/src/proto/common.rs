//! What many calls share, and the calls on the provider as a whole.

messages! {
    Empty {}
    /// The answer of every call that has nothing to give but diagnostics.
    Outcome {
        1 diagnostics: [Diagnostic],
    }
    /// The request of every call that takes one configured block.
    ConfigRequest {
        1 type_name: string,
        2 config: DynamicValue,
        3 client_capabilities: ClientCapabilities,
    }
    DynamicValue {
        1 msgpack: bytes,
        2 json: bytes,
    }
    Identity {
        1 identity_data: DynamicValue,
    }
    RawState {
        1 json: bytes,
        2 flatmap: [FlatmapEntry],
    }
    FlatmapEntry {
        1 key: string,
        2 value: string,
    }
    Diagnostic {
        1 severity: int32,
        2 summary: string,
        3 detail: string,
        4 attribute: AttributePath,
    }
    AttributePath {
        1 steps: [Step],
    }
    Step {
        1 attribute_name: (optional string),
        2 element_key_string: (optional string),
        3 element_key_int: (optional int64),
    }
    Deferred {
        1 reason: int32,
    }
    Timestamp {
        1 seconds: int64,
        2 nanos: int32,
    }
    ClientCapabilities {
        1 deferral_allowed: bool,
        2 write_only_attributes_allowed: bool,
    }
    ServerCapabilities {
        1 plan_destroy: bool,
        2 get_provider_schema_optional: bool,
        3 move_resource_state: bool,
        4 generate_resource_config: bool,
    }
    ValidateProviderRequest {
        1 config: DynamicValue,
    }
    ValidateProviderResponse {
        2 diagnostics: [Diagnostic],
    }
    ConfigureRequest {
        1 terraform_version: string,
        2 config: DynamicValue,
        3 client_capabilities: ClientCapabilities,
    }
    StopResponse {
        1 error: string,
    }
}
