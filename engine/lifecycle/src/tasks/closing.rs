//! When an ephemeral resource is closed.
//!
//! Terraform follows what waits for the resource until it meets something that nothing refers to, and closes the
//! resource after each such end. So a failure leaves it open only if it holds one of those ends back.

use planproof_model::address::Mode;

use super::{Task, TaskId, Tasks};
use crate::edges::Direction;
use crate::graph::{Graph, Kind};

impl Tasks {
    pub(super) fn close_ephemerals(&mut self, graph: &Graph) {
        let ephemeral = graph.blocks().filter(|(node, block)| block.mode() == Mode::Ephemeral && self.live[*node]);
        let ephemeral: Vec<TaskId> = ephemeral.map(|(node, _)| node).collect();
        if ephemeral.is_empty() {
            return;
        }
        let is_referred_to = self.referred_to(graph);
        let ends_after = |node: TaskId| {
            let (mut ends, mut seen) = (vec![node], vec![false; self.len()]);
            let mut pending: Vec<TaskId> = self.neighbours(node, Direction::Incoming).collect();
            while let Some(task) = pending.pop() {
                if !self.live[task] || std::mem::replace(&mut seen[task], true) {
                    continue;
                }
                if self.can_refer(graph, task) && !is_referred_to[task] {
                    ends.push(task);
                } else {
                    pending.extend(self.neighbours(task, Direction::Incoming));
                }
            }
            ends
        };
        for ends in ephemeral.into_iter().map(ends_after).collect::<Vec<_>>() {
            let close = self.add(Task::Close(ends[0]));
            ends.into_iter().for_each(|end| self.wait(close, end));
        }
    }

    /// Whether the task stands for something that can have expressions.
    fn can_refer(&self, graph: &Graph, task: TaskId) -> bool {
        match self.get(task) {
            Task::Join | Task::Barrier | Task::Close(_) => false,
            Task::Node(node) => !matches!(graph.nodes[*node].kind, Kind::CallDone(_)),
            _ => true,
        }
    }

    /// By task: whether one that can refer waits for it with nothing but joins between them.
    fn referred_to(&self, graph: &Graph) -> Vec<bool> {
        let referrers = (0..self.len()).filter(|&task| self.live[task] && self.can_refer(graph, task));
        let mut pending: Vec<TaskId> = referrers.flat_map(|task| self.prerequisites(task)).collect();
        let mut marked = vec![false; self.len()];
        while let Some(task) = pending.pop() {
            if std::mem::replace(&mut marked[task], true) {
                continue;
            }
            match (self.get(task), graph.nodes.get(task).map(|node| &node.kind)) {
                (Task::Join, _) => pending.extend(self.prerequisites(task)),
                (_, Some(Kind::CallDone(child))) => pending.extend(graph.modules[*child].outputs.values()),
                _ => {}
            }
        }
        marked
    }
}
