//! From a broken property to a finding: is it new, is it real, and how little does it take.

use std::time::{Duration, Instant};

use proptest::strategy::ValueTree;

use super::drive::Purpose;
use super::explore::Explorer;
use super::triggers::{Quality, Triggers, blame, culprit, has_unusual_value, is_as_instructed, triggers};
use super::workers::Worker;
use crate::case::Operation;
use crate::case::{Case, FieldId};
use crate::case::{Fault, Step};
use crate::findings::{Cause, Circumstances, Finding, Severity};
use crate::generate::Shrinker;
use crate::properties::{Evidence, Sign, Symptom, Violation};
use crate::trace::Trace;
use crate::{Error, Property};

/// How many times a difference must come out the same again before it is taken for more than chance.
const REPETITIONS: usize = 6;

/// How many runs a symptom gets to show itself again.
const CONFIRMATIONS: usize = 3;

/// What is allowed for a new process.
const TIME_TO_START: Duration = Duration::from_millis(500);

const NEEDS_FRESH: &str = "It does not show while one instance of the provider is kept, so something is carried in \
    memory from one call to a later one. If that is a test's fake API, make it outside the factory.";

const MOST_SHRINKING_RUNS: usize = 400;
const MOST_SHRINKING_RUNS_FOR_A_WARNING: usize = 40;

/// A violation, with the trace that has it.
type Seen = (Violation, Trace);

impl Explorer {
    /// Looks into all that a trace shows, the findings first.
    pub(super) fn investigate_all(
        &mut self,
        trace: &Trace,
        mut violations: Vec<Violation>,
        was_fresh: bool,
        worker: &mut Worker,
    ) -> Result<(), Error> {
        violations.sort_by_key(|violation| violation.symptom.is_warning);
        violations.iter().try_for_each(|violation| self.investigate(violation, trace, was_fresh, worker))?;
        if violations.iter().any(|violation| violation.is_fatal) {
            // Keeping the culprits that any worker has found out of later cases lets those get further.
            for (id, input) in worker.campaign.claims.culprits(self.subject.type_name()) {
                if self.knowledge.avoid(id, &input) {
                    self.repeat_case();
                }
            }
        }
        Ok(())
    }

    fn investigate(
        &mut self,
        violation: &Violation,
        trace: &Trace,
        was_fresh: bool,
        worker: &mut Worker,
    ) -> Result<(), Error> {
        let (campaign, goal) = (worker.campaign, &violation.symptom);
        let is_volatile = |(id, ..): &Evidence| self.knowledge.behaviour.volatile.contains(id);
        let is_too_late = campaign.is_interrupted() || (goal.is_warning && campaign.is_out_of_time());
        let is_unwanted = !campaign.is_chosen(&goal.resource)
            || campaign.is_exempt(&self.cause(violation, violation.attribute, worker));
        if is_too_late || is_unwanted || (!violation.evidence.is_empty() && violation.evidence.iter().all(is_volatile))
        {
            return Ok(());
        }
        let case = trace.case_up_to(violation.at);
        let all_triggers = triggers(&case.steps, &self.knowledge);
        if self.list_under_known(violation, &case, &all_triggers, worker) {
            return Ok(());
        }
        let Some(place) = campaign.claims.claim(self.subject.type_name(), violation, &all_triggers) else {
            return Ok(());
        };
        // Looking into it is quicker on a kept provider, if it shows there.
        let may_keep = !campaign.settings.fresh_processes;
        let mut needs_fresh = was_fresh && may_keep && self.reproduce(goal, &case, false, worker)?.is_none();
        let is_fresh = needs_fresh || !may_keep;
        let mut confirmed = None;
        if self.is_steady(violation, trace, 1, is_fresh, worker)? {
            let mut start = None;
            for shortcut in trace.shortcuts_to(violation.at, &violation.object) {
                if start.is_none() && self.reproduce(goal, &shortcut, is_fresh, worker)?.is_some() {
                    start = Some(shortcut);
                }
            }
            let smallest = self.shrink(violation, start.as_ref().unwrap_or(&case), is_fresh, worker)?;
            confirmed = self.confirm(goal, &smallest, CONFIRMATIONS, is_fresh, worker)?;
            if confirmed.is_none() && smallest != case {
                confirmed = self.confirm(goal, &case, 1, is_fresh, worker)?;
            }
        }
        let is_unconfirmed =
            confirmed.is_none() && campaign.is_out_of_time() && !goal.is_warning && violation.evidence.is_empty();
        let Some((mut seen, trace)) = confirmed.or(is_unconfirmed.then(|| (unconfirmed(violation), trace.clone())))
        else {
            campaign.claims.dismiss(place);
            return Ok(());
        };
        let smallest = trace.case_up_to(seen.at);
        needs_fresh = needs_fresh
            && !is_injected(&smallest.steps)
            && self.reproduce(goal, &smallest, false, worker)?.is_none()
            && !campaign.is_over();
        if needs_fresh {
            seen.summary += " (only with a new provider for each plan and apply, as in Terraform)";
            seen.explanation = format!("{}\n{NEEDS_FRESH}", seen.explanation.trim_end());
        }
        self.settle(place, seen, &trace, is_unconfirmed, worker);
        Ok(())
    }

