//! A stored object's way into a walk (upgrade, refresh) and back into the state.

use std::sync::Arc;

use planproof_model::contract::{check_known, normalize_legacy};
use planproof_model::provider::{Deferred, RawState, ReadRequest, UpgradeRequest};
use planproof_model::schema::Schema;
use planproof_model::{Marks, Step, Text, Type, Value};

use super::Subject;
use crate::engine::{Progress, Work};
use crate::explain::Stage;
use crate::state::{Dependencies, Object, Unused};
use crate::tasks::Outcome;
use crate::values::Phase;

/// An object in the current schema.
#[derive(Clone, Default)]
pub(crate) struct Remote {
    /// Sensitive parts are marked.
    pub value: Value,
    pub identity: Value,
    pub private: Vec<u8>,
    pub tainted: bool,
    pub create_before_destroy: bool,
    pub dependencies: Dependencies,
    pub unused: Unused,
}

impl Remote {
    /// A new value for a stored object, with all else about it kept.
    pub fn succeeding(stored: &Object, value: Value, identity: Value) -> Self {
        let Object { private, tainted, create_before_destroy, dependencies, unused, .. } = stored.clone();
        Self { value, identity, private, tainted, create_before_destroy, dependencies, unused }
    }

    pub fn to_object(&self, schema: &Schema) -> Arc<Object> {
        let identity = schema.identity.as_ref();
        let kept = identity.filter(|_| !self.identity.is_null() && self.identity.is_wholly_known());
        Arc::new(Object {
            attributes: RawState::from_value(&self.value.unknown_as_null(), schema.block.ty()),
            schema_version: schema.version,
            sensitive: self.value.marked_paths(Marks::SENSITIVE),
            identity: kept.map(|schema| RawState::from_value(&self.identity, schema.block.ty())),
            identity_version: identity.map_or(0, |identity| identity.version),
            private: self.private.clone(),
            tainted: self.tainted,
            create_before_destroy: self.create_before_destroy,
            dependencies: self.dependencies.clone(),
            unused: self.unused.clone(),
        })
    }
}

