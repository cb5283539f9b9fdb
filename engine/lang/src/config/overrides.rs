//! Merges the blocks of override files into those of ordinary files, before either is read.

use std::collections::{HashMap, HashSet};

use planproof_model::{Diagnostics, Text};

use crate::structure::{Report, is_json, json_blocks};
use crate::syntax::{Block, Body};

/// Applies overrides in their order. Returns those that replace single entries, which only reading can find.
pub(super) fn apply(primary: &mut Vec<Block>, overriding: Vec<Block>, diagnostics: &mut Diagnostics) -> Vec<Block> {
    let mut by_entry = Vec::new();
    if overriding.is_empty() {
        return by_entry;
    }
    let mut bases: HashMap<_, _> = primary.iter().enumerate().map(|(at, block)| (identity(block), at)).collect();
    for block in overriding {
        let kind = &block.type_name;
        match (kind.as_str(), bases.get(&identity(&block))) {
            ("terraform" | "locals" | "required_providers", _) => by_entry.push(block),
            // Terraform accepts these two in an override file, and makes nothing of them.
            ("removed" | "ephemeral", _) => {}
            ("moved" | "import", _) => {
                let what = if kind == "moved" { "Records of moved objects" } else { "Import blocks" };
                let detail = format!("{what} can appear only in normal files, not in override files.");
                diagnostics.error(&block.span, format!("Cannot override '{kind}' blocks"), detail);
            }
            ("check", _) => {
                diagnostics.error(
                    &block.span,
                    "Can't override check blocks",
                    "Override files cannot override check blocks.",
                );
            }
            (_, Some(&at)) => merge_block(&mut primary[at], block, diagnostics),
            ("provider", None) if alias(&block).is_none() => {
                bases.insert(identity(&block), primary.len());
                primary.push(block);
            }
            (_, None) => refuse_stranger(&block, diagnostics),
        }
    }
    by_entry
}

fn identity(block: &Block) -> Vec<Text> {
    let labels = block.labels.iter().map(|label| label.text.clone());
    [block.type_name.clone()].into_iter().chain(labels).chain(alias(block)).collect()
}

fn alias(block: &Block) -> Option<Text> {
    let alias =
        block.body.attributes.iter().find(|attribute| block.type_name == "provider" && attribute.name == "alias")?;
    alias.expr.as_string().map(Text::from)
}

fn refuse_stranger(block: &Block, diagnostics: &mut Diagnostics) {
    let identity = identity(block);
    let (first, name) = (&identity[identity.len().min(2) - 1], &identity[identity.len() - 1]);
    let (summary, absent, allowed) = match block.type_name.as_str() {
        "provider" => (
            "Missing base provider configuration for override",
            format!("{first} provider configuration with the alias"),
            "an aliased provider configuration that was already defined",
        ),
        "variable" => (
            "Missing base variable declaration to override",
            "variable named".into(),
            "a variable that was already declared",
        ),
        "output" => {
            ("Missing base output definition to override", "output named".into(), "an output that was already defined")
        }
        "module" => ("Missing module call to override", "module call named".into(), "a module call that was defined"),
        "data" => ("Missing data resource to override", format!("{first} data resource named"), "a data block defined"),
        _ => ("Missing resource to override", format!("{first} resource named"), "a resource block defined"),
    };
    let detail = format!(
        "There is no {absent} {name:?}. An override file can only override {allowed} in a primary configuration file."
    );
    diagnostics.error(&block.span, summary, detail);
}

fn merge_block(base: &mut Block, mut over: Block, diagnostics: &mut Diagnostics) {
    for body in [&mut base.body, &mut over.body] {
        spell_out(body, "dynamic", &["type"], diagnostics);
        spell_out(body, "lifecycle", &[], diagnostics);
    }
    for attribute in over.body.attributes.extract_if(.., |attribute| attribute.name == "depends_on") {
        if attribute.expr.as_tuple().is_none_or(|items| !items.is_empty()) {
            diagnostics.error(
                &attribute.span,
                "Unsupported override",
                "The depends_on argument may not be overridden.",
            );
        }
    }
    if matches!(base.type_name.as_str(), "variable" | "output") {
        drop_conditions(&mut over.body, diagnostics);
    }
    for mut lifecycle in over.body.blocks.extract_if(.., |block| block.type_name == "lifecycle") {
        drop_conditions(&mut lifecycle.body, diagnostics);
        // Terraform merges none of these, nor does OpenTofu its `enabled`.
        lifecycle.body.attributes.retain(|attribute| match attribute.name.as_str() {
            "replace_triggered_by" => false,
            "enabled" => {
                attribute.span.dialect().other_with(|it| it.own_words.contains(&("lifecycle", "enabled"))).is_some()
            }
            "ignore_changes" => attribute.expr.as_tuple().is_none_or(|items| !items.is_empty()),
            _ => true,
        });
        match base.body.blocks.iter_mut().find(|block| block.type_name == "lifecycle") {
            Some(existing) => merge_body(&mut existing.body, lifecycle.body),
            None => base.body.blocks.push(lifecycle),
        }
    }
    let Body { attributes, before_override, .. } = &mut base.body;
    before_override.get_or_insert_with(|| attributes.iter().map(|attribute| attribute.name.clone()).collect());
    merge_body(&mut base.body, over.body);
}

/// An argument replaces the argument of its name, and a block all the blocks of its type.
fn merge_body(base: &mut Body, over: Body) {
    fn generated(block: &Block) -> &Text {
        block.labels.first().filter(|_| block.type_name == "dynamic").map_or(&block.type_name, |label| &label.text)
    }
    let attributes = over.attributes.iter().map(|attribute| &attribute.name);
    let replaced: HashSet<&Text> = attributes.chain(over.blocks.iter().map(generated)).collect();
    base.attributes.retain(|attribute| !replaced.contains(&attribute.name));
    base.blocks.retain(|block| !replaced.contains(generated(block)));
    base.attributes.extend(over.attributes);
    base.blocks.extend(over.blocks);
}

fn drop_conditions(body: &mut Body, diagnostics: &mut Diagnostics) {
    for kind in ["validation", "precondition", "postcondition"] {
        spell_out(body, kind, &[], diagnostics);
        for block in body.blocks.extract_if(.., |block| block.type_name == kind) {
            let detail = format!("Override files cannot override {kind:?} blocks.");
            diagnostics.error(&block.span, format!("Can't override {kind} blocks"), detail);
        }
    }
}

/// Turns the JSON properties of a name into the blocks that they stand for.
fn spell_out(body: &mut Body, name: &str, labels: &[&str], diagnostics: &mut Diagnostics) {
    for property in body.attributes.extract_if(.., |attribute| attribute.name == name && is_json(attribute)) {
        body.blocks.extend(json_blocks(&property, labels, diagnostics));
    }
}
