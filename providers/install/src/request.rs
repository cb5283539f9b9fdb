//! Which providers a working folder needs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use planproof_lang::config::testing::Tests;
use planproof_lang::config::{Config, Module};
use planproof_model::address::ProviderSource;
use planproof_model::{Diagnostic, Diagnostics};

use crate::version::Constraints;

/// A working folder, and what it needs providers for.
#[derive(Clone, Debug)]
pub struct Request<'a> {
    /// The folder that holds the lock file and `.terraform`.
    pub folder: &'a Path,
    /// The configuration in it.
    pub config: &'a Config,
    /// The providers of the state's objects.
    pub stored: BTreeSet<ProviderSource>,
    /// The providers in `TF_REATTACH_PROVIDERS`, which are neither installed nor locked.
    pub attached: BTreeSet<ProviderSource>,
}

#[derive(Default)]
pub struct Requirement {
    pub constraints: Constraints,
    /// Otherwise only the state needs the provider.
    pub is_configured: bool,
}

impl Request<'_> {
    pub(crate) fn requirements(
        &self,
        tests: Option<&Tests>,
    ) -> Result<BTreeMap<ProviderSource, Requirement>, Diagnostics> {
        let mut errors = Diagnostics::new();
        let required = |(provider, constraints)| (provider, Requirement { constraints, is_configured: true });
        let tested = tests.into_iter().flat_map(|it| &it.modules).flat_map(|root| root.tree());
        let modules = self.config.modules().chain(tested);
        let mut all: BTreeMap<_, _> = constraints(modules, &mut errors).into_iter().map(required).collect();
        let of_tests = tests.map(Tests::required_providers).unwrap_or_default();
        for provider in self.config.providers.keys().map(|it| &it.source).chain(&of_tests) {
            all.entry(provider.clone()).or_default();
        }
        all.values_mut().for_each(|it| it.is_configured = true);
        for provider in &self.stored {
            all.entry(provider.clone()).or_default();
        }
        errors.extend(all.keys().filter(|it| !self.attached.contains(it)).filter_map(address_error));
        if errors.is_empty() { Ok(all) } else { Err(errors) }
    }
}

/// What some modules together ask of each provider's version.
pub fn constraints<'a>(
    modules: impl Iterator<Item = &'a Module>,
    errors: &mut Diagnostics,
) -> BTreeMap<ProviderSource, Constraints> {
    let mut all = BTreeMap::<_, Constraints>::new();
    for module in modules {
        let listed = module.required_providers.values().map(|it| (it.source.clone(), &it.version, &it.span));
        let blocks = module.providers.iter();
        let blocks = blocks.map(|(name, it)| (module.provider_source(&name.local), &it.version, &it.span));
        for (provider, version, span) in listed.chain(blocks) {
            if let Err(why) = all.entry(provider).or_default().add(version.as_deref().unwrap_or("")) {
                let detail = format!("Incorrect version constraint syntax: {why}.");
                errors.push(Diagnostic::error("Invalid version constraint", detail).at(span));
            }
        }
    }
    all
}

/// Each part of an address becomes a folder's name and a part of a URL.
pub fn is_well_formed(provider: &ProviderSource) -> bool {
    let is_name = |part: &str, marks: &str| {
        part.starts_with(char::is_alphanumeric) && part.chars().all(|c| c.is_alphanumeric() || marks.contains(c))
    };
    is_name(&provider.host, "-.:") && is_name(&provider.namespace, "-_") && is_name(&provider.name, "-_")
}

fn address_error(provider: &ProviderSource) -> Option<Diagnostic> {
    if provider.namespace == "-" {
        let detail = format!(
            "This configuration or its associated state refers to the unqualified provider {:?}.\n\nYou must complete \
             the Terraform 0.13 upgrade process before upgrading to later versions.",
            provider.name
        );
        return Some(Diagnostic::error("Invalid legacy provider address", detail));
    }
    (!is_well_formed(provider)).then(|| {
        let detail = format!("{:?} is not of the form \"hostname/namespace/type\".", provider.to_string());
        Diagnostic::error("Invalid provider source address", detail)
    })
}
