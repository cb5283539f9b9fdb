//! Names that are declared twice, in Terraform's words for each kind.

use std::fmt::Display;

use planproof_model::address::{Mode, Resource};
use planproof_model::sorted::SortedMap;
use planproof_model::{Diagnostics, Span};

use crate::config::ProviderName;
use crate::structure::Report;

/// A summary and a detail.
type Words = (String, String);

/// Adds a declaration, or refuses it. `words` is given the name and the place of the first.
pub fn declare_as<K: Ord, T>(
    declared: &mut SortedMap<K, T>,
    (name, item): (K, T),
    span: fn(&T) -> &Span,
    words: impl FnOnce(&K, String) -> Words,
    diagnostics: &mut Diagnostics,
) {
    match declared.get_key_value(&name) {
        None => drop(declared.insert(name, item)),
        Some(_) if diagnostics.is_full() => {}
        Some((name, first)) => {
            let (summary, detail) = words(name, span(first).extent());
            diagnostics.error(span(&item), summary, detail);
        }
    }
}

/// Adds a declaration, or refuses it as a "Duplicate `what`".
pub fn declare<K: Ord + Display, T>(
    declared: &mut SortedMap<K, T>,
    name: K,
    item: T,
    span: fn(&T) -> &Span,
    what: impl Display,
    diagnostics: &mut Diagnostics,
) {
    let words = |name: &K, first| {
        let what = what.to_string();
        let detail = match what.as_str() {
            "variable declaration" => format!(
                "A variable named \"{name}\" was already declared at {first}. Variable names must be unique within a \
                 module."
            ),
            "local value definition" => format!(
                "A local value named \"{name}\" was already defined at {first}. Local value names must be unique \
                 within a module."
            ),
            "output definition" => format!(
                "An output named \"{name}\" was already defined at {first}. Output names must be unique within a module."
            ),
            "module call" => format!(
                "A module call named \"{name}\" was already defined at {first}. Module calls must have unique names \
                 within a module."
            ),
            "provider address" => format!(
                "A provider configuration was already passed to {name} at {first}. Each child provider configuration \
                 can be assigned only once."
            ),
            _ => format!("\"{name}\" was already declared at {first}. Names must be unique."),
        };
        (format!("Duplicate {what}"), detail)
    };
    declare_as(declared, (name, item), span, words, diagnostics);
}

pub fn of_check(name: &impl Display, first: String) -> Words {
    let detail = format!(
        "A check block named \"{name}\" was already declared at {first}. Check blocks must be unique within each module."
    );
    (format!("Duplicate check \"{name}\" configuration"), detail)
}

pub fn of_provider(ProviderName { local, alias }: &ProviderName, first: String) -> Words {
    let detail = match alias {
        None => format!(
            "A default (non-aliased) provider configuration for {local:?} was already given at {first}. If multiple \
             configurations are required, set the \"alias\" argument for alternative configurations."
        ),
        Some(alias) => format!(
            "A provider configuration for {local:?} with alias {alias:?} was already given at {first}. Each \
             configuration for the same provider must have a distinct alias."
        ),
    };
    ("Duplicate provider configuration".into(), detail)
}

/// `is_local` says that a list block is in the same file as the first, or that either data block is in a check.
pub fn of_resource(Resource { mode, type_name, name }: &Resource, first: String, is_local: bool) -> Words {
    let (subject, names, scope) = match mode {
        Mode::List if is_local => {
            let detail =
                format!("This query file already has a list block named {type_name}.{name} defined at {first}.");
            return ("Duplicate \"list\" block names".into(), detail);
        }
        Mode::List => (format!("A {type_name} list"), "List", ""),
        Mode::Data if is_local => {
            (format!("A {type_name} data resource"), "Resource", ", including within check blocks")
        }
        Mode::Data => (format!("A {type_name} data resource"), "Resource", ""),
        Mode::Ephemeral => (format!("A {type_name} ephemeral resource"), "Resource", ""),
        Mode::Action => ("An action".into(), "Resource", ""),
        _ => (format!("A {type_name} resource"), "Resource", ""),
    };
    let detail = format!(
        "{subject} named {name:?} was already declared at {first}. {names} names must be unique per type in each \
         module{scope}."
    );
    (format!("Duplicate {} {type_name:?} configuration", super::resources::keyword(*mode)), detail)
}
