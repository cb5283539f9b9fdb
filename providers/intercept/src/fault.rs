//! The ways in which an API is made to fail, and which requests meet them.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Access;

/// A way in which an API fails. Only with [`LostAnswer`](Self::LostAnswer) does the request reach it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Fault {
    /// 429, with `Retry-After`.
    TooManyRequests,
    /// 500.
    ServerError,
    /// 503.
    Unavailable,
    /// The connection is reset.
    Reset,
    /// The API accepts the request, and the connection is reset in place of its answer. It spares a request that the
    /// API refuses.
    LostAnswer,
    /// 404, to a read of something that was written since the rule was armed and has never been read.
    NotFoundAfterWrite,
    /// To a read of something that was written since the rule was armed, the answer that it got before.
    StaleAfterWrite,
    /// 401.
    Unauthorized,
    /// 403.
    Forbidden,
}

impl Fault {
    /// Every fault.
    pub const ALL: &[Self] = &[
        Self::TooManyRequests,
        Self::ServerError,
        Self::Unavailable,
        Self::Reset,
        Self::LostAnswer,
        Self::NotFoundAfterWrite,
        Self::StaleAfterWrite,
        Self::Unauthorized,
        Self::Forbidden,
    ];

    /// The status that the provider sees, where that is always the same.
    pub fn status(self) -> Option<u16> {
        match self {
            Self::TooManyRequests => Some(429),
            Self::ServerError => Some(500),
            Self::Unavailable => Some(503),
            Self::NotFoundAfterWrite => Some(404),
            Self::Unauthorized => Some(401),
            Self::Forbidden => Some(403),
            Self::Reset | Self::LostAnswer | Self::StaleAfterWrite => None,
        }
    }

    /// A rule for the first read.
    pub fn on_read(self) -> Rule {
        Rule { on: Some(Access::Read), ..self.into() }
    }

    /// A rule for the first write.
    pub fn on_write(self) -> Rule {
        Rule { on: Some(Access::Write), ..self.into() }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::TooManyRequests => "a 429",
            Self::ServerError => "a 500",
            Self::Unavailable => "a 503",
            Self::Reset => "a reset connection",
            Self::LostAnswer => "a lost answer",
            Self::NotFoundAfterWrite => "a 404 just after a write",
            Self::StaleAfterWrite => "an old body just after a write",
            Self::Unauthorized => "a 401",
            Self::Forbidden => "a 403",
        })
    }
}

/// Which requests a fault hits. They are counted from when it is armed, and only those that it could hit count.
///
/// ```
/// use planproof_intercept::Fault;
///
/// let second_write = Fault::ServerError.on_write().skip(1);
/// let every_read = Fault::Forbidden.on_read().always();
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Rule {
    /// What happens to them.
    pub fault: Fault,
    /// Only reads, or only writes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub on: Option<Access>,
    /// Only those whose path holds this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// How many pass first.
    #[serde(default)]
    pub skip: u32,
    /// How many are hit then. With none, all are, until it is disarmed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub times: Option<u32>,
    /// The seconds in a 429's `Retry-After`. The default is 0, so that nobody waits.
    #[serde(default)]
    pub retry_after: u32,
}

/// A rule for the first request of any kind.
impl From<Fault> for Rule {
    fn from(fault: Fault) -> Self {
        Self { fault, on: None, path: None, skip: 0, times: Some(1), retry_after: 0 }
    }
}

impl Rule {
    /// Lets so many requests pass first.
    #[must_use]
    pub fn skip(self, skip: u32) -> Self {
        Self { skip, ..self }
    }

    /// Hits so many requests.
    #[must_use]
    pub fn times(self, times: u32) -> Self {
        Self { times: Some(times), ..self }
    }

    /// Hits requests until it is disarmed.
    #[must_use]
    pub fn always(self) -> Self {
        Self { times: None, ..self }
    }

    /// Hits only requests whose path holds `part`.
    #[must_use]
    pub fn path(self, part: impl Into<String>) -> Self {
        Self { path: Some(part.into()), ..self }
    }

    /// Sets a 429's `Retry-After`.
    #[must_use]
    pub fn retry_after(self, seconds: u32) -> Self {
        Self { retry_after: seconds, ..self }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let noun = match self.on {
            Some(Access::Read) => "read",
            Some(Access::Write) => "write",
            None => "request",
        };
        let (fault, first) = (self.fault, u64::from(self.skip) + 1);
        match self.times {
            None if first == 1 => write!(out, "{fault} on every {noun}"),
            None => write!(out, "{fault} on every {noun} from number {first}"),
            Some(1) => write!(out, "{fault} on {noun} {first}"),
            Some(times) => write!(out, "{fault} on {noun}s {first} to {}", first + u64::from(times) - 1),
        }?;
        self.path.iter().try_for_each(|path| write!(out, " with {path:?} in its path"))
    }
}
