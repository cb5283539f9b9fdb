//! Holds a function that looks outside the configuration to the result that it first gave.

use planproof_model::provider::FunctionError;
use planproof_model::sorted::SortedMap;
use planproof_model::{Kind, Value};
use sha2::{Digest, Sha256};

/// The SHA-256 of each call, with that of its result. A plan hands them to its apply.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ResultHashes(pub SortedMap<[u8; 32], [u8; 32]>);

impl ResultHashes {
    /// Notes a result, or refuses it if the same call has given another.
    pub fn check(&mut self, function: &str, arguments: &[Value], result: &Value) -> Result<(), FunctionError> {
        if result.is_unknown() {
            return Ok(());
        }
        let mut call = Sha256::new();
        write_text(&mut call, function);
        arguments.iter().for_each(|argument| write(&mut call, argument));
        let mut outcome = Sha256::new();
        write(&mut outcome, result);
        let outcome = outcome.finalize().into();
        if *self.0.entry(call.finalize().into()).or_insert(outcome) != outcome {
            return Err(FunctionError::new("function returned an inconsistent result"));
        }
        Ok(())
    }
}

fn write(hash: &mut Sha256, value: &Value) {
    let (items, entries) = (value.elements().unwrap_or_default(), value.entries().unwrap_or_default());
    let (tag, text) = match value.kind() {
        Kind::String(text) => {
            hash.update("s");
            return write_text(hash, text);
        }
        Kind::Null => ("0", value.ty().to_string()),
        Kind::Unknown => ("?", value.ty().to_string()),
        Kind::Bool(flag) => ("b", flag.to_string()),
        Kind::Number(number) => ("n", number.to_string()),
        Kind::Tuple(_) => ("t", String::new()),
        Kind::Object(_) => ("o", String::new()),
        Kind::List(_) | Kind::Set(_) | Kind::Map(_) => ("c", value.ty().to_string()),
    };
    hash.update(tag);
    write_text(hash, &text);
    hash.update(((items.len() + entries.len()) as u64).to_le_bytes());
    items.iter().for_each(|item| write(hash, item));
    for (key, item) in entries {
        write_text(hash, key);
        write(hash, item);
    }
}

fn write_text(hash: &mut Sha256, text: &str) {
    hash.update((text.len() as u64).to_le_bytes());
    hash.update(text);
}
