//! Names are slots in a case, which are filled in when it runs.

use super::Address;
use crate::dice::Dice;

/// Stands, in generated text, for letters that differ with each object of each run, so that no two
/// share a name. It is as long as they are and of the same kind, so it passes the same validators.
pub(crate) const UNIQUE: &str = "qzqzq";

pub(crate) fn is_unique(text: &str) -> bool {
    text.contains(UNIQUE) || text.contains(&UNIQUE.to_uppercase())
}

/// What makes one object's generated names its own.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Naming {
    /// The letters that take the place of [`UNIQUE`].
    pub letters: String,
    /// What the author wants names to start with.
    pub prefix: String,
}

impl Naming {
    /// The same seed gives an object the same names again.
    pub fn of(object: &Address, seed: &str, prefix: &str) -> Self {
        Self { letters: Dice::new(&format!("{seed} {object}")).letters(UNIQUE.len()), prefix: prefix.to_owned() }
    }

    pub fn spell(&self, text: &str) -> String {
        text.replace(UNIQUE, &self.letters).replace(&UNIQUE.to_uppercase(), &self.letters.to_uppercase())
    }

    /// A provider's message as it would read about the generated text.
    pub fn unspell(&self, text: &str) -> String {
        text.replace(&self.letters, UNIQUE).replace(&self.letters.to_uppercase(), &UNIQUE.to_uppercase())
    }

    pub fn is_in(&self, text: &str) -> bool {
        text.to_ascii_lowercase().contains(&self.letters)
    }
}
