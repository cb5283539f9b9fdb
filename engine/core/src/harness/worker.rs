//! The thread that the engine and its providers run on.
//!
//! With a thread of its own, the harness works inside another runtime, and the test's thread is
//! free to notice a provider that hangs.

use std::cell::RefCell;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;
use std::{io, thread};

use planproof_model::Diagnostic;
use tokio::runtime::{Builder, EnterGuard, Handle, Runtime};

const STACK_BYTES: usize = 16 << 20;
const PATROL_INTERVAL: Duration = Duration::from_millis(25);

type Job = Box<dyn FnOnce(&Runtime) + Send>;

thread_local! {
    /// Workers stay with the thread that started them, so what a provider prints is captured by its own test.
    static IDLE: RefCell<Option<Worker>> = const { RefCell::new(None) };
}

pub(super) struct Worker {
    jobs: Sender<Job>,
    runtime: Handle,
    paused_time: bool,
}

impl Worker {
    pub fn hire(paused_time: bool) -> io::Result<Self> {
        if let Ok(Some(idle)) = IDLE.try_with(|idle| idle.borrow_mut().take_if(|it| it.paused_time == paused_time)) {
            return Ok(idle);
        }
        let runtime = Builder::new_current_thread().enable_all().start_paused(paused_time).build()?;
        let (jobs, queue) = mpsc::channel::<Job>();
        let worker = Self { jobs, runtime: runtime.handle().clone(), paused_time };
        let work = move || queue.into_iter().for_each(|job| job(&runtime));
        thread::Builder::new().name("planproof".into()).stack_size(STACK_BYTES).spawn(work)?;
        Ok(worker)
    }

    /// Keeps the worker for the next harness, unless a provider has left tasks on it.
    pub fn dismiss(self) {
        if self.runtime.metrics().num_alive_tasks() == 0 {
            let _ = IDLE.try_with(|idle| idle.replace(Some(self)));
        }
    }

    /// Lets what belongs to the runtime be dropped on another thread.
    pub fn enter(&self) -> EnterGuard<'_> {
        self.runtime.enter()
    }

    /// Waits for a job, and calls `patrol` meanwhile. After an error, the worker is of no more use.
    pub fn run<T: Send + 'static>(
        &self,
        job: impl AsyncFnOnce() -> T + Send + 'static,
        patrol: impl Fn() -> Result<(), Diagnostic>,
    ) -> Result<T, Diagnostic> {
        let (answer, answered) = mpsc::sync_channel(1);
        let _ = self.jobs.send(Box::new(move |runtime| drop(answer.send(runtime.block_on(job())))));
        loop {
            match answered.recv_timeout(PATROL_INTERVAL) {
                Ok(result) => return Ok(result),
                Err(RecvTimeoutError::Timeout) => patrol()?,
                Err(RecvTimeoutError::Disconnected) => {
                    let detail = "The step ended in a panic outside any provider call. The state so far is kept.";
                    return Err(Diagnostic::error("Internal error", detail));
                }
            }
        }
    }
}
