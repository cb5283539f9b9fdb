//! The HTTP server and its routes.

use std::io;
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper::header::{AUTHORIZATION, CONTENT_TYPE, HeaderValue, RETRY_AFTER};
use hyper::http::request::Parts;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use serde::Serialize;
use tokio::net::TcpListener;
use tokio::sync::oneshot;

use super::gate::COOL_DOWN;
use super::queues::not_found;
use super::{Organisation, Refusal, lock, refusal};
use crate::wire;

/// Serves on a thread of its own until the returned sender is dropped.
pub(super) fn spawn(
    listener: std::net::TcpListener,
    organisation: Arc<Mutex<Organisation>>,
) -> io::Result<oneshot::Sender<()>> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
    listener.set_nonblocking(true)?;
    let listener = {
        let _inside = runtime.enter();
        TcpListener::from_std(listener)?
    };
    runtime.spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            let organisation = organisation.clone();
            let service = service_fn(move |request| answer(organisation.clone(), request));
            tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
        }
    });
    let (running, stopped) = oneshot::channel();
    std::thread::spawn(move || runtime.block_on(stopped));
    Ok(running)
}

async fn answer(
    organisation: Arc<Mutex<Organisation>>,
    request: Request<Incoming>,
) -> hyper::Result<Response<Full<Bytes>>> {
    let (head, body) = request.into_parts();
    let body = body.collect().await?.to_bytes();
    let mut response =
        route(&mut lock(&organisation), &head, &body).unwrap_or_else(|(status, problem)| json(status, &problem));
    if response.status() == StatusCode::TOO_MANY_REQUESTS {
        response.headers_mut().insert(RETRY_AFTER, COOL_DOWN.as_secs().into());
    }
    Ok(response)
}

fn route(organisation: &mut Organisation, head: &Parts, body: &[u8]) -> Result<Response<Full<Bytes>>, Refusal> {
    let Organisation { quirks, gate, queues } = organisation;
    let header = |name: &str| head.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let (path, authorization) = (head.uri.path(), header(AUTHORIZATION.as_str()));
    if (&head.method, path) == (&Method::POST, wire::TOKEN) {
        return Ok(json(StatusCode::OK, &gate.issue(authorization, header(wire::REGION_HEADER), body)?));
    }
    gate.admit(authorization, *quirks)?;
    if path == wire::VERSION {
        return Ok(json(StatusCode::OK, &wire::Version { major: quirks.newer_version.unwrap_or(2) }));
    }
    if quirks.newer_version.is_some() {
        return Err(refusal(StatusCode::GONE, "This path is no longer served."));
    }
    let fields = || serde_json::from_slice(body).map_err(|error| refusal(StatusCode::BAD_REQUEST, error.to_string()));
    let steps: Vec<_> = path.strip_prefix(wire::QUEUES).ok_or_else(not_found)?.split('/').skip(1).collect();
    let queue = match (&head.method, &steps[..]) {
        (&Method::POST, []) => return Ok(json(StatusCode::ACCEPTED, &queues.create(fields()?, *quirks)?)),
        (&Method::GET, [id]) => queues.read(id),
        (&Method::PUT, [id]) => queues.replace(id, fields()?, *quirks),
        (&Method::DELETE, [id]) => queues.archive(id, *quirks),
        (&Method::POST, [id, "release-name"]) => queues.release_name(id),
        _ => Err(not_found()),
    };
    Ok(json(StatusCode::OK, &queue?))
}

fn json(status: StatusCode, body: &impl Serialize) -> Response<Full<Bytes>> {
    let mut response = Response::new(serde_json::to_vec(body).expect("the bodies are plain data").into());
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    response
}
