//! The unpacked layout, which `.terraform/providers`, the plugin cache and mirrors share.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use planproof_model::address::ProviderSource;
use tempfile::TempDir;

use crate::environment::platform;
use crate::version::Version;

/// The place of one package: `HOST/NAMESPACE/NAME/VERSION/PLATFORM`. It is only ever filled by a rename.
pub struct Slot {
    root: PathBuf,
    pub path: PathBuf,
}

impl Slot {
    pub fn new(root: &Path, provider: &ProviderSource, version: &Version) -> Self {
        Self { root: root.to_owned(), path: root.join(format!("{provider}/{version}/{}", platform())) }
    }

    pub fn is_filled(&self) -> bool {
        self.path.is_dir()
    }

    /// Waits for other processes that fill this slot, and keeps them out until the file is dropped.
    pub fn lock(&self) -> io::Result<File> {
        self.create_parent()?;
        let file = File::options().create(true).append(true).open(self.path.with_extension("lock"))?;
        file.lock()?;
        Ok(file)
    }

    /// A folder to prepare a package in, on the same file system.
    pub fn staging(&self) -> io::Result<TempDir> {
        fs::create_dir_all(&self.root)?;
        TempDir::new_in(&self.root)
    }

    pub fn fill(&self, prepared: &Path) -> io::Result<()> {
        self.create_parent()?;
        if fs::rename(prepared, &self.path).is_ok() {
            return Ok(());
        }
        let discarded = self.staging()?;
        fs::rename(&self.path, discarded.path().join("old"))?;
        fs::rename(prepared, &self.path)
    }

    pub fn link_to(&self, package: &Path) -> io::Result<()> {
        let real = package.canonicalize()?;
        if self.path.canonicalize().is_ok_and(|it| it == real) {
            return Ok(());
        }
        let staging = self.staging()?;
        let link = staging.path().join("link");
        symlink(std::path::absolute(package)?, &link)?;
        self.fill(&link)
    }

    fn create_parent(&self) -> io::Result<()> {
        fs::create_dir_all(self.path.parent().unwrap_or(&self.root))
    }
}

/// The first file in a package that is named for the provider.
pub fn executable(package: &Path, provider: &ProviderSource) -> io::Result<PathBuf> {
    let prefix = format!("terraform-provider-{}", provider.name);
    let entries = fs::read_dir(package)
        .map_err(|why| io::Error::other(format!("could not read package directory {}: {why}", package.display())))?;
    let named = entries.flatten().filter(|entry| {
        let name = entry.file_name();
        let rest = name.to_str().and_then(|name| name.strip_prefix(&prefix));
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['_', '.']))
    });
    let first = named.map(|entry| entry.path()).filter(|path| !path.is_dir()).min();
    let missing = || io::Error::other(format!("could not find executable file starting with {prefix}"));
    std::path::absolute(first.ok_or_else(missing)?)
}
