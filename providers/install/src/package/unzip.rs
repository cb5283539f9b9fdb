//! Unpacks an archive that nobody vouches for.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Component, Path};

use zip::ZipArchive;

const MAX_ENTRIES: usize = 10_000;
/// Several times the largest provider.
const MAX_BYTES: u64 = 4 << 30;

/// Returns the names of the entries that are folders. A symbolic link becomes a plain file, as in Terraform.
pub fn unzip(archive: &Path, into: &Path) -> io::Result<Vec<String>> {
    let mut archive = ZipArchive::new(BufReader::new(File::open(archive)?))?;
    if archive.len() > MAX_ENTRIES {
        return Err(io::Error::other(format!("the archive has more than {MAX_ENTRIES} entries")));
    }
    let (mut folders, mut room) = (Vec::new(), MAX_BYTES);
    for at in 0..archive.len() {
        let entry = archive.by_index(at)?;
        let (name, size) = (entry.name().to_owned(), entry.size());
        if !Path::new(&name).components().all(|it| matches!(it, Component::Normal(_) | Component::CurDir)) {
            return Err(io::Error::other(format!("the archive's entry {name:?} is outside the package")));
        }
        let path = into.join(&name);
        if entry.is_dir() {
            fs::create_dir_all(path)?;
            folders.push(name);
            continue;
        }
        let too_large = || io::Error::other(format!("the archive unpacks to more than {} GiB", MAX_BYTES >> 30));
        room = room.checked_sub(size).ok_or_else(too_large)?;
        fs::create_dir_all(path.parent().unwrap_or(into))?;
        let mode = entry.unix_mode().map_or(0o755, |mode| mode & 0o755 | 0o600);
        let file = OpenOptions::new().write(true).create_new(true).mode(mode).open(path)?;
        let mut file = BufWriter::with_capacity(1 << 18, file);
        if io::copy(&mut entry.take(size + 1), &mut file)? != size {
            return Err(io::Error::other(format!("the archive's entry {name:?} is not of the size that it states")));
        }
        file.flush()?;
    }
    Ok(folders)
}
