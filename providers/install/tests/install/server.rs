//! An HTTPS server on loopback that answers from a table.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use base64::Engine;
use rcgen::{CertificateParams, KeyPair};
use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};

#[derive(Default)]
pub struct Site {
    /// The status line with any headers after it, and the body.
    pub pages: BTreeMap<String, (String, Vec<u8>)>,
    /// Each request's path and `Authorization` header.
    pub requests: Vec<(String, Option<String>)>,
}

pub struct Server {
    pub host: String,
    pub certificate: String,
    pub site: Arc<Mutex<Site>>,
}

impl Server {
    /// Its certificate signs itself, after `change` has had its say.
    pub fn start(change: impl FnOnce(&mut CertificateParams)) -> Self {
        let (mut params, key) =
            (CertificateParams::new(["127.0.0.1".to_owned()]).unwrap(), KeyPair::generate().unwrap());
        change(&mut params);
        let certificate = params.self_signed(&key).unwrap();
        let key = PrivatePkcs8KeyDer::from(key.serialize_der());
        #[allow(deprecated, reason = "the client has the same provider")]
        let config = ServerConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()));
        let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
        let config = Arc::new(config.with_single_cert(vec![certificate.der().clone()], key.into()).unwrap());
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (host, site) = (listener.local_addr().unwrap().to_string(), Arc::<Mutex<Site>>::default());
        let served = site.clone();
        std::thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                let (config, site) = (config.clone(), served.clone());
                std::thread::spawn(move || answer(socket, config, &site));
            }
        });
        let encoded = base64::engine::general_purpose::STANDARD.encode(certificate.der());
        Self { host, site, certificate: format!("-----BEGIN CERTIFICATE-----\n{encoded}\n-----END CERTIFICATE-----\n") }
    }

    pub fn page(&self, path: &str, status: &str, body: impl Into<Vec<u8>>) {
        self.site.lock().unwrap().pages.insert(path.into(), (status.into(), body.into()));
    }
}

fn answer(socket: TcpStream, config: Arc<ServerConfig>, site: &Mutex<Site>) -> io::Result<()> {
    let mut stream = StreamOwned::new(ServerConnection::new(config).unwrap(), socket);
    let lines = BufReader::new(&mut stream).lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let Some(path) = head.first().and_then(|line| line.split([' ', '?']).nth(1)) else { return Ok(()) };
    let token = head.iter().find_map(|line| line.strip_prefix("authorization: ")).map(str::to_owned);
    site.lock().unwrap().requests.push((path.into(), token));
    let (status, body) = site.lock().unwrap().pages.get(path).cloned().unwrap_or(("404 Not Found".into(), Vec::new()));
    if status == "silence" {
        return stream.fill_buf().map(drop);
    }
    let headers = format!("Content-Type: application/json\r\nContent-Length: {}\r\nConnection: close", body.len());
    stream.write_all(&[format!("HTTP/1.1 {status}\r\n{headers}\r\n\r\n").as_bytes(), &body].concat())?;
    stream.conn.send_close_notify();
    stream.flush()
}
