//! The `planproof` command, with a provider that the test serves.

mod fuzz;
mod held;
mod project;
mod signals;
mod terraform;
mod test;
