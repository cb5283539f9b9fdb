//! Where configuration, and the files that its functions read, come from.

mod disk;
mod memory;
mod overlay;

use std::io::{self, BufRead, Read};
use std::path::{Component, Path, PathBuf};

pub use disk::Disk;
pub use memory::Memory;
pub use overlay::Overlay;

use crate::limits::MAX_FILE_BYTES;

/// A read-only file system with a working folder.
pub trait Files: Send + Sync {
    /// The absolute folder that relative paths start from.
    fn root(&self) -> &Path;

    /// A file of any size, to read in pieces.
    fn open(&self, path: &Path) -> io::Result<Box<dyn BufRead + '_>>;

    /// The content of a file that is within the limit.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let mut content = Vec::new();
        self.open(path)?.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut content)?;
        if content.len() > MAX_FILE_BYTES {
            let message = format!("the file is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20);
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
        }
        Ok(content)
    }

    /// The names of the entries in a folder, sorted.
    fn list(&self, path: &Path) -> io::Result<Vec<String>>;

    /// What is at a path, following links, or `None` if nothing is.
    fn kind(&self, path: &Path) -> Option<Kind>;

    /// The path without links. It stays relative unless a link is absolute.
    fn without_links(&self, path: &Path) -> PathBuf {
        path.to_owned()
    }

    /// The absolute form of a path, without `.` and `..`.
    fn absolute(&self, path: &Path) -> PathBuf {
        clean(&self.root().join(path))
    }
}

/// What a path names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A regular file.
    File,
    /// A folder.
    Folder,
    /// A device, pipe or socket.
    Other,
}

/// The shortest path that means the same, judged by its text alone.
///
/// ```
/// use std::path::Path;
/// assert_eq!(planproof_lang::files::clean(Path::new("./a/../../b/")), Path::new("../b"));
/// ```
pub fn clean(path: &Path) -> PathBuf {
    let (mut cleaned, mut names) = (PathBuf::with_capacity(path.as_os_str().len()), 0);
    for component in path.components() {
        match component {
            Component::ParentDir if names > 0 => names -= usize::from(cleaned.pop()),
            Component::ParentDir if cleaned.has_root() => {}
            Component::CurDir => {}
            _ => {
                names += usize::from(matches!(component, Component::Normal(_)));
                cleaned.push(component);
            }
        }
    }
    if cleaned.as_os_str().is_empty() { PathBuf::from(".") } else { cleaned }
}
