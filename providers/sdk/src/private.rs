//! Private state, in the Plugin Framework's format: a JSON object of base64-encoded JSON values.

use base64::prelude::{BASE64_STANDARD, Engine};
use planproof_model::sorted::SortedMap;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Result;

/// Set by an import for the read that follows, which may complete the identity.
pub(crate) const JUST_IMPORTED: &str = ".import_before_read";

#[derive(Debug, Default)]
pub(crate) struct Private(SortedMap<String, String>);

impl Private {
    /// Data in another format, such as SDKv2's, is dropped, as the Framework drops it.
    pub fn decode(bytes: &[u8]) -> Self {
        if bytes.is_empty() {
            return Self::default();
        }
        let entries: SortedMap<String, String> = serde_json::from_slice(bytes).unwrap_or_default();
        if entries.values().all(|text| BASE64_STANDARD.decode(text).is_ok()) { Self(entries) } else { Self::default() }
    }

    pub fn encode(&self) -> Vec<u8> {
        if self.0.is_empty() { Vec::new() } else { serde_json::to_vec(&self.0).unwrap_or_default() }
    }

    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        self.0.get(key).map(|text| Ok(serde_json::from_slice(&BASE64_STANDARD.decode(text)?)?)).transpose()
    }

    pub fn set(&mut self, key: &str, value: &(impl Serialize + ?Sized)) -> Result<()> {
        self.0.insert(key.into(), BASE64_STANDARD.encode(serde_json::to_vec(value)?));
        Ok(())
    }

    /// Whether there was such a key.
    pub fn remove(&mut self, key: &str) -> bool {
        self.0.remove(key).is_some()
    }
}
