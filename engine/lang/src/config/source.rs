//! Finds the folder that a module's `source` names.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use planproof_model::{Diagnostic, Span, Text};
use serde::Deserialize;

use super::version::{Constraints, INVALID_CONSTRAINT};
use crate::files::{Files, clean};

const MANIFEST: &str = ".terraform/modules/modules.json";

/// The evaluated `source` and `version` of a call.
pub(super) struct Source {
    pub address: Text,
    pub version: Option<Constraints>,
    pub span: Span,
}

/// Local folders, and those that `terraform init` has downloaded.
pub(super) struct Sources<'a> {
    files: &'a dyn Files,
    installed: Option<Manifest>,
    /// What the manifest's keys start with, for the module of a test's run block.
    pub key_prefix: Vec<Text>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Manifest {
    modules: Vec<Installed>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Installed {
    key: String,
    source: String,
    #[serde(default)]
    version: String,
    dir: PathBuf,
}

impl<'a> Sources<'a> {
    pub fn new(files: &'a dyn Files) -> Self {
        Self { files, installed: None, key_prefix: Vec::new() }
    }

    pub fn locate(&mut self, source: &Source, caller: &Path, calls: &[Text]) -> Result<PathBuf, Diagnostic> {
        let address = source.address.replace('\\', "/");
        let refuse = |summary: &str, detail: &str| Err(Diagnostic::error(summary, detail).at(&source.span));
        let version = source.version.as_ref().filter(|constraints| !constraints.is_empty());
        if ["./", "../", "/"].iter().any(|prefix| address.starts_with(prefix)) {
            if version.is_some() {
                let detail = format!(
                    "Failed to parse module registry address: can't use local directory {address:?} as a module \
                     registry address.\n\nTerraform assumed that you intended a module registry source address because \
                     you also set the argument \"version\", which applies only to registry modules."
                );
                return refuse("Invalid registry module source address", &detail);
            }
            return Ok(clean(&caller.join(address)));
        }
        if !address.contains(':') && address.split('/').count() < 3 {
            let detail = format!(
                "Terraform failed to determine your intended installation method for remote module package \
                 {address:?}.\n\nIf you intended this as a path relative to the current module, use \"./{address}\" \
                 instead. The \"./\" prefix indicates that the address is a relative filesystem path."
            );
            return refuse("Invalid module source address", &detail);
        }
        let key = [&self.key_prefix[..], calls].concat().join(".");
        let (summary, cause) = match self.manifest()?.modules.iter().find(|module| module.key == key) {
            None => {
                ("Module not installed", "This module is not yet installed, and planproof does not download modules.")
            }
            Some(module) if !words(&address).is_subset(&words(&module.source)) => {
                ("Module source has changed", "The source address was changed since this module was installed.")
            }
            Some(module) if version.is_some() && module.version.is_empty() => {
                return refuse(
                    INVALID_CONSTRAINT,
                    "Cannot apply a version constraint to a module that is not from a registry.",
                );
            }
            Some(module) if version.is_some_and(|constraints| !constraints.allow(&module.version)) => {
                ("Module version requirements have changed", "The installed version is no longer acceptable.")
            }
            Some(module) => return Ok(clean(&module.dir)),
        };
        refuse(
            summary,
            &format!("{cause} Run \"terraform init\" to install all modules required by this configuration."),
        )
    }

    fn manifest(&mut self) -> Result<&Manifest, Diagnostic> {
        let path = Path::new(MANIFEST);
        if self.installed.is_none() && self.files.kind(path).is_some() {
            let read = self.files.read(path).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?));
            let refuse =
                |error| Diagnostic::error("Failed to read modules manifest file", format!("{MANIFEST}: {error}."));
            self.installed = Some(read.map_err(refuse)?);
        }
        Ok(self.installed.get_or_insert_default())
    }
}

/// The manifest holds an address in full, with words added to it (the registry's host, `git`, `https`) but none lost.
fn words(address: &str) -> HashSet<String> {
    address.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}
