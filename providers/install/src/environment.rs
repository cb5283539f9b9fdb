//! What installation takes from the process and the machine.

use std::collections::BTreeMap;
use std::env::consts::{ARCH, OS};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

/// Environment variables, such as `HOME` and `TF_CLI_CONFIG_FILE`. Proxies always come from the process.
#[derive(Clone, Default)]
pub struct Environment(BTreeMap<OsString, OsString>);

impl Environment {
    /// The variables of this process.
    pub fn of_process() -> Self {
        Self(std::env::vars_os().collect())
    }

    /// Sets one variable.
    #[must_use]
    pub fn with(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.0.insert(name.into(), value.as_ref().into());
        self
    }

    /// An empty variable counts as unset.
    pub(crate) fn path(&self, name: &str) -> Option<PathBuf> {
        self.0.get(OsStr::new(name)).filter(|value| !value.is_empty()).map(PathBuf::from)
    }

    pub(crate) fn text(&self, name: &str) -> Option<&str> {
        self.0.get(OsStr::new(name))?.to_str()
    }

    pub(crate) fn texts(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().filter_map(|(name, value)| Some((name.to_str()?, value.to_str()?)))
    }

    pub(crate) fn in_home(&self, path: &str) -> Option<PathBuf> {
        Some(self.path("HOME")?.join(path))
    }

    /// Relative to the working folder, unless it is absolute.
    pub(crate) fn data_dir(&self) -> PathBuf {
        self.path("TF_DATA_DIR").unwrap_or_else(|| ".terraform".into())
    }

    /// The folders that serve as mirrors if the CLI configuration names no method of installation.
    pub(crate) fn implied_mirrors(&self, folder: &Path) -> Vec<PathBuf> {
        let mut found = vec![folder.join("terraform.d/plugins")];
        found.extend(self.in_home(".terraform.d/plugins"));
        if OS == "macos" {
            let plugins = "Library/Application Support/io.terraform/plugins";
            found.extend(self.in_home(plugins).into_iter().chain([Path::new("/").join(plugins)]));
        } else {
            let own = self.path("XDG_DATA_HOME").or_else(|| self.in_home(".local/share"));
            let shared = self.path("XDG_DATA_DIRS").unwrap_or_else(|| "/usr/local/share:/usr/share".into());
            found.extend(own.into_iter().chain(std::env::split_paths(&shared)).map(|it| it.join("terraform/plugins")));
        }
        found.retain(|it| it.is_dir());
        found
    }
}

/// This machine as Terraform names it, such as `linux_amd64`.
pub fn platform() -> String {
    let os = if OS == "macos" { "darwin" } else { OS };
    let arch = match ARCH {
        "x86_64" => "amd64",
        "aarch64" => "arm64",
        "x86" => "386",
        other => other,
    };
    format!("{os}_{arch}")
}
