//! Finds the folder that a module's `source` names.

use std::path::{Path, PathBuf};

use planproof_model::{Diagnostic, Span, Text};
use serde::Deserialize;

use super::source_address::SourceAddress;
use super::version::Constraints;
use crate::files::{Files, clean};

const MANIFEST: &str = ".terraform/modules/modules.json";
const NOT_IN_REGISTRY: &str = "Invalid registry module source address";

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
                return refuse(NOT_IN_REGISTRY, &not_in_registry(&address));
            }
            return Ok(clean(&caller.join(address)));
        }
        let wanted = match SourceAddress::parse(&source.address) {
            Ok(wanted) if wanted.is_registry || version.is_none() => wanted,
            Ok(_) => return refuse(NOT_IN_REGISTRY, &not_in_registry(&address)),
            Err(detail) => return refuse("Invalid module source address", &detail),
        };
        let key = [&self.key_prefix[..], calls].concat().join(".");
        let (summary, cause) = match self.manifest()?.modules.iter().find(|module| module.key == key) {
            None => ("Module not installed", "This module is not yet installed.".to_owned()),
            Some(module) if SourceAddress::parse(&module.source) != Ok(wanted) => {
                ("Module source has changed", "The source address was changed since this module was installed.".into())
            }
            Some(Installed { version: installed, .. }) if version.is_some_and(|wanted| !wanted.allow(installed)) => {
                let installed = if installed.is_empty() { String::new() } else { format!(" ({installed})") };
                let cause = format!(
                    "The version requirements have changed since this module was installed and the installed \
                     version{installed} is no longer acceptable."
                );
                ("Module version requirements have changed", cause)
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

fn not_in_registry(address: &str) -> String {
    let parts: Vec<&str> = address.split('/').collect();
    let reason = match parts[..] {
        ["" | "." | "..", ..] => format!("can't use local directory {address:?} as a module registry address"),
        [host @ ("github.com" | "bitbucket.org"), _, _, _] => format!(
            "can't use {host:?} as a module registry host, because it's reserved for installing directly from version \
             control repositories"
        ),
        [host, _, _, _] => format!("invalid module registry hostname {host:?}"),
        _ => "a module registry source address must have either three or four slash-separated components".to_owned(),
    };
    format!(
        "Failed to parse module registry address: {reason}.\n\nTerraform assumed that you intended a module registry \
         source address because you also set the argument \"version\", which applies only to registry modules."
    )
}
