//! Asks the harness for one thing, and records all that comes of it.

use planproof::{Action as Planning, Failure, Plan, Renderer, State};
use planproof_model::Diagnostic;

use super::session::configuration;
use super::{Execution, Outcome, RETRIES, Release};
use crate::Error;
use crate::case::{Address, Fault};
use crate::knowledge;
use crate::knowledge::text::SECRET_MARK;
use crate::trace::{Action, Change, Lookup, Objects, Planned, Record, Said, Stored, Whose};
use crate::trace::{Call, Told};

/// A plan and an apply, of the configuration as it stands.
pub(super) struct Apply<'a> {
    pub action: Action,
    pub object: &'a Address,
    pub attempt: usize,
    pub fault: Option<Fault>,
    /// Sets the options of the plan.
    pub options: &'a dyn Fn(planproof::Step) -> planproof::Step,
    /// Whether the plan is safe to apply.
    pub is_safe: &'a dyn Fn(&Planned) -> bool,
}

impl<'a> Apply<'a> {
    pub fn of(action: Action, object: &'a Address, attempt: usize) -> Self {
        Self { action, object, attempt, fault: None, options: &|step| step, is_safe: &|_| true }
    }
}

impl Execution<'_> {
    /// A record of the configuration and the state as they stand.
    pub(super) fn open(&self, action: Action, object: &Address, attempt: usize) -> Record {
        Record {
            step: self.trace.case.steps.len().saturating_sub(1),
            action,
            object: object.clone(),
            argument: None,
            fault: None,
            attempt,
            is_clean_up: self.is_clean_up,
            is_old_release: self.session.release() == Release::Old,
            hcl: self.hcl().into(),
            declared: self.declared(),
            before: self.objects.clone(),
            plan: None,
            after: self.objects.clone(),
            said: Vec::new(),
            tolerated: Vec::new(),
            lookup: Lookup::Nothing,
            traffic: Vec::new(),
            logged: Vec::new(),
            inventory: None,
            broken_invariants: Vec::new(),
        }
    }

    pub(super) fn close(&mut self, mut record: Record) {
        if let Some((traffic, log)) = self.session.tap.as_ref().map(|tap| tap.take()) {
            let subject = self.stage.subject;
            let told = log.into_iter().map(|line| Told { has_credential: subject.has_credential(&line), line });
            let told = told.filter(|it| it.has_credential || it.line.contains(SECRET_MARK));
            record.logged = told.map(|it| Told { line: subject.redact(&it.line), ..it }).collect();
            record.traffic = traffic;
        }
        if record.errors().any(Said::is_death) {
            self.session.restart();
        }
        self.trace.records.push(record);
    }

    pub(super) fn state(&mut self) -> State {
        self.session.harness().state()
    }

    pub(super) fn set_state(&mut self, state: State) {
        self.objects = self.objects_in(&state);
        self.session.harness().set_state(state);
    }

    /// Takes in the state that the harness has come to.
    pub(super) fn read_state(&mut self) -> Objects {
        let state = self.state();
        self.objects = self.objects_in(&state);
        self.objects.clone()
    }

    fn objects_in(&self, state: &State) -> Objects {
        let stored = state.instances().filter_map(|(address, instance)| {
            let (address, object) = (self.known.get(&address.to_string())?, instance.current.as_ref()?);
            let identity = Some(object.shown_identity()).filter(|identity| !identity.is_null());
            Some((
                address.clone(),
                Stored { value: object.shown(), identity, private: object.private.clone(), is_tainted: object.tainted },
            ))
        });
        Objects::new(stored.collect())
    }

    pub(super) fn note_messages(&self, record: &mut Record, outcome: &planproof::Outcome) {
        record.said.extend(self.said(outcome.diagnostics().iter(), outcome));
        record.tolerated.extend(self.said(outcome.tolerated().iter(), outcome));
    }

    fn said<'d>(&self, all: impl Iterator<Item = &'d Diagnostic>, outcome: &planproof::Outcome) -> Vec<Said> {
        let renderer = self.stage.explains.then(|| Renderer::plain().hiding(outcome));
        let said = |diagnostic: &Diagnostic| {
            let whose = match diagnostic.address.as_deref().map(|it| it.split([' ', '[']).next().unwrap_or(it)) {
                None => Whose::Unsaid,
                Some(address) => {
                    let own = self.known.get(address.strip_prefix("data.").unwrap_or(address));
                    own.cloned().map_or(Whose::Surroundings, Whose::Object)
                }
            };
            let rendered = renderer.as_ref().map(|it| it.render(&knowledge::abridged(diagnostic))).unwrap_or_default();
            let has_credential =
                [&diagnostic.summary, &diagnostic.detail].iter().any(|it| self.stage.subject.has_credential(it));
            Said { diagnostic: diagnostic.clone(), whose, rendered, has_credential }
        };
        all.map(said).collect()
    }

    pub(super) fn plan_into(
        &mut self,
        record: &mut Record,
        options: &dyn Fn(planproof::Step) -> planproof::Step,
    ) -> Result<Plan, Failure> {
        let step = options(configuration(&record.hcl, self.stage.subject));
        let result = self.session.step(|harness| harness.try_plan(step));
        self.note_messages(record, result.as_ref().map_or_else(|failure| &**failure, Plan::outcome));
        let plan = result?;
        let changes =
            plan.changes().iter().filter(|change| change.action != Planning::NoOp && change.deposed.is_none());
        let changes = changes.filter_map(|it| {
            let (before, after, replace_paths) = (it.before.clone(), it.after.clone(), it.replace_paths.clone());
            Some((
                self.known.get(&it.address.to_string())?.clone(),
                Change { action: it.action, before, after, replace_paths },
            ))
        });
        let reasons = if self.stage.explains { plan.explain() } else { Default::default() };

        record.plan = Some(Planned {
            refreshed: self.objects_in(plan.prior_state()),
            changes: changes.collect(),
            is_withheld: false,
            reasons: self.said(reasons.iter(), plan.outcome()),
            text: if self.stage.explains { plan.to_string() } else { String::new() },
        });
        Ok(plan)
    }

    pub(super) fn apply(
        &mut self,
        Apply { action, object, attempt, fault, options, is_safe }: Apply,
    ) -> Result<(), Error> {
        let mut record = Record { fault, ..self.open(action, object, attempt) };
        // A refresh does its work in the plan.
        let (plan_fault, apply_fault) = if action == Action::Refresh { (fault, None) } else { (None, fault) };
        let plan = self.with_fault(plan_fault, object, Call::Read, |run| run.plan_into(&mut record, options))?;
        if let (Ok(plan), Some(planned)) = (plan, &mut record.plan) {
            planned.is_withheld = !is_safe(planned);
            if !planned.is_withheld {
                self.session.tap.iter().for_each(|tap| tap.begin_apply());
                let result =
                    self.with_fault(apply_fault, object, Call::Create, |run| run.session.step(|_| plan.try_apply()))?;
                self.note_messages(&mut record, result.as_ref().unwrap_or_else(|failure| failure));
                record.after = self.read_state();
                record.inventory = self.session.inventory()?;
            }
        }
        if record.was_applied() && action.configures() && !object.is_parent() {
            let value = record.stored(object).unmarked_deep();
            for (name, check) in &self.session.hooks.invariants {
                record
                    .broken_invariants
                    .extend(check(self.session.scratch(), &value)?.err().map(|why| (name.clone(), why)));
            }
        }
        self.close(record);
        self.session.journal.check()
    }

    /// Does something while a fault is waiting to happen.
    fn with_fault<T>(
        &mut self,
        fault: Option<Fault>,
        object: &Address,
        first: Call,
        work: impl FnOnce(&mut Self) -> T,
    ) -> Result<T, Error> {
        let Some(fault) = fault else { return Ok(work(self)) };
        self.session.hooks.arm(self.session.scratch(), fault, true)?;
        let (tap, injection) = (self.session.tap.clone(), fault.injection());
        tap.iter().for_each(|tap| tap.inject(injection.map(|it| (it, object.type_name.clone(), first))));
        let result = work(self);
        tap.iter().for_each(|tap| tap.inject(None));
        self.session.hooks.arm(self.session.scratch(), fault, false)?;
        Ok(result)
    }

    /// Gives a command, and again while it fails in a way that may pass.
    pub(super) fn persist(
        &mut self,
        mut command: impl FnMut(&mut Self, usize) -> Result<(), Error>,
    ) -> Result<(), Error> {
        for attempt in 0..=RETRIES {
            command(self, attempt)?;
            if !knowledge::may_pass(self.last()) {
                break;
            }
        }
        Ok(())
    }

    /// Plans the configuration as it stands.
    pub(super) fn plan(&mut self, action: Action, object: &Address) -> Result<(), Error> {
        self.persist(|run, attempt| {
            let mut record = run.open(action, object, attempt);
            _ = run.plan_into(&mut record, &|step| step);
            run.close(record);
            Ok(())
        })
    }

    /// Plans, to see whether all objects have come to rest.
    pub(super) fn check(&mut self, object: &Address) -> Result<Outcome, Error> {
        if self.do_objects_coincide() {
            self.unsettle();
            return Ok(Outcome::Ended);
        }
        self.plan(Action::Plan, object)?;
        Ok(self.settle())
    }

    /// Goes by the plan that was just made.
    pub(super) fn settle(&mut self) -> Outcome {
        let is_at_rest = self.last().plan.as_ref().is_some_and(|plan| plan.changes.is_empty());
        self.blocks.values_mut().for_each(|block| block.is_settled = is_at_rest);
        if is_at_rest { Outcome::Done } else { Outcome::Ended }
    }

    /// No object is known to be at rest any more.
    pub(super) fn unsettle(&mut self) {
        self.blocks.values_mut().for_each(|block| block.is_settled = false);
    }

    /// Some resources are one to an account or to a parent, so that two blocks manage one object.
    fn do_objects_coincide(&self) -> bool {
        let mut own = self.blocks.iter().filter(|(address, _)| !address.is_parent());
        let (Some(first), Some(second)) = (own.next(), own.next()) else { return false };
        let [one, other] = [first, second].map(|(address, _)| self.objects.get(address)?.value.get("id").cloned());
        let differ = [first, second].iter().all(|(_, it)| it.config.any(&crate::case::Input::is_unique))
            || first.1.config.parents() != second.1.config.parents();
        one == other && (one.is_some() || !differ)
    }
}
