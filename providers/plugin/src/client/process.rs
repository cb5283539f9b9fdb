//! One running provider: calls to it, and what to say when it crashes or hangs.

use std::future::poll_fn;
use std::ops::ControlFlow;
use std::pin::pin;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};
use std::thread;
use std::time::{Duration, Instant};

use planproof_model::{Diagnostic, Diagnostics, Origin};
use tokio::runtime::{Builder, Runtime};
use tokio::time::timeout;

use super::channel::Channel;
use super::launch::Running;
use super::output::drain_prints;
use super::plugin::{Location, Settings};
use super::starter::Starter;
use super::tls_check;
use crate::conventions;
use crate::grpc::Status;
use crate::proto::{self, Call, Protocol};

/// How long a process gets to exit by itself, and so to write its coverage data, for instance.
const GRACE: Duration = Duration::from_secs(1);

/// Drives every connection, so that a process is tied to no caller's runtime or clock.
static BACKGROUND: LazyLock<Runtime> = LazyLock::new(|| {
    let runtime = Builder::new_multi_thread().worker_threads(1).thread_name("planproof-plugin").enable_all().build();
    runtime.expect("a thread for the providers' connections")
});

/// Runs `future` here, with its sockets, timers and tasks on the background runtime.
async fn on_background<F: Future>(future: F) -> F::Output {
    let mut future = pin!(future);
    poll_fn(|context| {
        let _entered = BACKGROUND.enter();
        future.as_mut().poll(context)
    })
    .await
}

pub(super) struct Process {
    pub protocol: Protocol,
    channel: Channel,
    settings: Arc<Settings>,
    /// `None` for one that we only attached to.
    running: Option<Running>,
    /// It crashed, hung or was stopped, and takes no more calls.
    retired: AtomicBool,
    calls: AtomicUsize,
}

/// Why a call has no answer.
pub(super) enum Failure {
    Unimplemented(&'static str),
    Other(Diagnostic),
}

impl From<Failure> for Diagnostics {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Other(diagnostic) => diagnostic.into(),
            Failure::Unimplemented(call) => {
                let detail = format!("The {call} method is not supported by this plugin.");
                Diagnostic::error("Unsupported plugin method", detail).into()
            }
        }
    }
}

impl Process {
    /// With `another_follows`, the next process is started too.
    pub(super) async fn start(
        settings: &Arc<Settings>,
        starter: &Starter,
        another_follows: bool,
    ) -> Result<Self, Diagnostic> {
        let limit = settings.start_timeout;
        let connect = Self::connect(settings, starter, another_follows);
        let started = on_background(async { timeout(limit, connect).await }).await;
        let silent =
            |_| Err(format!("it is not a Terraform provider, or it hangs: it gave no handshake within {limit:?}"));
        started.unwrap_or_else(silent).map_err(|reason| {
            Diagnostic::error("Failed to start the provider", format!("Cannot use {}: {reason}", settings.location))
        })
    }

    async fn connect(settings: &Arc<Settings>, starter: &Starter, another_follows: bool) -> Result<Self, String> {
        let (running, handshake) = match &settings.location {
            Location::Binary(path) => {
                let (running, handshake) = starter.take(&settings.launch, path)?.handshake().await?;
                if another_follows {
                    starter.start_ahead(&settings.launch, path, running.child.memory());
                }
                (Some(running), handshake)
            }
            Location::Attached(_, handshake) => (None, handshake.clone()),
        };
        let channel = match (Channel::connect(&handshake.address).await, &running) {
            (Ok(channel), _) => channel,
            (Err(error), None) => return Err(format!("connecting to it failed: {error}")),
            (Err(error), Some(running)) => {
                return Err(format!("connecting to it failed ({error}), and it {}", running.ending().await));
            }
        };
        if let Location::Binary(path) = &settings.location {
            if !tls_check::is_known_library(&handshake) {
                starter.has_tls.get_or_try_init(|| tls_check::require_tls(&settings.launch, path)).await?;
            }
            tokio::spawn(drain_prints(channel.clone(), settings.launch.log.clone()));
        }
        let (protocol, settings) = (handshake.protocol, settings.clone());
        Ok(Self { protocol, channel, settings, running, retired: false.into(), calls: 0.into() })
    }

    /// Whether it should be given more calls.
    pub(super) fn is_usable(&self) -> bool {
        !self.retired.load(Relaxed)
    }

    /// How many calls it has been sent.
    pub(super) fn calls(&self) -> usize {
        self.calls.load(Relaxed)
    }

    pub(super) fn has_exited(&self) -> bool {
        self.running.as_ref().is_some_and(|running| running.child.status().is_some())
    }

