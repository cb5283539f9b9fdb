//! Terraform's plugin protocol, in both directions, behind the
//! [`Provider`](planproof_model::provider::Provider) trait.
//!
//! - With the feature `client`, `Plugin` makes a provider of any binary that speaks protocol 5 or 6.
//! - With the feature `server`, `serve` makes any provider a binary that Terraform and OpenTofu
//!   run, and `Server` serves one from inside a test.
//!
//! Both are on by default, and both need a Unix-like system.
//!
//! ```no_run
//! use planproof::Harness;
//! use planproof_plugin::Plugin;
//!
//! let mut tf = Harness::new().provider("random", Plugin::at("./terraform-provider-random"));
//! tf.apply(r#"resource "random_pet" "a" {}"#);
//! ```

#![cfg(any(feature = "client", feature = "server"))]
#![warn(missing_docs)]

#[cfg(feature = "client")]
mod client;
mod conventions;
mod grpc;
mod msgpack;
mod proto;
mod reattach;
#[cfg(feature = "server")]
mod server;
mod translate;

#[cfg(feature = "client")]
pub use client::Plugin;
#[cfg(feature = "server")]
pub use server::{Server, serve};
