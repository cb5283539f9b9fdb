//! Runs tasks in an order that their edges allow and the seed picks.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::pin::Pin;
use std::task::Poll;

use futures_util::FutureExt;
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;

use super::{TaskId, Tasks};
use crate::edges::Direction;

/// The work failed, and has already said why.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Failed;

pub(crate) type Outcome<T = ()> = Result<T, Failed>;

impl Tasks {
    /// Calls `run` with each task, then with each part that the task split into. A task is done when
    /// its parts are, and what waits for a failed one never runs.
    pub(crate) async fn run<Part, Work: Future<Output = Outcome<Vec<Part>>>>(
        &self,
        seed: u64,
        parallelism: usize,
        run: impl Fn(TaskId, Option<Part>) -> Work,
    ) {
        let (mut progress, mut ready) = (Vec::with_capacity(self.len()), Vec::with_capacity(self.len()));
        for task in 0..self.len() {
            let waiting = self.prerequisites(task).count();
            progress.push(Progress { waiting, unfinished: 1, has_failed: false });
            if waiting == 0 && self.live[task] {
                ready.push((task, None));
            }
        }
        let mut random = fastrand::Rng::with_seed(seed);
        // Work in an in-process provider seldom waits, so only what does is handed to an executor.
        let (mut admitted, mut suspended) = (VecDeque::new(), None::<FuturesUnordered<_>>);
        // The place of work that is done serves the next.
        let mut spare: Option<Pin<Box<Work>>> = None;
        loop {
            let room = parallelism.max(1) - admitted.len() - suspended.as_ref().map_or(0, FuturesUnordered::len);
            for _ in 0..room.min(ready.len()) {
                admitted.push_back(ready.swap_remove(random.usize(..ready.len())));
            }
            let (task, outcome) = if let Some((task, part)) = admitted.pop_front() {
                let mut work = match spare.take() {
                    Some(mut place) => {
                        place.set(run(task, part));
                        place
                    }
                    None => Box::pin(run(task, part)),
                };
                let Poll::Ready(outcome) = poll_fn(|context| Poll::Ready(work.as_mut().poll(context))).await else {
                    suspended.get_or_insert_default().push(work.map(move |outcome| (task, outcome)));
                    continue;
                };
                spare = Some(work);
                (task, outcome)
            } else if let Some(suspended) = &mut suspended
                && let Some(finished) = suspended.next().await
            {
                finished
            } else {
                return;
            };
            let own = &mut progress[task];
            own.unfinished -= 1;
            match outcome {
                Ok(parts) if parts.is_empty() => {}
                Ok(parts) => {
                    own.unfinished += parts.len();
                    ready.extend(parts.into_iter().map(|part| (task, Some(part))));
                }
                Err(Failed) => own.has_failed = true,
            }
            if own.unfinished == 0 && !own.has_failed {
                for next in self.neighbours(task, Direction::Incoming).filter(|&next| self.live[next]) {
                    progress[next].waiting -= 1;
                    if progress[next].waiting == 0 {
                        ready.push((next, None));
                    }
                }
            }
        }
    }
}

struct Progress {
    /// The prerequisites that are not done.
    waiting: usize,
    /// The task itself, then its parts.
    unfinished: usize,
    has_failed: bool,
}
