use std::io;
use std::path::{Path, PathBuf};

use planproof_model::sorted;

use super::{Disk, Files, Kind, Memory};

/// A folder on disk with some files added in memory.
#[derive(Clone, Debug)]
pub struct Overlay {
    disk: Disk,
    added: Memory,
}

impl Overlay {
    /// An added file stands in for the one on disk at its path.
    pub fn new(disk: Disk, added: Memory) -> Self {
        Self { disk, added }
    }

    /// The path among the added files, if they have something there.
    fn added(&self, path: &Path) -> Option<PathBuf> {
        let relative = self.absolute(path).strip_prefix(self.root()).ok()?.to_owned();
        self.added.kind(&relative).and(Some(relative))
    }
}

impl Files for Overlay {
    fn root(&self) -> &Path {
        self.disk.root()
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn io::BufRead + '_>> {
        self.added(path).map_or_else(|| self.disk.open(path), |path| self.added.open(&path))
    }

    fn list(&self, path: &Path) -> io::Result<Vec<String>> {
        let Some(added) = self.added(path) else { return self.disk.list(path) };
        let mut names = self.added.list(&added)?;
        // The root itself must exist, but a folder below it may be all in memory.
        if added.as_os_str().is_empty() || self.disk.kind(path).is_some() {
            names.extend(self.disk.list(path)?);
        }
        sorted::sort(&mut names);
        names.dedup();
        Ok(names)
    }

    fn without_links(&self, path: &Path) -> PathBuf {
        self.disk.without_links(path)
    }

    fn kind(&self, path: &Path) -> Option<Kind> {
        self.added(path).map_or_else(|| self.disk.kind(path), |path| self.added.kind(&path))
    }
}
