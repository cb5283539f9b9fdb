//! What each run, variable and provider of a test file waits for.

use std::collections::HashMap;

use planproof_lang::config::ProviderName;
use planproof_lang::config::testing::{Run, Subject, TestFile};
use planproof_lang::{Expr, Reference, Target};
use planproof_model::sorted::SortedSet;
use planproof_model::{Diagnostic, Text};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Node<'a> {
    Variable(&'a Text),
    Provider(&'a ProviderName),
    /// By its position in the file.
    Run(usize),
}

#[derive(Clone)]
pub(super) struct Order<'a> {
    nodes: Vec<Node<'a>>,
    numbers: HashMap<Node<'a>, usize>,
    dependents: Vec<Vec<usize>>,
    /// How many of each node's prerequisites have not ended.
    waiting: Vec<usize>,
    /// Whether one of them could not be carried out.
    is_halted: Vec<bool>,
    ready: SortedSet<usize>,
}

impl<'a> Order<'a> {
    pub fn of(file: &'a TestFile) -> Result<Self, Diagnostic> {
        let is_graph = file.dialect.rules().tests.form_a_graph;
        let variables = file.declarations.keys().chain(file.variables.keys()).map(Node::Variable);
        let parts = variables.chain(file.providers.keys().map(Node::Provider)).filter(|_| is_graph);
        let nodes: Vec<_> = parts.chain((0..file.runs.len()).map(Node::Run)).collect();
        let mut order = Self {
            numbers: nodes.iter().copied().zip(0..).collect(),
            dependents: vec![Vec::new(); nodes.len()],
            waiting: vec![0; nodes.len()],
            is_halted: vec![false; nodes.len()],
            ready: SortedSet::new(),
            nodes,
        };
        order.link_positions(file);
        if is_graph {
            order.link_references(file);
        }
        order.ready = (0..order.nodes.len()).filter(|node| order.waiting[*node] == 0).collect();
        order.clone().refuse_cycle(file)?;
        Ok(order)
    }

    /// The first node that waits for nothing, and whether it is to be skipped.
    pub fn take_ready(&mut self) -> Option<(Node<'a>, bool)> {
        self.ready.pop_first().map(|node| (self.nodes[node], self.is_halted[node]))
    }

    pub fn end(&mut self, node: Node<'a>, is_halted: bool) {
        for dependent in std::mem::take(&mut self.dependents[self.numbers[&node]]) {
            self.is_halted[dependent] |= is_halted;
            self.waiting[dependent] -= 1;
            self.ready.extend((self.waiting[dependent] == 0).then_some(dependent));
        }
    }

    fn link(&mut self, node: Node<'a>, prerequisite: Node<'_>) {
        if let Some(&prerequisite) = self.numbers.get(&prerequisite) {
            self.dependents[prerequisite].push(self.numbers[&node]);
            self.waiting[self.numbers[&node]] += 1;
        }
    }

    /// A run waits for those before it, unless both are parallel and have different states.
    fn link_positions(&mut self, file: &TestFile) {
        let (mut barrier, mut last_since) = (None, HashMap::new());
        for (position, (run, _)) in file.runs.iter().enumerate() {
            let mut earlier = Vec::from_iter(barrier);
            if run.parallel {
                earlier.extend(last_since.insert(&run.state_key, position));
            } else {
                earlier.extend(last_since.drain().map(|(_, position)| position));
                barrier = Some(position);
            }
            earlier.into_iter().for_each(|earlier| self.link(Node::Run(position), Node::Run(earlier)));
        }
    }

    fn link_references(&mut self, file: &'a TestFile) {
        let positions: HashMap<&Text, usize> = file.runs.iter().map(|(run, _)| &run.name).zip(0..).collect();
        for node in self.nodes.clone() {
            let references = match node {
                Node::Variable(name) => references(file.variables.get(name)),
                Node::Provider(name) => file.providers[name].block.body.references(),
                Node::Run(position) => self.link_run(position, &file.runs[position]),
            };
            for Reference { target, .. } in &references {
                match target {
                    Target::Variable(name) => self.link(node, Node::Variable(name)),
                    Target::Run(name) if let Some(&other) = positions.get(name) => self.link(node, Node::Run(other)),
                    _ => {}
                }
            }
        }
    }

    /// Links a run to what its module takes from the file, and returns its own references.
    fn link_run(&mut self, position: usize, (run, subject): &(Run, Subject)) -> Vec<Reference> {
        let declared = subject.config.iter().flat_map(|config| config.root.variables.keys());
        let variables = declared.filter(|name| !run.variables.contains_key(*name)).map(Node::Variable);
        for prerequisite in variables.chain(subject.providers.values().map(Node::Provider)) {
            self.link(Node::Run(position), prerequisite);
        }
        references(run.assertion_exprs().chain(run.variables.values()))
    }

    fn refuse_cycle(mut self, file: &TestFile) -> Result<(), Diagnostic> {
        while let Some((node, _)) = self.take_ready() {
            self.end(node, false);
        }
        let stuck = self.nodes.iter().zip(&self.waiting).filter(|(_, waiting)| **waiting > 0);
        let name = |(node, _): (&Node, _)| match *node {
            Node::Variable(name) => format!("var.{name}"),
            Node::Provider(name) => format!("provider.{name}"),
            Node::Run(position) => format!("run.{}", file.runs[position].0.name),
        };
        match &stuck.map(name).collect::<Vec<_>>()[..] {
            [] => Ok(()),
            names => {
                let detail = format!("In {}, none of these can come first: {}.", file.name, names.join(", "));
                let note = "a run waits for the runs before it, and for each of the file's variables that its module \
                            declares, unless it sets that variable itself";
                Err(Diagnostic::error("Cycle", detail).with_note(note))
            }
        }
    }
}

pub(super) fn references<'a>(exprs: impl IntoIterator<Item = &'a Expr>) -> Vec<Reference> {
    exprs.into_iter().flat_map(|expr| expr.references().into_iter().flatten()).collect()
}