    /// Lets the calls under way finish; the process is killed after the last.
    pub(super) fn retire(&self) {
        self.retired.store(true, Relaxed);
    }

    /// Makes a call that has one answer.
    pub(super) async fn call<C: Call>(self: &Arc<Self>, requests: &[C::Request]) -> Result<C::Response, Failure> {
        let mut answer = None;
        let keep = |response| {
            answer = Some(response);
            ControlFlow::Continue(())
        };
        self.stream::<C>(requests, keep).await?;
        answer.ok_or_else(|| unexpected(C::NAME, "it sent no answer"))
    }

    /// Makes a call, and hands each answer to `each` until there are no more or it breaks.
    pub(super) async fn stream<C: Call>(
        self: &Arc<Self>,
        requests: &[C::Request],
        mut each: impl FnMut(C::Response) -> ControlFlow<()>,
    ) -> Result<(), Failure> {
        let (name, path) = match self.protocol {
            Protocol::V5 => (C::NAME_5, C::PATH_5),
            Protocol::V6 => (C::NAME, C::PATH),
        };
        self.calls.fetch_add(1, Relaxed);
        let exchange = async {
            let mut answers = self.channel.call(path, requests).await?;
            while let Some(answer) = answers.next().await? {
                if each(answer).is_break() {
                    break;
                }
            }
            Ok(())
        };
        on_background(async {
            let mut unanswered = Unanswered(Some(self));
            // Borrowed, since dropping it cancels the call, which would then be gone from a stack trace.
            let exchange = pin!(exchange);
            let Ok(result) = timeout(self.settings.call_timeout, exchange).await else {
                drop(unanswered);
                return Err(self.hang(name).await);
            };
            unanswered.0 = None;
            match result {
                Ok(()) => Ok(()),
                Err(status) => Err(self.failure(name, status).await),
            }
        })
        .await
    }

    async fn failure(&self, call: &'static str, status: Status) -> Failure {
        let crash = |ending: &str| {
            let location = &self.settings.location;
            let detail = format!(
                "The plugin encountered an error, and failed to respond to the {call} call. {location} {ending}"
            );
            fatal(Origin::Crash, Diagnostic::error("Plugin did not respond", detail))
        };
        match status.code {
            Status::UNIMPLEMENTED => Failure::Unimplemented(call),
            Status::CANCELLED => {
                Failure::Other(Diagnostic::error("Request cancelled", format!("The {call} request was cancelled.")))
            }
            Status::UNAVAILABLE => {
                self.retire();
                match &self.running {
                    Some(running) => crash(&running.ending().await),
                    None => crash(&format!("stopped answering: {}", status.message)),
                }
            }
            _ if status.message.starts_with(Status::PANIC) => crash(&format!("said:\n\n{}", status.message)),
            _ => unexpected(call, &status.message),
        }
    }

    async fn hang(self: &Arc<Self>, call: &str) -> Failure {
        let Settings { location, call_timeout, .. } = &*self.settings;
        let mut detail = format!("{location} did not answer the {call} call within {call_timeout:?}.");
        // One reference is the session's and one is this call's. Any other is a call that may yet
        // report an object, and must not be cut off for the sake of a stack trace.
        if let Some(running) = self.running.as_ref().filter(|_| Arc::strong_count(self) <= 2) {
            running.child.quit();
            running.ending().await;
            // A shell's background job, and all that it starts, ignores the first signal.
            running.child.kill();
            detail.extend(running.output.goroutine_of(call).map(|stack| format!(" It was here:\n\n{stack}")));
        }
        let help = "if the call only needs longer, raise `Plugin::call_timeout`";
        fatal(Origin::Timeout, Diagnostic::error("Provider call timed out", detail).with_help(help))
    }
}

fn fatal(origin: Origin, mut diagnostic: Diagnostic) -> Failure {
    diagnostic.origin = origin;
    Failure::Other(diagnostic)
}

fn unexpected(call: &str, error: &str) -> Failure {
    let detail = format!("The plugin returned an unexpected error from {call}: {error}");
    Failure::Other(Diagnostic::error("Plugin error", detail))
}

/// Retires a process whose call was given up on: it may be at it for ever.
struct Unanswered<'a>(Option<&'a Process>);

impl Drop for Unanswered<'_> {
    fn drop(&mut self) {
        if let Some(process) = self.0 {
            process.retire();
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if self.running.is_none() || !self.is_usable() {
            return;
        }
        let channel = self.channel.clone();
        BACKGROUND.spawn(async move { channel.call(conventions::SHUTDOWN_PATH, &[proto::Empty {}]).await.map(drop) });
        let asked = Instant::now();
        while !self.has_exited() && asked.elapsed() < GRACE {
            thread::sleep(Duration::from_micros(500));
        }
    }
}
