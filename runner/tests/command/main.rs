//! The `planproof` command, with a provider that the test serves.

mod dialect;
mod fuzz;
mod held;
mod memory;
mod project;
mod signals;
mod terraform;
mod test;
mod test_reports;
