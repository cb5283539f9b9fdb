//! Runs one history, and checks the properties along it.

mod apply;
mod converge;
mod destroy;
mod errors;
mod excuses;
mod fresh;
mod import;
mod likeness;
mod memo;
mod observation;
mod outside;
mod refusal;
mod replacement;
mod retry;
mod secrets;
mod session;
mod upgrade;

use std::collections::HashSet;

pub(crate) use destroy::{Remains, prepare, vacate};
pub(crate) use errors::gist;
pub(crate) use observation::{Evidence, Observation, Symptom};
use planproof::{Failure, Outcome, Plan};
use planproof_model::Value;
pub(crate) use session::{Release, Session};

use crate::generate::{Complaint, Dice, Knowledge};
use crate::hcl::{Declaration, Naming};
use crate::history::{Fault, History, OBJECTS, Operation, Step};
use crate::input::Input;
use crate::outline::{FieldId, ROOT};
use crate::report::{self, Action};
use crate::settings::Inventory;
use crate::subject::Subject;
use crate::{Error, Property};

/// What earlier cases have shown about how a resource behaves.
#[derive(Debug, Default)]
pub(crate) struct Habits {
    /// Its objects exist somewhere besides the state.
    pub is_remote: bool,
    /// An import of it has succeeded.
    pub is_importable: bool,
    /// A create has failed and then succeeded, so its API fails now and then of its own accord.
    pub is_flaky: bool,
    /// The fields whose values differ from run to run, or from read to read.
    pub volatile: HashSet<FieldId>,
    /// The top-level fields that have forced a replacement.
    pub replacing: HashSet<FieldId>,
}

/// Why a history is run.
#[derive(Clone, Copy)]
pub(crate) enum Purpose<'a> {
    /// To see what happens, repairing what is refused up to this many times.
    Explore { repairs: usize },
    /// To see whether a symptom shows, as the history stands.
    Reproduce(&'a Symptom),
    /// The same, with an explanation of it.
    Record(&'a Symptom),
}

/// What came of running a history.
#[derive(Default)]
pub(crate) struct Trial {
    /// The steps that were taken, with their repairs.
    pub history: History,
    pub observations: Vec<Observation>,

    /// Each configuration that was applied, after the one that it was applied over.
    pub applied: Vec<(Option<Input>, Input)>,
    /// The provider's objections, for each configuration that it refused.
    pub refusals: Vec<Vec<Complaint>>,
    /// A step was given up, since no repair of it was accepted.
    pub gave_up: bool,
    /// The operations that could be carried out.
    pub exercised: Vec<Action>,
    /// The fields whose large values took more time or memory than a call is allowed.
    pub exhausting: Vec<FieldId>,
    pub remains: Vec<Remains>,
}

/// Why a history ends early.
pub(crate) enum Stop {
    /// Nothing more can be learned from it.
    Done,
    /// The whole run cannot go on.
    Broken(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Broken(error)
    }
}

type Flow<T = ()> = Result<T, Stop>;

/// One object of a history.
#[derive(Clone, Default)]
struct Object {
    naming: Naming,
    /// Its configuration, if it is declared.
    config: Option<Input>,
    hcl: String,
    /// It exists, and its plan was last seen empty.
    is_settled: bool,
    /// The creates that have failed since it last existed, each with its errors in a form that can be compared.
    failed_creates: Vec<(Failure, String)>,
    /// What it has been through since it was created.
    life: Life,
}

#[derive(Clone, Default)]
struct Life {
    /// What was planned for it, and what it was, when it was created.
    first_plan: Value,
    first_state: Value,
    /// Its id in the author's inventory.
    inventory_id: Option<String>,
    /// Every configuration that was applied to it.
    configs: Vec<Input>,
    /// It was created before its predecessor was destroyed, and an API that goes by names may hold them for one.
    may_be_predecessor: bool,
    had_fault: bool,
    was_upgraded: bool,
}

pub(crate) struct Case<'a> {
    pub session: &'a mut Session,
    pub subject: &'a Subject,
    pub knowledge: &'a mut Knowledge,
    pub habits: &'a mut Habits,
    pub dice: &'a mut Dice,
    pub purpose: Purpose<'a>,
    /// The letters that make each object's names unique.
    pub letters: &'a [String; OBJECTS.len()],
    /// Whether the run has been asked to stop.
    pub must_stop: &'a dyn Fn() -> bool,
}

