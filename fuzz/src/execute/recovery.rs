//! Removes objects that are known only from the journal.

use planproof::{Action as Planning, State};
use planproof_model::address::Mode;
use planproof_model::{HclQuoted, Value};
use serde_json::json;

use super::Session;
use super::journal::Entry;
use super::remains::first_error;
use super::session::configuration;
use crate::case::Outlines;
use crate::settings::Subject;

/// It leaves the session with an empty state, or with a made-up one.
pub(super) struct Recovery<'a> {
    pub session: &'a mut Session,
    pub subject: &'a Subject,
}

impl Recovery<'_> {
    /// Removes objects, the newest first and so children before parents. Gives those that remain, each with why.
    pub fn remove_all(&mut self, entries: &[Entry]) -> Vec<(Entry, String)> {
        let failed: Vec<&Entry> = entries.iter().rev().filter(|entry| self.remove(entry).is_err()).collect();
        let has_lost_parent = failed.len() < entries.len();
        let mut remaining = Vec::new();
        for entry in failed {
            match self.remove(entry) {
                // Where its parent is gone, a provider may be unable even to say that the child is.
                Err(_)
                    if has_lost_parent
                        && entries.iter().any(|it| it.is_parent_of(entry))
                        && self.find(entry, entry.ids().pop().flatten().as_deref()).is_err() =>
                {
                    self.session.journal.forget(entry);
                }
                Err(reason) => remaining.push((entry.clone(), reason)),
                Ok(_) => {}
            }
        }
        remaining
    }

    /// Destroys an object, and says whether a read found it first.
    pub fn remove(&mut self, entry: &Entry) -> Result<bool, String> {
        let mut was_found = false;
        for id in entry.ids() {
            let found = self.find(entry, id.as_deref());
            was_found |= found == Ok(true);
            // A read that reports it gone may be wrong, but not so as to make a failed delete count.
            let is_likely = found == Ok(true) || entry.was_made() || entry.is_lost;
            let destroyed = if is_likely { self.destroy(entry, id.as_deref()) } else { Ok(()) };
            let is_excused = found == Ok(false) || (found.is_err() && !entry.was_made());
            destroyed.or_else(|reason| if is_excused { Ok(()) } else { Err(reason) })?;
        }
        if let Some(respelt) = self.session.journal.respelt(entry).filter(|_| !was_found) {
            was_found = self.remove(&respelt)?;
        }
        self.session.journal.forget(entry);
        Ok(was_found)
    }

    /// Destroys an object that should be gone, if a read finds it all the same. Says whether that made it go.
    pub fn remove_again(&mut self, entry: &Entry) -> bool {
        if self.find(entry, None) == Ok(true) {
            return self.destroy(entry, None).is_ok() && self.find(entry, None) == Ok(false);
        }
        _ = self.session.journal.respelt(entry).map(|respelt| self.remove(&respelt));
        false
    }

    /// Asks the data source for the id of an object that has the run's name, and destroys that. Says whether it did.
    pub fn remove_by_name(&mut self, entry: &Entry, outlines: &Outlines) -> Result<bool, String> {
        let (type_name, data) = (&entry.type_name, outlines.schema.of(Mode::Data));
        let arguments = ["name".to_owned(), format!("{}_name", type_name.rsplit('_').next().unwrap_or_default())];
        let takes = |name: &&String| {
            data.get(type_name)
                .and_then(|it| it.block.get(name)?.as_attribute())
                .is_some_and(|it| it.optional || it.required)
        };
        let Some((argument, name)) = arguments.iter().find(takes).zip(entry.name()) else { return Ok(false) };
        let block = format!("data {} \"left_over\" {{\n  {argument} = {}\n}}\n", HclQuoted(type_name), HclQuoted(name));
        self.session.harness().set_state(State::default());
        let step = configuration(&format!("{}{block}", self.subject.surroundings), self.subject);
        let address = format!("data.{type_name}.left_over");
        let found =
            self.session.harness().try_plan(step.target(&address)).ok().and_then(|it| it.prior_state().get(&address));
        let found = found.filter(|it| it.get(argument).and_then(Value::as_str) == Some(name));
        match found.as_ref().and_then(|it| it.get("id")?.as_str()) {
            Some(id) if self.find(entry, Some(id))? => self.destroy(entry, Some(id)).map(|()| true),
            _ => Ok(false),
        }
    }

    fn find(&mut self, entry: &Entry, id: Option<&str>) -> Result<bool, String> {
        let step = self.step(entry, id)?;
        let plan = self.session.harness().try_plan(step).map_err(|failure| self.failed(&failure))?;
        Ok(plan.changes().iter().any(|change| change.action == Planning::Delete))
    }

    fn destroy(&mut self, entry: &Entry, id: Option<&str>) -> Result<(), String> {
        let step = self.step(entry, id)?.skip_refresh();
        self.session.harness().try_apply(step).map(drop).map_err(|failure| self.failed(&failure))
    }

    fn failed(&mut self, failure: &planproof::Failure) -> String {
        if failure.diagnostics().errors().any(|it| it.origin != planproof::Origin::Provider) {
            self.session.restart();
        }
        first_error(failure)
    }

    /// Gives the session a state with only this object, and returns the step that destroys it.
    fn step(&mut self, entry: &Entry, id: Option<&str>) -> Result<planproof::Step, String> {
        let mut instance = self.session.journal.instance(entry);
        if let Some(id) = id {
            instance["attributes"]["id"] = id.into();
        }
        let source = self.subject.setup().source();
        let host = if source.matches('/').count() < 2 { "registry.terraform.io/" } else { "" };
        let provider = format!("provider[\"{host}{source}\"]");
        let resource = json!({ "mode": "managed", "type": entry.type_name.as_str(), "name": "left_over", "provider": provider, "instances": [instance] });
        let state = State::from_json(&json!({ "version": 4, "resources": [resource] }).to_string());
        self.session.harness().set_state(state.map_err(|errors| errors.to_string())?);
        Ok(configuration(&self.subject.surroundings, self.subject)
            .destroy()
            .target(format!("{}.left_over", entry.type_name)))
    }
}
