//! Checks that each module is passed the provider configurations that it needs, and no others.

use planproof_model::address::ProviderSource;
use planproof_model::sorted::SortedMap;
use planproof_model::{Diagnostics, Span, Text};

use super::read::providers::{implied_name, name_fault};
use super::{Call, Module, PassedProvider, ProviderBlock, ProviderName};
use crate::evaluate_constant;
use crate::structure::Report;

pub(super) fn check(root: &Module, diagnostics: &mut Diagnostics) {
    check_module(root, None, diagnostics);
}

/// `repeated` is the `count`, `for_each` or `depends_on` of the nearest call that has one.
fn check_module(module: &Module, repeated: Option<&Span>, diagnostics: &mut Diagnostics) {
    check_names(module, diagnostics);
    super::instances::check_keys(module, diagnostics);
    for (call, child) in module.calls.values().zip(module.children.values()) {
        let own = call.repetition.expr().map(|expr| expr.span()).or(call
            .depends_on
            .iter()
            .flatten()
            .next()
            .map(|it| &it.span));
        let repeated = own.or(repeated);
        check_own_blocks(call, module, child, repeated, diagnostics);
        check_empty_blocks(child, diagnostics);
        check_aliases(call, child, diagnostics);
        call.providers.iter().for_each(|passed| check_passed(passed, module, child, diagnostics));
        check_module(child, repeated, diagnostics);
    }
}

fn check_names(module: &Module, diagnostics: &mut Diagnostics) {
    let mut local_names = std::collections::HashMap::new();
    for (name, required) in &module.required_providers {
        if let Some(first) = local_names.insert(&required.source, name) {
            let detail = format!(
                "Provider {} with the local name {name:?} was previously required as {first:?}. A provider can only \
                 be required once within required_providers.",
                required.source.short()
            );
            diagnostics.warning(&required.span, "Duplicate required provider", detail);
        }
    }
    for resource in module.resources.values().filter(|resource| resource.provider_name.is_none()) {
        let name = implied_name(&resource.address.type_name);
        if let Some(fault) = name_fault(name) {
            let detail = format!("{name:?} is an invalid implied provider local name: {fault}");
            diagnostics.error(&resource.span, "Invalid provider local name", detail);
        }
    }
}

/// Whether a block configures anything. An empty one only says that the module expects a configuration.
fn is_configured(block: &ProviderBlock) -> bool {
    !block.body.attributes.is_empty() || !block.body.blocks.is_empty()
}

/// A module's name in a sentence.
fn title(module: &Module) -> String {
    if module.path.is_empty() { "the root module".into() } else { module.path.to_string() }
}

fn check_own_blocks(call: &Call, parent: &Module, child: &Module, repeated: Option<&Span>, said: &mut Diagnostics) {
    let path = &child.path;
    if let Some(span) = repeated.filter(|_| child.providers.values().any(is_configured)) {
        let source = evaluate_constant(&call.source).map_or_else(|_| format!("\"{path}\""), |it| it.to_string());
        let detail = format!(
            "The module at {path} is a legacy module which contains its own local provider configurations, and so \
             calls to it may not use the count, for_each, or depends_on arguments.\n\nIf you also control the module \
             {source}, consider updating this module to instead expect provider configurations to be passed by its \
             caller."
        );
        said.error(span, "Module is incompatible with count, for_each, and depends_on", detail);
    }
    for passed in call.providers.iter().filter(|it| child.providers.get(&it.inner).is_some_and(is_configured)) {
        let detail = format!(
            "The configuration of {path} has its own local configuration for {}, and so it cannot accept an overridden \
             configuration provided by {}.",
            passed.inner,
            title(parent)
        );
        said.error(&passed.span, "Cannot override provider configuration", detail);
    }
}

fn check_empty_blocks(child: &Module, diagnostics: &mut Diagnostics) {
    let mut empty = SortedMap::<&Text, Vec<_>>::new();
    for (name, block) in child.providers.iter().filter(|(_, block)| !is_configured(block)) {
        empty.entry(&name.local).or_default().push((name, &block.span));
    }
    for (local, blocks) in empty {
        let listed: String = blocks.iter().map(|(name, _)| format!("        {name},\n")).collect();
        let has_alias = blocks.iter().any(|(name, _)| name.alias.is_some());
        let aliases =
            if has_alias { format!("      configuration_aliases = [\n{listed}      ]\n") } else { String::new() };
        let detail = format!(
            "Earlier versions of Terraform used empty provider blocks (\"proxy provider configurations\") for child \
             modules to declare their need to be passed a provider configuration by their callers. That approach was \
             ambiguous and is now deprecated.\n\nIf you control this module, you can migrate to the new declaration \
             syntax by removing all of the empty provider {local:?} blocks and then adding or updating an entry like \
             the following to the required_providers block of {}:\n    {local} = {{\n      source = {:?}\n{aliases}    }}",
            child.path,
            child.provider_source(local).short()
        );
        diagnostics.warning(blocks[0].1, "Redundant empty provider block", detail);
    }
}

