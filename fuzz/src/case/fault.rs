//! What goes wrong in the API during a step.

use std::fmt;

use planproof_intercept::{Access, Fault as Failure, Rule};
use serde::{Deserialize, Serialize};

/// A fault that lasts outlasts the retries of most clients, and then ends.
const LASTING_HITS: u32 = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Fault {
    /// The nth request fails, counting from 1.
    FailedRequest(usize),
    /// The first read after a write does not see it.
    StaleRead,
    /// The proxy's doing, where the others are a hook's.
    Injected(Injection),
}

/// Requests are counted from the provider's first call for the step's own object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Injection {
    pub failure: Failure,
    pub on: Option<Access>,
    /// How many pass first.
    pub skip: u32,
    pub is_lasting: bool,
}

impl Injection {
    pub fn once(failure: Failure, on: impl Into<Option<Access>>, skip: u32) -> Self {
        Self { failure, on: on.into(), skip, is_lasting: false }
    }

    pub fn lasting(self) -> Self {
        Self { is_lasting: true, ..self }
    }

    pub fn rule(self) -> Rule {
        let rule = match self.on {
            Some(Access::Read) => self.failure.on_read(),
            Some(Access::Write) => self.failure.on_write(),
            None => self.failure.into(),
        };
        rule.skip(self.skip).times(if self.is_lasting { LASTING_HITS } else { 1 })
    }

    pub fn is_lagging(self) -> bool {
        matches!(self.failure, Failure::NotFoundAfterWrite | Failure::StaleAfterWrite)
    }

    /// Faults of one kind are met by the same code.
    pub fn kind(self) -> &'static str {
        match self.failure {
            Failure::Unauthorized | Failure::Forbidden => "a refusal",
            Failure::NotFoundAfterWrite => "an early 404",
            Failure::StaleAfterWrite => "a stale read",
            Failure::LostAnswer => "a lost answer",
            _ => "a failure",
        }
    }
}

impl Fault {
    pub fn injection(self) -> Option<Injection> {
        if let Self::Injected(injection) = self { Some(injection) } else { None }
    }

    /// How far it is from the simplest of its kind.
    pub fn size(self) -> usize {
        match self {
            Self::FailedRequest(nth) => nth,
            Self::StaleRead => 1,
            Self::Injected(it) => {
                1 + it.skip as usize + usize::from(it.is_lasting) + usize::from(it.failure != Failure::ServerError)
            }
        }
    }

    pub fn simpler(self) -> Vec<Self> {
        let all = match self {
            Self::FailedRequest(_) => vec![Self::FailedRequest(1)],
            Self::StaleRead => Vec::new(),
            Self::Injected(it) => {
                let failure = if it.kind() == "a failure" { Failure::ServerError } else { it.failure };
                let all =
                    [Injection { skip: 0, ..it }, Injection { is_lasting: false, ..it }, Injection { failure, ..it }];
                all.map(Self::Injected).to_vec()
            }
        };
        all.into_iter().filter(|other| *other != self).collect()
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::FailedRequest(nth) => write!(out, "request {nth} to the API fails"),
            Self::StaleRead => out.write_str("the API's reads lag its writes"),
            Self::Injected(injection) => write!(out, "the provider meets {}", injection.rule()),
        }
    }
}
