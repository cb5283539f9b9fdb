//! A client that does nothing by itself: no retries, redirects or decompression.

use std::sync::Arc;

use http_body_util::BodyExt;
use hyper::body::Incoming;
use hyper::client::conn::{http1, http2};
use hyper::{Request, Response, Uri, Version};
use hyper_util::rt::{TokioExecutor, TokioIo};
use planproof_intercept::{Origin, Proxy, find_endpoints};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;

use crate::api::{Api, Body, body};

/// The ways from a client to an API.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Via {
    Route,
    /// A route, with its scheme changed to `https`.
    EncryptedRoute,
    Variables,
}

pub struct Client {
    pub api: Arc<Api>,
    pub proxy: Proxy,
    /// What the client takes for the API's.
    pub origin: Origin,
    pub via: Via,
    pub version: Version,
}

impl Client {
    pub async fn new(api: &str, via: Via, version: Version) -> Self {
        let api = Api::start(api).await;
        let proxy = api.proxy();
        let url = match via {
            Via::Route => proxy.route(&api.url).unwrap(),
            Via::EncryptedRoute => proxy.route(&api.url).unwrap().replace("http:", "https:"),
            Via::Variables => proxy.allow(&api.url).map(|()| api.url.clone()).unwrap(),
        };
        Self { api, proxy, origin: find_endpoints(&url).remove(0), via, version }
    }

    pub async fn plain() -> Self {
        Self::new("http://127.0.0.1", Via::Route, Version::HTTP_11).await
    }

    pub async fn of_every_kind() -> Vec<Self> {
        let mut all = Vec::new();
        for version in [Version::HTTP_11, Version::HTTP_2] {
            all.push(Self::new("http://127.0.0.1", Via::Route, version).await);
            all.push(Self::new("https://api.localhost", Via::Route, version).await);
            all.push(Self::new("https://127.0.0.1", Via::EncryptedRoute, version).await);
            if cfg!(target_os = "linux") {
                all.push(Self::new("https://api.localhost", Via::Variables, version).await);
            }
        }
        all
    }

    pub fn request(&self, method: &str, target: &str) -> hyper::http::request::Builder {
        let request = Request::builder().method(method).version(self.version);
        match self.version {
            Version::HTTP_2 => request.uri(format!("{}{target}", self.origin)),
            _ => request.uri(target).header("host", self.origin.authority()),
        }
    }

    /// The status and the body, or none if the connection failed.
    pub async fn call(&self, method: &str, target: &str, text: &str) -> Option<(u16, String)> {
        let answer = self.send(self.request(method, target).body(body(text)).unwrap()).await.ok()?;
        Some((answer.status().as_u16(), String::from_utf8(bytes(answer).await).unwrap()))
    }

    pub async fn status(&self, method: &str, target: &str) -> u16 {
        self.call(method, target, "").await.unwrap().0
    }

    pub async fn send(&self, request: Request<Body>) -> hyper::Result<Response<Incoming>> {
        if self.via == Via::Variables {
            let answer = ask_proxy(&self.proxy, "CONNECT", &self.origin.authority()).await;
            return self.send_encrypted(TokioIo::new(hyper::upgrade::on(answer).await?), request).await;
        }
        match self.via {
            Via::Route => send(connect(&self.origin).await, request).await,
            _ => self.send_encrypted(connect(&self.origin).await, request).await,
        }
    }

    async fn send_encrypted(&self, stream: impl Stream, request: Request<Body>) -> hyper::Result<Response<Incoming>> {
        let mut tls = planproof_trust::client_config(Some(self.proxy.authority_file()), Some("".into()));
        tls.alpn_protocols = vec![if self.version == Version::HTTP_2 { b"h2".into() } else { b"http/1.1".into() }];
        let stream = TlsConnector::from(Arc::new(tls)).connect(self.origin.host.clone().try_into().unwrap(), stream);
        send(stream.await.unwrap(), request).await
    }
}

/// Sends a request to the address in `HTTPS_PROXY`.
pub async fn ask_proxy(proxy: &Proxy, method: &str, target: &str) -> Response<Incoming> {
    let (_, address) = proxy.environment().unwrap().into_iter().find(|(name, _)| name == "HTTPS_PROXY").unwrap();
    let target: Uri = target.parse().unwrap();
    let request = Request::builder().method(method).header("host", target.authority().unwrap().as_str()).uri(target);
    send(connect(&find_endpoints(&address)[0]).await, request.body(body("")).unwrap()).await.unwrap()
}

pub async fn bytes(answer: Response<Incoming>) -> Vec<u8> {
    answer.into_body().collect().await.unwrap().to_bytes().into()
}

trait Stream: AsyncRead + AsyncWrite + Send + Unpin + 'static {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin + 'static> Stream for T {}

pub async fn connect(origin: &Origin) -> TcpStream {
    let stream = TcpStream::connect(origin.authority()).await.unwrap();
    stream.set_nodelay(true).unwrap();
    stream
}

async fn send(stream: impl Stream, request: Request<Body>) -> hyper::Result<Response<Incoming>> {
    if request.version() == Version::HTTP_2 {
        let (mut sender, connection) = http2::handshake(TokioExecutor::new(), TokioIo::new(stream)).await?;
        tokio::spawn(connection);
        return sender.send_request(request).await;
    }
    let (mut sender, connection) = http1::handshake(TokioIo::new(stream)).await?;
    tokio::spawn(connection.with_upgrades());
    sender.send_request(request).await
}
