//! Finds a key's place among a map's rows. It knows nothing of their types, and so is compiled once.

use std::cmp::Ordering;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// The most entries in a row, and so the most that an insertion moves, but for the rare one that splits a row.
pub const ROW: usize = 64;

/// A row, and a position in it.
pub type Place = (usize, usize);

type Width<'a> = &'a dyn Fn(usize) -> usize;

/// Orders the entry at a place against the one that is wanted.
type Compare<'a> = &'a dyn Fn(Place) -> Ordering;

/// As `search`, but it first tries where the last one ended.
pub fn search_near(recent: &AtomicUsize, rows: usize, width: Width<'_>, compare: Compare<'_>) -> Result<Place, Place> {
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
pub fn search(rows: usize, width: Width<'_>, compare: Compare<'_>) -> Result<Place, Place> {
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
