//! New processes of one plugin, each started while the one before it is still at work.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::child::Enclosure;
use super::launch::{Launch, Starting};
use super::lock;

#[derive(Default)]
pub(super) struct Starter(Mutex<Stock>);

#[derive(Default)]
struct Stock {
    ahead: Option<(Inherited, Starting)>,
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
        let mut stock = lock(&self.0);
        match stock.ahead.take() {
            Some((inherited, ahead)) if inherited == Inherited::now() && ahead.running.child.status().is_none() => {
                Ok(ahead)
            }
            _ => stock.start(launch, path),
        }
    }

    /// Starts the process that the next `take` gives. If that fails, `take` finds out again and says why.
    pub(super) fn start_ahead(&self, launch: &Launch, path: &Path) {
        let mut stock = lock(&self.0);
        if stock.ahead.is_none() {
            stock.ahead = stock.start(launch, path).ok().map(|ahead| (Inherited::now(), ahead));
        }
    }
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
