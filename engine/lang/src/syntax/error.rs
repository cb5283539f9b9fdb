//! Mistakes in source text, before they are tied to a file.

use std::ops::Range;

use super::source::SAVE_AS_UTF8;
use crate::limits::MAX_NESTING;

pub(super) struct SyntaxError {
    pub summary: &'static str,
    pub detail: String,
    pub range: Range<usize>,
}

impl SyntaxError {
    pub fn new(summary: &'static str, detail: impl Into<String>, range: Range<usize>) -> Self {
        Self { summary, detail: detail.into(), range }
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
            '\r' => " Lines must end in a line feed, not in a carriage return alone.",
            '\'' | '`' | '\u{2018}'..='\u{201f}' => " Use straight double quotes (\") to enclose strings.",
            ';' => " Use newlines to separate arguments and blocks, and commas to separate items.",
            _ if character.is_whitespace() => " It looks like a space, but is not one.",
            _ => "",
        };
        let detail = format!("The character U+{:04X} is not used within the language.{advice}", u32::from(character));
        Self::new("Invalid character", detail, range)
    }
}
