//! What a provider has been asked to make and not yet to destroy, whatever the state says.
//!
//! Each change is appended to a file before the provider hears of it, so that a killed run can be swept up after.
//! The file is locked while its run lives. It has one JSON object a line: `version`, and then any of `setup`,
//! `made` and `gone`.

use std::collections::BTreeMap;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use base64::prelude::{BASE64_STANDARD, Engine};
use planproof_model::Origin;
use planproof_model::provider::*;
use planproof_model::schema::ProviderSchema;
use planproof_model::{Diagnostics, Text, Value};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tempfile::NamedTempFile;

use super::passing_on::pass_on;
use crate::Error;
use crate::error::parse_versioned;
use crate::lock::lock;
use crate::settings::{Setup, fill_in};

const VERSION: u32 = 1;

/// What the name of a journal's file starts with.
pub(super) const PREFIX: &str = "planproof-journal-";

/// An object that exists, or may.
#[derive(Clone)]
pub(super) struct Entry {
    number: usize,
    pub type_name: Text,
    value: Value,
    private: Vec<u8>,
    /// As a state file would have it, if it was read from a journal's.
    instance: Option<serde_json::Value>,
    /// If the provider has not said that it exists: the ids that it might have, each with the run's letters in it.
    guesses: Option<Vec<String>>,
    is_create: bool,
    /// Its create ended in a crash, or in neither an object nor an error.
    pub is_lost: bool,
    /// Its id is known to follow from its configuration, so it does not exist if no guess finds it.
    pub is_predictable: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Line {
    Version(u32),
    Setup(Setup),
    Made {
        number: usize,
        r#type: String,
        instance: serde_json::Value,
        guesses: Option<Vec<String>>,
        is_predictable: bool,
    },
    Gone(usize),
}

impl Entry {
    pub fn id(&self) -> Option<&str> {
        self.value.get("id").and_then(Value::as_str)
    }

    /// Whether this is an object that a state or a call has.
    pub fn is(&self, type_name: &str, object: &Value) -> bool {
        let id = object.get("id").and_then(Value::as_str);
        self.type_name == type_name && self.was_made() && self.id() == id
    }

    pub fn was_made(&self) -> bool {
        self.guesses.is_none()
    }

    pub fn is_failed_create(&self) -> bool {
        self.is_create && !self.was_made()
    }

    /// Whether it is only an update of another entry, which leaves the id as it is.
    pub fn is_change_of(&self, made: &Self) -> bool {
        made.is(&self.type_name, &self.value)
            && self.id().is_some()
            && self.ids().iter().all(|id| id.as_deref() == self.id())
    }

    /// Its name, if the run gave it one.
    pub fn name(&self) -> Option<&str> {
        self.value.get("name").and_then(Value::as_str).filter(|name| self.ids().iter().flatten().any(|id| id == name))
    }

    /// Whether another object holds this one's id or name.
    pub fn is_parent_of(&self, other: &Self) -> bool {
        let names = [self.id(), self.value.get("name").and_then(Value::as_str)];
        let holds =
            |name: &str| other.value.children().any(|(_, it)| it.as_str().is_some_and(|it| it.starts_with(name)));
        self.number < other.number && names.into_iter().flatten().any(|name| !name.is_empty() && holds(name))
    }

    /// The ids to look for it by, or `None` for the one that it has.
    pub fn ids(&self) -> Vec<Option<String>> {
        self.guesses.as_ref().map_or(vec![None], |guesses| guesses.iter().cloned().map(Some).collect())
    }

    pub fn describe(&self) -> String {
        match self.id().or(self.value.get("name").and_then(Value::as_str)) {
            Some(id) => format!("{} ({id:?})", self.type_name),
            None => self.type_name.to_string(),
        }
    }
}

pub(super) struct Journal(Mutex<Book>);

#[derive(Default)]
struct Book {
    /// Where the file is to be, if there is to be one.
    folder: Option<PathBuf>,
    file: Option<NamedTempFile>,
    failure: Option<Error>,
    setup: Setup,
    is_setup_written: bool,
    schemas: Vec<Arc<ProviderSchema>>,
    entries: BTreeMap<usize, Entry>,
    /// How many entries of earlier cases are in the file for good.
    abandoned: usize,
    next: usize,
    /// The letters of this case's names.
    letters: Vec<String>,
    /// The last state of each object that it has had, by id.
    past: BTreeMap<String, Entry>,
    id_templates: BTreeMap<Text, String>,
}

impl Journal {
    pub fn new(folder: Option<PathBuf>) -> Self {
        let mut book = Book::default();
        book.folder = folder;
        Self(Mutex::new(book))
    }

