//! The patterns of `fileset`: `*`, `**`, `?`, `[class]` and `{one,other}`.

use std::path::{Path, PathBuf};

use planproof_model::GoQuoted;
use planproof_model::sorted::SortedSet;
use regex::Regex;

use crate::files::{Files, Kind, clean};
use crate::functions::call::{Outcome, failure};

/// Also ends a search that links lead in circles.
const MAX_VISITED: usize = 200_000;

/// The regular files under `base` that match, relative to it.
pub(super) fn find(files: &dyn Files, base: &Path, pattern: &str) -> Outcome<SortedSet<PathBuf>> {
    let mut search = Search { files, base, visited: 0 };
    let cleaned = clean(pattern.trim_start_matches('/').as_ref());
    let mut paths = SortedSet::from([PathBuf::new()]);
    for part in cleaned.iter().filter_map(|part| part.to_str()) {
        paths = if part == "**" {
            search.with_descendants(paths)?
        } else if part.contains(['*', '?', '[', '{', '\\']) {
            let malformed =
                || failure(format_args!("failed to glob pattern {}: syntax error in pattern", GoQuoted(pattern)));
            search.matching_children(&paths, &matcher(part).ok_or_else(malformed)?)?
        } else {
            paths.iter().map(|path| path.join(part)).collect()
        };
    }
    paths.retain(|path| files.kind(&search.locate(path)) == Some(Kind::File));
    Ok(paths)
}

struct Search<'a> {
    files: &'a dyn Files,
    base: &'a Path,
    visited: usize,
}

impl Search<'_> {
    fn locate(&self, path: &Path) -> PathBuf {
        clean(&self.base.join(path))
    }

    /// What cannot be listed has no entries, as in Terraform.
    fn entries(&mut self, path: &Path) -> Outcome<Vec<String>> {
        let names = self.files.list(&self.locate(path)).unwrap_or_default();
        self.visited += names.len();
        if self.visited > MAX_VISITED {
            return Err(failure(format_args!("the search went past the limit of {MAX_VISITED} files and folders")));
        }
        Ok(names)
    }

    fn matching_children(&mut self, folders: &SortedSet<PathBuf>, matcher: &Regex) -> Outcome<SortedSet<PathBuf>> {
        let mut children = SortedSet::new();
        for folder in folders {
            let names = self.entries(folder)?;
            children.extend(names.iter().filter(|name| matcher.is_match(name)).map(|name| folder.join(name)));
        }
        Ok(children)
    }

    fn with_descendants(&mut self, roots: SortedSet<PathBuf>) -> Outcome<SortedSet<PathBuf>> {
        let is_folder = |path: &PathBuf| self.files.kind(&self.locate(path)) == Some(Kind::Folder);
        let mut pending: Vec<PathBuf> = roots.into_iter().filter(is_folder).collect();
        let mut found = SortedSet::new();
        while let Some(path) = pending.pop() {
            pending.extend(self.entries(&path)?.iter().map(|name| path.join(name)));
            found.insert(path);
        }
        Ok(found)
    }
}

/// A regular expression for one name.
fn matcher(part: &str) -> Option<Regex> {
    let literal = |c: char| regex::escape(c.encode_utf8(&mut [0; 4]));
    let mut source = String::from("(?s)^");
    let (mut open_braces, mut in_class) = (0, false);
    let mut characters = part.chars();
    while let Some(c) = characters.next() {
        match (c, in_class) {
            ('\\', _) => source += &literal(characters.next()?),
            ('[', false) | (']', true) => {
                in_class = !in_class;
                source.push(c);
            }
            ('^' | '-', true) => source.push(c),
            ('*', false) => source += ".*",
            ('?', false) => source.push('.'),
            ('{', false) => {
                open_braces += 1;
                source.push('(');
            }
            (',', false) if open_braces > 0 => source.push('|'),
            ('}', false) if open_braces > 0 => {
                open_braces -= 1;
                source.push(')');
            }
            _ => source += &literal(c),
        }
    }
    Regex::new(&(source + "$")).ok()
}
