//! The resources that an object depends on, directly or not.
//!
//! A state file lists them all for each object, which is quadratic in a chain. In memory an object
//! holds only its place in a graph that all objects share.

use std::collections::HashSet;
use std::fmt;
use std::sync::Arc;

use planproof_model::address::ConfigResource;
use planproof_model::sorted::SortedSet;

/// Nodes by number, each with the resource that it stands for, if any, and the nodes it depends on.
#[derive(Clone, Default)]
pub(crate) struct DependencyGraph {
    pub resources: Vec<Option<ConfigResource>>,
    pub edges: Vec<Vec<u32>>,
}

/// The resources that can be reached from some nodes, those nodes themselves aside.
#[derive(Clone, Default)]
pub(crate) struct Dependencies {
    /// Apart from the others, which are rare, so that a copy allocates nothing.
    first: Option<Origin>,
    others: Vec<Origin>,
}

type Origin = (Arc<DependencyGraph>, u32);

impl Dependencies {
    pub fn of(graph: &Arc<DependencyGraph>, node: u32) -> Self {
        Self { first: Some((graph.clone(), node)), others: Vec::new() }
    }

    pub fn origins(&self) -> impl Iterator<Item = &Origin> {
        self.first.iter().chain(&self.others)
    }

    /// From a state file's list.
    pub fn listed(resources: Vec<ConfigResource>) -> Self {
        if resources.is_empty() {
            return Self::default();
        }
        let count = resources.len();
        let mut edges = vec![Vec::new(); count + 1];
        edges[count] = (0..count as u32).collect();
        let resources = resources.into_iter().map(Some).chain([None]).collect();
        Self::of(&Arc::new(DependencyGraph { resources, edges }), count as u32)
    }

    pub fn merge(&mut self, other: &Self) {
        for (graph, node) in other.origins() {
            if !self.origins().any(|(own, at)| Arc::ptr_eq(own, graph) && at == node) {
                self.others.extend(self.first.replace((graph.clone(), *node)));
            }
        }
    }

    /// All of them, each once.
    pub fn list(&self) -> SortedSet<&ConfigResource> {
        let mut found = SortedSet::new();
        for (graph, origin) in self.origins() {
            let (mut pending, mut seen) = (vec![*origin], HashSet::new());
            while let Some(node) = pending.pop() {
                for &next in graph.edges[node as usize].iter().filter(|next| seen.insert(**next)) {
                    found.extend(&graph.resources[next as usize]);
                    pending.push(next);
                }
            }
        }
        found
    }
}

impl fmt::Debug for Dependencies {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_list().entries(self.list().iter().map(ToString::to_string)).finish()
    }
}
