//! Tells a provider's proper refusals from its crashes, hangs and breaches of the contract.

use planproof::{Failure, Outcome, Renderer};
use planproof_model::{Diagnostic, Origin};

use super::{Flow, Observation, Run, Stop};
use crate::Property;
use crate::generate::Complaint;
use crate::outline::{FieldId, ROOT};
use crate::pattern::pattern;
use crate::report::Sign;

/// The most attributes that one failure is reported for.
const MOST_ATTRIBUTES: usize = 4;

impl Run<'_> {
    /// Ends the history if the failure is a bug whatever was asked. Otherwise returns the objections.
    pub(super) fn objections(&mut self, failure: &Failure) -> Flow<Vec<Complaint>> {
        let errors: Vec<&Diagnostic> = failure.diagnostics().errors().collect();
        self.note_tolerated(failure);
        if let Some(fatal) = errors.iter().find(|error| is_death(error)) {
            return self.note_death(fatal, failure);
        }
        let addresses = &self.case.subject.addresses;
        if errors.iter().any(|error| error.address.as_ref().is_some_and(|it| is_foreign(it, addresses))) {
            self.trial.gave_up = true;
            self.trial.refusals.push(self.complaints(&errors));
            return Err(Stop::Done);
        }
        if let Some(first) = errors.iter().find(|error| is_breach(error)) {
            let alike: Vec<&Diagnostic> =
                errors.iter().copied().filter(|error| error.summary == first.summary).collect();
            self.note_breaches(&alike, failure, false);
            return Err(Stop::Done);
        }
        // Stock validators quote the value that they refuse.
        self.check_messages_for_secrets(failure.diagnostics(), failure.plan().is_some());
        Ok(self.complaints(&errors))
    }

    /// Notes that the provider failed where it had no right to refuse.
    pub(super) fn note_error(
        &mut self,
        failure: &Failure,
        property: Property,
        what: &str,
        may_be_intended: bool,
    ) -> Flow {
        self.objections(failure)?;
        let Some(error) = failure.diagnostics().errors().next() else { return Ok(()) };
        let summary = format!("{what}: {}", first_line(&error.summary));
        let observation = Observation::new(property, gist(&error.summary), summary, Sign::Error);
        let observation = observation.at(self.field_of(error)).warning_if(may_be_intended);
        let is_fatal = matches!(property, Property::Readable | Property::Destroyable);
        self.observe(Observation { is_fatal, ..observation }, || failure.to_string());
        Ok(())
    }

    /// Warns of what Terraform lets a provider with the legacy type system get away with.
    pub(super) fn note_tolerated(&mut self, outcome: &Outcome) {
        let addresses = &self.case.subject.addresses;
        // SDKv2 plans its defaults into attributes that are not computed, and no provider can help that.
        let is_notable = |it: &&Diagnostic| {
            let is_default = |violation: &planproof_model::contract::Violation| {
                violation.breach == planproof_model::contract::Breach::NotComputed
                    || super::likeness::is_blank(&violation.expected) && super::likeness::is_blank(&violation.actual)
            };
            !it.address.as_ref().is_some_and(|it| is_foreign(it, addresses))
                && !it.violation.as_ref().is_some_and(is_default)
        };
        for tolerated in outcome.tolerated().iter().filter(is_notable).take(MOST_ATTRIBUTES) {
            self.note_breaches(&[tolerated], outcome, true);
        }
    }

    fn note_breaches(&mut self, breaches: &[&Diagnostic], outcome: &Outcome, is_tolerated: bool) {
        let fields = breaches.iter().filter_map(|breach| self.field_of(breach)).collect();
        for attribute in self.worth_reporting(fields) {
            let own = breaches.iter().find(|breach| self.field_of(breach) == attribute).unwrap_or(&breaches[0]);
            let mut summary = first_line(&own.summary).to_owned();
            if let Some(violation) = &own.violation {
                summary += &format!(": {}", first_line(&violation.to_string()));
            }
            let sign = if is_tolerated { Sign::Unseen } else { Sign::Error };
            let observation = Observation::new(Property::Contract, gist(&own.summary), summary, sign);
            let observation =
                Observation { is_fatal: !is_tolerated, ..observation.at(attribute).warning_if(is_tolerated) };
            self.observe(observation, || Renderer::plain().hiding(outcome).render(own));
        }
    }

    /// Of the attributes that show one fault, those that can be configured, or else the first.
    pub(super) fn worth_reporting(&self, mut fields: Vec<FieldId>) -> Vec<Option<FieldId>> {
        let first = fields.first().copied();
        fields.retain(|&id| self.case.subject.outline[id].configurable);
        fields.sort_unstable();
        fields.dedup();
        if fields.is_empty() { vec![first] } else { fields.into_iter().take(MOST_ATTRIBUTES).map(Some).collect() }
    }

    pub(super) fn restart_if_dead(&mut self, failure: &Failure) {
        if failure.diagnostics().errors().any(is_death) {
            self.case.session.restart();
        }
    }

    fn note_death<T>(&mut self, error: &Diagnostic, failure: &Failure) -> Flow<T> {
        self.restart_if_dead(failure);
        let cause = pattern!(r"(?m)(?:panic|fatal error|panicked)(?: at [^\n]*)?:\s*(.*)$").captures(&error.detail);
        let cause = cause.and_then(|groups| groups.get(1)).map_or_else(|| first_line(&error.detail), |it| it.as_str());
        // These are the plugin client's words, which it says alone when it has killed the process.
        let was_killed = pattern!(r"^[^\n]* was killed at its limit of \d+ MiB$").is_match(&error.detail);
        if error.origin == Origin::Timeout || was_killed {
            let object = &self.objects[self.current];
            for config in object.config.iter().chain(object.life.configs.last()) {
                self.trial.exhausting.extend(self.case.knowledge.restrain(config));
            }
            if !self.trial.exhausting.is_empty() {
                return Err(Stop::Done);
            }
        }
        let observation = match error.origin {
            Origin::Timeout => {
                Observation::new(Property::NoHang, "hang", "A call did not return in time", Sign::Unseen)
            }
            _ => {
                Observation::new(Property::NoPanic, gist(cause), format!("The provider crashed: {cause}"), Sign::Error)
            }
        };
        self.fail(observation, || Renderer::plain().hiding(failure).render(error))
    }

    fn complaints(&self, errors: &[&Diagnostic]) -> Vec<Complaint> {
        let complaint = |error: &&Diagnostic| Complaint {
            message: self.object().naming.unspell(&format!("{}: {}", error.summary, error.detail)),
            path: error.path.clone(),
        };
        errors.iter().map(complaint).collect()
    }

    pub(super) fn field_of(&self, diagnostic: &Diagnostic) -> Option<FieldId> {
        let outline = &self.case.subject.outline;
        let path = diagnostic.violation.as_ref().map(|violation| &violation.path).or(diagnostic.path.as_ref())?;
        Some(outline.named(outline.locate(path))).filter(|&id| id != ROOT)
    }
}

