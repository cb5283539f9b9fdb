//! Works out what a template's literal text stands for: escapes, `~` and a heredoc's indent.

use std::borrow::Cow;
use std::ops::Range;

use super::Result;
use crate::syntax::error::SyntaxError;
use crate::syntax::mask::{Piece, PieceKind, Style, Template};

/// The text of each piece, or `None` for one that is a sequence.
pub(super) fn texts<'a>(source: &'a str, template: &Template) -> Result<Vec<Option<Cow<'a, str>>>> {
    let pieces = &template.pieces;
    let sequence = |piece: Option<&Piece>| match piece {
        Some(Piece { kind: PieceKind::Text, .. }) | None => "",
        Some(piece) => &source[piece.range.clone()],
    };
    let mut texts = Vec::with_capacity(pieces.len());
    for (index, piece) in pieces.iter().enumerate() {
        if !matches!(piece.kind, PieceKind::Text) {
            texts.push(None);
            continue;
        }
        let mut text = unescape(source, piece.range.clone(), template.style == Style::Quoted)?;
        if sequence(pieces[..index].last()).ends_with("~}") {
            text = text.trim_start().to_owned().into();
        }
        if sequence(pieces.get(index + 1)).as_bytes().get(2) == Some(&b'~') {
            text = text.trim_end().to_owned().into();
        }
        texts.push(Some(text));
    }
    if template.style == (Style::Heredoc { indented: true }) {
        dedent(&mut texts);
    }
    Ok(texts)
}

/// Takes the least indent off all lines. It comes after `~`, so a line whose break was stripped starts no new one.
fn dedent(texts: &mut [Option<Cow<'_, str>>]) {
    let mut least = usize::MAX;
    let mut starts_line = true;
    let mut indented = Vec::new();
    for text in texts {
        let ends_line = text.as_ref().is_some_and(|text| text.ends_with('\n'));
        match text {
            _ if !starts_line => {}
            None => least = 0,
            Some(blank) if ends_line && blank.trim_start().is_empty() => {}
            Some(text) => {
                least = least.min(text.chars().take_while(|c| c.is_whitespace()).count());
                indented.push(text);
            }
        }
        starts_line = ends_line;
    }
    for text in indented {
        *text = text.chars().skip(least).collect();
    }
}

fn unescape(source: &str, range: Range<usize>, has_backslash_escapes: bool) -> Result<Cow<'_, str>> {
    let mut rest = &source[range.clone()];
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
            let start = range.end - rest.len();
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
fn backslash_escape(text: &str) -> std::result::Result<(char, usize), String> {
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
