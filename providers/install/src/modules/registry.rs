//! The module registry protocol: which versions there are, and where the package of one is.

use std::collections::BTreeMap;

use planproof_lang::config::installed::{SourceAddress, Wanted};
use planproof_model::{Diagnostic, Version};
use serde::Deserialize;

use crate::settings::Settings;
use crate::source::{Failure, Http, discover, resolve};

const UNREACHABLE: &str = "Error accessing remote module registry";

#[derive(Deserialize)]
struct Listing {
    modules: Vec<Listed>,
}

#[derive(Deserialize)]
struct Listed {
    versions: Option<Vec<Release>>,
}

#[derive(Deserialize)]
struct Release {
    version: String,
}

pub(super) struct Registries<'a> {
    http: &'a Http<'a>,
    settings: &'a Settings,
    /// By module: its URL in its registry, and its versions.
    listed: BTreeMap<String, (String, Vec<String>)>,
}

impl<'a> Registries<'a> {
    pub fn new(http: &'a Http<'a>, settings: &'a Settings) -> Self {
        Self { http, settings, listed: BTreeMap::new() }
    }

    /// The newest version of `HOST/NAMESPACE/NAME/SYSTEM` that the call allows, and where its package is.
    pub fn select(&mut self, call: &Wanted, module: &str) -> Result<(String, SourceAddress), Diagnostic> {
        let (host, path) = module.split_once('/').unwrap_or_default();
        if !self.listed.contains_key(module) {
            let listed = self.list(host, path).map_err(|why| {
                let detail =
                    format!("Failed to retrieve available versions for module {} from {host}: {why}.", call.title());
                Diagnostic::error(UNREACHABLE, detail)
            })?;
            let missing = format!("Module {} cannot be found in the module registry at {host}.", call.title());
            self.listed.insert(module.into(), listed.ok_or_else(|| Diagnostic::error("Module not found", missing))?);
        }
        let (url, versions) = &self.listed[module];
        let version = newest(call, versions, host)?;
        let location = self.locate(&format!("{url}/{version}/download"), host).map_err(|why| {
            let detail = format!("Failed to retrieve a download URL for {module} {version} from {host}: {why}.");
            Diagnostic::error(UNREACHABLE, detail)
        })?;
        let package = SourceAddress::of_package(&location).map_err(|_| {
            let detail =
                format!("Module registry {host} returned no direct remote package address for {module} {version}.");
            Diagnostic::error("Invalid package location from module registry", detail)
        })?;
        Ok((version.to_owned(), package))
    }

    fn list(&self, host: &str, path: &str) -> Result<Option<(String, Vec<String>)>, String> {
        let base = discover(self.http, self.settings, host, "modules.v1").map_err(|failure| match failure {
            Failure::Other(why) => why,
            _ => format!("host {host} does not provide a modules service"),
        })?;
        let url = format!("{base}{path}");
        let Some(listing) = self.http.json::<Listing>(&format!("{url}/versions"), host)? else { return Ok(None) };
        let releases = listing.content.modules.into_iter().next().and_then(|it| it.versions).unwrap_or_default();
        Ok(Some((url, releases.into_iter().map(|release| release.version).collect())))
    }

    fn locate(&self, url: &str, host: &str) -> Result<String, String> {
        let location = self.http.module_location(url, host)?;
        let is_relative = ["/", "./", "../"].iter().any(|start| location.starts_with(start));
        if is_relative { resolve(url, &location) } else { Ok(location) }
    }
}

fn newest<'v>(call: &Wanted, versions: &'v [String], host: &str) -> Result<&'v str, Diagnostic> {
    let mut parsed: Vec<_> = versions.iter().filter_map(|text| Some((Version::parse(text)?, text.as_str()))).collect();
    // A prerelease is taken only if the constraint names it.
    parsed.retain(|(version, _)| version.prerelease.is_empty() || call.names_version(version));
    parsed.sort_by(|(a, _), (b, _)| b.cmp_precedence(a));
    match (parsed.iter().find(|(_, text)| call.allows(text)), parsed.first()) {
        (Some((_, text)), _) => Ok(text),
        (None, Some((_, latest))) => Err(Diagnostic::error(
            "Unresolvable module version constraint",
            format!(
                "There is no available version of module {} which matches the given version constraint. The newest \
                 available version is {latest}.",
                call.title()
            ),
        )),
        (None, None) => {
            let detail = format!("Module {} has no versions available on {host}.", call.title());
            Err(Diagnostic::error("Module has no versions", detail))
        }
    }
}
