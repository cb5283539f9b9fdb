//! Functions on lists, sets, maps, tuples and objects.

pub(super) mod maps;
pub(super) mod search;
pub(super) mod sequences;
pub(super) mod sets;
