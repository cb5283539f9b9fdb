//! The planproof command: fuzz, test and compare Terraform providers, and stand in for Terraform in their tests.

mod compare;
mod environment;
mod fuzz;
mod options;
mod terraform;
mod test;

use std::ffi::OsString;
use std::io::Write;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

/// A large run is an eighth quicker than with the system's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The exit status when a test or a check has found a fault.
const FOUND: u8 = 1;
/// The exit status when there is no verdict.
const COULD_NOT_RUN: u8 = 2;

/// Test Terraform providers without Terraform
#[derive(Parser)]
#[command(name = "planproof", version)]
enum Command {
    Fuzz(fuzz::Arguments),
    Test(test::Arguments),
    Compare(compare::Arguments),
    Legacy(terraform::legacy::Arguments),
    #[command(flatten)]
    Terraform(terraform::Command),
}

fn main() -> ExitCode {
    let mut arguments: Vec<OsString> = std::env::args_os().collect();
    if let Err(error) = test::adapt(&mut arguments) {
        eprint(&planproof::suite::Messages::from(planproof::Diagnostics::from(error)).to_string());
        return ExitCode::from(COULD_NOT_RUN);
    }
    if terraform::is_called(&arguments) {
        return terraform::run(arguments);
    }
    match Command::parse_from(with_double_dashes(arguments.clone())) {
        Command::Terraform(_) => terraform::run(arguments),
        Command::Legacy(arguments) => terraform::legacy::run(&arguments),
        Command::Fuzz(arguments) => fuzz::run(arguments),
        Command::Test(arguments) => test::run(&arguments),
        Command::Compare(arguments) => compare::run(&arguments),
    }
}

/// Terraform spells its options with one dash: `-var`, `-filter=FILE`.
fn with_double_dashes(mut arguments: Vec<OsString>) -> Vec<OsString> {
    let command = Command::command();
    let options = command.get_subcommands().flat_map(clap::Command::get_arguments);
    let names: Vec<&str> = options.filter_map(clap::Arg::get_long).chain(["help", "version"]).collect();
    for argument in arguments.iter_mut().take_while(|argument| *argument != "--") {
        let name = argument.to_str().and_then(|text| text.strip_prefix('-')?.split('=').next());
        if name.is_some_and(|name| names.contains(&name)) {
            *argument = ["-".as_ref(), argument.as_os_str()].into_iter().collect();
        }
    }
    arguments
}

/// Writes to standard output. A closed pipe changes nothing about the verdict, and must not stop the clean-up.
fn print(text: &str) {
    _ = std::io::stdout().write_all(text.as_bytes());
}

/// The same for standard error, where `eprint!` would panic once the terminal is closed.
fn eprint(text: &str) {
    _ = std::io::stderr().write_all(text.as_bytes());
}
