//! Mistakes in source text, before they are tied to a file.

use std::ops::Range;

use crate::limits::{MAX_FILE_BYTES, MAX_NESTING, MAX_OPERATORS, MAX_TOKENS};
use crate::syntax::source::SAVE_AS_UTF8;

pub(super) struct SyntaxError {
    pub summary: &'static str,
    pub detail: String,
    pub range: Range<usize>,
    /// A remedy that Terraform's words for the mistake do not point to.
    pub advice: Option<&'static str>,
}

impl SyntaxError {
    pub fn new(summary: &'static str, detail: impl Into<String>, range: Range<usize>) -> Self {
        Self { summary, detail: detail.into(), range, advice: None }
    }

    /// Whether it is about a limit or the encoding, so that the grammar need not be looked at.
    pub fn is_final(&self) -> bool {
        matches!(self.summary, "Nesting too deep" | "File too large" | "Invalid character encoding")
    }

    pub fn too_deep(range: Range<usize>) -> Self {
        let detail =
            format!("Blocks, brackets, conditionals and templates may nest at most {MAX_NESTING} levels deep.");
        Self::new("Nesting too deep", detail, range)
    }

    pub fn too_many_operators(range: Range<usize>) -> Self {
        Self::new("Nesting too deep", format!("An expression may chain at most {MAX_OPERATORS} operators."), range)
    }

    pub fn too_long() -> Self {
        Self::new("File too large", format!("Source text may be at most {} MiB long.", MAX_FILE_BYTES >> 20), 0..0)
    }

    pub fn too_many_tokens(range: Range<usize>) -> Self {
        let detail = format!("A file may hold at most {MAX_TOKENS} names, literals, brackets and operators.");
        Self::new("File too large", detail, range)
    }

    pub fn zero_byte(range: Range<usize>) -> Self {
        let detail = format!("All input files must be UTF-8 encoded, and zero bytes suggest UTF-16. {SAVE_AS_UTF8}");
        Self::new("Invalid character encoding", detail, range)
    }
}
