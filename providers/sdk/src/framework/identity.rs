//! A resource's identity, and the checks that it is there and stays the same.

use planproof_model::{Type, Value};

use super::Definition;
use crate::{Error, Result};

/// Whether an identity is null, or all of its attributes are.
pub(crate) fn is_blank(identity: &Value) -> bool {
    identity.entries().unwrap_or_default().iter().all(|(_, value)| value.is_null())
}

impl Definition {
    pub(crate) fn identity_type(&self) -> Option<&Type> {
        self.published.identity.as_ref().map(|identity| identity.block.ty())
    }

    /// The identity of `state`: its marked attributes, or else the one that the resource has `set`.
    pub(crate) fn identity_of(&self, state: &Value, set: Value) -> Value {
        match self.identity_type() {
            Some(ty @ Type::Object(object)) if self.schema.identity.is_none() && state.entries().is_some() => {
                Value::object_of(ty, object.attributes().iter().filter_map(|(name, _)| state.get(name).cloned()))
            }
            _ => set,
        }
    }

    /// Refuses an identity that differs from the one `before` the operation.
    pub(super) fn check_identity_kept(&self, operation: &str, before: &Value, after: &Value) -> Result<()> {
        if self.schema.mutable_identity || is_blank(before) || before == after {
            return Ok(());
        }
        let operation = operation.to_lowercase();
        let what = format!("During the {operation} operation, the identity changed from {before} to {after}.");
        Err(Error::provider_bug("Unexpected Identity Change", what))
    }

    /// Checks the identity that a create, read or update left.
    pub(super) fn check_identity(&self, operation: &str, before: &Value, after: &Value) -> Result<()> {
        match self.identity_type() {
            None if after.is_null() => Ok(()),
            None => Err(Error::provider_bug(
                format!("Unexpected {operation} Response"),
                "The resource set an identity, but its schema has none.",
            )),
            Some(_) => {
                self.check_identity_kept(operation, before, after)?;
                let summary = || format!("Missing Resource Identity After {operation}");
                if is_blank(after) {
                    Err(Error::provider_bug(summary(), "The resource set no identity."))
                } else {
                    Ok(())
                }
            }
        }
    }
}
