//! TLS with the trust that Go gives. That of rustls would refuse the usual self-signed certificate of a test server.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{self, WebPkiSupportedAlgorithms};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use rustls_native_certs::{load_certs_from_paths, load_native_certs};

/// A client that trusts what a Go program does with `file` as `SSL_CERT_FILE` and `folders` as `SSL_CERT_DIR`.
pub fn client_config(file: Option<&Path>, folders: Option<PathBuf>) -> ClientConfig {
    #[allow(deprecated, reason = "ring builds quickly, and the servers are public or there for tests")]
    let crypto = Arc::new(crypto::ring::default_provider());
    let (trusted, mut store) = (roots(file, folders), RootCertStore::empty());
    store.add_parsable_certificates(trusted.iter().cloned());
    let verifier = Verifier { trusted, store, algorithms: crypto.signature_verification_algorithms };
    ClientConfig::builder_with_provider(crypto)
        .with_safe_default_protocol_versions()
        .expect("ring supports the default versions")
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier))
        .with_no_client_auth()
}

fn roots(file: Option<&Path>, folders: Option<PathBuf>) -> Vec<CertificateDer<'static>> {
    if file.is_none() && folders.is_none() {
        return load_native_certs().certs;
    }
    // Go reads the system's folder beside a file that is named.
    let folders = folders.unwrap_or_else(|| "/etc/ssl/certs".into());
    let in_folders = std::env::split_paths(&folders).flat_map(|it| load_certs_from_paths(None, Some(&it)).certs);
    load_certs_from_paths(file, None).certs.into_iter().chain(in_folders).collect()
}

#[derive(Debug)]
struct Verifier {
    trusted: Vec<CertificateDer<'static>>,
    store: RootCertStore,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        presented: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let parsed = ParsedCertificate::try_from(presented)?;
        match verify_server_cert_signed_by_trust_anchor(&parsed, &self.store, chain, now, self.algorithms.all) {
            // An authority's certificate may be the server's own if it is itself a root. Its dates were checked first.
            Err(Error::InvalidCertificate(CertificateError::Other(_))) if self.trusted.contains(presented) => {}
            other => other?,
        }
        verify_server_name(&parsed, name).map(|()| ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        crypto::verify_tls12_signature(message, certificate, signed, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        crypto::verify_tls13_signature(message, certificate, signed, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
