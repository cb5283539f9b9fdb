//! An API with one path for each thing that must pass through.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::io::Write;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::{Compression, write::GzEncoder};
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper::service::service_fn;
use hyper::{Request, Response};
use hyper_util::rt::{TokioExecutor, TokioIo};
use hyper_util::server::conn::auto::Builder;
use planproof_intercept::Proxy;
use ring::hmac;
use rustls::pki_types::PrivatePkcs8KeyDer;
use tempfile::NamedTempFile;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpListener;
use tokio::sync::Notify;
use tokio_rustls::TlsAcceptor;

pub type Body = http_body_util::combinators::BoxBody<hyper::body::Bytes, hyper::Error>;

pub fn body(bytes: impl Into<Vec<u8>>) -> Body {
    Full::from(bytes.into()).map_err(|never| match never {}).boxed()
}

pub struct Api {
    pub url: String,
    pub objects: Mutex<BTreeMap<String, Vec<u8>>>,
    pub connections: AtomicUsize,
    /// `/slow` tells the first that it was asked, and waits for the second.
    pub slow: (Notify, Notify),
    certificate: NamedTempFile,
}

impl Api {
    /// `start` is the URL up to its port.
    pub async fn start(start: &str) -> Arc<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("{start}:{}", listener.local_addr().unwrap().port());
        let (tls, certificate) = self_signed();
        let (objects, connections, slow) = Default::default();
        let api = Arc::new(Self { url, objects, connections, slow, certificate });
        let served = api.clone();
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                served.connections.fetch_add(1, SeqCst);
                stream.set_nodelay(true).unwrap();
                if served.url.starts_with("http:") {
                    tokio::spawn(served.clone().serve(stream));
                } else if let Ok(stream) = tls.accept(stream).await {
                    tokio::spawn(served.clone().serve(stream));
                }
            }
        });
        api
    }

    pub fn proxy(&self) -> Proxy {
        Proxy::start_trusting(self.certificate.path()).unwrap()
    }

    async fn serve(self: Arc<Self>, stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static) {
        let service = service_fn(move |request| self.clone().answer(request));
        _ = Builder::new(TokioExecutor::new()).serve_connection_with_upgrades(TokioIo::new(stream), service).await;
    }

    async fn answer(self: Arc<Self>, mut request: Request<Incoming>) -> Result<Response<Body>, Infallible> {
        let upgrade = hyper::upgrade::on(&mut request);
        let (head, sent) = request.into_parts();
        let header = |name| head.headers.get(name).map(|it| it.to_str().unwrap());
        let host = header("host").or(head.uri.authority().map(|it| it.as_str())).unwrap();
        let (path, target) = (head.uri.path(), head.uri.path_and_query().unwrap().as_str());
        let answer = Response::builder().header("x-host", host).header("x-version", format!("{:?}", head.version));
        if path == "/echo" {
            return Ok(answer.header("set-cookie", "session=hunter2").body(sent.boxed()).unwrap());
        }
        let sent = sent.collect().await.unwrap().to_bytes();
        if path == "/slow" {
            self.slow.0.notify_one();
            self.slow.1.notified().await;
        }
        let mut objects = self.objects.lock().unwrap();
        let answer = match (head.method.as_str(), path) {
            (_, "/gzip") => answer.header("content-encoding", "gzip").body(body(gzip(&sent))),
            (_, "/redirect") => answer.status(307).header("location", &*sent).body(body("")),
            (_, "/refuse") => answer.status(400).body(body("")),
            (_, "/upgrade") => {
                tokio::spawn(async {
                    let (mut from, mut to) = tokio::io::split(TokioIo::new(upgrade.await.unwrap()));
                    tokio::io::copy(&mut from, &mut to).await
                });
                answer.status(101).header("connection", "upgrade").header("upgrade", "echo").body(body(""))
            }
            (method, _) if path.starts_with("/signed") => {
                let is_valid = header("authorization") == Some(&signature(method, host, target, &sent));
                answer.status(if is_valid { 200 } else { 403 }).body(body(""))
            }
            ("POST", _) => {
                let id = format!("id{}", objects.len() + 1);
                objects.insert(format!("/things/{id}"), sent.to_vec());
                answer.status(201).body(body(format!(r#"{{"id":"{id}"}}"#)))
            }
            ("PUT", _) => answer.body(body(objects.entry(path.into()).insert_entry(sent.to_vec()).get().clone())),
            ("DELETE", _) => answer.body(body(objects.remove(path).unwrap())),
            _ => match objects.get(path) {
                Some(object) => answer.body(body(object.clone())),
                None => answer.status(404).body(body("")),
            },
        };
        Ok(answer.unwrap())
    }
}

/// In the manner of AWS's version 4.
pub fn signature(method: &str, host: &str, target: &str, body: &[u8]) -> String {
    let signed = [format!("{method}\n{target}\nhost:{host}\n").as_bytes(), body].concat();
    let tag = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, b"key"), &signed);
    format!("AWS4-HMAC-SHA256 SignedHeaders=host, Signature={}", BASE64_STANDARD.encode(tag))
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// Its own authority, as that of Go's test server is.
fn self_signed() -> (TlsAcceptor, NamedTempFile) {
    let mut params = rcgen::CertificateParams::new(["127.0.0.1".into(), "api.localhost".into()]).unwrap();
    params.is_ca = rcgen::IsCa::Ca(rcgen::BasicConstraints::Unconstrained);
    let key = rcgen::KeyPair::generate().unwrap();
    let certificate = params.self_signed(&key).unwrap();
    let mut file = NamedTempFile::new().unwrap();
    let text = BASE64_STANDARD.encode(certificate.der());
    writeln!(file, "-----BEGIN CERTIFICATE-----\n{text}\n-----END CERTIFICATE-----").unwrap();
    #[allow(deprecated, reason = "ring builds quickly")]
    let mut config = rustls::ServerConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()))
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![certificate.into()], PrivatePkcs8KeyDer::from(key.serialize_der()).into())
        .unwrap();
    config.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
    (Arc::new(config).into(), file)
}
