//! The protocol's calls, in terms of a legacy resource's operations.

use std::sync::Arc;

use planproof_model::contract::normalize_legacy;
use planproof_model::provider::*;
use planproof_model::schema::{Attribute, Schema};
use planproof_model::sorted::{self, SortedMap};
use planproof_model::{Path, Type, Value};
use serde_json::json;

use super::flatmap::{Changes, Config, patch};
use super::normalize::{Phase, are_equivalent, restore, with_unknowns};
use super::resource::{Operation, Operations};
use super::schema::Shape;
use super::validate::null_elements;
use super::{Field, ResourceData, ResourceDiff};
use crate::framework::decode;
use crate::{Error, Result};

/// The private key that takes configured values, from before their state functions, to apply.
const CONFIGURED: &str = "_new_extra_shim";

/// A resource or data source: its fields, its published schema and its code.
pub(super) struct Served<Code> {
    pub root: Arc<Field>,
    pub schema: Arc<Schema>,
    code: Code,
}

impl<Code> Served<Code> {
    pub fn new(fields: Vec<(&str, Field)>, version: u64, code: Code) -> Self {
        let root = Arc::new(Field::object(fields));
        let mut block = root.block();
        if block.get("id").is_none() {
            block.insert("id", Attribute::new(Type::String).optional().computed());
        }
        Self { root, schema: Arc::new(Schema::from(block).version(version)), code }
    }

    fn ty(&self) -> &Type {
        self.schema.block.ty()
    }

    /// The object to store, as like `sent` as it can be made, or null if it has no id.
    fn state(&self, data: &ResourceData, sent: &Value, phase: Phase) -> Value {
        data.to_state()
            .map_or(Value::null(self.ty().clone()), |state| restore(&state.to_value("", self.ty()), sent, phase))
    }
}

/// The data of a `provider` or `data` block.
pub(super) fn configured(root: &Arc<Field>, config: &Value) -> ResourceData {
    let mut data = ResourceData::new(root, &Value::default());
    data.plan(config, true);
    data.layers.config = Config::default();
    data
}

impl<C> Served<Operation<C>> {
    pub async fn read_data(&self, config: &Value, client: &C) -> Result<Value> {
        let mut data = configured(&self.root, config);
        (self.code)(&mut data, client).await?;
        Ok(data.to_state().unwrap_or_default().to_value("", self.ty()))
    }
}

impl<C> Served<Operations<C>> {
    pub fn upgrade(&self, request: &UpgradeRequest) -> Result<Value> {
        let mut stored = request.stored.clone();
        if request.version < self.schema.version {
            let mut state = serde_json::from_str(&stored.json()?)?;
            (request.version..self.schema.version).try_for_each(|version| (self.code.upgrade)(version, &mut state))?;
            stored = RawState::from_json(state.to_string());
        }
        Ok(normalize_legacy(&self.schema.block, &decode(&stored, self.ty())?))
    }

    pub async fn read(&self, state: &Value, client: &C) -> Result<Value> {
        let mut data = ResourceData::new(&self.root, state);
        if !data.id().is_empty() {
            (self.code.read)(&mut data, client).await?;
        }
        Ok(self.state(&data, state, Phase::Plan))
    }

    pub async fn import(&self, id: &str, client: &C) -> Result<ImportedObject> {
        let mut data = ResourceData::new(&self.root, &Value::object([("id", id.into())]));
        (self.code.import)(&mut data, client).await?;
        let missing = || {
            Error::provider_bug("The provider returned a resource missing an identifier", "The importer left no id.")
        };
        let state = normalize_legacy(&self.schema.block, &data.to_state().ok_or_else(missing)?.to_value("", self.ty()));
        Ok(ImportedObject::default().state(state).private(self.version_note().to_string()))
    }

