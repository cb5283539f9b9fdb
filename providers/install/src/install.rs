//! `terraform init`'s step for providers: selects versions, installs them and writes the lock file.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use planproof_lang::config::testing::Tests;
use planproof_model::address::ProviderSource;
use planproof_model::{Diagnostic, Diagnostics};

use crate::environment::{Environment, platform};
use crate::fetch::Fetch;
use crate::lock_file::{self, Lock, Locks};
use crate::package::{HashCache, Slot, hash};
use crate::request::Request;
use crate::settings::Settings;
use crate::source::{Failure, Sources};
use crate::version::{Constraints, Version};

/// The flags of `init` that concern providers.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// `-upgrade`: select the newest versions, whatever the lock file says.
    pub upgrade: bool,
    /// `-plugin-dir`: if there are any, the only sources.
    pub plugin_dirs: Vec<PathBuf>,
    /// `-lockfile=readonly`.
    pub keep_lock_file: bool,
}

/// Installs the providers that a folder needs, and gives each line of progress to `say`. It blocks.
pub fn install(request: &Request, options: &Options, say: &mut dyn FnMut(&str)) -> Diagnostics {
    install_in(&Environment::of_process(), request, options, say)
}

/// [`install`], with other variables than those of the process.
pub fn install_in(
    environment: &Environment,
    request: &Request,
    options: &Options,
    say: &mut dyn FnMut(&str),
) -> Diagnostics {
    install_for_tests(environment, request, None, options, say)
}

/// [`install_in`], also with the providers that the folder's test files, and the modules that they run, need.
pub fn install_for_tests(
    environment: &Environment,
    request: &Request,
    tests: Option<&Tests>,
    options: &Options,
    say: &mut dyn FnMut(&str),
) -> Diagnostics {
    let mut diagnostics = Diagnostics::new();
    if let Err(errors) = install_all(environment, request, tests, options, say, &mut diagnostics) {
        diagnostics.extend(errors);
    }
    diagnostics
}

fn install_all(
    environment: &Environment,
    request: &Request,
    tests: Option<&Tests>,
    options: &Options,
    say: &mut dyn FnMut(&str),
    diagnostics: &mut Diagnostics,
) -> Result<(), Diagnostics> {
    if options.upgrade && options.keep_lock_file {
        return Err(Diagnostic::error("The -upgrade flag conflicts with -lockfile=readonly.", "").into());
    }
    let settings = Settings::load(environment, request.config.root.dialect, diagnostics)?;
    diagnostics.extend(settings.overrides_warning(
        "These providers are not installed as part of init since they were overwritten. If this is unintentional \
         please re-run without the development overrides set.",
    ));
    let (required, before) = (request.requirements(tests)?, lock_file::read(request.folder)?);
    let data_dir = request.folder.join(environment.data_dir());
    let mut installer = Installer {
        sources: Sources::new(environment, &settings, request.folder, &options.plugin_dirs),
        hashes: HashCache::new(environment, &data_dir),
        target: data_dir.join("providers"),
        cache: settings.plugin_cache.as_ref().map(|it| request.folder.join(it)),
        trusts_cache: settings.trusts_cache,
        incomplete: Vec::new(),
        say,
        diagnostics,
    };
    let mut after = Locks::new();
    for (provider, requirement) in &required {
        let selection = lock_file::selection(&before, provider);
        let (constraints, lock) = (&requirement.constraints, selection.as_ref());
        let outcome = if provider.is_builtin() {
            (installer.say)(&format!("- {provider} is built in to Terraform"));
            Ok(None)
        } else if request.attached.contains(provider) || settings.dev_overrides.contains_key(provider) {
            Ok(lock.cloned())
        } else {
            let kept = lock.filter(|_| !(options.upgrade && requirement.is_configured));
            let version = installer.select(provider, constraints, kept);
            version.and_then(|version| installer.install(provider, version, constraints, lock)).map(Some)
        };
        match outcome {
            Ok(lock) => after.extend(lock.map(|lock| (provider.clone(), lock))),
            Err(error) => installer.diagnostics.push(error),
        }
    }
    if installer.diagnostics.has_errors() || after == before {
        Ok(())
    } else if options.keep_lock_file {
        installer.diagnostics.push(not_saved(&before, &after));
        Ok(())
    } else {
        Ok(installer.save(request.folder, &before, &after)?)
    }
}

