//! The API behind every animal: objects in memory, with requests that can be made to fail.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};

use planproof_fuzz::Hooks;
use planproof_sdk::{Error, Result, Value};

use super::{text, with};

/// A client of the API, with what it alone remembers.
#[derive(Clone, Default)]
pub struct Api(Arc<Mutex<Backend>>, Arc<Mutex<Vec<String>>>);

#[derive(Default)]
struct Backend {
    objects: BTreeMap<String, Value>,
    created: usize,
    requests_until_failure: Option<usize>,
    lags: bool,
    unseen_write: bool,
}

impl Api {
    /// The same hooks for every animal.
    pub fn hooks(&self) -> Hooks {
        let [inventory, failing, lagging] = [self.clone(), self.clone(), self.clone()];
        let json = |object: &Value| serde_json::to_value(object.json(object.ty())).unwrap();
        Hooks::new()
            .inventory(move || {
                inventory.backend().objects.iter().map(|(id, it)| (id.clone(), json(it))).collect::<Vec<_>>()
            })
            .fail_request(move |nth| failing.backend().requests_until_failure = nth)
            .stale_read(move |lags| {
                let mut backend = lagging.backend();
                (backend.lags, backend.unseen_write) = (lags, false);
            })
    }

    /// A client for a new instance of the provider.
    pub fn connect(&self) -> Self {
        Self(self.0.clone(), Arc::default())
    }

    pub fn memory(&self) -> MutexGuard<'_, Vec<String>> {
        self.1.lock().unwrap()
    }

    pub fn objects(&self) -> Vec<Value> {
        self.backend().objects.values().cloned().collect()
    }

    /// Stores a new object, under its own id if it has one.
    pub fn post(&self, object: Value) -> Result<Value> {
        let mut backend = self.request()?;
        backend.created += 1;
        let id = Some(text(&object, "id").to_owned())
            .filter(|id| !id.is_empty())
            .unwrap_or(format!("id-{}", backend.created));
        if backend.objects.contains_key(&id) {
            return Err(Error::message("it already exists"));
        }
        let object = with(&object, "id", id.as_str());
        backend.objects.insert(id, object.clone());
        backend.unseen_write = std::mem::take(&mut backend.lags);
        Ok(object)
    }

    pub fn get(&self, id: &str) -> Result<Option<Value>> {
        let mut backend = self.request()?;
        let is_unseen = std::mem::take(&mut backend.unseen_write);
        Ok(backend.objects.get(id).filter(|_| !is_unseen).cloned())
    }

    pub fn put(&self, id: &str, change: impl FnOnce(&Value) -> Value) -> Result<Value> {
        let mut backend = self.request()?;
        let stored = backend.objects.get_mut(id).ok_or_else(|| Error::message("not found"))?;
        *stored = change(stored);
        Ok(stored.clone())
    }

    pub fn delete(&self, id: &str) -> Result<()> {
        self.request()?.objects.remove(id);
        Ok(())
    }

    fn request(&self) -> Result<MutexGuard<'_, Backend>> {
        let mut backend = self.backend();
        backend.requests_until_failure = backend.requests_until_failure.and_then(|left| left.checked_sub(1));
        if backend.requests_until_failure == Some(0) {
            Err(Error::message("503 Service Unavailable"))
        } else {
            Ok(backend)
        }
    }

    fn backend(&self) -> MutexGuard<'_, Backend> {
        self.0.lock().unwrap()
    }
}
