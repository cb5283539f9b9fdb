//! Finds and parses the files of one folder.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use planproof_model::{Diagnostic, Diagnostics, Dialect, SourceFile};

use super::overrides;
use super::read::{Declared, read_module};
use crate::files::{Files, Kind, clean};
use crate::limits::{MAX_SOURCE_BYTES, MAX_SOURCE_PARTS};
use crate::structure::{Fields, Report, parse_json};
use crate::syntax::{Block, Body, parse_body, read_source, read_source_in};

/// The types of block that a file may hold, each with its labels.
type Layout = [(&'static str, &'static [&'static str])];

const MODULE_FILE: &Layout = &[
    ("terraform", &[]),
    ("provider", &["name"]),
    ("variable", &["name"]),
    ("locals", &[]),
    ("output", &["name"]),
    ("module", &["name"]),
    ("resource", &["type", "name"]),
    ("data", &["type", "name"]),
    ("ephemeral", &["type", "name"]),
    ("action", &["type", "name"]),
    ("moved", &[]),
    ("removed", &[]),
    ("import", &[]),
    ("check", &["name"]),
    ("required_providers", &[]),
];

const QUERY_FILE: &Layout =
    &[("list", &["type", "name"]), ("provider", &["name"]), ("variable", &["name"]), ("locals", &[])];

/// How much has been read for one configuration.
pub(super) struct Total {
    dialect: Dialect,
    bytes: usize,
    parts: usize,
}

impl Total {
    pub fn new(dialect: Dialect) -> Self {
        Self { dialect, bytes: 0, parts: 0 }
    }

    pub fn is_past_limit(&self) -> bool {
        self.bytes > MAX_SOURCE_BYTES || self.parts > MAX_SOURCE_PARTS
    }

    /// As [`parse_file`], while all that has been read is within the limits. Only the first file past them has an error.
    pub fn parse_file(&mut self, files: &dyn Files, path: &Path) -> Result<Body, Diagnostics> {
        if self.is_past_limit() {
            return Err(Diagnostics::new());
        }
        let source = read_source_in(files, &clean(path), self.dialect)?;
        // An error keeps its file's text too.
        self.bytes += source.text().len();
        let body = parse(&source);
        self.parts += body.as_ref().map_or(0, Body::parts);
        if self.is_past_limit() {
            let detail = format!(
                "The files of a configuration may hold at most {} MiB, and {MAX_SOURCE_PARTS} blocks, arguments and \
                 expressions. With {} they hold more.",
                MAX_SOURCE_BYTES >> 20,
                source.name()
            );
            return Err(Diagnostic::error("Configuration too large", detail).into());
        }
        body
    }
}

/// Reads what the named files of a folder declare.
pub(super) fn read_folder(
    files: &dyn Files,
    folder: &Path,
    names: &[String],
    query: bool,
    total: &mut Total,
    diagnostics: &mut Diagnostics,
) -> Declared {
    let (mut primary, mut overriding, mut all_parsed) = (Vec::new(), Vec::new(), true);
    for name in names {
        let (layout, blocks) = match module_stem(&common_name(name, total.dialect)) {
            Some(stem) if stem == "override" || stem.ends_with("_override") => (MODULE_FILE, &mut overriding),
            Some(_) => (MODULE_FILE, &mut primary),
            None if query && has_extension(name, ".tfquery") => (QUERY_FILE, &mut primary),
            None => continue,
        };
        let Some(body) = diagnostics.keep(total.parse_file(files, &folder.join(name))) else {
            all_parsed = false;
            continue;
        };
        let mut fields = Fields::of_file("module file", body, diagnostics);
        layout.iter().for_each(|(name, labels)| blocks.extend(fields.blocks(name, labels)));
        fields.finish();
    }
    // The base of an override may be in the file that could not be read.
    let by_entry: Vec<Block> =
        if all_parsed { overrides::apply(&mut primary, overriding, diagnostics) } else { Vec::new() };
    read_module(primary, by_entry, total.dialect, diagnostics)
}

/// The name that a file would have if it were not one of the dialect's own.
fn common_name(name: &str, dialect: Dialect) -> String {
    let renamed = |(own, common): &(&str, &str)| Some(format!("{}{common}", name.strip_suffix(own)?));
    dialect.rules().own_files.iter().find_map(renamed).unwrap_or_else(|| name.to_owned())
}

/// As [`file_names`], with the dialect's own files in place of their namesakes. Another dialect's get a warning.
pub(super) fn source_names(
    files: &dyn Files,
    folder: &Path,
    dialect: Dialect,
    wanted: fn(&str) -> bool,
    warnings: &mut Diagnostics,
) -> Result<Vec<String>, Diagnostic> {
    let owner = |name: &str| dialect.other_with(|rules| rules.own_files.iter().any(|(own, _)| name.ends_with(own)));
    let mut names = file_names(files, folder, |name| wanted(&common_name(name, owner(name).unwrap_or(dialect))))?;
    if let Some((name, other)) = names.iter().find_map(|name| Some((name, owner(name)?))) {
        let (path, product) = (clean(&folder.join(name)), dialect.rules().product);
        let detail = format!("{product} does not read files such as {}.", path.display());
        let summary = format!("{} files ignored", other.rules().product);
        warnings.push(Diagnostic::warning(summary, detail).with_help(other.advice()));
    }
    let replaced: HashSet<_> =
        names.iter().filter_map(|name| Some(common_name(name, dialect)).filter(|common| common != name)).collect();
    names.retain(|name| owner(name).is_none() && !replaced.contains(name));
    Ok(names)
}

/// The files in a folder, less hidden ones and editors' backups.
pub(super) fn file_names(
    files: &dyn Files,
    folder: &Path,
    wanted: impl Fn(&str) -> bool,
) -> Result<Vec<String>, Diagnostic> {
    let mut names = files.list(folder).map_err(|error| {
        let detail = format!("The directory {} could not be read: {error}.", files.absolute(folder).display());
        Diagnostic::error("Unreadable module directory", detail)
    })?;
    names.retain(|name| !name.starts_with('.') && wanted(name) && files.kind(&folder.join(name)) != Some(Kind::Folder));
    Ok(names)
}

pub(super) fn is_configuration(name: &str) -> bool {
    module_stem(name).is_some() || has_extension(name, ".tfquery")
}

/// Whether a name ends in `KIND.hcl` or `KIND.json`.
pub(super) fn has_extension(name: &str, kind: &str) -> bool {
    name.strip_suffix(".hcl").or(name.strip_suffix(".json")).is_some_and(|stem| stem.ends_with(kind))
}

fn module_stem(name: &str) -> Option<&str> {
    name.strip_suffix(".json").unwrap_or(name).strip_suffix(".tf")
}

/// Parses a file in the syntax that its name implies.
pub(super) fn parse_file(files: &dyn Files, path: &Path) -> Result<Body, Diagnostics> {
    parse(&read_source(files, &clean(path))?)
}

fn parse(source: &Arc<SourceFile>) -> Result<Body, Diagnostics> {
    if source.name().ends_with(".json") { parse_json(source) } else { parse_body(source) }
}
