//! The work of one walk, and the order that it must keep.
//!
//! Where Terraform joins every instance of one resource to every instance of another, both are
//! joined here to one task that does nothing, so that edges grow with the instances and no faster.

mod applying;
mod closing;
mod destroy_order;
mod planning;
mod schedule;
mod targets;

use std::sync::Arc;

pub(crate) use applying::{Applying, Planned};
pub(crate) use planning::{Planning, Stored};
use planproof_model::address::{AbsInstance, ProviderConfig};
use planproof_model::{Diagnostic, Text, sorted};
pub(crate) use schedule::{Failed, Outcome};
pub(crate) use targets::Targets;

use crate::edges::{Direction, Edges};
use crate::graph::{Graph, Kind, NodeId};

pub(crate) type TaskId = usize;

pub(crate) enum Task {
    /// Only holds others in order.
    Join,
    /// As a join, but what comes after it does not count as referring to what comes before.
    Barrier,
    /// Evaluates a node for every instance of its module.
    Node(NodeId),
    /// Configures a provider that has no block, for objects that have none either.
    Provider(Arc<ProviderConfig>),
    /// Plans the end of a stored object.
    Retire(Box<Stored>),
    /// Closes the instances of an ephemeral resource.
    Close(NodeId),
    /// Plans the direct invocation of an action's instance, or of them all.
    PlanInvocation(NodeId, Box<AbsInstance>),
    /// Does the creating, updating or reading half of the change at this position in the plan.
    Make(usize),
    /// Does the deleting or forgetting half of a change, to the current object or a deposed one.
    Remove(usize, Option<Text>),
    /// Runs the actions at these positions in the plan.
    Invoke(Vec<usize>),
}

/// Tasks, with an edge from each to those it waits for. The first ones match the graph's nodes.
pub(crate) struct Tasks {
    all: Vec<Task>,
    edges: Edges,
    /// Which tasks are to run. Whatever they wait for is among them.
    live: Vec<bool>,
}

impl Tasks {
    /// A task for each node, and no edges yet. One that is not wanted does nothing.
    fn unordered(graph: &Graph, wanted: impl Fn(&Kind) -> bool) -> Self {
        let mut all = Vec::with_capacity(graph.nodes.len() + 4);
        for node in &graph.nodes {
            all.push(if wanted(&node.kind) { Task::Node(all.len()) } else { Task::Join });
        }
        Self { edges: Edges::between(all.len()), live: vec![true; all.len()], all }
    }

    fn add(&mut self, task: Task) -> TaskId {
        self.all.push(task);
        self.edges.add_node();
        self.live.push(true);
        self.all.len() - 1
    }

    fn wait(&mut self, later: TaskId, earlier: TaskId) {
        self.edges.add(later, earlier);
    }

    pub(crate) fn len(&self) -> usize {
        self.live.len()
    }

    pub(crate) fn get(&self, task: TaskId) -> &Task {
        &self.all[task]
    }

    fn neighbours(&self, task: TaskId, direction: Direction) -> impl Iterator<Item = TaskId> {
        self.edges.neighbours(task, direction)
    }

    pub(crate) fn prerequisites(&self, task: TaskId) -> impl Iterator<Item = TaskId> {
        self.neighbours(task, Direction::Outgoing)
    }

    /// Marks the given tasks, and all that they wait for (outgoing) or that wait for them (incoming).
    fn reach(&self, from: impl IntoIterator<Item = TaskId>, direction: Direction) -> Vec<bool> {
        let mut reached = vec![false; self.len()];
        self.extend_reach(&mut reached, from, direction);
        reached
    }

    fn extend_reach(&self, reached: &mut [bool], from: impl IntoIterator<Item = TaskId>, direction: Direction) {
        let mut pending: Vec<TaskId> = from.into_iter().collect();
        while let Some(task) = pending.pop() {
            if !std::mem::replace(&mut reached[task], true) {
                pending.extend(self.neighbours(task, direction));
            }
        }
    }

    /// Drops all but the chosen tasks and what they wait for.
    fn keep(&mut self, chosen: impl Fn(&Task) -> bool) {
        let roots = (0..self.len()).filter(|&task| self.live[task] && chosen(self.get(task)));
        self.live = self.reach(roots, Direction::Outgoing);
    }

    /// Marks what must be replaced by creating first: the given tasks and all that they wait for.
    fn spread_create_before_destroy(&self, asks: impl Fn(TaskId) -> bool) -> Vec<bool> {
        self.reach((0..self.len()).filter(|&task| self.live[task] && asks(task)), Direction::Outgoing)
    }

    /// The groups of live tasks that wait for each other.
    fn cycles(&self) -> Vec<Vec<TaskId>> {
        let mut cycles = Vec::new();
        if !self.edges.is_one_way() {
            self.edges
                .components(|group| cycles.extend((group.len() > 1 && self.live[group[0]]).then(|| group.to_vec())));
        }
        cycles
    }

    /// `name` describes tasks that are not nodes.
    fn refuse_cycles(self, graph: &Graph, name: impl Fn(&Task) -> Option<String>) -> Result<Self, Diagnostic> {
        let Some(cycle) = self.cycles().pop() else { return Ok(self) };
        let describe = |&task: &TaskId| match self.get(task) {
            Task::Node(node) => Some(graph.name(*node)),
            other => name(other),
        };
        let mut names: Vec<String> = cycle.iter().filter_map(describe).collect();
        sorted::sort(&mut names);
        let mut error = Diagnostic::error(format!("Cycle: {}", names.join(", ")), "");
        error.span = cycle.iter().filter_map(|&task| graph.nodes.get(task)?.span()).next().cloned();
        Err(error)
    }
}
