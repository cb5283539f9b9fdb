//! Runs a case step by step, learning from each step and repairing what is refused, and has its trace judged.

use std::time::{Duration, Instant};

use super::explore::Explorer;
use super::workers::Worker;
use crate::case::Fault;
use crate::case::{Case, Operation, Step, configs};
use crate::execute::{Execution, Outcome, Patience, Stage};
use crate::generate::Generator;
use crate::knowledge::Complaint;
use crate::properties::{Control, Judge, Symptom, Violation, is_exhaustion};
use crate::trace::Trace;
use crate::{Error, Property};

/// How much a step's repairs may cost, and what one costs that reaches the API.
const REPAIRS: usize = 32;
const COST_OF_APPLY: usize = 6;
/// Against the clock, a case ends once its refusals have taken one part in this many of the run's time.
const WASTED_SHARE: u32 = 60;

/// The least time that a call with an outsized value is given.
const LEAST_PATIENCE: Duration = Duration::from_millis(750);

/// How often the search runs other cases to settle one suspicion.
const MOST_CONTROLS: usize = 4;

/// Why a case is run.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose<'a> {
    /// To see whether a guess is accepted.
    Discover,
    /// To see what happens, repairing what is refused.
    Explore,
    /// The same, as the case stands.
    Replay,
    /// To see whether a symptom shows.
    Reproduce(&'a Symptom),
    /// The same, with an explanation of it, and undisturbed by other workers.
    Confirm(&'a Symptom),
}

impl Purpose<'_> {
    fn goal(&self) -> Option<&Symptom> {
        if let Self::Reproduce(goal) | Self::Confirm(goal) = self { Some(goal) } else { None }
    }
}

impl Explorer {
    pub(super) fn drive(
        &mut self,
        case: &Case,
        purpose: Purpose,
        names: &str,
        is_fresh: bool,
        worker: &mut Worker,
    ) -> Result<Trace, Error> {
        let campaign = worker.campaign;
        worker.session.set_fresh(is_fresh);
        let is_outsized = configs(&case.steps).any(|config| !self.knowledge.outsized_in(config).is_empty());
        let is_impatient = match purpose {
            Purpose::Reproduce(goal) => is_outsized || goal.property == Property::NoHang,
            purpose => is_outsized && purpose.goal().is_none(),
        };
        // A call may have to wait for its process to start.
        let is_impatient = is_impatient && !(is_fresh && worker.session.is_binary);
        let patience = self
            .usual_time
            .filter(|_| is_impatient && case.steps.iter().all(|step| step.fault.is_none()))
            .map(|usual| (usual * 30).max(LEAST_PATIENCE));
        let limit = campaign.settings.call_timeout();
        worker.session.set_timeout(patience.map_or(limit, |patience| patience.min(limit)));

        // Another worker's objects can cause an error, but hardly a wrong value.
        let may_be_disturbed =
            |goal: &Symptom| !goal.is_warning && (!goal.wording.is_empty() || goal.property == Property::NoHang);
        let turn = campaign
            .crew
            .take_turn(worker.session.is_binary && matches!(purpose, Purpose::Confirm(goal) if may_be_disturbed(goal)));
        let (started, subject) = (Instant::now(), self.subject.clone());
        let stage = Stage {
            subject: &subject,
            outlines: &campaign.catalogue.outlines,
            explains: matches!(purpose, Purpose::Confirm(_)),
            is_hurried: campaign.settings.time.is_some() && !matches!(purpose, Purpose::Confirm(_)),
        };
        let mut execution = Execution::start(&mut worker.session, stage, case, names)?;
        let (mut outcome, mut wasted) = (Ok(true), Duration::ZERO);
        for step in case.steps.iter().filter(|step| !campaign.is_spared(subject.type_name(), &step.operation)) {
            if !matches!(outcome, Ok(true)) || campaign.is_interrupted() || campaign.is_out_of_time() {
                break;
            }
            match step.fault.and_then(Fault::injection) {
                Some(_) => campaign.crew.note_fault(worker.number),
                None => campaign.crew.note_activity(worker.number),
            }
            outcome = self.take(step, purpose, &mut execution, &mut wasted, campaign);
        }
        campaign.crew.note_activity(worker.number);
        let learnt = execution.trace().records.len();
        let is_about_destroy = |goal: &Symptom| matches!(goal.property, Property::Destroyable | Property::NothingLeft);
        let stays_fresh = campaign.settings.fresh_processes
            || campaign.settings.time.is_none()
            || purpose.goal().is_some_and(is_about_destroy);
        let (trace, remains) = execution.finish(&self.knowledge, stays_fresh)?;
        drop(turn);
        campaign.keep_remains(&subject, remains);
        campaign.note_trace(&trace, &worker.session);
        outcome?;
        trace.moments().skip(learnt).for_each(|now| self.knowledge.learn(now));
        worker.session.set_timeout(limit);
        self.take_messages(worker, &trace);
        self.note_cost(&trace, started.elapsed(), patience, is_fresh);
        Ok(trace)
    }

