//! For the providers that wrap another.

/// Implements calls by passing them to `self.inner`: those given, the `lookups`, or else all that no wrapper here
/// looks at.
macro_rules! pass_on {
    () => {
        pass_on! {
            schema() -> Result<Arc<planproof_model::schema::ProviderSchema>, Diagnostics>;
            validate_provider(config: Value) -> Diagnostics;
            upgrade_identity(request: UpgradeRequest) -> ValueResponse;
            move_state(request: MoveRequest) -> ReadResponse;
            generate_config(request: ConfigRequest) -> ValueResponse;
            open_ephemeral(request: ConfigRequest) -> EphemeralResponse;
            renew_ephemeral(request: EphemeralRequest) -> EphemeralResponse;
            close_ephemeral(request: EphemeralRequest) -> Diagnostics;
            call_function(request: FunctionRequest) -> Result<Value, FunctionError>;
            plan_action(request: ConfigRequest) -> ValueResponse;
            invoke_action(request: ConfigRequest, progress: &mut (dyn FnMut(String) + Send)) -> Diagnostics;
            list(request: ListRequest, found: &mut (dyn FnMut(ListResult) -> std::ops::ControlFlow<()> + Send)) -> Diagnostics;
            state_store(request: StoreRequest) -> StoreResponse;
            stop() -> ();
            end_phase() -> ();
        }
    };
    (lookups) => {
        pass_on! {
            read(request: ReadRequest) -> ReadResponse;
            plan(request: PlanRequest) -> PlanResponse;
            import(request: ImportRequest) -> ImportResponse;
            read_data(request: ConfigRequest) -> ValueResponse;
        }
    };
    ($($call:ident($($argument:ident: $ty:ty),*) -> $answer:ty;)+) => {$(
        async fn $call(&self, $($argument: $ty),*) -> $answer {
            self.inner.$call($($argument),*).await
        }
    )+};
}

pub(super) use pass_on;
