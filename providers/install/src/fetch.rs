//! Brings a package from its source to its slot, once its checksums are found right.

use std::collections::BTreeSet;
use std::path::Path;
use std::{fs, io};

use planproof_model::address::ProviderSource;

use crate::package::{HashCache, Slot, executable, hash, unzip};
use crate::source::{Http, Offer, Package};
use crate::version::Version;

pub struct Fetch<'a> {
    pub provider: &'a ProviderSource,
    pub version: &'a Version,
    pub offer: &'a Offer,
    /// The lock file's checksums for this version. The package must have one of them, if there are any.
    pub locked: &'a BTreeSet<String>,
    pub hashes: &'a HashCache,
    pub http: &'a Http<'a>,
}

impl Fetch<'_> {
    /// Returns the package's `h1:` checksum.
    pub fn fill(&self, slot: &Slot) -> io::Result<String> {
        match &self.offer.package {
            Package::Unpacked(folder) => {
                let contents = self.hashes.of_folder(folder)?;
                self.check_lock(&[&contents])?;
                self.check_executable(folder)?;
                slot.link_to(folder)?;
                Ok(contents)
            }
            Package::Archive(path) => {
                let archive = self.hashes.of_archive(path)?;
                self.reuse(slot, Some(&archive)).map_or_else(|| self.unpack(path, &archive, slot), Ok)
            }
            Package::Url(url) => {
                if let Some(contents) = self.reuse(slot, self.offer.expected.iter().find(|it| it.starts_with("zh:"))) {
                    return Ok(contents);
                }
                let staging = slot.staging()?;
                let path = staging.path().join("package.zip");
                self.http.download(url, &path)?;
                self.unpack(&path, &hash::of_archive(&path)?, slot)
            }
        }
    }

    /// The checksum of what is in the slot, if that is known to be what the source offers.
    fn reuse(&self, slot: &Slot, archive: Option<&String>) -> Option<String> {
        let contents = slot.is_filled().then(|| self.hashes.of_folder(&slot.path).ok())??;
        let archive = archive.filter(|it| self.hashes.unpacked(it).as_ref() == Some(&contents));
        let is_offered = archive.is_some() || self.offer.expected.contains(&contents);
        let known: Vec<_> = archive.into_iter().chain([&contents]).collect();
        (is_offered && self.check_lock(&known).is_ok()).then_some(contents)
    }

    fn unpack(&self, path: &Path, archive: &String, slot: &Slot) -> io::Result<String> {
        // Where the archive's own checksum decides, a wrong one is not even opened.
        if self.offer.expected.iter().all(|it| it.starts_with("zh:")) {
            self.check_source(&[archive])?;
        }
        let staging = slot.staging()?;
        let folder = staging.path().join("package");
        fs::create_dir(&folder)?;
        let folder_entries = unzip(path, &folder)?;
        let contents = self.hashes.of_folder(&folder)?;
        let listed = (!folder_entries.is_empty()).then(|| hash::of_contents(&folder, &folder_entries)).transpose()?;
        let known: Vec<_> = [archive, &contents].into_iter().chain(&listed).collect();
        self.check_source(&known)?;
        self.check_lock(&known)?;
        self.check_executable(&folder)?;
        self.hashes.set_unpacked(archive, &contents);
        // Another process may be running the same package from here.
        if !slot.is_filled() || self.hashes.of_folder(&slot.path).ok().as_ref() != Some(&contents) {
            slot.fill(&folder)?;
        }
        Ok(contents)
    }

    /// The first of `known` is the archive's checksum.
    fn check_source(&self, known: &[&String]) -> io::Result<()> {
        if allows(&self.offer.expected, known) {
            return Ok(());
        }
        Err(io::Error::other(match Vec::from_iter(&self.offer.expected)[..] {
            [one] if !self.offer.published.is_empty() => {
                format!("archive has incorrect checksum {} (expected {one})", known[0])
            }
            [one] => format!("provider package doesn't match the expected checksum {one:?}"),
            _ => "provider package doesn't match the any of the expected checksums".into(),
        }))
    }

    fn check_lock(&self, known: &[&String]) -> io::Result<()> {
        let is_unpacked = matches!(self.offer.package, Package::Unpacked(_));
        if allows(self.locked, known) || (is_unpacked && !hash::can_judge_folder(self.locked)) {
            return Ok(());
        }
        let (which, hint) = match self.offer.package {
            Package::Unpacked(_) => (
                "local",
                " (this might be because the available checksums are for packages targeting different platforms)",
            ),
            _ => ("current", ""),
        };
        Err(io::Error::other(format!(
            "the {which} package for {} {} doesn't match any of the checksums previously recorded in the dependency \
             lock file{hint}",
            self.provider, self.version
        )))
    }

    fn check_executable(&self, folder: &Path) -> io::Result<()> {
        let found = executable(folder, self.provider);
        found.map(drop).map_err(|why| io::Error::other(format!("provider binary not found: {why}")))
    }
}

fn allows(allowed: &BTreeSet<String>, known: &[&String]) -> bool {
    allowed.is_empty() || known.iter().any(|hash| allowed.contains(*hash))
}
