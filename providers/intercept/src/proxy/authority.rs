//! A certificate authority that lives as long as its proxy.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use base64::prelude::{BASE64_STANDARD, Engine};
use rcgen::{
    BasicConstraints, CertificateParams, DnType, ExtendedKeyUsagePurpose, IsCa, Issuer, KeyPair, KeyUsagePurpose,
};
use rustls::ServerConfig;
use rustls::pki_types::PrivatePkcs8KeyDer;
use tempfile::NamedTempFile;
use tokio_rustls::TlsAcceptor;

use super::lock::lock;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

pub(super) struct Authority {
    issuer: Issuer<'static, KeyPair>,
    file: NamedTempFile,
    servers: Mutex<HashMap<String, TlsAcceptor>>,
}

impl Authority {
    pub(super) fn new() -> io::Result<Self> {
        let mut params = params("planproof's authority for one run", Vec::new()).map_err(io::Error::other)?;
        params.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
        params.key_usages = vec![KeyUsagePurpose::KeyCertSign];
        let key = KeyPair::generate().map_err(io::Error::other)?;
        let certificate = params.self_signed(&key).map_err(io::Error::other)?;
        let lines: String = certificate.der().chunks(48).map(|line| BASE64_STANDARD.encode(line) + "\n").collect();
        let mut file = tempfile::Builder::new().prefix("planproof-authority-").suffix(".pem").tempfile()?;
        write!(file, "-----BEGIN CERTIFICATE-----\n{lines}-----END CERTIFICATE-----\n")?;
        Ok(Self { issuer: Issuer::new(params, key), file, servers: Mutex::default() })
    }

    pub(super) fn file(&self) -> &Path {
        self.file.path()
    }

    /// TLS that claims to be `host`.
    pub(super) fn server(&self, host: &str) -> Result<TlsAcceptor, Box<dyn std::error::Error + Send + Sync>> {
        if let Some(known) = lock(&self.servers).get(host) {
            return Ok(known.clone());
        }
        let mut params = params("planproof's proxy", vec![host.to_owned()])?;
        params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        params.use_authority_key_identifier_extension = true;
        let key = KeyPair::generate()?;
        let chain = vec![params.signed_by(&key, &self.issuer)?.into()];
        #[allow(deprecated, reason = "ring builds quickly, and this is on loopback")]
        let mut config = ServerConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()))
            .with_safe_default_protocol_versions()?
            .with_no_client_auth()
            .with_single_cert(chain, PrivatePkcs8KeyDer::from(key.serialize_der()).into())?;
        config.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
        let server = TlsAcceptor::from(Arc::new(config));
        lock(&self.servers).insert(host.to_owned(), server.clone());
        Ok(server)
    }
}

fn params(name: &str, hosts: Vec<String>) -> Result<CertificateParams, rcgen::Error> {
    let mut params = CertificateParams::new(hosts)?;
    params.distinguished_name.push(DnType::CommonName, name);
    params.not_before = (SystemTime::now() - DAY).into();
    params.not_after = (SystemTime::now() + 30 * DAY).into();
    Ok(params)
}
