//! What a provider said in the course of a run, with like messages counted together.

use std::collections::BTreeMap;

use planproof_model::Diagnostic;
use serde::Serialize;

use super::Severity;
use crate::knowledge::gist;
use crate::settings::Subject;

/// How many warnings that start alike are told apart. Errors that start alike differ only in the value refused.
const VARIANTS: usize = 8;

/// One of a provider's own warnings or errors, whether or not it is part of a finding.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Message {
    /// Which of the two it is.
    pub severity: Severity,
    /// The attribute that it points at.
    pub attribute: Option<String>,
    /// Its summary, without sensitive values.
    pub summary: String,
    /// Its detail, likewise.
    pub detail: String,
    /// How often it came, or one that differs only in the values that it quotes.
    pub count: usize,
}

/// Whether it is an error, its attribute, how its summary and its detail start, and how it ends.
type Likeness = (bool, Option<String>, [String; 3]);

#[derive(Clone, Debug, Default)]
pub(crate) struct MessageLog(BTreeMap<Likeness, Vec<Message>>);

impl MessageLog {
    /// `letters` are those that made the names unique, which would make every message so too.
    pub fn add(&mut self, said: &Diagnostic, subject: &Subject, letters: &[String]) {
        let outline = &subject.outline;
        let clean = |text: &str| letters.iter().fold(subject.redact(text), |text, own| text.replace(own, "…"));
        let is_own = said.address.as_ref().is_some_and(|it| it.split('.').next() == Some(subject.type_name()));
        let attribute = said.path.as_ref().filter(|_| is_own).map(|path| outline[outline.locate(path)].path.clone());
        self.insert(Message {
            severity: if said.is_error() { Severity::Error } else { Severity::Warning },
            attribute: attribute.filter(|path| !path.is_empty()),
            summary: clean(&said.summary),
            detail: clean(&said.detail),
            count: 1,
        });
    }

    pub fn plus(mut self, other: &Self) -> Self {
        other.all().into_iter().for_each(|message| self.insert(message));
        self
    }

    /// The warnings, and then the errors.
    pub fn all(&self) -> Vec<Message> {
        self.0.values().flatten().cloned().collect()
    }

    fn insert(&mut self, new: Message) {
        let is_error = new.severity == Severity::Error;
        // An error starts with what the provider was doing, and ends with why it failed.
        let words = new
            .summary
            .split_whitespace()
            .chain(new.detail.split_whitespace())
            .filter(|_| is_error && new.attribute.is_none());
        let ending = words.rev().take(3).take_while(|word| word.chars().all(char::is_alphabetic)).collect();
        let alike = self
            .0
            .entry((is_error, new.attribute.clone(), [gist(&new.summary), gist(&new.detail), ending]))
            .or_default();
        let is_full = alike.len() == if is_error { 1 } else { VARIANTS };
        let same = alike.iter().position(|old| old.summary == new.summary && old.detail == new.detail);
        match same.or(is_full.then_some(0)) {
            Some(at) => alike[at].count += new.count,
            None => alike.push(new),
        }
    }
}
