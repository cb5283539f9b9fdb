//! The full form of a module's address, which is how Terraform tells whether the installed module is the one meant.

use std::fmt;
use std::path::Path;

use planproof_model::{Dialect, sorted};

use crate::files::clean;

/// A source that is not a local path.
#[derive(Clone, PartialEq)]
pub struct SourceAddress {
    /// What is downloaded.
    pub package: String,
    /// The part after `//`, if any.
    pub subfolder: String,
    /// Whether `package` is an entry of a registry, and not a URL.
    pub is_registry: bool,
}

impl SourceAddress {
    /// The error is the detail of "Invalid module source address".
    pub fn parse(address: &str, dialect: Dialect) -> Result<Self, String> {
        Self::read(address, Some(dialect.rules().registry))
    }

    /// Where a registry says that a package is, which cannot be another entry of a registry.
    pub fn of_package(address: &str) -> Result<Self, String> {
        Self::read(address, None)
    }

    fn read(address: &str, registry: Option<&str>) -> Result<Self, String> {
        let (given, mut subfolder) = split_subfolder(address);
        if subfolder.starts_with("../") {
            return Err(format!(
                "Failed to parse module source address: subdirectory path {subfolder:?} leads outside of the module \
                 package."
            ));
        }
        if let Some(package) = registry.and_then(|registry| registry_package(&given, registry)) {
            return Ok(Self { package, subfolder, is_registry: true });
        }
        let (package, within) = split_subfolder(&remote_package(&given).ok_or_else(|| {
            format!(
                "Terraform failed to determine your intended installation method for remote module package \
                 {given:?}.\n\nIf you intended this as a path relative to the current module, use \"./{given}\" \
                 instead. The \"./\" prefix indicates that the address is a relative filesystem path."
            )
        })?);
        if !within.is_empty() {
            subfolder = clean(&Path::new(&within).join(subfolder)).to_string_lossy().into_owned();
        }
        Ok(Self { package, subfolder, is_registry: false })
    }
}

impl fmt::Display for SourceAddress {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (path, query) = split_query(&self.package);
        write!(out, "{path}{}{}{query}", if self.subfolder.is_empty() { "" } else { "//" }, self.subfolder)
    }
}

/// The text before any `?`, and the rest with it.
fn split_query(address: &str) -> (&str, &str) {
    address.split_at(address.find('?').unwrap_or(address.len()))
}

/// `package//subfolder?query` as the package with its query, and the subfolder.
fn split_subfolder(address: &str) -> (String, String) {
    let (path, query) = split_query(address);
    let start = path.find("://").map_or(0, |at| at + 3);
    let Some(at) = path[start..].find("//").map(|at| start + at) else { return (address.to_owned(), String::new()) };
    let subfolder = Some(&path[at + 2..]).filter(|it| !it.is_empty());
    let subfolder = subfolder.map(|it| clean(Path::new(it)).to_string_lossy().into_owned());
    (format!("{}{query}", &path[..at]), subfolder.unwrap_or_default())
}

fn registry_package(package: &str, usual_host: &str) -> Option<String> {
    let parts: Vec<&str> = package.split('/').collect();
    let (host, [namespace, name, system]) = parts.split_last_chunk()?;
    let host = match host {
        [] => usual_host.to_owned(),
        [host] => host.strip_suffix(":443").unwrap_or(host).to_lowercase(),
        _ => return None,
    };
    let (domain, port) = host.split_once(':').unwrap_or((&host, "0"));
    let is_host = domain.contains('.')
        && domain.chars().all(|c| c.is_alphanumeric() || "-.".contains(c))
        && port.parse::<u16>().is_ok()
        && !matches!(domain, "github.com" | "bitbucket.org");
    let is_name = |name: &str| {
        (1..=64).contains(&name.len())
            && name.trim_matches(['-', '_']) == name
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
    };
    let is_system = is_name(system) && system.chars().all(|c| c.is_ascii_digit() || c.is_ascii_lowercase());
    (is_host && is_name(namespace) && is_name(name) && is_system).then(|| format!("{host}/{namespace}/{name}/{system}"))
}

/// Spells out the shorthands for GitHub, Bitbucket, Git over SSH, and buckets.
fn remote_package(package: &str) -> Option<String> {
    let forced = package.split_once("::").filter(|(method, _)| method.chars().all(|c| c.is_ascii_alphanumeric()));
    let location = forced.map_or(package, |(_, location)| location);
    let is_scheme = |text: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c));
    if location.split_once(':').is_some_and(|(scheme, _)| is_scheme(scheme)) {
        return Some(package.to_owned());
    }
    let (path, query) = split_query(location);
    let repository = |name: &str| format!("{}.git", name.strip_suffix(".git").unwrap_or(name));
    let (host, rest) = path.split_once('/').unwrap_or((path, ""));
    let (method, url) = if let Some((host, path)) = path.strip_prefix("git@").and_then(|it| it.split_once(':')) {
        ("git", format!("ssh://git@{host}/{}{}", path.trim_start_matches('/'), sorted_query(query)))
    } else if host == "github.com" {
        let (owner, rest) = rest.split_once('/')?;
        let (name, subfolder) = rest.split_once('/').unwrap_or((rest, ""));
        ("git", format!("https://{host}/{owner}/{}//{subfolder}{query}", repository(name)))
    } else if host == "bitbucket.org" {
        ("git", format!("https://{host}/{}{query}", repository(rest)))
    } else if host.ends_with(".googleapis.com") {
        ("gcs", format!("https://{location}"))
    } else if host.ends_with(".amazonaws.com") {
        match host.split_once('.').filter(|_| host.split('.').count() > 3) {
            Some((bucket, endpoint)) => ("s3", format!("https://{endpoint}/{bucket}/{rest}{query}")),
            None => ("s3", format!("https://{location}")),
        }
    } else if host.is_empty() {
        ("file", format!("file://{location}"))
    } else {
        return None;
    };
    Some(format!("{}::{url}", forced.map_or(method, |(method, _)| method)))
}

/// A query as Go writes it again: sorted by name, with reserved characters escaped.
fn sorted_query(query: &str) -> String {
    let Some(query) = query.strip_prefix('?') else { return String::new() };
    let escaped = |text: &str| -> String {
        let is_kept = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.~%+".contains(&byte);
        text.bytes().map(|byte| if is_kept(byte) { char::from(byte).into() } else { format!("%{byte:02X}") }).collect()
    };
    let mut pairs: Vec<_> = query.split('&').map(|pair| pair.split_once('=').unwrap_or((pair, ""))).collect();
    sorted::sort_by_key(&mut pairs, |(name, _)| *name);
    let pairs: Vec<_> =
        pairs.into_iter().map(|(name, value)| format!("{}={}", escaped(name), escaped(value))).collect();
    format!("?{}", pairs.join("&"))
}
