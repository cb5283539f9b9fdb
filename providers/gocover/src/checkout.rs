//! Building a checkout, by way of the Go program in `instrument/`.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, io};

use crate::Code;

macro_rules! sources {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../instrument/", $name)))),*] };
}

const PREFIX: &str = "terraform-provider-";
const INSTRUMENT: [(&str, &str); 8] = sources!(
    "attributes.go",
    "counters.go",
    "functions.go",
    "literals.go",
    "load.go",
    "main.go",
    "resources.go",
    "syntax.go"
);

/// A provider that was built with coverage.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Built {
    /// Named after the checkout's folder, with `terraform-provider-` before that unless it starts so.
    pub binary: PathBuf,
    /// The checkout's `examples` folder, if it has one.
    pub examples: Option<PathBuf>,
    /// What its counters stand for.
    pub code: Code,
}

/// Why a checkout was not built.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Go is not installed.
    #[error("building a provider from its source needs Go 1.22 or later, and `go` cannot be run: {0}")]
    NoGo(io::Error),
    /// The checkout is at fault.
    #[error("cannot build the provider in {}: {said}", checkout.display())]
    Build {
        /// As it was given.
        checkout: PathBuf,
        /// The compiler's words, or ours.
        said: String,
    },
    /// A file could not be written.
    #[error("cannot build the provider: {0}")]
    Io(#[from] io::Error),
}

/// Builds the provider in `checkout` into the folder `out`, and writes nothing in the checkout.
///
/// The provider is the `main` package in that folder, or else the only one under it that serves a plugin.
pub fn build(checkout: &Path, out: &Path) -> Result<Built, Error> {
    let failure = |said: String| Error::Build { checkout: checkout.to_owned(), said };
    let folder = checkout.canonicalize().ok().filter(|it| it.is_dir());
    let folder = folder.ok_or_else(|| failure("there is no such folder".into()))?;
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    fs::create_dir_all(out)?;
    let binary = std::path::absolute(out)?.join(format!("{PREFIX}{}", name.strip_prefix(PREFIX).unwrap_or(&name)));

    let scratch = tempfile::TempDir::with_prefix("planproof-build-")?;
    let mut go = Command::new("go");
    // From the checkout, so that it is compiled by the version of Go that the checkout asks for.
    go.arg("run").current_dir(&folder).stdin(Stdio::null());
    for (name, text) in INSTRUMENT {
        fs::write(scratch.path().join(name), text)?;
        go.arg(scratch.path().join(name));
    }
    let output = go.arg(scratch.path()).arg(&binary).output().map_err(Error::NoGo)?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        let said = said.trim_end().trim_end_matches("\nexit status 1");
        return Err(failure(said.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "\u{fffd}")));
    }
    let code = serde_json::from_slice(&output.stdout).map_err(io::Error::from)?;
    Ok(Built { binary, examples: Some(folder.join("examples")).filter(|it| it.is_dir()), code })
}
