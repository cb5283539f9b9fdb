//! Parses a string of a JSON file, once it is known what it stands for.

use planproof_model::{Diagnostic, Span};

use super::form::JsonString;
use super::{Expr, parse};

impl JsonString {
    /// `None` if it reads the same as plain text.
    pub fn template(&self, span: &Span) -> Option<&Result<Expr, Diagnostic>> {
        let read =
            || parse::template(self.as_str(), parse::Origin::JsonString(span)).map_err(|mut errors| errors.remove(0));
        self.template.get().or_else(|| self.has_sequences().then(|| self.template.get_or_init(read)))
    }

    pub fn expression(&self, span: &Span) -> Option<&Expr> {
        self.expression.get_or_init(|| parse::expression(self.as_str(), parse::Origin::JsonString(span)).ok()).as_ref()
    }
}
