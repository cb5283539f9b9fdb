//! A child process that cannot outlive this one.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{self, ChildStderr, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;
use std::{fs, io};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use tempfile::TempDir;

use super::lock;
use crate::conventions;

/// Waits for the end of its input, which comes when this process ends in any way at all, and
/// then ends its own process group.
const WATCHDOG: &str = r#"read -r _; rm -rf -- "$0"; kill -s KILL 0"#;
/// Often enough that a process gets no more than some tens of megabytes past its limit.
const MEMORY_CHECKS: Duration = Duration::from_millis(20);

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
        let folder = TempDir::with_prefix_in("planproof-", conventions::socket_parent(std::env::temp_dir()))?;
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
        let child = Child { process: Arc::new(Mutex::new(process)), killed_at: Arc::default(), _enclosure: self };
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
    process: Arc<Mutex<process::Child>>,
    killed_at: Arc<OnceLock<u64>>,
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

    pub(super) fn kill(&self) {
        _ = lock(&self.process).kill();
    }

    /// Kills the process if it ever holds more than `limit` bytes, from a task of the current runtime.
    ///
    /// The system's own limits do not suit Go, which reserves far more than it uses, and maps what
    /// it has reserved past any limit on data.
    pub(super) fn limit_memory(&self, limit: u64) {
        let (process, killed_at) = (self.process.clone(), self.killed_at.clone());
        tokio::spawn(async move {
            loop {
                tokio::time::sleep(MEMORY_CHECKS).await;
                let mut process = lock(&process);
                let Ok(None) = process.try_wait() else { return };
                if memory_of(process.id()).is_some_and(|bytes| bytes > limit) {
                    _ = killed_at.set(limit);
                    _ = process.kill();
                }
            }
        });
    }

    pub(super) fn memory(&self) -> Option<u64> {
        memory_of(lock(&self.process).id())
    }

    /// The memory limit, if the process was killed for passing it.
    pub(super) fn passed_limit(&self) -> Option<u64> {
        self.killed_at.get().copied()
    }
}

/// The bytes that a process holds, not counting its program's file, where Linux tells.
fn memory_of(pid: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("RssAnon:")?.strip_suffix("kB"))?;
    Some(kibibytes.trim().parse::<u64>().ok()? << 10)
}

impl Drop for Child {
    fn drop(&mut self) {
        let mut process = lock(&self.process);
        _ = process.kill();
        _ = process.wait();
    }
}
