//! What was read to load a configuration, so that a saved plan can load the same again.

use std::io::{self, BufRead, Cursor};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use planproof_lang::files::{Files, Kind, clean};
use planproof_model::sorted::{SortedMap, SortedSet};
use serde::{Deserialize, Serialize};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Snapshot {
    /// Only text is ever loaded with success.
    texts: SortedMap<PathBuf, String>,
    listings: SortedMap<PathBuf, Vec<String>>,
    folders: SortedSet<PathBuf>,
    /// Where each module's path leads, if it has a link.
    #[serde(default)]
    links: SortedMap<PathBuf, PathBuf>,
    #[serde(skip)]
    pub root: PathBuf,
}

impl Snapshot {
    /// The folder that its modules were installed in.
    pub fn data_folder(&self) -> PathBuf {
        let manifest = self.texts.keys().find(|path| path.ends_with("modules/modules.json"));
        manifest.and_then(|path| path.ancestors().nth(2)).unwrap_or(Path::new(".terraform")).to_owned()
    }
}

impl Files for Snapshot {
    fn root(&self) -> &Path {
        &self.root
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn BufRead + '_>> {
        Ok(Box::new(self.texts.get(&clean(path)).ok_or(io::ErrorKind::NotFound)?.as_bytes()))
    }

    fn list(&self, path: &Path) -> io::Result<Vec<String>> {
        Ok(self.listings.get(&clean(path)).ok_or(io::ErrorKind::NotFound)?.clone())
    }

    fn without_links(&self, path: &Path) -> PathBuf {
        self.links.get(path).map_or(path, PathBuf::as_path).to_owned()
    }

    fn kind(&self, path: &Path) -> Option<Kind> {
        let path = clean(path);
        let is_folder = self.folders.contains(&path) || self.listings.contains_key(&path);
        if is_folder { Some(Kind::Folder) } else { self.texts.contains_key(&path).then_some(Kind::File) }
    }
}

/// Files that note what is read of them.
pub(crate) struct Recorder {
    files: Arc<dyn Files>,
    seen: Mutex<Snapshot>,
}

impl Recorder {
    pub fn new(files: Arc<dyn Files>) -> Self {
        Self { files, seen: Mutex::default() }
    }

    /// Without the variables' files, which may hold ephemeral values.
    pub fn take(&self) -> Snapshot {
        let is_kept = |name: &str| !name.ends_with(".tfvars") && !name.ends_with(".tfvars.json");
        let mut seen = self.note(std::mem::take);
        let is_module = |path: &Path| {
            [".tf", ".tf.json", ".tofu", ".tofu.json", "modules.json"]
                .iter()
                .any(|end| path.to_string_lossy().ends_with(end))
        };
        seen.texts.retain(|path, _| is_module(path));
        seen.listings.values_mut().for_each(|names| names.retain(|name| is_kept(name)));
        seen
    }

    fn note<T>(&self, change: impl FnOnce(&mut Snapshot) -> T) -> T {
        change(&mut self.seen.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Files for Recorder {
    fn root(&self) -> &Path {
        self.files.root()
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn BufRead + '_>> {
        Ok(Box::new(Cursor::new(self.read(path)?)))
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let content = self.files.read(path)?;
        self.note(|seen| seen.texts.insert(clean(path), String::from_utf8_lossy(&content).into()));
        Ok(content)
    }

    fn list(&self, path: &Path) -> io::Result<Vec<String>> {
        let names = self.files.list(path)?;
        self.note(|seen| seen.listings.insert(clean(path), names.clone()));
        Ok(names)
    }

    fn without_links(&self, path: &Path) -> PathBuf {
        let real = self.files.without_links(path);
        self.note(|seen| seen.links.extend((real != path).then(|| (path.to_owned(), real.clone()))));
        real
    }

    fn kind(&self, path: &Path) -> Option<Kind> {
        let kind = self.files.kind(path);
        if kind == Some(Kind::Folder) {
            self.note(|seen| seen.folders.insert(clean(path)));
        }
        kind
    }
}
