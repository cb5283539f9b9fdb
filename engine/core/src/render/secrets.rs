//! What must not be shown.
//!
//! A marked value hides itself. But providers get values without marks and may repeat them, and
//! source lines spell them out, so text is searched too.

use planproof_engine::{Configuration, State};
use planproof_model::schema::{Block, ProviderSchema};
use planproof_model::sorted::{self, SortedSet};
use planproof_model::{GoQuoted, HclQuoted, Kind, Marks, Text, Value};

pub(super) const HIDDEN: &str = "(sensitive value)";

/// A secret shorter than this would match ordinary words, so it is hidden only between quotes.
const DISTINCTIVE: usize = 4;

/// Letters alone, and no more than this many, may well be a word that a message has for another reason.
const LONGEST_WORD: usize = 11;

#[derive(Clone, Default)]
pub struct Secrets {
    texts: SortedSet<Text>,
    /// Attributes and variables whose values are secret.
    pub(super) names: SortedSet<Text>,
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

    pub fn add_state(&mut self, state: &State) {
        let objects = state.instances().flat_map(|(_, instance)| instance.objects());
        objects.filter(|(_, object)| !object.sensitive.is_empty()).for_each(|(_, object)| self.add(&object.shown()));
        state.outputs().values().filter(|output| output.sensitive).for_each(|output| self.add_whole(&output.value));
    }

    /// Learns the names of the variables, provider arguments and attributes in use that are declared secret.
    pub fn add_declared(&mut self, configuration: Option<&Configuration>, schemas: &[&ProviderSchema]) {
        schemas.iter().for_each(|schemas| self.add_names(&schemas.provider.block));
        for module in configuration.iter().flat_map(|configuration| configuration.config().modules()) {
            module.variables.values().filter(|it| it.sensitive || it.ephemeral).for_each(|it| self.add_name(&it.name));
            for resource in module.resources.keys() {
                let schema = schemas.iter().find_map(|schemas| schemas.of(resource.mode).get(&resource.type_name));
                schema.into_iter().for_each(|schema| self.add_names(&schema.block));
            }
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

    /// Every way in which the secrets may be spelled, longest first. Those who are `sparing` take a plain word for a
    /// secret only between quotes, and never if it is the name of a secret attribute.
    pub(super) fn spellings(&self, sparing: bool) -> Vec<String> {
        let mut spellings = Vec::new();
        for text in self.texts.iter().filter(|text| !sparing || !self.names.contains(*text)) {
            let is_word = text.len() <= LONGEST_WORD && text.bytes().all(|byte| byte.is_ascii_alphabetic());
            let quoted = [HclQuoted(text).to_string(), GoQuoted(text).to_string(), format!("{text:?}")];
            if text.len() >= DISTINCTIVE && !(sparing && is_word) {
                spellings.extend(quoted.iter().map(|quoted| quoted[1..quoted.len() - 1].to_owned()));
                spellings.push(text.to_string());
            }
            spellings.extend(quoted);
        }
        sorted::sort_by(&mut spellings, |a, b| b.len().cmp(&a.len()).then(a.cmp(b)));
        spellings.dedup();
        spellings
    }

    pub fn scrub(&self, text: &str) -> String {
        self.scrub_with(text, false)
    }

    /// For text that patterns are matched against. Tests are full of secrets such as `test` and `password`.
    pub fn scrub_sparingly(&self, text: &str) -> String {
        self.scrub_with(text, true)
    }

    fn scrub_with(&self, text: &str, sparing: bool) -> String {
        // A stand-in keeps a later secret from matching inside the replacement of an earlier one.
        const STAND_IN: &str = "\u{fffc}";
        let replace = |text: String, secret: &String| text.replace(secret, STAND_IN);
        self.spellings(sparing).iter().fold(text.replace(HIDDEN, STAND_IN), replace).replace(STAND_IN, HIDDEN)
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
