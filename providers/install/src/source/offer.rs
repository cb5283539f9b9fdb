//! What a source says about a provider.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::version::Version;

#[derive(Default)]
pub struct Listing {
    pub versions: BTreeSet<Version>,
    pub warnings: Vec<String>,
}

/// One version's package for this platform.
pub struct Offer {
    pub package: Package,
    /// The package must have one of these checksums, if there are any.
    pub expected: BTreeSet<String>,
    /// The checksums of the release for every platform, which only its own registry gives.
    pub published: BTreeSet<String>,
}

pub enum Package {
    Unpacked(PathBuf),
    Archive(PathBuf),
    Url(String),
}

pub enum Failure {
    /// The host has no provider registry.
    NoRegistry,
    /// The release speaks neither version of the plugin protocol.
    Protocol,
    /// No source has the provider, and the text says where it was looked for.
    NotFound(String),
    Other(String),
}

impl From<String> for Failure {
    fn from(why: String) -> Self {
        Self::Other(why)
    }
}
