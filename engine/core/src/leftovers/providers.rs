//! The configuration with which Terraform reaches the objects in a state: its providers, as they were last configured.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use planproof_lang::print::expression;
use planproof_model::address::{ModulePath, ProviderConfig};
use planproof_model::schema::{Block, Member, Nesting};
use planproof_model::sorted::SortedMap;
use planproof_model::{Diagnostic, HclQuoted, Value};

use crate::State;
use crate::render::Secrets;

/// As [`save`](super::save). `settings` gives each provider's schema and its last configuration.
pub(crate) fn save_with_providers(
    state: State,
    settings: impl Fn(&ProviderConfig) -> Option<(Block, Value)>,
    secrets: &Secrets,
    parent: Option<&Path>,
) -> Result<PathBuf, Diagnostic> {
    let (state, configuration) = self_contained(state, settings, secrets);
    super::save(&state, &configuration, parent)
        .map_err(|why| Diagnostic::error("Failed to save state", format!("Something is left behind, and {why}.")))
}

/// The state with all its providers in the root module, and the configuration that declares them there.
pub(super) fn self_contained(
    mut state: State,
    settings: impl Fn(&ProviderConfig) -> Option<(Block, Value)>,
    secrets: &Secrets,
) -> (State, String) {
    let (mut moved, mut names) = (SortedMap::new(), SortedMap::new());
    let mut printer = Printer::default();
    state.replace_providers(|old| {
        if old.source.is_builtin() {
            return old.clone();
        }
        let number = moved.len() + 1;
        let new = moved.entry(old.clone()).or_insert_with(|| {
            // There is no module and no `for_each` here, so a provider that had either gets a block in the root.
            let alias = match old.block() == **old {
                true if old.module.is_empty() => old.alias.clone(),
                true => Some(format!("module_{number}").into()),
                false => Some(format!("instance_{number}").into()),
            };
            let is_taken = names.values().any(|name| *name == old.source.name);
            let name = if is_taken { format!("{}-{number}", old.source.name) } else { old.source.name.to_string() };
            let name = names.entry(old.source.clone()).or_insert(name).clone();
            printer.provider(&name, alias.as_deref(), settings(old), secrets);
            Arc::new(ProviderConfig { module: ModulePath::ROOT, source: old.source.clone(), alias })
        });
        new.clone()
    });
    let required = names.iter().map(|(source, name)| format!("    {name} = {{ source = \"{source}\" }}\n"));
    let required = format!("terraform {{\n  required_providers {{\n{}  }}\n}}\n", required.collect::<String>());
    state.advance();
    (state, required + &printer.variables.concat() + &printer.blocks)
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
