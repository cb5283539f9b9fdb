//! Destroys objects, as a step and at the end of every case, and accounts for what will not go.

use planproof::suite::Messages;
use planproof::{Failure, Outcome, State};

use super::retry::may_pass;
use super::{Flow, Object, Observation, Release, Run, Session, Stop, with_secrets};
use crate::Property;
use crate::history::{Fault, OBJECTS};
use crate::input::Input;
use crate::report::{Action, Sign};
use crate::subject::Subject;

const UNDESTROYABLE: &str = "The object cannot be destroyed";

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
        let reason = Messages::of(failure).errors().next().map(|error| error.summary.clone()).unwrap_or_default();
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
    session.step(|harness| harness.try_apply(configuration)).map(drop)
}

/// Destroys the surrounding resources.
pub(crate) fn vacate(session: &mut Session, subject: &Subject) -> Option<Remains> {
    session.surroundings.clear();
    if session.harness().state().is_empty() {
        return None;
    }
    let configuration = with_secrets(planproof::Step::hcl(&subject.surroundings), subject);
    let failure = session.step(|harness| harness.try_apply(configuration.destroy())).err()?;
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
            Ok(plan) => self.suffering(fault, |run| run.case.session.step(|_| plan.try_apply()))?,
            Err(failure) => Err(failure),
        };
        if let Err(failure) = outcome.clone()
            && (fault.is_some() || may_pass(&failure))
        {
            self.objections(&failure)?;
            outcome = self.apply_as_declared().0;
            if fault.is_none() && outcome.is_ok() {
                self.note_passing_error(&failure, Property::Destroyable, UNDESTROYABLE);
            }
            if fault.is_some() || outcome.is_ok() {
                self.record(Action::Destroy);
            }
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

    fn apply_as_declared(&mut self) -> (Result<Outcome, Failure>, Option<Failure>) {
        let configuration = self.configuration();
        self.retrying(may_pass, |harness| harness.try_apply(configuration.clone()))
    }

    /// It may be intended if the configuration set a guard, and the object goes once that is lifted.
    fn note_undestroyable(&mut self, failure: &Failure) -> Flow {
        self.objections(failure)?;
        let (objects, knowledge) = (self.objects.clone(), &*self.case.knowledge);
        let lifted = objects.each_ref().map(|it| it.config.as_ref().map(|it| knowledge.unguarded(&it.wholly_known())));
        let has_guard =
            objects.iter().zip(&lifted).any(|(it, new)| it.config.as_ref().map(Input::wholly_known) != *new);
        let was_guarded = has_guard && self.destroy_after_update(lifted).is_some_and(|outcome| outcome.is_ok());
        self.objects = objects;
        self.note_error(failure, Property::Destroyable, UNDESTROYABLE, was_guarded)
    }

    /// Gives the objects other configurations, and destroys them if that could be done in place.
    fn destroy_after_update(&mut self, configs: [Option<Input>; OBJECTS.len()]) -> Option<Result<Outcome, Failure>> {
        let current = self.current;
        for (at, config) in configs.into_iter().enumerate().filter_map(|(at, config)| Some((at, config?))) {
            self.current = at;
            self.declare(self.case.knowledge.with_own_names(&config), false);
        }
        self.current = current;
        // An update may lift a guard, but a replacement would only make one more object.
        let makes_one = |it: &planproof::Change| it.action == planproof::Action::Create || it.action.is_replace();
        let plan = self.plan().ok().filter(|plan| !plan.changes().iter().any(makes_one))?;
        self.case.session.step(|_| plan.try_apply()).inspect_err(|failure| self.restart_if_dead(failure)).ok()?;
        Some(self.destroy_unread())
    }

    fn destroy_unread(&mut self) -> Result<Outcome, Failure> {
        self.objects.iter_mut().for_each(|object| object.hcl.clear());
        let configuration = self.configuration().skip_refresh();
        self.case.session.step(|it| it.try_apply(configuration)).inspect_err(|failure| self.restart_if_dead(failure))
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
            let (outcome, passed) = self.apply_as_declared();
            if let Err(failure) = outcome {
                let seen = self.trial.observations.len();
                let noted = self.note_undestroyable(&failure);
                self.trial.observations.truncate(if is_telling { usize::MAX } else { seen });
                self.insist(&objects, &is_own);
                return noted;
            }
            if let Some(failure) = passed.filter(|_| is_telling) {
                self.note_passing_error(&failure, Property::Destroyable, UNDESTROYABLE);
            }
            self.trial.exercised.push(Action::Destroy);
        }
        self.check_nothing_is_left(is_telling)
    }

    /// Destroys without reading first, and then after lifting any guard that the configuration set.
    fn insist(&mut self, objects: &[Object; OBJECTS.len()], is_own: &dyn Fn(&str) -> bool) {
        let Err(mut failure) = self.destroy_unread() else { return };
        let base = self.case.knowledge.base.clone();
        for config in [base.clone(), self.case.knowledge.unguarded(&base)] {
            if !self.trial.exhausting.is_empty() && config != base {
                break;
            }
            match self.destroy_after_update(objects.each_ref().map(|it| it.config.as_ref().map(|_| config.clone()))) {
                Some(Ok(_)) => return,
                Some(Err(again)) => failure = again,
                None => {}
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
