//! The script with which the GitHub action installs the command, against a release in a folder.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

/// As `release/build` names and lists them, with a script in each that says which it is.
const PACK: &str = r#"
for target in {x86_64,aarch64}-{unknown-linux-musl,apple-darwin}; do
  printf '#!/bin/sh\necho %s %s\n' "${PWD##*/}" "$target" >planproof
  tar -czf "planproof-$target.tar.gz" planproof
done
shasum -a 256 planproof-*.tar.gz >SHA256SUMS"#;

const OUR_TAG: &str = concat!("v", env!("CARGO_PKG_VERSION"));

struct Releases(TempDir);

impl Releases {
    fn of(tags: &[&str]) -> Self {
        let releases = Self(TempDir::new().unwrap());
        for tag in tags {
            fs::create_dir(releases.path(tag)).unwrap();
            assert!(
                Command::new("bash").args(["-ec", PACK]).current_dir(releases.path(tag)).status().unwrap().success()
            );
        }
        releases
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// What the installed command says, or why there is none.
    fn install(&self, version: &str) -> Result<String, String> {
        let (script, folder) =
            (Path::new(env!("CARGO_MANIFEST_DIR")).join("../release/install"), self.path("a $(bin)"));
        let url = format!("file://{}", self.0.path().display());
        let done = Command::new(script).arg(url).arg(&folder).arg(version).output().unwrap();
        if !done.status.success() {
            assert!(!folder.exists());
            return Err(String::from_utf8(done.stderr).unwrap());
        }
        Ok(String::from_utf8(Command::new(folder.join("planproof")).output().unwrap().stdout).unwrap())
    }
}

#[test]
fn the_build_for_this_machine_is_installed_in_the_checkouts_version_or_the_given_one() {
    let releases = Releases::of(&[OUR_TAG, "v9.8.7"]);
    let system = if cfg!(target_os = "macos") { "apple-darwin" } else { "unknown-linux-musl" };
    for (version, tag) in [("", OUR_TAG), ("v9.8.7", "v9.8.7"), ("9.8.7", "v9.8.7")] {
        assert_eq!(releases.install(version), Ok(format!("{tag} {}-{system}\n", std::env::consts::ARCH)));
    }
}

#[test]
fn an_archive_with_another_checksum_is_refused() {
    let releases = Releases::of(&["v1.0.0", "v2.0.0"]);
    fs::copy(releases.path("v2.0.0/SHA256SUMS"), releases.path("v1.0.0/SHA256SUMS")).unwrap();
    fs::write(releases.path("v2.0.0/SHA256SUMS"), "").unwrap();
    for version in ["v1.0.0", "v2.0.0"] {
        assert!(releases.install(version).unwrap_err().contains("is not the one in SHA256SUMS"));
    }
}

#[test]
fn a_version_that_is_missing_or_is_none_is_named() {
    let releases = Releases::of(&["v1.0.0"]);
    assert!(releases.install("v3.0.0").unwrap_err().contains("/v3.0.0/SHA256SUMS\n"));
    for version in ["main", "v1.0.0/../v1.0.0", "v1.0.0; true", "v1.0.0\n"] {
        assert!(releases.install(version).unwrap_err().contains("is not a version"));
    }
}
