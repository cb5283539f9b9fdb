//! What a resource is told, and answers, when an object is imported.

use planproof_model::convert::convert;
use planproof_model::{Text, Type, Value};

use crate::framework::Definition;
use crate::schema::IdFormat;
use crate::{Error, Field, IntoValue, Model, Object, Result};

/// An object to import, by id or by identity, and the state that its first `read` gets.
///
/// [`Schema::import_id`](crate::Schema::import_id) splits a composite id with no code. This is for the rest:
///
/// ```
/// # use planproof_sdk::{ResourceImport, Result};
/// fn import_by_url(import: &mut ResourceImport) -> Result<()> {
///     let url = import.id()?;
///     import.set("id", url.trim_start_matches("https://example.com/queues/"))
/// }
/// ```
pub struct ResourceImport {
    pub(crate) id: Text,
    pub(crate) identity: Value,
    pub(crate) resource: &'static Definition,
    pub(crate) state: Object,
}

impl ResourceImport {
    /// The id that the user gave. It is an error when importing by [identity](Self::identity).
    pub fn id(&self) -> Result<String> {
        let by_identity = || Error::new("Import by Identity Not Implemented", "This resource is imported by its id.");
        self.identity.is_null().then(|| self.id.to_string()).ok_or_else(by_identity)
    }

    /// The identity that the user gave, or `None` when importing by id.
    pub fn identity<I: Model>(&self) -> Result<Option<I>> {
        Field::from_value(&self.identity)
    }

    /// Sets an attribute of the state.
    pub fn set(&mut self, name: &str, value: impl IntoValue) -> Result<()> {
        self.state.set(name, value)
    }

    /// Copies an identity to the attributes of the same names. An id goes to those that the model's
    /// [`import_id`](crate::Schema::import_id) names and to the attribute `id`, or else to the identity's only
    /// attribute. Without any of these, the resource does not support import.
    pub fn pass_through(&mut self) -> Result<()> {
        if let Some(entries) = self.identity.entries() {
            for (name, value) in entries {
                if self.state.0.get(name).is_some() {
                    self.state.set(name.as_str(), value.clone())?;
                }
            }
            return Ok(());
        }
        if let Some(format) = &self.resource.schema.import_id {
            return self.split_id(format);
        }
        let identifying = match self.resource.identity_type().and_then(Type::as_object).map(|ty| ty.attributes()) {
            Some([(name, _)]) => Some(name.as_str()),
            _ => None,
        };
        match ["id"].into_iter().chain(identifying).find(|name| self.is_text(name)) {
            Some(name) => self.state.set(name, self.id.as_str()),
            None => self.unsupported(),
        }
    }

    /// The answer of a resource that cannot be imported.
    pub fn unsupported(&self) -> Result<()> {
        Err(Error::new("Resource Import Not Implemented", "This resource does not support import."))
    }

    fn split_id(&mut self, format: &IdFormat) -> Result<()> {
        let id = self.id.clone();
        let malformed =
            || Error::new("Unexpected Import Identifier", format!("The id must have the form {format}, not {id:?}."));
        if self.is_text("id") {
            self.set("id", id.as_str())?;
        }
        for (name, text) in format.attributes().zip(format.split(&id).ok_or_else(malformed)?) {
            let value = convert(&text.into(), self.state.find(&name.as_str().into())?.ty()).map_err(|_| malformed())?;
            self.set(name, value)?;
        }
        Ok(())
    }

    fn is_text(&self, name: &str) -> bool {
        self.state.0.get(name).is_some_and(|value| *value.ty() == Type::String)
    }
}
