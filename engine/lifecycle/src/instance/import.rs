//! Brings an existing object under management.

use planproof_model::address::AbsInstance;
use planproof_model::contract::check_write_only;
use planproof_model::provider::{Deferred, ImportRequest, ImportResponse, ImportedObject};
use planproof_model::{GoQuoted, Value};

use super::{Remote, Subject};
use crate::explain::{IMPORTING, Stage};
use crate::graph::NodeId;
use crate::tasks::Outcome;

impl Subject<'_> {
    /// For an `import` block. `target` is an id or an identity.
    pub(super) async fn import(&self, target: &Value) -> Outcome<(Option<Remote>, Option<Deferred>)> {
        if !target.is_wholly_known() {
            return Ok((None, Some(Deferred::ResourceConfigUnknown)));
        }
        let mut response = self.find(target).await?;
        if response.deferred.is_some() {
            return Ok((None, response.deferred));
        }
        let attempt = match target.as_str() {
            Some(id) => format!("While attempting to import with ID {id}, the provider"),
            None => format!("While attempting to import with Identity {}, the provider", listed(target)),
        };
        // The missing spaces are Terraform's.
        let refuse = |summary: &str, returned: &str| self.fail(summary, format!("{attempt}{returned}"));
        let object = response.objects.pop();
        let object = object.ok_or_else(|| refuse("Import returned no resources", "returned no instance states."))?;
        if !response.objects.is_empty() {
            let returned = " returned multiple resource instance states. This is not currently supported.";
            return Err(refuse("Multiple import states not supported", returned));
        }
        if target.as_str().is_none() && object.identity.is_null() {
            return Err(self.fail(&format!("import of {} didn't return an identity", self.address), ""));
        }
        if target.as_str().is_some() && object.state.is_null() {
            return Err(refuse("Import returned null resource", "returned an instance with no state."));
        }
        let mut leaks = self.explain(Stage::Import, "import", check_write_only(&self.schema.block, &object.state), &[]);
        leaks.iter_mut().for_each(|error| error.detail = error.detail.replacen(IMPORTING, &attempt, 1));
        self.walk.say(leaks)?;
        let (current, deferred) = self.read_imported(object).await?;
        Ok((Some(current), deferred))
    }

    /// For the import command, which takes every object that the provider returns.
    pub async fn import_into_state(&self, node: NodeId, id: &str) -> Outcome {
        let objects = self.find(&id.into()).await?.objects;
        let mut addresses: Vec<AbsInstance> = Vec::new();
        for (position, object) in objects.iter().enumerate() {
            let mut address = self.address.clone();
            if !object.type_name.is_empty() {
                address.resource.type_name = object.type_name.clone();
            }
            let earlier = addresses[..position].iter().filter(|it| it.resource.type_name == address.resource.type_name);
            if let count @ 1.. = earlier.count() {
                address.resource.name = format!("{}-{count}", address.resource.name).into();
            }
            if self.walk.store.state.lock().instances.contains_key(&address) {
                let detail = format!(
                    "Terraform is already managing a remote object for {address}. To import to this address you must \
                     first remove the existing object from the state."
                );
                return Err(self.fail("Resource already managed by Terraform", detail));
            }
            addresses.push(address);
        }
        for (address, object) in addresses.iter().zip(objects) {
            Subject::stored(self.walk, address, &self.connection.address)?.read_imported(object).await?;
        }
        self.walk.store.forget_whole(self.site.frame, node);
        Ok(())
    }

    async fn find(&self, target: &Value) -> Outcome<ImportResponse> {
        let request =
            ImportRequest::default().type_name(self.address.resource.type_name.clone()).client(self.walk.client());
        let request = match target.as_str() {
            Some(id) => request.id(id),
            None => request.identity(target.clone()),
        };
        let mut response = match &self.walk.engine.overrides {
            Some(overrides) => {
                overrides.import(self.address, &self.schema.block, &self.config().await?.unmarked_deep())
            }
            None => None,
        };
        if response.is_none() {
            response = Some(self.provider.import(request).await);
        }
        let mut response = response.unwrap_or_default();
        self.hear_of(std::mem::take(&mut response.diagnostics), true)?;
        self.deferral(response.deferred)?;
        Ok(response)
    }

    async fn read_imported(&self, object: ImportedObject) -> Outcome<(Remote, Option<Deferred>)> {
        let value = self.accept(Stage::Import, "import", object.state)?;
        let stub = Remote { value, identity: object.identity, private: object.private, ..Remote::default() };
        let (current, deferred) = self.refresh(&stub).await?;
        if deferred.is_some() {
            return Ok((current, deferred));
        }
        if current.value.is_null() {
            let detail = format!(
                "While attempting to import an existing object to {}, the provider detected that no object exists \
                 with the given id. Only pre-existing objects can be imported; check that the id is correct and that \
                 it is associated with the provider's configured region or endpoint, or use \"terraform apply\" to \
                 create a new remote object for this resource.",
                GoQuoted(&self.address.to_string())
            );
            return Err(self.fail("Cannot import non-existent remote object", detail));
        }
        self.store(None, Some(&current));
        Ok((current, None))
    }
}

/// An identity as Terraform's messages write it: `id=a,region=b`.
fn listed(identity: &Value) -> String {
    let entries = identity.entries().unwrap_or_default().iter();
    let entries = entries.map(|(name, part)| format!("{name}={}", part.as_str().map_or(part.to_string(), Into::into)));
    entries.collect::<Vec<_>>().join(",")
}
