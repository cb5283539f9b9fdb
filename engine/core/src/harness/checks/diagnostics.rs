//! Checks on errors and warnings.

use planproof_model::Diagnostic;

use super::{Match, Verdict, checks, require};
use crate::{Failure, Outcome, Plan, Renderer};

fn says(diagnostic: &Diagnostic) -> String {
    let parts = [&diagnostic.summary, &diagnostic.detail].into_iter().chain(&diagnostic.notes);
    parts.map(String::as_str).collect::<Vec<_>>().join("\n")
}

impl Outcome {
    fn one_of<'a>(
        &self,
        all: impl Iterator<Item = &'a Diagnostic>,
        wanted: String,
        test: impl Fn(&str) -> bool,
    ) -> Verdict {
        let all: Vec<_> = all.collect();
        require(all.iter().any(|diagnostic| test(&says(diagnostic))), || match all.is_empty() {
            true => format!("expected {wanted}, but there is none"),
            false => format!("expected {wanted}, but got\n{}", self.render(Renderer::plain(), all)),
        })
    }

    fn none_of<'a>(&self, all: impl Iterator<Item = &'a Diagnostic>, unwanted: &str) -> Verdict {
        let all: Vec<_> = all.collect();
        require(all.is_empty(), || format!("expected no {unwanted}, but got\n{}", self.render(Renderer::plain(), all)))
    }

    fn outcome(&self) -> &Self {
        self
    }
}

/// # Checks on errors
impl Failure {
    checks! {
        /// An error's summary, detail or notes hold this text.
        fn expect_error / try_expect_error(&self, text: &str) {
            self.one_of(self.diagnostics().errors(), format!("an error with {text:?}"), |said| said.contains(text))
        }

        /// A regular expression matches in an error's summary, detail and notes, which are a line each.
        fn expect_error_matching / try_expect_error_matching(&self, pattern: &str) {
            let regex = Match::regex(pattern);
            self.one_of(self.diagnostics().errors(), format!("an error with {regex}"), |said| regex.matches(&said.into()))
        }
    }
}

macro_rules! warning_checks {
    ($($subject:ty),*) => {$(
        /// # Checks on warnings
        impl $subject {
            checks! {
                /// A warning's summary or detail holds this text.
                fn expect_warning / try_expect_warning(&self, text: &str) {
                    self.outcome().one_of(self.diagnostics().warnings(), format!("a warning with {text:?}"), |said| said.contains(text))
                }

                /// There is no warning.
                fn expect_no_warnings / try_expect_no_warnings(&self) {
                    self.outcome().none_of(self.diagnostics().warnings(), "warning")
                }

                /// An inconsistency that was tolerated in a legacy provider holds this text.
                fn expect_tolerated / try_expect_tolerated(&self, text: &str) {
                    let wanted = format!("a tolerated inconsistency with {text:?}");
                    self.outcome().one_of(self.tolerated().iter(), wanted, |said| said.contains(text))
                }
            }
        }
    )*};
}
warning_checks!(Plan, Outcome);
