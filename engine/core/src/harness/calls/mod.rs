//! What stands between the engine and each provider: the trace, and protection from panics and hangs.

mod amnesia;
mod answer;
mod guard;
mod monitor;
mod panics;
mod pool;
mod trace;

pub(super) use amnesia::REMEDY;
pub(super) use monitor::Monitor;
pub(crate) use pool::{BEHIND_MOCKS, Unconfigured};
pub(super) use pool::{Policy, Pool, unregistered};
pub use trace::{Call, Trace};
