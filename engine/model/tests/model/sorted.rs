//! The ordered collections and the sort agree with the standard library's.

use std::collections::BTreeMap;

use planproof_model::sorted::{self, SortedMap};

#[test]
fn a_map_follows_a_b_tree_through_random_changes() {
    for (seed, keys) in [(0, 5), (1, 100), (2, 1_000), (3, 5_000)] {
        let mut random = fastrand::Rng::with_seed(seed);
        let ascending = || (0..keys / 2).map(|key| (key, 0));
        let (mut ours, mut theirs) = (SortedMap::from_iter(ascending()), BTreeMap::from_iter(ascending()));
        for round in 0..5_000 {
            let key = random.u32(..keys);
            match random.u32(..1_000) {
                0 => {
                    ours.retain(|other, _| other % 3 != 0 && *other > key / 2);
                    theirs.retain(|other, _| other % 3 != 0 && *other > key / 2);
                }
                1..5 => assert!(ours.iter_from(&key).eq(theirs.range(key..))),
                5..10 => assert!(ours.iter_from(&key).rev().eq(theirs.range(key..).rev())),
                10..15 => assert!(ours.iter_before(&key).rev().eq(theirs.range(..key).rev())),
                15..20 => assert!(ours.values_mut_from(&key).eq(theirs.range_mut(key..).map(|(_, value)| value))),
                20..50 => assert_eq!(ours.pop_first(), theirs.pop_first()),
                50..250 => assert_eq!(ours.remove(&key), theirs.remove(&key)),
                250..450 => assert_eq!(ours.entry(key).or_insert(round), theirs.entry(key).or_insert(round)),
                _ => assert_eq!(ours.insert(key, round), theirs.insert(key, round)),
            }
            assert_eq!((ours.len(), ours.get(&(key + 1))), (theirs.len(), theirs.get(&(key + 1))));
        }
        assert!(ours.iter().eq(&theirs) && ours.into_iter().eq(theirs));
    }
}

#[test]
fn sorting_keeps_equal_items_in_their_order() {
    let mut random = fastrand::Rng::with_seed(0);
    for length in 0..200 {
        let mut expected: Vec<_> = (0..length).map(|position| (random.u8(..20), position)).collect();
        let (mut by_key, mut by_comparison) = (expected.clone(), expected.clone());
        expected.sort_by_key(|(key, _)| *key);
        sorted::sort_by_key(&mut by_key, |(key, _)| *key);
        sorted::sort_by(&mut by_comparison, |left, right| left.0.cmp(&right.0));
        assert_eq!([&by_key, &by_comparison], [&expected; 2]);
    }
}