    pub fn watching(self: &Arc<Self>, factory: Arc<dyn ProviderFactory>) -> Arc<dyn ProviderFactory> {
        Arc::new(Watching { factory, journal: self.clone() })
    }

    pub fn set_up(&self, setup: Setup, schemas: &[Arc<ProviderSchema>]) {
        let mut book = lock(&self.0);
        book.is_setup_written &= book.setup == setup;
        (book.setup, book.schemas) = (setup, schemas.to_vec());
    }

    pub fn add_letters(&self, letters: &str) {
        let all = &mut lock(&self.0).letters;
        all.extend((!all.iter().any(|it| it == letters)).then(|| letters.to_owned()));
    }

    pub fn set_id_template(&self, type_name: &Text, template: Option<&String>) {
        lock(&self.0).id_templates.extend(template.map(|template| (type_name.clone(), template.clone())));
    }

    /// Whether everything has been written.
    pub fn check(&self) -> Result<(), Error> {
        lock(&self.0).failure.clone().map_or(Ok(()), Err)
    }

    pub fn mark(&self) -> usize {
        lock(&self.0).next
    }

    /// The oldest first. A guess at an id that an object has is accounted for by that object.
    pub fn since(&self, mark: usize) -> Vec<Entry> {
        let book = lock(&self.0);
        let mut all: Vec<Entry> = book.entries.range(mark..).map(|(_, it)| it.clone()).collect();
        let made = all.iter().filter(|entry| entry.was_made());
        let mut seen: Vec<String> = made.filter_map(|entry| entry.id().map(str::to_owned)).collect();
        for entry in all.iter_mut().rev() {
            let Some(guesses) = &mut entry.guesses else { continue };
            guesses.retain(|id| !seen.contains(id));
            seen.extend(guesses.clone());
            // What is found under a destroyed object's id may be that object still.
            let name = entry.value.get("name").filter(|name| !name.is_null());
            let is_namesake =
                |past: &Entry| past.type_name == entry.type_name && name.is_some() && past.value.get("name") == name;
            entry.is_create &=
                !guesses.iter().any(|id| book.past.contains_key(id)) && !book.past.values().any(is_namesake);
        }
        all.retain(|entry| !entry.ids().is_empty());
        all
    }

    /// The case's objects so far that have an id of the run's own, destroyed or not, the newest first.
    pub fn past(&self) -> Vec<Entry> {
        let book = lock(&self.0);
        let mut all: Vec<Entry> =
            book.past.iter().filter(|(id, _)| book.is_own(id)).map(|(_, it)| it.clone()).collect();
        all.sort_by_key(|entry| std::cmp::Reverse(entry.number));
        all
    }

    /// An entry as an API would have it that trims names and puts them in lower case, if that is any different.
    pub fn respelt(&self, entry: &Entry) -> Option<Entry> {
        let book = lock(&self.0);
        let respell = |text: &str| text.trim_matches([' ', '/', '.', '\n']).to_lowercase();
        let mut instance = book.instance(entry);
        let mut guesses: Vec<String> =
            entry.ids().into_iter().filter_map(|id| id.or(entry.id().map(str::to_owned))).collect();
        guesses.retain(|id| book.is_own(id) && respell(id) != *id);
        for value in instance["attributes"].as_object_mut()?.values_mut() {
            *value = value.as_str().filter(|it| book.is_own(it)).map(respell).map_or(value.take(), Into::into);
        }
        let guesses = Some(guesses.iter().map(|id| respell(id)).collect()).filter(|_| !guesses.is_empty());
        guesses.is_some().then(|| Entry { instance: Some(instance), guesses, is_lost: false, ..entry.clone() })
    }

    /// Notes objects that the API has said it made.
    pub fn add_guesses(&self, type_name: &Text, value: Value, ids: Vec<String>) {
        let mut book = lock(&self.0);
        let (number, type_name, guesses) = (book.next, type_name.clone(), Some(ids));
        book.next += 1;
        book.put(Entry {
            number,
            type_name,
            value,
            private: Vec::new(),
            instance: None,
            guesses,
            is_create: false,
            is_lost: true,
            is_predictable: true,
        });
    }

    pub fn forget(&self, entry: &Entry) {
        lock(&self.0).remove(entry.number);
    }

