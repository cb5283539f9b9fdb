//! The archives that a module can come in.

use std::fs::{self, File};
use std::io::{self, BufReader};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;

use crate::package::{Unpacking, unzip};

#[derive(Clone, Copy)]
pub(super) enum Format {
    Zip,
    TarGz,
}

impl Format {
    /// By the ending of a name.
    pub fn of(name: &str) -> io::Result<Self> {
        let endings = [(".zip", Self::Zip), (".tar.gz", Self::TarGz), (".tgz", Self::TarGz)];
        let found = endings.into_iter().find_map(|(ending, format)| name.ends_with(ending).then_some(format));
        found.ok_or_else(|| {
            io::Error::other(
                "planproof downloads only .zip and .tar.gz archives; `?archive=zip` names the format of one",
            )
        })
    }

    pub fn unpack(self, archive: &Path, into: &Path) -> io::Result<()> {
        fs::create_dir(into)?;
        match self {
            Self::Zip => unzip(archive, into).map(drop),
            Self::TarGz => untar(archive, into),
        }
    }
}

/// A link becomes an empty file, as in Terraform.
fn untar(archive: &Path, into: &Path) -> io::Result<()> {
    let mut archive = tar::Archive::new(MultiGzDecoder::new(BufReader::new(File::open(archive)?)));
    let mut unpacking = Unpacking::new(into);
    for entry in archive.entries()? {
        let entry = entry?;
        let (name, kind) = (entry.path()?.to_string_lossy().into_owned(), entry.header().entry_type());
        if kind.is_dir() {
            unpacking.folder(&name)?;
        } else if !kind.is_pax_global_extensions() {
            unpacking.file(&name, entry.header().mode().ok(), entry.size(), entry)?;
        }
    }
    Ok(())
}
