//! Where deletions go, by the dependencies that the state remembers.
//!
//! An object is deleted before what it depends on is deleted or changed, and what it depends on is
//! deleted before it is changed. `create_before_destroy` moves a deletion behind those changes.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use planproof_model::address::{AbsInstance, ConfigResource, ModuleInstance, ModulePath, ProviderConfig};
use planproof_model::sorted;

use super::{Task, TaskId, Tasks};
use crate::edges::Direction;
use crate::state::{Dependencies, DependencyGraph, Object};

/// The creating or the deleting half of a change.
#[derive(Clone)]
pub(super) struct Endpoint<'a> {
    pub task: TaskId,
    pub address: &'a AbsInstance,
    pub dependencies: Dependencies,
    pub provider: Option<&'a Arc<ProviderConfig>>,
    /// A deletion under `create_before_destroy`.
    pub comes_last: bool,
    /// A creating half that only checks conditions.
    pub is_idle: bool,
}

impl<'a> Endpoint<'a> {
    /// A deposed object goes by the dependencies of the current one.
    pub fn new(task: TaskId, address: &'a AbsInstance, current: Option<&Arc<Object>>) -> Self {
        let dependencies = current.map(|object| object.dependencies.clone()).unwrap_or_default();
        Self { task, address, dependencies, provider: None, comes_last: false, is_idle: false }
    }

    pub fn of_provider(self, provider: &'a Arc<ProviderConfig>) -> Self {
        Self { provider: Some(provider), ..self }
    }

    /// Dependencies name blocks, but do not cross between instances of one module.
    fn is_apart_from(&self, other: &Self) -> bool {
        self.address.module != other.address.module && self.address.module.path() == other.address.module.path()
    }
}

#[derive(Default)]
pub(super) struct Sides<'a> {
    pub creations: Vec<Endpoint<'a>>,
    pub removals: Vec<Endpoint<'a>>,
}

/// One kind of edge between objects and those that they depend on.
struct Rule<'a> {
    dependents: Vec<&'a Endpoint<'a>>,
    dependencies: Vec<&'a Endpoint<'a>>,
    dependents_first: bool,
    /// Terraform drops such an edge if it joins two providers and closes a cycle.
    is_optional: bool,
}

impl Sides<'_> {
    /// The two halves at each address, the later one first.
    fn replacements(&self) -> Vec<(TaskId, TaskId)> {
        if self.removals.is_empty() {
            return Vec::new();
        }
        let creations: HashMap<_, _> = self.creations.iter().map(|it| (it.address, it.task)).collect();
        let halves = |removal: &Endpoint| {
            let creation = *creations.get(removal.address)?;
            Some(if removal.comes_last { (removal.task, creation) } else { (creation, removal.task) })
        };
        self.removals.iter().filter_map(halves).collect()
    }

    fn rules(&self) -> Vec<Rule<'_>> {
        if self.removals.is_empty() {
            return Vec::new();
        }
        let changes = || self.creations.iter().filter(|creation| !creation.is_idle).collect::<Vec<_>>();
        let removals = |last: bool| self.removals.iter().filter(|it| it.comes_last == last).collect::<Vec<_>>();
        let all = || self.removals.iter().collect::<Vec<_>>();
        let rule = |dependents, dependencies, dependents_first, is_optional| Rule {
            dependents,
            dependencies,
            dependents_first,
            is_optional,
        };
        let mut rules = vec![
            rule(changes(), removals(false), false, false),
            rule(changes(), removals(true), true, false),
            rule(all(), all(), true, true),
            rule(removals(true), changes(), false, true),
            rule(removals(false), changes(), true, true),
        ];
        rules.retain(|rule| !rule.dependents.is_empty() && !rule.dependencies.is_empty());
        rules
    }
}

impl Tasks {
    pub(super) fn order_removals(&mut self, sides: &Sides) {
        sides.replacements().into_iter().for_each(|(later, earlier)| self.wait(later, earlier));
        sides.rules().iter().for_each(|rule| Joins::new(self, rule).link());
    }

    /// A provider that is configured from a replaced resource can close a cycle. Only then is each
    /// pair of objects looked at, to leave out the edges between providers that would.
    pub(super) fn order_removals_without_provider_cycles(&mut self, sides: &Sides, destroying: bool) {
        let mut providers = sides.removals.iter().chain(&sides.creations).map(|endpoint| &endpoint.provider);
        let first = providers.next();
        if destroying || sides.removals.is_empty() || providers.all(|it| Some(it) == first) {
            return self.order_removals(sides);
        }
        // Terraform chooses while every deletion still comes first, and only then turns the edges round.
        let (task_count, edge_count) = (self.len(), self.edges.len());
        let unturned = sides.removals.iter().map(|removal| Endpoint { comes_last: false, ..removal.clone() });
        self.order_removals(&Sides { creations: sides.creations.clone(), removals: unturned.collect() });
        let has_cycle = !self.cycles().is_empty();
        self.edges.retain(|position, _, _| position < edge_count);
        self.live[task_count..].fill(false);
        if !has_cycle {
            return self.order_removals(sides);
        }
        let last: HashSet<TaskId> = sides.removals.iter().filter(|it| it.comes_last).map(|it| it.task).collect();
        let creations: HashSet<TaskId> = sides.creations.iter().map(|it| it.task).collect();
        let mut edges = Vec::new();
        let mut try_edge = |tasks: &mut Self, (later, earlier): (TaskId, TaskId), may_drop: bool| {
            let is_turned = last.contains(&later) && creations.contains(&earlier);
            let (from, to) = if is_turned { (earlier, later) } else { (later, earlier) };
            if !may_drop || !tasks.reach([to], Direction::Outgoing)[from] {
                tasks.wait(from, to);
                edges.push((later, earlier));
            } else if edges.extract_if(.., |edge| *edge == (later, earlier)).count() > 0 {
                // Terraform's edges are a set, so the one that another rule made goes too.
                tasks.edges.retain(|position, start, end| position < edge_count || (start, end) != (from, to));
            }
        };
        sides.replacements().into_iter().for_each(|edge| try_edge(self, edge, false));
        for rule in sides.rules() {
            for dependent in &rule.dependents {
                let listed = dependent.dependencies.list();
                let related = rule.dependencies.iter().filter(|other| listed.contains(&other.address.config()));
                for other in related.filter(|other| !other.is_apart_from(dependent)) {
                    let may_drop = rule.is_optional && other.provider != dependent.provider;
                    try_edge(self, rule.order(dependent.task, other.task), may_drop);
                }
            }
        }
        self.edges.retain(|position, _, _| position < edge_count);
        edges.into_iter().for_each(|(later, earlier)| self.wait(later, earlier));
    }
}

