//! The network mirror protocol.

use std::collections::{BTreeMap, BTreeSet};

use planproof_model::address::ProviderSource;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::http::{Document, Http, host, resolve};
use super::offer::{Listing, Offer, Package};
use crate::environment::platform;
use crate::package::hash;
use crate::version::{Version, parse_version};

#[derive(Deserialize)]
struct Index {
    #[serde(default)]
    versions: BTreeMap<String, IgnoredAny>,
}

#[derive(Deserialize)]
struct Release {
    #[serde(default)]
    archives: BTreeMap<String, Archive>,
}

#[derive(Deserialize)]
struct Archive {
    url: String,
    hashes: Option<Vec<String>>,
}

pub fn list(http: &Http, base: &str, provider: &ProviderSource) -> Result<Listing, String> {
    let index = get::<Index>(http, base, provider, "index")?.map(|it| it.content.versions).unwrap_or_default();
    Ok(Listing { versions: index.keys().filter_map(|it| parse_version(it).ok()).collect(), warnings: Vec::new() })
}

pub fn offer(http: &Http, base: &str, provider: &ProviderSource, version: &Version) -> Result<Option<Offer>, String> {
    let Some(release) = get::<Release>(http, base, provider, &version.to_string())? else { return Ok(None) };
    let Some(archive) = release.content.archives.get(&platform()) else { return Ok(None) };
    let given = archive.hashes.as_deref().unwrap_or_default();
    let expected = hash::supported(given);
    if expected.is_empty() && !given.is_empty() {
        return Err(
            "this version of Terraform does not support any of the checksum formats given for this provider".into()
        );
    }
    Ok(Some(Offer {
        package: Package::Url(resolve(&release.url, &archive.url)?),
        expected,
        published: BTreeSet::new(),
    }))
}

fn get<T: DeserializeOwned>(
    http: &Http,
    base: &str,
    provider: &ProviderSource,
    name: &str,
) -> Result<Option<Document<T>>, String> {
    let mirror = host(base);
    http.json(&format!("{base}{provider}/{name}.json"), &mirror)
        .map_err(|why| format!("failed to query provider mirror {mirror} for {provider}: {why}"))
}
