//! Decides whose turn it is: first the types of which nothing has been made, parents before children, and then
//! those that have had the least time for what they have left to exercise.

use std::collections::BTreeSet;
use std::sync::Mutex;

use super::explore::{Explorer, Lane};
use crate::knowledge::{Catalogue, Standing};
use crate::lock::lock;

/// One lane of one resource.
pub(super) struct Task {
    pub resource: String,
    pub lane: Lane,
    /// It is made when its turn first comes, since a provider may have thousands of resources.
    pub explorer: Option<Box<Explorer>>,
    /// What it has had so far, over its weight at the time.
    pub spent: f64,
}

pub(super) enum Turn {
    /// With whether it may put off a try until a parent is known.
    Work(Task, bool),
    /// Nothing can be done until another worker has finished its turn.
    Idle,
    Finished,
}

#[derive(Default)]
pub(super) struct Schedule(Mutex<Tasks>);

#[derive(Default)]
struct Tasks {
    waiting: Vec<Task>,
    finished: Vec<Task>,
    /// The types that workers have, each with whether it is about to be found out.
    taken: Vec<(String, bool)>,
    /// The types that have, or have had, a task.
    types: BTreeSet<String>,
    /// Those that are being swept from a base that works.
    sound: BTreeSet<String>,
}

impl Task {
    pub fn new(resource: &str, lane: Lane) -> Self {
        Self { resource: resource.to_owned(), lane, explorer: None, spent: 0.0 }
    }

    fn is_promising(&self) -> bool {
        self.explorer.as_ref().is_none_or(|explorer| explorer.is_promising())
    }

    fn is_blocked(&self, catalogue: &Catalogue) -> bool {
        self.explorer
            .as_ref()
            .and_then(|it| it.awaited())
            .is_some_and(|it| matches!(catalogue.standing(it), Standing::Pending))
    }
}

impl Schedule {
    pub fn add(&self, task: Task) {
        let mut tasks = lock(&self.0);
        tasks.types.insert(task.resource.clone());
        tasks.waiting.push(task);
    }

    pub fn has_waiting(&self) -> bool {
        !lock(&self.0).waiting.is_empty()
    }

    pub fn has_untried(&self) -> bool {
        lock(&self.0).waiting.iter().any(|task| task.explorer.is_none())
    }

    pub fn sound_types(&self) -> usize {
        lock(&self.0).sound.len()
    }

    pub fn next(&self, catalogue: &Catalogue) -> Turn {
        let mut tasks = lock(&self.0);
        let order = |it: &(usize, &Task)| {
            (
                !it.1.is_promising(),
                if it.1.is_promising() { it.1.resource.len() as u64 } else { (it.1.spent * 1e6) as u64 },
            )
        };
        let (blocked, free): (Vec<_>, Vec<_>) =
            tasks.waiting.iter().enumerate().partition(|(_, it)| it.is_blocked(catalogue));
        let (blocked, free) = (blocked.into_iter().min_by_key(order), free.into_iter().min_by_key(order));
        let is_help_coming =
            free.is_some_and(|(_, it)| it.is_promising()) || tasks.taken.iter().any(|(_, is_promising)| *is_promising);
        let (at, may_wait) = match (blocked, free) {
            // They are waiting for each other.
            (Some((at, _)), _) if !is_help_coming => (at, false),
            (_, Some((at, _))) => (at, true),
            _ => return if tasks.taken.is_empty() { Turn::Finished } else { Turn::Idle },
        };
        let task = tasks.waiting.remove(at);
        tasks.taken.push((task.resource.clone(), task.is_promising()));
        Turn::Work(task, may_wait)
    }

    pub fn put_back(&self, task: Task) {
        let tasks = &mut *lock(&self.0);
        if let Some(at) = tasks.taken.iter().position(|(resource, _)| *resource == task.resource) {
            tasks.taken.remove(at);
        }
        let explorer = task.explorer.as_ref();
        // A type that is only there to be a parent is looked at once another needs it.
        for parent in explorer.into_iter().flat_map(|it| it.wanted_parents()) {
            if tasks.types.insert(parent.to_owned()) {
                tasks.waiting.push(Task::new(parent, Lane { number: 0, of: 1, cases: 0 }));
            }
        }
        let is_done = explorer.is_none_or(|explorer| explorer.is_done());
        match !is_done && explorer.is_some_and(|it| it.is_sound) {
            true => tasks.sound.insert(task.resource.clone()),
            false => tasks.sound.remove(&task.resource),
        };
        if is_done { &mut tasks.finished } else { &mut tasks.waiting }.push(task);
    }

    pub fn take_all(&self) -> Vec<Task> {
        let tasks = &mut *lock(&self.0);
        tasks.finished.drain(..).chain(tasks.waiting.drain(..)).collect()
    }
}
