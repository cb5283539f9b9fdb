//! The graph's nodes: one for each thing that the configuration declares.

use std::sync::Arc;

use planproof_lang::config::{self, Config, Event};
use planproof_lang::decode::decode_constant;
use planproof_lang::suggest::did_you_mean;
use planproof_model::address::{ConfigResource, Mode, ProviderConfig};
use planproof_model::schema::ProviderSchema;
use planproof_model::sorted::{self, SortedMap};
use planproof_model::{Diagnostic, Diagnostics, Span, Text, Value};

use super::{Block, Graph, Input, Kind, Module, ModuleId, Node, NodeId, Provider, ROOT, Trigger};
use crate::connections::Connections;

impl Graph {
    /// `connections` must hold every provider that a block uses.
    pub fn build(config: &Config, connections: &Connections) -> Result<Self, Diagnostics> {
        let mut graph = Self {
            nodes: Vec::new(),
            modules: vec![Module::default()],
            providers: SortedMap::new(),
            waits: SortedMap::new(),
            latent: Diagnostics::new(),
            plan_dependencies: Arc::default(),
            apply_dependencies: Arc::default(),
        };
        let mut errors = Diagnostics::new();
        let mut sources = Vec::new();
        let mut pending = vec![(ROOT, &config.root, None)];
        while let Some((id, module, call)) = pending.pop() {
            graph.declare_values(id, module, call);
            for resource in module.resources.values() {
                graph.declare_block(id, module, resource, connections);
            }
            graph.declare_triggers(id, module, &mut errors);
            for ((name, call), child) in module.calls.iter().zip(module.children.values()) {
                pending.push((graph.declare_call(id, name, call), child, Some(call)));
            }
            sources.push((id, module));
        }
        for (address, block) in &config.providers {
            let module = graph.module_at(address.module.iter()).unwrap_or(ROOT);
            let provider = Provider { address: Arc::new(address.clone()), block: block.clone() };
            let node = graph.add(module, Kind::Provider(Box::new(provider)));
            graph.providers.insert(address.clone(), node);
        }
        for import in &config.root.imports {
            errors.extend(graph.declare_import(import, connections).err());
        }
        if errors.has_errors() {
            return Err(errors);
        }
        sorted::sort_by_key(&mut sources, |(id, _)| *id);
        graph.link(&sources.into_iter().map(|(_, module)| module).collect::<Vec<_>>(), connections);
        Ok(graph)
    }

    fn add(&mut self, module: ModuleId, kind: Kind) -> NodeId {
        let slot = self.modules[module].slots;
        self.modules[module].slots += 1;
        self.nodes.push(Node { module, slot, kind, edges: Vec::new(), problems: Diagnostics::new() });
        self.nodes.len() - 1
    }

    fn declare_values(&mut self, id: ModuleId, module: &config::Module, call: Option<&config::Call>) {
        self.modules[id].path = module.path.clone();
        self.modules[id].folder = module.folder.clone();
        for (name, variable) in &module.variables {
            let argument = call.and_then(|call| call.arguments.get(name).cloned());
            let node = self.add(id, Kind::Variable(Box::new(Input { variable: variable.clone(), argument })));
            self.modules[id].variables.insert(name.clone(), node);
            if !variable.validations.is_empty() {
                let validation = self.add(id, Kind::Validation(node));
                self.modules[id].validations.insert(name.clone(), validation);
            }
        }
        for (name, local) in &module.locals {
            let node = self.add(id, Kind::Local(name.clone(), local.clone()));
            self.modules[id].locals.insert(name.clone(), node);
        }
        for (name, output) in &module.outputs {
            let node = self.add(id, Kind::Output(name.clone(), Box::new(output.clone())));
            self.modules[id].outputs.insert(name.clone(), node);
        }
        for (name, check) in &module.checks {
            self.add(id, Kind::Check(name.clone(), Box::new(check.clone())));
        }
    }

    fn declare_call(&mut self, id: ModuleId, name: &Text, call: &config::Call) -> ModuleId {
        let child = self.modules.len();
        let nodes = (self.add(id, Kind::Call(child, Box::new(call.clone()))), self.add(id, Kind::CallDone(child)));
        self.modules.push(Module { call: Some(nodes), ..Module::default() });
        self.modules[id].children.insert(name.clone(), child);
        child
    }

    fn declare_block(
        &mut self,
        id: ModuleId,
        module: &config::Module,
        resource: &config::Resource,
        connections: &Connections,
    ) {
        let address = ConfigResource { module: module.path.clone(), resource: resource.address.clone() };
        let node = self.add_block(id, address, &resource.provider, &resource.type_span, connections);
        let Node { kind: Kind::Block(block), problems, .. } = &mut self.nodes[node] else { return };
        block.body = Some(resource.body.clone());
        block.span = resource.span.clone();
        block.repetition = resource.repetition.clone();
        block.lifecycle = resource.lifecycle.clone();
        block.provisioners = resource.provisioners.clone();
        block.provider_key = resource.provider_key.clone();
        block.check = resource.check.clone();
        block.include_resource = resource.include_resource.clone();
        block.limit = resource.limit.clone();

        let source = &resource.provider.source;
        let (Some(body), Some(connection)) = (module.provider_meta.get(source), connections.get(&resource.provider))
        else {
            return;
        };
        match connection.schema.provider_meta.as_ref().map(|schema| decode_constant(body, &schema.block)) {
            Some(Ok(meta)) => block.provider_meta = meta,
            Some(Err(errors)) => problems.extend(errors),
            None => {
                let detail = format!(
                    "The resource {} belongs to a provider that doesn't support provider_meta blocks",
                    resource.address
                );
                let summary = format!("Provider {source} doesn't support provider_meta");
                problems.push(Diagnostic::error(summary, detail).at(&resource.span));
            }
        }
    }

