//! Destroys whatever a case made, by any means, and accounts for what will not go.

use planproof::Action as Planning;

use super::commands::Apply;
use super::journal::Entry;
use super::recovery::Recovery;
use super::remains::describe;
use super::{Execution, Remains};
use crate::Error;
use crate::case::{Address, Input, Lifecycle};
use crate::knowledge::Knowledge;
use crate::trace::Said;
use crate::trace::{Action, Lookup, Planned, Record, Trace};

impl Execution<'_> {
    /// Ends the case. New instances of the provider are kept for the clean-up only if `stays_fresh`.
    pub fn finish(mut self, knowledge: &Knowledge, stays_fresh: bool) -> Result<(Trace, Vec<Remains>), Error> {
        self.is_clean_up = true;
        if !stays_fresh {
            self.session.set_fresh(false);
        }
        let object = self
            .blocks
            .keys()
            .find(|it| !it.is_parent())
            .cloned()
            .unwrap_or(Address::own(&self.trace.case.resource, 0));
        self.remove_strays(&object, |_| true);
        let mut remains = Vec::new();
        if self.has_objects() && !self.destroy_all(&object)? && !self.lift_guards(&object, knowledge)? {
            remains.extend(self.destroy_one_by_one());
        }
        if remains.is_empty() && self.trace.inventory.is_none() && self.may_have_strayed() {
            self.remove_survivors(&object);
        }
        let is_lost = |said: &Said| {
            said.diagnostic.violation.as_ref().is_some_and(|it| it.path.is_empty() && it.actual.is_null())
        };
        let lost =
            self.trace.records.iter().filter(|it| it.errors().any(is_lost) && !it.after.contains_key(&it.object));
        if self.trace.inventory.is_none() && knowledge.behaviour.is_remote && !knowledge.is_recoverable() {
            let reason = "its create gave neither an id nor an error, so it may exist".to_owned();
            remains.extend(lost.map(|it| Remains {
                objects: vec![it.object.to_string()],
                reason: reason.clone(),
                state: None,
            }));
        }
        let inventory = self.session.inventory()?;
        if let Some((now, before)) =
            inventory.as_ref().zip(self.trace.inventory.as_ref()).filter(|_| remains.is_empty())
        {
            let left = now.keys().filter(|id| !before.contains_key(*id));
            let objects: Vec<String> = left.map(|id| format!("{} (id {id:?})", self.trace.case.resource)).collect();
            let reason = "the provider lost track of it".to_owned();
            remains.extend((!objects.is_empty()).then_some(Remains { objects, reason, state: None }));
        }
        if !self.trace.case.steps.is_empty() && inventory.is_some() {
            self.close(Record { inventory, ..self.open(Action::Search, &object, 0) });
        }
        self.trace.reached = self.session.take_reached()?;
        self.session.tap.iter().for_each(|tap| drop(tap.take()));
        self.session.journal.close_case(self.journal_mark, remains.iter().any(|it| it.state.is_some()));
        self.session.journal.check().map(|()| (self.trace, remains))
    }

    /// A provider may have lost sight of an object, or brought a parent back by writing to its child.
    fn may_have_strayed(&self) -> bool {
        self.trace.moments().any(|now| {
            let is_gone = now
                .checked()
                .is_some_and(|it| it.action != Action::Vanish && now.planning(&it.object) == Planning::Create);
            let is_troubled = now.object.is_parent() && now.action.applies() && now.action != Action::Create;
            is_gone || is_troubled || (now.failed_in_apply() && now.planning(&now.object) != Planning::Create)
        })
    }

    fn remove_survivors(&mut self, object: &Address) {
        let state = self.state();
        for entry in self.session.journal.past() {
            if self.recovery().remove_again(&entry) && entry.type_name == object.type_name {
                let argument = entry.id().map(str::to_owned);
                self.close(Record { lookup: Lookup::Survivor, argument, ..self.open(Action::Search, object, 0) });
            }
        }
        self.set_state(state);
    }

    fn recovery(&mut self) -> Recovery<'_> {
        Recovery { session: self.session, subject: self.stage.subject }
    }

    fn is_own(&self, address: &str) -> bool {
        self.known.contains_key(address) || address.starts_with("terraform_data.later_")
    }

    fn has_objects(&mut self) -> bool {
        self.state().addresses().any(|address| self.is_own(&address.to_string()))
    }

    /// Removes what the provider made or may have made, and the state does not have. That comes before its parents go.
    pub(super) fn remove_strays(&mut self, object: &Address, is_meant: fn(&Entry) -> bool) {
        let state = self.state();
        let held: Vec<_> =
            state.managed().map(|((address, _), it)| (address.resource.type_name.clone(), it.shown())).collect();
        let is_stray =
            |entry: &Entry| is_meant(entry) && !held.iter().any(|(type_name, value)| entry.is(type_name, value));
        let strays: Vec<Entry> = self.session.journal.since(self.journal_mark).into_iter().filter(is_stray).collect();
        for entry in strays.iter().rev() {
            let was_found = self.recovery().remove(entry).is_ok_and(|was_found| was_found);
            if entry.is_failed_create() && entry.type_name == object.type_name {
                let argument = entry.ids().into_iter().flatten().next();
                self.close(Record {
                    lookup: Lookup::Answer(was_found),
                    is_clean_up: true,
                    argument,
                    ..self.open(Action::Search, object, 0)
                });
            }
        }
        if !strays.is_empty() {
            self.set_state(state);
        }
    }

    /// Removes what the last command made and the state lacks, by the ids that the API gave.
    pub(super) fn remove_what_was_lost(&mut self, object: &Address, knowledge: &Knowledge) {
        let last = self.last();
        let planned = last.change(object).map(|change| change.after.unmarked_deep().unknown_as_null());
        let ids: Vec<String> = knowledge.ids_made(last).into_iter().map(|(id, _)| id).collect();
        planned
            .into_iter()
            .for_each(|planned| self.session.journal.add_guesses(&object.type_name, planned, ids.clone()));
        let (records, state) = (self.trace.records.len(), self.state());
        self.remove_strays(object, |entry| !entry.was_made());
        // None of that is part of the case.
        self.trace.records.truncate(records);
        self.session.tap.iter().for_each(|tap| drop(tap.take()));
        self.set_state(state);
    }

    fn destroy_all(&mut self, object: &Address) -> Result<bool, Error> {
        // A read adds nothing for objects at rest, and could lose one that it wrongly reports gone.
        let reads_first = self.stage.explains && self.blocks.values().all(|block| block.is_settled);
        let blocks = std::mem::take(&mut self.blocks);
        self.persist(|run, attempt| {
            let options = &|step: planproof::Step| if reads_first || attempt > 0 { step } else { step.skip_refresh() };
            run.apply(Apply { options, ..Apply::of(Action::Destroy, object, attempt) })
        })?;
        self.blocks = blocks;
        Ok(self.last().was_applied())
    }

    /// Updates the case's own objects so that no guard stands in the way, and destroys them if that can be done.
    fn lift_guards(&mut self, object: &Address, knowledge: &Knowledge) -> Result<bool, Error> {
        let existing = self.objects.clone();
        self.blocks.retain(|address, _| existing.contains_key(address));
        let own: Vec<(Address, Input)> = self
            .blocks
            .iter()
            .filter(|(it, _)| !it.is_parent())
            .map(|(it, block)| (it.clone(), block.config.wholly_known()))
            .collect();
        let mut has_guard = false;
        for (address, config) in &own {
            let lifted = knowledge.unguarded(config);
            has_guard |= lifted != *config;
            self.declare(address, &lifted, Lifecycle::default());
        }
        if !has_guard {
            return Ok(false);
        }
        // An update may lift a guard, but a replacement would only make one more object.
        let is_safe = &|plan: &Planned| plan.changes.values().all(|change| change.action == Planning::Update);
        self.apply(Apply { is_safe, ..Apply::of(Action::Update, object, 0) })?;
        Ok(self.last().was_applied() && self.destroy_all(object)?)
    }

    /// A child that will not go by itself may go with its parent.
    fn destroy_one_by_one(&mut self) -> Option<Remains> {
        let (mut left, mut rest) = (self.state(), self.state());
        let entries = self.session.journal.since(self.journal_mark);
        let failures = self.recovery().remove_all(&entries);
        for address in rest.addresses().map(ToString::to_string).filter(|it| self.is_own(it)).collect::<Vec<_>>() {
            let (type_name, value) =
                (address.split('.').next().unwrap_or_default(), left.get(&address).unwrap_or_default());
            if !failures.iter().any(|(entry, _)| entry.is(type_name, &value)) {
                left.remove(&address);
            }
            rest.remove(&address);
        }
        self.set_state(rest);
        let (_, reason) = failures.first()?;
        let mut objects = describe(&left, |address| self.is_own(address));
        if objects.is_empty() {
            objects = failures.iter().map(|(entry, _)| entry.describe()).collect();
        }
        Some(Remains { objects, reason: reason.clone(), state: Some(left) })
    }
}
