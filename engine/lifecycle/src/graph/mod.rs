//! A configuration as a graph: one node for each block, whatever its number of instances.

mod declare;
mod link;
mod references;

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use planproof_lang::Expr;
use planproof_lang::config::{
    Call, Check, Import, Lifecycle, Local, Output, ProviderBlock, ProviderKey, Provisioner, Repetition, Variable,
};
use planproof_lang::syntax::Body;
use planproof_model::address::{AbsInstance, ConfigResource, Key, Mode, ModulePath, ProviderConfig, Resource};
use planproof_model::schema::Schema;
use planproof_model::sorted::SortedMap;
use planproof_model::{Diagnostics, Span, Text, Value};
pub(crate) use references::{Available, check_path};

use crate::state::DependencyGraph;

pub(crate) type NodeId = usize;
pub(crate) type ModuleId = usize;

pub(crate) const ROOT: ModuleId = 0;

pub(crate) struct Graph {
    pub nodes: Vec<Node>,
    pub modules: Vec<Module>,
    pub providers: SortedMap<ProviderConfig, NodeId>,
    /// For data sources and module calls, the nodes whose pending changes hold a read back.
    pub waits: SortedMap<NodeId, Vec<NodeId>>,
    /// What is wrong with references in the content of `dynamic` blocks. Each is reported only if it is evaluated.
    pub latent: Diagnostics,
    /// The nodes and edges as a plan records them in the state.
    pub plan_dependencies: Arc<DependencyGraph>,
    /// As an apply records them: there, a resource also waits for the actions that run before it.
    pub apply_dependencies: Arc<DependencyGraph>,
}

pub(crate) struct Node {
    /// The module that it has a value in. A call belongs to the calling module.
    pub module: ModuleId,
    /// Its place among the module's values.
    pub slot: usize,
    pub kind: Kind,
    pub edges: Vec<Edge>,
    /// What is wrong with its references. It is reported when the node is reached, as Terraform does.
    pub problems: Diagnostics,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Edge {
    pub to: NodeId,
    /// The one instance that the reference names, if it names one.
    pub key: Option<Key>,
    /// It comes from an `import` block, which an apply no longer looks at.
    pub plan_only: bool,
}

impl Edge {
    fn new(to: NodeId, key: Option<Key>) -> Self {
        Self { to, key, plan_only: false }
    }
}

pub(crate) enum Kind {
    Variable(Box<Input>),
    /// The `validation` blocks of a variable node.
    Validation(NodeId),
    Local(Text, Local),
    Output(Text, Box<Output>),
    /// Makes the instances of a child module.
    Call(ModuleId, Box<Call>),
    /// Done when everything in a child module is.
    CallDone(ModuleId),
    Provider(Box<Provider>),
    Block(Box<Block>),
    Trigger(Trigger),
    Check(Text, Box<Check>),
}

pub(crate) struct Input {
    pub variable: Variable,
    /// The argument in the module call.
    pub argument: Option<Expr>,
}

pub(crate) struct Provider {
    pub address: Arc<ProviderConfig>,
    pub block: Option<ProviderBlock>,
}

/// A resource, data, ephemeral, list or action block, or the place of one that an import expects.
pub(crate) struct Block {
    pub address: ConfigResource,
    pub body: Option<Arc<Body>>,
    /// Where the body's value is kept, if it is the same for every instance in every phase.
    pub constant: Option<OnceLock<Value>>,
    pub span: Span,
    pub repetition: Repetition,
    pub lifecycle: Lifecycle,
    pub provisioners: Vec<Provisioner>,
    pub provider: Arc<ProviderConfig>,
    /// Chooses among the instances of a provider block with `for_each`.
    pub provider_key: Option<ProviderKey>,
    pub provider_meta: Value,
    /// Empty if the provider lacks the type, which is then among the node's problems.
    pub schema: Arc<Schema>,
    pub imports: Vec<Import>,
    pub triggers: Vec<NodeId>,
    pub check: Option<Text>,
    pub include_resource: Option<Expr>,
    pub limit: Option<Expr>,
    /// Where the body refers to the block itself.
    pub self_reference: Option<Span>,
    /// The parts that can be evaluated, and so validated, though the node has problems.
    pub sound: Sound,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Sound {
    pub repetition: bool,
    pub body: bool,
    /// The `for_each` of its `dynamic` blocks. Without that, the body can be decoded but is not shown to the provider.
    pub expansion: bool,
}

/// One action of one `action_trigger` block.
#[derive(Clone, Copy)]
pub(crate) struct Trigger {
    pub resource: NodeId,
    pub action: NodeId,
    pub block_index: usize,
    pub action_index: usize,
    pub before: bool,
    pub after: bool,
}

#[derive(Default)]
pub(crate) struct Module {
    pub path: ModulePath,
    pub folder: PathBuf,
    /// The call's node and its `CallDone`, unless this is the root.
    pub call: Option<(NodeId, NodeId)>,
    pub slots: usize,
    pub variables: SortedMap<Text, NodeId>,
    pub validations: SortedMap<Text, NodeId>,
    pub locals: SortedMap<Text, NodeId>,
    pub outputs: SortedMap<Text, NodeId>,
    pub blocks: SortedMap<Resource, NodeId>,
    pub children: SortedMap<Text, ModuleId>,
}

impl Graph {
    pub fn module_at<'a>(&self, mut names: impl Iterator<Item = &'a Text>) -> Option<ModuleId> {
        names.try_fold(ROOT, |module, name| self.modules[module].children.get(name).copied())
    }

