//! `planproof sweep`: removes what killed runs of the fuzzer have left.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use planproof::render::printable;
use planproof_plugin::Plugin;

use crate::{COULD_NOT_RUN, FOUND, eprint, print};

/// Destroy the objects that killed runs of `fuzz` have left
///
/// It goes by the runs' journals, and touches nothing else. Without --config, the environment must have
/// the variables that the runs passed to the provider.
///
/// Exits with 0 when nothing is left, 1 if something may be, and 2 when it could not run.
#[derive(clap::Args)]
pub struct Arguments {
    /// The runs' --out folder [default: the runs that had none]
    #[arg(value_name = "DIR")]
    out: Option<PathBuf>,
    /// The runs' configuration file
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The provider's executable [default: the one that each run used]
    #[arg(long, value_name = "BINARY")]
    provider: Option<PathBuf>,
}

pub fn run(arguments: &Arguments) -> ExitCode {
    let provider = |used: Option<&Path>| arguments.provider.as_deref().or(used).map(Plugin::at);
    let swept = match planproof_fuzz::sweep(arguments.out.as_deref(), arguments.config.as_deref(), provider) {
        Ok(swept) => swept,
        Err(error) => {
            eprint(&format!("error: {error}\n"));
            return ExitCode::from(COULD_NOT_RUN);
        }
    };
    let removed = swept.removed.iter().map(|object| format!("removed {object}"));
    let left = swept.left.iter().map(|(object, why)| format!("may be left: {object}: {why}"));
    let running = swept.running.iter().map(|journal| format!("still running: {}", journal.display()));
    removed.chain(left).chain(running).for_each(|line| print(&format!("{}\n", printable(&line))));
    print(&format!("{} removed, {} left.\n", swept.removed.len(), swept.left.len()));
    if swept.left.is_empty() { ExitCode::SUCCESS } else { ExitCode::from(FOUND) }
}
