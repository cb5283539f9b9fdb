//! Whether two providers ask the same of their API.

use planproof_model::sorted::{self, SortedMap};
use planproof_model::{Diagnostic, Value};

use crate::State;

/// The requests of one step, with how often each was sent. Concurrent operations have no order to compare.
#[derive(Default)]
pub(super) struct Requests(SortedMap<String, usize>);

impl Requests {
    /// The API gives each run ids of its own, so an object's id is replaced by its address.
    pub fn new(sent: Vec<String>, states: [&State; 2]) -> Self {
        let mut ids = Vec::new();
        for (address, instance) in states.iter().flat_map(|state| state.instances()) {
            let id = instance.current.as_ref().map(|object| object.shown());
            let id =
                id.as_ref().and_then(|object| object.get("id")).and_then(Value::as_str).filter(|id| !id.is_empty());
            ids.extend(id.map(|id| (id.to_owned(), format!("<{address}.id>"))));
        }
        sorted::sort_by_key(&mut ids, |(id, _)| std::cmp::Reverse(id.len()));
        let mut counts = SortedMap::new();
        for request in sent {
            let request = ids.iter().fold(request, |request, (id, name)| replace_word(&request, id, name));
            *counts.entry(request).or_default() += 1;
        }
        Self(counts)
    }

    pub fn compare(old: &Self, new: &Self, when: &str) -> Option<Diagnostic> {
        let mut error = Diagnostic::error("The providers send different requests", format!("They differ {when}."));
        for (who, own, other) in [("old", old, new), ("new", new, old)] {
            for (request, count) in &own.0 {
                match other.0.get(request) {
                    None => error.notes.push(format!("only the {who} provider sends: {request}")),
                    Some(fewer) if fewer < count => {
                        error.notes.push(format!("the {who} provider sends {count} times, not {fewer}: {request}"))
                    }
                    Some(_) => {}
                }
            }
        }
        (!error.notes.is_empty()).then_some(error)
    }
}

fn replace_word(text: &str, word: &str, replacement: &str) -> String {
    let (mut replaced, mut done) = (String::new(), 0);
    for (at, _) in text.match_indices(word) {
        if !text[..at].ends_with(char::is_alphanumeric) && !text[at + word.len()..].starts_with(char::is_alphanumeric) {
            replaced = replaced + &text[done..at] + replacement;
            done = at + word.len();
        }
    }
    replaced + &text[done..]
}
