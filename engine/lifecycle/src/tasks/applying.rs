//! The tasks of an apply.

use std::collections::{HashMap, HashSet};

use planproof_model::address::{Key, Mode};
use planproof_model::sorted::SortedMap;
use planproof_model::{Diagnostic, Rules, Text};

use super::destroy_order::{Endpoint, Sides};
use super::planning::block_in;
use super::{Targets, Task, TaskId, Tasks};
use crate::action::Action;
use crate::edges::Direction;
use crate::graph::{Graph, Kind, NodeId, ROOT};
use crate::plan::{Change, Invocation};
use crate::state::{Dependencies, State};

/// The tasks of an apply, with what their edges imply.
pub(crate) struct Applying {
    pub tasks: Tasks,
    /// By task: whether the object is stored as one that is replaced by creating first.
    pub create_before_destroy: Vec<bool>,
    /// By position in the plan: the key that a replaced object is kept under until it is deleted.
    pub deposed_keys: SortedMap<usize, Text>,
}

/// What an apply's tasks are made from.
pub(crate) struct Planned<'a> {
    pub changes: &'a [Change],
    pub invocations: &'a [Invocation],
    pub state: &'a State,
    pub targets: &'a Targets,
    pub destroying: bool,
    pub rules: &'a Rules,
}

struct Builder<'a> {
    graph: &'a Graph,
    planned: &'a Planned<'a>,
    tasks: Tasks,
    /// By node: the task that is done when the node and all of its instances are.
    done: Vec<TaskId>,
    /// By node: whether some reference names one of its instances.
    is_keyed: Vec<bool>,
    /// Of those nodes, the tasks of the instances with one key, in all instances of their module.
    keyed: HashMap<(NodeId, &'a Key), Vec<TaskId>>,
    /// By resource node: the tasks of its actions.
    triggered: HashMap<NodeId, Vec<TaskId>>,
    sides: Sides<'a>,
    deposed_keys: SortedMap<usize, Text>,
}

impl Tasks {
    pub(crate) fn for_apply(graph: &Graph, planned: &Planned) -> Result<Applying, Diagnostic> {
        let wanted = |kind: &Kind| match kind {
            Kind::Trigger(_) => false,
            Kind::Check(..) => !planned.destroying,
            _ => true,
        };
        let mut is_keyed = vec![false; graph.nodes.len()];
        for edge in graph.nodes.iter().flat_map(|node| &node.edges) {
            is_keyed[edge.to] |= edge.key.is_some();
        }
        let mut builder = Builder {
            is_keyed,
            graph,
            planned,
            tasks: Tasks::unordered(graph, wanted),
            done: (0..graph.nodes.len()).collect(),
            keyed: HashMap::new(),
            triggered: HashMap::new(),
            sides: Sides::default(),
            deposed_keys: SortedMap::new(),
        };
        builder.add_changes()?;
        builder.add_references(wanted);
        builder.add_actions();
        builder.hold_back_checks();

        let Builder { mut tasks, triggered, sides, deposed_keys, .. } = builder;
        let block = |task: &Task| match task {
            Task::Make(change) => graph.block_of(&planned.changes[*change].address).map(|(_, block)| block),
            other => block_in(graph, other).filter(|_| planned.rules.idle_blocks_count),
        };
        let mut create_before_destroy = Vec::new();
        let last: HashSet<TaskId> = sides.removals.iter().filter(|it| it.comes_last).map(|it| it.task).collect();
        if !last.is_empty() || graph.blocks().any(|(_, block)| block.lifecycle.create_before_destroy) {
            // A deletion passes its own order on to whatever its provider is configured from.
            let asks =
                |id| last.contains(&id) || block(tasks.get(id)).is_some_and(|it| it.lifecycle.create_before_destroy);
            create_before_destroy = tasks.spread_create_before_destroy(asks);
        }
        tasks.order_removals_without_provider_cycles(&sides, planned.destroying);
        if planned.destroying {
            tasks.keep(|task| matches!(task, Task::Remove(..)));
        }
        let invoking = planned.invocations.iter().any(|invocation| invocation.trigger.is_none());
        if !planned.targets.is_empty() || invoking {
            let is_chosen = |task: &Task| match task {
                Task::Make(at) | Task::Remove(at, _) => planned.targets.contains(&planned.changes[*at].address),
                Task::Invoke(_) => invoking,
                _ => block_in(graph, task).is_some_and(|it| it.is_resource() && planned.targets.touches(&it.address)),
            };
            let triggered_by = |node| triggered.get(&node).cloned().unwrap_or_default();
            tasks.target(graph, is_chosen, triggered_by, planned.rules.idle_blocks_count);
        }
        if !planned.rules.configures_idle_providers {
            tasks.drop_idle_providers(graph);
        }
        tasks.close_ephemerals(graph);
        let name = |task: &Task| match task {
            Task::Make(at) => Some(planned.changes[*at].address.to_string()),
            Task::Remove(at, _) => Some(format!("{} (destroy)", planned.changes[*at].address)),
            _ => None,
        };
        Ok(Applying { tasks: tasks.refuse_cycles(graph, name)?, create_before_destroy, deposed_keys })
    }