    /// The node of a block that is written in the configuration.
    pub fn declared(&self, module: ModuleId, resource: &Resource) -> Option<(NodeId, &Block)> {
        let node = *self.modules[module].blocks.get(resource)?;
        self.nodes[node].block().filter(|block| block.body.is_some()).map(|block| (node, block))
    }

    pub fn block_of(&self, address: &AbsInstance) -> Option<(NodeId, &Block)> {
        self.declared(self.module_at(address.module.iter().map(|(name, _)| name))?, &address.resource)
    }

    pub fn blocks(&self) -> impl Iterator<Item = (NodeId, &Block)> {
        self.nodes.iter().enumerate().filter_map(|(id, node)| Some((id, node.block()?)))
    }

    /// The node's address, for a message.
    pub fn name(&self, id: NodeId) -> String {
        let node = &self.nodes[id];
        let local = match &node.kind {
            Kind::Variable(input) => format!("var.{}", input.variable.name),
            Kind::Validation(variable) => return format!("{} (validation)", self.name(*variable)),
            Kind::Local(name, _) => format!("local.{name}"),
            Kind::Output(name, _) => format!("output.{name}"),
            Kind::Call(child, _) => return format!("{} (expand)", self.modules[*child].path),
            Kind::CallDone(child) => return format!("{} (close)", self.modules[*child].path),
            Kind::Provider(provider) => return provider.address.to_string(),
            Kind::Block(block) => return block.address.to_string(),
            Kind::Trigger(trigger) => return format!("{} (trigger)", self.name(trigger.action)),
            Kind::Check(name, _) => format!("check.{name}"),
        };
        if node.module == ROOT { local } else { format!("{}.{local}", self.modules[node.module].path) }
    }
}

impl Node {
    pub fn block(&self) -> Option<&Block> {
        match &self.kind {
            Kind::Block(block) => Some(block),
            _ => None,
        }
    }

    pub fn span(&self) -> Option<&Span> {
        match &self.kind {
            Kind::Variable(input) => Some(&input.variable.span),
            Kind::Local(_, local) => Some(&local.span),
            Kind::Output(_, output) => Some(&output.span),
            Kind::Call(_, call) => Some(&call.span),
            Kind::Provider(provider) => provider.block.as_ref().map(|block| &block.span),
            Kind::Block(block) => Some(&block.span),
            Kind::Check(_, check) => Some(&check.span),
            Kind::Validation(_) | Kind::CallDone(_) | Kind::Trigger(_) => None,
        }
    }
}

impl Block {
    pub fn mode(&self) -> Mode {
        self.address.resource.mode
    }

    pub fn has_conditions(&self) -> bool {
        !self.lifecycle.preconditions.is_empty() || !self.lifecycle.postconditions.is_empty()
    }

    /// Whether it stands for remote objects or values, as an action does not.
    pub fn is_resource(&self) -> bool {
        self.mode() != Mode::Action
    }
}
