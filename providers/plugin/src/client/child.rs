//! A child process that cannot outlive this one.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{self, ChildStderr, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::Mutex;

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use tempfile::TempDir;

use super::lock;

/// Waits for the end of its input, which comes when this process ends in any way at all, and
/// then ends its own process group.
const WATCHDOG: &str = r#"read -r _; rm -rf -- "$0"; kill -s KILL 0"#;

/// A process group and a scratch folder, both removed on drop, or else by a watchdog.
///
/// The terminal's Ctrl-C does not reach the group, so a program that catches the signal can
/// still use its providers to clean up.
pub(super) struct Enclosure {
    watchdog: process::Child,
    folder: TempDir,
}

impl Enclosure {
    pub(super) fn new() -> io::Result<Self> {
        let folder = TempDir::with_prefix("planproof-")?;
        let watchdog = Command::new("/bin/sh")
            .args(["-c", WATCHDOG])
            .arg(folder.path())
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        Ok(Self { watchdog, folder })
    }

    pub(super) fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub(super) fn spawn(self, command: &mut Command) -> io::Result<(Child, ChildStdout, ChildStderr)> {
        let mut process = command
            .process_group(self.group().as_raw_pid())
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        let pipes = process.stdout.take().zip(process.stderr.take());
        let (stdout, stderr) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        let child = Child { process: Mutex::new(process), _enclosure: self };
        Ok((child, stdout, stderr))
    }

    fn group(&self) -> Pid {
        Pid::from_child(&self.watchdog)
    }
}

impl Drop for Enclosure {
    fn drop(&mut self) {
        // The watchdog has not been waited for, so the group's number is still ours.
        _ = kill_process_group(self.group(), Signal::KILL);
        _ = self.watchdog.wait();
    }
}

/// A process in an [`Enclosure`]. Dropping it kills it, with whatever it has started.
pub(super) struct Child {
    process: Mutex<process::Child>,
    _enclosure: Enclosure,
}

impl Child {
    /// How the process ended, if it has.
    pub(super) fn status(&self) -> Option<ExitStatus> {
        lock(&self.process).try_wait().ok().flatten()
    }

    /// Ends the process with the signal that makes Go print where each goroutine stands.
    pub(super) fn quit(&self) {
        let mut process = lock(&self.process);
        if let Ok(None) = process.try_wait() {
            _ = kill_process(Pid::from_child(&process), Signal::QUIT);
        }
    }

    /// Limits writable memory, not address space, of which Go reserves far more than it uses.
    #[cfg(target_os = "linux")]
    pub(super) fn limit_memory(&self, bytes: u64) -> io::Result<()> {
        use rustix::process::{Resource, Rlimit, getrlimit, prlimit};
        let ceiling = getrlimit(Resource::Data).maximum.unwrap_or(u64::MAX);
        let bytes = Some(bytes.min(ceiling));
        let limit = Rlimit { current: bytes, maximum: bytes };
        prlimit(Some(Pid::from_child(&lock(&self.process))), Resource::Data, limit)?;
        Ok(())
    }

    #[cfg(not(target_os = "linux"))]
    pub(super) fn limit_memory(&self, _bytes: u64) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        let mut process = lock(&self.process);
        _ = process.kill();
        _ = process.wait();
    }
}
