//! One request: record it, and either forward it or let a fault hit it.

use std::error::Error;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use http_body_util::{BodyExt, Either, Full};
use hyper::body::{Bytes, Incoming};
use hyper::header::{CONTENT_TYPE, COOKIE, HOST, HeaderMap, HeaderValue, RETRY_AFTER, UPGRADE};
use hyper::http::request::Parts;
use hyper::upgrade::OnUpgrade;
use hyper::{Request, Response, StatusCode, Uri, Version};
use hyper_util::rt::TokioIo;
use tokio::sync::oneshot;

use super::headers::{self, LINKS};
use super::injector::Hit;
use super::lock::lock;
use super::recording::{Message, Recording, Tee};
use super::shared::Shared;
use super::upstream::Protocol;
use crate::{Exchange, Fault, Origin, rewrite_endpoints};

/// How long a body that nobody else will read is read for the record. A stream may never end.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(2);

pub(super) type Answer = Response<Either<Tee, Full<Bytes>>>;

/// How a request came, and where it goes.
#[derive(Clone)]
pub(super) struct Way {
    pub api: Origin,
    /// Whether the provider takes an address of ours for the API's.
    pub is_routed: bool,
    /// Whether the provider spoke TLS.
    pub is_encrypted: bool,
}

struct Relay {
    shared: Arc<Shared>,
    way: Way,
    recording: Arc<Mutex<Recording>>,
}

/// With no answer, the connection is to be reset.
pub(super) async fn relay(shared: Arc<Shared>, way: Way, request: Request<Incoming>) -> Option<Answer> {
    let (head, body) = request.into_parts();
    let facts = Exchange {
        method: head.method.to_string(),
        url: format!("{}{}", way.api, target(&head)),
        access: headers::access(&head),
        ..Exchange::default()
    };
    let hit = lock(&shared.injector).choose(&facts);
    let recording = Arc::new(Mutex::new(Recording { facts, ..Recording::default() }));
    let body = Tee::new(&head.headers, body, &recording, |it| &mut it.request);
    lock(&shared.log).push(recording.clone());
    *lock(&shared.requests) += 1;

    // In a task of its own, so that what the API did is known even if the provider stops waiting.
    let (provider, answer) = oneshot::channel();
    tokio::spawn(async move {
        let relay = Relay { shared, way, recording };
        let mut answer = relay.answer(head, body, hit).await;
        if let Some(unwanted) = answer.take_if(|_| provider.is_closed()) {
            drain(unwanted.into_body()).await;
        }
        let mut recording = lock(&relay.recording);
        recording.facts.seen_status = answer.as_ref().map(|it| it.status().as_u16());
        recording.is_settled = true;
        drop(recording);
        _ = provider.send(answer);
    });
    answer.await.ok().flatten()
}

pub(super) fn text_answer(status: StatusCode, text: String) -> Answer {
    let mut answer = Response::new(Either::Right(text.into()));
    *answer.status_mut() = status;
    answer
}

impl Relay {
    async fn answer(&self, head: Parts, body: Tee, hit: Option<Hit>) -> Option<Answer> {
        let (fault, made_up) = match hit {
            None => return self.forward(head, body).await,
            Some(Hit::Lose { round }) => {
                let answer = self.forward(head, body).await;
                if !matches!(lock(&self.recording).facts.api_status, Some(200..400)) {
                    lock(&self.shared.injector).spare(round);
                    return answer;
                }
                lock(&self.recording).facts.fault = Some(Fault::LostAnswer);
                drain(answer?.into_body()).await;
                return None;
            }
            Some(Hit::Reset) => (Fault::Reset, None),
            Some(Hit::Stale { status, headers, body }) => (Fault::StaleAfterWrite, Some((status, headers, body))),
            Some(Hit::Status { fault, status, retry_after }) => {
                let mut headers = HeaderMap::from_iter([(CONTENT_TYPE, HeaderValue::from_static("application/json"))]);
                headers.extend((fault == Fault::TooManyRequests).then(|| (RETRY_AFTER, retry_after.into())));
                (fault, Some((status, headers, error_body(status).into_bytes())))
            }
        };
        drain(body).await;
        lock(&self.recording).facts.fault = Some(fault);
        let (status, headers, body) = made_up?;
        lock(&self.recording).response = Message::whole(headers.clone(), &body);
        let mut answer = Response::new(Either::Right(body.into()));
        (*answer.status_mut(), *answer.headers_mut()) = (StatusCode::from_u16(status).ok()?, headers);
        Some(self.for_provider(answer))
    }