/// A case under way.
struct Run<'a> {
    case: Case<'a>,
    objects: [Object; OBJECTS.len()],
    /// The object that the current step is about.
    current: usize,
    /// What existed before the case began.
    inventory: Option<Inventory>,
    declarations: usize,
    /// What somebody would have to do to get here.
    transcript: Vec<report::Step>,
    trial: Trial,
}

impl Case<'_> {
    pub fn run(self, history: &[Step]) -> Result<Trial, Error> {
        let naming = |letters: &String| Naming { letters: letters.clone(), prefix: self.subject.prefix.clone() };
        let objects = self.letters.each_ref().map(|letters| Object { naming: naming(letters), ..Object::default() });
        let starts_old = history.iter().any(|step| step.operation == Operation::Upgrade);
        self.session.switch_to(if starts_old { Release::Old } else { Release::New });
        let inventory = self.session.inventory()?;
        let mut run = Run {
            case: self,
            objects,
            current: 0,
            inventory,
            declarations: 0,
            transcript: Vec::new(),
            trial: Trial::default(),
        };

        let steps = history.iter().try_for_each(|step| run.take(step)).and_then(|()| run.compare_last_with_fresh());
        let clean_up = run.clean_up();
        match (steps, clean_up) {
            (Err(Stop::Broken(error)), _) | (_, Err(Stop::Broken(error))) => Err(error),
            _ => Ok(run.trial),
        }
    }
}

