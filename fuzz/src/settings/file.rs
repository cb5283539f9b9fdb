//! The configuration file.

use std::collections::BTreeMap;
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;

use super::commands::Commands;
use super::{Exemption, Interception, Settings, Values};
use crate::Error;
use crate::case::Input;
use crate::error::read_text;

const VERSION: u32 = 1;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    version: Option<u32>,
    resources: Vec<String>,
    parents: Vec<String>,
    hcl: String,
    examples: Vec<PathBuf>,
    prefix: Option<String>,
    jobs: Option<NonZeroUsize>,
    pass_env: Vec<String>,
    env: BTreeMap<String, String>,
    call_timeout_seconds: Option<NonZeroU64>,
    memory_limit_mib: Option<NonZeroU64>,
    fresh_processes: bool,
    regressions: Option<PathBuf>,
    baseline: Option<PathBuf>,
    hooks: Option<Commands>,
    intercept: Option<Interception>,
    resource: BTreeMap<String, ResourceTable>,
    exempt: Vec<Exemption>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ResourceTable {
    hcl: String,
    import_id: Option<String>,
    unset: Vec<String>,
    values: toml::Table,
}

impl Settings {
    /// Adds what a configuration file says. Paths in it start from its folder.
    pub(crate) fn read_file(&mut self, path: &Path) -> Result<(), Error> {
        let text = read_text(path)?;
        // The whole error would quote the line, which may hold a credential.
        let file: File = toml::from_str(&text).map_err(|error| {
            let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
            Error::in_file(path, format!("line {}: {}", before.matches('\n').count() + 1, error.message()))
        })?;
        if let Some(version) = file.version.filter(|&version| version != VERSION) {
            return Err(Error::in_file(
                path,
                format!("it is of version {version}, and planproof reads version {VERSION}"),
            ));
        }
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        self.parents.extend(file.parents.iter().chain(&file.resources).cloned());
        if self.chosen.is_empty() {
            self.chosen = file.resources;
        }
        self.hcl += &format!("\n{}", file.hcl);
        self.examples.extend(file.examples.iter().map(|example| folder.join(example)));
        self.exemptions.extend(file.exempt);
        file.pass_env.iter().for_each(|name| self.pass_env(name));
        self.environment.extend(file.env.into_iter().map(|(name, value)| (name.into(), value.into())));
        self.fresh_processes |= file.fresh_processes;
        if let Some(Interception { hosts, trust }) = file.intercept {
            let interception = self.interception.get_or_insert_default();
            interception.hosts.extend(hosts);
            interception.trust = trust.and_then(|file| std::path::absolute(folder.join(file)).ok());
        }
        if self.prefix.is_empty() {
            self.prefix = file.prefix.unwrap_or_default();
        }
        self.jobs = self.jobs.or(file.jobs.map(NonZeroUsize::get));
        self.call_timeout = self.call_timeout.or(file.call_timeout_seconds.map(|it| Duration::from_secs(it.get())));
        self.memory_limit = self.memory_limit.or(file.memory_limit_mib.map(|it| it.get().saturating_mul(1 << 20)));
        self.regressions = self.regressions.take().or(file.regressions.map(|it| folder.join(it)));
        self.baseline = self.baseline.take().or(file.baseline.map(|it| folder.join(it)));
        self.hooks = self.hooks.take().or(file.hooks.map(|commands| commands.into_hooks(folder, self.call_timeout())));

        for (type_name, table) in file.resource {
            let resource = self.resources.entry(type_name.clone()).or_default();
            resource.hcl += &format!("\n{}", table.hcl);
            resource.import_id = resource.import_id.take().or(table.import_id);
            resource.values.extend(table.unset.into_iter().map(|attribute| (attribute, Values::Unset)));
            read_values(&table.values, "", folder, &mut resource.values)
                .map_err(|problem| Error::in_file(path, format!("in the values of {type_name}, {problem}")))?;
        }
        Ok(())
    }
}

/// Reads a table of values, in which `rule.port = [1]` is a table within a table.
fn read_values(
    table: &toml::Table,
    under: &str,
    folder: &Path,
    all: &mut BTreeMap<String, Values>,
) -> Result<(), String> {
    for (name, entry) in table {
        let path = format!("{under}{name}");
        let source = entry.as_table().filter(|table| table.len() == 1).and_then(|table| table.iter().next());
        let values = match (source.and_then(|(kind, text)| Some((kind.as_str(), text.as_str()?))), entry) {
            (Some(("expression", hcl)), _) => Values::Listed(vec![Input::Expression(hcl.to_owned())]),
            (Some(("file", file)), _) => {
                let text = read_text(&folder.join(file)).map_err(|error| format!("{path}: {error}"))?;
                Values::Listed(vec![Input::Text(text)])
            }
            (Some(("pattern", pattern)), _) => {
                let strategy = proptest::string::string_regex(pattern).map_err(|error| format!("{path}: {error}"))?;
                Values::Sampled(Arc::new(move |dice| dice.draw(&strategy).map(Input::Text)))
            }
            (_, toml::Value::Table(inner)) => {
                read_values(inner, &format!("{path}."), folder, all)?;
                continue;
            }
            (_, toml::Value::Array(choices)) if choices.is_empty() => {
                return Err(format!("{path} has none to choose from"));
            }
            (_, toml::Value::Array(choices)) => Values::Listed(choices.iter().map(input).collect()),
            (_, only) => Values::Listed(vec![input(only)]),
        };
        all.insert(path, values);
    }
    Ok(())
}

fn input(value: &toml::Value) -> Input {
    match value {
        toml::Value::String(text) => Input::text(text),
        toml::Value::Integer(number) => Input::whole(*number),
        toml::Value::Float(number) => number.to_string().parse().map_or(Input::Null, Input::Number),
        toml::Value::Boolean(flag) => Input::Bool(*flag),
        toml::Value::Datetime(time) => Input::Text(time.to_string()),
        toml::Value::Array(all) => Input::List(all.iter().map(input).collect()),
        toml::Value::Table(all) => Input::Map(all.iter().map(|(name, item)| (name.clone(), input(item))).collect()),
    }
}
