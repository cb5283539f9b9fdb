//! The organisation's queues.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use hyper::StatusCode;

use super::{Quirks, Refusal, refusal};
use crate::wire::{Queue, QueueFields, QueueState};

#[derive(Default)]
pub struct Queues {
    by_id: BTreeMap<String, Entry>,
    /// The ids of those that are not archived.
    live: BTreeSet<String>,
    /// The queue that has, or reserves, each name.
    names: HashMap<String, String>,
    skill_ids: HashMap<String, String>,
}

struct Entry {
    queue: Queue,
    /// What the next `stale_reads` reads show.
    stale: Option<Queue>,
    stale_reads: u32,
    provisioning_reads: u32,
    /// The state that provisioning ends in.
    outcome: QueueState,
}

impl Entry {
    fn change(&mut self, quirks: Quirks, change: impl FnOnce(&mut Queue)) -> Queue {
        (self.stale, self.stale_reads) = (Some(self.queue.clone()), quirks.stale_reads);
        change(&mut self.queue);
        self.queue.version += 1;
        self.queue.clone()
    }
}

impl Queues {
    pub fn live(&self) -> Vec<Queue> {
        self.live.iter().map(|id| self.by_id[id].queue.clone()).collect()
    }

    pub fn create(&mut self, fields: QueueFields, quirks: Quirks) -> Result<Queue, Refusal> {
        let id = format!("queue{}", self.by_id.len() + 1);
        let fields = self.accept(&id, fields)?;
        let Quirks { stale_reads, provisioning_reads, .. } = quirks;
        let outcome = if quirks.provisioning_fails { QueueState::Failed } else { QueueState::Active };
        let queue = Queue { id: id.clone(), version: 1, state: QueueState::Provisioning, fields };
        self.live.insert(id.clone());
        self.by_id.insert(id, Entry { queue: queue.clone(), stale: None, stale_reads, provisioning_reads, outcome });
        Ok(queue)
    }

    pub fn read(&mut self, id: &str) -> Result<Queue, Refusal> {
        let entry = self.entry(id)?;
        if entry.stale_reads > 0 {
            entry.stale_reads -= 1;
            return entry.stale.clone().ok_or_else(not_found);
        }
        if entry.queue.state == QueueState::Provisioning {
            match entry.provisioning_reads.checked_sub(1) {
                Some(left) => entry.provisioning_reads = left,
                None => entry.queue.state = entry.outcome,
            }
        }
        Ok(entry.queue.clone())
    }

    pub fn replace(&mut self, id: &str, fields: QueueFields, quirks: Quirks) -> Result<Queue, Refusal> {
        let Queue { state, fields: QueueFields { name: old_name, .. }, .. } = self.entry(id)?.queue.clone();
        if state != QueueState::Active {
            return Err(refusal(StatusCode::CONFLICT, "The queue is not active."));
        }
        let fields = self.accept(id, fields)?;
        if fields.name != old_name {
            self.names.remove(&old_name);
        }
        Ok(self.entry(id)?.change(quirks, |queue| queue.fields = fields))
    }

    pub fn archive(&mut self, id: &str, quirks: Quirks) -> Result<Queue, Refusal> {
        self.live.remove(id);
        Ok(self.entry(id)?.change(quirks, |queue| queue.state = QueueState::Archived))
    }

    pub fn release_name(&mut self, id: &str) -> Result<Queue, Refusal> {
        let queue = self.entry(id)?.queue.clone();
        if queue.state != QueueState::Archived {
            return Err(refusal(StatusCode::CONFLICT, "The queue is not archived."));
        }
        if self.names.get(&queue.fields.name).is_some_and(|holder| holder == id) {
            self.names.remove(&queue.fields.name);
        }
        Ok(queue)
    }

    /// Checks the fields, claims the name for the queue `id`, and adds what the API adds.
    fn accept(&mut self, id: &str, mut fields: QueueFields) -> Result<QueueFields, Refusal> {
        fields.skills.sort_by(|a, b| a.name.cmp(&b.name));
        if fields.skills.windows(2).any(|pair| pair[0].name == pair[1].name) {
            return Err(refusal(StatusCode::BAD_REQUEST, "Two skills have the same name."));
        }
        let holder = self.names.entry(fields.name.clone()).or_insert_with(|| id.into());
        if holder != id {
            let is_archived = self.by_id[holder].queue.state == QueueState::Archived;
            let message =
                if is_archived { "An archived queue reserves the name." } else { "The name is already in use." };
            let mut refused = refusal(StatusCode::CONFLICT, message);
            refused.1.reserved_by = is_archived.then(|| holder.clone());
            return Err(refused);
        }
        fields.description.get_or_insert_with(|| "Created through the API".into());
        fields.enabled.get_or_insert(true);
        for skill in &mut fields.skills {
            let next = self.skill_ids.len() + 1;
            skill.id = Some(self.skill_ids.entry(skill.name.clone()).or_insert_with(|| format!("skill{next}")).clone());
        }
        Ok(fields)
    }

    fn entry(&mut self, id: &str) -> Result<&mut Entry, Refusal> {
        self.by_id.get_mut(id).ok_or_else(not_found)
    }
}

pub fn not_found() -> Refusal {
    refusal(StatusCode::NOT_FOUND, "There is no such queue.")
}
