//! The schema of one object.

use std::sync::OnceLock;

use super::{Attribute, Nested, Nesting};
use crate::types::find;
use crate::{Step, Text, Type, Value};

/// An attribute or a nested block.
#[derive(Clone, Debug, PartialEq)]
pub enum Member {
    /// `name = value`.
    Attribute(Attribute),
    /// `name { … }`.
    Block(Nested),
}

impl Member {
    /// The attribute, if it is one.
    pub fn as_attribute(&self) -> Option<&Attribute> {
        match self {
            Self::Attribute(attribute) => Some(attribute),
            Self::Block(_) => None,
        }
    }

    /// The objects inside a nested block or nested attribute.
    pub fn nested(&self) -> Option<&Nested> {
        match self {
            Self::Attribute(attribute) => attribute.nested.as_deref(),
            Self::Block(nested) => Some(nested),
        }
    }

    /// The type of its value. Blocks whose types may differ from each other form a tuple or an
    /// object rather than a list or a map, so their type is dynamic.
    pub fn ty(&self) -> Type {
        match self {
            Self::Attribute(attribute) => attribute.ty.clone(),
            Self::Block(Nested { nesting: Nesting::List | Nesting::Map, block, .. }) if block.ty().has_dynamic() => {
                Type::Dynamic
            }
            Self::Block(nested) => nested.ty(),
        }
    }
}

impl From<Attribute> for Member {
    fn from(attribute: Attribute) -> Self {
        Self::Attribute(attribute)
    }
}

impl From<Nested> for Member {
    fn from(nested: Nested) -> Self {
        Self::Block(nested)
    }
}

/// The attributes and nested blocks of one object.
#[derive(Clone, Debug, Default)]
pub struct Block {
    members: Vec<(Text, Member)>,
    implied: OnceLock<Implied>,
    /// The deprecation message, which may be empty, if it is deprecated.
    pub deprecated: Option<Text>,
    /// Its documentation.
    pub description: Text,
}

#[derive(Clone, Debug)]
struct Implied {
    ty: Type,
    sensitive: bool,
    write_only: bool,
    empty: OnceLock<Value>,
}

impl Block {
    /// A block with nothing in it.
    pub fn new() -> Self {
        Self::default()
    }

    /// The block with a member added or replaced.
    #[must_use]
    pub fn with(mut self, name: impl Into<Text>, member: impl Into<Member>) -> Self {
        self.insert(name, member);
        self
    }

    /// Adds or replaces a member.
    pub fn insert(&mut self, name: impl Into<Text>, member: impl Into<Member>) {
        let name = name.into();
        self.implied.take();
        match self.members.binary_search_by(|entry| entry.0.cmp(&name)) {
            Ok(at) => self.members[at].1 = member.into(),
            Err(at) => self.members.insert(at, (name, member.into())),
        }
    }

    /// The members, sorted by name, and so in step with the attributes of a conforming object.
    pub fn members(&self) -> &[(Text, Member)] {
        &self.members
    }

    /// One member.
    pub fn get(&self, name: &str) -> Option<&Member> {
        find(&self.members, name)
    }

    /// The members that are attributes.
    pub fn attributes(&self) -> impl Iterator<Item = (&Text, &Attribute)> {
        self.members.iter().filter_map(|(name, member)| Some((name, member.as_attribute()?)))
    }

    /// The members that a path goes through, outermost first, as far as the schema describes it.
    pub fn members_along<'a>(&'a self, path: &[Step]) -> impl Iterator<Item = &'a Member> {
        let (mut block, mut steps) = (Some(self), path.iter());
        std::iter::from_fn(move || {
            let member = block?.get(steps.next()?.name()?)?;
            block = member.nested().map(|nested| &nested.block);
            if member.nested().is_some_and(|nested| !matches!(nested.nesting, Nesting::Single | Nesting::Group)) {
                steps.next();
            }
            Some(member)
        })
    }

    /// The type of a conforming object.
    pub fn ty(&self) -> &Type {
        &self.implied().ty
    }

    /// Whether an attribute at any depth is sensitive.
    pub fn has_sensitive(&self) -> bool {
        self.implied().sensitive
    }

    /// Whether an attribute at any depth is write-only.
    pub fn has_write_only(&self) -> bool {
        self.implied().write_only
    }

    /// Where the value of the block with nothing written in it is kept.
    pub(super) fn empty(&self) -> &OnceLock<Value> {
        &self.implied().empty
    }

    fn implied(&self) -> &Implied {
        self.implied.get_or_init(|| {
            let any = |flag: fn(&Attribute) -> bool, inside: fn(&Block) -> bool| {
                self.members.iter().any(|(_, member)| {
                    member.as_attribute().is_some_and(flag) || member.nested().is_some_and(|it| inside(&it.block))
                })
            };
            Implied {
                ty: Type::object(self.members.iter().map(|(name, member)| (name.clone(), member.ty()))),
                sensitive: any(|attribute| attribute.sensitive, Block::has_sensitive),
                write_only: any(|attribute| attribute.write_only, Block::has_write_only),
                empty: OnceLock::new(),
            }
        })
    }
}

impl PartialEq for Block {
    fn eq(&self, other: &Self) -> bool {
        (&self.members, &self.deprecated, &self.description) == (&other.members, &other.deprecated, &other.description)
    }
}
