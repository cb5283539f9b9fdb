//! The tasks of a validation, a plan, an import or a query.

use std::sync::Arc;

use planproof_lang::config::provider_not_present;
use planproof_model::address::{AbsInstance, Mode, ModulePath, ProviderConfig};
use planproof_model::sorted::{SortedMap, SortedSet};
use planproof_model::{Diagnostic, Rules, Text};

use super::destroy_order::{Endpoint, Sides};
use super::{Targets, Task, TaskId, Tasks};
use crate::edges::Direction;
use crate::graph::{Graph, Kind, ROOT};
use crate::state::{DependencyGraph, Place, State};

/// An object in the state that no block's instance stands for, or any object in a destroy plan.
pub(crate) struct Stored {
    pub address: AbsInstance,
    pub deposed: Option<Text>,
    pub provider: Arc<ProviderConfig>,
}

/// The tasks of a plan, with what their edges imply.
pub(crate) struct Planning {
    pub tasks: Tasks,
    /// By task: whether a replacement creates first.
    pub create_before_destroy: Vec<bool>,
    pub dependencies: Arc<DependencyGraph>,
}

impl Tasks {
    /// Every node, and nothing that is stored.
    pub(crate) fn for_configuration(graph: &Graph) -> Result<Self, Diagnostic> {
        Self::of_nodes(graph, |kind| !matches!(kind, Kind::Trigger(_))).refuse_cycles(graph, |_| None)
    }

    pub(crate) fn for_import(graph: &Graph) -> Result<Self, Diagnostic> {
        let mut tasks = Self::for_configuration(graph)?;
        tasks.close_ephemerals(graph);
        Ok(tasks)
    }

    /// Lets the blocks of some modules wait only for their calls and providers, so that no other failure holds them up.
    pub(crate) fn detach_blocks(&mut self, graph: &Graph, is_left_out: impl Fn(&ModulePath) -> bool) {
        let left_out: Vec<bool> = graph.modules.iter().map(|module| is_left_out(&module.path)).collect();
        self.edges.retain(|_, later, earlier| {
            let (later, earlier) = (graph.nodes.get(later), graph.nodes.get(earlier));
            later.is_none_or(|node| node.block().is_none() || !left_out[node.module])
                || earlier.is_none_or(|node| matches!(node.kind, Kind::Call(..) | Kind::Provider(_)))
        });
    }

    pub(crate) fn for_query(graph: &Graph) -> Result<Self, Diagnostic> {
        let mut tasks = Self::for_configuration(graph)?;
        tasks.keep(|task| block_in(graph, task).is_some_and(|block| block.mode() == Mode::List));
        tasks.close_ephemerals(graph);
        Ok(tasks)
    }

    pub(crate) fn for_plan(
        graph: &Graph,
        state: &State,
        targets: &Targets,
        invoke: &[AbsInstance],
        rules: &Rules,
    ) -> Result<Planning, Diagnostic> {
        let mut tasks = Self::of_nodes(graph, |kind| invoke.is_empty() || !matches!(kind, Kind::Trigger(_)));
        for (node, block) in graph.blocks().filter(|_| invoke.is_empty()) {
            block.triggers.iter().fold(node, |earlier, &trigger| {
                tasks.wait(trigger, earlier);
                trigger
            });
        }

        let mut dependencies = graph.plan_dependencies.clone();
        let retiring = tasks.add_stored(graph, state, false)?;
        tasks.order_retirements(state, &retiring, |stored| stored.deposed.is_some() && rules.targets_bring_deposed);
        for task in retiring {
            let Task::Retire(stored) = tasks.get(task) else { continue };
            let module = graph.module_at(stored.address.module.iter().map(|(name, _)| name));
            if let (None, Some((call, done))) = (&stored.deposed, module.and_then(|module| graph.modules[module].call))
            {
                // What depends on a whole module depends on the objects that it is about to lose.
                let extended = Arc::make_mut(&mut dependencies);
                extended.edges[done].push(extended.resources.len() as u32);
                extended.resources.push(Some(stored.address.config()));
                extended.edges.push(Vec::new());
                tasks.wait(task, call);
                tasks.wait(done, task);
            }
        }

        for address in invoke {
            let (node, _) = graph.block_of(address).filter(|(_, block)| !block.is_resource()).ok_or_else(|| {
                Diagnostic::error(format!("action {address} does not exist in the configuration"), "")
            })?;
            let task = tasks.add(Task::PlanInvocation(node, Box::new(address.clone())));
            tasks.wait(task, node);
        }
        if !targets.is_empty() || !invoke.is_empty() {
            let is_chosen = |task: &Task| match task {
                Task::Retire(stored) => targets.contains(&stored.address),
                Task::PlanInvocation(..) => true,
                _ => block_in(graph, task).is_some_and(|it| it.is_resource() && targets.touches(&it.address)),
            };
            let triggers = |node: TaskId| graph.nodes[node].block().map(|block| block.triggers.clone());
            tasks.target(
                graph,
                is_chosen,
                |node| triggers(node).filter(|_| invoke.is_empty()).unwrap_or_default(),
                true,
            );
        }
        let create_before_destroy = tasks.create_before_destroy(graph);
        tasks.close_ephemerals(graph);
        Ok(Planning { tasks: tasks.refuse_cycles(graph, name_stored)?, create_before_destroy, dependencies })
    }

