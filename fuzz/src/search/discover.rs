//! Finds the first configuration that a resource accepts, with the parents that it needs. That counts as one case.

use planproof_model::Text;

use super::drive::Purpose;
use super::explore::{Explorer, Stage};
use super::workers::Worker;
use crate::Error;
use crate::case::{Input, Step};
use crate::generate::{Discovery, Generator, Next};
use crate::knowledge::Blame;
use crate::knowledge::{Catalogue, Complaint, is_fault, without_values};
use crate::properties::Violation;
use crate::trace::{Action, Trace};

/// After this many tries, a type no longer comes before all others, and none waits for it.
pub(super) const PROMISING_TRIES: usize = 24;

const MOST_TRIES: usize = 140;

/// How many configurations are tried once one has been seen to end in a fault, which would hide all others.
const MOST_FAULTS: usize = 6;

#[derive(Default)]
pub(super) struct Discovering {
    pub search: Discovery,
    /// The base comes from an earlier run.
    pub is_recalled: bool,
    pub awaited: Option<Text>,
    /// It is tried again, with more known.
    again: Option<Input>,
    /// The first configuration that ended in a fault, and how many have.
    faulty: Option<(Input, usize)>,
    /// They are looked into once there is a base to shrink towards.
    faults: Vec<(Trace, Vec<Violation>)>,
    pub has_created: bool,
}

impl Explorer {
    /// Makes one try.
    pub(super) fn discover(
        &mut self,
        mut state: Box<Discovering>,
        may_wait: bool,
        worker: &mut Worker,
    ) -> Result<(), Error> {
        let campaign = worker.campaign;
        let is_spent = state.search.tries() >= MOST_TRIES
            || state
                .faulty
                .as_ref()
                .is_some_and(|it| it.1 >= MOST_FAULTS || state.search.tries() + 1 >= PROMISING_TRIES);
        state.awaited = None;
        let next = match state.again.take() {
            Some(config) => Next::Try(config),
            None if is_spent => Next::Exhausted,
            None => state.search.next(Generator(&self.knowledge), state.is_recalled, may_wait),
        };
        let config = match next {
            Next::Try(config) => config,
            Next::Exhausted => return self.conclude(*state, None, worker),
            Next::Wait(type_name) => {
                state.awaited = Some(type_name);
                self.stage = Stage::Discovering(state);
                return Ok(());
            }
        };
        let (mut case, names, disturbed) = (
            Generator(&self.knowledge).case(vec![Step::apply(config.clone())]),
            self.new_names(),
            self.knowledge.disturbed.clone(),
        );
        case.steps.truncate(1);
        let trace = self.drive(&case, Purpose::Discover, &names, self.is_all_fresh(worker), worker)?;
        self.tally.add(&trace, &self.subject.outline);
        state.has_created |= trace.has_created();
        let violations = self.judge(&trace, Purpose::Discover, worker)?;
        let fields =
            violations.iter().filter(|it| it.is_fatal && !it.object.is_parent()).filter_map(|it| it.symptom.field);
        let blames = fields.map(|field| Some(Blame::on(field))).collect();
        state.faults.extend((!violations.is_empty()).then(|| (trace.clone(), violations)));

        let config = trace.case.steps.last().and_then(Step::config).cloned().unwrap_or(config);
        let Some(last) = trace.records.iter().rfind(|it| !it.is_clean_up) else {
            self.stage = Stage::Discovering(state);
            return Ok(());
        };
        let changed = || last.plan.iter().flat_map(|plan| plan.changes.keys()).filter(|_| last.action == Action::Plan);
        let wording = last.errors().map(|said| without_values(&said.text(), last)).collect::<String>();
        if last.action == Action::Plan && !last.has_failed() && changed().next().is_none() {
            return self.conclude(*state, Some(config), worker);
        } else if self.knowledge.disturbed != disturbed {
            state.again = Some(config);
        } else if last.action.configures() && !is_fault(last) {
            let complaints = Complaint::all_in(last);
            complaints
                .iter()
                .flat_map(|it| &it.refused_parent)
                .for_each(|it| self.knowledge.condemn(it, &campaign.catalogue));
            let blames = self.knowledge.study(&config, &complaints);
            state.search.note_failure(config, &wording, complaints, blames);
        } else if let Some(parent) =
            changed().chain(last.errors().map(|said| last.object_of(said))).find(|it| it.is_parent())
        {
            self.knowledge.condemn(parent, &campaign.catalogue);
            let complaint = Complaint::of_parent(parent);
            let blames = self.knowledge.study(&config, std::slice::from_ref(&complaint));
            state.search.note_failure(config, &wording, vec![complaint], blames);
        } else {
            state.faulty.get_or_insert((config.clone(), 0)).1 += 1;
            state.search.note_failure(config, &wording, Vec::new(), blames);
        }
        if state.search.tries() == PROMISING_TRIES {
            campaign.catalogue.publish(self.subject.type_name(), None);
        }
        self.stage = Stage::Discovering(state);
        Ok(())
    }

    /// Goes on with a configuration that comes to rest, or else with one that at least is not refused.
    pub(super) fn conclude(
        &mut self,
        state: Discovering,
        sound: Option<Input>,
        worker: &mut Worker,
    ) -> Result<(), Error> {
        let campaign = worker.campaign;
        self.is_sound = sound.is_some();
        let base = sound.or(state.faulty.map(|(config, _)| config));
        self.tally.count_case(base.is_some(), state.has_created);
        campaign.count_case(self.subject.type_name());
        match base {
            Some(base) => {
                self.knowledge.variants = vec![base.clone()];
                self.knowledge.base = base;
                self.stage = Stage::Sweeping(self.new_sweep());
            }
            None => {
                let last = state.search.obstacle();
                self.give_up(&self.describe_obstacle(last, &campaign.catalogue));
            }
        }
        self.publish(worker);
        let was_fresh = self.is_all_fresh(worker);
        state
            .faults
            .into_iter()
            .try_for_each(|(trace, violations)| self.investigate_all(&trace, violations, was_fresh, worker))
    }

    pub(super) fn describe_obstacle(&self, last: Option<&Complaint>, catalogue: &Catalogue) -> String {
        let outline = &self.subject.outline;
        let mut wanted = self.knowledge.unexplained();
        if wanted.iter().any(|&id| outline[id].required) {
            wanted.retain(|&id| outline[id].required);
        }
        let mut paths: Vec<String> =
            wanted.iter().map(|&id| format!("{}.{}", outline.type_name, outline[id].path)).collect();
        paths.dedup();
        let mut advice = match &paths[..] {
            [] => "supply what it needs: values for its attributes, a provider block or parent resources".to_owned(),
            paths => format!("supply values for {}", paths.join(", ")),
        };
        if let Some(parent) = self.knowledge.forbidden_parent(catalogue) {
            advice += &format!(", or allow {parent} as a parent");
        }
        let last = last
            .map(|it| format!(". The last error was: {}", it.message.split_whitespace().collect::<Vec<_>>().join(" ")));
        self.subject.redact(&format!("nothing could be created; {advice}{}", last.unwrap_or_default()))
    }
}
