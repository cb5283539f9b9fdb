//! Data sources, ephemeral resources, functions, lists and actions.

messages! {
    ReadDataRequest {
        1 type_name: string,
        2 config: DynamicValue,
        3 provider_meta: DynamicValue,
        4 client_capabilities: ClientCapabilities,
    }
    ReadDataResponse {
        1 state: DynamicValue,
        2 diagnostics: [Diagnostic],
        3 deferred: Deferred,
    }
    OpenResponse {
        1 diagnostics: [Diagnostic],
        2 renew_at: Timestamp,
        3 result: DynamicValue,
        4 private: bytes,
        5 deferred: Deferred,
    }
    LeaseRequest {
        1 type_name: string,
        2 private: bytes,
    }
    RenewResponse {
        1 diagnostics: [Diagnostic],
        2 renew_at: Timestamp,
        3 private: bytes,
    }
    FunctionRequest {
        1 name: string,
        2 arguments: [DynamicValue],
    }
    FunctionResponse {
        1 result: DynamicValue,
        2 error: FunctionError,
    }
    FunctionError {
        1 text: string,
        2 function_argument: (optional int64),
    }
    ValidateListRequest {
        1 type_name: string,
        2 config: DynamicValue,
        3 include_resource_object: DynamicValue,
        4 limit: DynamicValue,
    }
    ListRequest {
        1 type_name: string,
        2 config: DynamicValue,
        3 include_resource_object: bool,
        4 limit: int64,
    }
    ListEvent {
        1 identity: Identity,
        2 display_name: string,
        3 resource_object: DynamicValue,
        4 diagnostic: [Diagnostic],
    }
    ActionRequest {
        1 action_type: string,
        2 config: DynamicValue,
        3 client_capabilities: ClientCapabilities,
    }
    PlanActionResponse {
        1 diagnostics: [Diagnostic],
        2 deferred: Deferred,
    }
    ActionEvent {
        1 progress: Progress,
        2 completed: Outcome,
    }
    Progress {
        1 message: string,
    }
}
