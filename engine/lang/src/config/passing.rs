//! Checks that each module is passed the provider configurations that it needs, and no others.

use planproof_model::address::ProviderSource;
use planproof_model::{Diagnostic, Diagnostics, Severity, Span};

use super::read::providers::{implied_name, name_fault};
use super::{Call, Module, PassedProvider, ProviderBlock, ProviderName};
use crate::structure::Report;

pub(super) fn check(root: &Module, diagnostics: &mut Diagnostics) {
    check_module(root, None, diagnostics);
}

/// `repeated` is the `count`, `for_each` or `depends_on` of the nearest call that has one.
fn check_module(module: &Module, repeated: Option<&Span>, diagnostics: &mut Diagnostics) {
    check_names(module, diagnostics);
    for (call, child) in module.calls.values().zip(module.children.values()) {
        let own = call.repetition.expr().map(|expr| expr.span()).or(call.depends_on.first().map(|it| &it.span));
        let repeated = own.or(repeated);
        check_own_blocks(call, child, repeated, diagnostics);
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
                required.source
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

fn check_own_blocks(call: &Call, child: &Module, repeated: Option<&Span>, diagnostics: &mut Diagnostics) {
    let path = &child.path;
    if let Some(span) = repeated.filter(|_| child.providers.values().any(is_configured)) {
        let detail = format!(
            "The module at {path} is a legacy module which contains its own local provider configurations, and so \
             calls to it may not use the count, for_each, or depends_on arguments."
        );
        diagnostics.error(span, "Module is incompatible with count, for_each, and depends_on", detail);
    }
    for (name, block) in &child.providers {
        if !is_configured(block) {
            let detail =
                format!("To say that {path} expects {name} from its caller, list it in required_providers instead.");
            diagnostics.warning(&block.span, "Redundant empty provider block", detail);
        } else if let Some(passed) = call.providers.iter().find(|passed| passed.inner == *name) {
            let detail = format!(
                "The configuration of {path} has its own local configuration for {name}, and so it cannot accept an \
                 overridden configuration provided by its caller."
            );
            diagnostics.error(&passed.span, "Cannot override provider configuration", detail);
        }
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
                     \"{name}\". Add an entry for {name} in the \"providers\" meta-argument in the module block.",
                    required.source
                );
                diagnostics.error(&call.span, "Missing required provider configuration", detail);
            }
        }
    }
}

fn check_passed(passed: &PassedProvider, parent: &Module, child: &Module, diagnostics: &mut Diagnostics) {
    let PassedProvider { inner, outer, span } = passed;
    let (wanted, given) = (child.provider_source(&inner.local), parent.provider_source(&outer.local));
    let required = child.required_providers.get(&inner.local);
    let is_required =
        required.is_some_and(|required| inner.alias.as_ref().is_none_or(|alias| required.aliases.contains(alias)));
    if !is_required && !child.providers.contains_key(inner) {
        let severity =
            if wanted == ProviderSource::implied(&wanted.name) { Severity::Warning } else { Severity::Error };
        let detail = format!(
            "There is no explicit declaration for local provider name \"{inner}\" in {}. Add it to that module's \
             required_providers, with the source address \"{wanted}\".",
            child.path
        );
        diagnostics.push(Diagnostic::new(severity, "Reference to undefined provider", detail).at(span));
    }
    if wanted != given {
        let detail = format!(
            "The local name \"{outer}\" represents provider \"{given}\", but \"{inner}\" in {} represents \
             \"{wanted}\".",
            child.path
        );
        diagnostics.error(span, "Provider type mismatch", detail);
    }
}
