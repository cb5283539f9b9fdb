//! What a call has besides its model and its client.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;

use planproof_model::provider::Deferred;
use planproof_model::{Diagnostic, Diagnostics, Value};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::Cause;
use crate::private::Private;
use crate::{Error, Field, Model, Object, Result};

/// The rest of one call: warnings, private state, identity, and the state to keep after a failure.
#[derive(Default)]
pub struct Context {
    pub(crate) config: Object,
    pub(crate) provider_meta: Value,
    pub(crate) private: Private,
    pub(crate) identity: Value,
    pub(crate) saved: Option<Value>,
    pub(crate) renew_at: Option<SystemTime>,
    pub(crate) can_defer: bool,
    pub(crate) deferred: Option<Deferred>,
    pub(crate) diagnostics: Diagnostics,
    pub(crate) stopping: Option<Arc<AtomicBool>>,
}

impl Context {
    /// The block as it is configured. It is null in `read`, `delete` and `import`.
    pub fn config(&self) -> &Object {
        &self.config
    }

    /// The module's `provider_meta` block, if it has one.
    pub fn provider_meta<M: Model>(&self) -> Result<Option<M>> {
        Field::from_value(&self.provider_meta)
    }

    /// Adds a warning.
    pub fn warn(&mut self, summary: impl Into<String>, detail: impl Into<String>) {
        self.report(Diagnostic::warning(summary, detail));
    }

    /// Adds a diagnostic and goes on. An error makes the call fail, whatever it returns.
    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }

    /// Sets the state to keep if this create, update or delete fails later on; unknowns become null.
    ///
    /// Without it, a failed create stores nothing, and a failed update or delete keeps the prior state.
    pub fn save(&mut self, state: &impl Model) {
        self.saved = Some(state.to_object().unknown_as_null());
    }

    /// A value from the object's private state, which Terraform stores and never shows.
    pub fn private<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        self.private.get(key)
    }

    /// Puts a value in the private state. Keys that start with a full stop are the SDK's.
    pub fn set_private(&mut self, key: &str, value: &(impl Serialize + ?Sized)) -> Result<()> {
        if key.starts_with('.') {
            let what = format!("The private state key {key:?} starts with a full stop, which is reserved.");
            return Err(Error::provider_bug("Restricted Resource Private State Namespace", what));
        }
        self.private.set(key, value)
    }

    /// Takes a value out of the private state.
    pub fn remove_private(&mut self, key: &str) {
        self.private.remove(key);
    }

    /// The object's identity, if it has one yet.
    pub fn identity<I: Model>(&self) -> Result<Option<I>> {
        Field::from_value(&self.identity)
    }

    /// Sets an identity that has a [model of its own](crate::Schema::identity).
    pub fn set_identity(&mut self, identity: &impl Model) {
        self.identity = identity.to_object();
    }

    /// Asks for an ephemeral resource to be renewed at this time, if it is still in use.
    pub fn renew_at(&mut self, time: SystemTime) {
        self.renew_at = Some(time);
    }

    /// Whether this call may answer with [`Error::defer`].
    pub fn can_defer(&self) -> bool {
        self.can_defer
    }

    /// Whether the user has interrupted the run, so that a long wait should end.
    pub fn is_stopping(&self) -> bool {
        self.stopping.as_ref().is_some_and(|flag| flag.load(Ordering::Relaxed))
    }

    /// Takes in how the provider's code ended. `headline` is for errors that have no summary.
    pub(crate) fn settle<T>(&mut self, result: Result<T>, headline: impl fmt::Display) -> Option<T> {
        match result {
            Ok(value) => return Some(value),
            Err(Error(Cause::Deferred(reason))) if self.can_defer => self.deferred = Some(reason),
            Err(error) => self.diagnostics.extend(error.into_diagnostics(headline)),
        }
        None
    }
}
