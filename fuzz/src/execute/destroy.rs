//! Destroys objects, as a step and at the end of every case, and accounts for what will not go.

use planproof::{Failure, Outcome, State};

use super::errors::is_passing;
use super::{Flow, Observation, Release, Run, Session, Stop, with_secrets};
use crate::Property;
use crate::history::Fault;
use crate::pattern::pattern;
use crate::report::{Action, Sign};
use crate::subject::Subject;

/// Objects that could not be destroyed.
pub(crate) struct Remains {
    /// Each one's address and id.
    pub objects: Vec<String>,
    pub reason: String,
    /// A state that holds them, unless the provider lost them.
    pub state: Option<State>,
}

impl Remains {
    fn new(state: State, is_listed: impl Fn(&str) -> bool, failure: &Failure) -> Self {
        let describe = |address: String| match state.get(&address).as_ref().and_then(|object| object.get("id")) {
            Some(id) => format!("{address} (id {id})"),
            None => address,
        };
        let objects = state.addresses().map(ToString::to_string).filter(|it| is_listed(it)).map(describe).collect();
        let reason = failure.diagnostics().errors().next().map(|error| error.summary.clone()).unwrap_or_default();
        Self { objects, reason, state: Some(state) }
    }
}

/// Makes the session hold a subject's surrounding resources, and no others.
pub(crate) fn prepare(session: &mut Session, subject: &Subject) -> Result<(), Failure> {
    session.name_provider(&subject.provider);
    session.switch_to(Release::New);
    if session.surroundings == subject.surroundings {
        return Ok(());
    }
    session.surroundings.clone_from(&subject.surroundings);
    let configuration = with_secrets(planproof::Step::hcl(&subject.surroundings), subject);
    session.harness().try_apply(configuration).map(drop)
}

/// Destroys the surrounding resources.
pub(crate) fn vacate(session: &mut Session, subject: &Subject) -> Option<Remains> {
    session.surroundings.clear();
    if session.harness().state().is_empty() {
        return None;
    }
    let configuration = with_secrets(planproof::Step::hcl(&subject.surroundings), subject);
    let failure = session.harness().try_apply(configuration.destroy()).err()?;
    let state = session.harness().state();
    session.harness().set_state(State::default());
    Some(Remains::new(state, |_| true, &failure))
}