    fn settle(&mut self, place: usize, mut seen: Violation, trace: &Trace, is_unconfirmed: bool, worker: &Worker) {
        let (campaign, steps) = (worker.campaign, trace.case_up_to(seen.at).steps);
        let triggers = triggers(&steps, &self.knowledge);
        let is_blameless = seen.object.is_parent()
            || seen.witness.is_some()
            || (seen.attribute.is_none() && seen.injection.is_some())
            || steps.iter().any(|it| matches!(it.operation, Operation::Siblings(_)));
        let blamed = if is_blameless { seen.attribute } else { blame(&seen, &steps, &self.knowledge) };
        let is_saved =
            |it: &&Cause| Cause { attribute: None, ..(*it).clone() }.matches(&self.cause(&seen, None, worker));
        let blamed = match self
            .saved_cause
            .as_ref()
            .filter(|_| !is_blameless && seen.symptom.field.is_none())
            .filter(is_saved)
        {
            Some(saved) => saved.attribute.as_ref().and_then(|path| self.subject.outline.find(path)),
            None => blamed,
        };
        // An overflow may look just like the fault that a zero or a negative value meets.
        if !is_blameless && blamed.is_some_and(|id| triggers.contains(&(id, Quality::Outsized))) {
            seen.summary += " (with a very large value)";
        }
        seen.symptom.is_warning |= !is_blameless && is_as_instructed(&seen, &triggers, &self.knowledge);
        let known = Circumstances {
            call_timeout: campaign.settings.call_timeout(),
            cause: self.cause(&seen, blamed, worker),
            manner: manner(&seen, &triggers),
            needs_unusual_value: has_unusual_value(&steps, &self.knowledge),
            seed: campaign.settings.seed,
            case: self.tally.cases,
            is_remote: self.knowledge.behaviour.is_remote,
            id_source: self.knowledge.behaviour.id_source.clone(),
        };

        let finding = (!campaign.is_exempt(&known.cause)).then(|| Finding {
            is_unconfirmed,
            ..Finding::new(&seen, trace, &campaign.catalogue.outlines, &self.subject, known)
        });
        if let Some(blamed) =
            blamed.filter(|_| seen.is_fatal && !is_blameless && steps.iter().all(|it| it.fault.is_none()))
        {
            campaign.claims.add_culprit(self.subject.type_name(), culprit(&steps, blamed, &self.knowledge));
        }
        campaign.claims.settle(place, seen.attribute, triggers, finding, seen.injection.is_some());
    }

