//! Objects that may still hold unknowns.

use planproof_model::{Path, Value};

use crate::field::conversion_error;
use crate::{Attr, Error, Field, IntoValue, Model, Result};

/// A configuration, plan or state, read one attribute at a time.
///
/// Until apply, any part of a configuration can be unknown, which a model's plain fields cannot hold.
#[derive(Clone, Default)]
pub struct Object(pub(crate) Value);

impl Object {
    /// Whether there is no object, as with the prior state of a creation.
    pub fn is_null(&self) -> bool {
        self.0.is_null()
    }

    /// One attribute. It is [`Attr::Unknown`] if any part of it is an unknown that `T` cannot hold.
    pub fn get<T: Field>(&self, path: impl Into<Path>) -> Result<Attr<T>> {
        let path = path.into();
        let value = self.find(&path)?;
        match Attr::from_value(value) {
            Err(_) if !value.is_wholly_known() => Ok(Attr::Unknown),
            result => result.map_err(|error| error.at(path)),
        }
    }

    /// Replaces one attribute.
    pub fn set(&mut self, path: impl Into<Path>, value: impl IntoValue) -> Result<()> {
        let path = path.into();
        self.find(&path)?;
        self.0 = self.0.replaced(&path, value.into_value());
        Ok(())
    }

    /// Makes one attribute unknown.
    pub fn set_unknown(&mut self, path: impl Into<Path>) -> Result<()> {
        let path = path.into();
        let unknown = Value::unknown(self.find(&path)?.ty().clone());
        self.set(path, unknown)
    }

    /// The whole model. It is a "Value Conversion Error" if a plain field's value is unknown.
    pub fn decode<M: Model>(&self) -> Result<M> {
        M::from_value(&self.0)
    }

    /// The object as Terraform's value.
    pub fn value(&self) -> &Value {
        &self.0
    }

    /// The part at `path`, or the null or unknown that stands in the way to it.
    pub(crate) fn find(&self, path: &Path) -> Result<&Value> {
        path.chunks(1).try_fold(&self.0, |value, step| match value.at(step) {
            Some(part) => Ok(part),
            None if value.is_null() || value.is_unknown() => Ok(value),
            None => Err::<_, Error>(conversion_error(format_args!("The object has nothing at {path}."))),
        })
    }
}
