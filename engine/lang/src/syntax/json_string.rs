//! Parses a string of a JSON file, once it is known what it stands for.

use planproof_model::{Diagnostic, Span};

use super::form::JsonString;
use super::{Expr, lower};

impl JsonString {
    /// `None` if it reads the same as plain text.
    pub fn template(&self, span: &Span) -> Option<&Result<Expr, Diagnostic>> {
        let parse =
            || lower::template(self.as_str(), lower::Origin::JsonString(span)).map_err(|mut errors| errors.remove(0));
        self.template.get().or_else(|| self.has_sequences().then(|| self.template.get_or_init(parse)))
    }

    pub fn expression(&self, span: &Span) -> Option<&Expr> {
        self.expression.get_or_init(|| lower::expression(self.as_str(), lower::Origin::JsonString(span)).ok()).as_ref()
    }
}
