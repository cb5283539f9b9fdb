//! The graph's edges: what each node refers to, and what holds it.

use std::sync::Arc;

use planproof_lang::config::{self, AddressExpr, Condition, Dependency, ImportBy, Repetition};
use planproof_lang::syntax::Body;
use planproof_lang::{Expr, Reference, Target, decode};
use planproof_model::address::{Key, Mode};
use planproof_model::{Diagnostic, Diagnostics, Span, Step, schema, sorted};

use super::{Available, Block, Edge, Graph, Kind, ModuleId, NodeId, ROOT, Sound, Trigger};
use crate::connections::Connections;
use crate::provisioner::{self, CONNECTION};
use crate::state::DependencyGraph;

/// Gathers one node's edges, and the mistakes in its references.
struct Linker<'a> {
    graph: &'a Graph,
    node: NodeId,
    module: ModuleId,
    available: Available<'a>,
    edges: Vec<Edge>,
    waits: Vec<NodeId>,
    problems: Diagnostics,
    latent: Diagnostics,
    self_reference: Option<Span>,
    sound: Sound,
}

impl Graph {
    /// `sources` are the modules as they were loaded, by id.
    pub(super) fn link(&mut self, sources: &[&config::Module], connections: &Connections) {
        for id in 0..self.nodes.len() {
            let module = self.nodes[id].module;
            let mut linker = Linker {
                graph: self,
                node: id,
                module,
                available: Available::default(),
                edges: Vec::new(),
                waits: Vec::new(),
                problems: Diagnostics::new(),
                latent: Diagnostics::new(),
                self_reference: None,
                sound: Sound::default(),
            };
            linker.node(sources[module], connections);
            let Linker { mut edges, waits, problems, latent, self_reference, sound, .. } = linker;
            self.latent.extend(latent);
            if let Some((call, done)) = self.modules[module].call {
                edges.push(Edge::new(call, None));
                self.nodes[done].edges.push(Edge::new(id, None));
            }
            sorted::sort(&mut edges);
            edges.dedup();
            if !waits.is_empty() {
                self.waits.insert(id, waits);
            }
            let node = &mut self.nodes[id];
            node.edges.append(&mut edges);
            // Without a schema, the rest is not worth telling.
            let has_schema = !node.problems.has_errors();
            node.problems.extend(problems.into_iter().filter(|_| has_schema));
            if let Kind::Block(block) = &mut node.kind {
                block.self_reference = self_reference;
                block.constant = block.body.as_ref().is_some_and(|body| body.is_constant()).then(Default::default);
                block.sound = Sound { body: sound.body && has_schema, ..sound };
            }
        }
        self.plan_dependencies = Arc::new(self.dependencies());
        self.apply_dependencies = self.plan_dependencies.clone();
        for (id, node) in self.nodes.iter().enumerate().filter(|(_, node)| node.edges.iter().any(|it| it.plan_only)) {
            let lasting = node.edges.iter().filter(|edge| !edge.plan_only).map(|edge| edge.to as u32);
            Arc::make_mut(&mut self.apply_dependencies).edges[id] = lasting.collect();
        }
        for node in &self.nodes {
            if let Kind::Trigger(trigger @ Trigger { before: true, .. }) = node.kind {
                let causes = node.edges.iter().map(|edge| edge.to as u32);
                Arc::make_mut(&mut self.apply_dependencies).edges[trigger.resource].extend(causes);
            }
        }
    }

    fn dependencies(&self) -> DependencyGraph {
        let resource = |node: &super::Node| node.block().filter(|it| it.is_resource()).map(|it| it.address.clone());
        DependencyGraph {
            resources: self.nodes.iter().map(resource).collect(),
            edges: self.nodes.iter().map(|node| node.edges.iter().map(|edge| edge.to as u32).collect()).collect(),
        }
    }
}

impl<'a> Linker<'a> {
    fn node(&mut self, source: &config::Module, connections: &Connections) {
        let graph = self.graph;
        match &graph.nodes[self.node].kind {
            Kind::Variable(input) => {
                if let (Some(argument), Some((call, _))) = (&input.argument, graph.modules[self.module].call)
                    && let Kind::Call(_, block) = &graph.nodes[call].kind
                {
                    self.module = graph.nodes[call].module;
                    self.available = Available::under(&block.repetition);
                    self.expr(argument);
                }
            }
            Kind::Validation(variable) => {
                self.depend(*variable);
                if let Kind::Variable(input) = &graph.nodes[*variable].kind {
                    self.conditions(&input.variable.validations);
                }
            }
            Kind::Local(name, local) => {
                self.expr(&local.value);
                if let Some(span) = self.self_reference.take() {
                    let detail =
                        format!("Local value local.{name} cannot use its own result as part of its expression.");
                    self.problems.push(Diagnostic::error("Self-referencing local value", detail).at(&span));
                }
            }
            Kind::Output(_, output) => {
                self.expr(&output.value);
                self.conditions(&output.preconditions);
                self.depends_on(&output.depends_on);
            }
            Kind::Call(_, call) => {
                call.repetition.expr().into_iter().for_each(|expr| self.expr(expr));
                self.depends_on(&call.depends_on);
                self.available = Available::under(&call.repetition);
                call.providers.iter().flat_map(|passed| &passed.key).for_each(|key| self.expr(key));
            }
            Kind::CallDone(child) => graph.modules[*child].call.into_iter().for_each(|(call, _)| self.depend(call)),
            Kind::Provider(provider) => {
                if let (Some(block), Some(connection)) = (&provider.block, connections.get(&provider.address)) {
                    self.available.each = block.for_each.is_some();
                    self.body(&block.body, &connection.schema.provider.block);
                }
            }
            Kind::Block(block) => self.block(block, source),
            Kind::Trigger(trigger) => self.trigger(trigger),
            Kind::Check(name, check) => {
                self.available.check = Some(name);
                self.conditions(&check.asserts);
                let data = check.data.as_ref().and_then(|data| graph.declared(self.module, data));
                data.into_iter().for_each(|(node, _)| self.depend(node));
            }
        }
    }