    /// Ends a case. If it has left something, its objects stay in the file.
    pub fn close_case(&self, mark: usize, has_left_some: bool) {
        let mut book = lock(&self.0);
        for (number, entry) in book.entries.split_off(&mark) {
            if has_left_some && entry.was_made() { book.abandoned += 1 } else { book.write(&Line::Gone(number)) }
        }
        (book.letters, book.past) = Default::default();
        if book.is_empty()
            && let Some(file) = &mut book.file
        {
            // If this fails, the file only grows.
            _ = file.as_file().set_len(0).and_then(|()| file.rewind());
            book.is_setup_written = false;
        }
    }

    /// An entry as an instance in a state file.
    pub fn instance(&self, entry: &Entry) -> serde_json::Value {
        lock(&self.0).instance(entry)
    }
}

impl Book {
    fn is_empty(&self) -> bool {
        self.entries.is_empty() && self.abandoned == 0
    }

    fn is_own(&self, text: &str) -> bool {
        self.letters.iter().any(|letters| text.to_lowercase().contains(letters))
    }

    fn instance(&self, entry: &Entry) -> serde_json::Value {
        entry.instance.clone().unwrap_or_else(|| {
            let mut schemas = self.schemas.iter().filter_map(|it| it.resources.get(&entry.type_name));
            let schema = schemas.find(|schema| entry.value.conforms_to(schema.block.ty()));
            let attributes = entry.value.json(schema.map_or(entry.value.ty(), |schema| schema.block.ty()));
            let attributes = serde_json::to_value(attributes).unwrap_or_default();
            let version = schema.map_or(0, |schema| schema.version);
            json!({ "schema_version": version, "attributes": attributes, "private": BASE64_STANDARD.encode(&entry.private) })
        })
    }

    fn write(&mut self, line: &Line) {
        let Some(folder) = self.folder.clone() else { return };
        let mut append = || -> std::io::Result<()> {
            let file = match &mut self.file {
                Some(file) => file,
                none => {
                    std::fs::create_dir_all(&folder)?;
                    let file = none.insert(NamedTempFile::with_prefix_in(PREFIX, &folder)?);
                    file.as_file().lock()?;
                    file
                }
            };
            let version = (file.stream_position()? == 0).then_some(Line::Version(VERSION));
            let setup = (!std::mem::replace(&mut self.is_setup_written, true)).then(|| Line::Setup(self.setup.clone()));
            let lines = version.iter().chain(&setup).chain([line]).map(|line| format!("{}\n", json!(line)));
            file.write_all(lines.collect::<String>().as_bytes())
        };
        self.failure = append()
            .err()
            .map(|error| Error::in_file(&folder, format!("no journal can be kept here: {error}")))
            .or(self.failure.take());
    }

