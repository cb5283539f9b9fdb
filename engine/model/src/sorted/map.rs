//! A map in the order of its keys.

use std::borrow::Borrow;
use std::sync::atomic::AtomicUsize;
use std::{iter, vec};

use super::Iter;
use super::search::{Place, ROW, search, search_near};

/// A map in the order of its keys, with the methods of a `BTreeMap`.
pub struct SortedMap<K, V> {
    /// Most maps have only this row, and so allocate once. No row is empty unless the map is.
    first: Vec<(K, V)>,
    later: Vec<Vec<(K, V)>>,
    len: usize,
    /// Where the last search of a large map ended, as `row * ROW + position`. The next is often for the same key.
    recent: AtomicUsize,
}

impl<K, V> SortedMap<K, V> {
    /// An empty map.
    pub const fn new() -> Self {
        Self { first: Vec::new(), later: Vec::new(), len: 0, recent: AtomicUsize::new(0) }
    }

    /// How many entries there are.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The entries.
    pub fn iter(&self) -> Iter<'_, K, V> {
        Iter { front: &self.first, rows: &self.later, back: &[] }
    }

    /// The keys.
    pub fn keys(&self) -> impl DoubleEndedIterator<Item = &K> + Clone {
        self.iter().map(|(key, _)| key)
    }

    /// The values.
    pub fn values(&self) -> impl DoubleEndedIterator<Item = &V> + Clone {
        self.iter().map(|(_, value)| value)
    }

    /// The values, to change.
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut V> {
        self.values_mut_at((0, 0))
    }

    fn values_mut_at(&mut self, (row, at): Place) -> impl Iterator<Item = &mut V> {
        iter::once(&mut self.first).chain(&mut self.later).skip(row).flatten().skip(at).map(|(_, value)| value)
    }

    /// The keys, without the map.
    pub fn into_keys(self) -> impl Iterator<Item = K> {
        self.into_iter().map(|(key, _)| key)
    }

    /// The values, without the map.
    pub fn into_values(self) -> impl Iterator<Item = V> {
        self.into_iter().map(|(_, value)| value)
    }

    /// Drops the entries that `keep` does not want.
    pub fn retain(&mut self, mut keep: impl FnMut(&K, &mut V) -> bool) {
        self.len = 0;
        for row in 0..self.later.len() + 1 {
            self.row_mut(row).retain_mut(|(key, value)| keep(key, value));
            self.len += self.row(row).len();
        }
        self.drop_empty_rows();
    }

    fn drop_empty_rows(&mut self) {
        self.later.retain(|row| !row.is_empty());
        if self.first.is_empty() && !self.later.is_empty() {
            self.first = self.later.remove(0);
        }
    }

    fn row(&self, row: usize) -> &[(K, V)] {
        if row == 0 { &self.first } else { &self.later[row - 1] }
    }

    fn row_mut(&mut self, row: usize) -> &mut Vec<(K, V)> {
        if row == 0 { &mut self.first } else { &mut self.later[row - 1] }
    }

    /// Takes the first entry out.
    pub fn pop_first(&mut self) -> Option<(K, V)> {
        if self.is_empty() { None } else { Some(self.take((0, 0))) }
    }

    fn take(&mut self, (row, at): Place) -> (K, V) {
        let entry = self.row_mut(row).remove(at);
        if self.row(row).is_empty() {
            self.drop_empty_rows();
        }
        self.len -= 1;
        entry
    }

    fn put(&mut self, (mut row, mut at): Place, key: K, value: V) -> Place {
        if self.len == 0 {
            self.first.reserve_exact(1);
        } else if self.row(row).len() == ROW {
            // Keys that come in order leave full rows behind.
            let kept = if at == ROW && row == self.later.len() { ROW } else { ROW / 2 };
            let rest = self.row_mut(row).split_off(kept);
            self.later.insert(row, rest);
            if at >= kept {
                (row, at) = (row + 1, at - kept);
            }
        }
        self.row_mut(row).insert(at, (key, value));
        self.len += 1;
        (row, at)
    }

    fn find<Q: Ord + ?Sized>(&self, key: &Q) -> Result<Place, Place>
    where
        K: Borrow<Q>,
    {
        if self.len == 0 {
            return Err((0, 0));
        }
        let (width, compare) = (|row| self.row(row).len(), |(row, at): Place| self.row(row)[at].0.borrow().cmp(key));
        match self.later.len() {
            0 => search(1, &width, &compare),
            later => search_near(&self.recent, later + 1, &width, &compare),
        }
    }

    fn at(&self, (row, at): Place) -> &(K, V) {
        &self.row(row)[at]
    }

    fn value_at(&mut self, (row, at): Place) -> &mut V {
        &mut self.row_mut(row).as_mut_slice()[at].1
    }

    /// The value for a key.
    pub fn get<Q: Ord + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        if let Ok(place) = self.find(key) { Some(&self.at(place).1) } else { None }
    }

    /// The value for a key, with the map's own copy of the key.
    pub fn get_key_value<Q: Ord + ?Sized>(&self, key: &Q) -> Option<(&K, &V)>
    where
        K: Borrow<Q>,
    {
        let (key, value) = self.at(self.find(key).ok()?);
        Some((key, value))
    }

    /// The value for a key, to change.
    pub fn get_mut<Q: Ord + ?Sized>(&mut self, key: &Q) -> Option<&mut V>
    where
        K: Borrow<Q>,
    {
        if let Ok(place) = self.find(key) { Some(self.value_at(place)) } else { None }
    }

    /// Whether the key has a value.
    pub fn contains_key<Q: Ord + ?Sized>(&self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.find(key).is_ok()
    }

    /// Takes a key's value out.
    pub fn remove<Q: Ord + ?Sized>(&mut self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        if let Ok(place) = self.find(key) { Some(self.take(place).1) } else { None }
    }

    /// The entries whose keys are not less than `key`.
    pub fn iter_from<Q: Ord + ?Sized>(&self, key: &Q) -> Iter<'_, K, V>
    where
        K: Borrow<Q>,
    {
        let (Ok((row, at)) | Err((row, at))) = self.find(key);
        Iter { front: &self.row(row)[at..], rows: &self.later[row..], back: &[] }
    }

    /// The entries whose keys are less than `key`.
    pub fn iter_before<Q: Ord + ?Sized>(&self, key: &Q) -> Iter<'_, K, V>
    where
        K: Borrow<Q>,
    {
        let (Ok((row, at)) | Err((row, at))) = self.find(key);
        let (front, rows) = if row == 0 { Default::default() } else { (&self.first[..], &self.later[..row - 1]) };
        Iter { front, rows, back: &self.row(row)[..at] }
    }

    /// The values, to change, whose keys are not less than `key`.
    pub fn values_mut_from<Q: Ord + ?Sized>(&mut self, key: &Q) -> impl Iterator<Item = &mut V> + use<'_, K, V, Q>
    where
        K: Borrow<Q>,
    {
        let (Ok(place) | Err(place)) = self.find(key);
        self.values_mut_at(place)
    }
}

