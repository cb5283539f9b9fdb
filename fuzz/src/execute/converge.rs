//! What must hold after every apply: the object can be read, reading changes nothing, and the plan is empty.

use planproof::explain::{Difference, differences};
use planproof::{Action as Change, Plan, Renderer};
use planproof_model::Value;

use super::likeness::{are_alike, is_blank, is_clock_reading};
use super::retry::may_pass;
use super::{Flow, Observation, Run, Stop};
use crate::Property;
use crate::history::Fault;
use crate::input::Input;
use crate::outline::FieldId;
use crate::report::{Action, Sign};

impl Run<'_> {
    /// Checks every object that should be at rest, and marks the current one so.
    pub(super) fn converge(&mut self) -> Flow {
        self.abandon_if_objects_coincide()?;
        self.check_state_for_secrets();
        self.check_invariants()?;
        let current = self.current;
        self.object_mut().is_settled = true;
        let result = self.checking(Action::Plan, |run| {
            let state = run.case.session.harness().state();
            let plan = run.plan_at_rest(Property::Readable, "The object cannot be read after it is applied")?;
            for at in 0..run.objects.len() {
                if run.objects[at].is_settled {
                    run.current = at;
                    run.check_plan_is_empty(&plan, Property::EmptyPlan, "after apply")?;
                    run.check_refresh(&state, &plan);
                }
            }
            Ok(())
        });
        self.current = current;
        result
    }

    /// A plan that the provider has no right to refuse.
    pub(super) fn plan_at_rest(&mut self, property: Property, what: &str) -> Flow<Plan> {
        let configuration = self.configuration();
        let (plan, passed) = self.retrying(may_pass, |harness| harness.try_plan(configuration.clone()));
        let plan = plan.or_else(|failure| self.note_error(&failure, property, what, false).and(Err(Stop::Done)))?;
        if let Some(failure) = passed {
            self.note_passing_error(&failure, property, what);
        }
        self.check_messages_for_secrets(plan.diagnostics(), true);
        Ok(plan)
    }

    pub(super) fn check_plan_is_empty(&mut self, plan: &Plan, property: Property, when: &str) -> Flow {
        let Some(change) = plan.change(self.address()).filter(|change| change.action != Change::NoOp) else {
            return Ok(());
        };
        if change.action == Change::Create {
            let summary = format!("The object is reported gone {when}, so every apply creates it again");
            return self.fail(Observation::new(property, "gone", summary, Sign::Changes), || explain_plan(plan));
        }
        let verb = if change.action.is_replace() { "replaces the object for" } else { "changes" };
        for attribute in self.worth_reporting(self.planned_fields(plan)) {
            let what = attribute
                .map_or("nothing visible".to_owned(), |id| format!("`{}`", self.case.subject.outline[id].path));
            let summary = format!("The plan is not empty {when}: it {verb} {what}");
            self.observe(Observation::new(property, "not empty", summary, Sign::Changes).at(attribute).fatal(), || {
                explain_plan(plan)
            });
        }
        Err(Stop::Done)
    }

    /// The fields that are the reason for the current object's planned change.
    pub(super) fn planned_fields(&self, plan: &Plan) -> Vec<FieldId> {
        let outline = &self.case.subject.outline;
        let Some(change) = plan.change(self.address()) else { return Vec::new() };
        let (unknown, known): (Vec<Difference>, Vec<Difference>) =
            differences(&change.before, &change.after).into_iter().partition(|it| it.actual.is_unknown());
        let changed = if known.is_empty() { unknown } else { known };
        let paths: Vec<_> = match &change.replace_paths[..] {
            [] => changed.iter().map(|difference| &difference.path).collect(),
            paths => paths.iter().collect(),
        };
        paths.into_iter().map(|path| outline.named(outline.locate(path))).collect()
    }

    /// The differences between two states of the object, each with its field.
    pub(super) fn located_differences(&self, expected: &Value, actual: &Value) -> Vec<(FieldId, Difference)> {
        if expected == actual {
            return Vec::new();
        }
        let outline = &self.case.subject.outline;
        differences(expected, actual).into_iter().map(|it| (outline.named(outline.locate(&it.path)), it)).collect()
    }

    fn check_refresh(&mut self, stored: &planproof::State, plan: &Plan) {
        let address = self.address();
        let (before, after) =
            (stored.get(address).unwrap_or_default(), plan.prior_state().get(address).unwrap_or_default());
        self.check_identity(stored.identity(address), plan.prior_state().identity(address), "a refresh");
        for (id, difference) in self.located_differences(&before, &after) {
            let field = &self.case.subject.outline[id];
            let (expected, actual) = (&difference.expected, &difference.actual);
            let is_configured = self.is_configured(id);
            if !is_configured && (is_clock_reading(expected) || is_clock_reading(actual)) {
                self.case.habits.volatile.insert(id);
            }
            // SDKv2 cannot tell null from empty.
            if self.case.habits.volatile.contains(&id) || (is_blank(expected) && is_blank(actual)) {
                continue;
            }
            // What the server owns may move on by itself, and a provider may prefer the server's spelling.
            let may_be_intended = if is_configured { are_alike(expected, actual) } else { field.computed };
            let summary = format!("A refresh straight after apply changes `{}`", field.path);
            let mut observation = Observation::new(Property::StableRefresh, "changed", summary, Sign::ChangedValue);
            if !is_configured {
                observation = observation.resting_on(id, &difference);
            }
            self.observe(observation.at(id).warning_if(may_be_intended), || {
                format!("{difference}\nCreate and update should store what the next read will return.")
            });
        }
    }

    pub(super) fn check_identity(&mut self, before: Option<Value>, after: Option<Value>, during: &str) {
        let Some(before) = before.filter(|identity| !is_blank(identity)) else { return };
        let after = after.unwrap_or_default();
        if before != after {
            let summary = format!("The object's identity changes during {during}");
            self.observe(Observation::new(Property::StableIdentity, during, summary, Sign::Unseen), || {
                format!("It was {before}, and is now {after}. An identity must hold only what never changes.")
            });
        }
    }

    /// Refreshes, perhaps while a request fails, which must not cost the object its place in the state.
    pub(super) fn refresh(&mut self, fault: Option<Fault>) -> Flow {
        let fault = fault.filter(|fault| *fault != Fault::StaleRead);
        let (state, configuration) = (self.case.session.harness().state(), self.configuration().refresh_only());
        self.record_with_fault(Action::Refresh, fault);
        let refresh = |run: &mut Self| match fault {
            Some(_) => run.case.session.step(|harness| harness.try_apply(configuration)),
            None => run.persisting(|harness| harness.try_apply(configuration.clone())),
        };
        match self.suffering(fault, refresh)? {
            Ok(outcome) => self.inspect(&outcome),
            Err(failure) if fault.is_some() => drop(self.objections(&failure)?),
            Err(failure) => {
                self.note_error(&failure, Property::Readable, "The object cannot be read a second time", false)?;
                return Err(Stop::Done);
            }
        }
        self.trial.exercised.push(Action::Refresh);
        let now = self.case.session.harness().state();
        if fault.is_some() && state.addresses().count() > now.addresses().count() {
            self.case.session.harness().set_state(state);
            let summary = "A read that fails drops the object from the state, though it still exists";
            return self.fail(Observation::new(Property::FailedReadKeeps, "dropped", summary, Sign::Unseen), || {
                "Report an object gone only when the API says that it is not found. Return any other error.".to_owned()
            });
        }
        self.converge()
    }

    fn check_invariants(&mut self) -> Flow {
        for (name, check) in self.case.session.hooks.invariants.clone() {
            let object = self.stored().unmarked_deep();
            if let Err(reason) = check(self.case.session.scratch(), &object)? {
                let summary = format!("The invariant {name:?} does not hold");
                self.observe(Observation::new(Property::Invariant, name, summary, Sign::Unseen), || reason);
            }
        }
        Ok(())
    }

    /// Some resources are one to an account or to a parent, so that two blocks manage one object.
    fn abandon_if_objects_coincide(&mut self) -> Flow {
        if self.objects.iter().any(|object| object.config.is_none()) {
            return Ok(());
        }
        let state = self.case.session.harness().state();
        let [first, second] = self.case.subject.addresses.each_ref().map(|it| state.get(it)?.get("id").cloned());
        let has_own_name = |object: &super::Object| object.config.as_ref().is_some_and(|it| it.any(&Input::is_unique));
        if first == second && (first.is_some() || !self.objects.iter().all(has_own_name)) {
            self.objects.iter_mut().for_each(|object| object.is_settled = false);
            return Err(Stop::Done);
        }
        Ok(())
    }
}

/// Why a plan is not empty, in the harness's words.
pub(super) fn explain_plan(plan: &Plan) -> String {
    plan.explain().iter().map(|reason| Renderer::plain().render(reason)).collect::<Vec<_>>().join("\n")
}
