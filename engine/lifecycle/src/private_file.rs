//! Writes whatever may hold state or secrets.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// Writes a file that only its owner can read, or a group with which the old file alone was shared. A reader, or a
/// crash, finds the old content or the new, whole. A symbolic link stays, and what it leads to is written.
pub fn write(path: &Path, content: &[u8]) -> io::Result<()> {
    replace(path, content, File::sync_all)
}

/// The same without the wait for the disk, for what can be made again after a power cut.
pub(crate) fn write_unsynced(path: &Path, content: &[u8]) -> io::Result<()> {
    replace(path, content, |_| Ok(()))
}

fn replace(path: &Path, content: &[u8], sync: fn(&File) -> io::Result<()>) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        // A pipe or a device keeps nothing, and must not be replaced.
        return fs::write(path, content);
    }
    let path = follow_links(path)?;
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut draft = NamedTempFile::with_prefix_in(".planproof-", folder)?;
    draft.write_all(content)?;
    old.map_or(Ok(()), |old| keep_sharing(draft.as_file(), &old))?;
    sync(draft.as_file())?;
    draft.persist(&path)?;
    // Not every system can sync a folder, and the file is in place by now.
    _ = File::open(folder).and_then(|folder| sync(&folder));
    Ok(())
}

/// Unlike `canonicalize`, it follows a link to a file that is yet to be made.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        match fs::read_link(&path) {
            Ok(target) => path = path.parent().unwrap_or(&path).join(target),
            Err(_) => return Ok(path),
        }
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

/// A mode that shuts others out was somebody's choice. One that lets everybody in is only the usual default.
#[cfg(unix)]
fn keep_sharing(draft: &File, old: &Metadata) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};
    // Only root can give a file away, and the owner of one that root rewrites must not be locked out.
    _ = fchown(draft, Some(old.uid()), None);
    let is_chosen = old.mode() & 0o007 == 0 && fchown(draft, None, Some(old.gid())).is_ok();
    if is_chosen { draft.set_permissions(old.permissions()) } else { Ok(()) }
}

#[cfg(not(unix))]
fn keep_sharing(_: &File, _: &Metadata) -> io::Result<()> {
    Ok(())
}
