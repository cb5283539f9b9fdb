//! `self` in the postcondition of an instance that has no object.

use planproof_lang::{Target, traverse};
use planproof_model::address::{AbsInstance, Key};
use planproof_model::{Diagnostic, Step, Value};

use super::Subject;
use crate::tasks::Outcome;

impl Subject<'_> {
    /// Terraform looks `self` up in the resource's value, where only a later index keeps a place for it.
    pub(super) fn refuse_absent_self(&self, cause: &str) -> Outcome {
        let block = self.block.filter(|_| self.walk.store.rules().echoes_absence);
        let conditions = block.into_iter().flat_map(|block| &block.lifecycle.postconditions);
        let references = conditions.flat_map(|it| [&it.condition, &it.error_message]).flat_map(|it| it.references());
        let Some(own) = references.flatten().find(|reference| matches!(reference.target, Target::SelfObject)) else {
            return Ok(());
        };
        let (resource, state) = (self.address.containing(), self.walk.store.state.lock().clone());
        // What the import command is about to store may or may not be there yet.
        let imported = self.walk.brief.import.map(|(address, _)| address);
        let index = |(address, _): (&AbsInstance, _)| match address.key {
            Key::Index(index) if address.containing() == resource && Some(address) != imported => Some(index),
            _ => None,
        };
        let is_alone = state.instances_of(&resource).all(|(address, _)| Some(address) == imported);
        let whole = match self.address.key {
            Key::None => return Ok(()),
            _ if state.instance(self.address).is_some() || (is_alone && imported.is_some()) => return Ok(()),
            Key::Name(_) => Value::object::<&str>([]),
            _ if state.instances.iter_from(self.address).take(2).find_map(index).is_some() => return Ok(()),
            _ => {
                let last = state.instances.iter_before(self.address).rev().take(2).find_map(index);
                Value::tuple(vec![Value::default(); last.map_or(0, |last| last + 1)])
            }
        };
        let found = traverse(&whole, &[Step::Index(self.address.key.to_value().unwrap_or_default())]);
        let explain = |error: Diagnostic| error.with_note(format!("{cause}, so `self` has no value"));
        self.walk.take(found.map(drop).map_err(|error| explain(error.at(&own.span).with_address(self.address))))
    }
}
