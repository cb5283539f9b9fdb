//! What a provider has been asked to make and not yet to destroy, whatever the state says.
//!
//! Each change is appended to a file before the provider hears of it, so that a killed run can be swept up after.

mod entry;
mod file;
mod watching;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use base64::prelude::{BASE64_STANDARD, Engine};
pub(super) use entry::Entry;
use file::{Line, Writer};
pub(super) use file::{PREFIX, read};
use planproof_model::provider::{ApplyRequest, ApplyResponse};
use planproof_model::schema::ProviderSchema;
use planproof_model::{Origin, Text, Value};
use serde_json::json;

use crate::Error;
use crate::lock::lock;
use crate::settings::{Setup, fill_in};

pub(super) struct Journal(Mutex<Book>);

#[derive(Default)]
struct Book {
    /// If there is to be a file.
    writer: Option<Writer>,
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
        book.writer = folder.map(Writer::new);
        Self(Mutex::new(book))
    }

    pub fn set_up(&self, setup: Setup, schemas: &[Arc<ProviderSchema>]) {
        let mut book = lock(&self.0);
        if let Some(writer) = &mut book.writer {
            writer.set_up(setup);
        }
        book.schemas = schemas.to_vec();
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
        lock(&self.0).writer.as_ref().and_then(|writer| writer.failure.clone()).map_or(Ok(()), Err)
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
            && let Some(writer) = &mut book.writer
        {
            writer.clear();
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
        self.writer.iter_mut().for_each(|writer| writer.write(line));
    }

    fn put(&mut self, entry: Entry) {
        if self.writer.is_some() {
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
        if let Some(writer) = self.writer.take().filter(|_| !self.is_empty()) {
            writer.keep();
        }
    }
}