    /// Takes a step or a repair of it, and says whether the case can go on. The time of refusals is `wasted`.
    fn take(
        &mut self,
        step: &Step,
        purpose: Purpose,
        execution: &mut Execution,
        wasted: &mut Duration,
        campaign: &super::campaign::Campaign,
    ) -> Result<bool, Error> {
        let (mut step, mut repairs) = (step.clone(), if purpose == Purpose::Explore { REPAIRS } else { 0 });
        for _ in 0..=REPAIRS {
            let Some(taken) =
                (if purpose == Purpose::Explore { self.with_best_guess(&step) } else { Some(step.clone()) })
            else {
                break;
            };
            let is_guess = purpose == Purpose::Discover
                || (repairs > 0 && step.config().is_some_and(|it| !self.knowledge.is_familiar(it)));
            let (learnt, started) = (execution.trace().records.len(), Instant::now());
            let outcome = execution.take(
                taken.clone(),
                &self.knowledge,
                if is_guess { Patience::IfTransient } else { Patience::Always },
            )?;
            let trace = execution.trace();
            trace.moments().skip(learnt).for_each(|now| self.knowledge.learn(now));
            let refusal = trace.records[learnt..].iter().rfind(|record| record.action.configures());
            let (refusal, config) = match (outcome, refusal, trace.case.steps.last().and_then(Step::config)) {
                (Outcome::Ended, ..) => return Ok(false),
                (Outcome::Withheld, ..) => continue,
                (Outcome::Refused, Some(refusal), Some(config)) if refusal.has_failed() && repairs > 0 => {
                    (refusal, config)
                }
                // Another id or other arguments may find the object.
                _ if purpose == Purpose::Explore
                    && trace.records.len() > learnt
                    && self.with_best_guess(&step).is_some_and(|it| it != taken) =>
                {
                    continue;
                }
                _ => break,
            };
            // What is refused of an unknown, or of a second object with one name, says nothing of the values.
            if config.has_unknown() || step.create_first || campaign.is_out_of_time() {
                break;
            }
            let complaints = Complaint::all_in(refusal);
            complaints
                .iter()
                .flat_map(|it| &it.refused_parent)
                .for_each(|parent| self.knowledge.condemn(parent, &campaign.catalogue));
            let blames = self.knowledge.study(config, &complaints);
            repairs = repairs.saturating_sub(if refusal.failed_in_apply() { COST_OF_APPLY } else { 1 });
            *wasted += started.elapsed();
            if campaign.settings.time.is_some_and(|time| *wasted > time / WASTED_SHARE) {
                return Ok(false);
            }
            let repaired =
                Generator(&self.knowledge).repair(config, &complaints, &blames, &mut self.dice).filter(|_| repairs > 0);
            let Some((config, repaired)) = step.config_mut().zip(repaired) else { break };
            *config = repaired;
        }
        Ok(true)
    }

    /// A step that looks an object up, in the way that is now thought best. There is none if no way works.
    fn with_best_guess(&self, step: &Step) -> Option<Step> {
        let operation = match &step.operation {
            Operation::Import if self.subject.import_id.is_none() => match self.knowledge.next_import_template()? {
                template if template == "{id}" => Operation::Import,
                template => Operation::ImportBy(template),
            },
            Operation::ReadData(_) => Operation::ReadData(self.knowledge.next_data_arguments()?),
            other => other.clone(),
        };
        Some(Step { operation, ..step.clone() })
    }

    fn note_cost(&mut self, trace: &Trace, took: Duration, patience: Option<Duration>, is_fresh: bool) {
        let steps = trace.case.steps.len().max(1) as u32;
        self.last_time = took;
        if is_fresh {
            self.fresh_step_time = took / (steps + 1);
        }
        let was_slow = patience.is_some_and(|patience| took / steps.div_ceil(2) > patience)
            && !trace.records.iter().any(|it| it.has_failed());
        if trace.records.iter().any(|it| it.fault.is_some()) {
            return;
        }
        if was_slow || trace.moments().any(|now| is_exhaustion(now, &self.knowledge)) {
            let recent = configs(&trace.case.steps).rev().take(if was_slow { usize::MAX } else { 2 });
            self.tally.costly.extend(recent.flat_map(|config| self.knowledge.restrain(config)));
        } else if trace.has_created() {
            self.usual_time = Some(self.usual_time.map_or(took, |usual| usual.min(took)));
        }
    }

    /// The violations in a trace, after running the other cases that the properties ask for.
    pub(super) fn judge(
        &mut self,
        trace: &Trace,
        purpose: Purpose,
        worker: &mut Worker,
    ) -> Result<Vec<Violation>, Error> {
        let mut controls: Vec<(Control, Trace)> = Vec::new();
        loop {
            let verdict = Judge::new(&self.knowledge, &worker.campaign.catalogue.outlines, &controls).judge(trace);
            let is_wanted = |control: &Control| match purpose.goal() {
                Some(goal) => control.question.0 == goal.property,
                None => self.questions.get(&control.question).is_none_or(|&asked| asked < MOST_CONTROLS),
            };
            let may_ask = !worker.campaign.is_interrupted()
                && !worker.campaign.is_out_of_time()
                && (purpose != Purpose::Discover || trace.has_created());
            let Some(control) = verdict.wanted.into_iter().find(is_wanted).filter(|_| may_ask) else {
                return Ok(verdict.violations);
            };
            *self.questions.entry(control.question.clone()).or_default() += usize::from(purpose.goal().is_none());
            let (names, is_fresh) = (self.new_names(), worker.campaign.settings.fresh_processes);
            let other = self.drive(&control.case, Purpose::Replay, &names, is_fresh, worker)?;
            // A case that was cut short would pass for a refused one.
            if worker.campaign.is_interrupted() || worker.campaign.is_out_of_time() {
                return Ok(verdict.violations);
            }
            controls.push((control, other));
        }
    }
}
