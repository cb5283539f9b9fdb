//! One worker's proxy between the provider and its API, and the provider's log.

#[cfg_attr(not(feature = "intercept"), path = "absent.rs")]
mod proxied;

pub(crate) use proxied::Tap;
