//! Places in configuration files.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use unicode_segmentation::UnicodeSegmentation;

use crate::Dialect;

/// A file's name and text, kept so that a diagnostic can quote it.
#[derive(Debug, PartialEq, Eq)]
pub struct SourceFile {
    name: String,
    text: String,
    dialect: Dialect,
}

impl SourceFile {
    /// A file that spans can point into.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Arc<Self> {
        Self::in_dialect(name, text, Dialect::default())
    }

    /// As [`new`](Self::new), for a file that is to be read in a dialect.
    pub fn in_dialect(name: impl Into<String>, text: impl Into<String>, dialect: Dialect) -> Arc<Self> {
        Arc::new(Self { name: name.into(), text: text.into(), dialect })
    }

    /// The path, relative to the root module.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The whole text.
    pub fn text(&self) -> &str {
        &self.text
    }
}

/// A range of bytes in a file. Displays as `main.tf:2:3`.
#[derive(Clone, PartialEq, Eq)]
pub struct Span {
    file: Arc<SourceFile>,
    start: u32,
    end: u32,
}

impl Span {
    /// The range is narrowed to the file and to whole characters.
    pub fn new(file: &Arc<SourceFile>, range: Range<usize>) -> Self {
        let end = file.text.floor_char_boundary(range.end);
        let start = file.text.floor_char_boundary(range.start.min(end));
        Self { file: file.clone(), start: start as u32, end: end as u32 }
    }

    /// The file.
    pub fn file(&self) -> &Arc<SourceFile> {
        &self.file
    }

    /// The dialect that its file is read in.
    pub fn dialect(&self) -> Dialect {
        self.file.dialect
    }

    /// The byte offsets.
    pub fn range(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// The text that is spanned.
    pub fn text(&self) -> &str {
        &self.file.text[self.range()]
    }

    /// The line and column of the start, both from 1. A column is a grapheme cluster.
    pub fn position(&self) -> (usize, usize) {
        let before = &self.file.text[..self.start as usize];
        let line_start = before.rfind('\n').map_or(0, |at| at + 1);
        (before.matches('\n').count() + 1, before[line_start..].graphemes(true).count() + 1)
    }

    /// The line and column just past the end.
    pub fn end_position(&self) -> (usize, usize) {
        Self { start: self.end, ..self.clone() }.position()
    }

    /// The start as Terraform's messages write it: `main.tf:2,3`.
    pub fn beginning(&self) -> String {
        let (line, column) = self.position();
        format!("{}:{line},{column}", self.file.name)
    }

    /// The range as Terraform's messages write it: `main.tf:2,3-7` or `main.tf:2,3-4,1`.
    pub fn extent(&self) -> String {
        match self.end_position() {
            (line, column) if line == self.position().0 => format!("{}-{column}", self.beginning()),
            (line, column) => format!("{}-{line},{column}", self.beginning()),
        }
    }
}

impl fmt::Display for Span {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (line, column) = self.position();
        write!(out, "{}:{line}:{column}", self.file.name)
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
