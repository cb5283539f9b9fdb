//! A filesystem mirror, in the packed layout or the unpacked one.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use planproof_model::address::ProviderSource;

use super::offer::Package;
use crate::environment::platform;
use crate::version::{Version, parse_version};

/// Each version in the mirror, with its package if there is one for this platform.
pub fn packages(root: &Path, provider: &ProviderSource) -> Result<BTreeMap<Version, Option<Package>>, String> {
    fs::metadata(root).map_err(|why| format!("cannot search {}: {why}", root.display()))?;
    let (mut found, ours) = (BTreeMap::<_, Option<Package>>::new(), platform());
    let prefix = format!("terraform-provider-{}_", provider.name);
    let entries = fs::read_dir(root.join(provider.to_string())).into_iter().flatten().flatten();
    for entry in entries {
        let (name, path) = (entry.file_name().to_string_lossy().to_lowercase(), entry.path());
        let packed = name.strip_prefix(&prefix).and_then(|it| it.strip_suffix(".zip")?.split_once('_'));
        if let Some((version, platform)) = packed {
            if let Ok(version) = parse_version(version) {
                let package = found.entry(version).or_default();
                *package = package.take().or((platform == ours).then_some(Package::Archive(path)));
            }
        } else if let Ok(version) = parse_version(&entry.file_name().to_string_lossy()) {
            let mut platforms = fs::read_dir(&path).into_iter().flatten().flatten();
            if path.join(&ours).is_dir() {
                found.insert(version, Some(Package::Unpacked(path.join(&ours))));
            } else if platforms.any(|it| it.path().is_dir()) {
                found.entry(version).or_default();
            }
        }
    }
    Ok(found)
}

/// The folder of each version that is unpacked in a mirror for this platform.
pub fn unpacked(root: &Path, provider: &ProviderSource) -> impl Iterator<Item = (Version, PathBuf)> + use<> {
    packages(root, provider).into_iter().flatten().filter_map(|(version, package)| match package? {
        Package::Unpacked(folder) => Some((version, folder)),
        _ => None,
    })
}
