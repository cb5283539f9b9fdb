//! One command at a time on a state file.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use planproof::Diagnostic;
use rustix::fs::{FlockOperation, fcntl_lock};
use serde_json::json;

/// The state file is replaced by each write, so the lock is on the file beside it that tells who holds it. It ends with
/// the process, however that ends.
pub struct Lock {
    path: PathBuf,
    _held: File,
}

impl Lock {
    pub fn acquire(state: &Path, patience: Duration) -> Result<Self, Diagnostic> {
        let name = state.file_name().unwrap_or_default().to_string_lossy();
        let (path, started) = (state.with_file_name(format!(".{name}.lock.info")), Instant::now());
        loop {
            match Self::attempt(state, &path) {
                Ok(held) => return Ok(Self { path, _held: held }),
                Err(why) if why.kind() == io::ErrorKind::WouldBlock && started.elapsed() < patience => {
                    std::thread::sleep(Duration::from_millis(50));
                }
                Err(why) => {
                    let holder = fs::read_to_string(&path).unwrap_or_default();
                    let detail = format!(
                        "Error message: {why}\nLock Info:\n  {holder}\n\nTerraform acquires a state lock to protect the \
                         state from being written by multiple users at the same time. Please resolve the issue above \
                         and try again."
                    );
                    return Err(Diagnostic::error("Error acquiring the state lock", detail));
                }
            }
        }
    }

    fn attempt(state: &Path, path: &Path) -> io::Result<File> {
        // Terraform locks the state file itself.
        if let Ok(file) = OpenOptions::new().write(true).open(state) {
            fcntl_lock(&file, FlockOperation::NonBlockingLockExclusive).map_err(|_| io::ErrorKind::WouldBlock)?;
        }
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        loop {
            let mut file = OpenOptions::new().write(true).create(true).truncate(false).open(path)?;
            file.try_lock()?;
            // The last holder may have removed the file since it was opened.
            if fs::metadata(path).is_ok_and(|now| file.metadata().is_ok_and(|held| held.ino() == now.ino())) {
                let who = format!("planproof, process {}", std::process::id());
                let info = json!({ "Who": who, "Created": jiff::Timestamp::now().to_string(), "Path": state.to_string_lossy() });
                // Emptying it first would make ext4 write it to the disk.
                let info = info.to_string();
                file.write_all(info.as_bytes())?;
                file.set_len(info.len() as u64)?;
                return Ok(file);
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.path);
    }
}
