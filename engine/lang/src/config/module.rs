//! A loaded configuration, as plain data.

use std::path::PathBuf;
use std::sync::Arc;

use planproof_model::address::{self, ModulePath, ProviderConfig, ProviderSource};
use planproof_model::sorted::SortedMap;
use planproof_model::{Diagnostics, Dialect, Span, Text, Value};

use super::{Address, AddressExpr, Condition, Dependency, Repetition, Resource, Variable};
use crate::files::Files;
use crate::syntax::Body;
use crate::{Expr, TypeConstraint};

/// A root module and all that it calls, statically checked.
#[derive(Clone)]
#[non_exhaustive]
pub struct Config {
    /// Where it was read from.
    pub files: Arc<dyn Files>,
    /// What loading had to say.
    pub warnings: Diagnostics,
    /// The root module.
    pub root: Module,
    /// Each provider configuration that is declared or used, with its block if it has one.
    pub providers: SortedMap<ProviderConfig, Option<ProviderBlock>>,
}

impl Config {
    /// The module that a chain of calls leads to.
    pub fn module(&self, path: &[Text]) -> Option<&Module> {
        self.root.descendant(path)
    }

    /// Every module, each before those that it calls.
    pub fn modules(&self) -> impl Iterator<Item = &Module> {
        self.root.tree()
    }

    /// The block at an address.
    pub fn resource(&self, address: &address::ConfigResource) -> Option<&Resource> {
        self.root.resource(address)
    }
}

impl std::fmt::Debug for Config {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Config").field("root", &self.root).field("providers", &self.providers).finish_non_exhaustive()
    }
}

/// One folder's declarations, at one place in the tree of calls.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Module {
    /// The calls that lead to it.
    pub path: ModulePath,
    /// Its folder, as `path.module` gives it.
    pub folder: PathBuf,
    /// The dialect that it was loaded in.
    pub dialect: Dialect,
    /// `variable` blocks.
    pub variables: SortedMap<Text, Variable>,
    /// The entries of all `locals` blocks.
    pub locals: SortedMap<Text, Local>,
    /// `output` blocks.
    pub outputs: SortedMap<Text, Output>,
    /// `resource`, `data`, `ephemeral`, `list` and `action` blocks.
    pub resources: SortedMap<address::Resource, Resource>,
    /// `module` blocks.
    pub calls: SortedMap<Text, Call>,
    /// The module that each of `calls` leads to.
    pub children: SortedMap<Text, Module>,
    /// `provider` blocks.
    pub providers: SortedMap<ProviderName, ProviderBlock>,
    /// The entries of `required_providers`, by local name.
    pub required_providers: SortedMap<Text, RequiredProvider>,
    /// `provider_meta` blocks.
    pub provider_meta: SortedMap<ProviderSource, Arc<Body>>,
    /// `moved` blocks.
    pub moved: Vec<Moved>,
    /// `removed` blocks.
    pub removed: Vec<Removed>,
    /// `import` blocks, which only the root has.
    pub imports: Vec<Import>,
    /// Where a called module has `import` blocks.
    pub(super) ignored_imports: Vec<Span>,
    /// `check` blocks.
    pub checks: SortedMap<Text, Check>,
    /// The `backend` or `cloud` block, which the engine ignores.
    pub backend: Option<crate::syntax::Block>,
    /// The header of the `encryption` block, which the engine ignores.
    pub encryption: Option<Span>,
    /// The `state_store` block.
    pub state_store: Option<StateStore>,
}

impl Module {
    /// This module and all that it leads to, each before those that it calls.
    pub fn tree(&self) -> impl Iterator<Item = &Module> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let module = pending.pop()?;
            pending.extend(module.children.values().rev());
            Some(module)
        })
    }

    /// What this module calls a provider.
    pub fn provider_name<'a>(&'a self, source: &'a ProviderSource) -> &'a Text {
        self.required_providers.iter().find(|(_, it)| it.source == *source).map_or(&source.name, |(name, _)| name)
    }

    /// Whether other values for its variables could make it load differently.
    pub fn is_shaped_by_variables(&self) -> bool {
        let sources = self.calls.values().flat_map(|call| call.version.iter().chain([&call.source]));
        let mut exprs = sources.chain(self.providers.values().flat_map(|block| &block.for_each));
        self.variables.values().any(|variable| variable.constant)
            || self.dialect.rules().static_variables && exprs.any(|expr| expr.constant().is_none())
    }

    pub(super) fn descendant(&self, path: &[Text]) -> Option<&Module> {
        path.iter().try_fold(self, |module, name| module.children.get(name))
    }

    pub(super) fn resource(&self, address: &address::ConfigResource) -> Option<&Resource> {
        self.descendant(&address.module)?.resources.get(&address.resource)
    }

    /// The provider that a local name stands for in this module.
    pub fn provider_source(&self, local_name: &str) -> ProviderSource {
        match self.required_providers.get(local_name) {
            Some(required) => required.source.clone(),
            None => self.dialect.implied_provider(&local_name.to_lowercase()),
        }
    }
}

