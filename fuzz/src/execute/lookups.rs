//! The steps that change nothing in the API: they find an object in another way, or show its state in another form.

use std::collections::BTreeMap;

use planproof::State;
use planproof_model::HclQuoted;
use planproof_model::provider::{RawState, UpgradeRequest};

use super::session::configuration;
use super::{Execution, Outcome};
use crate::Error;
use crate::case::{Address, Lifecycle};
use crate::knowledge;
use crate::settings::fill_in;
use crate::trace::{Action, Lookup, Record};

/// A list that comes to this many objects may have been cut short.
const LIST_LIMIT: usize = 1000;

impl Execution<'_> {
    /// Imports the object in its own place. The case goes on from the import if that gave the very same.
    pub(super) fn import(&mut self, object: &Address, template: &str) -> Result<Outcome, Error> {
        let created = self.objects.get(object).cloned().unwrap_or_default();
        let Some(id) = fill_in(template, &created.value) else { return Ok(Outcome::Done) };
        let (before, state, address) = (self.objects.clone(), self.forget(object), object.to_string());
        for attempt in 0..=super::RETRIES {
            let mut record = Record {
                argument: Some(template.to_owned()),
                before: before.clone(),
                ..self.open(Action::Import, object, attempt)
            };
            let step = configuration(&record.hcl, self.stage.subject);
            let result = self.session.step(|harness| harness.try_import(step, &address, &id));
            self.note_messages(&mut record, result.as_ref().unwrap_or_else(|failure| failure));
            record.after = self.read_state();
            self.close(record);
            if !knowledge::sounds_transient(self.last()) {
                break;
            }
        }
        let (at, imported) = (self.trace.records.len() - 1, self.objects.get(object).map(|it| it.value.clone()));
        if imported.is_some() {
            self.plan(Action::Plan, object)?;
        }
        // An import knows of no parents, and the destroy needs their order.
        let is_kept = imported == Some(created.value)
            && !self.blocks[object].config.has_reference()
            && self.last().plan.as_ref().is_some_and(|plan| plan.changes.is_empty());
        self.trace.records[at].lookup = Lookup::Answer(is_kept);
        if !is_kept {
            self.set_state(state);
        }
        Ok(Outcome::Done)
    }

    pub(super) fn import_by_identity(&mut self, object: &Address) -> Result<Outcome, Error> {
        let Some(identity) = self.objects.get(object).and_then(|it| it.identity.clone()) else {
            return Ok(Outcome::Done);
        };
        let (before, state) = (self.objects.clone(), self.forget(object));
        let block = format!("\nimport {{\n  to       = {object}\n  identity = {identity}\n}}\n");
        self.persist(|run, attempt| {
            let mut record = Record {
                before: before.clone(),
                after: before.clone(),
                ..run.open(Action::ImportByIdentity, object, attempt)
            };
            // The identity differs from run to run, so the block is not part of what is shown.
            let (shown, subject) = (record.hcl.clone(), run.stage.subject);
            _ = run.plan_into(&mut record, &|_| configuration(&format!("{shown}{block}"), subject));
            run.close(record);
            Ok(())
        })?;
        self.set_state(state);
        Ok(Outcome::Done)
    }

    /// Takes an object out of the state, and returns the state as it was.
    fn forget(&mut self, object: &Address) -> State {
        let before = self.state();
        let mut without = before.clone();
        without.remove(&object.to_string());
        self.set_state(without);
        before
    }

    pub(super) fn list(&mut self, object: &Address) -> Result<Outcome, Error> {
        let (type_name, provider) = (&object.type_name, &self.stage.subject.provider);
        let query =
            format!("list \"{type_name}\" \"all\" {{\n  provider = {provider}\n  limit    = {LIST_LIMIT}\n}}\n");
        let mut record = self.open(Action::List, object, 0);
        let files = configuration(&record.hcl, self.stage.subject).file("main.tfquery.hcl", &query);
        let result = self.session.step(|harness| harness.try_query(files));
        self.note_messages(&mut record, result.as_ref().unwrap_or_else(|failure| failure));
        if let Some(outcome) = result.ok().filter(|outcome| outcome.found().len() < LIST_LIMIT) {
            record.lookup = Lookup::Listed(outcome.found().iter().map(|(_, found)| found.identity.clone()).collect());
        }
        self.close(Record { argument: Some(query), ..record });
        Ok(Outcome::Done)
    }

    pub(super) fn read_data(
        &mut self,
        object: &Address,
        arguments: &BTreeMap<String, String>,
    ) -> Result<Outcome, Error> {
        let is_name = |text: &String| planproof_lang::syntax::is_identifier(text);
        let arguments = arguments.iter().filter(|(argument, attribute)| is_name(argument) && is_name(attribute));
        let body: String =
            arguments.map(|(argument, attribute)| format!("  {argument} = {object}.{attribute}\n")).collect();
        let block = format!("\ndata {} \"{}\" {{\n{body}}}\n", HclQuoted(&object.type_name), object.name());
        let mut record = self.open(Action::ReadData, object, 0);
        record.hcl = format!("{}{block}", record.hcl).into();
        let plan = self.plan_into(&mut record, &|step| step);
        if let Some(data) = plan.ok().and_then(|plan| plan.prior_state().get(&format!("data.{object}"))) {
            record.lookup = Lookup::Data(data);
        }
        self.close(record);
        Ok(Outcome::Done)
    }

    pub(super) fn plan_move(&mut self, object: &Address) -> Result<Outcome, Error> {
        let (block, renamed) = (self.blocks[object].clone(), Address { label: "renamed".into(), ..object.clone() });
        let hcl = self.print(&renamed, &block.config.wholly_known(), &block.naming, &Lifecycle::default());
        let mut record = self.open(Action::Move, object, 0);
        let moved = format!("{hcl}\nmoved {{\n  from = {object}\n  to   = {renamed}\n}}\n");
        record.hcl = record.hcl.replacen(&block.hcl, &moved, 1).into();
        self.known.insert(renamed.to_string(), object.clone());
        _ = self.plan_into(&mut record, &|step| step);
        self.close(record);
        Ok(Outcome::Done)
    }

    /// Asks for an upgrade from the schema version before. The object is in today's shape, so the only
    /// answer that counts is that there is no such upgrade at all.
    pub(super) fn backdate(&mut self, object: &Address) -> Result<Outcome, Error> {
        let subject = self.stage.subject;
        let Some(version) = subject.schema_version.checked_sub(1) else { return Ok(Outcome::Done) };
        let (state, mut record) = (self.state(), self.open(Action::Backdate, object, 0));
        let mut backdated = state.clone();
        backdated.set_schema_version(&object.to_string(), version);
        self.session.harness().set_state(backdated);
        let has_failed = self.plan_into(&mut record, &|step| step).is_err();
        self.set_state(state);
        let value = record.stored(object).unmarked_deep();
        self.close(Record { argument: Some(version.to_string()), ..record });
        let request = UpgradeRequest::default().type_name(subject.type_name()).version(version);
        let request = request.stored(RawState::from_value(&value, value.ty()));
        let lacks_one = has_failed && planproof::lacks_upgrader(self.session.harness(), &subject.provider, request);
        self.trace.records.last_mut().into_iter().for_each(|record| record.lookup = Lookup::Answer(!lacks_one));
        Ok(Outcome::Done)
    }
}
