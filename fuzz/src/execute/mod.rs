//! A case gives a trace. Nothing here judges or learns: a case ends only when its objects are no longer at rest.

mod blocks;
mod changes;
mod clean_up;
mod commands;
mod journal;
mod lookups;
mod memo;
mod outside;
mod passing_on;
mod recovery;
mod remains;
mod session;
mod sweep;
mod tap;

use std::collections::BTreeMap;

use blocks::Block;
pub(crate) use remains::Remains;
pub(crate) use session::{Release, Session};
pub use sweep::{Swept, sweep};

use crate::Error;
use crate::case::{Address, Case, Operation, Outlines, Step};
use crate::knowledge::{self, Knowledge};
use crate::settings::Subject;
use crate::trace::{Objects, Record, Trace};

/// How many more times a command is tried after an error that may pass.
const RETRIES: usize = 2;

/// Which errors a configuration is tried again after.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Patience {
    Never,
    /// It is a guess, and so likely to be refused.
    IfTransient,
    Always,
}

impl Patience {
    fn is_worth_it(self, failed: &Record) -> bool {
        match self {
            Self::Never => false,
            Self::IfTransient => knowledge::sounds_transient(failed),
            Self::Always => knowledge::may_pass(failed),
        }
    }
}

/// What came of a step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Outcome {
    /// It was taken, or there was nothing to take it on.
    Done,
    /// The provider refused it, and another configuration may be tried.
    Refused,
    /// Its plan gave the object a name that is not the run's own.
    Withheld,
    /// The objects are not at rest, so no further step would show anything.
    Ended,
}

/// Where a case runs.
#[derive(Clone, Copy)]
pub(crate) struct Stage<'a> {
    pub subject: &'a Subject,
    pub outlines: &'a Outlines,
    /// The trace is to have explanations, which take time to write.
    pub explains: bool,
    /// A slow refusal is not tried again, since the provider's own client has probably done that.
    pub is_hurried: bool,
}

/// A case under way.
pub(crate) struct Execution<'a> {
    session: &'a mut Session,
    stage: Stage<'a>,
    trace: Trace,
    /// The resource blocks that the configuration has now.
    blocks: BTreeMap<Address, Block>,
    /// Every address that it has had, as Terraform spells it.
    known: BTreeMap<String, Address>,
    /// Those of the objects in the harness's state that are the case's.
    objects: Objects,
    declarations: usize,
    /// Where the journal stood when the case began.
    journal_mark: usize,
    is_clean_up: bool,
}

impl<'a> Execution<'a> {
    /// Begins a case, of which it takes only the parents. `names` makes the objects' names unique.
    pub fn start(session: &'a mut Session, stage: Stage<'a>, case: &Case, names: &str) -> Result<Self, Error> {
        let starts_old = case.steps.iter().any(|step| step.operation == Operation::Upgrade);
        session.switch_to(if starts_old { Release::Old } else { Release::New });
        session.take_reached()?;
        let case = Case { resource: case.resource.clone(), parents: case.parents.clone(), steps: Vec::new() };
        Ok(Self {
            trace: Trace {
                case,
                names: names.to_owned(),
                inventory: session.inventory()?,
                records: Vec::new(),
                reached: Default::default(),
            },
            journal_mark: session.journal.mark(),
            session,
            stage,
            blocks: BTreeMap::new(),
            known: BTreeMap::new(),
            objects: Objects::default(),
            declarations: 0,
            is_clean_up: false,
        })
    }

    pub fn trace(&self) -> &Trace {
        &self.trace
    }

    pub fn take(&mut self, mut step: Step, knowledge: &Knowledge, patience: Patience) -> Result<Outcome, Error> {
        let object = self.trace.case.address(&step.object);
        // Every plan and apply would meet another object's unfinished change too.
        if self.blocks.iter().any(|(other, block)| *other != object && !other.is_parent() && !block.is_settled) {
            return Ok(Outcome::Ended);
        }
        // Whatever is applied comes through here, be it an edge value, a repair, a shrunk case or a saved one.
        if let Some(config) = step.config_mut() {
            *config = knowledge.with_own_names(config);
            knowledge.add_parents(&mut self.trace.case, config);
        }
        self.session.journal.set_id_template(
            &object.type_name,
            knowledge.behaviour.id_template.as_ref().filter(|_| !object.is_parent()),
        );
        self.trace.case.steps.push(step.clone());
        let settled = self.blocks.get(&object).filter(|block| block.is_settled).map(|it| it.config.wholly_known());
        match (&step.operation, settled) {
            (Operation::Upgrade, _) => self.upgrade(&object),
            (Operation::Parents(config), _) => {
                match (self.create_parents(&config.parents())?, config.parents().first()) {
                    (Outcome::Done, Some(first)) => self.check(first),
                    (outcome, _) => Ok(outcome),
                }
            }
            (Operation::Siblings(siblings), _) => self.siblings(siblings),
            (Operation::Apply(config), _) if !object.is_parent() => self.configure(&step, config, knowledge, patience),
            (Operation::Destroy, _) if self.blocks.contains_key(&object) => self.destroy_step(&object, step.fault),
            (_, None) => Ok(Outcome::Done),
            (Operation::Vanish, _) => self.vanish(&object, knowledge),
            (Operation::Apply(config), _) => self.change_parent(&object, config, false),
            (Operation::Replace, Some(config)) if object.is_parent() => self.change_parent(&object, &config, true),
            (Operation::Replace, Some(config)) => self.replace(&step, &config, knowledge),
            (Operation::CreateAfresh, Some(config)) => self.create_afresh(&step, &config, knowledge),
            (Operation::Refresh, _) => self.refresh(&object, step.fault),
            (Operation::Drift(config), Some(usual)) => self.drift(&step, config, &usual, knowledge, patience),
            (Operation::Tamper(hook), Some(config)) => self.tamper(&step, hook, &config, knowledge),
            (Operation::Import, _) => self.import(&object, self.stage.subject.import_id.as_deref().unwrap_or("{id}")),
            (Operation::ImportBy(template), _) => self.import(&object, template),
            (Operation::ImportByIdentity, _) => self.import_by_identity(&object),
            (Operation::List, _) => self.list(&object),
            (Operation::ReadData(arguments), _) => self.read_data(&object, arguments),
            (Operation::Move, _) => self.plan_move(&object),
            (Operation::Backdate, _) => self.backdate(&object),
            (Operation::Destroy, _) => Ok(Outcome::Done),
        }
    }

    fn last(&self) -> &Record {
        self.trace.records.last().expect("a command has just been recorded")
    }
}
