//! Going through a map's rows, from either end.

/// The entries of a [`SortedMap`](super::SortedMap).
pub struct Iter<'a, K, V> {
    pub(super) front: &'a [(K, V)],
    pub(super) rows: &'a [Vec<(K, V)>],
    pub(super) back: &'a [(K, V)],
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
