//! Terraform's CLI configuration, as far as it concerns providers.

mod method;
mod syntax;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

pub use method::Location;
use method::Method;
use planproof_model::address::ProviderSource;
use planproof_model::{Diagnostic, Diagnostics, Dialect};
use syntax::Node;

use crate::environment::Environment;

/// Not `Debug`, because it holds tokens.
#[derive(Default)]
pub struct Settings {
    /// `None` without a `provider_installation` block.
    pub methods: Option<Vec<Method>>,
    pub dev_overrides: BTreeMap<ProviderSource, PathBuf>,
    pub plugin_cache: Option<PathBuf>,
    /// `plugin_cache_may_break_dependency_lock_file`.
    pub trusts_cache: bool,
    /// The services of each `host` block.
    pub hosts: BTreeMap<String, BTreeMap<String, String>>,
    pub has_credentials_helper: bool,
    tokens: BTreeMap<String, String>,
}

impl Settings {
    /// Terraform goes on after a mistake here. That could install from a source that the file rules out, so we stop.
    pub fn load(environment: &Environment, dialect: Dialect, warnings: &mut Diagnostics) -> Result<Self, Diagnostic> {
        let mut settings = Self::default();
        for path in files(environment, dialect, warnings) {
            let text = fs::read_to_string(&path).map_err(|error| error.to_string());
            text.and_then(|text| settings.add(&syntax::parse(&text)?, environment)).map_err(|why| {
                Diagnostic::error("Invalid CLI configuration", format!("Error parsing {}: {why}.", path.display()))
            })?;
        }
        settings.plugin_cache = environment.path("TF_PLUGIN_CACHE_DIR").or(settings.plugin_cache);
        let trust = environment.text("TF_PLUGIN_CACHE_MAY_BREAK_DEPENDENCY_LOCK_FILE");
        settings.trusts_cache |= trust.is_some_and(|it| !["", "0"].contains(&it));
        for (name, token) in environment.texts() {
            if let Some(host) = name.strip_prefix("TF_TOKEN_") {
                settings.tokens.insert(host.replace("__", "-").replace('_', ".").to_lowercase(), token.into());
            }
        }
        Ok(settings)
    }

    pub fn token(&self, host: &str) -> Option<&str> {
        self.tokens.get(host).map(String::as_str)
    }

    /// The warning that every command gives while `dev_overrides` are set.
    pub fn overrides_warning(&self, consequence: &str) -> Option<Diagnostic> {
        let lines = self.dev_overrides.iter().map(|(it, path)| format!(" - {} in {}\n", it.short(), path.display()));
        let lines: String = lines.collect();
        (!lines.is_empty()).then(|| {
            let detail = format!(
                "The following provider development overrides are set in the CLI configuration:\n{lines}\n{consequence}"
            );
            Diagnostic::warning("Provider development overrides are in effect", detail)
        })
    }

    fn add(&mut self, file: &Node, environment: &Environment) -> Result<(), String> {
        for (name, node) in file.entries() {
            match name {
                "provider_installation" => self.add_methods(node)?,
                "plugin_cache_dir" => {
                    let path = expand(node.text().ok_or("plugin_cache_dir must be a string")?, environment);
                    self.plugin_cache = self.plugin_cache.take().or((!path.is_empty()).then(|| path.into()));
                }
                "plugin_cache_may_break_dependency_lock_file" => self.trusts_cache |= node.text() == Some("true"),
                "credentials_helper" => self.has_credentials_helper = true,
                "credentials" => {
                    self.tokens.extend(node.entries().into_iter().filter_map(|(host, block)| {
                        Some((host.to_lowercase(), block.get("token")?.text()?.to_owned()))
                    }))
                }
                "host" => self.hosts.extend(node.entries().into_iter().map(|(host, block)| {
                    let services = block.get("services").map(Node::entries).unwrap_or_default().into_iter();
                    let services = services.filter_map(|(id, url)| Some((id.to_owned(), url.text()?.to_owned())));
                    (host.to_lowercase(), services.collect())
                })),
                _ => {}
            }
        }
        Ok(())
    }

    fn add_methods(&mut self, block: &Node) -> Result<(), String> {
        if self.methods.is_some() {
            return Err("No more than one provider_installation block may be specified".into());
        }
        if block.text().is_some() {
            return Err("provider_installation must be a block".into());
        }
        let methods = self.methods.insert(Vec::new());
        for (kind, block) in block.entries() {
            if kind != "dev_overrides" {
                methods.push(Method::read(kind, block)?);
                continue;
            }
            if !methods.is_empty() {
                return Err("The dev_overrides block must appear before all other installation methods".into());
            }
            for (address, path) in block.entries() {
                let entry = ProviderSource::parse(address).zip(path.text().map(PathBuf::from));
                let invalid = || format!("The entry {address:?} in dev_overrides must map a provider to a folder");
                self.dev_overrides.extend([entry.ok_or_else(invalid)?]);
            }
        }
        Ok(())
    }
}

fn files(environment: &Environment, dialect: Dialect, warnings: &mut Diagnostics) -> Vec<PathBuf> {
    if let Some(named) = environment.path("TF_CLI_CONFIG_FILE").or_else(|| environment.path("TERRAFORM_CONFIG")) {
        if named.exists() {
            return vec![named];
        }
        let detail = format!("The CLI configuration file at \"{}\" does not exist.", named.display());
        warnings.push(Diagnostic::warning("Unable to open CLI configuration file", detail));
        return Vec::new();
    }
    let is_config = |path: &Path| [".tfrc", ".tfrc.json"].iter().any(|end| path.to_string_lossy().ends_with(end));
    let entries = environment.in_home(".terraform.d").and_then(|folder| fs::read_dir(folder).ok());
    let mut more: Vec<_> = entries.into_iter().flatten().flatten().map(|it| it.path()).collect();
    more.retain(|path| is_config(path));
    more.sort();
    let main = dialect.rules().cli_files.iter().filter_map(|name| environment.in_home(name)).find(|path| path.exists());
    main.into_iter().chain(more).collect()
}

/// Fills in `$NAME` and `${NAME}`.
fn expand(text: &str, environment: &Environment) -> String {
    let mut parts = text.split('$');
    let mut expanded = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let bare = part.split_at(part.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(part.len()));
        let (name, rest) = part.strip_prefix('{').and_then(|it| it.split_once('}')).unwrap_or(bare);
        expanded += if name.is_empty() { "$" } else { environment.text(name).unwrap_or_default() };
        expanded += rest;
    }
    expanded
}
