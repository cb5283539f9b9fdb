//! Changes that the state is not told of, to test how a provider notices them.

use std::sync::Arc;

use planproof_engine::{LiveState, Object};
use planproof_model::provider::{ApplyRequest, Provider};
use planproof_model::{Diagnostic, Value};

use super::{Run, Stopped};
use crate::harness::calls::unregistered;
use crate::harness::step::Step;
use planproof_model::address::{AbsInstance, ProviderConfig};

impl Run {
    /// The current object at an address, with the provider that it belongs to.
    pub(super) fn stored(&mut self, address: &str) -> Result<(AbsInstance, Arc<ProviderConfig>, Arc<Object>), Stopped> {
        let found = crate::locator::instance(address).ok().and_then(|address| {
            let instance = self.state.lock().instance(&address)?.clone();
            Some((address, instance.provider, instance.current?))
        });
        self.accept(found.ok_or_else(|| no_such_instance(address)))
    }

    pub async fn delete_out_of_band(&mut self, address: &str) -> Result<(), Stopped> {
        let (address, config, object) = self.stored(address)?;
        let provider = self.accept(self.pool.guard(&config).ok_or_else(|| unregistered(&config.source.name)))?;
        self.note(provider.reconfigure().await)?;
        let schemas = self.accept(provider.schema().await)?;
        let type_name = &address.resource.type_name;
        let schema =
            self.accept(schemas.resources.get(type_name).ok_or_else(|| no_such_instance(&address.to_string())))?;
        let ty = schema.block.ty();
        let unreadable = |why| Diagnostic::error("Failed to decode resource from state", format!("{address}: {why}."));
        let identity = object
            .identity
            .as_ref()
            .zip(schema.identity.as_ref())
            .map(|(stored, schema)| stored.decode(schema.block.ty()));
        let request = ApplyRequest::default()
            .type_name(type_name.clone())
            .prior(self.accept(object.attributes.decode(ty).map_err(unreadable))?)
            .identity(self.accept(identity.transpose().map_err(unreadable))?.unwrap_or_default())
            .planned(Value::null(ty.clone()))
            .config(Value::null(ty.clone()))
            .private(object.private.clone());
        let answer = provider.apply(request).await;
        provider.end_phase().await;
        self.note(answer.diagnostics)
    }

    pub async fn apply_out_of_band(&mut self, step: Step) -> Result<(), Stopped> {
        let loaded = self.load(step)?;
        let (plan, report) = self.engine.plan(&loaded.configuration, &self.snapshot(), loaded.options.clone()).await;
        self.absorb(report)?;
        let report = self.engine.apply(&plan.ok_or(Stopped)?, &LiveState::new(self.snapshot())).await;
        self.absorb(report)
    }
}

pub(crate) fn no_such_instance(address: &str) -> Diagnostic {
    Diagnostic::error(
        "No such resource instance",
        format!("There is no managed resource instance in the state with the address {address}."),
    )
}
