//! Connections to the APIs, kept open between requests.

use std::collections::HashMap;
use std::path::PathBuf;
use std::pin::Pin;
use std::sync::{Arc, Mutex, OnceLock};
use std::task::{Context, Poll};
use std::time::Duration;
use std::{env, io};

use hyper::Uri;
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::{Connected, Connection};
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use rustls::ClientConfig;
use rustls::pki_types::ServerName;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;

use super::lock::lock;
use super::recording::Tee;
use crate::Origin;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
/// As Go's server allows. Tokens can be long.
pub(super) const LARGEST_HEAD: u32 = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Protocol {
    /// HTTP/2 if the API offers it over TLS.
    Either,
    Http1,
    Http2,
}

pub(super) struct Upstreams {
    roots: Option<PathBuf>,
    /// Reading the roots takes some milliseconds, and most APIs for tests need none.
    tls: OnceLock<ClientConfig>,
    clients: Mutex<HashMap<(Origin, Protocol), Client<Connector, Tee>>>,
}

impl Upstreams {
    pub(super) fn new(roots: Option<PathBuf>) -> Self {
        Self { roots, tls: OnceLock::new(), clients: Mutex::default() }
    }

    /// A client that goes to `api`, whatever host a request names.
    pub(super) fn client(&self, api: &Origin, protocol: Protocol) -> Client<Connector, Tee> {
        let new = || {
            Client::builder(TokioExecutor::new())
                .pool_timer(TokioTimer::new())
                .http1_preserve_header_case(true)
                .http2_only(protocol == Protocol::Http2)
                .http2_max_header_list_size(LARGEST_HEAD)
                .build(Connector { api: api.clone(), tls: api.is_https.then(|| self.tls(protocol)) })
        };
        lock(&self.clients).entry((api.clone(), protocol)).or_insert_with(new).clone()
    }

    fn tls(&self, protocol: Protocol) -> TlsConnector {
        let path = |name| env::var_os(name).filter(|it| !it.is_empty()).map(PathBuf::from);
        let file = self.roots.clone().or_else(|| path("SSL_CERT_FILE"));
        let mut tls =
            self.tls.get_or_init(|| planproof_trust::client_config(file.as_deref(), path("SSL_CERT_DIR"))).clone();
        if protocol != Protocol::Http1 {
            tls.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
        }
        Arc::new(tls).into()
    }
}

#[derive(Clone)]
pub(super) struct Connector {
    api: Origin,
    tls: Option<TlsConnector>,
}

impl Connector {
    async fn connect(self) -> io::Result<Box<dyn Wire>> {
        // Not every resolver knows that these names are loopback.
        let host = if self.api.host.ends_with(".localhost") { "localhost" } else { self.api.bare_host() };
        let stream = TcpStream::connect((host, self.api.port)).await?;
        stream.set_nodelay(true)?;
        let Some(tls) = self.tls else { return Ok(Box::new(stream)) };
        let name = ServerName::try_from(self.api.bare_host().to_owned()).map_err(io::Error::other)?;
        Ok(Box::new(tls.connect(name, stream).await?))
    }
}

impl tower_service::Service<Uri> for Connector {
    type Response = TokioIo<Box<dyn Wire>>;
    type Error = io::Error;
    type Future = Pin<Box<dyn Future<Output = io::Result<Self::Response>> + Send>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, _: Uri) -> Self::Future {
        let connect = tokio::time::timeout(CONNECT_TIMEOUT, self.clone().connect());
        Box::pin(async { connect.await?.map(TokioIo::new) })
    }
}

pub(super) trait Wire: AsyncRead + AsyncWrite + Send + Unpin {
    fn is_http2(&self) -> bool {
        false
    }
}

impl Wire for TcpStream {}

impl Wire for TlsStream<TcpStream> {
    fn is_http2(&self) -> bool {
        self.get_ref().1.alpn_protocol() == Some(b"h2")
    }
}

impl Connection for Box<dyn Wire> {
    fn connected(&self) -> Connected {
        if self.is_http2() { Connected::new().negotiated_h2() } else { Connected::new() }
    }
}
