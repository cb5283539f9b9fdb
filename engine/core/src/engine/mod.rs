//! Validate, plan and apply.
//!
//! A [`Program`] holds a configuration's `graph`. Each command turns that into `tasks`, and a `walk`
//! runs them: it keeps the `values` that references see, and talks to providers about each `instance`.
//!
//! Nothing here touches a thread. The futures are not `Send`: one task interleaves all operations,
//! in an order that the seed decides.

mod api;
mod builtin;
mod connections;
mod graph;
mod instance;
mod moves;
mod operations;
mod program;
mod tasks;
mod values;
mod walk;

pub(crate) use api::*;
pub(crate) use builtin::builtin_provider;
pub(crate) use operations::Handover;
pub(crate) use program::Program;
pub(crate) use values::Values;

/// How many resource and module instances one configuration may have.
const MAX_INSTANCES: usize = 250_000;
