//! The `planproof` command, with a provider that the test serves.

mod fuzz;
mod project;
mod signals;
mod test;
