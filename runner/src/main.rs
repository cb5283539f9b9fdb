//! The planproof command: fuzz, test and compare Terraform providers, and stand in for Terraform in their tests.

mod compare;
mod environment;
mod fuzz;
mod options;
mod proxy;
mod sweep;
mod terraform;
mod test;

use std::collections::HashMap;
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
    Sweep(sweep::Arguments),
    #[command(hide = true)]
    Proxy(proxy::Arguments),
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
        Command::Sweep(arguments) => sweep::run(&arguments),
        Command::Proxy(arguments) => proxy::run(&arguments),
        Command::Test(arguments) => test::run(&arguments),
        Command::Compare(arguments) => compare::run(&arguments),
    }
}

/// Terraform spells its options with one dash, and lets a switch have a value: `-filter=FILE`, `-verbose=false`.
fn with_double_dashes(mut arguments: Vec<OsString>) -> Vec<OsString> {
    let command = Command::command();
    let mut takes_value = HashMap::from([("help", false), ("version", false)]);
    for option in command.get_subcommands().flat_map(clap::Command::get_arguments) {
        for name in option.get_long().into_iter().chain(option.get_all_aliases().into_iter().flatten()) {
            *takes_value.entry(name).or_default() |= option.get_action().takes_values();
        }
    }
    let rest = arguments.split_off(arguments.iter().position(|it| it == "--").unwrap_or(arguments.len()));
    let respell = |argument: OsString| {
        let Some(text) = argument.to_str().and_then(|text| text.strip_prefix('-')) else { return Some(argument) };
        let (name, value) = text.split_once('=').unwrap_or((text, ""));
        match (takes_value.get(name), value) {
            (None, _) => Some(argument),
            (Some(false), "false") => None,
            (Some(false), "true") => Some(format!("--{name}").into()),
            _ => Some(format!("--{text}").into()),
        }
    };
    arguments.into_iter().filter_map(respell).chain(rest).collect()
}

/// Writes to standard output. A closed pipe changes nothing about the verdict, and must not stop the clean-up.
fn print(text: &str) {
    _ = std::io::stdout().write_all(text.as_bytes());
}

/// The same for standard error, where `eprint!` would panic once the terminal is closed.
fn eprint(text: &str) {
    _ = std::io::stderr().write_all(text.as_bytes());
}
