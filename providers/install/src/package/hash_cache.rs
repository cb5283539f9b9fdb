//! Checksums that were computed before, so that no command reads a large provider just to find it unchanged.

use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use super::hash;
use crate::environment::Environment;

/// Lines of a key and a checksum, the newest first.
const NAME: &str = "package-hashes-v1";
const MAX_ENTRIES: usize = 256;
/// The clock that stamps files ticks at least this often.
const TICK: Duration = Duration::from_millis(20);

pub struct HashCache {
    /// The first that can be written is used.
    folders: Vec<PathBuf>,
}

impl HashCache {
    pub fn new(environment: &Environment, data_dir: &Path) -> Self {
        let shared = environment.path("XDG_CACHE_HOME").or_else(|| environment.in_home(".cache"));
        Self { folders: shared.into_iter().chain([data_dir.to_owned()]).map(|it| it.join("planproof")).collect() }
    }

    /// The `h1:` checksum of an unpacked package.
    pub fn of_folder(&self, folder: &Path) -> io::Result<String> {
        self.unless_unchanged(folder, || hash::of_contents(folder, &[]))
    }

    /// The `zh:` checksum of an archive that stays on disk.
    pub fn of_archive(&self, path: &Path) -> io::Result<String> {
        self.unless_unchanged(path, || hash::of_archive(path))
    }

    /// The `h1:` checksum of what the archive with a `zh:` checksum unpacked to.
    pub fn unpacked(&self, archive_hash: &str) -> Option<String> {
        self.get(archive_hash)
    }

    pub fn set_unpacked(&self, archive_hash: &str, contents_hash: &str) {
        self.set(archive_hash, contents_hash);
    }

    fn unless_unchanged(&self, path: &Path, compute: impl FnOnce() -> io::Result<String>) -> io::Result<String> {
        let (key, changed) = fingerprint(path)?;
        if let Some(known) = self.get(&key) {
            return Ok(known);
        }
        // A second write within one tick would leave the fingerprint as it is.
        let age = (UNIX_EPOCH + changed).elapsed().unwrap_or_default();
        std::thread::sleep(TICK.saturating_sub(age));
        let hash = compute()?;
        self.set(&key, &hash);
        Ok(hash)
    }

    fn get(&self, key: &str) -> Option<String> {
        self.folders.iter().find_map(|folder| {
            let text = fs::read_to_string(folder.join(NAME)).ok()?;
            let line = |line: &str| Some(line.strip_prefix(key)?.strip_prefix(' ')?.strip_suffix('\n')?.to_owned());
            text.split_inclusive('\n').find_map(line)
        })
    }

    /// An entry that is lost, to a race or a full disk, is only computed again.
    fn set(&self, key: &str, hash: &str) {
        let write = |folder: &Path| -> io::Result<()> {
            fs::create_dir_all(folder)?;
            let before = fs::read_to_string(folder.join(NAME)).unwrap_or_default();
            let kept: String = before.split_inclusive('\n').take(MAX_ENTRIES - 1).collect();
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            file.write_all(format!("{key} {hash}\n{kept}").as_bytes())?;
            file.persist(folder.join(NAME))?;
            Ok(())
        };
        let _ = self.folders.iter().any(|folder| write(folder).is_ok());
    }
}

/// A key that any write changes, since no program can set a file's `ctime`, and the latest such time.
fn fingerprint(root: &Path) -> io::Result<(String, Duration)> {
    let (mut facts, mut latest) = (String::new(), Duration::ZERO);
    for (name, path) in hash::files(root)? {
        let it = fs::metadata(path)?;
        let times = [it.mtime(), it.mtime_nsec(), it.ctime(), it.ctime_nsec()];
        facts += &format!("{name:?} {} {} {} {times:?}\n", it.dev(), it.ino(), it.size());
        latest = latest.max(Duration::new(it.ctime().try_into().unwrap_or(0), it.ctime_nsec().try_into().unwrap_or(0)));
    }
    Ok((hash::of_text(&facts), latest))
}
