//! Which of a test file's providers a run uses.

use planproof_model::address::{Mode, ProviderSource};
use planproof_model::sorted::{SortedMap, SortedSet};
use planproof_model::{Diagnostic, Diagnostics, Text};

use super::{Run, TestFile};
use crate::config::read::providers::implied_name;
use crate::config::{Module, PassedProvider, ProviderName, Resource};

/// Names in the module under test, each with the test file's name for the same provider.
pub(super) type Supplied = SortedMap<ProviderName, ProviderName>;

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

/// A mock that need not be named is looked for under its provider's type. Under another name, the real one would run.
pub(super) fn ignored_mocks(file: &TestFile, supplied: &Supplied, module: &Module) -> Diagnostics {
    let mocks =
        supplied.iter().map(|(inner, outer)| (inner, &file.providers[outer])).filter(|(_, it)| it.mock.is_some());
    let ignored = mocks.filter_map(|(inner, mock)| {
        let name = module.provider_source(&inner.local).name;
        let by_type = ProviderName { local: name.clone(), ..inner.clone() };
        let detail = format!("In this dialect a mock takes effect only under the name {name:?}.");
        (!supplied.contains_key(&by_type))
            .then(|| Diagnostic::error("Mock provider ignored", detail).at(&mock.block.span))
    });
    ignored.filter(|_| !file.dialect.rules().tests.providers_must_be_named).collect()
}

/// The providers of a module and of all that it calls.
pub(super) fn required(root: &Module) -> SortedSet<ProviderSource> {
    let mut all = SortedSet::new();
    for module in root.tree() {
        all.extend(module.required_providers.values().map(|it| it.source.clone()));
        all.extend(module.providers.keys().map(|name| module.provider_source(&name.local)));
        all.extend(module.resources.values().map(|resource| {
            let implied = || implied_name(&resource.address.type_name).into();
            module.provider_source(&resource.provider_name.as_ref().map_or_else(implied, |it| it.local.clone()))
        }));
        let targets = module.imports.iter().map(|import| (import, &import.to.target));
        let generated = targets.filter(|(_, to)| to.module.is_empty() && module.resource(to).is_none());
        all.extend(generated.map(|(import, to)| {
            let implied = || implied_name(&to.resource.type_name).into();
            module.provider_source(&import.provider_name.as_ref().map_or_else(implied, |it| it.local.clone()))
        }));
    }
    all
}

/// `file` has the runs before this one.
pub(super) fn as_passed(
    file: &TestFile,
    run: &Run,
    passed: &[PassedProvider],
    module: &Module,
) -> Result<Supplied, Diagnostic> {
    let mut supplied = Supplied::new();
    for PassedProvider { inner, outer, span, .. } in passed {
        let (wanted, Some(provider)) = (module.provider_source(&inner.local), file.providers.get(outer)) else {
            continue;
        };
        let may_be_stored = || {
            let earlier = file.runs.iter().filter(|(it, _)| it.applies && it.state_key == run.state_key);
            earlier.flat_map(|(_, subject)| &subject.config).any(|config| required(&config.root).contains(&wanted))
        };
        let is_declared =
            || is_named(inner, module) || module.resources.values().any(|it| it.provider_name.as_ref() == Some(inner));
        let refuse = |summary: &str, detail: String| Err(Diagnostic::error(summary, detail).at(span));
        if file.dialect.rules().tests.providers_must_be_named {
            if provider.source != wanted {
                return refuse(
                    "Mismatched provider configuration",
                    format!("Expected \"{wanted}\" but was \"{}\".", provider.source),
                );
            } else if (inner.alias.is_some() && !is_declared())
                || !(required(module).contains(&wanted) || may_be_stored())
            {
                return refuse(
                    "Unexpected provider configuration",
                    format!("The module under test does not use the provider {inner}."),
                );
            }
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
