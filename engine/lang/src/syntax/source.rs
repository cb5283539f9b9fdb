//! Reads a file as source text.

use std::path::Path;
use std::sync::Arc;

use planproof_model::{Diagnostic, Dialect, SourceFile};

use crate::files::Files;

/// Reads a UTF-8 file, which is named by `path` in diagnostics.
pub fn read_source(files: &dyn Files, path: &Path) -> Result<Arc<SourceFile>, Diagnostic> {
    read_source_in(files, path, Dialect::default())
}

pub(crate) fn read_source_in(files: &dyn Files, path: &Path, dialect: Dialect) -> Result<Arc<SourceFile>, Diagnostic> {
    let name = path.to_string_lossy();
    let bytes = files.read(path).map_err(|error| {
        Diagnostic::error("Failed to read file", format!("The file {name:?} could not be read: {error}."))
    })?;
    let text = String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = valid.split(|byte| *byte == b'\n').count();
        let detail =
            format!("All input files must be UTF-8 encoded, and line {line} of {name:?} is not. {SAVE_AS_UTF8}");
        Diagnostic::error("Invalid character encoding", detail)
    })?;
    Ok(SourceFile::in_dialect(name, text, dialect))
}

pub(super) const SAVE_AS_UTF8: &str = "Ensure that UTF-8 encoding is selected in your editor.";
