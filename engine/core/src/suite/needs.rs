//! The providers and resource types that some test files use.

use std::sync::Arc;

use planproof_lang::config::testing::TestFile;
use planproof_lang::config::{Config, Resource};
use planproof_lang::suggest::did_you_mean;
use planproof_model::address::ProviderSource;
use planproof_model::sorted::SortedSet;
use planproof_model::{Diagnostic, Diagnostics};

/// What the runs test, each once.
fn configs(files: &[TestFile]) -> impl Iterator<Item = &Config> {
    let mut seen = SortedSet::new();
    let all = files.iter().flat_map(|file| &file.runs).flat_map(|(_, subject)| &subject.config);
    all.filter(move |config| seen.insert(Arc::as_ptr(config))).map(|config| &**config)
}

pub(super) fn resources(files: &[TestFile]) -> impl Iterator<Item = &Resource> {
    configs(files).flat_map(Config::modules).flat_map(|module| module.resources.values())
}

pub(super) fn needed_providers(files: &[TestFile]) -> SortedSet<&ProviderSource> {
    let in_graphs = files.iter().filter(|file| file.dialect.rules().tests.form_a_graph);
    let declared = in_graphs.flat_map(|file| file.providers.values()).map(|provider| &provider.source);
    configs(files).flat_map(providers_of).chain(declared).collect()
}

fn providers_of(config: &Config) -> impl Iterator<Item = &ProviderSource> {
    let required = config.modules().flat_map(|module| module.required_providers.values());
    required.map(|required| &required.source).chain(config.providers.keys().map(|provider| &provider.source))
}

/// Whether a provider that was added under `name` serves a source.
pub(super) fn stands_for(name: &str, source: &ProviderSource) -> bool {
    name == source.name || source.is_written_as(name)
}

/// An error for each of these providers and types that no run uses. The `required` providers count as used.
pub(super) fn unused<'a>(
    providers: impl Iterator<Item = &'a String>,
    types: &[String],
    files: &[TestFile],
    required: &SortedSet<ProviderSource>,
) -> Diagnostics {
    // What a broken configuration would use is not known.
    if files.iter().flat_map(|file| &file.runs).any(|(_, subject)| subject.config.is_err()) {
        return Diagnostics::new();
    }
    let mut needed = needed_providers(files);
    needed.extend(required);
    let providers = providers.filter(|name| !needed.iter().any(|source| stands_for(name, source))).map(|name| {
        let used: Vec<String> = needed.iter().filter(|it| !it.is_builtin()).map(ToString::to_string).collect();
        Diagnostic::error("Unused provider", format!("No test uses a provider {name:?}. The tests use {used:?}."))
    });
    let used = || resources(files).map(|resource| resource.address.type_name.as_str());
    let types = types.iter().filter(|name| !used().any(|used| used == *name)).map(|name| {
        let detail = format!("No test has a resource of the type {name:?}.{}", did_you_mean(name, used()));
        Diagnostic::error("Unknown resource type", detail)
    });
    providers.chain(types).collect()
}
