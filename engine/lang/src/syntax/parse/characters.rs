//! Characters that are wrong wherever they stand.

use super::error::SyntaxError;
use super::tokens::{Kind, Token, Tokens};

/// The first of each kind.
pub(super) fn mistakes(mut tokens: Tokens<'_>) -> Vec<SyntaxError> {
    let mut found: Vec<SyntaxError> = Vec::new();
    loop {
        let token = tokens.next();
        if token.kind == Kind::End {
            return found;
        }
        if token.kind == Kind::Symbol && token.text == "\0" {
            return vec![SyntaxError::zero_byte(token.range)];
        }
        if let Some((summary, detail)) = wording(&token).filter(|(_, new)| found.iter().all(|old| old.detail != *new)) {
            let advice = advice(token.text).filter(|_| token.kind == Kind::Symbol);
            found.push(SyntaxError { advice, ..SyntaxError::new(summary, detail, token.range) });
        }
    }
}

fn wording(token: &Token<'_>) -> Option<(&'static str, &'static str)> {
    const BITWISE: &str = "Unsupported operator";
    const INVALID: &str = "Invalid character";
    Some(match (token.kind, token.text) {
        (Kind::BrokenQuote, _) => (
            "Invalid multi-line string",
            "Quoted strings may not be split over multiple lines. To produce a multi-line string, either use the \\n \
             escape to represent a newline character or use the \"heredoc\" multi-line template syntax.",
        ),
        (Kind::Symbol, "&") => (BITWISE, "Bitwise operators are not supported. Did you mean boolean AND (\"&&\")?"),
        (Kind::Symbol, "|") => (BITWISE, "Bitwise operators are not supported. Did you mean boolean OR (\"||\")?"),
        (Kind::Symbol, "~") => (BITWISE, "Bitwise operators are not supported. Did you mean boolean NOT (\"!\")?"),
        (Kind::Symbol, "^") => (BITWISE, "Bitwise operators are not supported."),
        (Kind::Symbol, "'") => (INVALID, "Single quotes are not valid. Use double quotes (\") to enclose strings."),
        (Kind::Symbol, "`") => (
            INVALID,
            "The \"`\" character is not valid. To create a multi-line string, use the \"heredoc\" syntax, like \
             \"<<EOT\".",
        ),
        (Kind::Symbol, ";") => (
            INVALID,
            "The \";\" character is not valid. Use newlines to separate arguments and blocks, and commas to separate \
             items in collection values.",
        ),
        (Kind::Symbol, "\u{201c}" | "\u{201d}") => (
            INVALID,
            "\"Curly quotes\" are not valid here. These can sometimes be inadvertently introduced when sharing code \
             via documents or discussion forums. It might help to replace the character with a \"straight quote\".",
        ),
        (Kind::Symbol, text) if !text.starts_with(|c| "[]{}().,*/%+-=<>!?:&|".contains(c)) => {
            (INVALID, "This character is not used within the language.")
        }
        _ => return None,
    })
}

fn advice(character: &str) -> Option<&'static str> {
    match character {
        "\r" => Some("end each line in a line feed, not in a carriage return alone"),
        "\u{2018}" | "\u{2019}" => Some("enclose strings in straight double quotes"),
        _ if character.trim().is_empty() => Some("this looks like a space, but is not one"),
        _ => None,
    }
}
