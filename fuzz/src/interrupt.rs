//! Turns the first Ctrl-C during a run into a request to clean up and stop.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

struct Signals {
    received: Arc<AtomicBool>,
    /// A signal ends the process, as it would without a handler.
    are_fatal: Arc<AtomicBool>,
    runs: AtomicUsize,
}

static SIGNALS: LazyLock<Signals> = LazyLock::new(|| {
    let signals = Signals { received: Arc::default(), are_fatal: Arc::default(), runs: AtomicUsize::new(0) };
    for signal in [SIGINT, SIGTERM] {
        // Registering fails only for signals that cannot be caught, and these can.
        _ = flag::register_conditional_default(signal, signals.are_fatal.clone());
        _ = flag::register(signal, signals.received.clone());
        _ = flag::register(signal, signals.are_fatal.clone());
    }
    signals
});

/// While one exists, the first signal only sets a flag.
pub struct Interrupts(());

impl Interrupts {
    /// Starts to catch SIGINT and SIGTERM.
    pub fn catch() -> Self {
        SIGNALS.runs.fetch_add(1, SeqCst);
        SIGNALS.are_fatal.store(SIGNALS.received.load(SeqCst), SeqCst);
        Self(())
    }

    /// Whether one has come.
    pub fn received(&self) -> bool {
        SIGNALS.received.load(SeqCst)
    }
}

impl Drop for Interrupts {
    fn drop(&mut self) {
        if SIGNALS.runs.fetch_sub(1, SeqCst) == 1 {
            SIGNALS.are_fatal.store(true, SeqCst);
        }
    }
}
