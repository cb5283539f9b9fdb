//! What can be known about a value before it is.

use std::sync::Arc;

use super::{Kind, Repr, Value};
use crate::convert::conforms;
use crate::{Number, Text, Type};

/// One end of a range of numbers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bound {
    /// Where the range ends.
    pub number: Number,
    /// Whether the end itself is in the range.
    pub inclusive: bool,
}

/// Promises about an unknown value. Those that do not suit its type have no effect.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Refinement {
    /// It will not be null.
    pub not_null: bool,
    /// The string will start with this.
    pub prefix: Text,
    /// The number will be at least this.
    pub lower: Option<Bound>,
    /// The number will be at most this.
    pub upper: Option<Bound>,
    /// The collection will have at least this many elements.
    pub min_length: usize,
    /// The collection will have at most this many elements.
    pub max_length: Option<usize>,
}

/// A list whose length is known becomes a list of that many unknowns, up to this many.
const MAX_SPELLED_OUT: usize = 100_000;

impl Refinement {
    /// The known value, if these promises leave only one shape for a value of type `ty`.
    fn only_value(&self, ty: &Type) -> Option<Value> {
        let unknowns = |element: &Type, count| std::iter::repeat_n(Value::unknown(element.clone()), count);
        match (ty, self.max_length.filter(|most| *most == self.min_length)) {
            _ if !self.not_null => None,
            (Type::Number, _) => {
                let only = self.lower.as_ref().filter(|lower| lower.inclusive && self.lower == self.upper)?;
                Some(only.number.clone().into())
            }
            (Type::List(element), Some(count @ ..=MAX_SPELLED_OUT)) => {
                Some(Value::list(Type::clone(element), unknowns(element, count)))
            }
            (Type::Set(element), Some(count @ ..=1)) => {
                Some(Value::set(Type::clone(element), unknowns(element, count)))
            }
            (Type::Map(element), Some(0)) => Some(Value::map::<Text>(Type::clone(element), [])),
            _ => None,
        }
    }
}

impl Value {
    /// An unknown value with its refinement changed. Known and untyped values stay as they are.
    ///
    /// The result is known if the refinement leaves no choice, as with a list that is not null and has no elements.
    #[must_use]
    pub fn refined(mut self, refine: impl FnOnce(&mut Refinement)) -> Self {
        if let Repr::Unknown(ty, slot) = &mut self.repr
            && *ty != Type::Dynamic
        {
            let mut refinement = slot.take().map(Arc::unwrap_or_clone).unwrap_or_default();
            refine(&mut refinement);
            if let Some(known) = refinement.only_value(ty) {
                return known.marked(self.marks);
            }
            *slot = (refinement != Refinement::default()).then(|| Arc::new(refinement));
        }
        self
    }

    /// An unknown value that will not be null.
    #[must_use]
    pub fn not_null(self) -> Self {
        self.refined(|refinement| refinement.not_null = true)
    }

    /// What is certain about the value, whether it is known or not.
    pub fn range(&self) -> Refinement {
        let mut range = Refinement { not_null: true, ..Refinement::default() };
        match self.kind() {
            Kind::Null | Kind::Unknown => return self.refinement().cloned().unwrap_or_default(),
            Kind::String(text) => range.prefix = text.clone(),
            Kind::Number(number) => {
                range.lower = Some(Bound { number: number.clone(), inclusive: true });
                range.upper = range.lower.clone();
            }
            Kind::Set(items) if items.len() > 1 && !self.is_wholly_known() => {}
            Kind::List(items) | Kind::Set(items) => {
                (range.min_length, range.max_length) = (items.len(), Some(items.len()))
            }
            Kind::Map(entries) => (range.min_length, range.max_length) = (entries.len(), Some(entries.len())),
            Kind::Bool(_) | Kind::Tuple(_) | Kind::Object(_) => {}
        }
        range
    }

    /// Whether the type and refinement of this unknown value allow it to turn out as `other`.
    pub fn may_become(&self, other: &Self) -> bool {
        let (promised, actual) = (self.range(), other.range());
        let apart = |lower: &Option<Bound>, upper: &Option<Bound>| match (lower, upper) {
            (Some(lower), Some(upper)) if lower.inclusive && upper.inclusive => lower.number > upper.number,
            (Some(lower), Some(upper)) => lower.number >= upper.number,
            _ => false,
        };
        let (least, most) = match other.kind() {
            Kind::Set(items) => (actual.min_length.max(items.len().min(1)), Some(items.len())),
            _ => (actual.min_length, actual.max_length),
        };
        match other.kind() {
            Kind::Null => !promised.not_null,
            _ if !conforms(other.ty(), self.ty()) => false,
            Kind::String(text) => text.starts_with(promised.prefix.as_str()),
            _ => {
                !apart(&promised.lower, &actual.upper)
                    && !apart(&actual.lower, &promised.upper)
                    && most.is_none_or(|most| promised.min_length <= most)
                    && promised.max_length.is_none_or(|limit| least <= limit)
            }
        }
    }
}
