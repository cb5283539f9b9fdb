//! Stands between a provider and its API: records what they say to each other, and makes the API seem to fail.
//!
//! What goes in and comes out is plain data: a [`Rule`], and [`Exchange`]s. The `Proxy` itself needs the feature
//! `proxy`, which is on by default.

mod endpoints;
mod exchange;
mod fault;
#[cfg(feature = "proxy")]
mod proxy;

pub use endpoints::{Origin, find_endpoints, rewrite_endpoints};
pub use exchange::{Access, Body, Exchange};
pub use fault::{Fault, Rule};
#[cfg(feature = "proxy")]
pub use proxy::{Error, Proxy};
