//! Starting a provider's binary, up to its handshake.

use std::ffi::OsString;
use std::io;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::net::unix::pipe::Receiver;
use tokio::time::{sleep, timeout};

use super::child::{Child, Enclosure};
use super::handshake::Handshake;
use super::log::Log;
use super::output::Output;
use crate::conventions;

/// Room for a certificate.
const LONGEST_HANDSHAKE: u64 = 8 << 10;
/// How long a dying process gets to finish its stack trace.
const LAST_WORDS: Duration = Duration::from_secs(2);

/// The Go libraries log every step of every call unless these say otherwise, which takes much of
/// a provider's time.
const LOG_VARIABLES: [&str; 5] =
    ["TF_LOG_SDK", "TF_LOG_SDK_PROTO", "TF_LOG_SDK_FRAMEWORK", "TF_LOG_SDK_HELPER_SCHEMA", "TF_LOG_SDK_MUX"];

/// In percent, between collections. At Go's default of 100, they take a third of a provider's time.
const GO_HEAP_GROWTH: &str = "300";

/// How a binary is to be run.
#[derive(Clone, Default)]
pub(super) struct Launch {
    pub arguments: Vec<OsString>,
    pub clear_environment: bool,
    pub environment: Vec<(OsString, OsString)>,
    pub directory: Option<PathBuf>,
    /// In place of a `TMPDIR` that ends with the plugin.
    pub temporary: Option<PathBuf>,
    pub memory_limit: Option<u64>,
    pub log: Log,
    /// Asks for TLS.
    pub client_certificate: Option<&'static str>,
}

/// A binary that was started.
pub(super) struct Running {
    pub child: Child,
    pub output: Output,
}

/// A binary that was started, and has not been heard from yet.
pub(super) struct Starting {
    pub running: Running,
    stdout: Receiver,
}

impl Starting {
    /// Waits until the binary says where it listens, or says why it does not.
    pub(super) async fn handshake(self) -> Result<(Running, Handshake), String> {
        let (running, line) = self.first_line().await?;
        Ok((running, Handshake::from_line(&line)?))
    }

    pub(super) async fn first_line(self) -> Result<(Running, String), String> {
        let Self { running, stdout } = self;
        let mut stdout = BufReader::new(stdout);
        let mut line = Vec::new();
        _ = (&mut stdout).take(LONGEST_HANDSHAKE).read_until(b'\n', &mut line).await;
        if line.is_empty() {
            let ending = running.ending().await;
            return Err(format!("it is not a Terraform provider, or it crashed: before any handshake, it {ending}"));
        }
        // A full pipe would block the provider.
        tokio::spawn(async move { tokio::io::copy_buf(&mut stdout, &mut tokio::io::sink()).await });
        Ok((running, String::from_utf8_lossy(&line).into()))
    }
}

impl Launch {
    /// Starts the binary at `path`, with `temporary` for its temporary files, or says why that failed.
    pub(super) fn start(&self, path: &Path, temporary: &Path) -> Result<Starting, String> {
        if let Some(missing) = self.directory.as_ref().filter(|directory| !directory.is_dir()) {
            return Err(format!("its working directory, {}, does not exist", missing.display()));
        }
        self.spawn(path, temporary).map_err(|error| format!("it cannot be run: {error}"))
    }

    fn spawn(&self, path: &Path, temporary: &Path) -> io::Result<Starting> {
        let enclosure = Enclosure::new()?;
        let mut command = self.command(path, temporary, enclosure.folder());
        let (child, stdout, stderr) = enclosure.spawn(&mut command)?;
        if let Some(bytes) = self.memory_limit {
            child.limit_memory(bytes);
        }
        let output = Output::collect(Receiver::from_owned_fd(OwnedFd::from(stderr))?, self.log.clone());
        Ok(Starting { running: Running { child, output }, stdout: Receiver::from_owned_fd(OwnedFd::from(stdout))? })
    }

    fn command(&self, path: &Path, temporary: &Path, sockets: &Path) -> Command {
        let mut command = Command::new(path);
        command.args(&self.arguments);
        if self.clear_environment {
            command.env_clear();
        }
        if let Some(directory) = &self.directory {
            command.current_dir(directory);
        }
        if self.clear_environment || std::env::var_os("GOGC").is_none() {
            command.env("GOGC", GO_HEAP_GROWTH);
            // Garbage that waits for collection must not count against the limit.
            command.envs(self.memory_limit.map(|bytes| ("GOMEMLIMIT", (bytes / 4 * 3).to_string())));
        }
        if !self.log.is_shown {
            command.envs(LOG_VARIABLES.map(|name| (name, "off")));
            if let Some(name) = conventions::provider_name(path).filter(|_| self.log.listener.is_none()) {
                command.env(format!("TF_LOG_PROVIDER_{}", name.to_uppercase().replace('-', "_")), "off");
            }
        }
        command
            .env("TMPDIR", temporary)
            .envs(self.environment.iter().map(|(name, value)| (name, value)))
            .env(conventions::SOCKET_FOLDER_VARIABLE, sockets)
            .env(conventions::MAGIC_COOKIE.0, conventions::MAGIC_COOKIE.1)
            .env(conventions::VERSIONS_VARIABLE, "5,6")
            .env_remove(conventions::CERTIFICATE_VARIABLE)
            .envs(self.client_certificate.map(|pem| (conventions::CERTIFICATE_VARIABLE, pem)));
        command
    }
}

impl Running {
    /// How the process ended and what it said last, worded to follow "it".
    pub(super) async fn ending(&self) -> String {
        let ended = async {
            self.output.closed().await;
            while self.child.status().is_none() {
                sleep(Duration::from_millis(1)).await;
            }
        };
        _ = timeout(LAST_WORDS, ended).await;
        if let Some(limit) = self.child.passed_limit() {
            return format!("ran out of memory, and was killed at its limit of {} MiB", limit >> 20);
        }
        let how = self.child.status().map_or("stopped answering".into(), |status| format!("ended ({status})"));
        match self.output.last_words() {
            words if words.is_empty() => how,
            words => format!("{how}, saying:\n\n{words}"),
        }
    }
}
