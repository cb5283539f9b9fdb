//! The calls under way, shared with the test's thread so that it can time them by the real clock.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Mutex;
use std::task::{Poll, Waker};
use std::time::{Duration, Instant};

use planproof_model::{Diagnostic, Origin, Text};

use super::panics;
use super::trace::{Call, Trace};
use crate::harness::lock::lock;

/// How long a call has to notice that it is overdue. One that does not is blocking the thread.
const GRACE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(crate) struct Monitor(Mutex<Calls>);

#[derive(Default)]
struct Calls {
    running: Vec<Running>,
    begun: u64,
    finished: Trace,
    /// Nobody waits for the step any more, so no further call may be made for it.
    abandoned: bool,
}

struct Running {
    ticket: u64,
    name: &'static str,
    subject: Text,
    /// When the patrol first saw it, which spares a quick call from reading the clock.
    since: Option<Instant>,
    /// None while the call is being polled.
    waker: Option<Waker>,
    overdue: Option<(Instant, Duration)>,
}

impl Running {
    fn timeout(&self, limit: Duration) -> Diagnostic {
        let detail = format!("`{}` of {} did not answer within {limit:?}.", self.name, self.subject);
        let mut error = Diagnostic::error("Provider call timed out", detail);
        error.origin = Origin::Timeout;
        error.with_help("if it is only slow, raise `Harness::timeout`; if it sleeps, try `Harness::paused_time`")
    }
}

/// Takes a call off the list, however it ends.
struct Ticket<'a>(&'a Monitor, u64);

impl Ticket<'_> {
    fn update<T>(&self, change: impl FnOnce(&mut Running) -> Option<T>) -> Option<T> {
        lock(&self.0.0).running.iter_mut().find(|call| call.ticket == self.1).and_then(change)
    }
}

impl Drop for Ticket<'_> {
    fn drop(&mut self) {
        lock(&self.0.0).running.retain(|call| call.ticket != self.1);
    }
}

impl Monitor {
    /// Runs a call until it ends, panics or is overdue. It keeps its own answer, so that one watch serves all kinds.
    pub(super) async fn watch(
        &self,
        name: &'static str,
        subject: &Text,
        mut call: Pin<&mut (dyn Future<Output = ()> + Send)>,
    ) -> Result<(), Diagnostic> {
        let (ticket, mut first) = (self.begin(name, subject)?, true);
        poll_fn(|context| {
            if !std::mem::take(&mut first) {
                ticket.update(|running| running.waker.take());
            }
            match panics::catch(|| call.as_mut().poll(context)) {
                Ok(Poll::Ready(())) => Poll::Ready(Ok(())),
                Ok(Poll::Pending) => {
                    let timeout = ticket.update(|running| {
                        running.waker = Some(context.waker().clone());
                        running.overdue.map(|(_, limit)| running.timeout(limit))
                    });
                    timeout.map_or(Poll::Pending, |timeout| Poll::Ready(Err(timeout)))
                }
                Err(panic) => {
                    let mut error =
                        Diagnostic::error("Provider panicked", format!("`{name}` of {subject} panicked: {panic}"));
                    error.origin = Origin::Crash;
                    Poll::Ready(Err(error))
                }
            }
        })
        .await
    }

    fn begin(&self, name: &'static str, subject: &Text) -> Result<Ticket<'_>, Diagnostic> {
        let mut calls = lock(&self.0);
        if calls.abandoned {
            return Err(Diagnostic::error("Step abandoned", "An earlier provider call blocked for too long."));
        }
        calls.begun += 1;
        let ticket = calls.begun;
        calls.running.push(Running { ticket, name, subject: subject.clone(), since: None, waker: None, overdue: None });
        Ok(Ticket(self, ticket))
    }

    /// Tells overdue calls to give up. Fails if the thread is blocked, so that they cannot.
    pub fn patrol(&self, limit: Duration) -> Result<(), Diagnostic> {
        let (mut calls, now) = (lock(&self.0), Instant::now());
        for call in calls.running.iter_mut().filter(|call| call.overdue.is_none()) {
            if now - *call.since.get_or_insert(now) >= limit {
                call.overdue = Some((now, limit));
                call.waker.iter().for_each(Waker::wake_by_ref);
            }
        }
        let Some(deaf) = calls.running.iter().find(|call| call.overdue.is_some_and(|(told, _)| now - told >= GRACE))
        else {
            return Ok(());
        };
        let culprit = calls.running.iter().find(|call| call.waker.is_none()).unwrap_or(deaf);
        let error =
            culprit.timeout(limit).with_note("it blocks its thread, so the step was abandoned with the state so far");
        calls.abandoned = true;
        Err(error)
    }

    pub(super) fn record(&self, call: Call) {
        lock(&self.0).finished.push(call);
    }

    /// The latest finished call for which `pick` has something.
    pub fn find<T>(&self, pick: impl FnMut(&Call) -> Option<T>) -> Option<T> {
        lock(&self.0).finished.calls().iter().rev().find_map(pick)
    }

    pub fn take_trace(&self) -> Trace {
        std::mem::take(&mut lock(&self.0).finished)
    }
}
