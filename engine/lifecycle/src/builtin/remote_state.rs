//! `terraform_remote_state`: the outputs in another state file on this machine.

use std::path::{Path, PathBuf};

use planproof_model::convert::convert;
use planproof_model::schema::{Attribute, Block, Schema};
use planproof_model::sorted::SortedMap;
use planproof_model::{Diagnostic, Diagnostics, Type, Value};

use super::member;
use crate::state::State;

/// Terraform's other backends. A block that names one is valid, so that a test can override it.
const NETWORKED: [&str; 13] =
    ["azurerm", "cloud", "consul", "cos", "gcs", "http", "inmem", "kubernetes", "oci", "oss", "pg", "remote", "s3"];

pub(super) fn schema() -> Schema {
    let block = Block::new()
        .with("backend", Attribute::new(Type::String).required())
        .with("config", Attribute::new(Type::Dynamic).optional())
        .with("defaults", Attribute::new(Type::Dynamic).optional())
        .with("outputs", Attribute::new(Type::Dynamic).computed())
        .with("workspace", Attribute::new(Type::String).optional());
    block.into()
}

pub(super) fn validate(config: &Value) -> Diagnostics {
    let is_object = |name| matches!(member(config, name).ty(), Type::Dynamic | Type::Object(_) | Type::Map(_));
    let mut errors = Diagnostics::new();
    if !is_object("config") {
        errors.push(invalid_backend("config", "The configuration must be an object value.".into()));
    } else if member(config, "config").is_wholly_known() && !member(config, "backend").is_unknown() {
        errors.extend(local_file(config).err());
    }
    if !is_object("defaults") {
        let detail = "Defaults must be given in an object value.";
        errors.push(Diagnostic::error("Invalid default values", detail).with_path("defaults"));
    }
    errors
}

/// Relative paths start from `folder`.
pub(super) fn read(config: &Value, folder: &Path) -> Result<Value, Diagnostics> {
    let file = folder.join(local_file(config)?.ok_or_else(|| {
        let detail =
            format!("planproof reads state only from local files, not from the backend {}.", member(config, "backend"));
        let error = Diagnostic::error("Unsupported backend", detail).with_path("backend");
        error.with_help("in a test file, give the outputs with `override_data`")
    })?);
    if std::fs::metadata(&file).map_or(true, |it| it.is_file() && it.len() == 0) {
        let detail = "No stored state was found for the given workspace in the given backend.";
        let error = Diagnostic::error("Unable to find remote state", detail).with_path("workspace");
        return Err(error.with_note(format!("there is none in {}", file.display())).into());
    }
    let mut outputs: SortedMap<_, _> =
        member(config, "defaults").entries().unwrap_or_default().iter().cloned().collect();
    outputs.extend(State::load(file)?.outputs.into_iter().map(|(name, output)| (name, output.value)));
    let given = ["backend", "config", "defaults", "workspace"].map(|name| (name, member(config, name)));
    Ok(Value::object(given.into_iter().chain([("outputs", Value::object(outputs))])))
}

/// The state file that a block names, unless its backend is not the local one.
fn local_file(config: &Value) -> Result<Option<PathBuf>, Diagnostic> {
    match member(config, "backend").as_str().unwrap_or_default() {
        "local" | "_local" => {}
        known if NETWORKED.contains(&known) => return Ok(None),
        other => return Err(invalid_backend("backend", format!("There is no backend type named {other:?}."))),
    }
    let (mut path, mut workspaces) = (PathBuf::from("terraform.tfstate"), PathBuf::from("terraform.tfstate.d"));
    let refuse = |why: String| {
        invalid_backend("config", format!("The given configuration is not valid for backend \"local\": {why}."))
    };
    for (name, value) in member(config, "config").entries().unwrap_or_default() {
        let (place, summary) = match name.as_str() {
            "path" => (&mut path, "Invalid local state file path"),
            "workspace_dir" => (&mut workspaces, "Invalid local workspace directory path"),
            _ => return Err(refuse(format!("unexpected attribute {name:?}"))),
        };
        match convert(value, &Type::String).map_err(|why| refuse(format!(".{name}: {why}")))?.as_str() {
            Some("") => {
                return Err(Diagnostic::error(summary, format!("The {name:?} attribute value must not be empty.")));
            }
            Some(text) => *place = text.into(),
            None => {}
        }
    }
    Ok(Some(match member(config, "workspace").as_str() {
        None | Some("" | "default") => path,
        Some(name) => workspaces.join(name).join("terraform.tfstate"),
    }))
}

fn invalid_backend(attribute: &'static str, detail: String) -> Diagnostic {
    Diagnostic::error("Invalid backend configuration", detail).with_path(attribute)
}
