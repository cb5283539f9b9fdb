//! `local-exec`: a command on this machine.

use std::io::{self, ErrorKind};
use std::path::Path;
use std::process::{Command, ExitStatus};

use planproof_model::{Diagnostic, Value};

use super::process::{self, Interrupt};

const HIDDEN: &str = "(sensitive value)";

/// One run of a `local-exec` block.
pub(crate) struct LocalExec<'a> {
    /// The decoded block, with its marks.
    pub config: &'a Value,
    /// Where relative paths start.
    pub folder: &'a Path,
    pub is_interrupted: Option<Interrupt>,
}

impl LocalExec<'_> {
    /// `say` gets what is to be run, and then each line that it prints. With a secret in the block, it gets neither.
    pub async fn run(self, say: impl Fn(&str)) -> Result<(), Diagnostic> {
        let (marks, plain) = (self.config.deep_marks(), self.config.unmarked_deep());
        let text = |name| plain.get(name).and_then(Value::as_str).unwrap_or_default();
        if text("command").is_empty() {
            let detail = "The command must be a non-empty string.";
            return Err(Diagnostic::error("Invalid local-exec provisioner command", detail));
        }
        let mut words: Vec<&str> = match plain.get("interpreter").and_then(Value::elements) {
            Some(words @ [_, ..]) => words.iter().filter_map(Value::as_str).collect(),
            _ if cfg!(windows) => vec!["cmd", "/C"],
            _ => vec!["/bin/sh", "-c"],
        };
        words.push(text("command"));
        let (mut command, folder) = (Command::new(words[0]), self.folder.join(text("working_dir")));
        let environment = plain.get("environment").and_then(Value::entries).unwrap_or_default().iter();
        command.envs(environment.filter_map(|(name, value)| Some((name.as_str(), value.as_str()?))));
        command.args(&words[1..]).current_dir(&folder);

        let kinds = [(marks.is_sensitive(), "sensitive"), (marks.is_ephemeral(), "ephemeral")];
        let kinds: Vec<_> = kinds.into_iter().filter_map(|(is_marked, name)| is_marked.then_some(name)).collect();
        let suppressed = format!("(output suppressed due to {} value in config)", kinds.join(", "));
        let say = |line: &str| say(if kinds.is_empty() { line } else { &suppressed });
        say(&match plain.get("quiet").and_then(Value::as_bool) {
            Some(true) => "local-exec: Executing: Suppressed by quiet=true".to_owned(),
            _ => format!("Executing: [{}]", words.iter().map(|it| format!("{it:?}")).collect::<Vec<_>>().join(" ")),
        });

        let shown =
            |name, text| if self.config.get(name).is_some_and(|it| it.deep_marks().is_empty()) { text } else { HIDDEN };
        let (why, output) = match process::run(command, self.is_interrupted.clone(), say).await {
            Ok((status, _)) if status.success() => return Ok(()),
            Ok((status, tail)) => (ending(status), if kinds.is_empty() { tail } else { HIDDEN.into() }),
            Err(error) if !folder.is_dir() => {
                (format!("chdir {}: {}", shown("working_dir", text("working_dir")), in_words(&error)), String::new())
            }
            Err(error) => (failure_to_start(shown("interpreter", words[0]), &error), String::new()),
        };
        let detail = format!("Error running command '{}': {why}. Output: {output}", shown("command", text("command")));
        Err(Diagnostic::error("local-exec provisioner error", detail))
    }
}

fn ending(status: ExitStatus) -> String {
    status.code().map_or_else(|| status.to_string(), |code| format!("exit status {code}"))
}

fn failure_to_start(program: &str, error: &io::Error) -> String {
    match error.kind() {
        ErrorKind::NotFound if !program.contains('/') => {
            format!("exec: {program:?}: executable file not found in $PATH")
        }
        _ => format!("fork/exec {program}: {}", in_words(error)),
    }
}

/// As Go writes an error of the system.
fn in_words(error: &io::Error) -> String {
    error.to_string().split(" (os error").next().unwrap_or_default().to_lowercase()
}
