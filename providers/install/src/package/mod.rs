//! A provider's package on disk.

pub mod hash;
mod hash_cache;
mod store;
mod unzip;

pub use hash_cache::HashCache;
pub use store::{Slot, executable};
pub use unzip::{Unpacking, unzip};
