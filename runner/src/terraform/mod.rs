//! The commands with which planproof stands in for the `terraform` program, as Go's acceptance-test drivers call it.

mod collect;
mod commands;
mod flags;
mod view;
mod working;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
pub use collect::legacy;
pub use commands::Command;
use planproof::Diagnostic;
use view::View;
pub use view::{diagnostic_json, event_line, version_event};
pub use working::Backend;

/// Terraform's commands that planproof lacks.
const MISSING: [&str; 10] =
    ["console", "env", "fmt", "force-unlock", "graph", "login", "logout", "metadata", "modules", "stacks"];

/// Stand in for the terraform program
#[derive(Parser)]
#[command(name = "planproof", args_override_self = true)]
struct CommandLine {
    /// Work in this folder
    #[arg(long, value_name = "DIR")]
    chdir: Option<std::path::PathBuf>,
    /// Whose language to follow: terraform or opentofu [default: $PLANPROOF_DIALECT, or terraform]
    #[arg(long, value_name = "NAME", global = true)]
    dialect: Option<planproof::Dialect>,
    #[command(subcommand)]
    command: Command,
}

/// Whether these arguments, the program's name first, are for one of Terraform's commands.
pub fn is_called(arguments: &[OsString]) -> bool {
    let first = arguments.get(1).and_then(|first| first.to_str()).unwrap_or_default();
    Command::has_subcommand(first) || MISSING.contains(&first) || first.trim_start_matches('-').starts_with("chdir=")
}

/// Every failure has the status 1, since to `plan -detailed-exitcode` 2 means that there are changes.
pub fn run(arguments: Vec<OsString>) -> ExitCode {
    let refuse = |summary: &str, detail: String| {
        View::text().finish(Diagnostic::error(summary, detail).into());
        ExitCode::FAILURE
    };
    let arguments = match flags::in_long_form(arguments) {
        Ok(arguments) => arguments,
        Err(error) => return refuse(&error.summary, error.detail.clone()),
    };
    let line = match CommandLine::try_parse_from(&arguments) {
        Ok(line) => line,
        Err(help) if !help.use_stderr() => {
            crate::print(&help.to_string());
            return ExitCode::SUCCESS;
        }
        Err(mistake) => return refuse("Unsupported command or option", flags::complaint(&mistake)),
    };
    if let Err(error) = crate::environment::choose_dialect(line.dialect) {
        return refuse(&error.summary, error.detail.clone());
    }
    if let Some((folder, Err(why))) = line.chdir.map(|folder| (folder.clone(), std::env::set_current_dir(folder))) {
        return refuse("Error handling -chdir option", format!("{}: {why}.", folder.display()));
    }
    match tokio::runtime::Builder::new_current_thread().enable_all().build() {
        Ok(runtime) => ExitCode::from(runtime.block_on(line.command.run())),
        Err(why) => refuse("Failed to start", format!("{why}.")),
    }
}
