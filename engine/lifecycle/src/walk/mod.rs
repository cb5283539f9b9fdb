//! One pass over a graph of tasks, and what each kind of task does in each phase.

mod actions;
mod blocks;
mod ephemeral;
mod expansion;
mod imports;
mod named;
mod provider;
mod validation;

use std::pin::pin;

use futures_util::future;
use planproof_model::address::{AbsInstance, Mode};
use planproof_model::{Diagnostic, Value};

use crate::context::{Draft, Walk};
use crate::graph::{Kind, NodeId};
use crate::tasks::{Failed, Outcome, Task, TaskId};
use crate::values::{Phase, Site};

const HALTED: &str = "execution halted";

/// One instance's share of a block's task.
pub(crate) enum Part {
    Declared {
        address: AbsInstance,
        site: Site,
        /// The id or identity to import it by.
        import: Option<Value>,
        /// A data source depends on changes that are yet to be made.
        must_wait: bool,
    },
    /// A stored instance that the block no longer declares.
    Orphan(AbsInstance),
}

impl Walk<'_> {
    pub async fn run(self) -> Draft {
        match self.phase() {
            Phase::Plan | Phase::Import => self.index_stored_instances(),
            Phase::Apply => self.index_anticipated(),
            _ => {}
        }
        {
            let work =
                pin!(self.tasks.run(self.engine.seed, self.engine.parallelism, |task, part| self.perform(task, part)));
            if self.graph.blocks().any(|(_, block)| block.mode() == Mode::Ephemeral) {
                future::select(Box::pin(self.keep_leases_alive()), work).await;
            } else {
                work.await;
            }
        }
        if self.engine.close_after_failure {
            Box::pin(self.close_all()).await;
        }
        self.store.connections.end_phase(self.engine).await;
        self.report.borrow_mut().checks = self.checks.into_inner().into_values().collect();
        self.draft.into_inner()
    }

    /// The larger futures are boxed so that the many small tasks do not pay for their size.
    async fn perform(&self, task: TaskId, part: Option<Part>) -> Outcome<Vec<Part>> {
        self.heed_interrupt()?;
        if let Some(part) = part {
            return Box::pin(self.instance(task, part)).await.map(|()| Vec::new());
        }
        self.inherit_deferral(task);
        match self.tasks.get(task) {
            Task::Join | Task::Barrier => {}
            Task::Node(node) => return self.node(*node).await,
            Task::Provider(address) => Box::pin(self.provider(task, address, None)).await?,
            Task::Retire(stored) => Box::pin(self.retire(task, stored)).await?,
            Task::Close(node) => Box::pin(self.close(*node)).await?,
            Task::PlanInvocation(node, address) => Box::pin(self.plan_invocations(*node, address)).await?,
            Task::Make(change) => Box::pin(self.make(task, *change)).await?,
            Task::Remove(change, deposed) => Box::pin(self.remove(*change, deposed.as_ref())).await?,
            Task::Invoke(invocations) => Box::pin(self.invoke_all(invocations)).await?,
        }
        Ok(Vec::new())
    }

    async fn node(&self, id: NodeId) -> Outcome<Vec<Part>> {
        let node = &self.graph.nodes[id];
        if matches!(node.kind, Kind::Provider(_)) && !self.tasks.is_needed(self.graph, id) {
            return Ok(Vec::new());
        }
        let is_sound = if node.problems.is_empty() { Ok(()) } else { self.say(node.problems.clone()) };
        if let (Kind::Block(block), Phase::Validate) = (&node.kind, self.phase()) {
            return Box::pin(self.validate_block(id, block, is_sound)).await.map(|()| Vec::new());
        }
        is_sound?;
        match &node.kind {
            Kind::Variable(input) => Box::pin(self.variable(id, input)).await?,
            Kind::Validation(variable) => Box::pin(self.validate_variable(*variable)).await?,
            Kind::Local(_, local) => Box::pin(self.local(id, local)).await?,
            Kind::Output(name, output) => Box::pin(self.output(id, name, output)).await?,
            Kind::Call(child, call) => Box::pin(self.call(id, *child, call)).await?,
            Kind::CallDone(_) => {}
            Kind::Provider(provider) => Box::pin(self.provider(id, &provider.address, provider.block.as_ref())).await?,
            Kind::Block(block) => return Box::pin(self.block(id, block)).await,
            Kind::Trigger(trigger) => Box::pin(self.plan_trigger(id, trigger)).await?,
            Kind::Check(name, check) => Box::pin(self.check_block(id, name, check)).await?,
        }
        Ok(Vec::new())
    }

    fn inherit_deferral(&self, task: TaskId) {
        let mut draft = self.draft.borrow_mut();
        let is_deferred = |other: TaskId| draft.deferring.contains(&other) || draft.held_back.contains(&other);
        if !draft.deferring.is_empty() && self.tasks.prerequisites(task).any(is_deferred) {
            draft.held_back.insert(task);
        }
    }

    fn heed_interrupt(&self) -> Outcome {
        if !self.engine.is_interrupted.as_ref().is_some_and(|is_interrupted| is_interrupted()) {
            return Ok(());
        }
        let is_said = self.report.borrow().diagnostics.iter().any(|it| it.summary == HALTED);
        Err(if is_said { Failed } else { self.fail(Diagnostic::error(HALTED, "")) })
    }
}
