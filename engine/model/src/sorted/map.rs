//! A map in the order of its keys.

use std::borrow::Borrow;
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::{fmt, iter, ops, vec};

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde::ser::{Serialize, SerializeMap, Serializer};

/// The most entries in a row, and so the most that an insertion moves, but for the rare one that splits a row.
const ROW: usize = 64;

/// A map in the order of its keys, with the methods of a `BTreeMap`.
pub struct SortedMap<K, V> {
    /// Most maps have only this row, and so allocate once. No row is empty unless the map is.
    first: Vec<(K, V)>,
    later: Vec<Vec<(K, V)>>,
    len: usize,
    /// Where the last search of a large map ended, as `row * ROW + position`. The next is often for the same key.
    recent: AtomicUsize,
}

/// A row, and a position in it.
type Place = (usize, usize);

type Width<'a> = &'a dyn Fn(usize) -> usize;

/// Orders the entry at a place against the one that is wanted.
type Compare<'a> = &'a dyn Fn(Place) -> Ordering;

fn search_near(recent: &AtomicUsize, rows: usize, width: Width<'_>, compare: Compare<'_>) -> Result<Place, Place> {
    let packed = recent.load(Relaxed);
    let (row, at) = (packed / ROW, packed % ROW);
    if row < rows && at < width(row) && compare((row, at)).is_eq() {
        return Ok((row, at));
    }
    let found = search(rows, width, compare);
    let (Ok((row, at)) | Err((row, at))) = found;
    recent.store(row * ROW + at, Relaxed);
    found
}

/// Where an entry is, or else where it belongs.
fn search(rows: usize, width: Width<'_>, compare: Compare<'_>) -> Result<Place, Place> {
    let (mut row, mut beyond) = (0, rows);
    while row + 1 < beyond {
        let middle = (row + beyond) / 2;
        match compare((middle, 0)) {
            Ordering::Greater => beyond = middle,
            _ => row = middle,
        }
    }
    let (mut low, mut high) = (0, width(row));
    while low < high {
        let middle = (low + high) / 2;
        match compare((row, middle)) {
            Ordering::Less => low = middle + 1,
            Ordering::Equal => return Ok((row, middle)),
            Ordering::Greater => high = middle,
        }
    }
    Err((row, low))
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

/// The entries of a [`SortedMap`].
pub struct Iter<'a, K, V> {
    front: &'a [(K, V)],
    rows: &'a [Vec<(K, V)>],
    back: &'a [(K, V)],
}

impl<K, V> Clone for Iter<'_, K, V> {
    fn clone(&self) -> Self {
        Self { ..*self }
    }
}

impl<'a, K, V> Iterator for Iter<'a, K, V> {
    type Item = (&'a K, &'a V);

    fn next(&mut self) -> Option<Self::Item> {
        match (self.front, self.rows) {
            ([], [row, rows @ ..]) => (self.front, self.rows) = (row, rows),
            ([], []) => (self.front, self.back) = (self.back, &[]),
            _ => {}
        }
        let [(key, value), rest @ ..] = self.front else { return None };
        self.front = rest;
        Some((key, value))
    }
}

impl<K, V> DoubleEndedIterator for Iter<'_, K, V> {
    fn next_back(&mut self) -> Option<Self::Item> {
        match (self.rows, self.back) {
            ([rows @ .., row], []) => (self.rows, self.back) = (rows, row),
            ([], []) => (self.front, self.back) = (&[], self.front),
            _ => {}
        }
        let [rest @ .., (key, value)] = self.back else { return None };
        self.back = rest;
        Some((key, value))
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

impl<K: Ord, V> Extend<(K, V)> for SortedMap<K, V> {
    fn extend<I: IntoIterator<Item = (K, V)>>(&mut self, entries: I) {
        for (key, value) in entries {
            self.insert(key, value);
        }
    }
}

impl<K: Ord, V> FromIterator<(K, V)> for SortedMap<K, V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        let mut map = Self::new();
        map.extend(entries);
        map
    }
}

impl<K: Ord, V, const N: usize> From<[(K, V); N]> for SortedMap<K, V> {
    fn from(entries: [(K, V); N]) -> Self {
        Self::from_iter(entries)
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

impl<K, V> Default for SortedMap<K, V> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K: Borrow<Q>, Q: Ord + ?Sized, V> ops::Index<&Q> for SortedMap<K, V> {
    type Output = V;

    fn index(&self, key: &Q) -> &V {
        self.get(key).expect("no entry found for key")
    }
}

impl<K: PartialEq, V: PartialEq> PartialEq for SortedMap<K, V> {
    fn eq(&self, other: &Self) -> bool {
        self.len == other.len && iter::zip(self, other).all(|(left, right)| left == right)
    }
}

impl<K: Eq, V: Eq> Eq for SortedMap<K, V> {}

impl<K: Hash, V: Hash> Hash for SortedMap<K, V> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.len.hash(state);
        self.iter().for_each(|entry| entry.hash(state));
    }
}

impl<K: fmt::Debug, V: fmt::Debug> fmt::Debug for SortedMap<K, V> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_map().entries(self).finish()
    }
}

impl<K: Serialize, V: Serialize> Serialize for SortedMap<K, V> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut map = out.serialize_map(Some(self.len))?;
        for (key, value) in self {
            map.serialize_entry(key, value)?;
        }
        map.end()
    }
}

impl<'de, K: Deserialize<'de> + Ord, V: Deserialize<'de>> Deserialize<'de> for SortedMap<K, V> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_map(Reader(PhantomData))
    }
}

struct Reader<K, V>(PhantomData<(K, V)>);

impl<'de, K: Deserialize<'de> + Ord, V: Deserialize<'de>> Visitor<'de> for Reader<K, V> {
    type Value = SortedMap<K, V>;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a map")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
        let mut map = SortedMap::new();
        while let Some((key, value)) = entries.next_entry()? {
            map.insert(key, value);
        }
        Ok(map)
    }
}
