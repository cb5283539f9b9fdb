use std::path::{Path, PathBuf};
use std::{fs, io};

use planproof_model::sorted;

use super::{Files, Kind, clean};

/// The real file system, seen from one folder.
#[derive(Clone, Debug)]
pub struct Disk {
    root: PathBuf,
}

impl Disk {
    /// Starts relative paths from `folder`.
    pub fn new(folder: impl AsRef<Path>) -> Self {
        let folder = folder.as_ref();
        // This fails only for an empty path or a deleted working folder, and then reading reports it.
        let absolute = std::path::absolute(clean(folder)).unwrap_or_else(|_| folder.to_owned());
        Self { root: clean(&absolute) }
    }
}

impl Files for Disk {
    fn root(&self) -> &Path {
        &self.root
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn io::BufRead + '_>> {
        let path = self.absolute(path);
        let metadata = fs::metadata(&path)?;
        if !metadata.is_file() && !metadata.is_dir() {
            // A pipe or a device may never end.
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "not a regular file"));
        }
        Ok(Box::new(io::BufReader::new(fs::File::open(path)?)))
    }

    fn list(&self, path: &Path) -> io::Result<Vec<String>> {
        let mut names = fs::read_dir(self.absolute(path))?
            .map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()))
            .collect::<io::Result<Vec<_>>>()?;
        sorted::sort(&mut names);
        Ok(names)
    }

    fn without_links(&self, path: &Path) -> PathBuf {
        const MAX_LINKS: usize = 255;
        let (mut done, mut rest, mut links) = (PathBuf::new(), path.to_owned(), 0..MAX_LINKS);
        loop {
            let mut parts = rest.components();
            let Some(part) = parts.next() else { return clean(&done) };
            let next = clean(&done.join(part));
            rest = match fs::read_link(self.root.join(&next)).ok().filter(|_| links.next().is_some()) {
                Some(target) => target.join(parts),
                None => {
                    done = next;
                    parts.collect()
                }
            };
        }
    }

    fn kind(&self, path: &Path) -> Option<Kind> {
        Some(match fs::metadata(self.absolute(path)).ok()? {
            metadata if metadata.is_file() => Kind::File,
            metadata if metadata.is_dir() => Kind::Folder,
            _ => Kind::Other,
        })
    }
}
