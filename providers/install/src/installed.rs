//! Finds what `init` installed, for the commands that follow it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use planproof_model::address::ProviderSource;
use planproof_model::{Diagnostic, Diagnostics};

use crate::environment::Environment;
use crate::lock_file::{self, Lock};
use crate::package::{HashCache, Slot, executable, hash};
use crate::request::Request;
use crate::settings::Settings;
use crate::version::Constraints;

/// The version of each provider in the lock file. A file that cannot be read selects none.
pub fn selections(folder: &Path) -> BTreeMap<ProviderSource, String> {
    let locks = lock_file::read(folder).unwrap_or_default();
    locks.into_iter().map(|(provider, lock)| (provider, lock.version.to_string())).collect()
}

/// Refuses a lock file that `init` could not read, whether or not any provider is needed.
pub fn check_lock_file(folder: &Path) -> Result<(), Diagnostics> {
    lock_file::read(folder).map(drop)
}

/// The executable of each provider that the folder needs and that is neither attached nor built in.
pub fn installed(
    request: &Request,
    warnings: &mut Diagnostics,
) -> Result<BTreeMap<ProviderSource, PathBuf>, Diagnostics> {
    installed_in(&Environment::of_process(), request, warnings)
}

/// [`installed`], with other variables than those of the process.
pub fn installed_in(
    environment: &Environment,
    request: &Request,
    warnings: &mut Diagnostics,
) -> Result<BTreeMap<ProviderSource, PathBuf>, Diagnostics> {
    let settings = Settings::load(environment, request.config.root.dialect, warnings)?;
    warnings.extend(settings.overrides_warning(
        "The behavior may therefore not match any released version of the provider and applying changes may cause the \
         state to become incompatible with published releases.",
    ));
    let mut required = request.requirements(None)?;
    required.retain(|provider, _| !provider.is_builtin() && !request.attached.contains(provider));
    let mut found = BTreeMap::new();
    if required.is_empty() {
        return Ok(found);
    }
    let (locks, data_dir) = (lock_file::read(request.folder)?, environment.data_dir());
    let hashes = HashCache::new(environment, &request.folder.join(&data_dir));
    let (mut inconsistent, mut absent, mut others) = (String::new(), String::new(), Diagnostics::new());
    for (provider, requirement) in required {
        if let Some(folder) = settings.dev_overrides.get(&provider) {
            match executable(&request.folder.join(folder), &provider) {
                Ok(path) => drop(found.insert(provider, path)),
                Err(why) => others.push(unusable_override(&provider, &why)),
            }
            continue;
        }
        let lock = locks.get(&provider);
        if let Some(why) = inconsistency(&requirement.constraints, lock).filter(|_| requirement.is_configured) {
            inconsistent += &format!("\n  - provider {provider}: {why}");
        }
        match lock.map(|lock| verified(request.folder, &data_dir.join("providers"), &provider, lock, &hashes)) {
            Some(Ok(path)) => drop(found.insert(provider, path)),
            Some(Err(why)) => absent += &format!("\n  - {provider}: {why}"),
            None => others.push(missing(&provider)),
        }
    }
    if !absent.is_empty() {
        Err(not_installed(&absent).into())
    } else if !inconsistent.is_empty() {
        Err(inconsistent_lock_file(&inconsistent, locks.is_empty()).into())
    } else if others.is_empty() {
        Ok(found)
    } else {
        Err(others)
    }
}

fn inconsistency(constraints: &Constraints, lock: Option<&Lock>) -> Option<String> {
    let Some(Lock { version, constraints: recorded, .. }) = lock else {
        return Some("required by this configuration but no version is selected".into());
    };
    (!constraints.allow(version)).then(|| match constraints == recorded {
        true => format!("version constraints \"{constraints}\" don't match the locked version selection {version}"),
        false => {
            format!(
                "locked version selection {version} doesn't match the updated version constraints \"{constraints}\""
            )
        }
    })
}

fn verified(
    folder: &Path,
    store: &Path,
    provider: &ProviderSource,
    lock: &Lock,
    hashes: &HashCache,
) -> Result<PathBuf, String> {
    let slot = Slot::new(&folder.join(store), provider, &lock.version);
    let (name, store) = (format!("{provider} {}", lock.version), store.display());
    if !slot.is_filled() {
        return Err(format!("there is no package for {name} cached in {store}"));
    }
    let allowed = hash::supported(&lock.hashes);
    let unreadable = |why| format!("failed to verify checksum of {name} package cached in {store}: {why}");
    if !allowed.is_empty() && !allowed.contains(&hashes.of_folder(&slot.path).map_err(unreadable)?) {
        return Err(format!(
            "the cached package for {name} (in {store}) does not match any of the checksums recorded in the \
             dependency lock file"
        ));
    }
    executable(&slot.path, provider).map_err(|why| why.to_string())
}

fn not_installed(lines: &str) -> Diagnostic {
    let detail = format!(
        "The installed provider plugins are not consistent with the packages selected in the dependency lock \
         file:{lines}\n\nTerraform uses external plugins to integrate with a variety of different infrastructure \
         services. To download the plugins required for this configuration, run:\n  terraform init"
    );
    Diagnostic::error("Required plugins are not installed", detail)
}

fn inconsistent_lock_file(lines: &str, is_empty: bool) -> Diagnostic {
    let remedy = if is_empty {
        "To make the initial dependency selections that will initialize the dependency lock file, run:\n  terraform init"
    } else {
        "To update the locked dependency selections to match a changed configuration, run:\n  terraform init -upgrade"
    };
    let detail = format!(
        "The following dependency selections recorded in the lock file are inconsistent with the current \
         configuration:{lines}\n\n{remedy}"
    );
    Diagnostic::error("Inconsistent dependency lock file", detail)
}

fn missing(provider: &ProviderSource) -> Diagnostic {
    let detail = format!(
        "This state requires provider {provider}, but that provider isn't available. You may be able to install it \
         automatically by running:\n  terraform init"
    );
    Diagnostic::error("Missing required provider", detail)
}

fn unusable_override(provider: &ProviderSource, why: &std::io::Error) -> Diagnostic {
    let detail = format!("Could not load the schema for provider {provider} from its development override: {why}.");
    Diagnostic::error("Failed to load plugin schemas", detail)
}
