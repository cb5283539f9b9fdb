//! Unpacks an archive that nobody vouches for.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Component, Path, PathBuf};

use zip::ZipArchive;

const MAX_ENTRIES: usize = 10_000;
/// Several times the largest provider.
const MAX_BYTES: u64 = 4 << 30;

/// Returns the names of the entries that are folders. A symbolic link becomes a plain file, as in Terraform.
pub fn unzip(archive: &Path, into: &Path) -> io::Result<Vec<String>> {
    let mut archive = ZipArchive::new(BufReader::new(File::open(archive)?))?;
    if archive.len() > MAX_ENTRIES {
        return Err(too_many());
    }
    let (mut folders, mut unpacking) = (Vec::new(), Unpacking::new(into));
    for at in 0..archive.len() {
        let entry = archive.by_index(at)?;
        let name = entry.name().to_owned();
        if entry.is_dir() {
            unpacking.folder(&name)?;
            folders.push(name);
        } else {
            unpacking.file(&name, entry.unix_mode(), entry.size(), entry)?;
        }
    }
    Ok(folders)
}

/// Writes the entries of one archive inside one folder, and within the limits.
pub struct Unpacking<'a> {
    into: &'a Path,
    entries: usize,
    room: u64,
}

impl<'a> Unpacking<'a> {
    pub fn new(into: &'a Path) -> Self {
        Self { into, entries: 0, room: MAX_BYTES }
    }

    pub fn folder(&mut self, name: &str) -> io::Result<()> {
        fs::create_dir_all(self.admit(name)?)
    }

    pub fn file(&mut self, name: &str, mode: Option<u32>, size: u64, content: impl Read) -> io::Result<()> {
        let path = self.admit(name)?;
        let too_large = || io::Error::other(format!("the archive unpacks to more than {} GiB", MAX_BYTES >> 30));
        self.room = self.room.checked_sub(size).ok_or_else(too_large)?;
        fs::create_dir_all(path.parent().unwrap_or(self.into))?;
        let mode = mode.map_or(0o755, |mode| mode & 0o755 | 0o600);
        let file = OpenOptions::new().write(true).create_new(true).mode(mode).open(path)?;
        let mut file = BufWriter::with_capacity(1 << 18, file);
        if io::copy(&mut content.take(size + 1), &mut file)? != size {
            return Err(io::Error::other(format!("the archive's entry {name:?} is not of the size that it states")));
        }
        file.flush()
    }

    fn admit(&mut self, name: &str) -> io::Result<PathBuf> {
        self.entries += 1;
        if self.entries > MAX_ENTRIES {
            return Err(too_many());
        } else if !Path::new(name).components().all(|it| matches!(it, Component::Normal(_) | Component::CurDir)) {
            return Err(io::Error::other(format!("the archive's entry {name:?} is outside the package")));
        }
        Ok(self.into.join(name))
    }
}

fn too_many() -> io::Error {
    io::Error::other(format!("the archive has more than {MAX_ENTRIES} entries"))
}
