//! What a step does, on the worker's thread.

mod import;
mod lifecycle;
mod load;
mod out_of_band;
mod ownership;
mod store;
mod store_contract;

use std::sync::{Arc, Mutex};

pub use import::Import;
pub(super) use out_of_band::no_such_instance;
use planproof_engine::{Engine, LiveState, Report};
use planproof_model::Diagnostics;

use super::calls::Pool;
use super::record::{Loaded, Record};
use super::settings::Settings;

/// The step cannot go on. Its record says why.
pub(crate) struct Stopped;

/// What a harness remembers of its steps in one workspace.
#[derive(Default)]
pub(crate) struct History {
    /// What [`Step::current`](crate::Step::current) stands for.
    pub current: Option<Arc<Loaded>>,
    pub recent: Vec<Arc<Loaded>>,
    /// Whether the harness has applied or imported anything.
    pub has_written: bool,
    pub ownership: ownership::Ownership,
    /// The test has changed the state since a state store last saw it.
    pub edited: bool,
}

/// One step under way.
pub(crate) struct Run {
    pub engine: Engine,
    pub pool: Arc<Pool>,
    pub settings: Arc<Settings>,
    pub state: LiveState,
    pub history: Arc<Mutex<History>>,
    pub record: Record,
}

impl Run {
    pub fn fail<T>(&mut self, errors: impl Into<Diagnostics>) -> Result<T, Stopped> {
        self.record.diagnostics.extend(errors.into());
        Err(Stopped)
    }

    pub fn accept<T>(&mut self, result: Result<T, impl Into<Diagnostics>>) -> Result<T, Stopped> {
        result.or_else(|errors| self.fail(errors))
    }

    /// Keeps diagnostics, and stops if any is an error.
    pub fn note(&mut self, diagnostics: Diagnostics) -> Result<(), Stopped> {
        let failed = diagnostics.has_errors();
        self.record.diagnostics.extend(diagnostics);
        if failed { Err(Stopped) } else { Ok(()) }
    }

    pub fn absorb(&mut self, mut report: Report) -> Result<(), Stopped> {
        let record = &mut self.record;
        record.tolerated.append(&mut report.tolerated);
        record.operations.append(&mut report.operations);
        record.invoked.append(&mut report.invoked);
        record.found.append(&mut report.found);
        record.trace.marked.append(&mut report.secrets);
        self.note(report.diagnostics)
    }

    /// For the harness's own checks, in which the engine would only repeat its warnings. The trace has the providers'.
    pub fn absorb_errors(&mut self, mut report: Report) -> Result<(), Stopped> {
        report.diagnostics.retain(|diagnostic| diagnostic.is_error());
        self.absorb(report)
    }
}