    fn put(&mut self, entry: Entry) {
        if self.folder.is_some() {
            let (r#type, instance, guesses) =
                (entry.type_name.to_string(), self.instance(&entry), entry.guesses.clone());
            self.write(&Line::Made {
                number: entry.number,
                r#type,
                instance,
                guesses,
                is_predictable: entry.is_predictable,
            });
        }
        self.past.extend(entry.id().filter(|_| entry.was_made()).map(|id| (id.to_owned(), entry.clone())));
        self.entries.insert(entry.number, entry);
    }

    fn remove(&mut self, number: usize) {
        if self.entries.remove(&number).is_some() {
            self.write(&Line::Gone(number));
        }
    }

    /// Notes an object that is about to be created, or may be about to get another id.
    fn intend(&mut self, request: &ApplyRequest) -> Entry {
        let value = request.planned.unmarked_deep().unknown_as_null();

        let guesses: Vec<String> = match self.id_templates.get(&request.type_name) {
            Some(template) => fill_in(template, &value).into_iter().collect(),
            None => ["{id}", "{name}"].iter().filter_map(|template| fill_in(template, &value)).collect(),
        };
        let is_predictable = self.id_templates.contains_key(&request.type_name) || fill_in("{id}", &value).is_some();
        let (type_name, is_create) = (request.type_name.clone(), request.prior.is_null());
        let guesses = Some(guesses.into_iter().filter(|id| self.is_own(id)).collect());
        let entry = Entry {
            number: self.next,
            type_name,
            value,
            private: Vec::new(),
            instance: None,
            guesses,
            is_create,
            is_lost: is_create,
            is_predictable,
        };
        self.next += 1;
        if !entry.value.is_null() {
            self.put(entry.clone());
        }
        entry
    }

    fn conclude(&mut self, intent: Entry, prior: &Value, response: &ApplyResponse) {
        let is_it = |entry: &&Entry| !prior.is_null() && entry.is(&intent.type_name, &prior.unmarked_deep());
        // Of objects without ids, the one that is most alike.
        let old = self.entries.values().filter(is_it).max_by_key(|it| it.value == *prior).map(|entry| entry.number);
        let (has_failed, value) = (response.diagnostics.has_errors(), response.state.unmarked_deep().unknown_as_null());
        if intent.value.is_null() {
            old.filter(|_| !has_failed).into_iter().for_each(|number| self.remove(number));
        } else if !value.is_null() {
            let (intended, private) = (intent.number, response.private.clone());
            // In this order, so that there is no moment at which the file lacks the object.
            self.put(Entry { number: old.unwrap_or(intended), value, private, guesses: None, ..intent });
            if !has_failed && old.is_some() {
                self.remove(intended);
            }
        } else if let Some(entry) = self.entries.get_mut(&intent.number) {
            entry.is_lost &= response.diagnostics.errors().all(|error| error.origin != Origin::Provider);
        }
    }
}

impl Drop for Book {
    fn drop(&mut self) {
        if let Some(file) = self.file.take().filter(|_| !self.is_empty()) {
            _ = file.keep();
        }
    }
}

/// What a journal's file says may exist, with the setup that each was made under, the oldest first.
pub(super) fn read(path: &Path, text: &str) -> Result<Vec<(Setup, Vec<Entry>)>, Error> {
    // The last line may have been cut short.
    let mut lines = text.split_inclusive('\n').filter(|line| line.ends_with('\n'));
    lines.next().map(|first| parse_versioned::<serde_json::Value>(path, first, "a journal", VERSION)).transpose()?;
    let mut groups: Vec<(Setup, BTreeMap<usize, Entry>)> = Vec::new();
    for (at, line) in lines.enumerate() {
        match serde_json::from_str(line).map_err(|error| Error::in_file(path, format!("line {}: {error}", at + 2)))? {
            Line::Version(_) => {}
            Line::Setup(setup) => groups.push((setup, BTreeMap::new())),
            Line::Gone(number) => groups.iter_mut().for_each(|(_, entries)| drop(entries.remove(&number))),
            Line::Made { number, r#type, instance, guesses, is_predictable } => {
                let value = Value::from_untyped_json(&instance["attributes"].to_string()).unwrap_or_default();
                if value.entries().is_none() {
                    return Err(Error::in_file(path, format!("line {}: the object has no attributes", at + 2)));
                }
                let (type_name, private, instance) = (r#type.into(), Vec::new(), Some(instance));
                let entry = Entry {
                    number,
                    type_name,
                    value,
                    private,
                    instance,
                    guesses,
                    is_create: true,
                    is_lost: true,
                    is_predictable,
                };
                groups.last_mut().map(|(_, entries)| entries.insert(number, entry));
            }
        }
    }
    let groups = groups.into_iter().filter(|(_, entries)| !entries.is_empty());
    Ok(groups.map(|(setup, entries)| (setup, entries.into_values().collect())).collect())
}

struct Watching {
    factory: Arc<dyn ProviderFactory>,
    journal: Arc<Journal>,
}

impl ProviderFactory for Watching {
    fn create(&self) -> Arc<dyn Provider> {
        Arc::new(Watched { inner: self.factory.create(), journal: self.journal.clone() })
    }

    fn create_kept(&self) -> Arc<dyn Provider> {
        Arc::new(Watched { inner: self.factory.create_kept(), journal: self.journal.clone() })
    }
}

struct Watched {
    inner: Arc<dyn Provider>,
    journal: Arc<Journal>,
}

impl wrapping::Wrapper for Watched {
    async fn apply(&self, request: ApplyRequest) -> ApplyResponse {
        let (intent, prior) = (lock(&self.journal.0).intend(&request), request.prior.clone());
        // What could not be written down is not made, but destroying is always safe.
        if let Some(error) = self.journal.check().err().filter(|_| prior.is_null()) {
            return ApplyResponse::default().diagnostics(planproof_model::Diagnostic::error(error.to_string(), ""));
        }
        let response = self.inner.apply(request).await;
        lock(&self.journal.0).conclude(intent, &prior, &response);
        response
    }

    pass_on! {
        configure(request: ConfigureRequest) -> Diagnostics;
        validate(request: ValidateRequest) -> Diagnostics;
        upgrade_state(request: UpgradeRequest) -> ValueResponse;
    }
    pass_on!(lookups);
    pass_on!();
}
