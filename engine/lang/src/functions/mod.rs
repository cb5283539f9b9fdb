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
mod signature;
pub mod terraform_provider;
mod text;
mod time;

use planproof_model::Value;
use planproof_model::provider::FunctionError;

use crate::Host;
pub use consistency::ResultHashes;
pub(crate) use filesystem::read_text;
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

/// Whether Terraform has a built-in function of that name.
pub fn exists(name: &str) -> bool {
    find(name).is_some() || SPECIAL_FORMS.contains(&without_namespace(name))
}

/// The names of all built-in functions.
pub fn names() -> impl Iterator<Item = &'static str> {
    all().map(|function| function.name).filter(|name| !RETIRED.contains(name)).chain(SPECIAL_FORMS)
}

/// Calls a function that [`find`] finds.
pub fn call(name: &str, arguments: Vec<Value>, host: &dyn Host) -> Result<Value, FunctionError> {
    let function = find(name).ok_or_else(|| FunctionError::new(format!("there is no function named {name:?}")))?;
    function.call(arguments, host)
}
