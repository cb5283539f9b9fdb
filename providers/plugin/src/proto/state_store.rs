//! State stores, which only version 6 has.

messages! {
    ConfigureStoreRequest {
        1 type_name: string,
        2 config: DynamicValue,
        3 capabilities: StoreCapabilities,
    }
    ConfigureStoreResponse {
        1 diagnostics: [Diagnostic],
        2 capabilities: StoreCapabilities,
    }
    StoreCapabilities {
        1 chunk_size: int64,
    }
    StateRequest {
        1 type_name: string,
        2 state_id: string,
    }
    ReadStateChunk {
        1 bytes: bytes,
        2 total_length: int64,
        3 range: Range,
        4 diagnostics: [Diagnostic],
    }
    /// Only the first chunk has `meta`.
    WriteStateChunk {
        1 meta: StateRequest,
        2 bytes: bytes,
        3 total_length: int64,
        4 range: Range,
    }
    /// Both ends are included.
    Range {
        1 start: int64,
        2 end: int64,
    }
    LockRequest {
        1 type_name: string,
        2 state_id: string,
        3 operation: string,
    }
    LockResponse {
        1 lock_id: string,
        2 diagnostics: [Diagnostic],
    }
    UnlockRequest {
        1 type_name: string,
        2 state_id: string,
        3 lock_id: string,
    }
    StatesRequest {
        1 type_name: string,
    }
    StatesResponse {
        1 state_ids: [string],
        2 diagnostics: [Diagnostic],
    }
}
