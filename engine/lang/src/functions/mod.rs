//! Terraform's built-in functions.
//!
//! Each is declared as a signature beside its code. The signature says which arguments may be null,
//! unknown or marked, and [`Function::call`] deals with all the others, so most bodies see only
//! plain values.

mod call;
mod collection;
mod consistency;
mod conversion;
mod crypto;
mod encoding;
mod filesystem;
mod format;
mod network;
mod numeric;
mod prefix;
mod signature;
mod text;
mod time;

use planproof_model::provider::FunctionError;
use planproof_model::{Dialect, Value};

use crate::Host;
pub(crate) use call::{failure, invalid};
pub use consistency::ResultHashes;
pub(crate) use encoding::unknown_encoding;
pub(crate) use filesystem::read_text;
pub(crate) use prefix::unknown_with_prefix;
pub use signature::Function;

const GROUPS: &[&[Function]] = &[
    collection::maps::FUNCTIONS,
    collection::search::FUNCTIONS,
    collection::sequences::FUNCTIONS,
    collection::sets::FUNCTIONS,
    conversion::FUNCTIONS,
    text::FUNCTIONS,
    text::matching::FUNCTIONS,
    format::FUNCTIONS,
    numeric::FUNCTIONS,
    encoding::FUNCTIONS,
    crypto::FUNCTIONS,
    filesystem::FUNCTIONS,
    network::FUNCTIONS,
    time::FUNCTIONS,
];

/// The functions that take expressions instead of values, and so belong to the evaluator.
const SPECIAL_FORMS: [&str; 5] = ["can", "convert", "templatefile", "templatestring", "try"];

/// The functions that are still recognised, only to say what replaced them.
const RETIRED: [&str; 2] = ["list", "map"];

fn all() -> impl Iterator<Item = &'static Function> {
    GROUPS.iter().copied().flatten()
}

fn without_namespace(name: &str) -> &str {
    name.strip_prefix("core::").unwrap_or(name)
}

/// The function of that name, with or without `core::`.
///
/// `try`, `can`, `convert`, `templatefile` and `templatestring` are not found: they need the
/// evaluator.
pub fn find(name: &str) -> Option<&'static Function> {
    let name = without_namespace(name);
    all().find(|function| function.name == name)
}

/// The other dialect, if only that one has the function.
pub(crate) fn owner(name: &str, dialect: Dialect) -> Option<Dialect> {
    dialect.other_with(|rules| rules.own_functions.contains(&without_namespace(name)))
}

/// Whether any dialect has a built-in function of that name.
pub fn exists(name: &str) -> bool {
    find(name).is_some() || SPECIAL_FORMS.contains(&without_namespace(name))
}

/// The names of all of a dialect's built-in functions.
pub fn names(dialect: Dialect) -> impl Iterator<Item = &'static str> {
    let names = all().map(|function| function.name).chain(SPECIAL_FORMS);
    names.filter(move |name| !RETIRED.contains(name) && owner(name, dialect).is_none())
}

/// Calls a function that [`find`] finds.
pub fn call(name: &str, arguments: Vec<Value>, host: &dyn Host) -> Result<Value, FunctionError> {
    let function = find(name).ok_or_else(|| FunctionError::new(format!("there is no function named {name:?}")))?;
    function.call(arguments, host)
}