    fn block(&mut self, block: &'a Block, source: &config::Module) {
        self.graph.providers.get(&*block.provider).into_iter().for_each(|node| self.depend(*node));
        block.repetition.expr().into_iter().for_each(|expr| self.expr(expr));
        if let Some(span) = self.self_reference.take() {
            let detail = format!("Configuration for {} may not refer to itself.", block.address.resource);
            self.problems.push(Diagnostic::error("Self-referential block", detail).at(&span));
        }
        let in_repetition = self.problems.errors().count();
        self.available = Available::under(&block.repetition);
        block.body.iter().for_each(|body| self.body(body, &block.schema.block));
        let in_body = self.self_reference.take();
        block.include_resource.iter().chain(&block.limit).for_each(|expr| self.expr(expr));
        let in_body_or_before = self.problems.errors().count();
        self.sound =
            Sound { repetition: in_repetition == 0, body: in_body_or_before == in_repetition, expansion: true };
        if let Some(body) = block.body.as_ref().filter(|_| !self.sound.body) {
            self.excuse_expansion(body, block, in_repetition);
        }
        if let Some(resource) = source.resources.get(&block.address.resource) {
            self.depends_on(&resource.depends_on);
        }

        block.provider_key.iter().filter(|key| key.passed_to.is_none()).for_each(|key| self.expr(&key.expr));

        let lifecycle = &block.lifecycle;
        lifecycle.replace_triggered_by.iter().for_each(|trigger| self.replace_trigger(trigger));
        self.conditions(&lifecycle.preconditions);
        self.available.own = Some(block);
        self.conditions(&lifecycle.postconditions);
        self.provisioners(block, source);
        self.imports(block);
        self.self_reference = in_body;
    }

    fn provisioners(&mut self, block: &Block, source: &config::Module) {
        // The block's own connection orders it even if no provisioner uses it, but only a user reports its mistakes.
        if let Some(connection) = source.resources.get(&block.address.resource).and_then(|it| it.connection.as_ref()) {
            let sound = self.problems.len();
            self.body(connection, &CONNECTION);
            self.problems.truncate(sound);
        }
        for provisioner in &block.provisioners {
            self.body(&provisioner.body, provisioner::schema(&provisioner.kind));
            provisioner.connection.iter().for_each(|connection| self.body(connection, &CONNECTION));
            if self.problems.has_errors() {
                return;
            }
        }
    }

    /// Terraform goes on to decode a body whose only wrong references are in the `for_each` of `dynamic` blocks.
    fn excuse_expansion(&mut self, body: &Body, block: &Block, earlier: usize) {
        let mistakes = || self.problems.errors().skip(earlier);
        let is_expanded = |span: &Span| decode::is_expanded(body, &block.schema.block, span);
        if !mistakes().all(|mistake| mistake.span.as_ref().is_some_and(is_expanded)) {
            return;
        }
        // A variable or a local value stands for anything then, but a resource or a module is not there at all.
        for span in mistakes().filter_map(|mistake| mistake.span.as_ref()) {
            let root = span.text().split(['.', '[']).next().unwrap_or_default();
            if !matches!(root, "var" | "local" | "count" | "each" | "path" | "terraform") {
                let detail = format!("There is no variable named {root:?}.");
                self.latent.push(Diagnostic::error("Unknown variable", detail).at(span));
            }
        }
        (self.sound.body, self.sound.expansion) = (true, false);
    }

    fn replace_trigger(&mut self, trigger: &AddressExpr) {
        self.all(trigger.references());
        let resource = &trigger.target.resource;
        match self.graph.declared(self.module, resource) {
            Some((node, _)) if node == self.node => {}
            Some((to, _)) => {
                self.edges.push(Edge::new(to, trigger.constant().map(|it| it.key).filter(|_| trigger.is_keyed())))
            }
            None => {
                let detail =
                    format!("A resource {resource} has not been declared in {}", self.graph.title(self.module));
                self.problems.push(Diagnostic::error("Reference to undeclared resource", detail).at(&trigger.span));
            }
        }
    }