impl<K: Ord, V> SortedMap<K, V> {
    /// Sets a key's value, and gives the one that it had.
    pub fn insert(&mut self, key: K, value: V) -> Option<V> {
        match self.find(&key) {
            Ok(place) => Some(std::mem::replace(self.value_at(place), value)),
            Err(place) => {
                self.put(place, key, value);
                None
            }
        }
    }

    /// A key's place, whether or not it has a value.
    pub fn entry(&mut self, key: K) -> Entry<'_, K, V> {
        Entry { map: self, key }
    }
}

/// A key's place in a [`SortedMap`].
pub struct Entry<'a, K, V> {
    map: &'a mut SortedMap<K, V>,
    key: K,
}

impl<'a, K: Ord, V> Entry<'a, K, V> {
    /// The key's value, which `make` gives if there is none yet.
    pub fn or_insert_with(self, make: impl FnOnce() -> V) -> &'a mut V {
        let place = match self.map.find(&self.key) {
            Ok(place) => place,
            Err(place) => self.map.put(place, self.key, make()),
        };
        self.map.value_at(place)
    }

    /// The key's value, which is `value` if there is none yet.
    pub fn or_insert(self, value: V) -> &'a mut V {
        self.or_insert_with(|| value)
    }

    /// The key's value, which is the default if there is none yet.
    pub fn or_default(self) -> &'a mut V
    where
        V: Default,
    {
        self.or_insert_with(V::default)
    }
}

impl<'a, K, V> IntoIterator for &'a SortedMap<K, V> {
    type Item = (&'a K, &'a V);
    type IntoIter = Iter<'a, K, V>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<K, V> IntoIterator for SortedMap<K, V> {
    type Item = (K, V);
    type IntoIter = vec::IntoIter<(K, V)>;

    fn into_iter(mut self) -> Self::IntoIter {
        for row in self.later.as_mut_slice() {
            self.first.append(row);
        }
        self.first.into_iter()
    }
}

impl<K: Clone, V: Clone> Clone for SortedMap<K, V> {
    fn clone(&self) -> Self {
        if self.len == 0 {
            return Self::new();
        }
        Self { first: self.first.clone(), later: self.later.clone(), len: self.len, recent: AtomicUsize::new(0) }
    }
}
