//! Hooks that are shell commands, for authors who write no Rust.

use std::collections::BTreeMap;

use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use planproof_model::Value;
use serde::Deserialize;

use super::Hooks;
use crate::Error;

/// The `[hooks]` table of a configuration file.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Commands {
    inventory: Option<String>,
    fail_request: Option<String>,
    stale_read: Option<String>,
    #[serde(default)]
    tamper: BTreeMap<String, String>,
    #[serde(default)]
    invariant: BTreeMap<String, String>,
}

impl Commands {
    pub fn into_hooks(self, folder: &Path, limit: Duration) -> Hooks {
        let shell = |script: String| Shell { script, folder: folder.to_owned(), limit };
        let mut hooks = Hooks::new();
        if let Some(shell) = self.inventory.map(shell) {
            hooks.inventory = Some(Arc::new(move |scratch, ()| {
                serde_json::from_slice(&shell.succeed(scratch, "")?.stdout)
                    .map_err(|error| shell.error(format!("did not print a JSON object of objects by id: {error}")))
            }));
        }
        if let Some(shell) = self.fail_request.map(shell) {
            hooks.fail_request =
                Some(Arc::new(move |scratch, nth| shell.succeed(scratch, &nth.unwrap_or(0).to_string()).map(drop)));
        }
        if let Some(shell) = self.stale_read.map(shell) {
            hooks.stale_read =
                Some(Arc::new(move |scratch, armed| shell.succeed(scratch, &u8::from(*armed).to_string()).map(drop)));
        }
        for (name, shell) in self.tamper.into_iter().map(|(name, script)| (name, shell(script))) {
            let change = move |scratch: &Path, object: &Value| Ok(shell.run(scratch, &json(object))?.status.success());
            hooks.tamperings.insert(name, Arc::new(change));
        }
        for (name, shell) in self.invariant.into_iter().map(|(name, script)| (name, shell(script))) {
            let check = move |scratch: &Path, object: &Value| {
                let output = shell.run(scratch, &json(object))?;
                Ok(if output.status.success() { Ok(()) } else { Err(printed(&output)) })
            };
            hooks.invariants.insert(name, Arc::new(check));
        }
        hooks
    }
}

struct Shell {
    script: String,
    folder: PathBuf,
    limit: Duration,
}

impl Shell {
    /// Runs the script with `argument` as its `$1`.
    fn run(&self, scratch: &Path, argument: &str) -> Result<Output, Error> {
        let mut command = Command::new("sh");
        command
            .args(["-c", &self.script, "hook", argument])
            .current_dir(&self.folder)
            .env("PLANPROOF_SCRATCH", scratch);
        let output = self.finish(command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()))?;
        // The shell's own statuses, for a command that it could not find or run.
        if matches!(output.status.code(), Some(126 | 127)) { Err(self.failure(&output)) } else { Ok(output) }
    }

    /// Waits for a command, and ends it with all that it started if it takes too long.
    fn finish(&self, command: &mut Command) -> Result<Output, Error> {
        // In a group of its own, it is also spared the Ctrl-C that starts the clean-up.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        let child = command.spawn().map_err(|error| self.error(format!("did not start: {error}")))?;
        #[cfg(unix)]
        let group = rustix::process::Pid::from_child(&child);
        let (answer, answered) = mpsc::channel();
        std::thread::spawn(move || answer.send(child.wait_with_output()));
        let output = answered.recv_timeout(self.limit).map_err(|_| {
            #[cfg(unix)]
            let _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
            self.error(format!("did not end within the call timeout of {:?}", self.limit))
        })?;
        output.map_err(|error| self.error(format!("could not be read: {error}")))
    }

    fn succeed(&self, scratch: &Path, argument: &str) -> Result<Output, Error> {
        let output = self.run(scratch, argument)?;
        if output.status.success() { Ok(output) } else { Err(self.failure(&output)) }
    }

    fn failure(&self, output: &Output) -> Error {
        self.error(format!("ended with {}: {}", output.status, printed(output)))
    }

    fn error(&self, problem: String) -> Error {
        Error::new(format!("the hook `{}` {problem}", self.script))
    }
}

fn json(object: &Value) -> String {
    object.to_json(object.ty()).unwrap_or_default()
}

fn printed(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).trim().to_owned()
}
