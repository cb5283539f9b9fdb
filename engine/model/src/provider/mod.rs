//! The one interface between the engine and any provider: plugin protocol 6.11, over values.
//!
//! Values in requests and responses carry no marks. An absent object or identity is a null.
//! Each message is built from its default: `ReadResponse::default().state(value)`.

mod calls;
mod factory;
mod messages;
mod raw_state;
mod state_store;

/// The attribute that an `impl Provider` needs.
pub use async_trait::async_trait;
pub use calls::Provider;
pub use factory::{LogListener, ProviderFactory, Sandbox};
pub use messages::*;
pub use raw_state::RawState;
pub use state_store::*;

/// For our own crates, since each new call breaks an implementation. With both traits in scope, calls are ambiguous.
#[doc(hidden)]
pub mod wrapping {
    pub use super::calls::Wrapper;
}
