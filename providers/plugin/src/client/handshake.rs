//! Where a provider listens, and in which version of the protocol.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::path::PathBuf;

use planproof_model::address::ProviderSource;

use super::output::printable;
use crate::proto::Protocol;
use crate::reattach;

#[derive(Clone, Debug)]
pub(super) enum Address {
    Unix(PathBuf),
    Tcp(SocketAddr),
}

#[derive(Clone, Debug)]
pub(super) struct Handshake {
    pub protocol: Protocol,
    pub address: Address,
}

impl Handshake {
    /// Reads the line that a provider prints when it is ready: `1|6|unix|PATH|grpc|CERTIFICATE`.
    pub(super) fn from_line(line: &str) -> Result<Self, String> {
        let line = line.trim();
        let fields: Vec<&str> = line.split('|').collect();
        let ["1", version, network, address, ref rest @ ..] = fields[..] else {
            let start = printable(&line[..line.floor_char_boundary(200)]);
            return Err(format!("it is not a Terraform provider: in place of the handshake it printed `{start}`"));
        };
        if Self::has_certificate(line) {
            return Err("it insists on TLS, which it was not asked for".into());
        }
        Self::new(version.parse().unwrap_or(0), rest.first().unwrap_or(&"netrpc"), network, address)
    }

    pub(super) fn has_certificate(line: &str) -> bool {
        line.trim().split('|').nth(5).is_some_and(|certificate| !certificate.is_empty())
    }

    /// Finds `source` in the value of `TF_REATTACH_PROVIDERS`.
    pub(super) fn from_reattach(json: &str, source: &ProviderSource) -> Result<Self, String> {
        let entries: BTreeMap<String, reattach::Entry> =
            serde_json::from_str(json).map_err(|error| format!("{} is not valid: {error}", reattach::VARIABLE))?;
        let (_, entry) = entries
            .iter()
            .find(|(listed, _)| ProviderSource::parse(listed).as_ref() == Some(source))
            .ok_or_else(|| format!("{} lists only {:?}", reattach::VARIABLE, entries.keys()))?;
        let version = if entry.protocol_version == 0 { 5 } else { entry.protocol_version };
        Self::new(version, &entry.protocol, &entry.addr.network, &entry.addr.string)
    }

    fn new(version: u32, transport: &str, network: &str, address: &str) -> Result<Self, String> {
        let protocol = Protocol::from_number(version).filter(|_| transport == "grpc").ok_or_else(|| {
            format!("it speaks version {version} of the plugin protocol over {transport:?}, not 5 or 6 over gRPC")
        })?;
        let address = match (network, address.parse::<SocketAddr>()) {
            ("unix", _) => Address::Unix(address.into()),
            // The connection is not encrypted, so it must stay on this machine.
            ("tcp", Ok(address)) if address.ip().is_loopback() => Address::Tcp(address),
            _ => return Err(format!("it listens on {address:?}, which is neither a Unix socket nor a loopback port")),
        };
        Ok(Self { protocol, address })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_handshake_may_end_in_crlf_and_have_later_fields() {
        let handshake = Handshake::from_line("1|5|tcp|127.0.0.1:1234|grpc||true\r\n").unwrap();
        assert_eq!(handshake.protocol, Protocol::V5);
        assert!(matches!(handshake.address, Address::Tcp(address) if address.port() == 1234));
    }

    #[test]
    fn what_cannot_be_spoken_to_is_named() {
        for (line, reason) in [
            ("1|4|unix|socket", "version 4"),
            ("1|6|unix|socket|netrpc|", "\"netrpc\""),
            ("1|6|unix|socket|grpc|MIIB", "TLS"),
            ("1|6|tcp|192.0.2.1:1234|grpc|", "loopback"),
            ("Usage: \u{1b}[1mtool", "printed `Usage: \u{fffd}[1mtool`"),
        ] {
            let error = Handshake::from_line(line).unwrap_err();
            assert!(error.contains(reason), "{error}");
        }
    }
}