/// One entry of a `locals` block.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Local {
    /// Its expression.
    pub value: Expr,
    /// The whole entry.
    pub span: Span,
}

/// An `output` block.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Output {
    /// `value`.
    pub value: Expr,
    /// `type`, to which the value is converted.
    pub ty: Option<TypeConstraint>,
    /// `description`.
    pub description: Option<Text>,
    /// `sensitive`.
    pub sensitive: bool,
    /// `ephemeral`.
    pub ephemeral: bool,
    /// `deprecated`.
    pub deprecated: Option<Text>,
    /// `depends_on`.
    pub depends_on: Vec<Dependency>,
    /// `precondition` blocks.
    pub preconditions: Vec<Condition>,
    /// The header.
    pub span: Span,
}

/// A `module` block.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Call {
    /// `source`.
    pub source: Expr,
    /// `version`.
    pub version: Option<Expr>,
    /// `count`, `for_each` or `enabled`.
    pub repetition: Repetition,
    /// The values for the child's variables. Each is declared, and no required one is missing.
    pub arguments: SortedMap<Text, Expr>,
    /// `providers`.
    pub providers: Vec<PassedProvider>,
    /// `depends_on`.
    pub depends_on: Vec<Dependency>,
    /// `ignore_nested_deprecations`.
    pub ignore_nested_deprecations: bool,
    /// The header.
    pub span: Span,
}

/// A provider configuration as one module names it: `cloud` or `cloud.west`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ProviderName {
    /// The provider's local name.
    pub local: Text,
    /// The configuration's alias.
    pub alias: Option<Text>,
}

impl std::fmt::Display for ProviderName {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.local)?;
        self.alias.iter().try_for_each(|alias| write!(out, ".{alias}"))
    }
}

/// One entry of a `providers` argument.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PassedProvider {
    /// The key: its name in the module that receives it.
    pub inner: ProviderName,
    /// The value: its name where it is passed from.
    pub outer: ProviderName,
    /// What follows that name in brackets, to choose one of its instances.
    pub key: Option<Expr>,
    /// The whole entry.
    pub span: Span,
}

/// A `provider` block. Its expressions belong to the module that holds it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ProviderBlock {
    /// What is left for the provider's schema.
    pub body: Arc<Body>,
    /// `version`, as written.
    pub version: Option<Text>,
    /// `for_each`. The block then stands for its `instances`, whose addresses [`ProviderConfig::instance`] gives.
    pub for_each: Option<Expr>,
    /// The `each.value` for each `each.key`, which are known while loading.
    pub instances: SortedMap<Text, Value>,
    /// The header.
    pub span: Span,
}

impl ProviderBlock {
    pub(super) fn new(body: Body, span: Span) -> Self {
        Self { body: Arc::new(body), version: None, for_each: None, instances: SortedMap::new(), span }
    }
}

/// One entry of `required_providers`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RequiredProvider {
    /// `source`.
    pub source: ProviderSource,
    /// `version`, as written.
    pub version: Option<Text>,
    /// `configuration_aliases`.
    pub aliases: Vec<Text>,
    /// The entry.
    pub span: Span,
}

/// A `moved` block. Both addresses are of one kind, and relative to the module that holds it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Moved {
    /// `from`.
    pub from: Address,
    /// `to`.
    pub to: Address,
    /// The header.
    pub span: Span,
}

/// A `removed` block.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Removed {
    /// `from`: relative to the module that holds it, and without keys.
    pub from: Address,
    /// `lifecycle.destroy`.
    pub destroy: bool,
    /// What runs before each object is deleted.
    pub provisioners: Vec<super::Provisioner>,
    /// The header.
    pub span: Span,
}

/// An `import` block.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Import {
    /// `to`.
    pub to: AddressExpr,
    /// `id` or `identity`.
    pub by: ImportBy,
    /// `for_each`.
    pub for_each: Option<Expr>,
    /// `provider`, as written.
    pub provider_name: Option<ProviderName>,
    /// The configuration of the target's resource block, or the one to generate such a block with.
    pub provider: ProviderConfig,
    /// The header.
    pub span: Span,
}

/// How an `import` block names the remote object.
#[derive(Clone, Debug)]
pub enum ImportBy {
    /// `id`.
    Id(Expr),
    /// `identity`.
    Identity(Expr),
}

/// A `check` block.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Check {
    /// Its own data source, which is among the module's resources.
    pub data: Option<address::Resource>,
    /// `assert` blocks.
    pub asserts: Vec<Condition>,
    /// The header.
    pub span: Span,
}

/// A `state_store` block. Its expressions are constant.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StateStore {
    /// The label.
    pub type_name: Text,
    /// What is left for the store's schema.
    pub body: Arc<Body>,
    /// The provider that implements it.
    pub source: ProviderSource,
    /// The nested `provider` block.
    pub provider: ProviderBlock,
    /// The header.
    pub span: Span,
}
