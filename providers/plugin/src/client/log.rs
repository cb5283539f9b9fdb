//! Where a provider's log, and what it prints, go.

use std::io::{self, Write};
use std::sync::Arc;

/// A longer line is handed on in parts.
const LONGEST_LINE: usize = 1 << 20;

type Listener = Arc<dyn Fn(&str) + Send + Sync>;

/// Each stream has a clone of its own.
#[derive(Clone, Default)]
pub(super) struct Log {
    pub is_shown: bool,
    pub listener: Option<Listener>,
    line: Vec<u8>,
}

impl Log {
    pub(super) fn write(&mut self, text: &[u8]) {
        if self.is_shown {
            _ = io::stderr().write_all(text);
        }
        let Some(listener) = &self.listener else { return };
        for piece in text.split_inclusive(|byte| *byte == b'\n') {
            self.line.extend(piece);
            if piece.ends_with(b"\n") || self.line.len() >= LONGEST_LINE {
                listener(String::from_utf8_lossy(&self.line).trim_end());
                self.line.clear();
            }
        }
    }
}

/// The last line may have no end.
impl Drop for Log {
    fn drop(&mut self) {
        if let Some(listener) = self.listener.as_ref().filter(|_| !self.line.is_empty()) {
            listener(&String::from_utf8_lossy(&self.line));
        }
    }
}
