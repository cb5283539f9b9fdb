//! The thread that the engine and its providers run on.
//!
//! With a thread of its own, the harness works inside another runtime, and the test's thread is
//! free to notice a provider that hangs.

use std::any::Any;
use std::cell::RefCell;
use std::pin::Pin;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};
use std::{io, thread};

use planproof_model::Diagnostic;
use tokio::runtime::{Builder, EnterGuard, Handle};

const STACK_BYTES: usize = 16 << 20;
const PATROL_INTERVAL: Duration = Duration::from_millis(25);

/// How long a thread stays awake for the other. Waking one takes as long as a step of an in-process provider.
const WAIT_FOR_ANSWER: Duration = Duration::from_micros(500);
const WAIT_FOR_JOB: Duration = Duration::from_micros(100);

/// Without its type, so that the runtime and the channels are compiled once and not for each kind of step.
type Answer = Box<dyn Any + Send>;
type Job = Box<dyn FnOnce() -> Pin<Box<dyn Future<Output = Answer>>> + Send>;

thread_local! {
    /// Workers stay with the thread that started them, so what a provider prints is captured by its own test.
    static IDLE: RefCell<Option<Worker>> = const { RefCell::new(None) };
}

pub(super) struct Worker {
    jobs: Sender<Job>,
    answers: Receiver<Answer>,
    runtime: Handle,
    paused_time: bool,
}

impl Worker {
    pub fn hire(paused_time: bool) -> io::Result<Self> {
        if let Ok(Some(idle)) = IDLE.try_with(|idle| idle.borrow_mut().take_if(|it| it.paused_time == paused_time)) {
            return Ok(idle);
        }
        let runtime = Builder::new_current_thread().enable_all().start_paused(paused_time).build()?;
        let ((jobs, queue), (answer, answers)) = (mpsc::channel::<Job>(), mpsc::channel());
        let worker = Self { jobs, answers, runtime: runtime.handle().clone(), paused_time };
        let work = move || {
            while let Some(job) = soon(&queue, WAIT_FOR_JOB).or_else(|| queue.recv().ok()) {
                let _ = answer.send(runtime.block_on(job()));
            }
        };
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
        let job: Job = Box::new(|| Box::pin(async { Box::new(job().await) as Answer }));
        Ok(*self.hand_over(job, &patrol)?.downcast().expect("the answer is this job's"))
    }

    fn hand_over(&self, job: Job, patrol: &dyn Fn() -> Result<(), Diagnostic>) -> Result<Answer, Diagnostic> {
        let _ = self.jobs.send(job);
        if let Some(answer) = soon(&self.answers, WAIT_FOR_ANSWER) {
            return Ok(answer);
        }
        loop {
            match self.answers.recv_timeout(PATROL_INTERVAL) {
                Ok(answer) => return Ok(answer),
                Err(RecvTimeoutError::Timeout) => patrol()?,
                Err(RecvTimeoutError::Disconnected) => {
                    let detail = "The step ended in a panic outside any provider call. The state so far is kept.";
                    return Err(Diagnostic::error("Internal error", detail));
                }
            }
        }
    }
}

/// What comes within a moment. Meanwhile the core goes to whatever else has work.
fn soon<T>(channel: &Receiver<T>, moment: Duration) -> Option<T> {
    let start = Instant::now();
    loop {
        match channel.try_recv() {
            Ok(message) => return Some(message),
            Err(_) if start.elapsed() > moment => return None,
            Err(_) => thread::yield_now(),
        }
    }
}
