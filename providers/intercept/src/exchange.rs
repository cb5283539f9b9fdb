//! A request and its answer, as they are kept.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Fault;

/// A request and its answer.
///
/// Credentials in its headers and its query are [masked](Self::MASK). Its path and bodies are as they were sent.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Exchange {
    /// Such as `GET`.
    pub method: String,
    /// With the API's own address, not the proxy's.
    pub url: String,
    /// Whether it asks for a change.
    pub access: Access,
    /// With names in lower case.
    pub request_headers: Vec<(String, String)>,
    /// What the provider sent.
    pub request_body: Body,
    /// Those of the API if it answered, and else those of the answer that was made up.
    pub response_headers: Vec<(String, String)>,
    /// That of the API if it answered, also when the provider never got it. Else that of the answer that was made up.
    pub response_body: Body,
    /// Whether the request went to the API, and so may have taken effect.
    pub is_forwarded: bool,
    /// What the API answered, if it did.
    pub api_status: Option<u16>,
    /// What the provider was told. There is none if its connection was cut, or it had stopped waiting.
    pub seen_status: Option<u16>,
    /// The fault that hit it.
    pub fault: Option<Fault>,
    /// Why the API gave no answer, where that was no injected fault.
    pub error: Option<String>,
}

/// Whether a request asks for a change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Access {
    /// `GET` and its like, and a `POST` to an operation with a name such as `DescribeQueue`.
    #[default]
    Read,
    /// Any other.
    Write,
}

/// The start of a body.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Body {
    /// Decompressed, and from at most [`CAP`](Self::CAP) bytes. What is not UTF-8 is replaced.
    pub text: String,
    /// How many bytes passed.
    pub size: u64,
    /// Whether there is more than the text: it was too long, had not ended, or is compressed in an unknown way.
    pub is_partial: bool,
}

impl Body {
    /// How many bytes of a body are kept.
    pub const CAP: usize = 256 << 10;
}

impl From<&str> for Body {
    fn from(text: &str) -> Self {
        Self { text: text.to_owned(), size: text.len() as u64, is_partial: false }
    }
}

impl Exchange {
    /// What stands in place of a credential.
    pub const MASK: &str = "(masked)";

    /// The path of the URL, without its query.
    pub fn path(&self) -> &str {
        let after_scheme = self.url.split_once("://").map_or(&*self.url, |(_, rest)| rest);
        let before_query = after_scheme.split('?').next().unwrap_or_default();
        before_query.find('/').map_or("/", |start| &before_query[start..])
    }

    /// The first header of the answer with this name.
    pub fn response_header(&self, name: &str) -> Option<&str> {
        self.response_headers.iter().find(|(it, _)| it.eq_ignore_ascii_case(name)).map(|(_, value)| &**value)
    }

    /// Whether the API answered with a status of 2xx, whatever the provider saw.
    pub fn is_accepted(&self) -> bool {
        matches!(self.api_status, Some(200..300))
    }
}

/// One line, without headers or bodies.
impl fmt::Display for Exchange {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}: ", self.method, self.url)?;
        match self.seen_status {
            Some(status) => write!(out, "{status}")?,
            None => out.write_str("no answer")?,
        }
        if let Some(status) = self.api_status.filter(|_| self.api_status != self.seen_status) {
            write!(out, ", though the API said {status}")?;
        }
        match (&self.fault, &self.error) {
            (Some(fault), _) => write!(out, " (injected: {fault})"),
            (None, Some(error)) => write!(out, " ({error})"),
            (None, None) => Ok(()),
        }
    }
}
