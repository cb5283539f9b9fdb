//! The client and the server, tested on each other. Run with `--play ROLE`, this program is one
//! of the processes that the tests need.

use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};

/// Makes a module's `trials` of the functions that it names.
macro_rules! trials {
    ($($test:ident),* $(,)?) => {
        pub fn trials() -> Vec<libtest_mimic::Trial> {
            let module = module_path!().rsplit("::").next().unwrap_or_default();
            vec![$(libtest_mimic::Trial::test(format!("{module}::{}", stringify!($test)), || {
                $test();
                Ok(())
            })),*]
        }
    };
}

mod calls;
mod cleanup;
mod faults;
mod processes;
mod serving;
mod unruly;

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).take(2).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["--play", "provider"] => planproof_plugin::serve(unruly::Unruly::default()),
        ["--play", "start"] => processes::play_test_that_starts_a_provider(),
        ["--play", ending] => cleanup::play_test_that_ends_by(ending),
        _ => {
            let modules = [calls::trials, cleanup::trials, faults::trials, processes::trials, serving::trials];
            let trials: Vec<Trial> = modules.iter().flat_map(|trials| trials()).collect();
            libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
        }
    }
}
