//! What a run exercised, and what it did not.

use planproof_gocover::{Blocks, Code, Gap};
use std::collections::{BTreeMap, BTreeSet};

use planproof::Action as Planning;
use serde::Serialize;

use super::Message;
use super::messages::MessageLog;
use crate::case::{FieldId, Input, Outline};
use crate::knowledge::Knowledge;
use crate::trace::{Action, Lookup, Moment, Trace};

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
    /// What was done with each attribute that can be configured.
    pub attributes: Vec<Usage>,
    /// The attributes that were found to take a parent, each with the output that it takes: `type.attribute`.
    pub links: BTreeMap<String, String>,
    /// The attributes whose large values took too much time or memory, and were not tried again.
    pub costly: Vec<String>,
    /// The operations that the resource never allowed. One that lives only in state has no drift, and cannot vanish.
    pub not_exercised: Vec<Action>,
    /// The provider's own warnings and errors.
    pub messages: Vec<Message>,
    /// How much of its own code was reached, if the provider was built with coverage.
    pub code: Option<CodeReached>,
    /// Why it could not be fuzzed, and what to supply.
    pub problem: Option<String>,
}

/// How much of the code that only one resource type uses was reached.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CodeReached {
    /// How many statements it has.
    pub statements: u32,
    /// How many of them ran.
    pub reached: u32,
    /// The largest parts that did not.
    pub gaps: Vec<Gap>,
}

impl CodeReached {
    pub(crate) fn of(resource: &str, code: &Code, reached: &Blocks) -> Option<Self> {
        let own = code.own_blocks(resource)?;
        let gaps = code.gaps(&own, reached).into_iter().take(5).collect();
        Some(Self { statements: code.statements(&own), reached: code.statements(&own.within(reached)), gaps })
    }
}

/// What a run did with one attribute.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Usage {
    /// As `name` or `block.name`.
    pub attribute: String,
    /// It was in a configuration that was applied.
    pub set: bool,
    /// It went from one value to another.
    pub changed: bool,
    /// It went from a value to none. A required attribute has no answer.
    pub unset: Option<bool>,
    /// An object that had it was imported.
    pub imported: bool,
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
    imported: BTreeSet<FieldId>,
    exercised: BTreeSet<Action>,
}

impl Tally {
    /// Counts a case, which may have taken several traces.
    pub fn count_case(&mut self, is_accepted: bool, has_created: bool) {
        self.cases += 1;
        self.accepted += usize::from(is_accepted);
        self.created += usize::from(has_created);
    }

    pub fn add(&mut self, trace: &Trace, outline: &Outline) {
        for now in trace.moments().filter(|it| !it.object.is_parent()) {
            self.exercised.extend(exercised(now));
            let Some(config) = now.config(&now.object).filter(|_| !now.is_clean_up) else { continue };
            let fields = || config.parts(outline).into_iter().map(|part| part.field);
            if now.action == Action::Import && !now.has_failed() {
                self.imported.extend(fields());
            }
            let is_choice = now.action.configures() && now.action != Action::CreateAfresh;
            self.refused += usize::from(is_choice && now.failed_for_good() && !crate::knowledge::is_fault(&now));
            if is_choice && now.was_applied() {
                self.applied += 1;
                self.set.extend(fields());
                now.previous_config(&now.object).iter().for_each(|previous| self.add_change(previous, config, outline));
            }
        }
    }

    fn add_change(&mut self, previous: &Input, config: &Input, outline: &Outline) {
        for part in previous.parts(outline) {
            match config.at(&part.place) {
                None => self.unset.insert(part.field),
                Some(now) => now.known() != part.input && self.changed.insert(part.field),
            };
        }
    }

    pub fn has_changed(&self, id: FieldId) -> bool {
        self.changed.contains(&id)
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
            imported: &self.imported | &other.imported,
            exercised: &self.exercised | &other.exercised,
        }
    }
}

/// The operation that a record shows to be possible.
fn exercised(now: Moment) -> Option<Action> {
    let (planning, next) = (now.planning(&now.object), now.check().map(|plan| plan.planning(&now.object)));
    match now.action {
        _ if now.has_failed() => None,
        Action::Vanish => Some(Action::Vanish).filter(|_| next.is_some_and(|it| it != Planning::NoOp)),
        Action::Drift => Some(Action::Drift).filter(|_| next == Some(Planning::Update)),
        Action::ReadData => Some(Action::ReadData).filter(|_| matches!(now.lookup, Lookup::Data(_))),
        action if action.configures() && planning.is_replace() => Some(Action::Replace),
        action => Some(action),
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
            possible.extend(abilities.data_source.as_ref().map(|_| Action::ReadData));
            possible.extend(abilities.has_old_provider.then_some(Action::Upgrade));
        }
        let unreached = (tally.cases == 0).then(|| "the run ended before its turn".to_owned());
        let fields = || {
            knowledge.iter().flat_map(|it| it.outline.ids().skip(1).map(|id| (id, &it.outline[id], &it.domains[id])))
        };
        let usage = |(id, field, _): (FieldId, &crate::case::Field, _)| Usage {
            attribute: field.path.clone(),
            set: tally.set.contains(&id),
            changed: tally.changed.contains(&id),
            unset: (!field.required).then(|| tally.unset.contains(&id)),
            imported: tally.imported.contains(&id),
        };
        let links =
            fields().filter_map(|(_, field, domain)| Some((field.path.clone(), domain.link.as_ref()?.as_reference()?)));
        Self {
            attributes: fields().filter(|(_, field, _)| field.configurable && !field.is_element).map(usage).collect(),
            links: links.map(|(path, it)| (path, format!("{}.{}", it.object.type_name, it.attribute))).collect(),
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
            code: None,
            problem: tally.problem.clone().or(unreached).filter(|_| tally.created == 0),
        }
    }
}
