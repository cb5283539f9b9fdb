//! Attributes, and objects nested in attributes or blocks.

use super::{Block, Constraint};
use crate::{Text, Type};

/// How many objects are nested, and how they are told apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nesting {
    /// One or none.
    Single,
    /// Exactly one: an absent block counts as an empty one.
    Group,
    /// By position.
    List,
    /// By content.
    Set,
    /// By key.
    Map,
}

/// Nested objects: a nested block, or the inside of a nested attribute.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Nested {
    /// How the objects are collected.
    pub nesting: Nesting,
    /// The schema of each.
    pub block: Block,
    /// The fewest blocks allowed.
    pub min_items: usize,
    /// The most blocks allowed, or 0 for no limit.
    pub max_items: usize,
    /// What a nested block's validators require.
    pub constraints: Vec<Constraint>,
}

impl Nested {
    /// Nested objects without limits.
    pub fn new(nesting: Nesting, block: Block) -> Self {
        Self { nesting, block, min_items: 0, max_items: 0, constraints: Vec::new() }
    }

    /// The type of all the objects together.
    pub fn ty(&self) -> Type {
        let object = self.block.ty().clone();
        match self.nesting {
            Nesting::Single | Nesting::Group => object,
            Nesting::List => Type::list(object),
            Nesting::Set => Type::set(object),
            Nesting::Map => Type::map(object),
        }
    }
}

/// One attribute of a [`Block`].
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Attribute {
    /// The type. For a nested attribute it is the one that `nested` implies.
    pub ty: Type,
    /// The objects inside a nested attribute.
    pub nested: Option<Box<Nested>>,
    /// The configuration must set it.
    pub required: bool,
    /// The configuration may set it.
    pub optional: bool,
    /// The provider may set it.
    pub computed: bool,
    /// It is never shown.
    pub sensitive: bool,
    /// It goes to the provider and is never stored.
    pub write_only: bool,
    /// The deprecation message, which may be empty, if it is deprecated.
    pub deprecated: Option<Text>,
    /// Its documentation.
    pub description: Text,
    /// What its validators require. These do not cross the plugin protocol.
    pub constraints: Vec<Constraint>,
}

macro_rules! flags {
    ($($flag:ident),*) => {$(
        #[doc = concat!("Sets `", stringify!($flag), "`.")]
        #[must_use]
        pub fn $flag(mut self) -> Self {
            self.$flag = true;
            self
        }
    )*};
}

impl Attribute {
    /// An attribute of a plain type, with no flag set.
    pub fn new(ty: Type) -> Self {
        Self { ty, ..Self::default() }
    }

    /// A nested attribute, with no flag set.
    pub fn nested(nesting: Nesting, block: Block) -> Self {
        let nested = Nested::new(nesting, block);
        Self { ty: nested.ty(), nested: Some(Box::new(nested)), ..Self::default() }
    }

    flags!(required, optional, computed, sensitive, write_only);

    /// Adds a constraint.
    #[must_use]
    pub fn constraint(mut self, constraint: Constraint) -> Self {
        self.constraints.push(constraint);
        self
    }
}