    fn cause(&self, violation: &Violation, attribute: Option<FieldId>, worker: &Worker) -> Cause {
        let Symptom { resource, property, kind, .. } = &violation.symptom;
        let attribute = attribute.map(|id| worker.campaign.catalogue.outlines.of(resource)[id].path.clone());
        Cause {
            resource: resource.to_string(),
            property: *property,
            attribute,
            symptom: Some(self.subject.redact(kind)),
        }
    }

    /// Spares a violation the shrinking if its own attribute shows it in the way of a confirmed finding.
    fn list_under_known(&self, violation: &Violation, case: &Case, triggers: &Triggers, worker: &Worker) -> bool {
        let (claims, symptom) = (&worker.campaign.claims, &violation.symptom);
        let is_known = triggers.iter().all(|(_, quality)| *quality != Quality::Unknown);
        let is_plain = is_known && symptom.field.is_some() && !symptom.is_warning && violation.evidence.is_empty();
        if (!is_plain || violation.injection.is_some()) && !symptom.is_warning {
            return false;
        }
        let severity = if symptom.is_warning { Severity::Warning } else { Severity::Error };
        let (cause, summary) =
            (self.cause(violation, violation.attribute, worker), self.subject.redact(&violation.summary));
        let Some(steps) = claims.list_under_known(&cause, &manner(violation, &Triggers::new()), severity, &summary)
        else {
            return false;
        };
        if let Some(id) = symptom.field.filter(|_| steps == 1 && violation.is_fatal && !violation.object.is_parent()) {
            claims.add_culprit(
                self.subject.type_name(),
                culprit(&case.steps[case.steps.len() - 1..], id, &self.knowledge),
            );
        }
        true
    }

    fn reproduce(
        &mut self,
        goal: &Symptom,
        case: &Case,
        is_fresh: bool,
        worker: &mut Worker,
    ) -> Result<Option<Seen>, Error> {
        let names = self.new_names();
        self.look_for(goal, case, Purpose::Reproduce(goal), &names, is_fresh, worker)
    }

    fn look_for(
        &mut self,
        goal: &Symptom,
        case: &Case,
        purpose: Purpose,
        names: &str,
        is_fresh: bool,
        worker: &mut Worker,
    ) -> Result<Option<Seen>, Error> {
        let trace = self.drive(case, purpose, names, is_fresh, worker)?;
        let violations = self.judge(&trace, purpose, worker)?;
        Ok(violations.into_iter().find(|seen| seen.symptom == *goal).map(|seen| (seen, trace)))
    }

    /// Whether a difference is the same every time. Generated ids, times and random results are not, and
    /// are remembered as such.
    fn is_steady(
        &mut self,
        violation: &Violation,
        trace: &Trace,
        times: usize,
        is_fresh: bool,
        worker: &mut Worker,
    ) -> Result<bool, Error> {
        let (goal, case, mut steady) = (&violation.symptom, trace.case_up_to(violation.at), violation.evidence.clone());
        for _ in 0..times {
            if steady.is_empty() || worker.campaign.is_over() {
                return Ok(violation.evidence.is_empty());
            }
            let purpose = Purpose::Reproduce(goal);
            let again = self.drive(&case, purpose, &trace.names, is_fresh, worker)?;
            let again: Vec<Evidence> =
                self.judge(&again, purpose, worker)?.into_iter().flat_map(|seen| seen.evidence).collect();
            let unsteady = steady.extract_if(.., |evidence| !again.contains(evidence)).map(|(id, ..)| id);
            self.knowledge.behaviour.volatile.extend(unsteady);
        }
        Ok(!steady.is_empty())
    }