fn is_death(error: &Diagnostic) -> bool {
    matches!(error.origin, Origin::Crash | Origin::Timeout)
}

/// Whether an address is of one of the author's surrounding resources.
fn is_foreign(address: &str, own: &[String]) -> bool {
    !own.iter().any(|own| address.starts_with(own.as_str()))
}

/// Whether Terraform, or the provider's own SDK, says that the provider broke the contract.
pub(super) fn is_breach(error: &Diagnostic) -> bool {
    let summaries = pattern!(
        r"^(?:Provider (?:produced|returned)|Missing Resource (?:State|Identity) After|Unexpected Identity Change)"
    );
    error.violation.is_some()
        || summaries.is_match(&error.summary)
        || error.detail.contains("Received null value, however")
}

/// Whether an error says that the name is taken. That may make a finding of it, and never excuses it.
pub(super) fn is_collision(failure: &Failure) -> bool {
    let wording = pattern!(r"(?i)already ?(?:exists?|in use|taken)|\b409\b|is taken");
    failure.diagnostics().errors().any(|error| wording.is_match(&error.summary) || wording.is_match(&error.detail))
}

fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default()
}

/// The first words of a message, up to where it starts to quote values.
pub(crate) fn gist(message: &str) -> String {
    let unquoted = message.split(['"', '\'', '`', '(', '[', '\n']).next().unwrap_or_default();
    let is_word = |word: &&str| word.trim_end_matches([':', ',']).chars().all(char::is_alphabetic);
    unquoted.split_whitespace().take_while(is_word).take(7).collect::<Vec<_>>().join(" ")
}
