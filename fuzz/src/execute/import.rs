//! Finds an object without its state: by id, by identity, and in a list.

use planproof::{Action as Change, Plan};
use planproof_model::Value;

use super::converge::explain_plan;
use super::likeness::{are_alike, is_clock_reading, may_be_unreadable};
use super::retry::{may_pass, sounds_transient};
use super::{Flow, Observation, Run, with_secrets};
use crate::Property;
use crate::input::Input;
use crate::outline::FieldId;
use crate::report::{Action, Sign};

/// A list that comes to this many objects may have been cut short.
const LIST_LIMIT: usize = 1000;

impl Run<'_> {
    /// Imports the object in its own place. The history goes on from the import if that was faithful.
    pub(super) fn import_by_id(&mut self) -> Flow {
        let object = self.stored();
        let Some(id) = self.case.subject.import_id_of(&object) else { return Ok(()) };
        let (state, transcript_steps) = (self.forget(), self.transcript.len());
        self.record(Action::Import).argument = Some(self.case.subject.import_id.clone());
        let is_faithful = self.import(&id, &object);
        if matches!(is_faithful, Ok(true)) {
            let object = self.object_mut();
            object.life.configs.extend(object.config.clone());
        } else {
            self.case.session.harness().set_state(state);
            self.transcript.truncate(transcript_steps);
        }
        is_faithful.map(drop)
    }

    fn import(&mut self, id: &str, object: &Value) -> Flow<bool> {
        let (configuration, address) = (self.configuration(), self.address().to_owned());
        let is_worth_it = if self.case.habits.is_importable { may_pass } else { sounds_transient };
        match self.retrying(is_worth_it, |harness| harness.try_import(configuration.clone(), &address, id)).0 {
            Ok(outcome) => self.inspect(&outcome),
            Err(failure) if self.case.habits.is_importable && self.case.habits.is_remote => {
                let what = "The id of this object is refused by import, though others' are accepted";
                return self.note_error(&failure, Property::ImportRoundTrip, what, true).map(|()| false);
            }
            Err(failure) => return self.objections(&failure).map(|_| false),
        }
        self.case.habits.is_importable = true;
        self.trial.exercised.push(Action::Import);
        self.case.habits.is_remote |= self.knows_more_than(id);
        self.checking(Action::Plan, |run| match run.plan() {
            Ok(plan) => Ok(run.check_imported(object, &plan)),
            Err(failure) => run
                .note_error(&failure, Property::ImportRoundTrip, "The plan fails after import", false)
                .map(|()| false),
        })
    }

    pub(super) fn import_by_identity(&mut self) -> Flow {
        let Some(identity) = self.identity() else { return Ok(()) };
        let (object, state) = (self.stored(), self.forget());
        let hcl = format!("{}\nimport {{\n  to       = {}\n  identity = {identity}\n}}\n", self.hcl(), self.address());
        let configuration = with_secrets(planproof::Step::hcl(hcl), self.case.subject);
        let plan = self.persisting(|harness| harness.try_plan(configuration.clone()));
        self.case.session.harness().set_state(state);
        self.checking(Action::ImportByIdentity, |run| match plan {
            Ok(plan) => {
                run.trial.exercised.push(Action::ImportByIdentity);
                run.check_imported(&object, &plan);
                Ok(())
            }
            Err(failure) => {
                // A resource may have an identity and no import at all.
                let may_be_intended = !run.case.habits.is_importable && !run.case.knowledge.abilities.has_list;
                run.note_error(
                    &failure,
                    Property::ImportRoundTrip,
                    "Import by the object's own identity fails",
                    may_be_intended,
                )
            }
        })
    }

    pub(super) fn list(&mut self) -> Flow {
        let (Some(identity), subject) = (self.identity(), self.case.subject) else { return Ok(()) };
        let query = format!(
            "list \"{}\" \"all\" {{\n  provider = {}\n  limit    = {LIST_LIMIT}\n}}\n",
            subject.type_name(),
            subject.provider
        );
        let files = planproof::Step::hcl(self.hcl()).file("main.tfquery.hcl", &query);
        let found = self.case.session.step(|harness| harness.try_query(with_secrets(files, subject)));
        self.checking(Action::List, |run| {
            if let Some(step) = run.transcript.last_mut() {
                step.argument = Some(query);
            }
            let outcome = match found {
                Ok(outcome) => outcome,
                Err(failure) => return run.objections(&failure).map(drop),
            };
            run.trial.exercised.push(Action::List);
            let found = outcome.found();
            if found.len() < LIST_LIMIT && !found.iter().any(|(_, result)| result.identity == identity) {
                let summary = "The list resource does not find an object that exists";
                run.observe(Observation::new(Property::Listed, "missing", summary, Sign::Unseen), || {
                    format!("None of its {} results has the identity {identity}.", found.len())
                });
            }
            Ok(())
        })
    }

    fn identity(&mut self) -> Option<Value> {
        self.case.session.harness().state().identity(self.address()).filter(|identity| !identity.is_null())
    }

    /// Takes the object out of the state, and returns the state as it was.
    fn forget(&mut self) -> planproof::State {
        let before = self.case.session.harness().state();
        let mut without = before.clone();
        without.remove(self.address());
        self.case.session.harness().set_state(without);
        before
    }

    /// Whether the imported object holds a configured word that its id does not, which must have been kept somewhere.
    fn knows_more_than(&mut self, id: &str) -> bool {
        let imported = self.stored();
        let object = self.object();
        let Some(Input::Map(attributes)) = &object.config else { return false };
        attributes.iter().any(|(name, input)| {
            let stored = imported.get(name).and_then(Value::as_str).unwrap_or_default();
            matches!(input.known(), Input::Text(text) if crate::hcl::is_unique(text))
                && stored.contains(&object.naming.letters)
                && !id.contains(&object.naming.letters)
        })
    }

    /// Compares an imported object with the one that was created, and says whether nothing was amiss.
    fn check_imported(&mut self, created: &Value, plan: &Plan) -> bool {
        let outline = &self.case.subject.outline;
        let Some(change) = plan.change(self.address()) else { return false };
        let differences = self.located_differences(created, &change.before);
        if change.action != Change::NoOp {
            let verb = if change.action.is_replace() { "replaces the object for" } else { "changes" };
            // What the import got wrong is the cause, and whatever else the plan changes follows from it.
            let mut planned = self.planned_fields(plan);
            let is_cause = |id: &FieldId| differences.iter().any(|(wrong, _)| outline.lineage(*wrong).contains(id));
            if planned.iter().any(is_cause) {
                planned.retain(is_cause);
            }
            for attribute in self.worth_reporting(planned) {
                let concerns = |id| attribute.is_some_and(|it| outline.lineage(id).contains(&it));
                let is_respelling = differences
                    .iter()
                    .filter(|(id, _)| concerns(*id))
                    .all(|(_, it)| are_alike(&it.expected, &it.actual));
                // An import cannot know how the configuration spells a value.
                let is_harmless = is_respelling && attribute.is_some_and(|id| self.is_configured(id));
                let is_unreadable = attribute.is_some_and(|id| {
                    may_be_unreadable(&outline[id])
                        || differences.iter().any(|(it, _)| concerns(*it) && outline[*it].secret)
                });
                let what = attribute.map_or("the object".to_owned(), |id| format!("`{}`", outline[id].path));
                let summary = format!("The plan is not empty after import: it {verb} {what}");
                let observation = Observation::new(Property::ImportRoundTrip, "not empty", summary, Sign::Changes);
                self.observe(observation.at(attribute).warning_if(is_harmless || is_unreadable), || explain_plan(plan));
            }
            return false;
        }
        let mut is_faithful = true;
        for (id, difference) in differences {
            let (expected, actual) = (&difference.expected, &difference.actual);
            if are_alike(expected, actual) || self.case.habits.volatile.contains(&id) || is_clock_reading(expected) {
                continue;
            }
            is_faithful = false;
            // With an empty plan, the provider holds the imported value as good as the configured one.
            let may_be_intended = may_be_unreadable(&outline[id]) || outline[id].configurable || !actual.is_null();
            let summary = format!("`{}` is not the same after import", outline[id].path);
            let observation = Observation::new(Property::ImportRoundTrip, "differs", summary, Sign::ChangedValue);
            self.observe(observation.at(id).warning_if(may_be_intended), || {
                format!("{difference}\nRead should fill every attribute, without help from the prior state.")
            });
        }
        is_faithful
    }
}
