//! Which of a test file's providers a run uses.

use std::collections::BTreeMap;

use planproof_model::address::Mode;
use planproof_model::{Diagnostic, Text};

use super::TestFile;
use crate::config::read::providers::implied_name;
use crate::config::{Module, PassedProvider, ProviderName, Resource};

/// Names in the module under test, each with the test file's name for the same provider.
pub(super) type Supplied = BTreeMap<ProviderName, ProviderName>;

/// For a run without a `providers` argument.
pub(super) fn by_default(file: &TestFile, module: &Module) -> Supplied {
    if !file.dialect.rules().tests.providers_must_be_named {
        return file.providers.keys().map(|name| (name.clone(), name.clone())).collect();
    }
    let all = file.providers.iter().filter_map(|(name, provider)| {
        let inner = ProviderName { local: module.provider_name(&provider.source).clone(), ..name.clone() };
        let is_wanted = module.provider_source(&inner.local) == provider.source && is_named(&inner, module);
        is_wanted.then(|| (inner, name.clone()))
    });
    all.collect()
}

/// An error for each entry of a `providers` argument that the file has no block for.
pub(super) fn undefined(file: &TestFile, passed: &[PassedProvider]) -> impl Iterator<Item = Diagnostic> {
    passed.iter().filter(|it| !file.providers.contains_key(&it.outer)).map(|passed| {
        let detail = "This provider block references a provider definition that does not exist.";
        Diagnostic::error(format!("Missing provider definition for {}", passed.outer), detail).at(&passed.span)
    })
}

pub(super) fn as_passed(file: &TestFile, passed: &[PassedProvider], module: &Module) -> Result<Supplied, Diagnostic> {
    let mut supplied = Supplied::new();
    for PassedProvider { inner, outer, span, .. } in passed {
        let (wanted, Some(provider)) = (module.provider_source(&inner.local), file.providers.get(outer)) else {
            continue;
        };
        if provider.source != wanted && file.dialect.rules().tests.providers_must_be_named {
            let detail = format!("Expected \"{wanted}\" but was \"{}\".", provider.source);
            return Err(Diagnostic::error("Mismatched provider configuration", detail).at(span));
        }
        supplied.insert(inner.clone(), outer.clone());
    }
    Ok(supplied)
}

/// Whether a module itself asks for a provider configuration. If only the modules that it calls do, Terraform gives
/// them the real provider, whatever the test file has.
fn is_named(name: &ProviderName, module: &Module) -> bool {
    let is_its = |resource: &Resource| match &resource.provider_name {
        Some(own) => own == name,
        None => name.alias.is_none() && implied_name(&resource.address.type_name) == name.local,
    };
    let has_alias = |aliases: &[Text]| name.alias.as_ref().is_none_or(|alias| aliases.contains(alias));
    module.required_providers.get(&name.local).is_some_and(|required| has_alias(&required.aliases))
        || module.providers.contains_key(name)
        || module.resources.values().any(|it| matches!(it.address.mode, Mode::Managed | Mode::Data) && is_its(it))
        || module.calls.values().flat_map(|call| &call.providers).any(|passed| passed.outer == *name)
}