struct Installer<'a> {
    sources: Sources<'a>,
    hashes: HashCache,
    target: PathBuf,
    cache: Option<PathBuf>,
    trusts_cache: bool,
    /// The providers whose checksums are known for this platform only.
    incomplete: Vec<String>,
    say: &'a mut dyn FnMut(&str),
    diagnostics: &'a mut Diagnostics,
}

impl Installer<'_> {
    fn select(
        &mut self,
        provider: &ProviderSource,
        constraints: &Constraints,
        lock: Option<&Lock>,
    ) -> Result<Version, Diagnostic> {
        let name = provider.short();
        (self.say)(&match lock {
            Some(_) => format!("- Reusing previous version of {name} from the dependency lock file"),
            None if constraints.is_empty() => format!("- Finding latest version of {name}..."),
            None => format!("- Finding {name} versions matching \"{constraints}\"..."),
        });
        let unlisted = |why: String| {
            let detail = format!("Could not retrieve the list of available versions for provider {name}: {why}");
            Diagnostic::error("Failed to query available provider packages", detail)
        };
        let refuse = |why: String| {
            unlisted(format!(
                "{why}\n\nTo see which modules are currently depending on {name} and what versions are specified, run \
                 the following command:\n    terraform providers"
            ))
        };
        if let Some(Lock { version, .. }) = lock.filter(|it| !constraints.allow(&it.version)) {
            return Err(refuse(format!(
                "locked provider {provider} {version} does not match configured version constraint {constraints}; \
                 must use terraform init -upgrade to allow selection of new versions"
            )));
        }
        let listing = self.sources.list(provider).map_err(|failure| match failure {
            Failure::NotFound(why) => unlisted(why),
            other => explain(other, provider, refuse),
        })?;
        if !listing.warnings.is_empty() {
            let lines = listing.warnings.join("\n- ");
            let detail = format!("The remote registry returned warnings for {provider}:\n- {lines}");
            self.diagnostics.push(Diagnostic::warning("Additional provider information from registry", detail));
        }
        let mut versions = listing.versions.into_iter();
        match lock {
            Some(Lock { version, .. }) => versions
                .find(|it| it == version)
                .ok_or_else(|| refuse(format!("the previously-selected version {version} is no longer available"))),
            None => versions
                .rfind(|it| constraints.allow(it))
                .ok_or_else(|| refuse(format!("no available releases match the given constraints {constraints}"))),
        }
    }

    fn install(
        &mut self,
        provider: &ProviderSource,
        version: Version,
        constraints: &Constraints,
        lock: Option<&Lock>,
    ) -> Result<Lock, Diagnostic> {
        let name = format!("{} v{version}", provider.short());
        let lock = lock.filter(|it| it.version == version);
        let locked = hash::supported(lock.iter().flat_map(|it| &it.hashes));
        let hash_of = |slot: &Slot| slot.is_filled().then(|| self.hashes.of_folder(&slot.path).ok()).flatten();
        let target = Slot::new(&self.target, provider, &version);
        if let Some(lock) = lock.filter(|_| hash_of(&target).is_some_and(|it| locked.contains(&it))) {
            (self.say)(&format!("- Using previously-installed {name}"));
            return Ok(lock.clone());
        }
        let refuse = |why: String| {
            Diagnostic::error("Failed to install provider", format!("Error while installing {name}: {why}"))
        };
        let cache = self.cache.as_ref().map(|root| Slot::new(root, provider, &version));
        let cached = cache.as_ref().and_then(|slot| Some((slot, hash_of(slot)?)));
        let (contents, published) = match cached.filter(|(_, hash)| self.trusts_cache || locked.contains(hash)) {
            Some((slot, contents)) => {
                (self.say)(&format!("- Using {name} from the shared cache directory"));
                target.link_to(&slot.path).map_err(|why| refuse(why.to_string()))?;
                (contents, BTreeSet::new())
            }
            None => {
                let offer = self.sources.offer(provider, &version).map_err(|it| explain(it, provider, refuse))?;
                let offer = offer.ok_or_else(|| no_package(provider, &version))?;
                (self.say)(&format!("- Installing {name}..."));
                let (hashes, http) = (&self.hashes, &self.sources.http);
                let fetch = Fetch { provider, version: &version, offer: &offer, locked: &locked, hashes, http };
                let contents = fetch_through(&fetch, cache.as_ref(), &target).map_err(|why| refuse(why.to_string()))?;
                let trust = if offer.expected.is_empty() { "unauthenticated" } else { "verified checksum" };
                (self.say)(&format!("- Installed {name} ({trust})"));
                (contents, offer.published)
            }
        };
        let hashes: BTreeSet<_> = locked.into_iter().chain(published).chain([contents]).collect();
        if hashes.len() == 1 {
            self.incomplete.push(provider.short());
        }
        Ok(Lock { version, constraints: constraints.clone(), hashes })
    }

    fn save(&mut self, folder: &Path, before: &Locks, after: &Locks) -> Result<(), Diagnostic> {
        lock_file::write(folder, after).map_err(|why| {
            let detail = format!("Error while writing new dependency lock information to .terraform.lock.hcl: {why}.");
            Diagnostic::error("Failed to update dependency lock file", detail)
        })?;
        let verb = if before.is_empty() { "Created" } else { "Updated" };
        (self.say)(&format!("\n{verb} the lock file .terraform.lock.hcl, which records these selections."));
        if !self.incomplete.is_empty() {
            let detail = format!(
                "The source of these providers gave no checksums for other platforms:\n  - {}\n\nThe current \
                 .terraform.lock.hcl file only includes checksums for {}, so Terraform running on another platform \
                 will fail to install these providers.",
                self.incomplete.join("\n  - "),
                platform()
            );
            self.diagnostics.push(Diagnostic::warning("Incomplete lock file information for providers", detail));
        }
        Ok(())
    }
}

