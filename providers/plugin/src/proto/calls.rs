//! The calls of the provider service.

calls! {
    GetMetadata(Empty) -> MetadataResponse;
    GetProviderSchema or GetSchema(Empty) -> SchemaResponse;
    GetResourceIdentitySchemas(Empty) -> IdentitySchemasResponse;
    GetFunctions(Empty) -> FunctionsResponse;

    ValidateProviderConfig or PrepareProviderConfig(ValidateProviderRequest) -> ValidateProviderResponse;
    ConfigureProvider or Configure(ConfigureRequest) -> Outcome;
    StopProvider or Stop(Empty) -> StopResponse;

    ValidateResourceConfig or ValidateResourceTypeConfig(ConfigRequest) -> Outcome;
    UpgradeResourceState(UpgradeStateRequest) -> UpgradeStateResponse;
    UpgradeResourceIdentity(UpgradeIdentityRequest) -> UpgradeIdentityResponse;
    ReadResource(ReadRequest) -> ReadResponse;
    PlanResourceChange(PlanRequest) -> PlanResponse;
    ApplyResourceChange(ApplyRequest) -> ApplyResponse;
    ImportResourceState(ImportRequest) -> ImportResponse;
    MoveResourceState(MoveRequest) -> MoveResponse;
    GenerateResourceConfig(GenerateConfigRequest) -> GenerateConfigResponse;

    ValidateDataResourceConfig or ValidateDataSourceConfig(ConfigRequest) -> Outcome;
    ReadDataSource(ReadDataRequest) -> ReadDataResponse;

    ValidateEphemeralResourceConfig(ConfigRequest) -> Outcome;
    OpenEphemeralResource(ConfigRequest) -> OpenResponse;
    RenewEphemeralResource(LeaseRequest) -> RenewResponse;
    CloseEphemeralResource(LeaseRequest) -> Outcome;

    CallFunction(FunctionRequest) -> FunctionResponse;

    ValidateListResourceConfig(ValidateListRequest) -> Outcome;
    ListResource(ListRequest) -> ListEvent;

    ValidateActionConfig(ActionRequest) -> Outcome;
    PlanAction(ActionRequest) -> PlanActionResponse;
    InvokeAction(ActionRequest) -> ActionEvent;

    // Version 5 has no state stores.
    ValidateStateStoreConfig(ConfigRequest) -> Outcome;
    ConfigureStateStore(ConfigureStoreRequest) -> ConfigureStoreResponse;
    ReadStateBytes(StateRequest) -> ReadStateChunk;
    WriteStateBytes(WriteStateChunk) -> Outcome;
    LockState(LockRequest) -> LockResponse;
    UnlockState(UnlockRequest) -> Outcome;
    GetStates(StatesRequest) -> StatesResponse;
    DeleteState(StateRequest) -> Outcome;
}