fn check_aliases(call: &Call, child: &Module, diagnostics: &mut Diagnostics) {
    for (local, required) in &child.required_providers {
        for alias in &required.aliases {
            let name = ProviderName { local: local.clone(), alias: Some(alias.clone()) };
            if !child.providers.get(&name).is_some_and(is_configured)
                && !call.providers.iter().any(|it| it.inner == name)
            {
                let detail = format!(
                    "The child module requires an additional configuration for provider {}, with the local name \
                     \"{name}\".\n\nRefer to the module's documentation to understand the intended purpose of this \
                     additional provider configuration, and then add an entry for {name} in the \"providers\" \
                     meta-argument in the module block to choose which provider configuration the module should use \
                     for that purpose.",
                    required.source.short()
                );
                diagnostics.error(&call.span, "Missing required provider configuration", detail);
            }
        }
    }
}

fn check_passed(passed: &PassedProvider, parent: &Module, child: &Module, diagnostics: &mut Diagnostics) {
    const UNDEFINED: &str = "Reference to undefined provider";
    let PassedProvider { inner, outer, span, .. } = passed;
    let (wanted, given) = (child.provider_source(&inner.local), parent.provider_source(&outer.local));
    // Here even the name `terraform` is taken for a provider of the default namespace.
    let shown = |source: &ProviderSource| match source.is_builtin() {
        true => "hashicorp/terraform".to_owned(),
        false => source.short(),
    };
    let (path, caller, wanted_name, given_name) = (&child.path, title(parent), shown(&wanted), shown(&given));
    let is_declared =
        parent.required_providers.contains_key(&outer.local) || parent.providers.get(outer).is_some_and(is_configured);
    if outer.alias.is_none() && !is_declared {
        let detail = format!(
            "There is no explicit declaration for local provider name \"{outer}\" in {caller}, so Terraform is assuming \
             you mean to pass a configuration for provider {given_name:?}.\n\nTo clarify your intent and silence this \
             warning, add to {} a required_providers entry named \"{outer}\" with source = {given_name:?}, or a \
             different source address if appropriate.",
            parent.path.parent().filter(|path| !path.is_empty()).map_or("the root module".into(), |it| it.to_string())
        );
        diagnostics.warning(span, UNDEFINED, detail);
    }
    let required = child.required_providers.get(&inner.local);
    let is_required =
        required.is_some_and(|required| inner.alias.as_ref().is_none_or(|alias| required.aliases.contains(alias)));
    if !is_required && child.providers.get(inner).is_none_or(is_configured) {
        if wanted == child.dialect.implied_provider(&wanted.name) {
            let detail = format!(
                "There is no explicit declaration for local provider name \"{inner}\" in {path}, so Terraform is \
                 assuming you mean to pass a configuration for {wanted_name:?}.\n\nIf you also control the child \
                 module, add a required_providers entry named \"{inner}\" with the source address {wanted_name:?}."
            );
            diagnostics.warning(span, UNDEFINED, detail);
        } else {
            let detail = format!(
                "The child module does not declare any provider requirement with the local name \"{inner}\".\n\nIf you \
                 also control the child module, you can add a required_providers entry named \"{inner}\" with the \
                 source address {wanted_name:?} to accept this provider configuration."
            );
            diagnostics.error(span, UNDEFINED, detail);
        }
    }
    if wanted != given {
        let detail = match child.required_providers.iter().find(|(_, required)| required.source == given) {
            Some((other, _)) => format!(
                "The assigned configuration is for provider {given_name:?}, but local name {:?} in {caller} represents \
                 {wanted_name:?}.\n\nTo pass this configuration to the child module, use the local name {other:?} \
                 instead.",
                inner.local
            ),
            None => format!(
                "The local name \"{outer}\" in {caller} represents provider {given_name:?}, but \"{inner}\" in {path} \
                 represents {wanted_name:?}.\n\nEach provider has its own distinct configuration schema and provider \
                 types, so this module's \"{inner}\" can be assigned only a configuration for {wanted_name}, which is \
                 not required by {path}."
            ),
        };
        diagnostics.error(span, "Provider type mismatch", detail);
    }
}
