//! What can be known about a value before it is.

use std::sync::Arc;

use super::{Repr, Value};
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

impl Value {
    /// An unknown value with its refinement changed. Known and untyped values stay as they are.
    #[must_use]
    pub fn refined(mut self, refine: impl FnOnce(&mut Refinement)) -> Self {
        if let Repr::Unknown(ty, slot) = &mut self.repr
            && *ty != Type::Dynamic
        {
            let mut refinement = slot.take().map(Arc::unwrap_or_clone).unwrap_or_default();
            refine(&mut refinement);
            *slot = (refinement != Refinement::default()).then(|| Arc::new(refinement));
        }
        self
    }

    /// An unknown value that will not be null.
    #[must_use]
    pub fn not_null(self) -> Self {
        self.refined(|refinement| refinement.not_null = true)
    }
}
