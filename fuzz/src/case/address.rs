//! What the objects of a case are called.

use std::fmt;

use planproof_model::Text;
use serde::{Deserialize, Serialize};

/// The labels of a case's objects of the type that it is about.
pub(crate) const OBJECTS: [&str; 8] = ["a", "b", "c", "d", "e", "f", "g", "h"];

/// One resource block.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct Address {
    pub type_name: Text,
    pub label: Text,
    /// Tells apart parents that are configured alike, counting from 0.
    pub number: usize,
}

impl Address {
    pub fn own(type_name: &str, position: usize) -> Self {
        Self { type_name: type_name.into(), label: OBJECTS[position.min(OBJECTS.len() - 1)].into(), number: 0 }
    }

    /// A parent, with a label made of some words.
    pub fn parent(type_name: &str, words: &str) -> Self {
        let label = words.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let is_usable = label.len() > 1 && label.starts_with(|c: char| c.is_ascii_lowercase());
        let label = if is_usable { label } else { format!("parent_{label}") };
        Self { type_name: type_name.into(), label: label.into(), number: 0 }
    }

    pub fn numbered(&self, number: usize) -> Self {
        Self { number, ..self.clone() }
    }

    pub fn is_parent(&self) -> bool {
        !OBJECTS.contains(&self.label.as_str())
    }

    /// Its block's second label.
    pub fn name(&self) -> String {
        if self.number == 0 { self.label.to_string() } else { format!("{}-{}", self.label, self.number + 1) }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}.{}", self.type_name, self.name())
    }
}

impl From<Address> for String {
    fn from(address: Address) -> Self {
        address.to_string()
    }
}

impl TryFrom<String> for Address {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let is_name = planproof_lang::syntax::is_identifier;
        let parts = text.split_once('.').filter(|(type_name, name)| is_name(type_name) && is_name(name));
        let (type_name, name) = parts.ok_or_else(|| format!("{text:?} is not the address of a resource"))?;
        let numbered = name.rsplit_once('-').and_then(|(label, it)| Some((label, it.parse::<usize>().ok()?)));
        let (label, number) = numbered.unwrap_or((name, 1));
        Ok(Self { type_name: type_name.into(), label: label.into(), number: number.saturating_sub(1) })
    }
}
