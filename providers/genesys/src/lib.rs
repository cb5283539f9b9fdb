//! A provider for a routing queue in the style of Genesys Cloud, over real HTTP.
//!
//! The API is a [`Simulation`] on loopback, not Genesys's own: the provider has no default endpoint and
//! speaks no TLS. The simulation has the traps of an awkward real API. [`naive_provider`] falls into each
//! and [`provider`] into none, as `tests/genesys/traps.rs` shows.
//!
//! | the API | the careful provider |
//! |---|---|
//! | wants OAuth client credentials | takes them from its block, or from `GENESYS_*` variables |
//! | lets tokens expire in mid-apply | shares one token, and refreshes it once |
//! | may be of another version | checks while it is configured |
//! | fills in defaults | makes those attributes optional and computed |
//! | sorts skills and gives them ids | keeps them in a set, and the ids apart |
//! | provisions slowly, and may fail | polls with backoff, having saved the queue first |
//! | answers reads from a stale copy | waits for the version that it wrote |
//! | archives what is deleted, and reserves its name | reads that as gone, and releases the name |
//! | limits the rate of requests | spaces its requests, and honours `Retry-After` |

mod careful;
mod http;
mod naive;
mod simulation;
mod wire;

pub use careful::{provider, provider_with_environment};
pub use naive::provider as naive_provider;
pub use simulation::{Counts, Quirks, Simulation};
pub use wire::{Queue, QueueFields, QueueState, Skill};
