//! The author's ways into the API behind a provider.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use planproof_model::Value;

use crate::Error;
use crate::case::Fault;

/// The objects in an API, by id.
pub(crate) type Inventory = BTreeMap<String, serde_json::Value>;

/// A hook is told the provider's scratch folder, and may be a command that fails.
type Hook<Argument, Answer> = Arc<dyn Fn(&Path, &Argument) -> Result<Answer, Error> + Send + Sync>;

/// Access to the API behind a provider, for the properties that cannot be seen from outside it.
/// Each hook is optional, and says nothing about any particular bug.
#[derive(Clone, Default)]
pub struct Hooks {
    pub(crate) inventory: Option<Hook<(), Inventory>>,
    pub(crate) fail_request: Option<Hook<Option<usize>, ()>>,
    pub(crate) stale_read: Option<Hook<bool, ()>>,
    pub(crate) tamperings: BTreeMap<String, Hook<Value, bool>>,
    pub(crate) invariants: BTreeMap<String, Hook<Value, Result<(), String>>>,
}

impl Hooks {
    /// No hooks.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lists what exists: each object's id, and its fields as the API holds them (or null). It shows
    /// leaks, and changes that were lost where `read` does not look.
    #[must_use]
    pub fn inventory<Objects>(mut self, list: impl Fn() -> Objects + Send + Sync + 'static) -> Self
    where
        Objects: IntoIterator<Item = (String, serde_json::Value)>,
    {
        self.inventory = Some(Arc::new(move |_, ()| Ok(list().into_iter().collect())));
        self
    }

    /// An [`inventory`](Self::inventory) of ids alone, which is enough to show leaks.
    #[must_use]
    pub fn ids<Ids: IntoIterator<Item = String>>(self, list: impl Fn() -> Ids + Send + Sync + 'static) -> Self {
        self.inventory(move || list().into_iter().map(|id| (id, serde_json::Value::Null)))
    }

    /// Makes the nth request from now fail without effect, counting from 1. `None` calls it off.
    #[must_use]
    pub fn fail_request(mut self, arm: impl Fn(Option<usize>) + Send + Sync + 'static) -> Self {
        self.fail_request = Some(Arc::new(move |_, nth| {
            arm(*nth);
            Ok(())
        }));
        self
    }

    /// Makes the first read after the next write miss that write. `false` calls it off.
    #[must_use]
    pub fn stale_read(mut self, arm: impl Fn(bool) + Send + Sync + 'static) -> Self {
        self.stale_read = Some(Arc::new(move |_, armed| {
            arm(*armed);
            Ok(())
        }));
        self
    }

    /// Adds a way to change an object in the API, given its state. It returns whether it changed
    /// anything, which a refresh must then notice and an apply repair.
    #[must_use]
    pub fn tamper(mut self, name: &str, change: impl Fn(&Value) -> bool + Send + Sync + 'static) -> Self {
        self.tamperings.insert(name.to_owned(), Arc::new(move |_, object| Ok(change(object))));
        self
    }

    /// Adds a check of each object's state after every successful apply.
    #[must_use]
    pub fn invariant(
        mut self,
        name: &str,
        check: impl Fn(&Value) -> Result<(), String> + Send + Sync + 'static,
    ) -> Self {
        self.invariants.insert(name.to_owned(), Arc::new(move |_, object| Ok(check(object))));
        self
    }

    /// The faults that these hooks can inject.
    pub(crate) fn faults(&self) -> Vec<Fault> {
        let failures = self.fail_request.iter().flat_map(|_| (1..=4).map(Fault::FailedRequest));
        failures.chain(self.stale_read.iter().map(|_| Fault::StaleRead)).collect()
    }

    pub(crate) fn arm(&self, scratch: &Path, fault: Fault, armed: bool) -> Result<(), Error> {
        let outcome = match fault {
            Fault::FailedRequest(nth) => self.fail_request.as_ref().map(|hook| hook(scratch, &armed.then_some(nth))),
            Fault::Injected(_) => None,
            Fault::StaleRead => self.stale_read.as_ref().map(|hook| hook(scratch, &armed)),
        };
        outcome.unwrap_or(Ok(()))
    }
}
