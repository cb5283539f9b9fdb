//! Runs tasks in an order that their edges allow and the seed picks.

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use petgraph::Direction;

use super::{TaskId, Tasks};

/// The work failed, and has already said why.
#[derive(Clone, Copy, Debug)]
pub(in crate::engine) struct Failed;

pub(in crate::engine) type Outcome<T = ()> = Result<T, Failed>;

impl Tasks {
    /// Calls `run` with each task, then with each part that the task split into. A task is done when
    /// its parts are, and what waits for a failed one never runs.
    pub(in crate::engine) async fn run<Part, Work: Future<Output = Outcome<Vec<Part>>>>(
        &self,
        seed: u64,
        parallelism: usize,
        run: impl Fn(TaskId, Option<Part>) -> Work,
    ) {
        let mut waiting: Vec<usize> = (0..self.len()).map(|task| self.prerequisites(task).count()).collect();
        let mut unfinished = vec![1usize; self.len()];
        let mut failed = vec![false; self.len()];
        let mut ready: Vec<(TaskId, Option<Part>)> =
            (0..self.len()).filter(|&task| self.live[task] && waiting[task] == 0).map(|task| (task, None)).collect();
        let mut random = fastrand::Rng::with_seed(seed);
        let mut running = FuturesUnordered::new();
        loop {
            while running.len() < parallelism.max(1) && !ready.is_empty() {
                let (task, part) = ready.swap_remove(random.usize(..ready.len()));
                let run = &run;
                running.push(async move { (task, run(task, part).await) });
            }
            let Some((task, outcome)) = running.next().await else { return };
            failed[task] |= outcome.is_err();
            let parts = outcome.unwrap_or_default();
            unfinished[task] = unfinished[task] + parts.len() - 1;
            ready.extend(parts.into_iter().map(|part| (task, Some(part))));
            if unfinished[task] == 0 && !failed[task] {
                for next in self.neighbours(task, Direction::Incoming).filter(|&next| self.live[next]) {
                    waiting[next] -= 1;
                    if waiting[next] == 0 {
                        ready.push((next, None));
                    }
                }
            }
        }
    }
}
