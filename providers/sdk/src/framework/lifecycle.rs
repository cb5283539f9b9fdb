//! Reading, planning, applying and importing a managed resource.

use planproof_model::provider::*;
use planproof_model::{Value, sorted};

use super::{Definition, Framework};
use crate::plan::draft::{Configured, Pass};
use crate::private::{JUST_IMPORTED, Private};
use crate::{Context, Error, Object, ResourceImport, ResourcePlan};

impl Framework {
    pub(super) async fn read_resource(&self, request: ReadRequest) -> ReadResponse {
        let mut cx = self.resource_context(request.client, &request.private, &request.identity, request.provider_meta);
        let mut state = request.state;
        let read = async {
            let (resource, client) = (self.registry.resource(&request.type_name)?, self.client()?);
            let before = if cx.private.remove(JUST_IMPORTED) { Value::default() } else { request.identity };
            let new = (resource.calls.read)(&state, &*client, &mut cx).await?;
            state = resource.definition.take_result(&state, &new, &mut cx);
            if state.is_null() { Ok(()) } else { resource.definition.check_identity("Read", &before, &cx.identity) }
        };
        let result = read.await;
        cx.settle(result, format_args!("Error reading {}", request.type_name));
        let response = ReadResponse::default().state(state).identity(cx.identity).private(cx.private.encode());
        response.deferred(cx.deferred).diagnostics(cx.diagnostics)
    }

    pub(super) async fn plan_resource(&self, request: PlanRequest) -> PlanResponse {
        let mut cx = self.resource_context(request.client, &request.private, &request.identity, request.provider_meta);
        cx.config = Object(unrefined(&request.config));
        let (prior, planned) = (Object(request.prior), Object(unrefined(&request.proposed)));
        let mut plan = ResourcePlan { config: cx.config.clone(), prior, planned, requires_replace: Vec::new() };
        let planning = async {
            let resource = self.registry.resource(&request.type_name)?;
            let definition = resource.definition;
            let client = self.client_if_any().inspect_err(|_| plan.planned.0 = definition.storable(&plan.planned.0))?;
            if !plan.is_destroy() {
                plan.apply_schema(definition, &mut cx)?;
            }
            (resource.calls.modify_plan)(&mut plan, client.as_deref(), &mut cx).await?;
            if plan.is_create() {
                Ok(())
            } else {
                definition.check_identity_kept("planning", &request.identity, &cx.identity)
            }
        };
        let result = planning.await;
        cx.settle(result, format_args!("Error planning {}", request.type_name));
        sorted::sort_by_key(&mut plan.requires_replace, ToString::to_string);
        plan.requires_replace.dedup();
        let response = PlanResponse::default().planned(plan.planned.0).requires_replace(plan.requires_replace);
        response.identity(cx.identity).private(cx.private.encode()).deferred(cx.deferred).diagnostics(cx.diagnostics)
    }

