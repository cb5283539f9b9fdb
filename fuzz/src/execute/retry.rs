//! Tells an error that passes from one that lasts, by trying again. Its words decide only whether that is worth the
//! time, and only where the error itself would be no finding.

use planproof::{Action as Change, Failure, Harness};
use planproof_model::{Diagnostic, Origin, Value};

use super::apply::Attempt;
use super::errors::{gist, is_breach, is_collision};
use super::session::StepResult;
use super::{Flow, Observation, Purpose, Run};
use crate::Property;
use crate::history::Step;
use crate::input::{Input, UNIQUE};
use crate::outline::ROOT;
use crate::pattern::pattern;
use crate::report::Sign;

pub(super) const RETRIES: usize = 3;

/// Whether the errors are all the provider's own, and so might pass.
pub(super) fn may_pass(failure: &Failure) -> bool {
    failure.diagnostics().errors().all(|error| error.origin == Origin::Provider && !is_breach(error))
}

/// Whether they also say that the API may do better in a moment.
pub(super) fn sounds_transient(failure: &Failure) -> bool {
    let wording = pattern!(
        r"(?i)\b(?:429|50[234]) [a-z]|status\W*(?:code\W*)?(?:429|50[234])\b|\bunavailable|too many requests|throttl|rate.?limit|try again|temporar"
    );
    let says_so = |error: &Diagnostic| wording.is_match(&error.summary) || wording.is_match(&error.detail);
    may_pass(failure) && failure.diagnostics().errors().all(says_so)
}

impl Run<'_> {
    /// Which failures to try a configuration again after. A value that is new to the search is often refused.
    pub(super) fn worth_retrying(&self, config: &Input) -> fn(&Failure) -> bool {
        let is_guess = matches!(self.case.purpose, Purpose::Explore { repairs: 1.. })
            && !config.has_unknown()
            && !self.case.knowledge.is_familiar(config);
        if is_guess { sounds_transient } else { may_pass }
    }

    /// Takes a step that the provider has no right to refuse.
    pub(super) fn persisting<T: StepResult>(
        &mut self,
        take: impl Fn(&mut Harness) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        self.retrying(may_pass, take).0
    }

    /// Takes a step until it succeeds, within limits. It also gives the first failure that was tried again.
    pub(super) fn retrying<T: StepResult>(
        &mut self,
        is_worth_it: fn(&Failure) -> bool,
        take: impl Fn(&mut Harness) -> Result<T, Failure>,
    ) -> (Result<T, Failure>, Option<Failure>) {
        let mut first = None;
        for _ in 0..RETRIES {
            match self.case.session.step(&take) {
                Err(failure) if is_worth_it(&failure) => first = first.or(Some(failure)),
                result => return (result, first),
            }
        }
        (self.case.session.step(take), first)
    }

    /// Plans and applies one configuration, as `step` says, and checks the result.
    pub(super) fn attempt(&mut self, step: &Step, config: &Input) -> Flow<Attempt> {
        let is_worth_it = self.worth_retrying(config);
        let mut refusal = match self.attempt_once(step, config)? {
            Attempt::Refused(refusal) if refusal.during_apply => refusal,
            attempt => return Ok(attempt),
        };
        if step.fault.is_some() {
            return self.retry_after_fault(step, config, refusal);
        }
        let (first, change, steps) = (refusal.failure.clone(), refusal.change, self.transcript.len());
        for _ in 0..RETRIES {
            // A failure that was saved in the state would pass for a success.
            if !is_worth_it(&refusal.failure) || (change == Change::Update && self.is_plan_empty()) {
                break;
            }
            let Attempt::Refused(again) = self.attempt_once(step, config)? else {
                self.object_mut().life.had_fault = true;
                self.case.habits.is_flaky |= change == Change::Create;
                if change == Change::Update {
                    let retries = self.transcript.split_off(steps);
                    self.note_passing_error(&first, Property::UpdateEqualsCreate, "An update fails");
                    self.transcript.extend(retries);
                }
                return Ok(Attempt::Applied);
            };
            (refusal.failure, refusal.complaints) = (again.failure, again.complaints);
            self.transcript.truncate(steps);
        }
        Ok(Attempt::Refused(refusal))
    }

    /// An error that passes is a finding if it comes at the same place in every run, from an API that is sound.
    pub(super) fn note_passing_error(&mut self, failure: &Failure, property: Property, what: &str) {
        let Some(error) = failure.diagnostics().errors().next().filter(|_| !self.case.habits.is_flaky) else { return };
        let (kind, words) = (gist(&error.summary), error.summary.lines().next().unwrap_or_default());
        let summary = format!("{what} at the first try, every time: {words}");
        let mut observation = Observation::new(property, &kind, summary, Sign::Error).at(self.field_of(error));
        observation.evidence.push((ROOT, Value::default(), kind.into()));
        self.observe(observation, || failure.to_string());
    }

    pub(super) fn note_failed_create(&mut self, failure: &Failure) {
        let object = self.object_mut();
        let text =
            failure.diagnostics().errors().map(|it| format!("{} {} ", it.summary, it.detail)).collect::<String>();
        // What has a digit in it may be a time, or the id of a request.
        let text = pattern!(r"[\w-]*\d[\w-]*").replace_all(&object.naming.unspell(&text), "").into_owned();
        object.failed_creates.push((failure.clone(), text));
    }

    /// The error with which a create fails because an earlier one, which failed too, has left an object of its name.
    pub(super) fn collision_with_failed_create(&mut self, config: &Input) -> Flow<Option<Failure>> {
        let [first, .., last] = &self.object().failed_creates[..] else { return Ok(None) };
        let ((first, first_text), (last, last_text)) = (first.clone(), last.clone());
        if is_collision(&last) && !is_collision(&first) {
            return Ok(Some(last));
        }
        if first_text == last_text || !config.any(&Input::is_unique) {
            return Ok(None);
        }
        let (own, transcript) = (self.object().naming.letters.clone(), self.transcript.clone());
        let other = self.case.dice.letters(UNIQUE.len());
        let under_another_name = self.try_create(config, other);
        self.object_mut().naming.letters.clone_from(&own);
        let is_taken =
            under_another_name?.as_ref() != Some(&last_text) && self.try_create(config, own)? == Some(last_text);
        self.transcript = transcript;
        Ok(is_taken.then_some(last))
    }

    /// The errors of a create with these letters in its names. What it makes is destroyed.
    fn try_create(&mut self, config: &Input, letters: String) -> Flow<Option<String>> {
        let failed_creates = std::mem::take(&mut self.object_mut().failed_creates);
        self.object_mut().naming.letters = letters;
        if let Attempt::Applied = self.attempt_once(&Step::apply(config.clone()), config)? {
            self.destroy(None)?;
            self.declare(config.clone(), false);
        }
        Ok(std::mem::replace(&mut self.object_mut().failed_creates, failed_creates).pop().map(|(_, text)| text))
    }
}
