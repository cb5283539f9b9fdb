//! The forms that a report and its findings are written in.

mod folder;
mod go_test;
mod html;
mod markdown;
mod rust_test;
mod script;
mod text;

use crate::{Error, Report};

impl Report {
    /// The report, or else an error that also says what the run has left.
    pub(crate) fn unless(self, outcome: Result<(), Error>) -> Result<Self, Error> {
        outcome.map_err(|error| Error::new(format!("{error}\n{}", self.leftovers_text()).trim_end()))?;
        Ok(self)
    }
}