    pub(super) async fn apply_resource(&self, request: ApplyRequest) -> ApplyResponse {
        let ApplyRequest { type_name, prior, planned, config, identity, private, provider_meta, .. } = request;
        // As in the Framework, a new object starts without the private state of its plan.
        let private = if prior.is_null() { &[][..] } else { &private };
        let mut cx = self.resource_context(ClientCapabilities::default(), private, &identity, provider_meta);
        cx.config = Object(config);
        let mut state = prior.clone();
        let applying = async {
            let (resource, client) = (self.registry.resource(&type_name)?, self.client()?);
            let (definition, calls) = (resource.definition, &resource.calls);
            let full = definition.with_write_only(&planned, &cx.config.0);
            let new = match (prior.is_null(), planned.is_null()) {
                (_, true) => (calls.delete)(&prior, &*client, &mut cx).await.map(|()| definition.null()),
                (true, _) => (calls.create)(&full, &*client, &mut cx).await,
                _ => (calls.update)([&full, &prior], &*client, &mut cx).await,
            };
            let failed = new.is_err() || cx.diagnostics.has_errors();
            let saved = cx.saved.take();
            if let Some(kept) = new.as_ref().ok().filter(|new| !(failed && new.is_null())).or(saved.as_ref()) {
                // As in the Framework, semantic equality does not run after a failure.
                state = definition.take_result(if failed { kept } else { &planned }, kept, &mut cx);
            }
            match new? {
                _ if failed => Ok(()),
                _ if state.is_null() => {
                    (cx.identity, cx.private) = Default::default();
                    Ok(())
                }
                _ if prior.is_null() => definition.check_identity("Create", &Value::default(), &cx.identity),
                _ => definition.check_identity("Update", &identity, &cx.identity),
            }
        };
        let result = applying.await;
        let doing = if prior.is_null() {
            "creating"
        } else if planned.is_null() {
            "deleting"
        } else {
            "updating"
        };
        cx.settle(result, format_args!("Error {doing} {type_name}"));
        ApplyResponse::default()
            .state(state)
            .identity(cx.identity)
            .private(cx.private.encode())
            .diagnostics(cx.diagnostics)
    }

    pub(super) async fn import_resource(&self, request: ImportRequest) -> ImportResponse {
        let mut cx = self.resource_context(request.client, &[], &request.identity, Value::default());
        let mut state = Value::default();
        let importing = async {
            let resource = self.registry.resource(&request.type_name)?;
            let definition = resource.definition;
            state = Value::unknown(definition.ty().clone());
            let empty = definition.published.block.empty_value();
            let mut import = ResourceImport {
                id: request.id,
                identity: request.identity,
                resource: definition,
                state: Object(empty.clone()),
            };
            (resource.calls.import)(&mut import, &*self.client()?, &mut cx).await?;
            state = definition.storable(&import.state.0);
            if import.identity.is_null() && state == empty {
                return Err(Error::provider_bug(
                    "Missing Resource Import State",
                    "The resource's `import` set nothing.",
                ));
            }
            cx.private.set(JUST_IMPORTED, &true)
        };
        let result = importing.await;
        cx.settle(result, format_args!("Error importing {}", request.type_name));
        let object = ImportedObject::default().type_name(request.type_name).state(state);
        let object = object.identity(cx.identity).private(cx.private.encode());
        let objects = if cx.diagnostics.has_errors() { Vec::new() } else { vec![object] };
        ImportResponse::default().objects(objects).deferred(cx.deferred).diagnostics(cx.diagnostics)
    }

    fn resource_context(
        &self,
        client: ClientCapabilities,
        private: &[u8],
        identity: &Value,
        provider_meta: Value,
    ) -> Context {
        Context { private: Private::decode(private), identity: identity.clone(), provider_meta, ..self.context(client) }
    }
}

impl Definition {
    /// The state to store for what the resource returned, whose identity goes in the context.
    fn take_result(&self, expected: &Value, returned: &Value, cx: &mut Context) -> Value {
        let state = self.keep_equivalent(expected, self.storable(returned));
        cx.identity = self.identity_of(&state, std::mem::take(&mut cx.identity));
        state
    }

    /// The plan with the configured write-only values, which Terraform leaves out of it.
    fn with_write_only(&self, planned: &Value, config: &Value) -> Value {
        if !self.published.block.has_write_only() {
            return planned.clone();
        }
        self.finished(&WRITE_ONLY.run(&self.schema, planned, Configured::As(config)))
    }
}

const WRITE_ONLY: Pass = Pass {
    concerns: |attribute| attribute.write_only,
    value: |_, config| match config {
        Configured::As(value) if !value.is_null() => Some(value.clone()),
        _ => None,
    },
};

/// The Framework forgets what Terraform already knows about an unknown value.
fn unrefined(value: &Value) -> Value {
    if value.is_wholly_known() {
        value.clone()
    } else if value.is_unknown() {
        Value::unknown(value.ty().clone())
    } else {
        value.map_children(|_, part| unrefined(part))
    }
}
