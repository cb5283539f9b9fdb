//! Ordered collections and sorting that cost little to compile, and little to run in a debug build.
//!
//! The standard library's B-tree and sort are compiled anew for each type and each closure, which made them a third of
//! all the code in a user's first build.

mod iter;
mod map;
mod search;
mod set;
mod traits;

use std::cmp::Ordering;

pub use iter::Iter;
pub use map::{Entry, SortedMap};
pub use set::SortedSet;

/// A stable sort.
pub fn sort<T: Ord>(items: &mut [T]) {
    sort_by(items, T::cmp);
}

/// A stable sort by a comparison.
pub fn sort_by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    let swaps = swaps_to_sort(items.len(), &|left, right| compare(&items[left], &items[right]));
    rearrange(items, swaps);
}

/// A stable sort by a key, which is worked out once for each item.
pub fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    if items.len() > 1 {
        let mut keys = Vec::with_capacity(items.len());
        for item in &*items {
            keys.push(key(item));
        }
        rearrange(items, swaps_to_sort(keys.len(), &|left, right| keys[left].cmp(&keys[right])));
    }
}

fn rearrange<T>(items: &mut [T], swaps: Vec<(usize, usize)>) {
    for (left, right) in swaps {
        items.swap(left, right);
    }
}

/// Sorts positions instead of items, so that one copy of the sort serves every type.
fn swaps_to_sort(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<(usize, usize)> {
    let mut swaps = Vec::new();
    if (1..count).all(|at| compare(at - 1, at).is_le()) {
        return swaps;
    }
    let mut sources: Vec<usize> = (0..count).collect();
    sources.sort_by(|left, right| compare(*left, *right));
    for first in 0..count {
        // Follows the cycle of moves that starts here, and marks each place as done.
        let mut at = first;
        while let source = std::mem::replace(&mut sources[at], at)
            && source != first
        {
            swaps.push((at, source));
            at = source;
        }
    }
    swaps
}