    /// A block node with nothing written in it.
    fn add_block(
        &mut self,
        module: ModuleId,
        address: ConfigResource,
        provider: &ProviderConfig,
        span: &Span,
        connections: &Connections,
    ) -> NodeId {
        let connection = connections.get(provider);
        let resource = address.resource.clone();
        let schema = connection.as_ref().and_then(|it| it.schema.of(resource.mode).get(&resource.type_name).cloned());
        let problem = connection.as_ref().and_then(|connection| match schema {
            None => Some(unsupported_type(&address, provider, &connection.schema)),
            Some(_) if resource.mode == Mode::List => unlistable(&resource.type_name, &connection.schema),
            Some(_) => None,
        });
        let block = Block {
            address,
            body: None,
            constant: None,
            span: span.clone(),
            repetition: Default::default(),
            lifecycle: Default::default(),
            provisioners: Vec::new(),
            provider: connection.map_or_else(|| Arc::new(provider.clone()), |it| it.address.clone()),
            provider_key: None,
            provider_meta: Value::default(),
            schema: schema.unwrap_or_default(),
            imports: Vec::new(),
            triggers: Vec::new(),
            check: None,
            include_resource: None,
            limit: None,
            self_reference: None,
            sound: Default::default(),
        };
        let node = self.add(module, Kind::Block(Box::new(block)));
        self.nodes[node].problems.extend(problem.map(|problem| problem.at(span)));
        self.modules[module].blocks.insert(resource, node);
        node
    }

    fn declare_triggers(&mut self, id: ModuleId, module: &config::Module, errors: &mut Diagnostics) {
        for resource in module.resources.values().filter(|resource| !resource.lifecycle.action_triggers.is_empty()) {
            let owner = self.modules[id].blocks[&resource.address];
            let mut triggers = Vec::new();
            for (block_index, trigger) in resource.lifecycle.action_triggers.iter().enumerate() {
                let is_before = |event: &Event| matches!(event, Event::BeforeCreate | Event::BeforeUpdate);
                let (before, after) = (trigger.events.iter().any(is_before), !trigger.events.iter().all(is_before));
                for (action_index, named) in trigger.actions.iter().enumerate() {
                    let Some((action, _)) = self.declared(id, &named.target.resource) else {
                        errors.push(missing_action(&named.target).at(&named.span));
                        continue;
                    };
                    let trigger = Trigger { resource: owner, action, block_index, action_index, before, after };
                    triggers.push(self.add(id, Kind::Trigger(trigger)));
                }
            }
            if let Kind::Block(block) = &mut self.nodes[owner].kind {
                block.triggers = triggers;
            }
        }
    }

    fn declare_import(&mut self, import: &config::Import, connections: &Connections) -> Result<(), Diagnostic> {
        let target = &import.to.target;
        let module = self.module_at(target.module.iter()).ok_or_else(|| {
            let detail = format!(
                "The configuration for the given import target {target} does not exist. All target instances must \
                 have an associated configuration to be imported."
            );
            Diagnostic::error("Configuration for import target does not exist", detail).at(&import.to.span)
        })?;
        let node = match self.modules[module].blocks.get(&target.resource) {
            Some(node) => *node,
            None => self.add_block(module, target.clone(), &import.provider, &import.to.span, connections),
        };
        if let Kind::Block(block) = &mut self.nodes[node].kind {
            block.imports.push(import.clone());
        }
        Ok(())
    }
}

fn missing_action(action: &ConfigResource) -> Diagnostic {
    Diagnostic::error(
        "action_trigger actions references non-existent action",
        format!(
            "The lifecycle action_trigger actions list contains a reference to the action \"{action}\" that does not \
             exist in the configuration of this module."
        ),
    )
}

fn unsupported_type(address: &ConfigResource, provider: &ProviderConfig, schema: &ProviderSchema) -> Diagnostic {
    let (mode, name) = (address.resource.mode, &address.resource.type_name);
    let noun = match mode {
        Mode::Data => "data source",
        Mode::Ephemeral => "ephemeral resource",
        Mode::List => "list resource",
        Mode::Action => "action type",
        _ => "resource type",
    };
    let suggestion = match mode {
        Mode::Managed if schema.data_sources.contains(name) => format!(
            "\n\nDid you intend to use the data source {name:?}? If so, declare this using a \"data\" block instead \
             of a \"resource\" block."
        ),
        Mode::Data if schema.resources.contains(name) => format!(
            "\n\nDid you intend to use the managed resource type {name:?}? If so, declare this using a \"resource\" \
             block instead of a \"data\" block."
        ),
        _ => did_you_mean(name, schema.of(mode).names().map(Text::as_str)),
    };
    let detail = format!("The provider {} does not support {noun} {name:?}.{suggestion}", provider.source.short());
    Diagnostic::error(format!("Invalid {noun}"), detail)
}

fn unlistable(name: &str, schema: &ProviderSchema) -> Option<Diagnostic> {
    if schema.resources.get(name).is_some_and(|resource| resource.identity.is_some()) {
        return None;
    }
    let others = schema.resources.names().map(Text::as_str).filter(|other| *other != name);
    let detail = format!(
        "A list resource must have the name of the managed resource that it lists, and that resource must have an \
         identity. The provider has no such resource named {name:?}.{}",
        did_you_mean(name, others)
    );
    Some(Diagnostic::error("Invalid list resource", detail))
}
