//! The commands that change nothing: `version`, `validate`, `show`, `output` and `providers schema`.

use std::path::{Path, PathBuf};

use planproof::engine::Plan;
use planproof::{Diagnostic, Diagnostics, State};
use planproof_lang::print;
use serde_json::{Value as Json, json};

use super::Status;
use crate::terraform::flags::{Manner, Switch, Variables};
use crate::terraform::view::{View, diagnostic_json, output_json};
use crate::terraform::working::{StateFile, Working};

fn print_line(text: impl std::fmt::Display) -> u8 {
    crate::print(&format!("{text}\n"));
    0
}

#[derive(clap::Args)]
pub struct Version {
    #[command(flatten)]
    manner: Manner,
    /// Print JSON
    #[arg(long, switch = false)]
    json: bool,
}

impl Version {
    pub fn run(self) -> u8 {
        // The Go drivers use deferral only with an alpha release, and skip the tests that need it otherwise.
        let is_alpha = std::env::var_os("PLANPROOF_EXPERIMENTS").is_some_and(|value| !value.is_empty());
        let rules = crate::environment::dialect().rules();
        let version = format!("{}{}", rules.version, if is_alpha { "-alpha" } else { "" });
        let (platform, ours) = (planproof_install::platform(), env!("CARGO_PKG_VERSION"));
        if !self.json {
            return print_line(format!(
                "{} v{version}\non {platform}\n\nThis is planproof {ours}, in its place.",
                rules.product
            ));
        }
        let selections = planproof_install::selections(".".as_ref()).into_iter();
        let selections: Json = selections.map(|(source, version)| (source.to_string(), version)).collect();
        print_line(json!({
            "terraform_version": version,
            "platform": platform,
            "provider_selections": selections,
            "terraform_outdated": false,
            "planproof_version": ours,
        }))
    }
}

#[derive(clap::Args)]
pub struct Validate {
    #[command(flatten)]
    manner: Manner,
    #[command(flatten)]
    variables: Variables,
    /// Print JSON
    #[arg(long, switch = false)]
    json: bool,
}

impl Validate {
    pub async fn run(self, view: &View) -> Status {
        let check = async || {
            let working = Working::load(view, &self.variables)?;
            working.warn()?;
            let (engine, _) = working.engine(&State::default())?;
            view.absorb(&mut engine.validate(&working.configuration).await)
        };
        let checked = check().await;
        if !self.json {
            return checked.map(|()| print_line("Success! The configuration is valid."));
        }
        let (all, secrets) = (view.take_diagnostics(checked.err().unwrap_or_default()), view.secrets());
        print_line(json!({
            "format_version": "1.0",
            "valid": !all.has_errors(),
            "error_count": all.errors().count(),
            "warning_count": all.warnings().count(),
            "diagnostics": all.iter().map(|one| diagnostic_json(one, &secrets)).collect::<Json>(),
        }));
        Ok(all.has_errors().into())
    }
}

#[derive(clap::Args)]
pub struct Show {
    #[command(flatten)]
    manner: Manner,
    /// Print JSON, which includes sensitive values
    #[arg(long, switch = false)]
    json: bool,
    /// A plan file or a state file, in place of the current state
    file: Option<PathBuf>,
}

impl Show {
    pub async fn run(self, view: &View) -> Status {
        if let Some(path) = self.file.as_deref().filter(|path| is_plan(path)) {
            let plan = Plan::load(path, ".")?;
            if self.json {
                return Ok(print_line(plan.to_json()?));
            }
            view.plan(&plan);
            return Ok(0);
        }
        let working = Working::load(view, &Variables::of_environment());
        let state = match (&self.file, &working) {
            (Some(path), _) => Some(State::load(path)?),
            (None, Ok(working)) => StateFile::read(&working.backend.path(None))?,
            // With no state to show, Terraform does not look at the configuration.
            (None, Err(errors)) => match errors.iter().all(|it| it.summary != "Unsupported backend") {
                true => StateFile::read("terraform.tfstate".as_ref())?,
                false => return Err(errors.clone()),
            },
        };
        let Some(state) = state else {
            return Ok(print_line(if self.json { r#"{"format_version":"1.0"}"# } else { "No state." }));
        };
        let (engine, _) = working?.engine(&state)?;
        let shown = state.show_json(&engine.schemas(state.providers()).await?)?;
        // Standard output is the document alone.
        view.take_diagnostics(Diagnostics::new());
        if self.json {
            return Ok(print_line(shown));
        }
        view.state(&state);
        Ok(0)
    }
}

/// A zip archive counts, so that Terraform's plan files are refused as such.
fn is_plan(path: &Path) -> bool {
    use std::io::Read;
    let mut start = Vec::new();
    _ = std::fs::File::open(path).and_then(|file| file.take(64).read_to_end(&mut start));
    Plan::is_file(&start) || start.starts_with(b"PK")
}

#[derive(clap::Args)]
pub struct Output {
    #[command(flatten)]
    manner: Manner,
    /// Read the state from this file
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
    /// Print JSON, which includes sensitive values
    #[arg(long, conflicts_with = "raw")]
    json: bool,
    /// Print a string, number or bool as it is
    #[arg(long, requires = "name")]
    raw: bool,
    /// One output, in place of all
    name: Option<String>,
}

impl Output {
    pub fn run(self, view: &View) -> Status {
        let working = Working::load(view, &Variables::of_environment())?;
        let state = StateFile::read(&working.backend.path(self.state.as_deref()))?.unwrap_or_default();
        let Some(name) = &self.name else {
            if self.json {
                let outputs = state.outputs().iter().map(|(name, output)| (name.as_str(), output_json(output)));
                return Ok(print_line(outputs.collect::<Json>()));
            }
            view.output_lines(&state);
            return Ok(0);
        };
        let detail = "The output variable requested could not be found in the state file.";
        let missing = || Diagnostic::error(format!("Output {name:?} not found"), detail);
        let value = &state.outputs().get(name.as_str()).ok_or_else(missing)?.value;
        match (self.json, self.raw, value.as_str()) {
            (true, ..) => print_line(value.to_json(value.ty()).unwrap_or_default()),
            (_, false, _) => print_line(print::expression(value)),
            (.., Some(text)) => return Ok(print_raw(text)),
            _ if value.ty().is_primitive() => return Ok(print_raw(&print::expression(value))),
            _ => {
                let detail = "The -raw option only supports strings, numbers, and boolean values.";
                return Err(Diagnostic::error("Unsupported value for raw output", detail).into());
            }
        };
        Ok(0)
    }
}

fn print_raw(text: &str) -> u8 {
    crate::print(text);
    0
}

#[derive(clap::Subcommand)]
pub enum Providers {
    /// Print the schemas of the providers in use
    Schema {
        #[command(flatten)]
        manner: Manner,
        /// Print JSON, the only form
        #[arg(long, required = true)]
        json: bool,
    },
}

impl Providers {
    pub async fn run(self, view: &View) -> Status {
        let working = Working::load(view, &Variables::of_environment())?;
        let state = StateFile::read(&working.backend.path(None))?.unwrap_or_default();
        let ((engine, _), config) = (working.engine(&state)?, working.configuration.config());
        let required = config.modules().flat_map(|module| module.required_providers.values()).map(|it| &it.source);
        let mut sources = state.providers();
        sources.extend(required.chain(config.providers.keys().map(|address| &address.source)).cloned());
        let schemas = engine.schemas(sources).await?;
        view.take_diagnostics(Diagnostics::new());
        Ok(print_line(schemas.to_json()))
    }
}
