//! All the providers that `TF_REATTACH_PROVIDERS` lists.

use std::collections::BTreeMap;

use planproof_model::Diagnostic;
use planproof_model::address::ProviderSource;

use super::Plugin;
use crate::reattach::{Entry, VARIABLE};

impl Plugin {
    /// Each provider that `TF_REATTACH_PROVIDERS` lists, as [`attach`](Self::attach) gives it. There are none if the
    /// variable is unset or empty. As in Terraform, a mistake anywhere in it is an error.
    pub fn attached() -> Result<BTreeMap<ProviderSource, Self>, Diagnostic> {
        let invalid = |why: String| Diagnostic::error(format!("Invalid {VARIABLE}"), why);
        let text = std::env::var_os(VARIABLE).unwrap_or_default();
        let text = text.to_str().ok_or_else(|| invalid("It is not UTF-8 text.".into()))?;
        if text.is_empty() {
            return Ok(BTreeMap::new());
        }
        let entries: Option<BTreeMap<String, Entry>> = serde_json::from_str(text)
            .map_err(|why| invalid(format!("It is not a JSON object of providers by their addresses: {why}.")))?;
        let attach = |address: String| {
            let source = ProviderSource::parse(&address);
            let source = source.ok_or_else(|| invalid(format!("{address:?} is not the address of a provider.")))?;
            Ok((source, Self::attach_with(text, &address).map_err(|error| invalid(error.detail.clone()))?))
        };
        entries.unwrap_or_default().into_keys().map(attach).collect()
    }
}