    /// A provider is idle unless a change, a lease, a check's data source, or a named value that the root module's outputs
    /// use waits for it.
    fn drop_idle_providers(&mut self, graph: &Graph) {
        let kind = |task: TaskId| graph.nodes.get(task).map(|node| &node.kind);
        let mut work = Vec::new();
        for task in (0..self.len()).filter(|&task| self.live[task]) {
            match (self.get(task), kind(task)) {
                (Task::Make(_) | Task::Remove(..), _) => work.push(task),
                (_, Some(Kind::Block(block))) if block.mode() == Mode::Ephemeral || block.check.is_some() => {
                    work.push(task)
                }
                (_, Some(Kind::Output(..))) if graph.nodes[task].module != ROOT => {}
                (_, Some(Kind::Output(..) | Kind::Check(..))) => {
                    work.extend(self.prerequisites(task).filter(|it| !matches!(kind(*it), Some(Kind::Block(_)))));
                }
                _ => {}
            }
        }
        let is_needed = self.reach(work, Direction::Outgoing);
        for &provider in graph.providers.values().filter(|provider| !is_needed[**provider]) {
            self.all[provider] = Task::Join;
        }
    }
}

impl<'a> Builder<'a> {
    fn add_changes(&mut self) -> Result<(), Diagnostic> {
        let mut implied = SortedMap::new();
        let state = self.planned.state;
        for (at, change) in self.planned.changes.iter().enumerate() {
            let Change { address, action, .. } = change;
            let declared = self.graph.block_of(address).filter(|_| change.deposed.is_none());
            let makes = match action {
                Action::NoOp => declared.is_some_and(|(_, block)| block.has_conditions()),
                other => !matches!(other, Action::Delete | Action::Forget),
            };
            if makes {
                let task = self.tasks.add(Task::Make(at));
                let stored = state.object(address, None);
                let mut endpoint = Endpoint::new(task, address, stored).of_provider(&change.provider);
                if let Some((node, _)) = declared {
                    self.join_instance(task, node);
                    if self.is_keyed[node] {
                        self.keyed.entry((node, &address.key)).or_default().push(task);
                    }
                    if stored.is_none() {
                        endpoint.dependencies = Dependencies::of(&self.graph.apply_dependencies, node as u32);
                    }
                }
                endpoint.is_idle = *action == Action::NoOp;
                self.sides.creations.push(endpoint);
            }
            if action.is_replace() || matches!(action, Action::Delete | Action::Forget) {
                let mut deposed = change.deposed.clone();
                if *action == Action::CreateThenDelete {
                    deposed = Some(self.deposed_keys.entry(at).or_insert(unused_key(state, change)).clone());
                }
                let stored = state.object(address, None);
                let stored_flag = stored.is_some_and(|object| object.create_before_destroy);
                let comes_last = *action != Action::Forget && (deposed.is_some() || stored_flag);
                let task = self.tasks.add(Task::Remove(at, deposed));
                if address.resource.mode != Mode::Data {
                    self.tasks.wait_for_provider(self.graph, task, address, &change.provider, &mut implied)?;
                }
                let endpoint = Endpoint::new(task, address, stored).of_provider(&change.provider);
                self.sides.removals.push(Endpoint { comes_last, ..endpoint });
            }
        }
        Ok(())
    }

    fn join_instance(&mut self, task: TaskId, node: NodeId) {
        if self.done[node] == node {
            self.done[node] = self.tasks.add(Task::Join);
        }
        self.tasks.wait(task, node);
        self.tasks.wait(self.done[node], task);
    }

    /// An instance waits for its node, so the node's edges serve all of its instances.
    fn add_references(&mut self, wanted: impl Fn(&Kind) -> bool) {
        for (id, _) in self.graph.nodes.iter().enumerate().filter(|(_, node)| wanted(&node.kind)) {
            self.wait_for_references(id, id);
        }
    }

