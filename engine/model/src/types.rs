//! Terraform's types.

use std::fmt;
use std::sync::Arc;

use crate::{Text, sorted};

/// A type, or a type constraint. Displays as Terraform's messages name it: `list of string`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Type {
    /// Any type: `any` in a variable, `dynamic` in a schema.
    #[default]
    Dynamic,
    /// `bool`.
    Bool,
    /// `number`.
    Number,
    /// `string`.
    String,
    /// `list(T)`.
    List(Arc<Type>),
    /// `set(T)`.
    Set(Arc<Type>),
    /// `map(T)`.
    Map(Arc<Type>),
    /// `tuple([...])`.
    Tuple(Arc<Vec<Type>>),
    /// `object({...})`.
    Object(Arc<ObjectType>),
}

/// The attributes of an object type.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct ObjectType {
    attributes: Vec<(Text, Type)>,
    optional: Vec<Text>,
    has_dynamic: bool,
}

impl ObjectType {
    /// Names and types, sorted by name.
    pub fn attributes(&self) -> &[(Text, Type)] {
        &self.attributes
    }

    /// One attribute's type.
    pub fn get(&self, name: &str) -> Option<&Type> {
        find(&self.attributes, name)
    }

    /// The sorted names that a conversion to this type may leave out.
    pub fn optional(&self) -> &[Text] {
        &self.optional
    }

    /// Whether a conversion to this type may leave the attribute out.
    pub fn is_optional(&self, name: &str) -> bool {
        self.optional.binary_search_by(|other| other.as_str().cmp(name)).is_ok()
    }
}

impl Type {
    /// `list(element)`.
    pub fn list(element: Type) -> Self {
        Self::List(Arc::new(element))
    }

    /// `set(element)`.
    pub fn set(element: Type) -> Self {
        Self::Set(Arc::new(element))
    }

    /// `map(element)`.
    pub fn map(element: Type) -> Self {
        Self::Map(Arc::new(element))
    }

    /// `tuple([...])`.
    pub fn tuple(elements: impl IntoIterator<Item = Type>) -> Self {
        Self::Tuple(Arc::new(elements.into_iter().collect()))
    }

    /// `object({...})`.
    pub fn object<K: Into<Text>>(attributes: impl IntoIterator<Item = (K, Type)>) -> Self {
        Self::object_with_optional(attributes, Vec::new())
    }

    /// An object constraint whose `optional` attributes may be left out.
    pub fn object_with_optional<K: Into<Text>>(
        attributes: impl IntoIterator<Item = (K, Type)>,
        mut optional: Vec<Text>,
    ) -> Self {
        let attributes = by_name(attributes.into_iter().map(|(name, ty)| (name.into(), ty)).collect());
        sorted::sort(&mut optional);
        let has_dynamic = attributes.iter().any(|(_, ty)| ty.has_dynamic());
        Self::Object(Arc::new(ObjectType { attributes, optional, has_dynamic }))
    }

    /// The element type of a list, set or map.
    pub fn element(&self) -> Option<&Type> {
        match self {
            Self::List(element) | Self::Set(element) | Self::Map(element) => Some(element),
            _ => None,
        }
    }

    /// The attributes of an object type.
    pub fn as_object(&self) -> Option<&ObjectType> {
        match self {
            Self::Object(object) => Some(object),
            _ => None,
        }
    }

    /// Whether this is `bool`, `number` or `string`.
    pub fn is_primitive(&self) -> bool {
        matches!(self, Self::Bool | Self::Number | Self::String)
    }

    /// Whether any part is [`Type::Dynamic`].
    pub fn has_dynamic(&self) -> bool {
        match self {
            Self::Dynamic => true,
            Self::Bool | Self::Number | Self::String => false,
            Self::List(element) | Self::Set(element) | Self::Map(element) => element.has_dynamic(),
            Self::Tuple(elements) => elements.iter().any(Self::has_dynamic),
            Self::Object(object) => object.has_dynamic,
        }
    }

    /// The type that a value has after conversion to this constraint.
    #[must_use]
    pub fn without_optional(&self) -> Self {
        match self {
            Self::List(element) => Self::list(element.without_optional()),
            Self::Set(element) => Self::set(element.without_optional()),
            Self::Map(element) => Self::map(element.without_optional()),
            Self::Tuple(elements) => Self::tuple(elements.iter().map(Self::without_optional)),
            Self::Object(object) => {
                Self::object(object.attributes.iter().map(|(name, ty)| (name.clone(), ty.without_optional())))
            }
            _ => self.clone(),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Dynamic => out.write_str("dynamic"),
            Self::Bool => out.write_str("bool"),
            Self::Number => out.write_str("number"),
            Self::String => out.write_str("string"),
            Self::List(element) => write!(out, "list of {element}"),
            Self::Set(element) => write!(out, "set of {element}"),
            Self::Map(element) => write!(out, "map of {element}"),
            Self::Tuple(_) => out.write_str("tuple"),
            Self::Object(_) => out.write_str("object"),
        }
    }
}

/// Sorts entries by name; of two with one name, the later wins.
pub(crate) fn by_name<T>(mut entries: Vec<(Text, T)>) -> Vec<(Text, T)> {
    if !entries.is_sorted_by(|a, b| a.0.as_str() < b.0.as_str()) {
        entries.reverse();
        entries.sort_by(|a, b| a.0.as_str().cmp(b.0.as_str()));
        entries.dedup_by(|a, b| a.0 == b.0);
    }
    entries
}

/// Looks a name up in entries that are sorted by name.
pub(crate) fn find<'a, T>(entries: &'a [(Text, T)], name: &str) -> Option<&'a T> {
    position(entries, name).map(|at| &entries[at].1)
}

/// Where a name is among entries that are sorted by name.
pub(crate) fn position<T>(entries: &[(Text, T)], name: &str) -> Option<usize> {
    // Most names differ in length, so a scan of a few reads less text than a search does.
    if entries.len() <= 24 {
        entries.iter().position(|entry| entry.0.as_str() == name)
    } else {
        entries.binary_search_by(|entry| entry.0.as_str().cmp(name)).ok()
    }
}
