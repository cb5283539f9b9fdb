//! All that differs between Terraform and OpenTofu. Other code reads these tables, and never asks which dialect it has.

mod opentofu;
mod rules;
mod terraform;

use std::fmt;
use std::str::FromStr;

use opentofu::OPENTOFU;
pub use rules::{Rules, TestRules};
use serde::{Deserialize, Serialize};
use terraform::TERRAFORM;

use crate::address::ProviderSource;
use crate::{Diagnostics, Text};

/// Whose language and rules to follow. It parses from and displays as `terraform` or `opentofu`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Dialect {
    /// Terraform 1.15.5.
    #[default]
    Terraform,
    /// OpenTofu 1.11.5.
    OpenTofu,
}

impl Dialect {
    /// The environment variable that chooses a dialect where nothing else does.
    pub const VARIABLE: &str = "PLANPROOF_DIALECT";

    const ALL: [Self; 2] = [Self::Terraform, Self::OpenTofu];

    /// The release that it agrees with, and holds `required_version` against.
    pub const fn version(self) -> &'static str {
        self.rules().version
    }

    #[doc(hidden)]
    pub const fn rules(self) -> &'static Rules {
        match self {
            Self::Terraform => &TERRAFORM,
            Self::OpenTofu => &OPENTOFU,
        }
    }

    /// The other dialect, if it has something that this one lacks.
    #[doc(hidden)]
    pub fn other_with(self, has: impl Fn(&Rules) -> bool) -> Option<Self> {
        Self::ALL.into_iter().find(|other| has(other.rules())).filter(|_| !has(self.rules()))
    }

    /// Gives each diagnostic this dialect's summary.
    #[doc(hidden)]
    pub fn reword(self, diagnostics: &mut Diagnostics) {
        for said in diagnostics.iter_mut() {
            let mut all = self.rules().summaries.iter();
            if let Some((.., own)) =
                all.find(|(summary, words, _)| said.summary == *summary && said.detail.contains(words))
            {
                said.summary = (*own).into();
            }
        }
    }

    /// The help for someone who wrote in this dialect and chose the other.
    #[doc(hidden)]
    pub fn advice(self) -> String {
        let (product, variable) = (self.rules().product, Self::VARIABLE);
        format!("only {product} has this: choose it with `--dialect {self}`, {variable}={self} or the `dialect` method")
    }

    /// The source of a provider that `required_providers` does not list.
    pub fn implied_provider(self, name: &str) -> ProviderSource {
        let (host, namespace) =
            if name == "terraform" { ("terraform.io", "builtin") } else { (self.rules().registry, "hashicorp") };
        ProviderSource { host: Text::new_static(host), namespace: Text::new_static(namespace), name: name.into() }
    }

    /// Reads `name`, `namespace/name` or `host/namespace/name`, whatever characters the parts have.
    pub fn provider_source(self, text: &str) -> Option<ProviderSource> {
        let lower = text.to_lowercase();
        let (host, namespace, name) = match lower.split('/').collect::<Vec<_>>()[..] {
            ref parts if parts.contains(&"") => return None,
            [name] => return Some(self.implied_provider(name)),
            [namespace, name] => (self.rules().registry, namespace, name),
            [host, namespace, name] => (host, namespace, name),
            _ => return None,
        };
        Some(ProviderSource { host: host.into(), namespace: namespace.into(), name: name.into() })
    }
}

impl ProviderSource {
    /// Whether `text` is its address in either dialect.
    pub fn is_written_as(&self, text: &str) -> bool {
        Dialect::ALL.iter().any(|dialect| dialect.provider_source(text).as_ref() == Some(self))
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.rules().product.to_lowercase())
    }
}

impl FromStr for Dialect {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|dialect| dialect.rules().product.eq_ignore_ascii_case(text));
        found.ok_or_else(|| format!("the dialects are \"terraform\" and \"opentofu\", not {text:?}"))
    }
}