    fn shrink(
        &mut self,
        violation: &Violation,
        case: &Case,
        is_fresh: bool,
        worker: &mut Worker,
    ) -> Result<Case, Error> {
        let (campaign, goal, knowledge) = (worker.campaign, &violation.symptom, self.knowledge.clone());
        let suspect = goal.field.filter(|_| !violation.object.is_parent());
        let mut shrinker = Shrinker::new(&knowledge, case.steps.clone(), suspect);
        let (mut has_next, deadline) = (shrinker.simplify(), campaign.shrinking_deadline(goal.is_warning));
        let mut smallest = case.clone();
        for run in 0..if goal.is_warning { MOST_SHRINKING_RUNS_FOR_A_WARNING } else { MOST_SHRINKING_RUNS } {
            // One more run, and then the confirmation, must fit in.
            let confirmation = self.fresh_step_time * (shrinker.current().len() + 1) as u32;
            let is_late = (deadline.is_some_and(|deadline| Instant::now() > deadline)
                && run >= if goal.is_warning { 3 } else { 12 })
                || !campaign.has_time_for(self.last_time * 3 + confirmation + TIME_TO_START);
            if !has_next || is_late || campaign.is_over() {
                break;
            }
            let candidate = case.with_steps(shrinker.current());
            // Shrinking must not slip from a new cause into a known one with the same symptom.
            let slips = campaign.claims.is_known_to_cause(
                self.subject.type_name(),
                violation,
                &triggers(&candidate.steps, &knowledge),
            );
            let seen = if slips { None } else { self.reproduce(goal, &candidate, is_fresh, worker)? };
            has_next = if seen.is_some() { shrinker.simplify() } else { shrinker.complicate() };
            smallest = seen.map_or(smallest, |(seen, trace)| trace.case_up_to(seen.at));
        }
        Ok(smallest)
    }

    /// Runs a case from nothing, with new names. A finding gets new instances of the provider, as in Terraform.
    fn confirm(
        &mut self,
        goal: &Symptom,
        case: &Case,
        tries: usize,
        is_fresh: bool,
        worker: &mut Worker,
    ) -> Result<Option<Seen>, Error> {
        let campaign = worker.campaign;
        let is_race = case.steps.iter().any(|step| matches!(step.operation, Operation::Siblings(_)));
        // A new provider may log in during its first call, so that the request that is meant comes later.
        let tries = if is_injected(&case.steps) { CONFIRMATIONS } else { tries };
        for later in 0..tries * if is_race { 2 } else { 1 } {
            let mut case = case.clone();
            for step in &mut case.steps {
                if let Some(Fault::Injected(injection)) = &mut step.fault {
                    injection.skip += later as u32;
                }
            }
            if campaign.is_interrupted() || campaign.is_out_of_time() {
                break;
            }
            let names = self.new_names();
            if let Some((seen, trace)) =
                self.look_for(goal, &case, Purpose::Confirm(goal), &names, is_fresh || !goal.is_warning, worker)?
            {
                return Ok(self.is_steady(&seen, &trace, REPETITIONS, is_fresh, worker)?.then_some((seen, trace)));
            }
        }
        Ok(None)
    }
}

fn is_injected(steps: &[Step]) -> bool {
    steps.iter().any(|step| step.fault.and_then(Fault::injection).is_some())
}

/// A fault that takes an unknown or an injection has another cause than one that does not.
fn manner(violation: &Violation, triggers: &Triggers) -> String {
    if let Some(injection) = violation.injection.filter(|_| !violation.manner.starts_with("error: ")) {
        // Types that share a client meet a fault in the same way, and a lagging read shows in many ways.
        let property = if injection.is_lagging() { String::new() } else { violation.symptom.property.to_string() };
        return format!("error: {property} after {}", injection.kind());
    }
    let needs_unknown = triggers.iter().any(|(_, quality)| *quality == Quality::Unknown);
    if needs_unknown && violation.sign == Sign::Error && violation.symptom.property == Property::Contract {
        "unknown".to_owned()
    } else {
        violation.manner.clone()
    }
}

/// What is reported of a fault that there was no time to look into.
fn unconfirmed(violation: &Violation) -> Violation {
    let summary = format!("{} (seen once, as time ran out)", violation.summary);
    let mut unconfirmed = Violation { summary, ..violation.clone() }.warning_if(true);
    unconfirmed.symptom.kind += ", seen once";
    unconfirmed.explained("It has been neither shrunk nor confirmed. Run again with more time.")
}