impl Subject<'_> {
    pub(super) fn store(&self, deposed: Option<&Text>, remote: Option<&Remote>) {
        let mut object = remote.filter(|remote| !remote.value.is_null()).map(|remote| remote.to_object(&self.schema));
        if let Some(object) = object.as_mut().filter(|_| !self.walk.store.rules().has_identities) {
            Arc::make_mut(object).identity = None;
        }
        self.walk.store.state.lock().put(self.address, deposed, &self.connection.address, object);
    }

    /// The stored object, as the provider upgrades it.
    pub(super) async fn load(&self, deposed: Option<&Text>) -> Outcome<Option<Remote>> {
        let Some(object) = self.walk.store.state.lock().object(self.address, deposed).cloned() else { return Ok(None) };
        let identity_version = self.schema.identity.as_ref().map_or(0, |identity| identity.version);
        if object.schema_version > self.schema.version || object.identity_version > identity_version {
            let detail = format!(
                "The current state of {} was created by a newer provider version than is currently selected. Upgrade \
                 the {} provider to work with this state.",
                self.address, self.connection.address.source.name
            );
            return Err(self.fail("Resource instance managed by newer provider version", detail));
        }
        let value = self.upgraded(&object).await?;
        let identity = self.load_identity(&object).await?;
        Ok(Some(Remote::succeeding(&object, value.marked_at(&object.sensitive, Marks::SENSITIVE), identity)))
    }

    async fn upgraded(&self, object: &Object) -> Outcome<Value> {
        let (rules, ty) = (self.walk.store.rules(), self.schema.block.ty());
        let is_converted = || {
            let from = self.walk.brief.moved.and_then(|moved| moved.get(self.address));
            from.is_some_and(|from| from.resource.type_name != self.address.resource.type_name)
        };
        let mut stored = object.attributes.clone();
        if object.schema_version == self.schema.version {
            if !rules.upgrades_after_moves
                && is_converted()
                && let Ok(value) = stored.decode(ty)
            {
                return Ok(value);
            }
            stored = without_removed_attributes(stored, ty);
        }
        let response = self.provider.upgrade_state(self.upgrade_request(object.schema_version, stored)).await;
        self.hear(response.diagnostics)?;
        let value = if rules.refuses_unknown_upgrades { response.value } else { response.value.unknown_as_null() };
        self.require(Stage::Upgrade, "upgrade", first(check_known(&value)), &[])?;
        self.accept(Stage::Upgrade, "upgrade", value)
    }

    async fn load_identity(&self, object: &Object) -> Outcome<Value> {
        let (Some(schema), Some(stored)) = (&self.schema.identity, &object.identity) else {
            return Ok(Value::default());
        };
        if object.identity_version == schema.version {
            return stored.decode(schema.block.ty()).map_err(|why| {
                let detail = "This is most likely a bug in the Provider, providers must not change the identity schema \
                              without updating the identity schema version.";
                self.fail(&format!("failed to decode identity: {why}"), detail)
            });
        }
        let response =
            self.provider.upgrade_identity(self.upgrade_request(object.identity_version, stored.clone())).await;
        self.hear(response.diagnostics)?;
        if !response.value.is_wholly_known() {
            let detail = format!(
                "The {} provider upgraded the identity for {} from a previous version, but produced an invalid result: \
                 The returned state contains unknown values.",
                self.connection.address.source.name, self.address
            );
            return Err(self.fail("Invalid resource identity upgrade", detail));
        }
        self.check_identity(&response.value, true)?;
        Ok(response.value)
    }

    fn upgrade_request(&self, version: u64, stored: RawState) -> UpgradeRequest {
        UpgradeRequest::default().type_name(self.address.resource.type_name.clone()).version(version).stored(stored)
    }

    /// The object as it is now. Its value is null if it is gone.
    pub(super) async fn refresh(&self, known: &Remote) -> Outcome<(Remote, Option<Deferred>)> {
        let request = (ReadRequest::default().type_name(self.address.resource.type_name.clone()))
            .state(known.value.unmarked_deep())
            .identity(known.identity.clone())
            .private(known.private.clone())
            .provider_meta(self.provider_meta())
            .client(self.walk.client());
        let tell = |progress| self.walk.engine.tell(Work::Refresh, progress, self.address, &known.value);
        tell(Progress::Began);
        let response = self.provider.read(request).await;
        let heard = self.hear_of(response.diagnostics, self.walk.phase() == Phase::Import);
        tell(Progress::of(&heard));
        heard?;
        let deferred = self.deferral(response.deferred)?;
        self.check_identity(&response.identity, true)?;
        if deferred.is_none() {
            self.require(Stage::Refresh, "read", first(check_known(&response.state)), &[&known.value])?;
        }
        let value = normalize_legacy(&self.schema.block, &self.accept(Stage::Refresh, "read", response.state)?);
        let value = self.marked_like(&value, &known.value);
        Ok((Remote { value, identity: response.identity, private: response.private, ..known.clone() }, deferred))
    }
}

/// Terraform reports unknowns in these answers once, however many there are.
pub(super) fn first<T>(mut violations: Vec<T>) -> Vec<T> {
    violations.truncate(1);
    violations
}

/// A provider may drop attributes without raising its schema's version.
fn without_removed_attributes(stored: RawState, ty: &Type) -> RawState {
    fn strip(value: &Value, ty: &Type) -> Value {
        match (ty, value.entries()) {
            (Type::Object(object), Some(entries)) => Value::object(
                entries.iter().filter_map(|(name, member)| Some((name.clone(), strip(member, object.get(name)?)))),
            ),
            _ => ty.element().map_or_else(|| value.clone(), |it| value.map_children(|_: Step, item| strip(item, it))),
        }
    }
    if stored.decode(ty).is_ok() {
        return stored;
    }
    let stripped = stored.json().and_then(|json| Value::from_untyped_json(&json)).map(|value| strip(&value, ty));
    stripped.and_then(|value| value.to_json(value.ty())).map_or(stored, RawState::from_json)
}
