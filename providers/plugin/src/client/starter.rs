//! New processes of one plugin, each started while the one before it is still at work.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex};
use std::{env, thread};

use super::child::Enclosure;
use super::launch::{Launch, Starting};
use super::lock;

/// More would only compete for the cores, or wait: a start takes as long as a few quick phases.
static MOST_AHEAD: LazyLock<usize> = LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from).min(4));
/// The bytes that a plugin's waiting processes may hold between them, unless there is just one.
const MEMORY_AHEAD: u64 = 128 << 20;

#[derive(Default)]
pub(super) struct Starter {
    stock: Mutex<Stock>,
    /// Set once the binary has shown that it can speak TLS.
    pub has_tls: tokio::sync::OnceCell<()>,
}

#[derive(Default)]
struct Stock {
    ahead: VecDeque<(Inherited, Starting)>,
    taken: usize,
    /// The processes' `TMPDIR`. They share it, since under Terraform what a plan leaves there is found by the apply.
    /// It is short enough for the sockets that older providers put there.
    temporary: Option<Enclosure>,
}

/// What a process takes from this program when it starts, and a test may change between steps.
#[derive(PartialEq)]
struct Inherited {
    directory: Option<PathBuf>,
    environment: Vec<(OsString, OsString)>,
}

impl Inherited {
    fn now() -> Self {
        Self { directory: env::current_dir().ok(), environment: env::vars_os().collect() }
    }
}

impl Starter {
    /// A process that has had no call yet.
    pub(super) fn take(&self, launch: &Launch, path: &Path) -> Result<Starting, String> {
        let mut stock = lock(&self.stock);
        let now = Inherited::now();
        stock.taken += 1;
        stock.ahead.retain(|(inherited, ahead)| *inherited == now && ahead.running.child.status().is_none());
        match stock.ahead.pop_front() {
            Some((_, ahead)) => Ok(ahead),
            None => stock.start(launch, path),
        }
    }

    /// Starts the processes that `take` gives next, by the `bytes` that one holds once it listens. If that fails, `take`
    /// finds out again and says why.
    pub(super) fn start_ahead(&self, launch: &Launch, path: &Path, bytes: Option<u64>) {
        let mut stock = lock(&self.stock);
        let wanted = wanted_ahead(stock.taken, *MOST_AHEAD, bytes);
        while stock.ahead.len() < wanted {
            let Ok(ahead) = stock.start(launch, path) else { return };
            stock.ahead.push_back((Inherited::now(), ahead));
        }
    }
}

/// Never more than were used so far, since those that are left at the end were started for nothing.
fn wanted_ahead(taken: usize, most: usize, bytes: Option<u64>) -> usize {
    let fitting = bytes.and_then(|bytes| MEMORY_AHEAD.checked_div(bytes)).unwrap_or(1);
    taken.min(most).min(fitting as usize).max(1)
}

impl Stock {
    fn start(&mut self, launch: &Launch, path: &Path) -> Result<Starting, String> {
        if let Some(temporary) = &launch.temporary {
            return launch.start(path, temporary);
        }
        let temporary = match self.temporary.take() {
            Some(temporary) => temporary,
            None => Enclosure::new().map_err(|error| format!("no temporary folder can be made for it: {error}"))?,
        };
        launch.start(path, self.temporary.insert(temporary).folder())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_processes_ahead_are_bounded_by_use_cores_and_memory() {
        let mebibytes = |count: u64| Some(count << 20);
        assert_eq!([1, 2, 3, 9].map(|taken| wanted_ahead(taken, 3, mebibytes(5))), [1, 2, 3, 3]);
        assert_eq!([mebibytes(50), mebibytes(900), None].map(|bytes| wanted_ahead(9, 4, bytes)), [2, 1, 1]);
    }
}