    pub async fn plan(&self, request: &PlanRequest, client: &C) -> Result<PlanResponse> {
        let PlanRequest { prior, proposed, .. } = request;
        let unchanged = PlanResponse::default().private(request.private.clone());
        let nulls = null_elements(proposed);
        if proposed.is_null() || nulls.has_errors() {
            return Ok(unchanged.planned(proposed).diagnostics(nulls));
        }
        let mut data = ResourceData::new(&self.root, prior);
        data.plan(proposed, true);
        if data.layers.config.has_misfit {
            // Validation skips blocks that hold an unknown, and SDKv2 crashes here.
            return Err(Error::new("Attribute must be a whole number", "A block gives an integer a fraction."));
        }
        let mut diff = ResourceDiff::new(data);
        (self.code.customize_diff)(&mut diff, client).await?;
        let layers = diff.finish().layers;
        if layers.changes.0.is_empty() && !prior.is_null() {
            return Ok(unchanged.planned(prior));
        }

        let configured = layers.changes.0.iter().filter_map(|(key, change)| Some((key, change.configured.as_ref()?)));
        let response =
            PlanResponse::default().private(json!({ CONFIGURED: configured.collect::<SortedMap<_, _>>() }).to_string());
        let planned = patch(&self.root, &layers.state, &layers.changes).to_value("", self.ty());
        let planned = restore(&planned, proposed, Phase::Plan);
        Ok(if prior.is_null() {
            response.planned(with_unknowns(&self.schema.block, &planned))
        } else if are_equivalent(prior, &planned) {
            response.planned(prior)
        } else {
            response.planned(planned).requires_replace(self.requires_replace(&layers.changes))
        })
    }

    /// What SDKv2 keeps as an object's private state.
    fn version_note(&self) -> serde_json::Value {
        json!({ "schema_version": self.schema.version.to_string() })
    }

    fn requires_replace(&self, changes: &Changes) -> Vec<Path> {
        let forcing = changes.0.iter().filter(|(_, change)| change.forces_new);
        let mut paths: Vec<Path> = forcing.map(|(key, _)| attribute_path(&self.root, key)).collect();
        paths.extend((!paths.is_empty()).then(|| "id".into()));
        sorted::sort_by_key(&mut paths, Path::to_string);
        paths.dedup();
        paths
    }

    /// Gives the object to store, also after a failure.
    pub async fn apply(&self, request: &ApplyRequest, client: &C) -> (ApplyResponse, Result<()>) {
        let ApplyRequest { prior, planned, .. } = request;
        let mut data = ResourceData::new(&self.root, prior);
        if planned.is_null() {
            let result = (self.code.delete)(&mut data, client).await;
            // SDKv2 answers null even after a failure, and Terraform then keeps the prior state.
            return (ApplyResponse::default().state(planned), result);
        }
        data.plan(&planned.unknown_as_null(), false);
        let layers = &mut data.layers;
        layers.config = Config::default();
        let private: serde_json::Value = serde_json::from_slice(&request.private).unwrap_or_default();
        for (key, configured) in private[CONFIGURED].as_object().into_iter().flatten() {
            layers.changes.0.entry(key.clone()).or_default().configured = configured.as_str().map(Into::into);
        }
        layers.changes.0.retain(|key, change| !change.is_removed || layers.state.get(key).is_some());

        let operation = if data.id().is_empty() { self.code.create } else { self.code.update };
        let result = operation(&mut data, client).await;
        let private = (self.schema.version > 0).then(|| self.version_note());
        let response = ApplyResponse::default().state(self.state(&data, planned, Phase::Apply));
        (response.private(json!(private).to_string()), result)
    }
}

/// The path to the innermost attribute or block that a flat key is in, stopping at a set.
fn attribute_path(object: &Field, key: &str) -> Path {
    let (name, rest) = key.split_once('.').unwrap_or((key, ""));
    let inner = object.fields().get(name).and_then(|field| match (&field.shape, rest.split_once('.')) {
        (Shape::List(element), Some((index, rest))) if element.is_object() => {
            Some(attribute_path(element, rest).under(index.parse::<usize>().ok()?.into()))
        }
        _ => None,
    });
    inner.unwrap_or_default().under(name.into())
}
