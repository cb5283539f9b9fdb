//! Keeps states on disk from the first interrupt on, so that a process which is then killed loses none.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{fs, thread};

use planproof_model::address::ProviderConfig;
use planproof_model::schema::Block;
use planproof_model::sorted::SortedMap;
use planproof_model::{Marks, Value};

use super::providers::self_contained;
use crate::State;
use crate::render::Secrets;

/// How soon an interrupt is noticed, and a finished operation is on disk.
const PULSE: Duration = Duration::from_millis(20);

type Settings = dyn Fn(&ProviderConfig) -> Option<(Block, Value)> + Send;

/// A thread that saves the states which are followed. It ends with the last clone and follower.
#[derive(Clone)]
pub struct Rescue(Arc<Mutex<Followed>>);

#[derive(Default)]
struct Followed {
    by_ticket: SortedMap<u64, Entry>,
    tickets: u64,
}

struct Entry {
    state: Box<dyn Fn() -> State + Send>,
    settings: Box<Settings>,
    /// The state file, and what it holds.
    saved: Option<(PathBuf, State)>,
}

/// Stands for one state. Dropping it deletes what was saved of that.
pub(crate) struct Follower(Rescue, u64);

impl Rescue {
    /// Each state gets a folder in `parent`, and `announce` is told its file.
    pub fn start(
        parent: PathBuf,
        is_interrupted: impl Fn() -> bool + Send + 'static,
        announce: impl Fn(&Path) + Send + 'static,
    ) -> Self {
        let rescue = Self(Arc::default());
        let followed = Arc::downgrade(&rescue.0);
        thread::spawn(move || {
            while let Some(rescue) = followed.upgrade().map(Self) {
                let started = Instant::now();
                if is_interrupted() {
                    rescue.lock().by_ticket.values_mut().for_each(|entry| entry.save(&parent, &announce));
                }
                drop(rescue);
                // Writing a large state takes no more than a tenth of the time.
                thread::sleep(PULSE.max(started.elapsed() * 10));
            }
        });
        rescue
    }

    pub(crate) fn follower(&self) -> Follower {
        let mut followed = self.lock();
        followed.tickets += 1;
        Follower(self.clone(), followed.tickets)
    }

    fn lock(&self) -> MutexGuard<'_, Followed> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Follower {
    /// From now on, `state` gives the objects and `settings` how their providers are configured.
    pub fn follow(
        &self,
        state: impl Fn() -> State + Send + 'static,
        settings: impl Fn(&ProviderConfig) -> Option<(Block, Value)> + Send + 'static,
    ) {
        let mut followed = self.0.lock();
        let saved = followed.by_ticket.remove(&self.1).and_then(|entry| entry.saved);
        followed.by_ticket.insert(self.1, Entry { state: Box::new(state), settings: Box::new(settings), saved });
    }
}

impl Drop for Follower {
    fn drop(&mut self) {
        let saved = self.0.lock().by_ticket.remove(&self.1).and_then(|entry| entry.saved);
        _ = saved.as_ref().and_then(|(file, _)| file.parent()).map(fs::remove_dir_all);
    }
}

impl Entry {
    /// A failure is tried again at the next pulse.
    fn save(&mut self, parent: &Path, announce: impl Fn(&Path)) {
        let state = (self.state)();
        if self.saved.as_ref().map_or(state.managed().next().is_none(), |(_, saved)| saved.has_same_content(&state)) {
            return;
        }
        // Which settings are secret is known only once a step has ended, so each becomes a variable.
        let hidden = |address: &ProviderConfig| {
            let (schema, config) = (self.settings)(address)?;
            Some((schema, config.map_children(|_, part| part.clone().marked(Marks::SENSITIVE))))
        };
        let (moved, configuration) = self_contained(state.clone(), hidden, &Secrets::default());
        let file = match self.saved.as_ref().and_then(|(file, _)| file.parent()) {
            Some(folder) => super::fill(folder, &moved, &configuration).ok(),
            None => super::save(&moved, &configuration, Some(parent)).ok().inspect(|file| announce(file)),
        };
        self.saved = file.map(|file| (file, state)).or(self.saved.take());
    }
}
