//! Brings a module's package from its address to its folder.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use super::{archive, git};
use crate::environment::Environment;
use crate::source::Http;

pub(super) struct Packages<'a> {
    http: &'a Http<'a>,
    environment: &'a Environment,
    /// Where each package has been put in this run. Another call of it gets a copy.
    fetched: BTreeMap<String, PathBuf>,
}

impl<'a> Packages<'a> {
    pub fn new(http: &'a Http<'a>, environment: &'a Environment) -> Self {
        Self { http, environment, fetched: BTreeMap::new() }
    }

    /// Replaces `folder` by the package if that has `subfolder`, which is returned with each `*` spelt out.
    pub fn fetch(&mut self, package: &str, subfolder: &Path, folder: &Path) -> io::Result<PathBuf> {
        let parent = folder.parent().unwrap_or(folder);
        fs::create_dir_all(parent)?;
        let staging = tempfile::TempDir::with_prefix_in(".download-", parent)?;
        let content = std::path::absolute(staging.path().join("package"))?;
        match self.fetched.get(package) {
            Some(earlier) => copy(earlier, &content)?,
            None => self.download(package, &content)?,
        }
        let inside = find(&content, subfolder)?;
        if folder.symlink_metadata().is_ok() {
            fs::rename(folder, staging.path().join("replaced"))?;
        }
        fs::rename(content, folder)?;
        self.fetched.insert(package.into(), folder.into());
        Ok(inside)
    }

    fn download(&self, package: &str, into: &Path) -> io::Result<()> {
        let forced = package.split_once("::").filter(|(method, _)| method.chars().all(|c| c.is_ascii_alphanumeric()));
        let (method, url) = forced.unwrap_or((package.split(':').next().unwrap_or_default(), package));
        let mut url = Url::split(url);
        if let Some(name) = ["checksum", "sshkey"].into_iter().find(|name| url.take(name).is_some()) {
            return Err(io::Error::other(format!("planproof does not support the argument {name:?} in a source")));
        }
        match method {
            "git" => {
                let (reference, depth) = (url.take("ref"), url.take("depth"));
                let checkout = git::Checkout { url: &url.join(), reference, depth, environment: self.environment };
                checkout
                    .make(into)
                    .map_err(|why| io::Error::other(why.replace(checkout.url, &without_secrets(checkout.url))))
            }
            "http" | "https" => {
                let format = archive::Format::of(&url.take("archive").map_or(url.start.into(), |it| format!(".{it}")))?;
                let file = into.with_extension("archive");
                self.http.download(&url.join(), &file)?;
                format.unpack(&file, into)
            }
            _ => Err(io::Error::other(format!(
                "planproof fetches modules with git and from archives over HTTP, not with {method:?}"
            ))),
        }
    }
}

/// A URL whose query holds arguments for the installer beside those for the server.
struct Url<'a> {
    start: &'a str,
    query: Vec<&'a str>,
}

impl<'a> Url<'a> {
    fn split(url: &'a str) -> Self {
        let (start, query) = url.split_once('?').unwrap_or((url, ""));
        Self { start, query: query.split('&').filter(|pair| !pair.is_empty()).collect() }
    }

    fn take(&mut self, name: &str) -> Option<String> {
        let at = self.query.iter().position(|pair| pair.split('=').next() == Some(name))?;
        let value = self.query.remove(at).split_once('=')?.1;
        Some(percent_encoding::percent_decode_str(value).decode_utf8_lossy().into_owned()).filter(|it| !it.is_empty())
    }

    fn join(&self) -> String {
        if self.query.is_empty() { self.start.into() } else { format!("{}?{}", self.start, self.query.join("&")) }
    }
}

/// An address without its credentials, and with nothing of its query but `ref`.
pub(super) fn without_secrets(address: &str) -> String {
    let Url { start, mut query } = Url::split(address);
    query.retain(|pair| pair.starts_with("ref="));
    let (scheme, rest) = start.split_at(start.find("://").map_or(0, |at| at + 3));
    let user = rest.split('/').next().and_then(|authority| authority.rfind('@')).filter(|at| &rest[..*at] != "git");
    Url { start: &format!("{scheme}{}", &rest[user.map_or(0, |at| at + 1)..]), query }.join()
}

/// A `*` stands for the only entry of its folder, as in the archives that GitHub makes.
fn find(package: &Path, subfolder: &Path) -> io::Result<PathBuf> {
    let missing =
        || io::Error::other(format!("the package has no single folder {:?}", subfolder.display().to_string()));
    let mut found = PathBuf::new();
    for part in subfolder.components().filter(|part| *part != Component::CurDir) {
        match part {
            Component::Normal(name) if name == "*" => {
                let entries = fs::read_dir(package.join(&found))?.collect::<io::Result<Vec<_>>>()?;
                let [only] = &entries[..] else { return Err(missing()) };
                found.push(only.file_name());
            }
            Component::Normal(name) => found.push(name),
            _ => return Err(missing()),
        }
    }
    if package.join(&found).is_dir() { Ok(found) } else { Err(missing()) }
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    for entry in walkdir::WalkDir::new(from).into_iter().filter_entry(|entry| entry.file_name() != ".git") {
        let entry = entry?;
        let copy = to.join(entry.path().strip_prefix(from).unwrap_or(entry.path()));
        match entry.file_type() {
            kind if kind.is_dir() => fs::create_dir_all(copy)?,
            kind if kind.is_symlink() => std::os::unix::fs::symlink(fs::read_link(entry.path())?, copy)?,
            _ => drop(fs::copy(entry.path(), copy)?),
        }
    }
    Ok(())
}
