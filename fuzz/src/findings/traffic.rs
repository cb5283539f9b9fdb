//! The few exchanges that bear on a finding, with nothing in them that could be a secret.

use std::collections::HashSet;

use planproof_intercept::Access;
use serde::Serialize;
use serde_json::Value as Json;

use crate::case::Outlines;
use crate::knowledge::text::SECRET_MARK;
use crate::settings::Subject;
use crate::trace::{Call, Exchanged, Moment};

const MOST_EXCHANGES: usize = 8;
const LONGEST_BODY: usize = 400;
const MASK: &str = "…";

/// A request to the API and its answer. A body keeps only the values that are in the state and not sensitive there.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Request {
    /// What the provider was doing, such as `create cloud_queue`.
    pub call: String,
    /// The method, the URL, the status and any fault that was injected.
    pub line: String,
    /// What was sent, if it is JSON.
    pub sent: String,
    /// What the API answered, likewise.
    pub answer: String,
}

/// Those of a record, and the writes of the one that it checks.
pub(super) fn bearing_on(end: Moment, outlines: &Outlines, subject: &Subject) -> Vec<Request> {
    let (mut open, mut secret) = (HashSet::new(), Vec::new());
    let plans = end.trace.records.iter().flat_map(|it| it.plan.iter().flat_map(|plan| &plan.changes));
    let states = end.trace.records.iter().flat_map(|it| it.after.iter()).map(|(address, it)| (address, &it.value));
    for (address, value) in plans.map(|(address, change)| (address, &change.after)).chain(states) {
        let outline = outlines.of(&address.type_name);
        value.unmarked_deep().walk(&mut |path, part| {
            let text = part.as_str().map(str::to_owned).or(part.as_number().map(ToString::to_string));
            match outline[outline.locate(path)].secret {
                true => secret.extend(text.filter(|it| it.len() > 3)),
                false => open.extend(text),
            }
            true
        });
    }
    let clean = |text: &str| {
        let text = secret.iter().fold(subject.redact(text), |text, secret| text.replace(secret, MASK));
        crate::pattern::pattern!(r"hush[^/?&\s:]*").replace_all(&text, MASK).into_owned()
    };
    let is_shown = |text: &str| open.contains(text) && !text.contains(SECRET_MARK) && clean(text) == text;
    let body = |text: &str| {
        let shown =
            serde_json::from_str(text).map(|json| masked(json, &is_shown, &clean).to_string()).unwrap_or_default();
        shown.char_indices().nth(LONGEST_BODY).map_or(shown.clone(), |(at, _)| format!("{}{MASK}", &shown[..at]))
    };
    let is_notable = |it: &&Exchanged| it.exchange.access == Access::Write || it.exchange.fault.is_some();
    let earlier = end.checked().into_iter().flat_map(|it| &it.record().traffic).filter(is_notable);
    let has_apply = end.traffic.iter().any(|it| it.is_in_apply && it.call != Call::Configure);
    let own = end.record().traffic.iter().filter(|it| it.is_in_apply || !has_apply || is_notable(it));
    let relevant = earlier.chain(own).filter(|it| it.type_name == end.object.type_name || it.exchange.fault.is_some());
    let request = |it: &Exchanged| Request {
        call: format!("{} {}", it.call, it.type_name),
        line: clean(&it.exchange.to_string()),
        sent: body(&it.exchange.request_body.text),
        answer: if it.exchange.is_forwarded { body(&it.exchange.response_body.text) } else { String::new() },
    };
    let mut all: Vec<Request> = relevant.map(request).collect();
    all.dedup();
    all.split_off(all.len().saturating_sub(MOST_EXCHANGES))
}

fn masked(json: Json, is_shown: &dyn Fn(&str) -> bool, clean: &dyn Fn(&str) -> String) -> Json {
    match json {
        Json::Object(all) => all.into_iter().map(|(key, it)| (clean(&key), masked(it, is_shown, clean))).collect(),
        Json::Array(all) => all.into_iter().map(|it| masked(it, is_shown, clean)).collect(),
        Json::String(text) if !is_shown(&text) => MASK.into(),
        Json::Number(number) if !is_shown(&number.to_string()) => MASK.into(),
        shown => shown,
    }
}
