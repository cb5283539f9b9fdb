//! The plugin protocol's messages and calls, versions 5.11 and 6.11.
//!
//! One definition serves both versions, and several calls, wherever the bytes are the same. A map
//! is written as the repeated entries that it is on the wire, an enumeration as its number, and
//! the members of a `oneof` as optional fields.

// A client alone, or a server alone, leaves some of the protocol unused.
#![cfg_attr(not(all(feature = "client", feature = "server")), allow(dead_code))]

#[macro_use]
mod notation;

pub(crate) mod calls;
mod common;
mod lifecycle;
mod operations;
mod schema;
mod state_store;

pub(crate) use self::{common::*, lifecycle::*, operations::*, schema::*, state_store::*};

/// A major version of the protocol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Protocol {
    V5,
    V6,
}

impl Protocol {
    pub(crate) fn from_number(number: u32) -> Option<Self> {
        match number {
            5 => Some(Self::V5),
            6 => Some(Self::V6),
            _ => None,
        }
    }
}

/// One call of the provider service.
pub(crate) trait Call {
    type Request: prost::Message + Default;
    type Response: prost::Message + Default;
    const NAME_5: &str;
    const NAME: &str;
    const PATH_5: &str;
    const PATH: &str;
}
