//! Whether a provider has an upgrade from a schema version at all.

use planproof_model::provider::UpgradeRequest;
use planproof_model::{Diagnostics, Origin};

use crate::Harness;

/// How far past the version in question one lies that has surely never existed.
const NEVER: u64 = 1000;

/// An upgrader may well refuse the object in the request. There is none if the answer is that for a version that never
/// existed, whatever its words.
pub fn lacks_upgrader(harness: &mut Harness, provider: &str, request: UpgradeRequest) -> bool {
    let mut refusal = |request: UpgradeRequest| {
        let answer = harness.try_with_provider(provider, |it| async move { it.upgrade_state(request).await });
        answer.map(|answer| without_numbers(&answer.diagnostics)).unwrap_or_default()
    };
    let (version, own) = (request.version.saturating_add(NEVER), refusal(request.clone()));
    !own.is_empty() && own == refusal(request.version(version))
}

fn without_numbers(said: &Diagnostics) -> Vec<String> {
    let errors = said.errors().filter(|error| error.origin == Origin::Provider);
    errors.map(|error| error.to_string().replace(|c: char| c.is_ascii_digit(), "")).collect()
}
