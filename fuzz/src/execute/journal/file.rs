//! A journal's file, which is locked while its run lives.
//!
//! It has one JSON object a line: `version`, and then any of `setup`, `made` and `gone`.

use std::collections::BTreeMap;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use planproof_model::Value;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tempfile::NamedTempFile;

use super::entry::Entry;
use crate::Error;
use crate::error::parse_versioned;
use crate::settings::Setup;

const VERSION: u32 = 1;

/// What the name of a journal's file starts with.
pub const PREFIX: &str = "planproof-journal-";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Line {
    Version(u32),
    Setup(Setup),
    Made {
        number: usize,
        r#type: String,
        instance: serde_json::Value,
        guesses: Option<Vec<String>>,
        is_predictable: bool,
    },
    Gone(usize),
}

/// The file is made when its first line is written, and removed when this is dropped.
pub(super) struct Writer {
    folder: PathBuf,
    file: Option<NamedTempFile>,
    setup: Setup,
    is_setup_written: bool,
    /// The last one.
    pub failure: Option<Error>,
}

impl Writer {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, file: None, setup: Setup::default(), is_setup_written: false, failure: None }
    }

    pub fn set_up(&mut self, setup: Setup) {
        self.is_setup_written &= self.setup == setup;
        self.setup = setup;
    }

    pub fn write(&mut self, line: &Line) {
        if let Err(error) = self.append(line) {
            self.failure = Some(Error::in_file(&self.folder, format!("no journal can be kept here: {error}")));
        }
    }

    fn append(&mut self, line: &Line) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            none => {
                std::fs::create_dir_all(&self.folder)?;
                let file = none.insert(NamedTempFile::with_prefix_in(PREFIX, &self.folder)?);
                file.as_file().lock()?;
                file
            }
        };
        let version = (file.stream_position()? == 0).then_some(Line::Version(VERSION));
        let setup = (!std::mem::replace(&mut self.is_setup_written, true)).then(|| Line::Setup(self.setup.clone()));
        let lines = version.iter().chain(&setup).chain([line]).map(|line| format!("{}\n", json!(line)));
        file.write_all(lines.collect::<String>().as_bytes())
    }

    pub fn clear(&mut self) {
        if let Some(file) = &mut self.file {
            // If this fails, the file only grows.
            _ = file.as_file().set_len(0).and_then(|()| file.rewind());
            self.is_setup_written = false;
        }
    }

    /// Leaves the file for a sweep.
    pub fn keep(self) {
        _ = self.file.map(NamedTempFile::keep);
    }
}

/// What a journal's file says may exist, with the setup that each was made under, the oldest first.
pub fn read(path: &Path, text: &str) -> Result<Vec<(Setup, Vec<Entry>)>, Error> {
    // The last line may have been cut short.
    let mut lines = text.split_inclusive('\n').filter(|line| line.ends_with('\n'));
    lines.next().map(|first| parse_versioned::<serde_json::Value>(path, first, "a journal", VERSION)).transpose()?;
    let mut groups: Vec<(Setup, BTreeMap<usize, Entry>)> = Vec::new();
    for (at, line) in lines.enumerate() {
        match serde_json::from_str(line).map_err(|error| Error::in_file(path, format!("line {}: {error}", at + 2)))? {
            Line::Version(_) => {}
            Line::Setup(setup) => groups.push((setup, BTreeMap::new())),
            Line::Gone(number) => groups.iter_mut().for_each(|(_, entries)| drop(entries.remove(&number))),
            Line::Made { number, r#type, instance, guesses, is_predictable } => {
                let value = Value::from_untyped_json(&instance["attributes"].to_string()).unwrap_or_default();
                if value.entries().is_none() {
                    return Err(Error::in_file(path, format!("line {}: the object has no attributes", at + 2)));
                }
                let (type_name, private, instance) = (r#type.into(), Vec::new(), Some(instance));
                let entry = Entry {
                    number,
                    type_name,
                    value,
                    private,
                    instance,
                    guesses,
                    is_create: true,
                    is_lost: true,
                    is_predictable,
                };
                groups.last_mut().map(|(_, entries)| entries.insert(number, entry));
            }
        }
    }
    let groups = groups.into_iter().filter(|(_, entries)| !entries.is_empty());
    Ok(groups.map(|(setup, entries)| (setup, entries.into_values().collect())).collect())
}
