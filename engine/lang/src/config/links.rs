//! Checks what one module says about the declarations of those that it calls.

use planproof_model::{Diagnostics, Text};

use super::{Address, Call, Config, Import, Module, Removed, Resource, dropped};
use crate::structure::{Expected, Report, missing_argument};
use crate::syntax::Attribute;

pub(super) fn check_calls(module: &Module, diagnostics: &mut Diagnostics) {
    for (call, child) in module.calls.values().zip(module.children.values()) {
        check_arguments(call, child, diagnostics);
        check_calls(child, diagnostics);
    }
}

pub(super) fn check_imports(root: &Module, diagnostics: &mut Diagnostics) {
    root.imports.iter().for_each(|import| check_import(root, import, diagnostics));
}

fn check_arguments(call: &Call, child: &Module, diagnostics: &mut Diagnostics) {
    for (name, expr) in call.arguments.iter().filter(|(name, _)| !child.variables.contains_key(*name)) {
        let declared: Vec<&str> = child.variables.keys().map(Text::as_str).collect();
        let span = expr.span().clone();
        let argument = Attribute { name: name.clone(), expr: expr.clone(), name_span: span.clone(), span };
        diagnostics.push(Expected { attributes: &declared, blocks: &[] }.refuse_attribute(&argument));
    }
    for (name, variable) in &child.variables {
        match call.arguments.get(name) {
            Some(value) => dropped::warn(name, variable.ty.as_ref(), value, diagnostics),
            None if variable.default.is_none() => diagnostics.push(missing_argument(name, &call.span)),
            None => {}
        }
    }
}

impl Config {
    /// An error for each `removed` block whose target is still declared. Terraform finds these only as it plans.
    pub fn removed_but_declared(&self) -> Diagnostics {
        let mut errors = Diagnostics::new();
        for module in self.modules() {
            module.removed.iter().for_each(|removed| check_removed(module, removed, &mut errors));
        }
        errors
    }
}

fn check_removed(module: &Module, removed: &Removed, diagnostics: &mut Diagnostics) {
    let (kind, is_declared) = match &removed.from {
        Address::Module(calls) => ("module", module.descendant(&calls.path()).is_some()),
        Address::Resource(instance) => ("resource", module.resource(&instance.config()).is_some()),
    };
    if is_declared {
        let detail = format!(
            "This statement declares that {} was removed, but it is still declared in configuration.",
            removed.from
        );
        diagnostics.error(&removed.span, format!("Removed {kind} still exists"), detail);
    }
}

fn check_import(root: &Module, import: &Import, diagnostics: &mut Diagnostics) {
    let differs = |resource: &Resource| resource.provider_name != import.provider_name;
    let target = &import.to.target;
    if import.provider_name.is_some() && (!target.module.is_empty() || root.resource(target).is_some_and(differs)) {
        let instead = match target.module.is_empty() {
            true => {
                "provider argument in the target resource block to configure the provider for a resource with explicit \
                 provider configuration"
            }
            false => {
                "providers argument within the module block to configure providers for all resources within a module, \
                 including imported resources"
            }
        };
        let detail = format!(
            "The provider argument can only be specified in import blocks that will generate configuration.\n\nUse the \
             {instead}."
        );
        diagnostics.error(&import.span, "Invalid import provider argument", detail);
    }
}
