//! Mistakes in source text, before they are tied to a file.

use std::ops::Range;

use super::source::SAVE_AS_UTF8;
use crate::limits::MAX_NESTING;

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

    /// For a mistake that `diagnose` has the words for.
    pub fn unparsed(at: usize) -> Self {
        Self::new("Invalid syntax", "The text cannot be parsed from here on.", at..at + 1)
    }

    pub fn of_parser(error: &hcl_edit::parser::Error) -> Self {
        let at = error.location().offset();
        if error.message().contains("nesting depth") {
            Self::too_deep(at..at + 1)
        } else if error.message().contains("chained binary operators") {
            Self::new("Nesting too deep", "An expression may chain at most 128 operators.", at..at + 1)
        } else {
            Self::unparsed(at)
        }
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

    pub fn missing_expression(range: Range<usize>) -> Self {
        let detail = "Expected the start of an expression, but found an invalid expression token.";
        Self::new("Invalid expression", detail, range)
    }

    pub fn invalid_character(text: &str, at: usize) -> Self {
        let character = text[at..].chars().next().unwrap_or_default();
        let range = at..at + character.len_utf8();
        let advice = match character {
            '\0' => {
                let detail =
                    format!("All input files must be UTF-8 encoded, and zero bytes suggest UTF-16. {SAVE_AS_UTF8}");
                return Self::new("Invalid character encoding", detail, range);
            }
            '\r' => Some("end each line in a line feed, not in a carriage return alone"),
            '\u{2018}' | '\u{2019}' => Some("enclose strings in straight double quotes"),
            _ if character.is_whitespace() => Some("this looks like a space, but is not one"),
            _ => None,
        };
        Self { advice, ..Self::new("Invalid character", "This character is not used within the language.", range) }
    }
}