    fn imports(&mut self, block: &Block) {
        let own_edges = self.edges.len();
        self.module = ROOT;
        for import in &block.imports {
            self.available = Available::default();
            import.for_each.iter().for_each(|expr| self.import_argument(expr, "for_each", "for_each expression"));
            self.available.each = import.for_each.is_some();
            match &import.by {
                ImportBy::Id(expr) => self.import_argument(expr, "import id", "import ID"),
                ImportBy::Identity(expr) => self.expr(expr),
            }
            self.all(import.to.references());
        }
        self.edges[own_edges..].iter_mut().for_each(|edge| edge.plan_only = true);
    }

    fn import_argument(&mut self, expr: &Expr, argument: &str, noun: &str) {
        self.self_reference = None;
        self.expr(expr);
        if let Some(span) = self.self_reference.take() {
            let detail = format!("The {noun} cannot reference the resource being imported.");
            self.problems.push(Diagnostic::error(format!("Invalid {argument} argument"), detail).at(&span));
        }
    }

    /// Only what the action and the condition need: the order against the resource differs by phase.
    fn trigger(&mut self, trigger: &Trigger) {
        self.depend(trigger.action);
        let Some(block) = self.graph.nodes[trigger.resource].block() else { return };
        self.available = Available::under(&block.repetition);
        let Some(condition) = &block.lifecycle.action_triggers[trigger.block_index].condition else { return };
        self.expr(condition);
    }

    fn conditions(&mut self, conditions: &[Condition]) {
        for condition in conditions {
            self.expr(&condition.condition);
            self.expr(&condition.error_message);
        }
    }

    fn depends_on(&mut self, dependencies: &[Dependency]) {
        let sound = self.problems.len();
        for dependency in dependencies {
            let reference = match dependency {
                Ok(reference) => reference,
                Err(mistake) => {
                    self.problems.push(mistake.clone());
                    continue;
                }
            };
            let is_action = matches!(&reference.target, Target::Resource(resource) if resource.mode == Mode::Action);
            let keyed = usize::from(matches!(reference.rest.first(), Some(Step::Index(_))));
            let output = usize::from(matches!(reference.target, Target::Module(_)));
            let mistake = if is_action {
                "Actions can not be referenced in depends_on. Use depends_on on the resource that triggers the action \
                 instead."
            } else if reference.rest.len() > keyed + output {
                "References in depends_on must be to a whole object (resource, etc), not to an attribute of an object."
            } else if self.problems.len() > sound {
                // After a mistake, Terraform looks no name up.
                continue;
            } else {
                let reached = self.reference(reference);
                self.waits.extend(reached);
                // To wait for what is deprecated is not to use it.
                self.problems.extract_if(sound.., |problem| !problem.is_error()).for_each(drop);
                continue;
            };
            self.problems.push(Diagnostic::error("Invalid depends_on reference", mistake).at(&reference.span));
        }
    }

    fn body(&mut self, body: &Body, schema: &schema::Block) {
        let (references, before) = (decode::references(body, schema), self.problems.len());
        let are_well_formed = references.is_ok();
        self.all(references);
        let is_latent = |problem: &mut Diagnostic| {
            let is_generated = |span: &Span| decode::is_generated(body, schema, span);
            are_well_formed && problem.is_error() && problem.span.as_ref().is_some_and(is_generated)
        };
        self.latent.extend(self.problems.extract_if(before.., is_latent));
    }

    fn expr(&mut self, expr: &Expr) {
        self.all(expr.references());
    }

    fn all(&mut self, references: Result<Vec<Reference>, Diagnostics>) {
        let is_data = self.graph.nodes[self.node].block().is_some_and(|block| block.mode() == Mode::Data);
        match references {
            Err(errors) => self.problems.extend(errors),
            Ok(references) => {
                for reference in &references {
                    let reached = self.reference(reference);
                    if is_data && matches!(&reference.target, Target::Resource(to) if to.mode == Mode::Managed) {
                        self.waits.extend(reached);
                    }
                }
            }
        }
    }

    fn reference(&mut self, reference: &Reference) -> Option<NodeId> {
        let found = self.graph.look_up(self.module, reference, &self.available, &mut self.problems)?;
        if found == self.node {
            self.self_reference.get_or_insert_with(|| reference.span.clone());
            return None;
        }
        let key = match (&self.graph.nodes[found].kind, reference.rest.first()) {
            (Kind::Block(block), Some(Step::Index(key)))
                if matches!(block.repetition, Repetition::Count(_) | Repetition::ForEach(_)) =>
            {
                Key::from_value(key)
            }
            _ => None,
        };
        self.edges.push(Edge::new(found, key));
        Some(found)
    }

    fn depend(&mut self, to: NodeId) {
        self.edges.push(Edge::new(to, None));
    }
}
