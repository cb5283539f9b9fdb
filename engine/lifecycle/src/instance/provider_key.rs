//! Which instance of a `provider` block with `for_each` serves an object.

use std::sync::Arc;

use planproof_lang::config::ProviderKey;
use planproof_model::address::{AbsInstance, ModuleInstance, ProviderConfig};
use planproof_model::convert::convert;
use planproof_model::{Diagnostic, Text, Type, Value};

use crate::context::Walk;
use crate::graph::{Block, Kind};
use crate::tasks::Outcome;
use crate::values::Site;

impl Walk<'_> {
    /// The provider of an instance that has a block. Without a `site` it is no longer declared, and its key may be the
    /// stored one.
    pub(crate) async fn provider_of(
        &self,
        address: &AbsInstance,
        block: &Block,
        site: Option<&Site>,
    ) -> Outcome<Arc<ProviderConfig>> {
        let Some(ProviderKey { expr, passed_to, .. }) = &block.provider_key else { return Ok(block.provider.clone()) };
        let site = passed_to.as_ref().map_or(site.cloned(), |module| {
            let called: ModuleInstance = address.module.iter().take(module.len()).cloned().collect();
            self.store.frame_at(&called).map(|frame| self.store.frame(frame).caller.clone())
        });
        let Some(site) = site else {
            let stored = self.store.state.lock().instance(address).map(|instance| instance.provider.clone());
            return Ok(stored.unwrap_or_else(|| block.provider.clone()));
        };
        let value = Box::pin(self.value(&site, expr)).await?;
        let key = key(&value, address).map_err(|why| Diagnostic::error("Invalid provider instance key", why));
        Ok(Arc::new(block.provider.instance(&self.take(key.map_err(|error| error.at(expr.span())))?)))
    }

    /// Fails unless the configuration still has this very instance of the provider.
    pub(super) fn require_provider(
        &self,
        address: &AbsInstance,
        block: Option<&Block>,
        provider: &ProviderConfig,
    ) -> Outcome {
        if provider.alias.is_none() && block.is_none_or(|block| block.provider_key.is_none()) {
            return Ok(());
        }
        let declaring = provider.block();
        if let Some(block) = block.filter(|block| block.provider_key.is_some() && *block.provider != declaring) {
            let detail = format!(
                "Provider from configuration {} does not match provider from state {declaring} for resource {address}",
                block.provider
            );
            return Err(self.fail(Diagnostic::error("Unable to use fallback provider from state", detail)));
        }
        let repeats = self.graph.providers.get(&declaring).is_some_and(|node| {
            matches!(&self.graph.nodes[*node].kind, Kind::Provider(it) if it.block.as_ref().is_some_and(|it| it.for_each.is_some()))
        });
        let why = match declaring == *provider {
            true if repeats => format!(
                "This suggests that you've added for_each to this provider configuration while there are existing \
                 instances of {} that need to be destroyed by the original single-instance provider configuration.\n\nTo \
                 proceed, return to your previous single-instance configuration for {provider} and ensure that {address} \
                 has been destroyed or forgotten before using for_each with this provider, or change the resource \
                 configuration to still declare an instance with the key {}.",
                address.containing(),
                address.key
            ),
            false if self.store.connections.get(provider).is_none() => format!(
                "This occurs when an element is removed from the provider configuration's for_each collection while \
                 objects created by that the associated provider instance still exist in the state. Re-add the for_each \
                 element to destroy {address}, after which you can remove the provider configuration again.\n\nThis is \
                 commonly caused by using the same for_each collection both for a resource (or its containing module) \
                 and its associated provider configuration. To successfully remove an instance of a resource it must be \
                 possible to remove the corresponding element from the resource's for_each collection while retaining \
                 the corresponding element in the provider's for_each collection."
            ),
            _ => return Ok(()),
        };
        let detail = format!(
            "To work with {address} its original provider instance at {provider} is required, but it has been removed. {why}"
        );
        Err(self.fail(Diagnostic::error("Provider instance not present", detail).with_address(address)))
    }
}

fn key(value: &Value, user: &AbsInstance) -> Result<Text, String> {
    let marks = value.marks();
    let fault = match convert(value, &Type::String) {
        _ if marks.is_sensitive() => "be derived from a sensitive value",
        _ if marks.is_ephemeral() => "be derived from an ephemeral value",
        _ if value.is_null() => "be null",
        _ if value.is_unknown() => {
            return Err(format!(
                "The provider instance key for {user} depends on values that cannot be determined until apply, and so \
                 OpenTofu cannot select a provider instance to create a plan for this resource instance."
            ));
        }
        Ok(text) => return Ok(text.as_str().unwrap_or_default().into()),
        Err(why) => return Err(format!("The given instance key is unsuitable: {why}.")),
    };
    Err(format!("A provider instance key must not {fault}."))
}
