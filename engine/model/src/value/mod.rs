//! Terraform's values: immutable, shared, and possibly null, unknown or marked.

mod build;
mod compare;
mod display;
mod marks;
mod ops;
mod refinement;
mod set_order;
mod walk;

use std::sync::{Arc, OnceLock};

pub use marks::Marks;
pub use refinement::{Bound, Refinement};

use crate::types::find;
use crate::{Number, Text, Type};

/// A Terraform value. Cloning one shares it.
///
/// `==` is exact: it compares types, marks and refinements, and an unknown equals a like unknown.
/// It displays as HCL, with sensitive and ephemeral parts hidden. The default is an untyped null.
#[derive(Clone)]
pub struct Value {
    repr: Repr,
    marks: Marks,
}

#[derive(Clone)]
enum Repr {
    Null(Type),
    Unknown(Type, Option<Arc<Refinement>>),
    Bool(bool),
    Number(Number),
    String(Text),
    List(Arc<Items<Value>>),
    Set(Arc<Items<Value>>),
    Tuple(Arc<Items<Value>>),
    Map(Arc<Items<(Text, Value)>>),
    Object(Arc<Items<(Text, Value)>>),
}

struct Items<T> {
    items: Vec<T>,
    /// Lists, sets and maps always have it, and so do most objects that follow a schema.
    given_type: Option<Type>,
    derived_type: OnceLock<Type>,
    summary: Summary,
}

impl<T> Items<T> {
    fn ty(&self, derive: fn(&[T]) -> Type) -> &Type {
        match &self.given_type {
            Some(ty) => ty,
            None => self.derived_type.get_or_init(|| derive(&self.items)),
        }
    }
}

/// Facts about everything inside a collection, so that asking for them walks nothing.
#[derive(Clone, Copy)]
struct Summary {
    unknown: bool,
    infinite: bool,
    marks: Marks,
    depth: u32,
    weight: u64,
}

