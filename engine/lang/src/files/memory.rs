use std::io;
use std::path::{Component, Path};
use std::sync::Arc;

use planproof_model::sorted::{self, SortedMap};

use super::{Files, Kind};

const ROOT: &str = "/memory/root";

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
    by_key: SortedMap<String, Arc<[u8]>>,
}

/// The absolute form of a path with a slash after each name, so that a folder's key starts those of its files.
fn key(path: &Path) -> String {
    let mut key = String::with_capacity(ROOT.len() + path.as_os_str().len() + 2);
    key.push_str(ROOT);
    for component in path.components() {
        match component {
            Component::Normal(name) => key.extend(["/", &name.to_string_lossy()]),
            Component::ParentDir => key.truncate(key.rfind('/').unwrap_or(0)),
            Component::RootDir | Component::Prefix(_) => key.clear(),
            Component::CurDir => {}
        }
    }
    key + "/"
}

impl Memory {
    /// No files.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a file, or replaces its content.
    pub fn insert(&mut self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        self.by_key.insert(key(path.as_ref()), content.as_ref().into());
    }

    /// What follows `key` in the keys that start with it.
    fn below<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a str> {
        let from = self.by_key.iter_from(key);
        from.map_while(move |(other, _)| other.strip_prefix(key))
    }

    fn kind_at(&self, key: &str) -> Option<Kind> {
        match self.below(key).next() {
            Some("") => Some(Kind::File),
            Some(_) => Some(Kind::Folder),
            None => format!("{ROOT}/").starts_with(key).then_some(Kind::Folder),
        }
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
        Path::new(ROOT)
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn io::BufRead + '_>> {
        match self.by_key.get(&key(path)) {
            Some(content) => Ok(Box::new(&content[..])),
            None if self.kind(path).is_some() => Err(io::ErrorKind::IsADirectory.into()),
            None => Err(io::ErrorKind::NotFound.into()),
        }
    }

    fn list(&self, path: &Path) -> io::Result<Vec<String>> {
        let key = key(path);
        match self.kind_at(&key) {
            Some(Kind::Folder) => {}
            Some(_) => return Err(io::ErrorKind::NotADirectory.into()),
            None => return Err(io::ErrorKind::NotFound.into()),
        }
        let mut names: Vec<_> = self.below(&key).filter_map(|rest| Some(rest.split_once('/')?.0)).collect();
        names.dedup();
        sorted::sort(&mut names);
        Ok(names.into_iter().map(str::to_owned).collect())
    }

    fn kind(&self, path: &Path) -> Option<Kind> {
        self.kind_at(&key(path))
    }
}