impl Run<'_> {
    pub(super) fn destroy_step(&mut self, fault: Option<Fault>) -> Flow {
        let fault = fault.filter(|fault| *fault != Fault::StaleRead);
        if fault.is_none() {
            self.compare_with_fresh()?;
        }
        let (object, before) = (self.object().clone(), self.case.session.harness().state());
        self.destroy(fault)?;
        // Without an inventory, only the provider can say whether the object went.
        if fault.is_some() && object.is_settled && self.inventory.is_none() {
            let after = self.case.session.harness().state();
            self.rewind(object, before);
            if self.checking(Action::Plan, Self::check_absence_is_noticed)? {
                self.case.session.harness().set_state(after);
                self.undeclare();
            }
        }
        Ok(())
    }

    /// Takes the current object out of the configuration, and applies that.
    pub(super) fn destroy(&mut self, fault: Option<Fault>) -> Flow {
        let object = self.object().clone();
        self.undeclare();
        self.record_with_fault(Action::Destroy, fault);
        let mut outcome = match self.plan() {
            Ok(plan) => self.suffering(fault, |_| plan.try_apply())?,
            Err(failure) => Err(failure),
        };
        if let Err(failure) = &outcome
            && (fault.is_some() || is_passing(failure))
        {
            self.objections(failure)?;
            self.record(Action::Destroy);
            outcome = self.apply_as_declared();
        }
        match outcome {
            Ok(outcome) => {
                self.inspect(&outcome);
                self.trial.exercised.push(Action::Destroy);
                Ok(())
            }
            Err(failure) => {
                *self.object_mut() = object;
                self.note_undestroyable(&failure)?;
                Err(Stop::Done)
            }
        }
    }

    fn apply_as_declared(&mut self) -> Result<Outcome, Failure> {
        let configuration = self.configuration();
        self.persisting(|harness| harness.try_apply(configuration.clone()))
    }

    fn note_undestroyable(&mut self, failure: &Failure) -> Flow {
        let guards = pattern!(
            r"(?i)protect|force|prevent|lock|not empty|(?:cannot|can't) be (?:deleted|destroyed)|disable|before"
        );
        let is_guarded = failure
            .diagnostics()
            .errors()
            .any(|error| guards.is_match(&error.summary) || guards.is_match(&error.detail));
        self.note_error(failure, Property::Destroyable, "The object cannot be destroyed", is_guarded)
    }

    /// Destroys whatever the case made, by any means, and checks that nothing is left.
    pub(super) fn clean_up(&mut self) -> Flow {
        // After one fault, or with two blocks on one object, a failure here says nothing new.
        let is_telling = !self.trial.observations.iter().any(|seen| seen.is_fatal)
            && self.trial.exhausting.is_empty()
            && (self.objects.iter().any(|it| it.config.is_none()) || self.objects.iter().all(|it| it.is_settled));
        let objects = self.objects.clone();
        let subject = self.case.subject;
        let is_own = |address: &str| {
            subject.addresses.iter().any(|own| own == address) || address.starts_with("terraform_data.later_")
        };
        if self.case.session.harness().state().addresses().any(|address| is_own(&address.to_string())) {
            self.objects.iter_mut().for_each(|object| object.hcl.clear());
            self.record(Action::Destroy);
            if let Err(failure) = self.apply_as_declared() {
                let seen = self.trial.observations.len();
                let noted = self.note_undestroyable(&failure);
                self.trial.observations.truncate(if is_telling { usize::MAX } else { seen });
                self.insist(&objects, &is_own);
                return noted;
            }
            self.trial.exercised.push(Action::Destroy);
        }
        self.check_nothing_is_left(is_telling)
    }

    /// Destroys without reading first, and then after lifting any guard that the configuration set.
    fn insist(&mut self, objects: &[super::Object], is_own: &dyn Fn(&str) -> bool) {
        let destroy_unread = |run: &mut Self| {
            run.objects.iter_mut().for_each(|object| object.hcl.clear());
            let configuration = run.configuration().skip_refresh();
            run.case.session.harness().try_apply(configuration).inspect_err(|failure| run.restart_if_dead(failure))
        };
        let Err(mut failure) = destroy_unread(self) else { return };
        for config in [self.case.knowledge.base.clone(), self.case.knowledge.unguarded()] {
            if !self.trial.exhausting.is_empty() && config != self.case.knowledge.base {
                break;
            }
            for at in (0..objects.len()).filter(|&at| objects[at].config.is_some()) {
                self.current = at;
                self.declare(config.clone(), false);
            }
            // An update may lift a guard, but a replacement would only make one more object.
            let plan = self.plan().ok().filter(|plan| {
                plan.changes().iter().all(|it| it.action != planproof::Action::Create && !it.action.is_replace())
            });
            if plan.is_some_and(|plan| plan.try_apply().inspect_err(|failure| self.restart_if_dead(failure)).is_ok()) {
                let Err(again) = destroy_unread(self) else { return };
                failure = again;
            }
        }
        let state = self.case.session.harness().state();
        let mut rest = state.clone();
        for address in state.addresses().map(ToString::to_string).filter(|address| is_own(address)) {
            rest.remove(&address);
        }
        self.case.session.harness().set_state(rest);
        let addresses = &self.case.subject.addresses;
        self.trial.remains.push(Remains::new(state, |address| addresses.iter().any(|own| own == address), &failure));
    }

    fn check_nothing_is_left(&mut self, is_telling: bool) -> Flow {
        let Some((now, before)) = self.case.session.inventory()?.zip(self.inventory.as_ref()) else { return Ok(()) };
        let left: Vec<String> = now.into_keys().filter(|id| !before.contains_key(id)).collect();
        if left.is_empty() {
            return Ok(());
        }
        if is_telling {
            let summary = "After everything is destroyed, an object is left in the API";
            self.observe(Observation::new(Property::NothingLeft, "leak", summary, Sign::Unseen), || {
                format!("The inventory still lists {left:?}, which no state knows of.\nSave an object's id as soon as it exists, even with an error, and return the errors of delete.")
            });
        }
        let objects = left.iter().map(|id| format!("{} (id {id:?})", self.case.subject.type_name())).collect();
        self.trial.remains.push(Remains { objects, reason: "the provider lost track of it".to_owned(), state: None });
        Ok(())
    }
}
