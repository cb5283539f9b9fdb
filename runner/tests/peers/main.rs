//! The `planproof` command, on the provider binaries that `fixtures/install-peers` installs.

mod acceptance;
mod commands;
mod fuzz;
mod intercept;
#[path = "../command/project.rs"]
mod project;
mod release;
mod suites;
