//! The configuration with which Terraform reaches the objects in a state: its providers, as they were last configured.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use planproof_lang::print::expression;
use planproof_model::address::{ModulePath, ProviderConfig};
use planproof_model::provider::Provider;
use planproof_model::schema::{Block, Member, Nesting};
use planproof_model::{Diagnostic, HclQuoted, Value};

use crate::render::Secrets;
use crate::{Harness, State};

/// As [`save`](super::save), with the providers of a harness, which knows each by the address that `known_as` gives.
pub(crate) fn save_with_providers(
    mut state: State,
    harness: &Harness,
    known_as: impl Fn(&ProviderConfig) -> ProviderConfig,
    secrets: &Secrets,
    parent: Option<&Path>,
) -> Result<PathBuf, Diagnostic> {
    let (mut moved, mut names) = (BTreeMap::new(), BTreeMap::new());
    let mut printer = Printer::default();
    state.replace_providers(|old| {
        if old.source.is_builtin() {
            return old.clone();
        }
        let number = moved.len() + 1;
        let new = moved.entry(old.clone()).or_insert_with(|| {
            // There are no modules here, so a provider that was configured in one moves to the root.
            let alias = if old.module.is_empty() { old.alias.clone() } else { Some(format!("module_{number}").into()) };
            let is_taken = names.values().any(|name| *name == old.source.name);
            let name = if is_taken { format!("{}-{number}", old.source.name) } else { old.source.name.to_string() };
            let name = names.entry(old.source.clone()).or_insert(name).clone();
            printer.provider(&name, alias.as_deref(), last_configuration(harness, known_as(old)), secrets);
            Arc::new(ProviderConfig { module: ModulePath::ROOT, source: old.source.clone(), alias })
        });
        new.clone()
    });
    let required = names.iter().map(|(source, name)| format!("    {name} = {{ source = \"{source}\" }}\n"));
    let required = format!("terraform {{\n  required_providers {{\n{}  }}\n}}\n", required.collect::<String>());
    state.advance();
    super::save(&state, &(required + &printer.variables.concat() + &printer.blocks), parent)
        .map_err(|why| Diagnostic::error("Failed to save state", format!("Something is left behind, and {why}.")))
}

fn last_configuration(harness: &Harness, address: ProviderConfig) -> Option<(Block, Value)> {
    let ask = async move |run: &mut crate::harness::Run| {
        let Some(guard) = run.pool.guard(&address) else { return Ok(None) };
        let (config, schema) = (guard.last_configuration(), guard.schema().await.ok());
        Ok(schema.map(|schema| schema.provider.block.clone()).zip(config))
    };
    harness.session().attempt(ask).0.flatten()
}

#[derive(Default)]
struct Printer {
    blocks: String,
    /// One for each sensitive argument, which Terraform asks for.
    variables: Vec<String>,
}

impl Printer {
    fn provider(&mut self, name: &str, alias: Option<&str>, configured: Option<(Block, Value)>, secrets: &Secrets) {
        _ = writeln!(self.blocks, "\nprovider \"{name}\" {{");
        self.blocks.extend(alias.map(|alias| format!("  alias = {}\n", HclQuoted(alias))));
        match configured {
            Some((schema, config)) => self.body(&schema, &secrets.mark(&schema.mark_secrets(&config)), "  "),
            None => self.blocks += "  # Its settings are not known. Add those that it had.\n",
        }
        self.blocks += "}\n";
    }

    fn body(&mut self, schema: &Block, object: &Value, indent: &str) {
        for (name, member) in schema.members() {
            let Some(value) = object.get(name).filter(|value| !value.is_null()) else { continue };
            let Member::Block(nested) = member else {
                let text = self.argument(name, value).replace('\n', &format!("\n{indent}"));
                _ = writeln!(self.blocks, "{indent}{name} = {text}");
                continue;
            };
            let objects: Vec<(String, &Value)> = match nested.nesting {
                Nesting::Single | Nesting::Group => vec![(String::new(), value)],
                Nesting::Map => value
                    .entries()
                    .into_iter()
                    .flatten()
                    .map(|(key, it)| (format!(" {}", HclQuoted(key)), it))
                    .collect(),
                _ => value.elements().into_iter().flatten().map(|it| (String::new(), it)).collect(),
            };
            for (label, object) in objects {
                _ = writeln!(self.blocks, "{indent}{name}{label} {{");
                // A set takes over the marks of its elements.
                let object = object.map_children(|_, part| part.clone().marked(value.marks() | object.marks()));
                self.body(&nested.block, &object, &format!("{indent}  "));
                _ = writeln!(self.blocks, "{indent}}}");
            }
        }
    }

    fn argument(&mut self, name: &str, value: &Value) -> String {
        if value.deep_marks().is_empty() {
            return expression(value);
        }
        let name = format!("{name}_{}", self.variables.len() + 1);
        let ty = if value.elements().is_some() || value.entries().is_some() { "any" } else { "string" };
        self.variables.push(format!("\nvariable \"{name}\" {{\n  type      = {ty}\n  sensitive = true\n}}\n"));
        format!("var.{name}")
    }
}
