//! Finds the folder that a module's `source` names.

use std::path::{Path, PathBuf};

use planproof_model::{Diagnostic, Diagnostics, Span, Text};

use super::LoadOptions;
use super::installed::{Installed, Manifest, Wanted};
use super::source_address::SourceAddress;
use super::version::Constraints;
use crate::files::{Files, clean};

const NOT_IN_REGISTRY: &str = "Invalid registry module source address";

/// The evaluated `source` and `version` of a call.
pub(super) struct Source {
    pub address: Text,
    pub version: Option<Constraints>,
    pub span: Span,
}

/// Local folders, and those that `init` has downloaded.
pub(super) struct Sources<'a> {
    files: &'a dyn Files,
    options: &'a LoadOptions,
    installed: Option<Manifest>,
    /// What the manifest's keys start with, for the module of a test's run block.
    pub key_prefix: Vec<Text>,
}

impl<'a> Sources<'a> {
    pub fn new(files: &'a dyn Files, options: &'a LoadOptions) -> Self {
        Self { files, options, installed: None, key_prefix: Vec::new() }
    }

    pub fn locate(&mut self, source: &Source, caller: &Path, calls: &[Text]) -> Result<PathBuf, Diagnostics> {
        let address = source.address.replace('\\', "/");
        let refuse = |summary: &str, detail: &str| Err(Diagnostic::error(summary, detail).at(&source.span).into());
        let version = source.version.as_ref().filter(|constraints| !constraints.is_empty());
        let is_local = ["./", "../", "/"].iter().any(|prefix| address.starts_with(prefix));
        let remote = match (!is_local).then(|| SourceAddress::parse(&source.address, self.options.dialect)) {
            Some(Err(detail)) => return refuse("Invalid module source address", &detail),
            remote => remote.and_then(Result::ok),
        };
        if version.is_some() && !remote.as_ref().is_some_and(|it| it.is_registry) {
            return refuse(NOT_IN_REGISTRY, &not_in_registry(&address));
        }
        let key = [&self.key_prefix[..], calls].concat().join(".");
        let folder = match &remote {
            None => self.local(&key, &address, caller),
            Some(wanted) => {
                let dialect = self.options.dialect;
                self.recorded(&key, |noted| SourceAddress::parse(noted, dialect).as_ref() == Ok(wanted), version)
            }
        };
        let folder = folder.map_err(|errors| errors.into_iter().map(|error| error.at(&source.span)).collect());
        if let Some(survey) = &self.options.survey {
            let (address, span, version) = (spelt_out(&address), source.span.clone(), version.cloned());
            survey.note(Wanted { key, address, remote, folder: folder.clone().ok(), span, version });
        }
        folder
    }

    fn local(&mut self, key: &str, address: &str, caller: &Path) -> Result<PathBuf, Diagnostics> {
        if self.options.needs_init {
            self.recorded(key, |noted| noted == spelt_out(address), None)?;
        }
        Ok(self.files.without_links(&clean(&caller.join(address))))
    }

    /// The folder that `init` has noted for a call.
    fn recorded(
        &mut self,
        key: &str,
        is_source: impl Fn(&str) -> bool,
        version: Option<&Constraints>,
    ) -> Result<PathBuf, Diagnostics> {
        let rules = self.options.dialect.rules();
        let refuse = |summary: &str, cause: &str| {
            let program = rules.program;
            let detail =
                format!("{cause} Run \"{program} init\" to install all modules required by this configuration.");
            Diagnostic::error(summary, detail).with_help("`planproof init` installs them too")
        };
        let module = self.manifest()?.modules.iter().find(|module| module.key == key);
        let Installed { source, version: installed, dir, .. } =
            module.ok_or_else(|| refuse("Module not installed", "This module is not yet installed."))?;
        let mut errors = Diagnostics::new();
        if !is_source(source) {
            let cause = "The source address was changed since this module was installed.";
            errors.push(refuse("Module source has changed", cause));
        }
        if (errors.is_empty() || rules.judges_stale_versions) && version.is_some_and(|wanted| !wanted.allow(installed))
        {
            let installed = if installed.is_empty() { String::new() } else { format!(" ({installed})") };
            let cause = format!(
                "The version requirements have changed since this module was installed and the installed \
                 version{installed} is no longer acceptable."
            );
            errors.push(refuse("Module version requirements have changed", &cause));
        }
        if errors.is_empty() { Ok(clean(dir)) } else { Err(errors) }
    }

    fn manifest(&mut self) -> Result<&Manifest, Diagnostic> {
        if self.installed.is_none() {
            self.installed = Some(Manifest::read(self.files, &self.options.data_folder.join("modules/modules.json"))?);
        }
        Ok(self.installed.get_or_insert_default())
    }
}

/// A local path as Terraform writes it in the manifest.
fn spelt_out(path: &str) -> String {
    match clean(Path::new(path)).to_string_lossy().as_ref() {
        bare @ ("." | "..") => format!("{bare}/"),
        absolute if absolute.starts_with('/') => format!("file://{absolute}"),
        above if above.starts_with("../") => above.into(),
        below => format!("./{below}"),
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