    fn wait_for_references(&mut self, task: TaskId, node: NodeId) {
        for edge in self.graph.nodes[node].edges.iter().filter(|edge| !edge.plan_only) {
            match edge.key.as_ref().and_then(|key| self.keyed.get(&(edge.to, key))) {
                Some(instances) => instances.iter().for_each(|&instance| self.tasks.wait(task, instance)),
                None => self.tasks.wait(task, self.done[edge.to]),
            }
        }
    }

    /// The actions of one resource run one after another, on each side of all of its changes, deletions too.
    fn add_actions(&mut self) {
        let mut groups: HashMap<(NodeId, usize, usize, bool), Vec<usize>> = HashMap::new();
        let mut invoking = false;
        for (at, invocation) in self.planned.invocations.iter().enumerate() {
            if let Some(trigger) = &invocation.trigger
                && let Some((node, _)) = self.graph.block_of(&trigger.resource)
            {
                let group = (node, trigger.block_index, trigger.action_index, trigger.event.starts_with("before"));
                groups.entry(group).or_default().push(at);
            } else if let Some((action, _)) = self.graph.block_of(&invocation.address) {
                let task = self.tasks.add(Task::Invoke(vec![at]));
                self.tasks.wait(task, action);
                invoking = true;
            }
        }
        let mut removals: HashMap<NodeId, Vec<TaskId>> = HashMap::new();
        for removal in &self.sides.removals {
            if let Some((node, _)) = self.graph.block_of(removal.address).filter(|(_, it)| !it.triggers.is_empty()) {
                removals.entry(node).or_default().push(removal.task);
            }
        }
        for (node, block) in self.graph.blocks().filter(|_| !invoking && !self.planned.destroying) {
            let (mut last_before, mut last_after) = (None, self.done[node]);
            let removals = removals.remove(&node).unwrap_or_default();
            for &id in &block.triggers {
                let Kind::Trigger(trigger) = self.graph.nodes[id].kind else { continue };
                for before in [trigger.before.then_some(true), trigger.after.then_some(false)].into_iter().flatten() {
                    let due = groups.remove(&(node, trigger.block_index, trigger.action_index, before));
                    let task = self.tasks.add(Task::Invoke(due.unwrap_or_default()));
                    self.wait_for_references(task, id);
                    // The end of the module waits for the trigger's node.
                    self.tasks.wait(id, task);
                    self.triggered.entry(node).or_default().push(task);
                    if before {
                        self.tasks.wait(node, task);
                        removals.iter().for_each(|&removal| self.tasks.wait(removal, task));
                        last_before.replace(task).into_iter().for_each(|earlier| self.tasks.wait(task, earlier));
                    } else {
                        removals.iter().for_each(|&removal| self.tasks.wait(task, removal));
                        self.tasks.wait(task, std::mem::replace(&mut last_after, task));
                    }
                }
            }
        }
    }

    /// A check block's data source is read after every change to a managed resource.
    fn hold_back_checks(&mut self) {
        let is_nested = |it: &&Endpoint| self.graph.block_of(it.address).is_some_and(|(_, it)| it.check.is_some());
        let reads = self.sides.creations.iter().filter(|it| it.address.resource.mode == Mode::Data).filter(is_nested);
        let reads: Vec<TaskId> = reads.map(|read| read.task).collect();
        if reads.is_empty() {
            return;
        }
        let start = self.tasks.add(Task::Barrier);
        reads.into_iter().for_each(|read| self.tasks.wait(read, start));
        // The others are waited for through these. Only these lead an ephemeral resource's closing on to the reads.
        let referred_to = self.changes_referred_to();
        for change in self.sides.creations.iter().filter(|it| it.address.resource.mode == Mode::Managed) {
            let node = self.graph.block_of(change.address).map(|(node, _)| node);
            let is_named = |key| node.is_some_and(|node| referred_to.contains(&(node, key)));
            if !is_named(None) && !is_named(Some(&change.address.key)) {
                self.tasks.wait(start, change.task);
            }
        }
    }

    /// The blocks, and the single instances, that a managed resource with a change refers to directly.
    fn changes_referred_to(&self) -> HashSet<(NodeId, Option<&'a Key>)> {
        let changing = self.graph.blocks().filter(|(node, it)| it.mode() == Mode::Managed && self.done[*node] != *node);
        let edges = changing.flat_map(|(node, _)| &self.graph.nodes[node].edges).filter(|edge| !edge.plan_only);
        edges.map(|edge| (edge.to, edge.key.as_ref().filter(|key| self.keyed.contains_key(&(edge.to, *key))))).collect()
    }
}

fn unused_key(state: &State, change: &Change) -> Text {
    let mut keys = (1u32..).map(|number| Text::from(format!("{number:08x}")));
    keys.find(|key| state.object(&change.address, Some(key)).is_none()).unwrap_or_default()
}
