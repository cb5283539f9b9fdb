//! `terraform` blocks.

use std::sync::Arc;

use planproof_model::address::ProviderSource;
use planproof_model::sorted::SortedMap;
use planproof_model::{Diagnostic, Diagnostics, Span, Text};

use super::declare;
use super::providers::{check_local_name, name_fault, provider, provider_name};
use crate::config::version::{Constraints, INVALID_CONSTRAINT};
use crate::config::{Module, RequiredProvider, StateStore, TERRAFORM_VERSION};
use crate::structure::{Fields, Report, items};
use crate::syntax::{Attribute, Block, Body};
use crate::{Expr, evaluate_constant};

/// What all of a module's `terraform` blocks say together.
#[derive(Default)]
pub struct Settings {
    required_version: Vec<Constraints>,
    required_providers: SortedMap<Text, RequiredProvider>,
    required_providers_at: Option<Span>,
    provider_meta: Vec<Block>,
    /// The `backend`, `cloud` or `state_store` block.
    storage: Option<Block>,
    encryption: Option<Span>,
}

impl Settings {
    pub fn read(&mut self, block: Block, overriding: bool, diagnostics: &mut Diagnostics) {
        let mut fields = Fields::of(block, diagnostics);
        if let Some(constraints) = fields.read("required_version", Constraints::read) {
            if overriding {
                self.required_version.clear();
            }
            self.required_version.push(constraints);
        }
        fields.read("language", check_edition);
        if let Some(attribute) = fields.attribute("experiments") {
            let detail = "Experimental features are intended only for gathering early feedback on new language \
                          designs, and so are available only in alpha releases of Terraform.";
            fields.diagnostics.error(&attribute.name_span, "Module uses experimental features", detail);
        }
        for block in fields.blocks("required_providers", &[]) {
            self.require_providers(block, overriding, fields.diagnostics);
        }
        self.encryption = fields.blocks("encryption", &[]).pop().map(|block| block.span).or(self.encryption.take());
        let provider_meta = fields.blocks("provider_meta", &["provider"]);
        self.provider_meta.extend(provider_meta.into_iter().filter(|_| !overriding));
        for (kind, labels) in [("cloud", &[][..]), ("state_store", &["type"]), ("backend", &["type"])] {
            for block in fields.blocks(kind, labels) {
                if let Some(first) = self.storage.as_ref().filter(|_| !overriding) {
                    fields.diagnostics.push(second_storage(first, &block));
                }
                self.storage = Some(block);
            }
        }
        fields.finish();
    }

    fn require_providers(&mut self, block: Block, overriding: bool, diagnostics: &mut Diagnostics) {
        if !overriding && let Some(first) = self.required_providers_at.replace(block.span.clone()) {
            let detail = format!(
                "A module may have only one required providers configuration. The required providers were previously \
                 configured at {}.",
                first.extent()
            );
            diagnostics.error(&block.span, "Duplicate required providers configuration", detail);
        }
        for entry in Fields::of(block, diagnostics).just_attributes() {
            if let Some(required) = required_provider(&entry, diagnostics) {
                self.required_providers.insert(entry.name, required);
            }
        }
    }

    /// Fills in the module's settings, and returns the constraints on Terraform's version.
    pub fn finish(self, module: &mut Module, diagnostics: &mut Diagnostics) -> Vec<Constraints> {
        (module.required_providers, module.encryption) = (self.required_providers, self.encryption);
        for block in self.provider_meta {
            let source = module.provider_source(&block.labels[0].text);
            diagnostics.keep(check_local_name(&block.labels[0].text, &block.span));
            for attribute in Fields::of(block.clone(), diagnostics).just_attributes() {
                diagnostics.keep(evaluate_constant(&attribute.expr));
            }
            let body = Arc::new(Body { span: block.span, ..block.body });
            declare(&mut module.provider_meta, source, body, |it| &it.span, "provider_meta block", diagnostics);
        }
        match self.storage {
            Some(block) if block.type_name == "state_store" => {
                module.state_store = state_store(block, module, diagnostics)
            }
            Some(block) => {
                let kind = if block.type_name == "cloud" { "Cloud" } else { "Backend" };
                let detail = "planproof keeps a test's state to itself, and never reads or writes real state.";
                diagnostics.warning(&block.span, format!("{kind} configuration ignored"), detail);
                module.backend = Some(block);
            }
            None => {}
        }
        self.required_version
    }
}

fn check_edition(expr: &Expr) -> Result<(), Diagnostic> {
    let (summary, detail) = match expr.as_keyword() {
        Some("TF2021") => return Ok(()),
        Some(_) => (
            "Unsupported language edition",
            format!(
                "Terraform v{TERRAFORM_VERSION} only supports language edition TF2021. This module requires a newer \
                 version of Terraform CLI."
            ),
        ),
        None => (
            "Invalid language edition",
            format!(
                "The language argument expects a bare language edition keyword. Terraform {TERRAFORM_VERSION} supports \
                 only language edition TF2021, which is the default."
            ),
        ),
    };
    Err(Diagnostic::error(summary, detail).at(expr.span()))
}

