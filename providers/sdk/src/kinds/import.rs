//! What a resource is told, and answers, when an object is imported.

use planproof_model::{Text, Type, Value};

use crate::{Error, Field, IntoValue, Model, Object, Result};

/// An object to import, by id or by identity, and the state that its first `read` gets.
///
/// ```
/// # use planproof_sdk::{Error, Import, Result};
/// fn import_record(import: &mut Import) -> Result<()> {
///     let Some(id) = import.id() else { return import.pass_through() };
///     let (zone, name) = id.split_once('/').ok_or_else(|| Error::message("The id must be ZONE/NAME."))?;
///     import.set("zone", zone)?;
///     import.set("name", name)
/// }
/// ```
pub struct Import {
    pub(crate) id: Text,
    pub(crate) identity: Value,
    /// The identity's type, if the resource has one.
    pub(crate) identity_type: Option<Type>,
    pub(crate) state: Object,
}

impl Import {
    /// The id that the user gave, or `None` when importing by identity.
    pub fn id(&self) -> Option<String> {
        self.identity.is_null().then(|| self.id.to_string())
    }

    /// The identity that the user gave, or `None` when importing by id.
    pub fn identity<I: Model>(&self) -> Result<Option<I>> {
        Field::from_value(&self.identity)
    }

    /// Sets an attribute of the state.
    pub fn set(&mut self, name: &str, value: impl IntoValue) -> Result<()> {
        self.state.set(name, value)
    }

    /// Copies an identity to the attributes of the same names, and an id to the attribute `id` or else to
    /// the identity's only attribute. Without either, the resource does not support import.
    pub fn pass_through(&mut self) -> Result<()> {
        if let Some(entries) = self.identity.entries() {
            for (name, value) in entries {
                if self.state.0.get(name).is_some() {
                    self.state.set(name.as_str(), value.clone())?;
                }
            }
            return Ok(());
        }
        let identifying = match self.identity_type.as_ref().and_then(Type::as_object).map(|ty| ty.attributes()) {
            Some([(name, _)]) => Some(name.as_str()),
            _ => None,
        };
        let is_text = |name: &&str| self.state.0.get(name).is_some_and(|value| *value.ty() == Type::String);
        match ["id"].into_iter().chain(identifying).find(is_text) {
            Some(name) => self.state.set(name, self.id.as_str()),
            None => self.unsupported(),
        }
    }

    /// The answer of a resource that cannot be imported.
    pub fn unsupported(&self) -> Result<()> {
        Err(Error::new("Resource Import Not Implemented", "This resource does not support import."))
    }
}
