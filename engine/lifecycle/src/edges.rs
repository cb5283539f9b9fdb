//! The edges of a directed graph whose nodes are numbers.

/// Which way to follow edges.
#[derive(Clone, Copy)]
pub(crate) enum Direction {
    Outgoing,
    Incoming,
}

/// Ends a list of edges.
const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Edge {
    /// By direction: the node that it leads to, and the next edge of the node that it leads away from.
    leads_to: [u32; 2],
    next: [u32; 2],
}

/// Each node's edges are linked lists in one vector, so adding a node or an edge rarely allocates.
pub(crate) struct Edges {
    /// By node and direction: its newest edge.
    first: Vec<[u32; 2]>,
    all: Vec<Edge>,
}

impl Edges {
    pub fn between(nodes: usize) -> Self {
        Self { first: vec![[NONE; 2]; nodes], all: Vec::new() }
    }

    pub fn add_node(&mut self) {
        self.first.push([NONE; 2]);
    }

    pub fn add(&mut self, from: usize, to: usize) {
        let (first, id) = (self.first.as_mut_slice(), self.all.len() as u32);
        self.all.push(Edge { leads_to: [to as u32, from as u32], next: [first[from][0], first[to][1]] });
        (first[from][0], first[to][1]) = (id, id);
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    /// `keep` is given each edge's position, and the nodes that it leads from and to.
    pub fn retain(&mut self, keep: impl Fn(usize, usize, usize) -> bool) {
        self.first.fill([NONE; 2]);
        for (position, edge) in std::mem::take(&mut self.all).into_iter().enumerate() {
            let [to, from] = edge.leads_to.map(|node| node as usize);
            if keep(position, from, to) {
                self.add(from, to);
            }
        }
    }

    /// The newest first.
    pub fn neighbours(&self, node: usize, direction: Direction) -> Neighbours<'_> {
        let way = direction as usize;
        Neighbours { all: &self.all, way, next: self.first.as_slice()[node][way] }
    }

    /// Whether all edges lead to lower numbers, or all to higher ones, so that they close no cycle.
    pub fn is_one_way(&self) -> bool {
        let falling = self.all.iter().filter(|edge| edge.leads_to[0] < edge.leads_to[1]).count();
        falling == 0 || falling == self.all.len()
    }

    /// The strongly connected components, each after those that it leads to. This is Kosaraju's algorithm.
    pub fn components(&self, mut found: impl FnMut(&[usize])) {
        let (mut is_placed, mut members, mut pending) = (vec![false; self.first.len()], Vec::new(), Vec::new());
        for start in self.finishing_order().into_iter().rev() {
            pending.push(start);
            while let Some(node) = pending.pop() {
                if !std::mem::replace(&mut is_placed[node], true) {
                    members.push(node);
                    pending.extend(self.neighbours(node, Direction::Outgoing));
                }
            }
            if !members.is_empty() {
                found(&members);
                members.clear();
            }
        }
    }

    /// The nodes as a depth-first search against the edges is done with them.
    fn finishing_order(&self) -> Vec<usize> {
        let (mut is_seen, mut finished) = (vec![false; self.first.len()], Vec::with_capacity(self.first.len()));
        let mut pending: Vec<_> = (0..self.first.len()).rev().map(|node| (node, false)).collect();
        while let Some((node, is_done)) = pending.pop() {
            if is_done {
                finished.push(node);
            } else if !std::mem::replace(&mut is_seen[node], true) {
                pending.push((node, true));
                pending.extend(self.neighbours(node, Direction::Incoming).map(|other| (other, false)));
            }
        }
        finished
    }
}

pub(crate) struct Neighbours<'a> {
    all: &'a [Edge],
    way: usize,
    next: u32,
}

impl Iterator for Neighbours<'_> {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        if self.next == NONE {
            return None;
        }
        let edge = &self.all[self.next as usize];
        self.next = edge.next[self.way];
        Some(edge.leads_to[self.way] as usize)
    }
}
