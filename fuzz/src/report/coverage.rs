//! What a run exercised, and what it did not.

use std::collections::BTreeSet;

use serde::Serialize;

use super::messages::MessageLog;
use super::{Action, Message};
use crate::execute::Trial;
use crate::generate::Knowledge;
use crate::outline::{FieldId, Outline};

/// How thoroughly one resource type was fuzzed.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Coverage {
    /// The type.
    pub resource: String,
    /// The histories that were run, not counting those for shrinking.
    pub cases: usize,
    /// The cases in which the provider accepted every step, perhaps after a repair.
    pub accepted: usize,
    /// The cases in which an object was created.
    pub created: usize,
    /// The configurations that were applied.
    pub applied: usize,
    /// The configurations that were refused with a proper error.
    pub refused: usize,
    /// The attributes that no applied configuration had.
    pub never_set: Vec<String>,
    /// The other attributes that never went from one value to another.
    pub never_changed: Vec<String>,
    /// The other optional attributes that never went from a value to none.
    pub never_unset: Vec<String>,
    /// The attributes whose large values took too much time or memory, and were not tried again.
    pub costly: Vec<String>,
    /// The operations that the resource never allowed. One that lives only in state has no drift, and cannot vanish.
    pub not_exercised: Vec<Action>,
    /// The provider's own warnings and errors.
    pub messages: Vec<Message>,
    /// Why it could not be fuzzed, and what to supply.
    pub problem: Option<String>,
}

/// The counts behind a [`Coverage`], as one lane keeps them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tally {
    pub cases: usize,
    pub created: usize,
    pub costly: BTreeSet<FieldId>,
    pub problem: Option<String>,
    pub messages: MessageLog,
    accepted: usize,
    applied: usize,
    refused: usize,
    set: BTreeSet<FieldId>,
    changed: BTreeSet<FieldId>,
    unset: BTreeSet<FieldId>,
    exercised: BTreeSet<Action>,
}

impl Tally {
    pub fn count(&mut self, trial: &Trial, outline: &Outline) {
        self.cases += 1;
        self.accepted += usize::from(!trial.gave_up);
        self.created += usize::from(!trial.applied.is_empty());
        self.applied += trial.applied.len();
        self.refused += trial.refusals.len();
        self.exercised.extend(&trial.exercised);
        for (previous, config) in &trial.applied {
            self.set.extend(config.parts(outline).iter().map(|part| part.field));
            for part in previous.iter().flat_map(|previous| previous.parts(outline)) {
                match config.at(&part.place) {
                    None => self.unset.insert(part.field),
                    Some(now) => now.known() != part.input && self.changed.insert(part.field),
                };
            }
        }
    }

    pub fn plus(self, other: &Self) -> Self {
        Self {
            cases: self.cases + other.cases,
            created: self.created + other.created,
            costly: &self.costly | &other.costly,
            problem: self.problem.or(other.problem.clone()),
            messages: self.messages.plus(&other.messages),
            accepted: self.accepted + other.accepted,
            applied: self.applied + other.applied,
            refused: self.refused + other.refused,
            set: &self.set | &other.set,
            changed: &self.changed | &other.changed,
            unset: &self.unset | &other.unset,
            exercised: &self.exercised | &other.exercised,
        }
    }
}

impl Coverage {
    pub(crate) fn new(resource: String, tally: &Tally, knowledge: Option<&Knowledge>) -> Self {
        let paths = |is_listed: &dyn Fn(&Outline, FieldId) -> bool| {
            let Some(outline) = knowledge.map(|knowledge| &*knowledge.outline) else { return Vec::new() };
            let attributes = outline.ids().skip(1).filter(|&id| outline[id].configurable && !outline[id].is_element);
            attributes.filter(|&id| is_listed(outline, id)).map(|id| outline[id].path.clone()).collect()
        };
        let mut possible = vec![Action::Update, Action::Replace, Action::Import, Action::Drift, Action::Vanish];
        if let Some(abilities) = knowledge.map(|knowledge| &knowledge.abilities) {
            possible.extend(abilities.has_identity.then_some(Action::ImportByIdentity));
            possible.extend(abilities.has_list.then_some(Action::List));
            possible.extend(abilities.has_old_provider.then_some(Action::Upgrade));
        }
        let unreached = (tally.cases == 0).then(|| "the run ended before its turn".to_owned());
        Self {
            resource,
            cases: tally.cases,
            accepted: tally.accepted,
            created: tally.created,
            applied: tally.applied,
            refused: tally.refused,
            never_set: paths(&|_, id| !tally.set.contains(&id)),
            never_changed: paths(&|_, id| tally.set.contains(&id) && !tally.changed.contains(&id)),
            never_unset: paths(&|outline, id| {
                tally.set.contains(&id) && !outline[id].required && !tally.unset.contains(&id)
            }),
            costly: paths(&|outline, id| tally.costly.iter().any(|&costly| outline.named(costly) == id)),
            not_exercised: possible.into_iter().filter(|action| !tally.exercised.contains(action)).collect(),
            messages: tally.messages.all(),
            problem: tally.problem.clone().or(unreached).filter(|_| tally.created == 0),
        }
    }
}
