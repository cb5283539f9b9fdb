//! Which field of the model is which field of the protocol.

use planproof_model::provider::*;
use planproof_model::{Diagnostics, Value};

use super::{Context, Response, Translate};
use crate::proto;

/// `Model = Message { field = wire_field, ... }`. A value has the type of the block that the call
/// is about, unless `as` names another of the [`Context`]'s.
macro_rules! pairs {
    ($($model:ident = $wire:ident { $($field:ident = $wire_field:ident $(as $ty:ident)?,)* })*) => {$(
        impl Translate<proto::$wire> for $model {
            fn into_wire(self, context: Context<'_>) -> proto::$wire {
                let mut wire = proto::$wire::default();
                $(wire.$wire_field = self.$field.into_wire(context$(.$ty())?);)*
                wire
            }

            fn from_wire(wire: proto::$wire, context: Context<'_>) -> Self {
                let mut model = Self::default();
                $(model.$field = Translate::from_wire(wire.$wire_field, context$(.$ty())?);)*
                model
            }
        }
    )*};
}

/// `Model = Message.field`, for a message that holds nothing else.
macro_rules! wrappers {
    ($($model:ident = $wire:ident.$field:ident;)*) => {$(
        impl Translate<proto::$wire> for $model {
            fn into_wire(self, context: Context<'_>) -> proto::$wire {
                proto::$wire { $field: self.into_wire(context) }
            }

            fn from_wire(wire: proto::$wire, context: Context<'_>) -> Self {
                Translate::from_wire(wire.$field, context)
            }
        }
    )*};
}

macro_rules! responses {
    ($($model:ident),*) => {$(
        impl Response for $model {
            fn diagnostics_mut(&mut self) -> &mut Diagnostics {
                &mut self.diagnostics
            }
        }
    )*};
}

responses!(ValueResponse, ReadResponse, PlanResponse, ApplyResponse, ImportResponse, EphemeralResponse, StoreResponse);

impl Response for Diagnostics {
    fn diagnostics_mut(&mut self) -> &mut Diagnostics {
        self
    }
}

wrappers! {
    Diagnostics = Outcome.diagnostics;
    Diagnostics = ValidateProviderResponse.diagnostics;
    Value = ValidateProviderRequest.config;
}

pairs! {
    ConfigureRequest = ConfigureRequest {
        terraform_version = terraform_version,
        config = config,
        client = client_capabilities,
    }
    ValidateRequest = ConfigRequest {
        type_name = type_name,
        config = config,
        client = client_capabilities,
    }
    ValidateRequest = ValidateListRequest {
        type_name = type_name,
        config = config,
        include_resource = include_resource_object as bool,
        limit = limit as number,
    }

    UpgradeRequest = UpgradeStateRequest {
        type_name = type_name,
        version = version,
        stored = raw_state,
    }
    ValueResponse = UpgradeStateResponse {
        value = upgraded_state,
        diagnostics = diagnostics,
    }
    UpgradeRequest = UpgradeIdentityRequest {
        type_name = type_name,
        version = version,
        stored = raw_identity,
    }
    ValueResponse = UpgradeIdentityResponse {
        value = upgraded_identity,
        diagnostics = diagnostics,
    }
    MoveRequest = MoveRequest {
        source_provider = source_provider_address,
        source_type_name = source_type_name,
        source_version = source_schema_version,
        source_state = source_state,
        source_private = source_private,
        source_identity = source_identity,
        source_identity_version = source_identity_schema_version,
        type_name = target_type_name,
    }
    ReadResponse = MoveResponse {
        state = target_state,
        identity = target_identity,
        private = target_private,
        diagnostics = diagnostics,
    }

    ReadRequest = ReadRequest {
        type_name = type_name,
        state = current_state,
        identity = current_identity,
        private = private,
        provider_meta = provider_meta as provider_meta,
        client = client_capabilities,
    }
    ReadResponse = ReadResponse {
        state = new_state,
        identity = new_identity,
        private = private,
        deferred = deferred,
        diagnostics = diagnostics,
    }
    PlanRequest = PlanRequest {
        type_name = type_name,
        prior = prior_state,
        proposed = proposed_new_state,
        config = config,
        identity = prior_identity,
        private = prior_private,
        provider_meta = provider_meta as provider_meta,
        client = client_capabilities,
    }
    PlanResponse = PlanResponse {
        planned = planned_state,
        requires_replace = requires_replace,
        identity = planned_identity,
        private = planned_private,
        legacy_type_system = legacy_type_system,
        deferred = deferred,
        diagnostics = diagnostics,
    }
    ApplyRequest = ApplyRequest {
        type_name = type_name,
        prior = prior_state,
        planned = planned_state,
        config = config,
        identity = planned_identity,
        private = planned_private,
        provider_meta = provider_meta as provider_meta,
    }
    ApplyResponse = ApplyResponse {
        state = new_state,
        identity = new_identity,
        private = private,
        legacy_type_system = legacy_type_system,
        diagnostics = diagnostics,
    }

    ImportRequest = ImportRequest {
        type_name = type_name,
        id = id,
        identity = identity,
        client = client_capabilities,
    }
    ImportResponse = ImportResponse {
        objects = imported_resources,
        deferred = deferred,
        diagnostics = diagnostics,
    }
    ConfigRequest = GenerateConfigRequest {
        type_name = type_name,
        config = state,
    }
    ValueResponse = GenerateConfigResponse {
        value = config,
        diagnostics = diagnostics,
    }

    ConfigRequest = ReadDataRequest {
        type_name = type_name,
        config = config,
        provider_meta = provider_meta as provider_meta,
        client = client_capabilities,
    }
    ValueResponse = ReadDataResponse {
        value = state,
        deferred = deferred,
        diagnostics = diagnostics,
    }

    ConfigRequest = ConfigRequest {
        type_name = type_name,
        config = config,
        client = client_capabilities,
    }
    EphemeralResponse = OpenResponse {
        value = result,
        private = private,
        renew_at = renew_at,
        deferred = deferred,
        diagnostics = diagnostics,
    }
    EphemeralRequest = LeaseRequest {
        type_name = type_name,
        private = private,
    }
    EphemeralResponse = RenewResponse {
        private = private,
        renew_at = renew_at,
        diagnostics = diagnostics,
    }

    ValidateRequest = ActionRequest {
        type_name = action_type,
        config = config,
    }
    ConfigRequest = ActionRequest {
        type_name = action_type,
        config = config,
        client = client_capabilities,
    }
    ValueResponse = PlanActionResponse {
        deferred = deferred,
        diagnostics = diagnostics,
    }

    ListRequest = ListRequest {
        type_name = type_name,
        config = config,
        include_resource = include_resource_object,
        limit = limit,
    }
    ListResult = ListEvent {
        display_name = display_name,
        identity = identity,
        resource = resource_object,
    }
}

impl Translate<proto::ImportedResource> for ImportedObject {
    fn into_wire(self, context: Context<'_>) -> proto::ImportedResource {
        context.of_resource(&self.type_name.clone(), |context| proto::ImportedResource {
            type_name: self.type_name.into_wire(context),
            state: self.state.into_wire(context),
            identity: self.identity.into_wire(context),
            private: self.private.into_wire(context),
        })
    }

    fn from_wire(wire: proto::ImportedResource, context: Context<'_>) -> Self {
        context.of_resource(&wire.type_name.clone(), |context| {
            let mut object = Self::default().type_name(wire.type_name);
            object.state = Translate::from_wire(wire.state, context);
            object.identity = Translate::from_wire(wire.identity, context);
            object.private = Translate::from_wire(wire.private, context);
            object
        })
    }
}
