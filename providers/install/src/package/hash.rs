//! The two kinds of checksum: `zh:` of an archive, and `h1:` of the files in it.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use ring::digest::{Context, Digest, SHA256, digest};
use walkdir::WalkDir;

/// Those of a kind that we can compute.
pub fn supported<'a>(hashes: impl IntoIterator<Item = &'a String>) -> BTreeSet<String> {
    hashes.into_iter().filter(|it| it.starts_with("h1:") || it.starts_with("zh:")).cloned().collect()
}

/// An unpacked package cannot be held against the hashes of archives, so as in Terraform those alone allow any.
pub fn can_judge_folder(hashes: &BTreeSet<String>) -> bool {
    hashes.iter().any(|it| it.starts_with("h1:"))
}

pub fn of_archive(path: &Path) -> io::Result<String> {
    Ok(format!("zh:{}", of_file(path)?))
}

/// The hash of an archive's contents also counts its entries for folders, as empty files.
pub fn of_contents(folder: &Path, folder_entries: &[String]) -> io::Result<String> {
    let mut lines: Vec<_> = folder_entries.iter().map(|name| (name.clone(), of_text(""))).collect();
    for (name, path) in files(folder)? {
        lines.push((name, of_file(&path)?));
    }
    lines.sort();
    let listing: String = lines.iter().map(|(name, hash)| format!("{hash}  {name}\n")).collect();
    Ok(format!("h1:{}", STANDARD.encode(digest(&SHA256, listing.as_bytes()))))
}

pub fn of_text(text: &str) -> String {
    hex(digest(&SHA256, text.as_bytes()))
}

/// Each file at or under `root`, with its name from there.
pub fn files(root: &Path) -> io::Result<Vec<(String, PathBuf)>> {
    let mut found = Vec::new();
    for entry in WalkDir::new(root).sort_by_file_name() {
        let entry = entry?;
        let path = entry.path();
        if path.is_file() {
            found.push((path.strip_prefix(root).unwrap_or(path).to_string_lossy().into_owned(), path.to_owned()));
        } else if entry.depth() > 0 && !entry.file_type().is_dir() {
            return Err(io::Error::other(format!("{} is not a regular file", path.display())));
        }
    }
    Ok(found)
}

fn of_file(path: &Path) -> io::Result<String> {
    let (mut file, mut context, mut buffer) = (File::open(path)?, Context::new(&SHA256), vec![0; 1 << 16]);
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(hex(context.finish())),
            length => context.update(&buffer[..length]),
        }
    }
}

fn hex(digest: Digest) -> String {
    digest.as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
}
