//! Errors and warnings, as data.

use std::fmt;
use std::ops::{Deref, DerefMut};

use crate::contract::Violation;
use crate::{Path, Span};

/// Whether a diagnostic stops the operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Severity {
    /// The operation failed.
    Error,
    /// The operation went on.
    Warning,
}

/// Who raised a diagnostic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Origin {
    /// The engine, about the configuration, the state or a provider's answer.
    #[default]
    Engine,
    /// A provider, in an answer.
    Provider,
    /// The harness, for a provider that panicked or whose process died.
    Crash,
    /// The harness, for a provider that did not answer in time.
    Timeout,
}

/// Where Terraform places a diagnostic.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Placement {
    /// At its `span`.
    #[default]
    Same,
    /// Nowhere.
    Nowhere,
    /// Here, without naming its `address`.
    At(Span),
}

/// One error or warning. It dereferences to its [`DiagnosticFields`].
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic(Box<DiagnosticFields>);

/// What a [`Diagnostic`] says.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DiagnosticFields {
    /// Error or warning.
    pub severity: Severity,
    /// Who raised it.
    pub origin: Origin,
    /// The headline, in Terraform's words where Terraform has any.
    pub summary: String,
    /// The paragraph under it.
    pub detail: String,
    /// The configuration that it is about.
    pub span: Option<Span>,
    /// Where Terraform places it, if that is not where the reader is helped most.
    pub terraforms_place: Placement,
    /// The attribute that it is about.
    pub path: Option<Path>,
    /// The resource instance, or other object, that it is about.
    pub address: Option<String>,
    /// Facts that Terraform leaves out.
    pub notes: Vec<String>,
    /// Likely remedies.
    pub help: Vec<String>,
    /// The breach of the provider contract that it reports.
    pub violation: Option<Violation>,
}

impl Diagnostic {
    /// An error or a warning.
    pub fn new(severity: Severity, summary: impl Into<String>, detail: impl Into<String>) -> Self {
        Self(Box::new(DiagnosticFields {
            severity,
            origin: Origin::Engine,
            summary: summary.into(),
            detail: detail.into(),
            span: None,
            terraforms_place: Placement::Same,
            path: None,
            address: None,
            notes: Vec::new(),
            help: Vec::new(),
            violation: None,
        }))
    }

    /// An error.
    pub fn error(summary: impl Into<String>, detail: impl Into<String>) -> Self {
        Self::new(Severity::Error, summary, detail)
    }

    /// A warning.
    pub fn warning(summary: impl Into<String>, detail: impl Into<String>) -> Self {
        Self::new(Severity::Warning, summary, detail)
    }

    /// Points at configuration.
    #[must_use]
    pub fn at(mut self, span: &Span) -> Self {
        self.span = Some(span.clone());
        self
    }

    /// Blames an attribute.
    #[must_use]
    pub fn with_path(mut self, path: impl Into<Path>) -> Self {
        self.path = Some(path.into());
        self
    }

    /// Names the object.
    #[must_use]
    pub fn with_address(mut self, address: impl ToString) -> Self {
        self.address = Some(address.to_string());
        self
    }

    /// Adds a fact.
    #[must_use]
    pub fn with_note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// Adds a remedy.
    #[must_use]
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help.push(help.into());
        self
    }

    /// Whether this is an error.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl Deref for Diagnostic {
    type Target = DiagnosticFields;

    fn deref(&self) -> &DiagnosticFields {
        &self.0
    }
}

impl DerefMut for Diagnostic {
    fn deref_mut(&mut self) -> &mut DiagnosticFields {
        &mut self.0
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(span) = &self.span {
            write!(out, "{span}: ")?;
        }
        out.write_str(&self.summary)?;
        if self.detail.is_empty() { Ok(()) } else { write!(out, ": {}", self.detail) }
    }
}

impl std::error::Error for Diagnostic {}

/// Errors and warnings in the order they arose. It dereferences to a `Vec`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Diagnostics(Vec<Diagnostic>);

impl Diagnostics {
    /// None yet.
    pub const fn new() -> Self {
        Self(Vec::new())
    }

    /// Whether any is an error.
    pub fn has_errors(&self) -> bool {
        self.0.iter().any(Diagnostic::is_error)
    }

    /// The errors.
    pub fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.0.iter().filter(|diagnostic| diagnostic.is_error())
    }

    /// The warnings.
    pub fn warnings(&self) -> impl Iterator<Item = &Diagnostic> {
        self.0.iter().filter(|diagnostic| !diagnostic.is_error())
    }
}

impl Deref for Diagnostics {
    type Target = Vec<Diagnostic>;

    fn deref(&self) -> &Vec<Diagnostic> {
        &self.0
    }
}

impl DerefMut for Diagnostics {
    fn deref_mut(&mut self) -> &mut Vec<Diagnostic> {
        &mut self.0
    }
}

impl From<Diagnostic> for Diagnostics {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }
}

impl From<Vec<Diagnostic>> for Diagnostics {
    fn from(diagnostics: Vec<Diagnostic>) -> Self {
        Self(diagnostics)
    }
}

impl FromIterator<Diagnostic> for Diagnostics {
    fn from_iter<I: IntoIterator<Item = Diagnostic>>(diagnostics: I) -> Self {
        Self(diagnostics.into_iter().collect())
    }
}

impl IntoIterator for Diagnostics {
    type Item = Diagnostic;
    type IntoIter = std::vec::IntoIter<Diagnostic>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'a> IntoIterator for &'a Diagnostics {
    type Item = &'a Diagnostic;
    type IntoIter = std::slice::Iter<'a, Diagnostic>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<String> = self.0.iter().map(Diagnostic::to_string).collect();
        out.write_str(&lines.join("\n"))
    }
}

impl std::error::Error for Diagnostics {}
