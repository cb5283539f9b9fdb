//! The life of a managed resource.

messages! {
    UpgradeStateRequest {
        1 type_name: string,
        2 version: int64,
        3 raw_state: RawState,
    }
    UpgradeStateResponse {
        1 upgraded_state: DynamicValue,
        2 diagnostics: [Diagnostic],
    }
    UpgradeIdentityRequest {
        1 type_name: string,
        2 version: int64,
        3 raw_identity: RawState,
    }
    UpgradeIdentityResponse {
        1 upgraded_identity: Identity,
        2 diagnostics: [Diagnostic],
    }
    ReadRequest {
        1 type_name: string,
        2 current_state: DynamicValue,
        3 private: bytes,
        4 provider_meta: DynamicValue,
        5 client_capabilities: ClientCapabilities,
        6 current_identity: Identity,
    }
    ReadResponse {
        1 new_state: DynamicValue,
        2 diagnostics: [Diagnostic],
        3 private: bytes,
        4 deferred: Deferred,
        5 new_identity: Identity,
    }
    PlanRequest {
        1 type_name: string,
        2 prior_state: DynamicValue,
        3 proposed_new_state: DynamicValue,
        4 config: DynamicValue,
        5 prior_private: bytes,
        6 provider_meta: DynamicValue,
        7 client_capabilities: ClientCapabilities,
        8 prior_identity: Identity,
    }
    PlanResponse {
        1 planned_state: DynamicValue,
        2 requires_replace: [AttributePath],
        3 planned_private: bytes,
        4 diagnostics: [Diagnostic],
        5 legacy_type_system: bool,
        6 deferred: Deferred,
        7 planned_identity: Identity,
    }
    ApplyRequest {
        1 type_name: string,
        2 prior_state: DynamicValue,
        3 planned_state: DynamicValue,
        4 config: DynamicValue,
        5 planned_private: bytes,
        6 provider_meta: DynamicValue,
        7 planned_identity: Identity,
    }
    ApplyResponse {
        1 new_state: DynamicValue,
        2 private: bytes,
        3 diagnostics: [Diagnostic],
        4 legacy_type_system: bool,
        5 new_identity: Identity,
    }
    ImportRequest {
        1 type_name: string,
        2 id: string,
        3 client_capabilities: ClientCapabilities,
        4 identity: Identity,
    }
    ImportResponse {
        1 imported_resources: [ImportedResource],
        2 diagnostics: [Diagnostic],
        3 deferred: Deferred,
    }
    ImportedResource {
        1 type_name: string,
        2 state: DynamicValue,
        3 private: bytes,
        4 identity: Identity,
    }
    MoveRequest {
        1 source_provider_address: string,
        2 source_type_name: string,
        3 source_schema_version: int64,
        4 source_state: RawState,
        5 target_type_name: string,
        6 source_private: bytes,
        7 source_identity: RawState,
        8 source_identity_schema_version: int64,
    }
    MoveResponse {
        1 target_state: DynamicValue,
        2 diagnostics: [Diagnostic],
        3 target_private: bytes,
        4 target_identity: Identity,
    }
    GenerateConfigRequest {
        1 type_name: string,
        2 state: DynamicValue,
    }
    GenerateConfigResponse {
        1 config: DynamicValue,
        2 diagnostics: [Diagnostic],
    }
}
