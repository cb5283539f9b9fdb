//! Picks a provider among packages that are already on disk, as `init` would, and writes nothing.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use planproof_lang::config::Module;
use planproof_model::address::ProviderSource;
use planproof_model::{Diagnostic, Diagnostics};

use crate::environment::Environment;
use crate::lock_file;
use crate::package::{HashCache, executable, hash};
use crate::request::constraints;
use crate::settings::Settings;
use crate::source::unpacked;

/// The executable of the version that the lock file in `folder` selects, or else of the newest that all `modules` allow.
/// It looks in `plugin_dirs` and where `init` installs, and gives `None` if they have no version at all.
pub fn choose(
    provider: &ProviderSource,
    modules: &[Arc<Module>],
    folder: &Path,
    plugin_dirs: &[PathBuf],
) -> Result<Option<PathBuf>, Diagnostics> {
    let refuse = |summary: &str, why: String| Diagnostic::error(summary, format!("Provider {provider}: {why}."));
    let start = |package: &Path| {
        executable(package, provider)
            .map(Some)
            .map_err(|why| refuse("Invalid provider package", why.to_string()).into())
    };
    let environment = Environment::of_process();
    let dialect = modules.first().map(|root| root.dialect).unwrap_or_default();
    if let Some(built) = Settings::load(&environment, dialect, &mut Diagnostics::new())?.dev_overrides.get(provider) {
        return start(&folder.join(built));
    }
    let data_dir = folder.join(environment.data_dir());
    let mirrors = plugin_dirs.iter().cloned().chain([data_dir.join("providers")]);
    // Of two packages of one version, the first folder's wins.
    let packages: BTreeMap<_, _> = mirrors.rev().flat_map(|mirror| unpacked(&mirror, provider)).collect();
    if packages.is_empty() {
        return Ok(None);
    }

    let mut errors = Diagnostics::new();
    let wanted =
        constraints(modules.iter().flat_map(|root| root.tree()), &mut errors).remove(provider).unwrap_or_default();
    if errors.has_errors() {
        return Err(errors);
    }
    let unavailable = |what: String| {
        let found: Vec<_> = packages.keys().map(ToString::to_string).collect();
        refuse(
            "Failed to query available provider packages",
            format!("{what}. The versions found are {}", found.join(", ")),
        )
    };
    let Some(lock) = lock_file::selection(&lock_file::read(folder)?, provider) else {
        let newest = packages.iter().rfind(|(version, _)| wanted.allow(version));
        return start(newest.ok_or_else(|| unavailable(format!("no version matches the constraints \"{wanted}\"")))?.1);
    };
    let version = &lock.version;
    if !wanted.allow(version) {
        let why = format!("the locked version {version} does not match the constraints \"{wanted}\"");
        return Err(refuse("Inconsistent dependency lock file", why).with_help("run `planproof init -upgrade`").into());
    }
    let package = packages.get(version).ok_or_else(|| unavailable(format!("the lock file selects {version}")))?;
    let allowed = hash::supported(&lock.hashes);
    let matches = || HashCache::new(&environment, &data_dir).of_folder(package).is_ok_and(|it| allowed.contains(&it));
    if hash::can_judge_folder(&allowed) && !matches() {
        let why = format!("{} does not match any of the checksums in the dependency lock file", package.display());
        return Err(refuse("Failed to install provider", why).into());
    }
    start(package)
}
