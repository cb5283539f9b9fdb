//! How a provider's code fails.

use std::any::Any;
use std::fmt;

use planproof_model::provider::Deferred;
use planproof_model::{Diagnostic, Diagnostics, Path, Step};

/// The result of a provider's code.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, which becomes an error diagnostic, or a request to [defer](Error::defer).
///
/// `?` turns any standard error into one, with a summary such as "Error creating cloud_queue".
#[derive(Clone, Debug)]
pub struct Error(pub(crate) Cause);

#[derive(Clone, Debug)]
pub(crate) enum Cause {
    /// An empty summary stands for the name of the operation.
    Failed(Diagnostics),
    Deferred(Deferred),
}

impl Error {
    /// An error with a headline and a paragraph.
    pub fn new(summary: impl Into<String>, detail: impl Into<String>) -> Self {
        Self(Cause::Failed(Diagnostic::error(summary, detail).into()))
    }

    /// An error whose headline names the operation that failed.
    pub fn message(detail: impl Into<String>) -> Self {
        Self::new("", detail)
    }

    /// Answers "not yet". It is an error unless [`Context::can_defer`](crate::Context::can_defer).
    pub fn defer(reason: Deferred) -> Self {
        Self(Cause::Deferred(reason))
    }

    /// Blames an attribute, or a function's parameter.
    #[must_use]
    pub fn at(self, path: impl Into<Path>) -> Self {
        let path = path.into();
        self.edit(|diagnostic| diagnostic.path = Some(path.clone()))
    }

    /// The same error, seen from one level further out.
    pub(crate) fn under(self, step: Step) -> Self {
        self.edit(|diagnostic| diagnostic.path = Some(diagnostic.path.take().unwrap_or_default().under(step.clone())))
    }

    pub(crate) fn with_detail(self, detail: &str) -> Self {
        self.edit(|diagnostic| diagnostic.detail = detail.into())
    }

    /// A failure that no configuration can mend.
    pub(crate) fn provider_bug(summary: impl Into<String>, what: impl fmt::Display) -> Self {
        Self::new(summary, format!("{what}\n\nThis is a bug in the provider; please report it to its developers."))
    }

    /// The diagnostics, where deferring is not an option. `headline` is for those that have none.
    pub(crate) fn into_diagnostics(self, headline: impl fmt::Display) -> Diagnostics {
        let named = self.edit(|diagnostic| {
            if diagnostic.summary.is_empty() {
                diagnostic.summary = headline.to_string();
            }
        });
        match named.0 {
            Cause::Failed(diagnostics) => diagnostics,
            Cause::Deferred(reason) => {
                let what = format!("The provider deferred ({reason:?}), but this request does not allow that.");
                Self::provider_bug("Invalid Deferred Response", what).into_diagnostics("")
            }
        }
    }

    fn edit(mut self, change: impl FnMut(&mut Diagnostic)) -> Self {
        if let Cause::Failed(diagnostics) = &mut self.0 {
            diagnostics.iter_mut().for_each(change);
        }
        self
    }
}

impl<E: std::error::Error + 'static> From<E> for Error {
    fn from(error: E) -> Self {
        let any: &dyn Any = &error;
        if let Some(diagnostic) = any.downcast_ref::<Diagnostic>() {
            return Self(Cause::Failed(diagnostic.clone().into()));
        }
        if let Some(diagnostics) = any.downcast_ref::<Diagnostics>() {
            return Self(Cause::Failed(diagnostics.clone()));
        }
        let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
        Self::message(causes.map(ToString::to_string).collect::<Vec<_>>().join(": "))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Cause::Failed(diagnostics) => out.write_str(diagnostics.to_string().trim_start_matches(": ")),
            Cause::Deferred(reason) => write!(out, "deferred: {reason:?}"),
        }
    }
}
