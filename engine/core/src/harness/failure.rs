//! A step that ended in errors.

use std::fmt;
use std::ops::Deref;

use super::outcome::Outcome;
use crate::Renderer;

/// A step that ended in errors. It dereferences to the [`Outcome`] so far, and displays as the
/// diagnostics with their source lines, secrets hidden.
#[derive(Clone)]
pub struct Failure(Outcome);

impl Failure {
    pub(super) fn new(outcome: Outcome) -> Self {
        Self(outcome)
    }

    /// What the step did before it failed.
    pub fn into_outcome(self) -> Outcome {
        self.0
    }

    pub(super) fn for_terminal(&self) -> String {
        self.text(Renderer::for_stream(&std::io::stderr()))
    }

    fn text(&self, renderer: Renderer) -> String {
        self.render(renderer, self.diagnostics().errors().chain(self.diagnostics().warnings()))
    }
}

impl Deref for Failure {
    type Target = Outcome;

    fn deref(&self) -> &Outcome {
        &self.0
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text(Renderer::plain()))
    }
}

/// `unwrap` and `?` in a test show this, so it is the explanation too.
impl fmt::Debug for Failure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "\n{self}")
    }
}

impl std::error::Error for Failure {}

pub(super) trait OrPanic<T> {
    #[track_caller]
    fn or_panic(self) -> T;
}

impl<T> OrPanic<T> for Result<T, Failure> {
    fn or_panic(self) -> T {
        match self {
            Ok(value) => value,
            Err(failure) => panic!("\n{}\n", failure.for_terminal()),
        }
    }
}
