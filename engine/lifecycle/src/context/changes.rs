//! The changes that a plan has found so far.

use planproof_model::address::AbsInstance;
use planproof_model::sorted::{self, SortedMap};

use crate::plan::Change;
use crate::state::Place;

#[derive(Default)]
pub(crate) struct Changes {
    all: Vec<Change>,
    /// Of the first changes. Only triggers look one up, so most plans never build it.
    index: SortedMap<Place, usize>,
}

fn place(change: &Change) -> Place {
    (change.address.clone(), change.deposed.clone())
}

impl Changes {
    /// Each object gets one change at most.
    pub fn add(&mut self, change: Change) {
        if self.all.is_empty() {
            self.all.reserve_exact(1);
        }
        self.all.push(change);
    }

    /// The change to an instance's current object, or else the one that comes next by address.
    pub fn at_or_after(&mut self, address: &AbsInstance) -> Option<&Change> {
        let indexed = self.index.len();
        self.index.extend(self.all[indexed..].iter().map(place).zip(indexed..));
        self.index.iter_from(&(address.clone(), None)).next().map(|(_, at)| &self.all[*at])
    }

    pub fn into_sorted(mut self) -> Vec<Change> {
        sorted::sort_by_key(&mut self.all, place);
        self.all
    }
}
