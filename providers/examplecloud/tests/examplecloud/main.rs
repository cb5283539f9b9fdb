//! The examplecloud provider, driven through the harness.

mod migration;
mod thing;
