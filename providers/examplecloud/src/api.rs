//! The fake API.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::store::Store;

/// A client of the fake API. Clones share their objects; the default keeps them in memory.
#[derive(Clone, Debug)]
pub struct Cloud(Arc<Store<Objects>>);

#[derive(Debug, Default, Serialize, Deserialize)]
struct Objects {
    created: u64,
    things: BTreeMap<String, ThingRecord>,
    labels: BTreeMap<String, LabelRecord>,
    /// What was asked of things, once somebody wants to know.
    #[serde(skip)]
    requests: Option<Vec<String>>,
    #[serde(skip)]
    fails_next_update: bool,
}

/// What a request to create or replace a thing holds.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct ThingFields {
    /// Without one, the word is `DEFAULT`.
    pub word: Option<String>,
    /// Stored as it is.
    pub size: Option<i64>,
}

/// A thing as the API has it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ThingRecord {
    /// Chosen by the API.
    pub id: String,
    /// Always in upper case.
    pub word: String,
    /// As it was sent.
    pub size: Option<i64>,
}

/// A label as the API has it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LabelRecord {
    /// The thing that it is on.
    pub thing_id: String,
    /// What it says.
    pub text: String,
}

/// Why the API refused a request.
#[derive(Debug, thiserror::Error)]
pub enum ApiError {
    /// There is no object with this id.
    #[error("{0:?} does not exist")]
    NotFound(String),
    /// A thing cannot be deleted before its labels.
    #[error("{0:?} still has labels")]
    InUse(String),
    /// The failure that [`Cloud::fail_next_update`] asked for.
    #[error("the service is unavailable")]
    Unavailable,
    /// The file of objects cannot be read or written.
    #[error(transparent)]
    Storage(#[from] std::io::Error),
}

impl Default for Cloud {
    fn default() -> Self {
        Self(Arc::new(Store::Memory(Default::default())))
    }
}

impl Cloud {
    /// An API that keeps its objects in a file.
    pub fn in_file(path: impl Into<PathBuf>) -> Self {
        Self(Arc::new(Store::File(path.into())))
    }

    /// What a test harness takes: a function that makes `provider`s of this cloud.
    pub fn factory<P>(&self, provider: fn(Self) -> P) -> impl Fn() -> P + Clone + use<P> {
        let cloud = self.clone();
        move || provider(cloud.clone())
    }

    /// The ids of all objects.
    pub fn ids(&self) -> Result<Vec<String>, ApiError> {
        Ok(self.0.with(|all| all.things.keys().chain(all.labels.keys()).cloned().collect())?)
    }

    /// The requests that changed a thing since this was last called. Only an API in memory keeps them.
    pub fn take_requests(&self) -> Result<Vec<String>, ApiError> {
        Ok(self.0.with(|all| all.requests.replace(Vec::new()).unwrap_or_default())?)
    }

    /// Makes an API in memory refuse the next update of a thing.
    pub fn fail_next_update(&self) -> Result<(), ApiError> {
        Ok(self.0.with(|all| all.fails_next_update = true)?)
    }

    /// Makes a thing.
    pub fn create_thing(&self, fields: ThingFields) -> Result<ThingRecord, ApiError> {
        Ok(self.0.with(|all| {
            let id = all.next_id("thing");
            all.put_thing(id, fields)
        })?)
    }

    /// Looks a thing up.
    pub fn thing(&self, id: &str) -> Result<Option<ThingRecord>, ApiError> {
        Ok(self.0.with(|all| all.things.get(id).cloned())?)
    }

    /// Replaces all of a thing's fields.
    pub fn update_thing(&self, id: &str, fields: ThingFields) -> Result<ThingRecord, ApiError> {
        self.0.with(|all| {
            if std::mem::take(&mut all.fails_next_update) {
                return Err(ApiError::Unavailable);
            }
            all.require_thing(id).map(|()| all.put_thing(id.into(), fields))
        })?
    }

    /// Deletes a thing, if it exists.
    pub fn delete_thing(&self, id: &str) -> Result<(), ApiError> {
        self.0.with(|all| {
            if all.labels.values().any(|label| label.thing_id == id) {
                return Err(ApiError::InUse(id.into()));
            }
            all.log(format_args!("DELETE {id}"));
            all.things.remove(id);
            Ok(())
        })?
    }

    /// Puts a label on a thing, and returns its id.
    pub fn create_label(&self, label: LabelRecord) -> Result<String, ApiError> {
        self.0.with(|all| {
            all.require_thing(&label.thing_id)?;
            let id = all.next_id("label");
            all.labels.insert(id.clone(), label);
            Ok(id)
        })?
    }

    /// Looks a label up.
    pub fn label(&self, id: &str) -> Result<Option<LabelRecord>, ApiError> {
        Ok(self.0.with(|all| all.labels.get(id).cloned())?)
    }

    /// Changes what a label says.
    pub fn update_label(&self, id: &str, text: &str) -> Result<(), ApiError> {
        let changed = self.0.with(|all| all.labels.get_mut(id).map(|label| label.text = text.into()))?;
        changed.ok_or_else(|| ApiError::NotFound(id.into()))
    }

    /// Deletes a label, if it exists.
    pub fn delete_label(&self, id: &str) -> Result<(), ApiError> {
        Ok(self.0.with(|all| drop(all.labels.remove(id)))?)
    }
}

impl Objects {
    fn next_id(&mut self, kind: &str) -> String {
        self.created += 1;
        format!("{kind}-{}", self.created)
    }

    fn log(&mut self, request: std::fmt::Arguments) {
        if let Some(requests) = &mut self.requests {
            requests.push(request.to_string());
        }
    }

    fn require_thing(&self, id: &str) -> Result<(), ApiError> {
        if self.things.contains_key(id) { Ok(()) } else { Err(ApiError::NotFound(id.into())) }
    }

    fn put_thing(&mut self, id: String, fields: ThingFields) -> ThingRecord {
        self.log(format_args!("PUT {id} {fields:?}"));
        let word = fields.word.as_deref().unwrap_or("default").to_uppercase();
        let thing = ThingRecord { id: id.clone(), word, size: fields.size };
        self.things.insert(id, thing.clone());
        thing
    }
}
