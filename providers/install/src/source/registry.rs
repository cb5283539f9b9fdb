//! Service discovery and the provider registry protocol.

use std::collections::BTreeMap;

use planproof_model::address::ProviderSource;
use serde::Deserialize;

use super::http::{Document, Http, resolve};
use super::offer::{Failure, Listing, Offer, Package};
use crate::environment::platform;
use crate::settings::Settings;
use crate::version::{Version, parse_version};

#[derive(Deserialize)]
struct Versions {
    versions: Option<Vec<Release>>,
    warnings: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct Release {
    version: String,
}

#[derive(Deserialize)]
struct Download {
    protocols: Option<Vec<String>>,
    os: String,
    arch: String,
    filename: String,
    download_url: String,
    shasums_url: String,
    shasum: String,
}

/// The URL of a host's registry, `providers.v1` or `modules.v1`, with a slash at its end.
pub fn discover(http: &Http, settings: &Settings, host: &str, kind: &str) -> Result<String, Failure> {
    let url = format!("https://{host}/.well-known/terraform.json");
    let (url, service) = match settings.hosts.get(host) {
        Some(services) => (url, services.get(kind).cloned()),
        None => {
            let found = http.json::<BTreeMap<String, serde_json::Value>>(&url, host);
            let found = found.map_err(|why| format!("could not connect to {host}: {why}"))?;
            let Document { content, url } = found.ok_or(Failure::NoRegistry)?;
            (url, content.get(kind).and_then(|it| it.as_str()).map(str::to_owned))
        }
    };
    Ok(format!("{}/", resolve(&url, &service.ok_or(Failure::NoRegistry)?)?.trim_end_matches('/')))
}

pub fn list(http: &Http, base: &str, provider: &ProviderSource) -> Result<Listing, String> {
    let url = format!("{base}{}/{}/versions", provider.namespace, provider.name);
    let answer = http.json::<Versions>(&url, &provider.host).map_err(|why| query_failed(provider, &why))?;
    let Some(Document { content, .. }) = answer else { return Ok(Listing::default()) };
    let versions = content.versions.iter().flatten().map(|Release { version }| {
        parse_version(version).map_err(|why| {
            query_failed(provider, &format!("registry response includes invalid version string {version:?}: {why}"))
        })
    });
    Ok(Listing { versions: versions.collect::<Result<_, _>>()?, warnings: content.warnings.unwrap_or_default() })
}

pub fn offer(http: &Http, base: &str, provider: &ProviderSource, version: &Version) -> Result<Option<Offer>, Failure> {
    let ours = platform();
    let url = format!("{base}{}/{}/{version}/download/{}", provider.namespace, provider.name, ours.replace('_', "/"));
    let answer = http.json::<Download>(&url, &provider.host).map_err(|why| query_failed(provider, &why))?;
    let Some(Document { content: download, url }) = answer else { return Ok(None) };
    let protocols = download.protocols.unwrap_or_default();
    if !protocols.is_empty() && !protocols.iter().any(|it| matches!(it.split('.').next(), Some("5" | "6"))) {
        return Err(Failure::Protocol);
    }
    let theirs = format!("{}_{}", download.os, download.arch);
    if theirs != ours {
        return Err(format!("registry response to request for {ours} archive has incorrect target {theirs}").into());
    }
    let list = http.text(&resolve(&url, &download.shasums_url)?);
    let list = list.map_err(|why| format!("failed to retrieve authentication checksums for provider: {why}"))?;
    let (sums, wanted) = (checksums(&list), download.shasum.to_lowercase());
    match sums.get(download.filename.as_str()) {
        None => Err(format!("checksum list has no SHA-256 hash for {:?}", download.filename).into()),
        Some(listed) if *listed != wanted => {
            Err(format!("checksum list has unexpected SHA-256 hash {listed} (expected {wanted})").into())
        }
        Some(_) => Ok(Some(Offer {
            package: Package::Url(resolve(&url, &download.download_url)?),
            expected: [format!("zh:{wanted}")].into(),
            published: sums.values().map(|sum| format!("zh:{sum}")).collect(),
        })),
    }
}

/// The lines of a `SHA256SUMS` file, by file name.
fn checksums(list: &str) -> BTreeMap<&str, String> {
    let lines = list.lines().filter_map(|line| line.split_once(char::is_whitespace));
    let valid = lines.filter(|(sum, _)| sum.len() == 64 && sum.bytes().all(|it| it.is_ascii_hexdigit()));
    valid.map(|(sum, name)| (name.trim(), sum.to_lowercase())).collect()
}

fn query_failed(provider: &ProviderSource, why: &str) -> String {
    format!("could not query provider registry for {provider}: {why}")
}
