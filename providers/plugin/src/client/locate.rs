//! Finding a provider's binary in a folder.

use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::{Path, PathBuf};

use planproof_model::Version;
use planproof_model::address::ProviderSource;

use crate::conventions::{BINARY_PREFIX, provider_name};

/// The newest binary of `source` in `folder`, in any of the layouts that `Plugin::find` lists.
pub(super) fn locate(folder: &Path, source: &ProviderSource) -> Result<PathBuf, String> {
    let package = |root: PathBuf| root.join(&source.host).join(&source.namespace).join(&source.name);
    let packages = [package(folder.to_owned()), package(folder.join(".terraform/providers"))];
    let newest_package = |package: &PathBuf| {
        let releases = entries(package)
            .filter_map(|release| Some((version(&release), binary_in(&release.join(platform()), source)?)));
        releases.max().map(|(_, binary)| binary)
    };
    packages.iter().find_map(newest_package).or_else(|| binary_in(folder, source)).ok_or_else(|| {
        let (folder, name) = (folder.display(), &source.name);
        let expected = package(PathBuf::new()).join("VERSION").join(platform());
        format!("there is no unpacked {BINARY_PREFIX}{name} in {folder}, nor in {} under it or under its .terraform/providers", expected.display())
    })
}

fn binary_in(folder: &Path, source: &ProviderSource) -> Option<PathBuf> {
    let beside_a_binary = |path: &Path| path.extension().is_some_and(|it| it == "zip" || it == "json" || it == "sig");
    entries(folder)
        .filter(|path| provider_name(path) == Some(&source.name) && path.is_file() && !beside_a_binary(path))
        .max_by_key(|path| version(path))
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// The version that a path ends in.
fn version(path: &Path) -> Option<Version> {
    let name = path.file_name()?.to_str()?;
    Version::parse(name.split_once("_v").map_or(name, |(_, version)| version).split('_').next()?)
}

/// This machine, as Go names it.
fn platform() -> String {
    let os = if OS == "macos" { "darwin" } else { OS };
    let arch = match ARCH {
        "x86_64" => "amd64",
        "x86" => "386",
        "aarch64" => "arm64",
        other => other,
    };
    format!("{os}_{arch}")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(files: &[&str], source: &str) -> Result<String, String> {
        let folder = tempfile::tempdir().unwrap();
        for file in files {
            let path = folder.path().join(file.replace("HERE", &platform()));
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, "").unwrap();
        }
        let binary = locate(folder.path(), &ProviderSource::parse(source).unwrap())?;
        Ok(binary.file_name().unwrap().to_string_lossy().into())
    }

    #[test]
    fn the_newest_release_for_this_platform_is_chosen() {
        let files = [
            ".terraform/providers/registry.terraform.io/acme/cloud/1.9.0/HERE/terraform-provider-cloud_v1.9.0",
            ".terraform/providers/registry.terraform.io/acme/cloud/1.10.0-rc.1/HERE/terraform-provider-cloud_v1.10.0-rc.1",
            ".terraform/providers/registry.terraform.io/acme/cloud/1.10.0/HERE/terraform-provider-cloud_v1.10.0_x5",
            ".terraform/providers/registry.terraform.io/acme/cloud/1.10.0/HERE/LICENSE",
            ".terraform/providers/registry.terraform.io/acme/cloud/2.0.0/plan9_mips/terraform-provider-cloud_v2.0.0",
        ];
        assert_eq!(found(&files, "acme/cloud").unwrap(), "terraform-provider-cloud_v1.10.0_x5");
        assert!(found(&files, "other/cloud").unwrap_err().contains("registry.terraform.io/other/cloud/VERSION"));
    }

    #[test]
    fn a_binary_may_lie_in_the_folder_itself() {
        let files =
            ["terraform-provider-cloud", "terraform-provider-cloudy_v2.0.0", "terraform-provider-cloud_v1.0.0.zip"];
        assert_eq!(found(&files, "cloud").unwrap(), "terraform-provider-cloud");
    }
}
