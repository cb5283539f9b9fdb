//! What passed between the provider and its API.

use std::fmt;

use planproof_intercept::{Access, Exchange};
use planproof_model::Text;
use serde::{Deserialize, Serialize};

use super::Record;
use crate::case::{Fault, Injection};

/// What the provider was asked to do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Call {
    #[default]
    Configure,
    Read,
    Plan,
    Import,
    ReadData,
    Create,
    Update,
    Delete,
}

/// An exchange, under the call that made it.
#[derive(Clone, Debug)]
pub(crate) struct Exchanged {
    pub call: Call,
    pub type_name: Text,
    /// It came after the record's plan was made.
    pub is_in_apply: bool,
    pub exchange: Exchange,
}

impl fmt::Display for Call {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(out)
    }
}

impl Record {
    /// The exchanges of one kind of call for the type of the record's object.
    pub fn exchanges(&self, call: Call) -> impl DoubleEndedIterator<Item = &Exchange> + Clone {
        let own = self.traffic.iter().filter(move |it| it.call == call && it.type_name == self.object.type_name);
        own.map(|it| &it.exchange)
    }

    /// The proxy's fault, if it hit a request.
    pub fn injection(&self) -> Option<Injection> {
        self.fault.and_then(Fault::injection).filter(|_| self.traffic.iter().any(|it| it.exchange.fault.is_some()))
    }

    /// The same fault for somebody who counts the requests of a whole plan or apply, as a proxy before Terraform does.
    pub fn injection_by_phase(&self) -> Option<Injection> {
        let injection = self.injection()?;
        let first = self.traffic.iter().position(|it| it.exchange.fault.is_some())?;
        let counts = |it: &&Exchanged| {
            it.is_in_apply == self.traffic[first].is_in_apply
                && injection.on.is_none_or(|on: Access| on == it.exchange.access)
        };
        let earlier = self.traffic[..first].iter().filter(counts).count() as u32;
        // For a lagging read, only those that follow a write count.
        Some(Injection { skip: if injection.is_lagging() { injection.skip } else { earlier }, ..injection })
    }
}
