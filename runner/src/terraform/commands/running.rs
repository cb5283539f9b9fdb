//! What the commands that call providers about a state have in common.

use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use planproof::Diagnostics;
use planproof::engine::{Engine, Report};
use planproof_fuzz::Interrupts;

use crate::terraform::collect::legacy;
use crate::terraform::flags::{Operation, StateOutput};
use crate::terraform::working::{Plugins, StateFile, Working};

/// How soon an interrupt is noticed, and a finished operation is in the state file.
const PULSE: Duration = Duration::from_millis(50);

/// A working folder with its state locked and its providers found.
pub struct Running {
    pub working: Working,
    pub engine: Engine,
    pub file: StateFile,
    plugins: Arc<Plugins>,
    interrupts: Arc<Interrupts>,
}

impl Running {
    pub fn start(working: Working, flags: &Operation, output: &StateOutput) -> Result<Self, Diagnostics> {
        let file = StateFile::open(working.backend.path(flags.state.state.as_deref()), &flags.state.locking, output)?;
        let (mut engine, plugins) = working.engine(&file.live.get())?;
        let interrupts = Arc::new(Interrupts::catch());
        let heard = interrupts.clone();
        engine.is_interrupted = Some(Arc::new(move || heard.received()));
        engine.parallelism = flags.parallelism as usize;
        Ok(Self { working, engine, file, plugins, interrupts })
    }

    /// Runs an operation. Meanwhile it passes an interrupt on to the providers and, if the operation `writes`, keeps
    /// the state file up to date, so that a process that is killed loses only what was under way.
    pub async fn attend<T>(&mut self, writes: bool, operation: impl Future<Output = T>) -> T {
        let (mut operation, mut pause, mut is_stopping) = (pin!(operation), PULSE, false);
        loop {
            if let Ok(result) = tokio::time::timeout(pause, &mut operation).await {
                return result;
            }
            if self.interrupts.received() && !std::mem::replace(&mut is_stopping, true) {
                self.working.view.say("Interrupt received. Gracefully shutting down...");
                let plugins = self.plugins.clone();
                tokio::spawn(async move { plugins.stop().await });
            }
            let started = Instant::now();
            // The last write reports a failure.
            _ = writes.then(|| self.file.persist());
            // Writing a large state takes no more than a tenth of the time.
            pause = PULSE.max(started.elapsed() * 10);
        }
    }

    pub fn absorb(&self, report: &mut Report) -> Result<(), Diagnostics> {
        let view = &self.working.view;
        let heard = view.absorb(report);
        view.hear(legacy::collect(&report.tolerated, view)).and(heard)
    }

    /// Stores the state that an operation left, whether or not it failed.
    pub fn conclude(&mut self, report: &mut Report) -> Result<(), Diagnostics> {
        report.diagnostics.extend(self.file.persist_or_rescue().err());
        self.working.view.hide_in_state(&self.file.live.get());
        self.absorb(report)
    }
}
