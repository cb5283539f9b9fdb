//! Learns from a provider's traffic: how many requests each call makes, and where the API tells a new object's id.

use std::collections::BTreeMap;

use planproof_intercept::{Access, Exchange};
use planproof_model::{Origin, Value};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::{Knowledge, wording};
use crate::trace::{Call, Moment, Record};

/// In place of a pointer into the body.
const LOCATION: &str = "Location";

/// Where the answer to a create has the id.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct IdSource {
    method: String,
    /// The last part of the path that is the same for every object.
    collection: String,
    pointer: String,
    /// What the provider puts before it and after it.
    around: (String, String),
}

/// Whether a request is meant to change something. Many APIs also take questions and logins by `POST`.
pub(crate) fn is_change(exchange: &Exchange) -> bool {
    let question = exchange.path().rsplit('/').take(2).any(|part| wording::QUESTION_PATH.is_match(part));
    exchange.access == Access::Write && !question && !wording::DRY_RUN.is_match(&exchange.url)
}

/// The texts and numbers in an answer, each with its pointer.
fn leaves(exchange: &Exchange) -> Vec<(String, String)> {
    let body = serde_json::from_str(&exchange.response_body.text).unwrap_or_default();
    let (mut waiting, mut all): (Vec<(String, Json)>, _) = (vec![(String::new(), body)], Vec::new());
    while let Some((pointer, json)) = waiting.pop() {
        match json {
            Json::Object(members) => {
                waiting.extend(members.into_iter().map(|(key, it)| (format!("{pointer}/{key}"), it)))
            }
            Json::Array(items) => waiting.extend(items.into_iter().take(1).map(|it| (format!("{pointer}/0"), it))),
            Json::String(text) => all.push((pointer, text)),
            Json::Number(number) => all.push((pointer, number.to_string())),
            _ => {}
        }
    }
    let location = exchange.response_header(LOCATION).and_then(|it| it.rsplit('/').next());
    all.into_iter().chain(location.map(|last| (LOCATION.to_owned(), last.to_owned()))).collect()
}

impl Knowledge {
    pub(super) fn learn_from_traffic(&mut self, now: Moment) {
        if let Some(injection) =
            now.injection().filter(|_| now.errors().any(|it| it.diagnostic.origin == Origin::Timeout))
        {
            self.behaviour.outlasted.push(injection.failure);
        }
        if now.traffic.is_empty()
            || now.fault.is_some()
            || now.has_failed()
            || now.declared.keys().any(|it| *it != now.object && it.type_name == now.object.type_name)
        {
            return;
        }
        let mut counts: BTreeMap<(Call, Access), u32> = BTreeMap::new();
        for it in now.traffic.iter().filter(|it| it.type_name == now.object.type_name) {
            *counts.entry((it.call, it.exchange.access)).or_default() += 1;
        }
        for (key, count) in counts {
            self.behaviour.requests.entry(key).and_modify(|most| *most = count.max(*most)).or_insert(count);
        }
        if now.created(&now.object) && now.exchanges(Call::Create).any(|it| it.is_accepted() && is_change(it)) {
            self.behaviour.is_remote = true;
            self.behaviour.id_source = self.behaviour.id_source.take().or_else(|| id_source(&now));
        }
    }

    /// The ids of the objects that the API made in a record's creates, each with its exchange.
    pub fn ids_made<'a>(&self, record: &'a Record) -> Vec<(String, &'a Exchange)> {
        let Some(source) = &self.behaviour.id_source else { return Vec::new() };
        let is_create = |it: &&Exchange| {
            it.is_accepted() && it.method == source.method && collection(it, record) == source.collection
        };
        let id = |exchange: &'a Exchange| {
            let (_, part) = leaves(exchange).into_iter().find(|(pointer, _)| *pointer == source.pointer)?;
            Some((format!("{}{part}{}", source.around.0, source.around.1), exchange))
        };
        record.exchanges(Call::Create).filter(is_create).filter_map(id).collect()
    }

    /// Whether an object could be found and destroyed though the provider has lost it halfway through its create.
    pub fn is_recoverable(&self) -> bool {
        self.behaviour.id_source.is_some() || self.behaviour.id_template.is_some()
    }
}

fn collection(exchange: &Exchange, record: &Record) -> String {
    let is_own =
        |part: &&str| record.declared.values().any(|it| it.naming.is_in(part)) || wording::WITH_DIGIT.is_match(part);
    exchange.path().rsplit('/').find(|part| !part.is_empty() && !is_own(part)).unwrap_or_default().to_owned()
}

fn id_source(record: &Record) -> Option<IdSource> {
    let object = record.stored(&record.object).unmarked_deep();
    let id = object.get("id").and_then(Value::as_str)?;
    let is_own = |text: &str| record.declared.values().any(|it| it.naming.is_in(text));
    record.exchanges(Call::Create).filter(|it| it.is_accepted() && is_change(it)).find_map(|exchange| {
        let parts =
            leaves(exchange).into_iter().filter(|(_, part)| part == id || (part.len() > 3 && id.contains(part)));
        let (pointer, part) = parts.max_by_key(|(pointer, part)| (part.len(), pointer.ends_with("id")))?;
        let (before, after) = id.split_once(&part).filter(|(before, after)| !is_own(before) && !is_own(after))?;
        let (method, collection) = (exchange.method.clone(), collection(exchange, record));
        Some(IdSource { method, collection, pointer, around: (before.to_owned(), after.to_owned()) })
    })
}
