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

    /// The parser's complaint, in terms of the source and not of the masked text that it saw.
    pub fn from_parser(error: &hcl_edit::parser::Error, text: &str) -> Self {
        let start = text.floor_char_boundary(error.location().offset());
        let range = start..text.ceil_char_boundary(start + 1);
        let message = error.message();
        if message.contains("nesting depth") {
            Self::too_deep(range)
        } else if message.contains("chained binary operators") {
            Self::new("Nesting too deep", "An expression may chain at most 128 operators.", range)
        } else if message.contains("redefined attribute") {
            let range = start..super::mask::name_end(text, start);
            let name = &text[range.clone()];
            let detail = format!("The argument {name:?} was already set. Each argument may be set only once.");
            Self::new("Attribute redefined", detail, range)
        } else if message.starts_with("invalid expression") {
            Self::missing_expression(range)
        } else if message.starts_with("invalid structure") || message.starts_with("unexpected token") {
            let detail = "An argument or block definition is required here. To set an argument, use the equals sign \
                          \"=\" to introduce the argument value.";
            Self::new("Argument or block definition required", detail, range)
        } else if message.starts_with("expected newline") {
            Self::new("Missing newline after argument", "An argument or block must end with a newline.", range)
        } else if message.starts_with("expected `]`") {
            let detail = "Expected a comma to mark the beginning of the next item, or the closing bracket.";
            Self::new("Missing item separator", detail, range)
        } else {
            Self::new("Invalid syntax", format!("The parser reports: {message}."), range)
        }
    }
}