    /// By task: whether a replacement creates first.
    pub(crate) fn create_before_destroy(&self, graph: &Graph) -> Vec<bool> {
        self.spread_create_before_destroy(|task| {
            let block = match self.get(task) {
                Task::Retire(stored) => graph.block_of(&stored.address).map(|(_, block)| block),
                other => block_in(graph, other),
            };
            block.is_some_and(|it| it.lifecycle.create_before_destroy)
        })
    }

    /// Only the stored objects, and what their providers need.
    pub(crate) fn for_destroy_plan(
        graph: &Graph,
        state: &State,
        targets: &Targets,
        spared: &SortedSet<Place>,
    ) -> Result<Self, Diagnostic> {
        let mut tasks = Self::of_nodes(graph, |kind| match kind {
            Kind::Block(block) => block.mode() == Mode::Ephemeral,
            _ => !matches!(kind, Kind::Trigger(_) | Kind::Check(..)),
        });
        let retiring = tasks.add_stored(graph, state, true)?;
        let is_doomed = |it: &Stored| spared.is_empty() || !spared.contains(&(it.address.clone(), it.deposed.clone()));
        tasks.order_retirements(state, &retiring, is_doomed);
        let is_wanted = |it: &Stored| (targets.is_empty() || targets.contains(&it.address)) && is_doomed(it);
        tasks.keep(|task| matches!(task, Task::Retire(it) if is_wanted(it)));
        tasks.close_ephemerals(graph);
        tasks.refuse_cycles(graph, name_stored)
    }

    /// Deletions are planned in the order that they will have, so that a target brings its dependents along, and a
    /// failure holds back what the object depends on.
    fn order_retirements(&mut self, state: &State, retiring: &[TaskId], takes_part: impl Fn(&Stored) -> bool) {
        let endpoint = |&task: &TaskId| match self.get(task) {
            Task::Retire(stored) if takes_part(stored) => {
                let (address, instance) = state.instances.get_key_value(&stored.address)?;
                Some(Endpoint::new(task, address, instance.current.as_ref()))
            }
            _ => None,
        };
        if retiring.len() > 1 {
            let sides = Sides { removals: retiring.iter().filter_map(endpoint).collect(), ..Sides::default() };
            self.order_removals(&sides);
        }
    }

    /// A task for each node. One that is not wanted does nothing and waits for nothing.
    pub(super) fn of_nodes(graph: &Graph, wanted: impl Fn(&Kind) -> bool) -> Self {
        let nodes = || graph.nodes.iter().enumerate();
        let mut tasks = Self::unordered(graph, &wanted);
        for (id, node) in nodes().filter(|(_, node)| wanted(&node.kind)) {
            node.edges.iter().for_each(|edge| tasks.wait(id, edge.to));
        }
        tasks
    }

    /// Adds a task for each deposed object, and for each current one that has no block or for `all`.
    fn add_stored(&mut self, graph: &Graph, state: &State, all: bool) -> Result<Vec<TaskId>, Diagnostic> {
        let (mut added, mut implied) = (Vec::new(), SortedMap::new());
        for (address, instance) in state.instances.iter() {
            let block = graph.block_of(address).map(|(_, block)| block);
            let current = instance.current.as_ref().filter(|_| all || block.is_none()).map(|_| None);
            for deposed in current.into_iter().chain(instance.deposed.keys().cloned().map(Some)) {
                // The key that chose among a provider's instances is no longer evaluated.
                let provider =
                    block.filter(|it| it.provider_key.is_none()).map_or(&instance.provider, |it| &it.provider).clone();
                let stored = Stored { address: address.clone(), deposed, provider: provider.clone() };
                let task = self.add(Task::Retire(Box::new(stored)));
                // Only a destroy plan configures the provider of a data source that it drops.
                if all || address.resource.mode != Mode::Data {
                    self.wait_for_provider(graph, task, address, &provider, &mut implied)?;
                }
                added.push(task);
            }
        }
        Ok(added)
    }

    pub(super) fn wait_for_provider(
        &mut self,
        graph: &Graph,
        task: TaskId,
        address: &AbsInstance,
        provider: &Arc<ProviderConfig>,
        implied: &mut SortedMap<Arc<ProviderConfig>, TaskId>,
    ) -> Result<(), Diagnostic> {
        let configured = match graph.providers.get(&**provider).or_else(|| graph.providers.get(&provider.block())) {
            Some(node) => *node,
            None if provider.module == graph.modules[ROOT].path && provider.alias.is_none() => {
                *implied.entry(provider.clone()).or_insert_with(|| self.add(Task::Provider(provider.clone())))
            }
            None => {
                return Err(
                    provider_not_present(&format_args!("{address} (orphan)"), &provider.block()).with_address(address)
                );
            }
        };
        self.wait(task, configured);
        Ok(())
    }

    /// Whether anything but the end of its module or of an ephemeral resource waits for a provider's task.
    pub(crate) fn is_needed(&self, graph: &Graph, provider: TaskId) -> bool {
        let is_module = |task: TaskId| matches!(graph.nodes.get(task).map(|node| &node.kind), Some(Kind::CallDone(_)));
        let mut waiting = self.neighbours(provider, Direction::Incoming);
        waiting.any(|task| !is_module(task) && !matches!(self.get(task), Task::Close(_)))
    }
}

pub(super) fn block_in<'a>(graph: &'a Graph, task: &Task) -> Option<&'a crate::graph::Block> {
    match task {
        Task::Node(node) => graph.nodes[*node].block(),
        _ => None,
    }
}

fn name_stored(task: &Task) -> Option<String> {
    match task {
        Task::Retire(stored) => Some(format!("{} (destroy)", stored.address)),
        _ => None,
    }
}
