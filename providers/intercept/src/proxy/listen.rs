//! Connections from the provider: plain, with TLS, or through a `CONNECT` tunnel.

use std::convert::Infallible;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use hyper::body::Incoming;
use hyper::service::service_fn;
use hyper::{Method, Request, StatusCode};
use hyper_util::rt::{TokioExecutor, TokioIo};
use hyper_util::server::conn::auto::Builder;
use socket2::{SockRef, Socket};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, BufReader};
use tokio::net::TcpListener;
use tokio::sync::Notify;

use super::lock::lock;
use super::relay::{Answer, Way, relay, text_answer};
use super::shared::Shared;
use super::upstream::LARGEST_HEAD;
use crate::Origin;

/// The first byte that a TLS client sends.
const TLS_HANDSHAKE: u8 = 0x16;

/// One TCP connection.
struct Line {
    shared: Arc<Shared>,
    /// A second handle on it, since hyper has the first.
    socket: Socket,
    cut: Notify,
}

pub(super) async fn accept(listener: TcpListener, shared: Arc<Shared>, route: Option<Origin>) {
    loop {
        let accepted = listener.accept().await.and_then(|(stream, _)| {
            stream.set_nodelay(true)?;
            Ok((SockRef::from(&stream).try_clone()?, stream))
        });
        let Ok((socket, stream)) = accepted else {
            // There may be no file descriptors just now.
            tokio::time::sleep(Duration::from_millis(10)).await;
            continue;
        };
        let line = Arc::new(Line { shared: shared.clone(), socket, cut: Notify::new() });
        let way = route.clone().map(|api| Way { api, is_routed: true, is_encrypted: false });
        tokio::spawn(line.open(stream, "127.0.0.1".into(), way));
    }
}

impl Line {
    /// Serves `stream`, as `host` if it begins with TLS. Without a `way`, each request says where it goes.
    fn open(
        self: Arc<Self>,
        stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
        host: String,
        way: Option<Way>,
    ) -> Pin<Box<dyn Future<Output = ()> + Send>> {
        Box::pin(async move {
            let mut stream = BufReader::new(stream);
            if !matches!(stream.fill_buf().await, Ok([TLS_HANDSHAKE, ..])) {
                return self.serve(stream, way).await;
            }
            let Ok(server) = self.shared.authority.server(&host) else { return };
            if let Ok(stream) = server.accept(stream).await {
                self.serve(stream, way.map(|way| Way { is_encrypted: true, ..way })).await;
            }
        })
    }

    async fn serve(self: Arc<Self>, stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static, way: Option<Way>) {
        let line = self.clone();
        let service = service_fn(move |request| line.clone().answer(request, way.clone()));
        let mut server = Builder::new(TokioExecutor::new());
        server.http1().preserve_header_case(true).auto_date_header(false);
        server.http2().max_header_list_size(LARGEST_HEAD).auto_date_header(false);
        tokio::select! {
            _ = server.serve_connection_with_upgrades(TokioIo::new(stream), service) => {}
            () = self.cut.notified() => {}
        }
    }

    async fn answer(self: Arc<Self>, request: Request<Incoming>, way: Option<Way>) -> Result<Answer, Infallible> {
        let way = match way {
            Some(way) if request.method() != Method::CONNECT => way,
            _ => match self.admit(&request) {
                Ok((asked, way)) if request.method() == Method::CONNECT => return Ok(self.tunnel(request, asked, way)),
                Ok((_, way)) => way,
                Err((status, text)) => return Ok(text_answer(status, text)),
            },
        };
        if let Some(answer) = relay(self.shared.clone(), way, request).await {
            return Ok(answer);
        }
        // So that closing it sends a reset.
        _ = self.socket.set_linger(Some(Duration::ZERO));
        self.cut.notify_one();
        drop(self);
        std::future::pending().await
    }

    /// The host that a request to a proxy asks for, and the way there.
    fn admit(&self, request: &Request<Incoming>) -> Result<(Origin, Way), (StatusCode, String)> {
        let is_https = request.uri().scheme_str() != Some("http");
        let asked = request.uri().authority().and_then(|it| Origin::at(is_https, it.as_str().rsplit('@').next()?));
        let asked = asked.ok_or((StatusCode::BAD_REQUEST, "planproof's proxy was not told a host".to_owned()))?;
        let Some(api) = lock(&self.shared.hosts).admit(&asked) else {
            return Err((StatusCode::FORBIDDEN, format!("planproof forwards only to named hosts, not to {asked}")));
        };
        let way = Way { is_routed: api != asked, api, is_encrypted: false };
        Ok((asked, way))
    }

    fn tunnel(self: Arc<Self>, request: Request<Incoming>, asked: Origin, way: Way) -> Answer {
        tokio::spawn(async move {
            if let Ok(tunnel) = hyper::upgrade::on(request).await {
                self.open(TokioIo::new(tunnel), asked.bare_host().to_owned(), Some(way)).await;
            }
        });
        text_answer(StatusCode::OK, String::new())
    }
}
