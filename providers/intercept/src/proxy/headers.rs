//! What the head of a request or an answer means to a proxy.

use hyper::header::{AUTHORIZATION, CONNECTION, HeaderMap, HeaderName, HeaderValue};
use hyper::http::request::Parts;

use crate::{Access, Exchange};

const READ_METHODS: [&str; 8] = ["GET", "HEAD", "OPTIONS", "LIST", "QUERY", "SEARCH", "PROPFIND", "REPORT"];
const READ_VERBS: [&str; 7] = ["Get", "BatchGet", "List", "Describe", "Search", "Query", "Lookup"];
const CREDENTIAL_WORDS: [&str; 10] =
    ["auth", "token", "secret", "key", "pass", "sig", "credential", "cookie", "session", "jwt"];
/// Names that hold one of those words, and tell what happened.
const NO_CREDENTIALS: [&str; 2] = ["idempotency", "www-authenticate"];
const SIGNATURE_WORDS: [&str; 3] = ["signature", "signedheaders", "hmac"];
/// Schemes of `Authorization` that are the same whatever the request.
const UNSIGNED_SCHEMES: [&str; 6] = ["basic", "bearer", "token", "apikey", "ssws", "negotiate"];
const OF_ONE_CONNECTION: [&str; 5] = ["connection", "keep-alive", "proxy-connection", "proxy-authorization", "upgrade"];
/// The headers of an answer that tell the client where to go next.
pub(super) const LINKS: [&str; 5] =
    ["location", "content-location", "link", "operation-location", "azure-asyncoperation"];

pub(super) fn access(request: &Parts) -> Access {
    // AWS names the operation in a header; gRPC, Twirp and Connect end the path with it.
    let target = request.headers.get("x-amz-target").and_then(|it| it.to_str().ok());
    let operation = target.unwrap_or(request.uri.path()).rsplit(['/', '.']).next().unwrap_or_default();
    let is_lookup = |verb: &&str| operation.strip_prefix(verb).is_some_and(|it| !it.starts_with(char::is_lowercase));
    let method = request.method.as_str();
    let is_read = READ_METHODS.contains(&method) || method == "POST" && READ_VERBS.iter().any(is_lookup);
    if is_read { Access::Read } else { Access::Write }
}

/// Whether it may carry a signature over its `Host`.
pub(super) fn is_signed(request: &Parts) -> bool {
    let scheme = request.headers.get(AUTHORIZATION).and_then(|it| Some(it.to_str().ok()?.split_once(' ')?.0));
    scheme.is_some_and(|scheme| !UNSIGNED_SCHEMES.iter().any(|it| it.eq_ignore_ascii_case(scheme)))
        || request.headers.keys().any(|name| holds(name.as_str(), &SIGNATURE_WORDS))
        || is_presigned(&request.uri.to_string())
}

pub(super) fn is_presigned(url: &str) -> bool {
    let names = url.split(['?', '&']).skip(1).filter_map(|pair| pair.split('=').next());
    names.into_iter().any(|name| name == "sig" || holds(name, &SIGNATURE_WORDS))
}

/// Removes what is meant for one connection only.
pub(super) fn strip_connection(headers: &mut HeaderMap) {
    let listed = headers.get_all(CONNECTION).iter().filter_map(|it| it.to_str().ok()).flat_map(|it| it.split(','));
    let listed: Vec<HeaderName> = listed.filter_map(|name| name.trim().parse().ok()).collect();
    listed.iter().map(HeaderName::as_str).chain(OF_ONE_CONNECTION).for_each(|name| _ = headers.remove(name));
}

pub(super) fn masked(headers: &HeaderMap) -> Vec<(String, String)> {
    let shown = |name: &str, value: &HeaderValue| match String::from_utf8_lossy(value.as_bytes()) {
        _ if is_credential(name) => Exchange::MASK.to_owned(),
        value if LINKS.contains(&name) || name == "referer" => masked_url(&value),
        value => value.into_owned(),
    };
    headers.iter().map(|(name, value)| (name.to_string(), shown(name.as_str(), value))).collect()
}

pub(super) fn masked_url(url: &str) -> String {
    let Some((start, query)) = url.split_once('?') else { return url.to_owned() };
    let pairs = query.split('&').map(|pair| match pair.split_once('=') {
        Some((name, _)) if is_credential(name) => format!("{name}={}", Exchange::MASK),
        _ => pair.to_owned(),
    });
    format!("{start}?{}", pairs.collect::<Vec<_>>().join("&"))
}

fn is_credential(name: &str) -> bool {
    (holds(name, &CREDENTIAL_WORDS) || holds(name, &SIGNATURE_WORDS)) && !holds(name, &NO_CREDENTIALS)
}

fn holds(name: &str, words: &[&str]) -> bool {
    let name = name.to_ascii_lowercase();
    words.iter().any(|word| name.contains(word))
}
