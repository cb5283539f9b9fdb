//! The `http` and `https` URLs in a piece of text, such as a `provider` block or a variable's value.

use std::fmt;
use std::net::IpAddr;
use std::ops::Range;

/// Where a URL leads.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Origin {
    /// Whether the scheme is `https`.
    pub is_https: bool,
    /// In lower case. An IPv6 address has its brackets.
    pub host: String,
    /// That of the scheme, if the URL names none.
    pub port: u16,
}

impl Origin {
    /// Whether it is on this machine.
    pub fn is_loopback(&self) -> bool {
        self.host == "localhost" || self.host.ends_with(".localhost") || self.ip().is_some_and(|ip| ip.is_loopback())
    }

    /// The host and the port, as in a `Host` header.
    pub fn authority(&self) -> String {
        if self.port == usual_port(self.is_https) { self.host.clone() } else { format!("{}:{}", self.host, self.port) }
    }

    pub(crate) fn bare_host(&self) -> &str {
        self.host.trim_matches(['[', ']'])
    }

    pub(crate) fn ip(&self) -> Option<IpAddr> {
        self.bare_host().parse().ok()
    }

    pub(crate) fn scheme(&self) -> &'static str {
        if self.is_https { "https" } else { "http" }
    }

    /// From `HOST` or `HOST:PORT`.
    pub(crate) fn at(is_https: bool, authority: &str) -> Option<Self> {
        let (host, port) = match authority.rsplit_once(':') {
            Some((host, port)) if !authority.ends_with(']') => (host, port.parse().ok()?),
            _ => (authority, usual_port(is_https)),
        };
        let origin = Self { is_https, host: host.to_ascii_lowercase(), port };
        let is_name = !host.is_empty() && host.chars().all(is_in_name);
        (is_name || host.starts_with('[') && origin.ip().is_some()).then_some(origin)
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}://{}", self.scheme(), self.authority())
    }
}

/// Where the URLs in `text` lead, each once. One whose host or port is in part a template's `${…}` is left out.
pub fn find_endpoints(text: &str) -> Vec<Origin> {
    let mut seen = std::collections::BTreeSet::new();
    mentions(text).map(|it| it.origin).filter(|origin| seen.insert(origin.clone())).collect()
}

/// `text`, with each URL leading where `new` says. Its user, path and query stay.
pub fn rewrite_endpoints(text: &str, mut new: impl FnMut(&Origin) -> Option<Origin>) -> String {
    let (mut rewritten, mut done) = (String::new(), 0);
    for Mention { origin, range, user } in mentions(text) {
        if let Some(new) = new(&origin).filter(|_| range.start >= done) {
            rewritten.extend([&text[done..range.start], new.scheme(), "://", user, &new.authority()]);
            done = range.end;
        }
    }
    rewritten + &text[done..]
}

struct Mention<'a> {
    origin: Origin,
    /// From the scheme to the port.
    range: Range<usize>,
    /// With its `@`.
    user: &'a str,
}

fn mentions(text: &str) -> impl Iterator<Item = Mention<'_>> {
    text.match_indices("://").filter_map(|(at, separator)| {
        let start = text[..at].trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '+').len();
        let is_https = text[start..at].eq_ignore_ascii_case("https");
        if !is_https && !text[start..at].eq_ignore_ascii_case("http") {
            return None;
        }
        let rest = &text[at + separator.len()..];
        let before_path = rest.split(|c: char| c.is_whitespace() || "/?#\"'<>,".contains(c)).next()?;
        let (user, rest) = rest.split_at(before_path.rfind('@').map_or(0, |at| at + 1));
        let address = if rest.starts_with('[') { before_path[user.len()..].find(']')? + 1 } else { 0 };
        let after = rest[address..].trim_start_matches(|c| is_in_name(c) || c == ':');
        if after.starts_with(|c: char| c.is_alphanumeric() || "$%{".contains(c)) {
            return None;
        }
        let origin = Origin::at(is_https, &rest[..rest.len() - after.len()])?;
        Some(Mention { origin, range: start..text.len() - after.len(), user })
    })
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || "-._".contains(c)
}

fn usual_port(is_https: bool) -> u16 {
    if is_https { 443 } else { 80 }
}