    async fn forward(&self, mut head: Parts, body: Tee) -> Option<Answer> {
        let protocol = match head.version {
            _ if head.headers.contains_key(UPGRADE) => Protocol::Http1,
            Version::HTTP_2 if !self.way.is_encrypted && !self.way.api.is_https => Protocol::Http2,
            _ => Protocol::Either,
        };
        let upgrade = head.extensions.remove::<OnUpgrade>();
        if protocol != Protocol::Http1 {
            headers::strip_connection(&mut head.headers);
        }
        if let Err(error) = self.address(&mut head) {
            return Some(self.unreachable(&*error));
        }
        let sent = self.shared.upstreams.client(&self.way.api, protocol).request(Request::from_parts(head, body)).await;
        lock(&self.recording).facts.is_forwarded = !sent.as_ref().is_err_and(|error| error.is_connect());
        let (mut head, body) = match sent {
            Ok(response) => response.into_parts(),
            Err(error) if error.is_connect() => return Some(self.unreachable(&error)),
            Err(error) => {
                lock(&self.recording).facts.error = Some(cause(&error));
                return None;
            }
        };
        lock(&self.recording).facts.api_status = Some(head.status.as_u16());
        let body = Tee::new(&head.headers, body, &self.recording, |it| &mut it.response);
        lock(&self.shared.injector).observe(&self.recording);
        if let Some((provider, api)) = upgrade.zip(head.extensions.remove::<OnUpgrade>()) {
            tokio::spawn(async {
                if let (Ok(provider), Ok(api)) = (provider.await, api.await) {
                    _ = tokio::io::copy_bidirectional(&mut TokioIo::new(provider), &mut TokioIo::new(api)).await;
                }
            });
        }
        Some(self.for_provider(Response::from_parts(head, Either::Left(body))))
    }

    /// Readies a request for the client, which takes `Host` or `:authority` from its URL.
    ///
    /// On a route the provider has named our address. A signature may cover that, so it stays, unless the API may need
    /// its own name to tell its sites apart and nothing looks like a signature.
    fn address(&self, head: &mut Parts) -> Result<(), Box<dyn Error>> {
        let api = &self.way.api;
        let has_name = api.ip().is_none() && api.host != "localhost";
        let named = head.headers.get(HOST).and_then(|it| it.to_str().ok());
        let named = named.or(head.uri.authority().map(|it| it.as_str())).map(str::to_owned);
        let host = named.filter(|_| !self.way.is_routed || !has_name || headers::is_signed(head));
        let host = host.unwrap_or_else(|| api.authority());
        head.uri = Uri::builder().scheme(api.scheme()).authority(&*host).path_and_query(target(head)).build()?;
        head.headers.remove(HOST);
        // The client would leave out the scheme's usual port.
        if matches!(head.uri.port_u16(), Some(80 | 443)) {
            head.headers.insert(HOST, host.parse()?);
        }
        // HTTP/2 sends each cookie apart, and HTTP/1 allows one header.
        if std::mem::replace(&mut head.version, Version::HTTP_11) == Version::HTTP_2
            && head.headers.contains_key(COOKIE)
        {
            let cookies: Vec<_> = head.headers.get_all(COOKIE).iter().map(HeaderValue::as_bytes).collect();
            head.headers.insert(COOKIE, HeaderValue::from_bytes(&cookies.join(&b"; "[..]))?);
        }
        Ok(())
    }

    /// On a route, a redirect or a link to the API is made to lead through the proxy, so that the provider neither
    /// slips past it nor drops its credentials for what seems another host.
    fn for_provider(&self, mut answer: Answer) -> Answer {
        *answer.version_mut() = Version::HTTP_11;
        if answer.status() != StatusCode::SWITCHING_PROTOCOLS {
            headers::strip_connection(answer.headers_mut());
        }
        let links = answer.headers_mut().iter_mut().filter(|(name, _)| LINKS.contains(&name.as_str()));
        for (_, link) in links.filter(|_| self.way.is_routed) {
            let Ok(text) = link.to_str() else { continue };
            let hosts = lock(&self.shared.hosts);
            let rewritten = rewrite_endpoints(text, |origin| {
                // A link that is signed for the API's own address is good for no other.
                let api = hosts.behind(origin).or(Some(origin).filter(|_| !headers::is_presigned(text)))?;
                Some(Origin { is_https: self.way.is_encrypted, ..hosts.stand_in_for(api)? })
            });
            if let Ok(rewritten) = rewritten.parse() {
                *link = rewritten;
            }
        }
        answer
    }

    fn unreachable(&self, error: &dyn Error) -> Answer {
        let text = format!("planproof cannot reach {}: {}", self.way.api, cause(error));
        lock(&self.recording).facts.error = Some(text.clone());
        text_answer(StatusCode::BAD_GATEWAY, text)
    }
}

fn target(request: &Parts) -> &str {
    request.uri.path_and_query().map_or("/", |it| it.as_str())
}

/// APIs disagree on the shape of an error. A client that expects another shape finds this field, or none.
fn error_body(status: u16) -> String {
    let reason = StatusCode::from_u16(status).ok().and_then(|it| it.canonical_reason()).unwrap_or_default();
    format!(r#"{{"message":"{reason} (injected by planproof)"}}"#)
}

fn cause(error: &dyn Error) -> String {
    error.source().map_or_else(|| error.to_string(), cause)
}

async fn drain(mut body: impl hyper::body::Body + Unpin) {
    _ = tokio::time::timeout(DRAIN_TIMEOUT, async { while body.frame().await.is_some_and(|it| it.is_ok()) {} }).await;
}