fn fetch_through(fetch: &Fetch, cache: Option<&Slot>, target: &Slot) -> io::Result<String> {
    let Some(cache) = cache else { return fetch.fill(target) };
    let _turn = cache.lock()?;
    let contents = fetch.fill(cache)?;
    target.link_to(&cache.path)?;
    Ok(contents)
}

fn explain(failure: Failure, provider: &ProviderSource, otherwise: impl Fn(String) -> Diagnostic) -> Diagnostic {
    match failure {
        Failure::NoRegistry => Diagnostic::error(
            "Invalid provider registry host",
            format!(
                "The host {:?} given in provider source address \"{provider}\" does not offer a Terraform provider \
                 registry.",
                provider.host
            ),
        ),
        Failure::Protocol => Diagnostic::error(
            "Incompatible provider version",
            format!("The selected version of provider {provider} supports neither plugin protocol 5 nor 6."),
        ),
        Failure::NotFound(why) | Failure::Other(why) => otherwise(why),
    }
}

fn no_package(provider: &ProviderSource, version: &Version) -> Diagnostic {
    let detail = format!(
        "Provider {provider} v{version} does not have a package available for your current platform, {}.",
        platform()
    );
    Diagnostic::error("Incompatible provider version", detail)
}

fn not_saved(before: &Locks, after: &Locks) -> Diagnostic {
    let remedy = "run \"terraform init\" without the \"-lockfile=readonly\" flag.";
    if before.keys().eq(after.keys()) {
        let detail = format!(
            "Changes to the provider selections were detected, but not saved in the .terraform.lock.hcl file. To \
             record these selections, {remedy}"
        );
        return Diagnostic::warning("Provider lock file not updated", detail);
    }
    let detail = format!(
        "Changes to the required provider dependencies were detected, but the lock file is read-only. To use and \
         record these requirements, {remedy}"
    );
    Diagnostic::error("Provider dependency changes detected", detail)
}
