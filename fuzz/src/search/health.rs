//! Notices an API that has begun to fail everything, after which no case would mean anything.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::drive::Purpose;
use super::explore::Explorer;
use super::workers::Worker;
use crate::Error;
use crate::case::Step;
use crate::generate::Generator;
use crate::lock::lock;
use crate::trace::Trace;

/// How many cases in a row may make nothing before the base is tried again.
const BARREN_CASES: usize = 3;

/// How many types must fail, if there are so many, and for how long.
const FAILING_TYPES: usize = 3;
const OUTAGE: Duration = Duration::from_secs(3);

#[derive(Default)]
pub(super) struct Health {
    /// The types whose base has failed since anything was last made, each with when it first did.
    failing: Mutex<BTreeMap<String, Instant>>,
    pub reason_to_stop: Mutex<Option<String>>,
}

impl Health {
    pub fn is_failing(&self, resource: &str) -> bool {
        lock(&self.failing).contains_key(resource)
    }
}

impl Explorer {
    pub(super) fn check_health(&mut self, last: &Trace, worker: &mut Worker) -> Result<(), Error> {
        let (campaign, health) = (worker.campaign, &worker.campaign.health);
        self.barren_cases = if last.has_created() { 0 } else { self.barren_cases + 1 };
        let mut probe = None;
        if self.is_sound && self.barren_cases >= BARREN_CASES {
            let (case, names) =
                (Generator(&self.knowledge).case(vec![Step::apply(self.knowledge.base.clone())]), self.new_names());
            probe = Some(self.drive(&case, Purpose::Replay, &names, campaign.settings.fresh_processes, worker)?);
        }
        if probe.as_ref().unwrap_or(last).has_created() {
            self.barren_cases = 0;
            lock(&health.failing).clear();
        }
        let Some(error) =
            probe.iter().filter(|it| !it.has_created()).flat_map(|it| &it.records).find_map(|it| it.errors().next())
        else {
            return Ok(());
        };
        let (since, types) = {
            let mut failing = lock(&health.failing);
            failing.entry(self.subject.type_name().to_owned()).or_insert_with(Instant::now);
            (failing.values().min().map_or(Duration::ZERO, Instant::elapsed), failing.len())
        };
        if types >= FAILING_TYPES.min(campaign.schedule.sound_types()) {
            if since < OUTAGE {
                std::thread::sleep((OUTAGE - since).min(OUTAGE / 3));
            } else {
                let words = self.subject.redact(&error.text()).split_whitespace().collect::<Vec<_>>().join(" ");
                *lock(&health.reason_to_stop) =
                    Some(format!("the API has begun to refuse what it accepted before: {words}"));
            }
        }
        Ok(())
    }
}
