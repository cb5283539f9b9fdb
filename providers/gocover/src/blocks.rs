//! A set of blocks.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

/// A set of blocks, each by its position in [`Code::blocks`](crate::Code::blocks). It means nothing for another build.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Blocks(BTreeSet<u32>);

impl Blocks {
    /// How many it holds.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether it holds `block`.
    pub fn contains(&self, block: u32) -> bool {
        self.0.contains(&block)
    }

    /// In rising order.
    pub fn iter(&self) -> impl Iterator<Item = u32> {
        self.0.iter().copied()
    }

    /// Adds those of `other`, and tells how many were new.
    pub fn add(&mut self, other: &Self) -> usize {
        other.iter().filter(|block| self.0.insert(*block)).count()
    }

    /// Those that `other` has too.
    #[must_use]
    pub fn within(&self, other: &Self) -> Self {
        Self(&self.0 & &other.0)
    }

    /// Those that `other` lacks.
    #[must_use]
    pub fn without(&self, other: &Self) -> Self {
        Self(&self.0 - &other.0)
    }
}

impl FromIterator<u32> for Blocks {
    fn from_iter<I: IntoIterator<Item = u32>>(blocks: I) -> Self {
        Self(blocks.into_iter().collect())
    }
}
