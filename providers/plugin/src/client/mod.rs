//! Provider binaries as [`Provider`](planproof_model::provider::Provider)s.
//!
//! A [`Plugin`] makes one `Instance` for each provider configuration. An instance has a `Session`, which is a
//! `Process` with the configuration that it was given: a new one from the `Starter`, or if the instance is to be
//! kept, one borrowed from the plugin's pool. Instances that are never configured, behind mocks, all use one process.

mod attached;
mod catalog;
mod channel;
mod child;
mod handshake;
mod instance;
mod launch;
mod locate;
mod log;
mod output;
mod plugin;
mod process;
mod provider;
mod session;
mod starter;
mod state_store;
mod tls_check;

use std::sync::{Mutex, MutexGuard, PoisonError};

use planproof_model::Diagnostics;
pub use plugin::Plugin;

use crate::proto;
use crate::translate::decode_diagnostics;

/// Processes must be cleaned up after a panic too, so a poisoned lock is used as it is.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The warnings, unless there are errors too.
fn no_errors(diagnostics: &[proto::Diagnostic]) -> Result<Diagnostics, Diagnostics> {
    let diagnostics = decode_diagnostics(diagnostics.to_vec());
    if diagnostics.has_errors() { Err(diagnostics) } else { Ok(diagnostics) }
}
