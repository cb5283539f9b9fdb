//! What must not be shown.
//!
//! A marked value hides itself. But providers get values without marks and may repeat them, and
//! source lines spell them out, so text is searched too.

use std::collections::BTreeSet;

use planproof_model::schema::Block;
use planproof_model::{GoQuoted, HclQuoted, Kind, Marks, Text, Value};

pub(super) const HIDDEN: &str = "(sensitive value)";

/// A secret shorter than this would match ordinary words, so it is hidden only between quotes.
const DISTINCTIVE: usize = 4;

#[derive(Clone, Default)]
pub(crate) struct Secrets {
    texts: BTreeSet<Text>,
    /// Attributes and variables whose values are secret.
    pub(super) names: BTreeSet<Text>,
}

impl Secrets {
    /// Learns the marked parts of a value.
    pub fn add(&mut self, value: &Value) {
        if value.marks().is_empty() {
            let marked = value.children().filter(|(_, part)| !part.deep_marks().is_empty());
            marked.for_each(|(_, part)| self.add(part));
        } else {
            self.add_whole(value);
        }
    }

    pub fn add_whole(&mut self, value: &Value) {
        match value.kind() {
            Kind::String(text) if !text.is_empty() => drop(self.texts.insert(text.clone())),
            Kind::Number(number) => drop(self.texts.insert(number.to_string().into())),
            _ => value.children().for_each(|(_, part)| self.add_whole(part)),
        }
    }

    pub fn absorb(&mut self, other: &Self) {
        self.texts.extend(other.texts.iter().cloned());
        self.names.extend(other.names.iter().cloned());
    }

    pub fn add_name(&mut self, name: &Text) {
        self.names.insert(name.clone());
    }

    /// Learns the names of a schema's sensitive and write-only attributes.
    pub fn add_names(&mut self, schema: &Block) {
        for (name, member) in schema.members() {
            if member.as_attribute().is_some_and(|attribute| attribute.sensitive || attribute.write_only) {
                self.add_name(name);
            } else if let Some(nested) = member.nested() {
                self.add_names(&nested.block);
            }
        }
    }

    /// Every way in which the secrets may be spelled, longest first.
    pub(super) fn spellings(&self) -> Vec<String> {
        let mut spellings = Vec::new();
        for text in &self.texts {
            let quoted = [HclQuoted(text).to_string(), GoQuoted(text).to_string(), format!("{text:?}")];
            if text.len() >= DISTINCTIVE {
                spellings.extend(quoted.iter().map(|quoted| quoted[1..quoted.len() - 1].to_owned()));
                spellings.push(text.to_string());
            }
            spellings.extend(quoted);
        }
        spellings.sort_by(|a, b| b.len().cmp(&a.len()).then(a.cmp(b)));
        spellings.dedup();
        spellings
    }

    pub fn scrub(&self, text: &str) -> String {
        // A stand-in keeps a later secret from matching inside the replacement of an earlier one.
        const STAND_IN: &str = "\u{fffc}";
        let replace = |text: String, secret: &String| text.replace(secret, STAND_IN);
        self.spellings().iter().fold(text.replace(HIDDEN, STAND_IN), replace).replace(STAND_IN, HIDDEN)
    }

    /// The value with those parts marked that are, or hold, a secret.
    pub fn mark(&self, value: &Value) -> Value {
        let holds =
            |text: &str| self.texts.iter().any(|secret| secret.len() >= DISTINCTIVE && text.contains(&**secret));
        let secret = match value.kind() {
            _ if self.texts.is_empty() => return value.clone(),
            Kind::String(text) => self.texts.contains(text) || holds(text),
            Kind::Number(number) => self.texts.contains(&*number.to_string()),
            Kind::Map(entries) if entries.iter().any(|(key, _)| holds(key)) => true,
            _ => return value.map_children(|_, part| self.mark(part)),
        };
        value.clone().marked(if secret { Marks::SENSITIVE } else { Marks::NONE })
    }
}
