//! The resource blocks that tests apply, as examples for the fuzzer.

use std::fmt::Write;
use std::hash::{DefaultHasher, Hash, Hasher};

use planproof::engine::Plan;
use planproof::model::HclQuoted;
use planproof::model::address::Mode;
use planproof::model::schema::{Block, Member};
use planproof::render::Secrets;
use planproof::{Action, Diagnostic, Diagnostics, Value, private_file};
use planproof_lang::syntax::Body;
use planproof_lang::{Expr, Target, evaluate_constant, print};

use crate::terraform::view::View;

/// Writes `TYPE/HASH.tf` under the folder that `PLANPROOF_RECORD` names, for each object that was created or updated.
pub fn record(plan: &Plan, view: &View) -> Diagnostics {
    let Some(folder) = super::destination("PLANPROOF_RECORD") else { return Diagnostics::new() };
    let (secrets, config) = (view.secrets(), plan.configuration.config());
    let is_made = |action: Action| matches!(action, Action::Create | Action::Update) || action.is_replace();
    for change in plan.changes.iter().filter(|it| is_made(it.action) && !it.provider.source.is_builtin()) {
        let Some(block) = config.resource(&change.address.config()).filter(|it| it.address.mode == Mode::Managed)
        else {
            continue;
        };
        let type_name = &block.address.type_name;
        let mut text = format!("resource {} \"example\" {{\n", HclQuoted(type_name));
        write_body(&mut text, &block.body, &change.schema.block, &change.after, &secrets, "  ");
        text += "}\n";
        let mut hasher = DefaultHasher::new();
        text.hash(&mut hasher);
        let folder = folder.join(type_name.replace(|c: char| !c.is_alphanumeric() && c != '-', "_"));
        let path = folder.join(format!("{:016x}.tf", hasher.finish()));
        if !path.exists()
            && let Err(why) =
                std::fs::create_dir_all(&folder).and_then(|()| private_file::write(&path, text.as_bytes()))
        {
            return Diagnostic::error("Failed to write to PLANPROOF_RECORD", format!("{}: {why}.", path.display()))
                .into();
        }
    }
    Diagnostics::new()
}

/// `planned` is the object that the body stands for, or null if it cannot be told from its siblings.
fn write_body(text: &mut String, body: &Body, schema: &Block, planned: &Value, secrets: &Secrets, indent: &str) {
    for attribute in &body.attributes {
        let Some(Member::Attribute(declared)) = schema.get(&attribute.name) else { continue };
        // A planned nested object has computed parts too.
        let planned = planned.get(&attribute.name).filter(|_| declared.nested.is_none() && is_own(&attribute.expr));
        // What is written comes first: a legacy provider may plan another spelling, or a hash of it.
        let Some(value) = evaluate_constant(&attribute.expr).ok().or_else(|| planned.cloned()) else { continue };
        let marked = schema.mark_secrets(&Value::object([(attribute.name.clone(), value)]));
        if let Some(value) = marked.get(&attribute.name).and_then(|value| public(&secrets.mark(value))) {
            let value = print::expression(&value).replace('\n', &format!("\n{indent}"));
            _ = writeln!(text, "{indent}{} = {value}", attribute.name);
        }
    }
    for block in &body.blocks {
        let Some(Member::Block(nested)) = schema.get(&block.type_name) else { continue };
        let labels: String = block.labels.iter().map(|label| format!(" {}", HclQuoted(&label.text))).collect();
        let objects: Vec<_> = planned.get(&block.type_name).into_iter().flat_map(|it| nested.objects(it)).collect();
        let inside = if let [(_, only)] = objects[..] { only.clone() } else { Value::default() };
        let inside = if planned.get(&block.type_name).is_some_and(|it| it.marks().is_empty()) {
            inside
        } else {
            Value::default()
        };
        _ = writeln!(text, "{indent}{}{labels} {{", block.type_name);
        write_body(text, &block.body, &nested.block, &inside, secrets, &format!("{indent}  "));
        _ = writeln!(text, "{indent}}}");
    }
}

/// Whether it takes nothing from another object. Such a value may name something real, and is gone with the test.
fn is_own(expr: &Expr) -> bool {
    let is_input = |target: &Target| matches!(target, Target::Variable(_) | Target::CountIndex);
    expr.references().is_ok_and(|references| references.iter().all(|reference| is_input(&reference.target)))
}

/// What is left of a value without its secret and unknown parts.
fn public(value: &Value) -> Option<Value> {
    match (value.elements(), value.entries()) {
        _ if !value.marks().is_empty() || value.is_unknown() || value.is_null() => None,
        (Some(items), _) => Some(Value::tuple(items.iter().filter_map(public))),
        (_, Some(entries)) => {
            Some(Value::object(entries.iter().filter_map(|(key, it)| Some((key.clone(), public(it)?)))))
        }
        _ => Some(value.clone()),
    }
}
