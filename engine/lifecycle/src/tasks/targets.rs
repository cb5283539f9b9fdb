//! `-target` and `-invoke`: keeping only some tasks, with what they need.

use planproof_lang::config::Address;
use planproof_model::Diagnostics;
use planproof_model::address::{AbsInstance, ConfigResource};

use super::planning::block_in;
use super::{Task, TaskId, Tasks};
use crate::edges::Direction;
use crate::graph::{Graph, Kind, ROOT};

/// Addresses that a plan is narrowed to. None means no narrowing.
#[derive(Clone, Default)]
pub(crate) struct Targets(Vec<Address>);

impl Targets {
    pub fn parse(texts: &[String]) -> Result<Self, Diagnostics> {
        texts.iter().map(|text| text.parse()).collect::<Result<_, _>>().map(Self)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn contains(&self, address: &AbsInstance) -> bool {
        self.0.iter().any(|target| target.contains(address))
    }

    /// Whether any instance of the block could be a target.
    pub fn touches(&self, block: &ConfigResource) -> bool {
        self.0.iter().any(|target| match target {
            Address::Module(module) => block.module.starts_with(&module.path()),
            Address::Resource(instance) => instance.config() == *block,
        })
    }
}

impl Tasks {
    /// Keeps the chosen tasks, what they wait for, the actions that those trigger, and the root
    /// outputs that rest on kept resources alone. Unless `nodes_count`, one that rests on a kept change is kept too.
    pub(super) fn target(
        &mut self,
        graph: &Graph,
        is_chosen: impl Fn(&Task) -> bool,
        triggered_by: impl Fn(TaskId) -> Vec<TaskId>,
        nodes_count: bool,
    ) {
        let live = |task: &TaskId| self.live[*task];
        let chosen = (0..self.len()).filter(live).filter(|&task| is_chosen(self.get(task)));
        let mut kept = self.reach(chosen, Direction::Outgoing);
        loop {
            let triggers = (0..graph.nodes.len()).filter(|&node| kept[node]).flat_map(&triggered_by);
            let more: Vec<TaskId> = triggers.filter(|&trigger| !kept[trigger]).collect();
            if more.is_empty() {
                break;
            }
            self.extend_reach(&mut kept, more, Direction::Outgoing);
        }

        let is_resource = |task: &TaskId| match self.get(*task) {
            Task::Node(node) => graph.nodes[*node].block().is_some_and(|block| block.is_resource()),
            other => matches!(other, Task::Retire(_) | Task::Make(_) | Task::Remove(..)),
        };
        let above = |is_kept: bool| {
            let resources = (0..self.len()).filter(is_resource).filter(|&task| kept[task] == is_kept);
            self.reach(resources, Direction::Incoming)
        };
        let (on_kept, on_dropped) = (above(true), above(false));
        let on_change = if nodes_count { vec![false; self.len()] } else { self.on_kept_changes(graph, &kept) };
        let outputs = graph.modules[ROOT].outputs.values().copied();
        let outputs = outputs.filter(|&node| matches!(graph.nodes[node].kind, Kind::Output(..)) && on_kept[node]);
        let outputs = outputs.filter(live).filter(|&node| on_change[node] || !on_dropped[node]);
        self.extend_reach(&mut kept, outputs, Direction::Outgoing);
        self.live = kept;
    }

    /// By task: whether it waits for a kept change with no other block between them.
    fn on_kept_changes(&self, graph: &Graph, kept: &[bool]) -> Vec<bool> {
        let mut pending: Vec<TaskId> =
            (0..self.len()).filter(|&it| kept[it] && matches!(self.get(it), Task::Make(_))).collect();
        let mut reached = vec![false; self.len()];
        while let Some(task) = pending.pop() {
            if block_in(graph, self.get(task)).is_none() && !std::mem::replace(&mut reached[task], true) {
                pending.extend(self.neighbours(task, Direction::Incoming));
            }
        }
        reached
    }
}