impl Run<'_> {
    fn take(&mut self, step: &Step) -> Flow {
        if (self.case.must_stop)() || self.has_reached_goal() {
            return Err(Stop::Done);
        }
        self.current = step.object.min(OBJECTS.len() - 1);
        // Every plan and apply would meet another object's unfinished change too.
        let is_unfinished =
            |(at, object): (usize, &Object)| at != self.current && object.config.is_some() && !object.is_settled;
        if self.objects.iter().enumerate().any(is_unfinished) {
            return Err(Stop::Done);
        }
        self.trial.history.push(step.clone());
        let is_on = |property| !self.case.subject.is_exempt(property, None);
        match &step.operation {
            Operation::Apply(config) => self.apply(step, config.clone()).map(drop),
            Operation::Upgrade => self.upgrade(),
            Operation::Destroy if self.object().config.is_some() => self.destroy_step(step.fault),
            _ if !self.object().is_settled => Ok(()),
            Operation::Replace => self.replace(step),
            Operation::Refresh => self.refresh(step.fault),
            Operation::Import if is_on(Property::ImportRoundTrip) => self.import_by_id(),
            Operation::ImportByIdentity if is_on(Property::ImportRoundTrip) => self.import_by_identity(),
            Operation::List if is_on(Property::Listed) => self.list(),
            Operation::Vanish if is_on(Property::VanishedRecreated) => self.vanish(),
            Operation::Drift(config) if is_on(Property::DriftNoticed) => self.drift(step, config),
            Operation::Tamper(hook) if is_on(Property::DriftNoticed) => self.tamper(hook),
            Operation::Backdate if is_on(Property::Upgrade) => self.backdate(),
            _ => Ok(()),
        }
    }

    fn goal(&self) -> Option<&Symptom> {
        match self.case.purpose {
            Purpose::Explore { .. } => None,
            Purpose::Reproduce(goal) | Purpose::Record(goal) => Some(goal),
        }
    }

    fn has_reached_goal(&self) -> bool {
        self.goal().is_some_and(|goal| self.trial.observations.iter().any(|seen| seen.symptom == *goal))
    }

    fn object(&self) -> &Object {
        &self.objects[self.current]
    }

    fn object_mut(&mut self) -> &mut Object {
        &mut self.objects[self.current]
    }

    fn address(&self) -> &str {
        &self.case.subject.addresses[self.current]
    }

    /// The current object as the state has it, or null.
    fn stored(&mut self) -> Value {
        self.case.session.harness().state().get(self.address()).unwrap_or_default()
    }

    /// Whether the current object's configuration sets a field anywhere.
    fn is_configured(&self, id: FieldId) -> bool {
        self.object().config.as_ref().is_some_and(|config| sets(config, id, self.case.subject))
    }

    fn declare(&mut self, config: Input, create_first: bool) {
        self.declarations += 1;
        let declaration = Declaration {
            outline: &self.case.subject.outline,
            name: OBJECTS[self.current],
            config: &config,
            naming: &self.object().naming,
            create_first,
            generation: self.declarations,
        };
        let hcl = declaration.print();
        let object = self.object_mut();
        (object.config, object.hcl) = (Some(config), hcl);
    }

    fn undeclare(&mut self) {
        let naming = self.object().naming.clone();
        *self.object_mut() = Object { naming, ..Object::default() };
    }

    fn hcl(&self) -> String {
        let blocks: Vec<&str> = self.objects.iter().map(|it| it.hcl.as_str()).filter(|hcl| !hcl.is_empty()).collect();
        format!("{}{}", self.case.subject.surroundings, blocks.join("\n"))
    }

    /// The whole configuration as it stands.
    fn configuration(&self) -> planproof::Step {
        with_secrets(planproof::Step::hcl(self.hcl()), self.case.subject)
    }

    fn plan(&mut self) -> Result<Plan, Failure> {
        let configuration = self.configuration();
        self.persisting(|harness| harness.try_plan(configuration.clone()))
    }

    /// Does something while a fault is waiting to happen.
    fn suffering<T>(&mut self, fault: Option<Fault>, work: impl FnOnce(&mut Self) -> T) -> Flow<T> {
        let Some(fault) = fault else { return Ok(work(self)) };
        let arm = |session: &Session, armed| session.hooks.arm(session.scratch(), fault, armed);
        arm(self.case.session, true)?;
        let result = work(self);
        arm(self.case.session, false)?;
        Ok(result)
    }

    /// Adds a step to the transcript.
    fn record(&mut self, action: Action) -> &mut report::Step {
        let step = report::Step::new(action, self.address(), self.hcl());
        self.transcript.push_mut(step)
    }

    fn record_with_fault(&mut self, action: Action, fault: Option<Fault>) {
        self.record(action).fault = fault.map(|fault| fault.to_string());
    }

    /// Adds a check to the transcript for as long as `check` lasts, since one that passes is not worth showing.
    fn checking<T>(&mut self, action: Action, check: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<T> {
        let length = self.transcript.len();
        self.record(action);
        let result = check(self);
        self.transcript.truncate(length);
        result
    }

    /// Notes a broken property. The explanation is written only if somebody will read it.
    fn observe(&mut self, mut observation: Observation, explain: impl FnOnce() -> String) {
        let subject = self.case.subject;
        let outline = &subject.outline;
        observation.attribute = observation.attribute.filter(|&id| id != ROOT).map(|id| outline.named(id));
        if self.case.session.release() == Release::Old
            || subject.is_exempt(observation.symptom.property, observation.attribute)
        {
            return;
        }
        observation.symptom.field = observation.attribute.filter(|&id| outline[id].configurable);
        observation.symptom.is_warning |= self.is_excusable(&observation);
        if matches!(self.case.purpose, Purpose::Record(goal) if *goal == observation.symptom) {
            observation.explanation = explain();
        }
        (observation.steps, observation.transcript) = (self.trial.history.len(), self.transcript.clone());
        self.trial.observations.push(observation);
    }

    /// Notes a broken property, and ends the history.
    fn fail<T>(&mut self, observation: Observation, explain: impl FnOnce() -> String) -> Flow<T> {
        self.observe(observation.fatal(), explain);
        Err(Stop::Done)
    }

    /// The checks that every successful operation gets.
    fn inspect(&mut self, outcome: &Outcome) {
        self.note_tolerated(outcome);
        self.check_messages_for_secrets(outcome.diagnostics(), true);
    }
}

fn sets(config: &Input, id: FieldId, subject: &Subject) -> bool {
    config.parts(&subject.outline).iter().any(|part| part.field == id)
}

fn with_secrets(step: planproof::Step, subject: &Subject) -> planproof::Step {
    subject.secrets.iter().fold(step, |step, (name, secret)| step.var(name, secret))
}
