//! `provider` blocks, and the arguments that name them.

use planproof_model::address::{ModulePath, ProviderConfig, ProviderSource};
use planproof_model::sorted::SortedMap;
use planproof_model::{Diagnostic, Diagnostics, Dialect, Rules, Span, Text};

use super::common::{check_name, refuse_reserved, unquoted};
use super::declare;
use crate::Expr;
use crate::config::version::Constraints;
use crate::config::{PassedProvider, ProviderBlock, ProviderName};
use crate::structure::{Fields, Link, Report, chain};
use crate::syntax::Block;

pub fn provider(block: Block, diagnostics: &mut Diagnostics) -> Option<(ProviderName, ProviderBlock)> {
    let span = block.span.clone();
    let (name, mut fields) = named(block, diagnostics)?;
    let version = fields.read("version", Constraints::read);
    if let Some(version) = &version {
        let summary = "Version constraints inside provider configuration blocks are deprecated";
        let detail = "Terraform 0.13 and earlier allowed provider version constraints inside the provider \
                      configuration block, but that is now deprecated and will be removed in a future version of \
                      Terraform. To silence this warning, move the provider version constraint into the \
                      required_providers block.";
        fields.diagnostics.warning(&version.span, summary, detail);
    }
    let for_each = for_each(&name, &mut fields);
    for reserved in ["count", "depends_on", "for_each", "source"] {
        if let Some(attribute) = fields.attribute_of_any_dialect(reserved) {
            let detail = format!(
                "The provider argument name {reserved:?} is reserved for use by Terraform in a future version."
            );
            let error = Diagnostic::error("Reserved argument name in provider block", detail);
            fields.refuse(reserved, error.at(&attribute.name_span));
        }
    }
    refuse_reserved(&mut fields, "lifecycle", &[], "provider");
    refuse_reserved(&mut fields, "locals", &[], "provider");
    let version = version.and_then(|it| it.text);
    Some((name, ProviderBlock { version, for_each, ..ProviderBlock::new(fields.rest("provider"), span) }))
}

pub fn for_each(name: &ProviderName, fields: &mut Fields<'_>) -> Option<Expr> {
    let expr = fields.expr("for_each")?;
    if name.alias.is_none() {
        let detail = "The for_each argument is allowed only for provider configurations with an alias.";
        fields.diagnostics.error(expr.span(), "Alias required when using \"for_each\"", detail);
    }
    Some(expr)
}

/// The name that a block's label and `alias` give it, and the rest of its body.
pub fn named(block: Block, diagnostics: &mut Diagnostics) -> Option<(ProviderName, Fields<'_>)> {
    let (local, span) = (block.labels[0].text.clone(), block.span.clone());
    diagnostics.keep(check_local_name(&local, &span))?;
    let mut fields = Fields::of(block, diagnostics);
    let before = fields.diagnostics.len();
    let alias = fields.text("alias").or_else(|| (fields.diagnostics.len() > before).then(Text::default));
    alias.iter().for_each(|alias| check_name(alias, &span, "Invalid provider configuration alias", fields.diagnostics));
    Some((ProviderName { local, alias }, fields))
}

/// Why text cannot be a provider's name or namespace, in any letter case.
pub fn name_fault(name: &str) -> Option<&'static str> {
    if name.is_empty() {
        Some("must have at least one character")
    } else if name.contains("--") {
        Some("cannot use multiple consecutive dashes")
    } else if name.starts_with('-') || name.ends_with('-') || !name.chars().all(|c| c.is_alphanumeric() || c == '-') {
        Some("must contain only letters, digits, and dashes, and may not use leading or trailing dashes")
    } else {
        None
    }
}

pub fn check_local_name(name: &str, span: &Span) -> Result<(), Diagnostic> {
    let detail = match name_fault(name) {
        Some(fault) => format!("{name} is an invalid provider local name: {fault}"),
        None if name.chars().any(char::is_uppercase) => {
            format!(
                "Provider names must be normalized. Replace {name:?} with {:?} to fix this error.",
                name.to_lowercase()
            )
        }
        None => return Ok(()),
    };
    Err(Diagnostic::error("Invalid provider local name", detail).at(span))
}

/// The local name that a resource type implies: its first word.
pub fn implied_name(type_name: &str) -> &str {
    type_name.split('_').next().unwrap_or_default()
}

/// What stands for a block's provider until the whole tree is known.
pub fn unresolved() -> ProviderConfig {
    ProviderConfig { module: ModulePath::ROOT, source: ProviderSource::implied(""), alias: None }
}

pub fn provider_argument(fields: &mut Fields<'_>) -> Option<ProviderName> {
    provider_name(&fields.expr("provider")?, "provider", fields.diagnostics)
}

pub fn provider_name(expr: &Expr, argument: &str, diagnostics: &mut Diagnostics) -> Option<ProviderName> {
    match keyed_name(expr, argument, diagnostics)? {
        (name, None) => Some(name),
        _ => diagnostics.keep(Err(invalid_reference(expr, argument))),
    }
}

/// A name, and the key that may follow its alias in a dialect where providers have instances.
pub fn keyed_name(expr: &Expr, argument: &str, diagnostics: &mut Diagnostics) -> Option<(ProviderName, Option<Expr>)> {
    let lacks_keys = expr.span().dialect().other_with(|it: &Rules| it.own_words.contains(&("provider", "for_each")));
    let (local, alias, key) = match &chain(&unquoted(expr, diagnostics)?).unwrap_or_default()[..] {
        [Link::Name(local)] => (local.clone(), None, None),
        [Link::Name(local), Link::Name(alias)] => (local.clone(), Some(alias.clone()), None),
        [Link::Name(local), Link::Name(alias), Link::Key(key)] if lacks_keys.is_none() => {
            (local.clone(), Some(alias.clone()), Some(key.clone()))
        }
        links => {
            let mut error = invalid_reference(expr, argument);
            error.help.extend(lacks_keys.filter(|_| matches!(links, [_, _, Link::Key(_)])).map(Dialect::advice));
            return diagnostics.keep(Err(error));
        }
    };
    diagnostics.keep(check_local_name(&local, expr.span()))?;
    Some((ProviderName { local, alias }, key))
}

fn invalid_reference(expr: &Expr, argument: &str) -> Diagnostic {
    let detail = format!(
        "The {argument} argument requires a provider type name, optionally followed by a period and then a \
         configuration alias."
    );
    Diagnostic::error("Invalid provider configuration reference", detail).at(expr.span())
}

pub fn passed_providers(fields: &mut Fields<'_>) -> Vec<PassedProvider> {
    let Some(expr) = fields.expr("providers") else { return Vec::new() };
    let diagnostics = &mut *fields.diagnostics;
    let Some(entries) = expr.as_object() else {
        diagnostics.error(expr.span(), "Invalid expression", "A static map expression is required.");
        return Vec::new();
    };
    let mut passed = SortedMap::new();
    for (key, value) in entries {
        let inner = provider_name(key, "providers", diagnostics);
        if let Some((inner, (outer, instance))) = inner.zip(keyed_name(value, "providers", diagnostics)) {
            let span = Span::new(key.span().file(), key.span().range().start..value.span().range().end);
            let entry = PassedProvider { inner: inner.clone(), outer, key: instance, span };
            declare(&mut passed, inner, entry, |it| &it.span, "provider address", diagnostics);
        }
    }
    passed.into_values().collect()
}
