//! `moved`, `removed` and `import` blocks.

use std::collections::HashMap;

use planproof_model::address::{Key, Mode};
use planproof_model::{Diagnostic, Diagnostics};

use super::providers::{provider_argument, unresolved};
use super::provisioners;
use crate::config::{Address, AddressExpr, Import, ImportBy, Moved, Removed};
use crate::structure::{Fields, Report, traversal};
use crate::syntax::Block;
use crate::{Expr, Target};

pub fn moved(block: Block, diagnostics: &mut Diagnostics) -> Option<Moved> {
    let span = block.span.clone();
    let mut fields = Fields::of(block, diagnostics);
    let [from, to] =
        ["from", "to"].map(|name| fields.required(name).and_then(|it| fields.diagnostics.keep(Address::read(&it))));
    fields.finish();
    for (name, end) in [("from", &from), ("to", &to)].into_iter().filter(|_| span.dialect().rules().echoes_bad_moves) {
        if end.as_ref().is_none_or(|end| matches!(end, Address::Resource(it) if it.resource.mode == Mode::Ephemeral)) {
            let detail = format!("What {name:?} refers to cannot be moved.");
            diagnostics.error(&span, "Invalid \"moved\" address", detail);
        }
    }
    let (from, to) = from.zip(to)?;
    if matches!(from, Address::Module(_)) != matches!(to, Address::Module(_)) {
        let detail = "The \"from\" and \"to\" addresses must either both refer to resources or both refer to modules.";
        diagnostics.error(&span, "Invalid \"moved\" addresses", detail);
    }
    Some(Moved { from, to, span })
}

pub fn removed(block: Block, diagnostics: &mut Diagnostics) -> Option<Removed> {
    let (span, before) = (block.span.clone(), diagnostics.len());
    let by_default = span.dialect().rules().removed_destroys;
    let mut fields = Fields::of(block, diagnostics);
    let from = fields.required("from").and_then(|from| fields.diagnostics.keep(removed_address(&from)));
    let lifecycles = match by_default {
        true => fields.blocks("lifecycle", &[]),
        false => fields.single("lifecycle", "Duplicate lifecycle block").into_iter().collect(),
    };
    let mut destroy = None;
    for lifecycle in lifecycles {
        let mut lifecycle = Fields::of(lifecycle, fields.diagnostics);
        destroy = lifecycle.flag("destroy").or(destroy);
        lifecycle.finish();
    }
    let provisioners = provisioners::of_removed(&mut fields, from.as_ref());
    fields.finish();
    let removed = Removed { from: from?, destroy: destroy.unwrap_or(by_default), provisioners, span };
    if !by_default && !diagnostics[before..].iter().any(Diagnostic::is_error) {
        warn_of_forgetting(&removed, destroy.is_some(), diagnostics);
    }
    Some(removed)
}

fn warn_of_forgetting(removed: &Removed, is_chosen: bool, diagnostics: &mut Diagnostics) {
    if !is_chosen {
        let detail =
            "Its objects are forgotten. Say so with `lifecycle { destroy = false }`, or destroy them with `true`.";
        diagnostics.warning(&removed.span, "Missing lifecycle from the removed block", detail);
    } else if !removed.destroy && !removed.provisioners.is_empty() {
        let detail = "Provisioners run only for objects that are destroyed, and these are forgotten.";
        diagnostics.warning(&removed.span, "Removed block provisioners will not be executed", detail);
    }
}

fn removed_address(expr: &Expr) -> Result<Address, Diagnostics> {
    let address = Address::read(expr)?;
    let (module, instance) = match &address {
        Address::Module(module) => (module, None),
        Address::Resource(instance) => (&instance.module, Some(instance)),
    };
    let (summary, detail) = match instance {
        _ if module.iter().any(|(_, key)| *key != Key::None) => (
            "Module instance keys not allowed",
            "Module address must be a module (e.g. \"module.foo\"), not a module instance (e.g. \"module.foo[1]\").",
        ),
        Some(instance) if instance.key != Key::None => (
            "Resource instance keys not allowed",
            "Resource address must be a resource (e.g. \"test_instance.foo\"), not a resource instance (e.g. \
             \"test_instance.foo[1]\").",
        ),
        Some(instance) if instance.resource.mode == Mode::Data => (
            "Data source address not allowed",
            "Data sources are never destroyed, so they are not valid targets of removed blocks. To remove the data \
             source from state, remove the data source block from configuration.",
        ),
        _ => return Ok(address),
    };
    Err(Diagnostic::error(summary, detail).at(expr.span()).into())
}

pub fn import(block: Block, diagnostics: &mut Diagnostics) -> Option<Import> {
    let span = block.span.clone();
    let mut fields = Fields::of(block, diagnostics);
    let (for_each, provider_name) = (fields.expr("for_each"), provider_argument(&mut fields));
    let to = fields.required("to").and_then(|to| fields.diagnostics.keep(import_address(&to, for_each.is_some())));
    let by = match (fields.expr("id"), fields.expr("identity")) {
        (Some(id), None) => Ok(ImportBy::Id(id)),
        (None, Some(identity)) => Ok(ImportBy::Identity(identity)),
        (None, None) => Err("At least one of 'id' or 'identity' must be specified."),
        (Some(_), Some(_)) => Err("Only one of 'id' or 'identity' can be specified."),
    };
    fields.finish();
    let by = diagnostics.keep(by.map_err(|detail| Diagnostic::error("Invalid import block", detail).at(&span)));
    Some(Import { to: to?, by: by?, for_each, provider_name, provider: unresolved(), span })
}

fn import_address(expr: &Expr, is_repeated: bool) -> Result<AddressExpr, Diagnostics> {
    let address = AddressExpr::read_instance(expr)?;
    if !is_repeated && let Err(error) = traversal(expr) {
        let detail = "A resource instance address is required here. The module path must be followed by a resource \
                      instance specification.";
        return Err(vec![error, Diagnostic::error("Invalid address", detail).at(expr.span())].into());
    }
    if address.target.resource.mode != Mode::Managed {
        return Err(Diagnostic::error("Invalid import address", "Only managed resources can be imported.")
            .at(expr.span())
            .into());
    }
    match address.references()?.iter().find(|it| !matches!(it.target, Target::EachKey | Target::EachValue)) {
        None => Ok(address),
        Some(other) => {
            let detail = "Only \"each.key\" and \"each.value\" can be used in import address index expressions.";
            Err(Diagnostic::error("Unknown variable", detail).at(&other.span).into())
        }
    }
}

pub fn refuse_repeated_imports(imports: &[Import], diagnostics: &mut Diagnostics) {
    let mut seen = HashMap::new();
    for import in imports {
        if let Some(first) = import.to.constant().and_then(|instance| seen.insert(instance, &import.span))
            && !diagnostics.is_full()
        {
            let (target, first) = (import.to.target.to_string(), first.extent());
            let detail = format!(
                "An import block for the resource {target:?} was already declared at {first}. A resource can have \
                 only one import block."
            );
            diagnostics.error(&import.span, format!("Duplicate import configuration for {target:?}"), detail);
        }
    }
}
