use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Files, Kind, check_size};

/// Files held in memory. A folder exists if a file is in it.
///
/// ```
/// use planproof_lang::files::{Files, Memory};
///
/// let files = Memory::from_iter([("main.tf", ""), ("net/main.tf", "locals {}")]);
/// assert_eq!(files.list(".".as_ref()).unwrap(), ["main.tf", "net"]);
/// assert_eq!(files.read("net/../net/main.tf".as_ref()).unwrap(), b"locals {}");
/// ```
#[derive(Clone, Debug, Default)]
pub struct Memory {
    by_absolute_path: BTreeMap<PathBuf, Arc<[u8]>>,
}

impl Memory {
    /// No files.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a file, or replaces its content.
    pub fn insert(&mut self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        self.by_absolute_path.insert(self.absolute(path.as_ref()), content.as_ref().into());
    }

    /// The paths at or below `folder`, relative to it.
    fn below(&self, folder: PathBuf) -> impl Iterator<Item = &Path> {
        self.by_absolute_path.range(folder.clone()..).map_while(move |(path, _)| path.strip_prefix(&folder).ok())
    }
}

impl<P: AsRef<Path>, C: AsRef<[u8]>> FromIterator<(P, C)> for Memory {
    fn from_iter<I: IntoIterator<Item = (P, C)>>(entries: I) -> Self {
        let mut files = Self::new();
        for (path, content) in entries {
            files.insert(path, content);
        }
        files
    }
}

impl Files for Memory {
    fn root(&self) -> &Path {
        Path::new("/memory/root")
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        match self.by_absolute_path.get(&self.absolute(path)) {
            Some(content) => check_size(content.len() as u64).map(|()| content.to_vec()),
            None if self.kind(path).is_some() => Err(io::ErrorKind::IsADirectory.into()),
            None => Err(io::ErrorKind::NotFound.into()),
        }
    }

    fn list(&self, path: &Path) -> io::Result<Vec<String>> {
        match self.kind(path) {
            Some(Kind::Folder) => {}
            Some(_) => return Err(io::ErrorKind::NotADirectory.into()),
            None => return Err(io::ErrorKind::NotFound.into()),
        }
        let entries = self.below(self.absolute(path)).filter_map(|relative| relative.iter().next());
        let mut names: Vec<_> = entries.map(|name| name.to_string_lossy().into_owned()).collect();
        names.dedup();
        Ok(names)
    }

    fn kind(&self, path: &Path) -> Option<Kind> {
        let path = self.absolute(path);
        if self.by_absolute_path.contains_key(&path) {
            return Some(Kind::File);
        }
        (self.root().starts_with(&path) || self.below(path).next().is_some()).then_some(Kind::Folder)
    }
}
