//! Where packages come from: folders, network mirrors and registries.

mod folder;
mod http;
mod mirror;
mod offer;
mod registry;
mod tls;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

pub use folder::unpacked;
pub use http::{Http, resolve};
pub use offer::{Failure, Listing, Offer, Package};
use planproof_model::address::ProviderSource;
pub use registry::discover;

use crate::environment::Environment;
use crate::settings::{Location, Settings};
use crate::version::Version;

/// All the sources of one `init`.
pub struct Sources<'a> {
    pub http: Http<'a>,
    environment: &'a Environment,
    settings: &'a Settings,
    folder: &'a Path,
    plugin_dirs: &'a [PathBuf],
    /// The URL of each host's registry, once it is discovered.
    registries: BTreeMap<String, String>,
}

impl<'a> Sources<'a> {
    pub fn new(
        environment: &'a Environment,
        settings: &'a Settings,
        folder: &'a Path,
        plugin_dirs: &'a [PathBuf],
    ) -> Self {
        let http = Http::new(environment, settings);
        Self { http, environment, settings, folder, plugin_dirs, registries: BTreeMap::new() }
    }

    /// The versions in all of a provider's sources. There is at least one.
    pub fn list(&mut self, provider: &ProviderSource) -> Result<Listing, Failure> {
        let (mut all, locations) = (Listing::default(), self.locations(provider));
        for location in &locations {
            let listing = match location {
                Location::Folder(root) => {
                    let versions = folder::packages(&self.folder.join(root), provider)?.into_keys().collect();
                    Listing { versions, warnings: Vec::new() }
                }
                Location::Mirror(base) => mirror::list(&self.http, base, provider)?,
                Location::Direct => {
                    let base = self.registry(provider)?;
                    registry::list(&self.http, &base, provider)?
                }
            };
            all.versions.extend(listing.versions);
            all.warnings.extend(listing.warnings);
        }
        if all.versions.is_empty() { Err(Failure::NotFound(not_found(provider, &locations))) } else { Ok(all) }
    }

    /// From the first source that has the version for this platform.
    pub fn offer(&mut self, provider: &ProviderSource, version: &Version) -> Result<Option<Offer>, Failure> {
        for location in self.locations(provider) {
            let offer = match location {
                Location::Folder(root) => {
                    let package = folder::packages(&self.folder.join(root), provider)?.remove(version).flatten();
                    package.map(|package| Offer { package, expected: BTreeSet::new(), published: BTreeSet::new() })
                }
                Location::Mirror(base) => mirror::offer(&self.http, &base, provider, version)?,
                Location::Direct => {
                    let base = self.registry(provider)?;
                    registry::offer(&self.http, &base, provider, version)?
                }
            };
            if offer.is_some() {
                return Ok(offer);
            }
        }
        Ok(None)
    }

    fn locations(&self, provider: &ProviderSource) -> Vec<Location> {
        if !self.plugin_dirs.is_empty() {
            return self.plugin_dirs.iter().cloned().map(Location::Folder).collect();
        }
        if let Some(methods) = &self.settings.methods {
            return methods.iter().filter(|it| it.serves(provider)).map(|it| it.location.clone()).collect();
        }
        // A provider that is in an implied mirror is never looked for in its registry.
        let mirrors = self.environment.implied_mirrors(self.folder).into_iter();
        let holding = mirrors.filter(|root| folder::packages(root, provider).is_ok_and(|it| !it.is_empty()));
        let local: Vec<_> = holding.filter_map(|it| std::path::absolute(it).ok()).map(Location::Folder).collect();
        if local.is_empty() { vec![Location::Direct] } else { local }
    }

    fn registry(&mut self, provider: &ProviderSource) -> Result<String, Failure> {
        if let Some(known) = self.registries.get(provider.host.as_str()) {
            return Ok(known.clone());
        }
        let url = registry::discover(&self.http, self.settings, &provider.host, "providers.v1")?;
        self.registries.insert(provider.host.to_string(), url.clone());
        Ok(url)
    }
}

fn not_found(provider: &ProviderSource, locations: &[Location]) -> String {
    let mut searched = String::new();
    for location in locations {
        searched += &match location {
            Location::Folder(root) => format!("\n  - {}", root.display()),
            Location::Mirror(base) => format!("\n  - provider mirror at {}", http::host(base)),
            Location::Direct => {
                return format!(
                    "provider registry {} does not have a provider named {provider}\n\nAll modules should specify their \
                     required_providers so that external consumers will get the correct providers when using a module. \
                     To see which modules are currently depending on {}, run the following command:\n    terraform \
                     providers",
                    provider.host,
                    provider.short()
                );
            }
        };
    }
    format!("provider {provider} was not found in any of the search locations\n{searched}")
}
