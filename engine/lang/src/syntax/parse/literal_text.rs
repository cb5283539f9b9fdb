//! Works out what a template's literal text stands for: escapes, `~` and a heredoc's indent.

use std::borrow::Cow;

use super::Parsed;
use super::directives::{Piece, PieceKind};
use super::error::SyntaxError;
use super::tokens::Token;

/// Takes away the white space that a `~` beside it asks to be rid of.
pub(super) fn strip(source: &str, pieces: &mut [Piece<'_>]) {
    let sequence = |piece: Option<&Piece<'_>>| match piece {
        Some(Piece { kind: PieceKind::Text(_), .. }) | None => "",
        Some(piece) => &source[piece.range.clone()],
    };
    for index in 0..pieces.len() {
        let (before, after) = (sequence(pieces[..index].last()), sequence(pieces.get(index + 1)));
        let PieceKind::Text(text) = &mut pieces[index].kind else { continue };
        if before.ends_with("~}") {
            *text = text.trim_start().to_owned().into();
        }
        if after.as_bytes().get(2) == Some(&b'~') {
            *text = text.trim_end().to_owned().into();
        }
    }
}

/// Takes the least indent off all lines. It comes after `~`, so a line whose break was stripped starts no new one.
pub(super) fn dedent(pieces: &mut [Piece<'_>]) {
    let mut least = usize::MAX;
    let mut starts_line = true;
    let mut indented = Vec::new();
    for Piece { kind, .. } in pieces {
        let ends_line = matches!(kind, PieceKind::Text(text) if text.ends_with('\n'));
        match kind {
            _ if !starts_line => {}
            PieceKind::Text(blank) if ends_line && blank.trim_start().is_empty() => {}
            PieceKind::Text(text) => {
                least = least.min(text.chars().take_while(|c| c.is_whitespace()).count());
                indented.push(text);
            }
            _ => least = 0,
        }
        starts_line = ends_line;
    }
    for text in indented {
        *text = text.chars().skip(least).collect();
    }
}

pub(super) fn unescape<'a>(token: &Token<'a>, has_backslash_escapes: bool) -> Parsed<Cow<'a, str>> {
    let mut rest = token.text;
    let may_have_escapes = rest.contains('{') || (has_backslash_escapes && rest.contains('\\'));
    if !may_have_escapes {
        return Ok(rest.into());
    }
    let mut text = String::with_capacity(rest.len());
    while let Some(first) = rest.chars().next() {
        let length = if rest.starts_with("$${") || rest.starts_with("%%{") {
            text.push_str(&rest[1..3]);
            3
        } else if first == '\\' && has_backslash_escapes {
            let start = token.range.end - rest.len();
            let (escaped, length) = backslash_escape(rest)
                .map_err(|detail| SyntaxError::new("Invalid escape sequence", detail, start..start + 2))?;
            text.push(escaped);
            length
        } else {
            text.push(first);
            first.len_utf8()
        };
        rest = &rest[length..];
    }
    Ok(text.into())
}

/// The character that the escape at the start of `text` stands for, and the escape's length.
fn backslash_escape(text: &str) -> Result<(char, usize), String> {
    let (selector, count, word) = match text[1..].chars().next() {
        Some('n') => return Ok(('\n', 2)),
        Some('r') => return Ok(('\r', 2)),
        Some('t') => return Ok(('\t', 2)),
        Some(itself @ ('"' | '\\')) => return Ok((itself, 2)),
        Some('u') => ('u', 4, "four"),
        Some('U') => ('U', 8, "eight"),
        Some(other) => return Err(format!("The symbol \"{other}\" is not a valid escape sequence selector.")),
        None => return Err("Backslash must be followed by an escape sequence selector character.".to_owned()),
    };
    let digits = text.get(2..2 + count).filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()));
    let code = digits
        .and_then(|digits| u32::from_str_radix(digits, 16).ok())
        .ok_or_else(|| format!("The \\{selector} escape sequence must be followed by {word} hexadecimal digits."))?;
    let escaped = char::from_u32(code).ok_or_else(|| format!("Cannot encode character U+{code:04x} in UTF-8."))?;
    Ok((escaped, 2 + count))
}
