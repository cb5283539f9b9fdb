//! Everything that one provider serves.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, LazyLock};

use super::Block;
use crate::address::Mode;
use crate::record::records;
use crate::{Diagnostics, Text, Type};

records! {
    /// The schema of a resource, data source, provider configuration or the like.
    #[derive(PartialEq)]
    pub struct Schema {
        /// The version that stored objects are upgraded to.
        version: u64,
        /// The object.
        block: Block,
        /// A managed resource's identity.
        identity: Option<Identity>,
    }

    /// The schema of a resource's identity.
    #[derive(PartialEq)]
    pub struct Identity {
        /// The version that stored identities are upgraded to.
        version: u64,
        /// The attributes. Here `required` and `optional` mean "for import".
        block: Block,
    }

    /// A provider function's signature.
    #[derive(PartialEq)]
    pub struct Function {
        /// The fixed parameters.
        parameters: Vec<Parameter>,
        /// The parameter that takes any further arguments.
        variadic: Option<Parameter>,
        /// The result's type.
        returns: Type,
        /// Its documentation.
        description: Text,
        /// The deprecation message, if it is deprecated.
        deprecated: Option<Text>,
    }

    /// One parameter of a provider function.
    #[derive(PartialEq)]
    pub struct Parameter {
        /// Its name in messages.
        name: Text,
        /// The type that arguments are converted to.
        ty: Type,
        /// Whether a null argument is passed on rather than refused.
        allow_null: bool,
        /// Whether an unknown argument is passed on rather than making the result unknown.
        allow_unknown: bool,
        /// Its documentation.
        description: Text,
    }

    /// The optional calls that a provider wants.
    #[derive(Copy, PartialEq)]
    pub struct Capabilities {
        /// It is asked to plan deletions too.
        plan_destroy: bool,
        /// It can take over objects of other resource types.
        move_resource_state: bool,
        /// It can say what configuration suits an imported object.
        generate_resource_config: bool,
    }

    /// All of a provider's schemas.
    pub struct ProviderSchema {
        /// The `provider` block.
        provider: Schema,
        /// The `provider_meta` block.
        provider_meta: Option<Schema>,
        /// Managed resources.
        resources: Schemas,
        /// Data sources.
        data_sources: Schemas,
        /// Ephemeral resources.
        ephemeral_resources: Schemas,
        /// The `config` blocks of list resources.
        list_resources: Schemas,
        /// The `config` blocks of actions.
        actions: Schemas,
        /// State stores.
        state_stores: Schemas,
        /// Functions.
        functions: BTreeMap<Text, Arc<Function>>,
        /// The optional calls that it wants.
        capabilities: Capabilities,
        /// The warnings that came with the schemas.
        warnings: Diagnostics,
    }
}

impl From<Block> for Schema {
    fn from(block: Block) -> Self {
        Self { block, ..Self::default() }
    }
}

impl ProviderSchema {
    /// The schemas for one kind of block.
    pub fn of(&self, mode: Mode) -> &Schemas {
        match mode {
            Mode::Managed => &self.resources,
            Mode::Data => &self.data_sources,
            Mode::Ephemeral => &self.ephemeral_resources,
            Mode::List => &self.list_resources,
            Mode::Action => &self.actions,
        }
    }
}

type Lazy = LazyLock<Arc<Schema>, Box<dyn FnOnce() -> Arc<Schema> + Send>>;

/// Schemas by type name. A large provider has thousands, so each can be built on first use.
#[derive(Clone, Default)]
pub struct Schemas(BTreeMap<Text, Arc<Lazy>>);

impl Schemas {
    /// Adds or replaces a schema.
    pub fn insert(&mut self, name: impl Into<Text>, schema: impl Into<Arc<Schema>>) {
        let schema = schema.into();
        self.insert_lazy(name, move || schema);
    }

    /// Adds or replaces a schema that is built when it is first asked for.
    pub fn insert_lazy(&mut self, name: impl Into<Text>, build: impl FnOnce() -> Arc<Schema> + Send + 'static) {
        self.0.insert(name.into(), Arc::new(LazyLock::new(Box::new(build))));
    }

    /// Adds all of another's schemas, without building them.
    pub fn extend(&mut self, other: &Self) {
        self.0.extend(other.0.clone());
    }

    /// One type's schema.
    pub fn get(&self, name: &str) -> Option<&Arc<Schema>> {
        self.0.get(name).map(|lazy| LazyLock::force(lazy))
    }

    /// Whether there is such a type.
    pub fn contains(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// The type names, sorted.
    pub fn names(&self) -> impl Iterator<Item = &Text> {
        self.0.keys()
    }

    /// Every type with its schema, which builds them all.
    pub fn iter(&self) -> impl Iterator<Item = (&Text, &Arc<Schema>)> {
        self.0.iter().map(|(name, lazy)| (name, LazyLock::force(lazy)))
    }
}

impl fmt::Debug for Schemas {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_set().entries(self.names()).finish()
    }
}