fn second_storage(first: &Block, second: &Block) -> Diagnostic {
    let summary = match (first.type_name.as_str(), second.type_name.as_str()) {
        ("cloud", "cloud") => "Duplicate HCP Terraform configurations".to_owned(),
        (one, other) if one == other => format!("Duplicate '{one}' configuration block"),
        (one @ "cloud", other) | (other, one @ "cloud") | (one, other @ "backend") | (other, one) => {
            format!("Conflicting '{one}' and '{other}' configuration blocks are present")
        }
    };
    let detail = format!(
        "A module may say only once where its state is stored, and already does so at {}.",
        first.span.extent()
    );
    Diagnostic::error(summary, detail).at(&second.span)
}

fn required_provider(entry: &Attribute, diagnostics: &mut Diagnostics) -> Option<RequiredProvider> {
    const INVALID: &str = "Invalid required_providers object";
    let (name, span) = (&entry.name, entry.expr.span());
    let mut required = RequiredProvider {
        source: span.dialect().implied_provider(name),
        version: None,
        aliases: Vec::new(),
        span: span.clone(),
    };
    diagnostics.keep(check_local_name(name, span))?;
    let Some(properties) = entry.expr.as_object() else {
        match evaluate_constant(&entry.expr) {
            Ok(version) if version.ty().is_primitive() => {
                required.version = diagnostics.keep(Constraints::from_value(&version, span)).and_then(|it| it.text)
            }
            _ => diagnostics.error(span, INVALID, "required_providers entries must be strings or objects."),
        }
        return Some(required);
    };
    for (key, value) in properties {
        let text = evaluate_constant(value).ok().filter(|value| value.as_str().is_some());
        match (diagnostics.keep(evaluate_constant(key))?.as_str(), text) {
            (Some("version"), Some(text)) => {
                required.version = diagnostics.keep(Constraints::from_value(&text, value.span())).and_then(|it| it.text)
            }
            (Some("version"), None) => {
                diagnostics.error(value.span(), INVALID_CONSTRAINT, "Version must be specified as a string.")
            }
            (Some("source"), Some(text)) => required.source = diagnostics.keep(source(text.as_str()?, value.span()))?,
            (Some("source"), None) => {
                diagnostics.error(value.span(), "Invalid source", "Source must be specified as a string.")
            }
            (Some("configuration_aliases"), _) => {
                let listed = diagnostics.keep(items(value))?;
                required.aliases.extend(listed.iter().filter_map(|item| configuration_alias(name, item, diagnostics)));
            }
            _ => {
                let detail = "required_providers objects can only contain \"version\", \"source\" and \
                              \"configuration_aliases\" attributes. To configure a provider, use a \"provider\" \
                              block.";
                diagnostics.error(key.span(), INVALID, detail);
            }
        }
    }
    Some(required)
}

fn source(text: &str, span: &Span) -> Result<ProviderSource, Diagnostic> {
    let refuse = |summary: &str, detail: String| Diagnostic::error(summary, detail).at(span);
    let source = span.dialect().provider_source(text).ok_or_else(|| {
        let detail = "The \"source\" attribute must be in the format \"[hostname/][namespace/]name\"";
        refuse("Invalid provider source string", detail.into())
    })?;
    let prefixed = source.name.starts_with("terraform-").then_some("it must not have the prefix \"terraform-\"");
    let faults = [
        ("type", source.name.clone(), name_fault(&source.name).or(prefixed)),
        ("namespace", source.namespace.clone(), name_fault(&source.namespace)),
    ];
    match faults.into_iter().find_map(|(part, name, fault)| Some((part, name, fault?))) {
        None => Ok(source),
        Some((part, name, fault)) => Err(refuse(
            &format!("Invalid provider {part}"),
            format!("Invalid provider {part} {name:?} in source {text:?}: {fault}\""),
        )),
    }
}

fn configuration_alias(local: &str, item: &Expr, diagnostics: &mut Diagnostics) -> Option<Text> {
    let name = provider_name(item, "configuration_aliases", diagnostics)?;
    if name.local != local {
        let detail = format!(
            "Configuration aliases must be prefixed with the provider name. Expected {local:?}, but found {:?}.",
            name.local
        );
        diagnostics.error(item.span(), "Invalid configuration_aliases value", detail);
    }
    name.alias
}

fn state_store(block: Block, module: &Module, diagnostics: &mut Diagnostics) -> Option<StateStore> {
    let (type_name, span) = (block.labels[0].text.clone(), block.span.clone());
    let mut fields = Fields::of(block, diagnostics);
    let mut blocks = fields.blocks("provider", &["type"]);
    let body = Arc::new(fields.rest("state_store"));
    let (summary, detail) = match blocks.len() {
        0 => ("Missing provider block", "A 'provider' block is required in 'state_store' blocks"),
        1 => match provider(blocks.pop()?, diagnostics)? {
            (name, _) if name.alias.is_some() => (
                "Unexpected provider alias",
                "Aliases are disallowed in the 'provider' block in the 'state_store' block",
            ),
            (name, _) if !module.required_providers.contains_key(&name.local) => (
                "Missing entry in required_providers",
                "The provider used for state storage must have a matching entry in required_providers.",
            ),
            (name, provider) => {
                return Some(StateStore {
                    type_name,
                    body,
                    source: module.provider_source(&name.local),
                    provider,
                    span,
                });
            }
        },
        _ => ("Duplicate provider block", "Only one 'provider' block should be present in a 'state_store' block"),
    };
    diagnostics.error(&span, summary, detail);
    None
}
