//! Turns a signal that would end the process into a request to clean up and stop.

use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};

use signal_hook::{consts, flag};

#[cfg(unix)]
const REQUESTS: &[c_int] = &[consts::SIGINT, consts::SIGTERM, consts::SIGQUIT];
#[cfg(not(unix))]
const REQUESTS: &[c_int] = &[consts::SIGINT, consts::SIGTERM];

#[derive(Default)]
struct Signals {
    received: Arc<AtomicBool>,
    /// One of [`REQUESTS`] has come, so the next ends the process.
    was_asked: Arc<AtomicBool>,
    /// There is nothing to clean up, so any signal ends the process.
    is_idle: Arc<AtomicBool>,
    runs: AtomicUsize,
}

static SIGNALS: LazyLock<Signals> = LazyLock::new(|| {
    let signals = Signals::default();
    // Registering fails only for signals that cannot be caught, and these can.
    for &signal in REQUESTS {
        _ = flag::register_conditional_default(signal, signals.was_asked.clone());
        _ = flag::register(signal, signals.was_asked.clone());
    }
    // A terminal that closes sends more than one hang-up, so a second is no sign of impatience.
    for signal in REQUESTS.iter().copied().chain(hang_up()) {
        _ = flag::register_conditional_default(signal, signals.is_idle.clone());
        _ = flag::register(signal, signals.received.clone());
    }
    signals
});

/// SIGHUP, unless `nohup` has had it ignored.
#[cfg(unix)]
fn hang_up() -> Option<c_int> {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    Some(consts::SIGHUP).filter(|signal| ignored.unwrap_or(0) & (1 << (signal - 1)) == 0)
}

#[cfg(not(unix))]
fn hang_up() -> Option<c_int> {
    None
}

/// While one exists, the first signal only sets a flag.
pub struct Interrupts(());

impl Interrupts {
    /// Starts to catch SIGINT, SIGTERM, SIGQUIT and SIGHUP.
    pub fn catch() -> Self {
        SIGNALS.runs.fetch_add(1, SeqCst);
        SIGNALS.is_idle.store(false, SeqCst);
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
            SIGNALS.is_idle.store(true, SeqCst);
        }
    }
}
