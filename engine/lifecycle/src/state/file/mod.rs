//! Terraform's state file, version 4.

mod read;
mod write;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use planproof_model::address::AbsResource;
use planproof_model::sorted::SortedMap;
use planproof_model::{Diagnostic, Diagnostics, Text};

pub(crate) use write::mode_name;

use super::{State, Unused};

const MAX_BYTES: u64 = 256 << 20;

/// What a state file says beside its objects and the values of its outputs.
#[derive(Clone, Debug, Default)]
pub(crate) struct Envelope {
    pub lineage: Text,
    pub serial: u64,
    unused: Unused,
    unused_by_resource: SortedMap<AbsResource, Unused>,
    unused_by_output: SortedMap<Text, Unused>,
}

impl State {
    /// Reads the text of a state file. As in Terraform, no text at all is an empty state.
    ///
    /// ```
    /// use planproof_engine::State;
    ///
    /// let state = State::from_json(r#"{"version": 4, "outputs": {"n": {"type": "number", "value": 1}}}"#).unwrap();
    /// assert_eq!(state.get("output.n"), Some(1.into()));
    /// assert!(State::from_json(r#"{"version": 3}"#).is_err());
    /// ```
    pub fn from_json(text: &str) -> Result<Self, Diagnostics> {
        Self::from_bytes(text.as_bytes(), "The state file")
    }

    /// Reads a state file, which is never changed.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Diagnostics> {
        let name = format!("The state file {}", path.as_ref().display());
        let mut bytes = Vec::new();
        File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes)).map_err(|why| {
            Diagnostic::error("Failed to read state file", format!("{name} could not be read: {why}."))
        })?;
        Self::from_bytes(&bytes, &name)
    }

    /// Reads the content of a state file. `name` starts each message.
    pub fn from_bytes(bytes: &[u8], name: &str) -> Result<Self, Diagnostics> {
        let read = match str::from_utf8(bytes) {
            _ if bytes.len() as u64 > MAX_BYTES => {
                Err(read::unsupported(format!("is larger than the limit of {} MiB", MAX_BYTES >> 20)))
            }
            Ok(text) => read::state(text.strip_prefix('\u{feff}').unwrap_or(text)),
            Err(why) => Err(read::unsupported(format!("is not UTF-8 text ({why})"))),
        };
        read.map_err(|(summary, fault)| Diagnostic::error(summary, format!("{name} {fault}.")).into())
    }

    /// The text of a state file that Terraform can read.
    pub fn to_json(&self) -> Result<String, Diagnostic> {
        write::state(self).map_err(|why| Diagnostic::error("Failed to serialize state", format!("{why}.")))
    }

    /// Writes a state file that others cannot read. An interrupted write leaves the old one whole.
    pub fn save(&self, path: impl AsRef<Path>) -> io::Result<()> {
        crate::private_file::write(path.as_ref(), self.to_json().map_err(io::Error::other)?.as_bytes())
    }

    /// What names the series of states that this one belongs to. It is empty until something is applied.
    pub fn lineage(&self) -> &str {
        &self.envelope.lineage
    }

    /// Its place in that series.
    pub fn serial(&self) -> u64 {
        self.envelope.serial
    }

    /// Whether two states hold the same, whatever their serials and lineages.
    pub fn has_same_content(&self, other: &Self) -> bool {
        let alike = || Self { envelope: self.envelope.clone(), ..other.clone() };
        self.outputs == other.outputs
            && (std::sync::Arc::ptr_eq(&self.instances, &other.instances)
                || self.instances.len() == other.instances.len() && self.to_json().ok() == alike().to_json().ok())
    }

    /// Makes this the next state of its lineage. The engine's operations do so themselves.
    pub fn advance(&mut self) {
        let envelope = std::sync::Arc::make_mut(&mut self.envelope);
        envelope.serial = envelope.serial.saturating_add(1);
        if envelope.lineage.is_empty() {
            envelope.lineage = planproof_model::uuid_text(fastrand::u128(..)).into();
        }
    }
}
