//! From stored objects to current ones: upgrades and moves.

use planproof_model::provider::{MoveRequest, RawState, ReadResponse, UpgradeRequest};
use planproof_model::sorted::SortedMap;
use planproof_model::{JsonError, Type, Value};
use serde_json::value::{RawValue, to_raw_value};

use super::Definition;
use crate::schema::{Converter, Versions};
use crate::{Error, Result};

impl Definition {
    pub(super) fn upgrade_state(&self, request: &UpgradeRequest) -> Result<Value> {
        Ok(self.storable(&upgrade("State", &self.schema.versions, self.ty(), request)?))
    }

    pub(super) fn upgrade_identity(&self, request: &UpgradeRequest) -> Result<Value> {
        let none = || Error::provider_bug("Unable to Upgrade Resource Identity", "The resource has no identity.");
        upgrade("Identity", &self.schema.identity_versions, self.identity_type().ok_or_else(none)?, request)
    }

    pub(super) fn move_state(&self, request: &MoveRequest) -> Result<ReadResponse> {
        let MoveRequest { source_provider, source_type_name, source_version, type_name, .. } = request;
        let refuse = |why: &str| {
            let source =
                format!("Source Provider Address: {source_provider}\nSource Resource Type: {source_type_name}");
            let rest = format!("Source Resource Schema Version: {source_version}\nTarget Resource Type: {type_name}");
            Error::new("Unable to Move Resource State", format!("{why}\n\n{source}\n{rest}"))
        };
        let mover = self.schema.movers.iter().find(|(name, _)| name == source_type_name);
        let (_, Converter { from, convert }) =
            mover.ok_or_else(|| refuse("The target resource cannot take over objects of the source's type."))?;
        let source = decode(&request.source_state, from)
            .map_err(|error| refuse(&format!("The source's state is not what the target expects: {error}.")))?;
        let state = self.storable(&convert(&source)?);
        Ok(ReadResponse::default().identity(self.identity_of(&state, Value::default())).state(state))
    }
}

fn upgrade(what: &str, versions: &Versions, current: &Type, request: &UpgradeRequest) -> Result<Value> {
    let UpgradeRequest { version, stored, .. } = request;
    let read = |ty| {
        decode(stored, ty).map_err(|error| {
            let summary = format!("Unable to Read Previously Saved {what} for UpgradeResource{what}");
            Error::new(summary, format!("What is stored does not fit version {version} of the schema: {error}."))
        })
    };
    if *version == versions.current {
        return read(current);
    }
    let Some(Converter { from, convert }) = versions.upgraders.get(version) else {
        let why =
            format!("The resource is at version {}, and has no upgrade from version {version}.", versions.current);
        return Err(Error::provider_bug(format!("Unable to Upgrade Resource {what}"), why));
    };
    convert(&read(from)?)
}

/// Reads a stored object. Attributes that the schema no longer has are dropped.
pub(crate) fn decode(stored: &RawState, ty: &Type) -> Result<Value, JsonError> {
    stored.decode(ty).or_else(|error| {
        let json = stored.json()?;
        let pruned = serde_json::from_str(&json).and_then(|raw| without_strangers(raw, ty)).map_err(|_| error)?;
        Value::from_json(pruned.get(), ty)
    })
}

fn without_strangers(raw: &RawValue, ty: &Type) -> serde_json::Result<Box<RawValue>> {
    match (raw.get().as_bytes().first(), ty) {
        (Some(b'{'), Type::Object(_) | Type::Map(_)) => {
            let mut kept = SortedMap::new();
            for (name, raw) in serde_json::from_str::<SortedMap<String, &RawValue>>(raw.get())? {
                if let Some(ty) = ty.as_object().map_or(ty.element(), |object| object.get(&name)) {
                    kept.insert(name, without_strangers(raw, ty)?);
                }
            }
            to_raw_value(&kept)
        }
        (Some(b'['), Type::List(element) | Type::Set(element)) => {
            let elements = serde_json::from_str::<Vec<&RawValue>>(raw.get())?.into_iter();
            to_raw_value(&elements.map(|raw| without_strangers(raw, element)).collect::<Result<Vec<_>, _>>()?)
        }
        _ => Ok(raw.to_owned()),
    }
}
