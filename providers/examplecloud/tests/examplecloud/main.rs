//! The examplecloud provider, driven through the harness.

mod fuzzing;
mod migration;
mod thing;
