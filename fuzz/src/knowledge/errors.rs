//! Kinds of error.

use planproof_model::{Diagnostic, Origin};

use super::wording;
use crate::case::{Input, UNIQUE};
use crate::trace::{Record, Said};

/// Whether Terraform, or the provider's own SDK, says that the provider broke the contract.
pub(crate) fn is_breach(said: &Said) -> bool {
    said.diagnostic.violation.is_some() || wording::BREACH.is_match(&said.text())
}

/// Whether a record ends in what is a bug whatever was asked.
pub(crate) fn is_fault(record: &Record) -> bool {
    record.errors().any(|said| said.is_death() || is_breach(said))
}

/// Whether its errors are all the provider's own, and so might pass.
pub(crate) fn may_pass(record: &Record) -> bool {
    record.has_failed() && record.errors().all(|said| said.diagnostic.origin == Origin::Provider && !is_breach(said))
}

/// Whether they also say that the API may do better in a moment.
pub(crate) fn sounds_transient(record: &Record) -> bool {
    may_pass(record) && record.errors().all(|said| wording::TRANSIENT.is_match(&said.text()))
}

/// The first words of a message, up to where it starts to quote values.
pub(crate) fn gist(message: &str) -> String {
    let unquoted = message.split(['"', '\'', '`', '(', '[', '\n']).next().unwrap_or_default();
    let is_word = |word: &&str| word.trim_end_matches([':', ',']).chars().all(char::is_alphabetic);
    unquoted.split_whitespace().take_while(is_word).take(7).collect::<Vec<_>>().join(" ")
}

/// A message of a record without what differs from one case to the next: names, texts that were sent, and numbers.
pub(crate) fn without_values(message: &str, record: &Record) -> String {
    let unspelt = record.declared.values().fold(message.to_owned(), |text, it| it.naming.unspell(&text));
    let is_sent = |word: &str| {
        let is_it = |part: &Input| matches!(part, Input::Text(text) if text == word);
        word.to_lowercase().contains(UNIQUE) || record.declared.values().any(|it| it.config.any(&is_it))
    };
    let text = wording::WITH_DIGIT.replace_all(&unspelt, "");
    let words =
        text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty() && !is_sent(word));
    words.collect::<Vec<_>>().join(" ")
}

/// A diagnostic as a finding shows it: without the libraries' part of a Go stack, and without advice for a `Harness`.
pub(crate) fn abridged(diagnostic: &Diagnostic) -> Diagnostic {
    let mut short = diagnostic.clone();
    short.help.retain(|help| !help.contains("fresh_providers"));
    let is_own = |frame: &regex::Captures| !wording::LIBRARY_FRAME.is_match(&frame[1]);
    let last_own = wording::GO_FRAME.captures_iter(&diagnostic.detail).filter(is_own).last();
    if let Some(frame) = last_own.and_then(|frame| frame.get(0)).filter(|_| diagnostic.origin == Origin::Crash) {
        short.detail.truncate(frame.end());
    }
    short
}

/// Whether a message says that something which the configuration names is not there.
pub(crate) fn says_missing(message: &str) -> bool {
    wording::NOT_FOUND.is_match(message) || wording::MISSING.is_match(message)
}