impl Rule<'_> {
    /// The later task and the earlier one.
    fn order(&self, dependent: TaskId, dependency: TaskId) -> (TaskId, TaskId) {
        if self.dependents_first { (dependency, dependent) } else { (dependent, dependency) }
    }
}

/// The module instance that a dependent is in, where its module has several.
type Origin<'a> = Option<&'a ModuleInstance>;

/// Applies one rule by mirroring the shared dependency graphs in joins.
struct Joins<'a> {
    tasks: &'a mut Tasks,
    rule: &'a Rule<'a>,
    members: HashMap<ConfigResource, HashMap<&'a ModuleInstance, Vec<TaskId>>>,
    groups: HashMap<(&'a ConfigResource, Origin<'a>), TaskId>,
    mirrors: HashMap<(*const DependencyGraph, u32, Origin<'a>), TaskId>,
}

impl<'a> Joins<'a> {
    fn new(tasks: &'a mut Tasks, rule: &'a Rule<'a>) -> Self {
        let mut members: HashMap<_, HashMap<_, Vec<_>>> = HashMap::new();
        let is_alike = |a: &&Endpoint, b: &&Endpoint| {
            a.address.resource == b.address.resource && a.address.module == b.address.module
        };
        for instances in rule.dependencies.chunk_by(is_alike) {
            let address = instances[0].address;
            let in_block = members.entry(address.config()).or_default();
            in_block.entry(&address.module).or_default().extend(instances.iter().map(|it| it.task));
        }
        Self { tasks, rule, members, groups: HashMap::new(), mirrors: HashMap::new() }
    }

    fn link(mut self) {
        let mut instances: HashMap<ModulePath, (&ModuleInstance, bool)> = HashMap::new();
        let modules = self.rule.dependents.iter().chain(&self.rule.dependencies).map(|it| &it.address.module);
        for module in modules.filter(|module| !module.is_empty()) {
            let (first, several) = instances.entry(module.path()).or_insert((module, false));
            *several |= *first != module;
        }
        for dependent in &self.rule.dependents {
            let module = &dependent.address.module;
            let origin = Some(module).filter(|it| !it.is_empty() && instances[&it.path()].1);
            for (graph, node) in dependent.dependencies.origins() {
                if !graph.edges[*node as usize].is_empty() {
                    let mirror = self.mirror(graph, *node, origin);
                    self.connect(dependent.task, mirror);
                }
            }
        }
    }

    fn connect(&mut self, dependent: TaskId, dependency: TaskId) {
        let (later, earlier) = self.rule.order(dependent, dependency);
        self.tasks.wait(later, earlier);
    }

    /// The join that stands for everything below a node of a dependency graph.
    fn mirror(&mut self, graph: &'a Arc<DependencyGraph>, top: u32, origin: Origin<'a>) -> TaskId {
        let mut pending = Vec::new();
        let mirror = self.mirror_node(graph, top, origin, &mut pending);
        while let Some((node, join)) = pending.pop() {
            for &below in &graph.edges[node as usize] {
                if let Some(group) = graph.resources[below as usize].as_ref().and_then(|it| self.group(it, origin)) {
                    self.connect(join, group);
                }
                if !graph.edges[below as usize].is_empty() {
                    let next = self.mirror_node(graph, below, origin, &mut pending);
                    self.connect(join, next);
                }
            }
        }
        mirror
    }

    fn mirror_node(
        &mut self,
        graph: &Arc<DependencyGraph>,
        node: u32,
        origin: Origin<'a>,
        pending: &mut Vec<(u32, TaskId)>,
    ) -> TaskId {
        *self.mirrors.entry((Arc::as_ptr(graph), node, origin)).or_insert_with(|| {
            let join = self.tasks.add(Task::Join);
            pending.push((node, join));
            join
        })
    }

    /// The join that stands for a block's objects, as seen from `origin`.
    fn group(&mut self, resource: &'a ConfigResource, origin: Origin<'a>) -> Option<TaskId> {
        let by_module = self.members.get(resource)?;
        let origin = origin.filter(|module| module.iter().map(|(name, _)| name).eq(resource.module.iter()));
        if let Some(group) = self.groups.get(&(resource, origin)) {
            return Some(*group);
        }
        let mut members = match origin {
            Some(module) => by_module.get(module)?.clone(),
            None => by_module.values().flatten().copied().collect(),
        };
        // The seed alone must decide the schedule, and a hash map's order is random.
        sorted::sort(&mut members);
        let group = self.tasks.add(Task::Join);
        self.groups.insert((resource, origin), group);
        members.into_iter().for_each(|member| self.connect(group, member));
        Some(group)
    }
}