/// A view of a value to match on.
#[derive(Clone, Copy, Debug)]
pub enum Kind<'a> {
    /// Null, of any type.
    Null,
    /// Not known until apply.
    Unknown,
    /// A bool.
    Bool(bool),
    /// A number.
    Number(&'a Number),
    /// A string, in Unicode's composed normal form.
    String(&'a Text),
    /// A list's elements.
    List(&'a [Value]),
    /// A set's elements, in Terraform's order.
    Set(&'a [Value]),
    /// A tuple's elements.
    Tuple(&'a [Value]),
    /// A map's entries, sorted by key.
    Map(&'a [(Text, Value)]),
    /// An object's attributes, sorted by name.
    Object(&'a [(Text, Value)]),
}

impl Value {
    /// What the value is.
    #[inline]
    pub fn kind(&self) -> Kind<'_> {
        match &self.repr {
            Repr::Null(_) => Kind::Null,
            Repr::Unknown(..) => Kind::Unknown,
            Repr::Bool(flag) => Kind::Bool(*flag),
            Repr::Number(number) => Kind::Number(number),
            Repr::String(text) => Kind::String(text),
            Repr::List(list) => Kind::List(&list.items),
            Repr::Set(set) => Kind::Set(&set.items),
            Repr::Tuple(tuple) => Kind::Tuple(&tuple.items),
            Repr::Map(map) => Kind::Map(&map.items),
            Repr::Object(object) => Kind::Object(&object.items),
        }
    }

    /// The value's type.
    #[inline]
    pub fn ty(&self) -> &Type {
        match &self.repr {
            Repr::Null(ty) | Repr::Unknown(ty, _) => ty,
            Repr::Bool(_) => &Type::Bool,
            Repr::Number(_) => &Type::Number,
            Repr::String(_) => &Type::String,
            Repr::List(all) | Repr::Set(all) | Repr::Tuple(all) => {
                all.ty(|items| Type::tuple(items.iter().map(|item| item.ty().clone())))
            }
            Repr::Map(all) | Repr::Object(all) => {
                all.ty(|items| Type::object(items.iter().map(|(name, item)| (name.clone(), item.ty().clone()))))
            }
        }
    }

    /// Whether the value's type is `constraint`, but for the parts that the constraint leaves open.
    pub fn conforms_to(&self, constraint: &Type) -> bool {
        match (&self.repr, constraint) {
            (_, Type::Dynamic) => true,
            // This spares deriving a type only to compare it.
            (Repr::Object(own), Type::Object(wanted)) if own.given_type.is_none() => {
                let (own, wanted) = (&own.items, wanted.attributes());
                own.len() == wanted.len() && own.iter().zip(wanted).all(|(a, b)| a.0 == b.0 && a.1.conforms_to(&b.1))
            }
            _ => crate::convert::conforms(self.ty(), constraint),
        }
    }

    /// Whether the value is known to be null.
    pub fn is_null(&self) -> bool {
        matches!(self.repr, Repr::Null(_))
    }

    /// Whether the value itself is unknown. A known collection may still hold unknowns.
    pub fn is_unknown(&self) -> bool {
        matches!(self.repr, Repr::Unknown(..))
    }

    /// Whether no part of the value is unknown.
    pub fn is_wholly_known(&self) -> bool {
        match &self.repr {
            Repr::List(all) | Repr::Set(all) | Repr::Tuple(all) => !all.summary.unknown,
            Repr::Map(all) | Repr::Object(all) => !all.summary.unknown,
            other => !matches!(other, Repr::Unknown(..)),
        }
    }

    /// Whether any number in the value is infinite, which no state file can hold.
    #[doc(hidden)]
    pub fn has_infinity(&self) -> bool {
        self.summary().infinite
    }

    /// What is already known about an unknown value.
    pub fn refinement(&self) -> Option<&Refinement> {
        match &self.repr {
            Repr::Unknown(_, refinement) => refinement.as_deref(),
            _ => None,
        }
    }

    /// The bool, if it is a known one.
    pub fn as_bool(&self) -> Option<bool> {
        match self.repr {
            Repr::Bool(flag) => Some(flag),
            _ => None,
        }
    }

    /// The number, if it is a known one.
    pub fn as_number(&self) -> Option<&Number> {
        match &self.repr {
            Repr::Number(number) => Some(number),
            _ => None,
        }
    }

    /// The number, if it is a known whole one that fits.
    pub fn as_i64(&self) -> Option<i64> {
        self.as_number()?.as_i64()
    }

    /// The string, if it is a known one.
    pub fn as_str(&self) -> Option<&str> {
        match &self.repr {
            Repr::String(text) => Some(text),
            _ => None,
        }
    }

    /// The elements of a known list, set or tuple.
    pub fn elements(&self) -> Option<&[Value]> {
        match &self.repr {
            Repr::List(all) | Repr::Set(all) | Repr::Tuple(all) => Some(&all.items),
            _ => None,
        }
    }

    /// The entries of a known map or object, sorted by name.
    pub fn entries(&self) -> Option<&[(Text, Value)]> {
        match &self.repr {
            Repr::Map(all) | Repr::Object(all) => Some(&all.items),
            _ => None,
        }
    }

    /// An object's attribute or a map's element. It does not inherit the container's marks.
    pub fn get(&self, name: &str) -> Option<&Value> {
        find(self.entries()?, name)
    }

    /// How many collections deep the value goes.
    #[doc(hidden)]
    pub fn depth(&self) -> usize {
        self.summary().depth as usize
    }

    /// Roughly the bytes that the value would take if none of it were shared.
    #[doc(hidden)]
    pub fn weight(&self) -> u64 {
        self.summary().weight
    }

    /// Where the content of a collection or a long string is, which its clones share.
    #[doc(hidden)]
    pub fn address(&self) -> Option<usize> {
        match &self.repr {
            Repr::List(all) | Repr::Set(all) | Repr::Tuple(all) => Some(Arc::as_ptr(all).addr()),
            Repr::Map(all) | Repr::Object(all) => Some(Arc::as_ptr(all).addr()),
            Repr::String(text) if text.is_heap_allocated() => Some(text.as_ptr().addr()),
            _ => None,
        }
    }

    /// Whether nothing could tell the two apart, as far as that can be seen without going through them.
    #[doc(hidden)]
    pub fn is_copy_of(&self, other: &Self) -> bool {
        match (&self.repr, &other.repr) {
            _ if self.marks != other.marks => false,
            (Repr::Number(left), Repr::Number(right)) => left.is_copy_of(right),
            _ if self.address().is_some() => self.address() == other.address(),
            _ => self == other,
        }
    }

    /// The type, where it is at hand without being derived from the parts.
    pub(crate) fn given_type(&self) -> Option<&Type> {
        match &self.repr {
            Repr::Tuple(all) => all.given_type.as_ref(),
            Repr::Object(all) => all.given_type.as_ref(),
            _ => Some(self.ty()),
        }
    }

    #[inline]
    fn summary(&self) -> Summary {
        let leaf =
            |unknown, bytes| Summary { unknown, infinite: false, marks: self.marks, depth: 0, weight: 32 + bytes };
        let inside = match &self.repr {
            Repr::List(all) | Repr::Set(all) | Repr::Tuple(all) => all.summary,
            Repr::Map(all) | Repr::Object(all) => all.summary,
            Repr::String(text) => return leaf(false, text.len() as u64),
            Repr::Number(number) => return Summary { infinite: number.is_infinite(), ..leaf(false, 0) },
            Repr::Unknown(..) => return leaf(true, 0),
            _ => return leaf(false, 0),
        };
        Summary { marks: inside.marks | self.marks, ..inside }
    }
}
