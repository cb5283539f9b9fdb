//! The source lines that a diagnostic quotes, without the secrets written in them.
//!
//! This reads text rather than syntax, since the file may be one that does not parse.

use std::ops::Range;

use planproof_model::Span;

use super::printable;
use super::secrets::{HIDDEN, Secrets};

const MAX_LINES: usize = 6;

/// Endings of names that suggest a secret even when no schema was loaded to say so.
const TELLING_NAMES: [&str; 4] = ["password", "secret", "token", "private_key"];

pub struct Excerpt {
    pub text: String,
    pub first_line: usize,
    pub highlight: Range<usize>,
}

impl Excerpt {
    pub fn of(span: &Span, secrets: &Secrets) -> Self {
        Self::new(span, secrets, MAX_LINES, false)
    }

    /// It hides what [`Secrets::scrub_sparingly`] does, beside the expressions of secret attributes.
    pub fn sparing(span: &Span, secrets: &Secrets, most_lines: usize) -> Self {
        Self::new(span, secrets, most_lines, true)
    }

    fn new(span: &Span, secrets: &Secrets, most_lines: usize, sparing: bool) -> Self {
        let (file, range) = (span.file().text(), span.range());
        let start = file[..range.start].rfind('\n').map_or(0, |at| at + 1);
        let mut ends = file[start..].match_indices('\n').map(|(at, _)| start + at).chain([file.len()]).enumerate();
        let end = ends.find(|(line, end)| end + 1 >= range.end || line + 1 == most_lines).map_or(file.len(), |it| it.1);

        let mut hidden = vec![false; end - start];
        let mut hide = |secret: Range<usize>| {
            hidden[secret.start.clamp(start, end) - start..secret.end.clamp(start, end) - start].fill(true);
        };
        secret_expressions(file, start..end, secrets).for_each(&mut hide);
        for spelling in secrets.spellings(sparing) {
            file[start..end]
                .match_indices(&spelling)
                .for_each(|(at, found)| hide(start + at..start + at + found.len()));
        }

        let (mut text, mut highlight, mut hiding) = (String::new(), 0..0, false);
        for (at, c) in file[start..end].char_indices() {
            let before = text.len();
            match c {
                '\r' | '\u{feff}' => {}
                _ if c == '\n' || !hidden[at] => text.push_str(&printable(c.encode_utf8(&mut [0; 4]))),
                _ if !hiding && !c.is_whitespace() => text.push_str(HIDDEN),
                _ => {}
            }
            hiding = c != '\n' && hidden[at] && text.ends_with(HIDDEN);
            if start + at < range.start {
                highlight = text.len()..text.len();
            } else if start + at == range.start {
                highlight = if hiding { text.len() - HIDDEN.len() } else { before }..text.len();
            } else if start + at < range.end {
                highlight.end = text.len();
            }
        }
        Self { text, first_line: span.position().0, highlight }
    }
}

/// The expressions that reach into some lines and spell a secret out.
fn secret_expressions<'a>(
    file: &'a str,
    lines: Range<usize>,
    secrets: &'a Secrets,
) -> impl Iterator<Item = Range<usize>> + 'a {
    let mut covered = 0;
    file[..lines.end].match_indices(['=', ':', '(']).filter_map(move |(at, sign)| {
        let before = file[..at].trim_end_matches([' ', '\t']).trim_end_matches('"');
        let name = before.rsplit(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '-')).next()?;
        let by_name = match sign {
            _ if at < covered || file[at + 1..].starts_with(['=', '>', ':']) => return None,
            "(" => name == "sensitive",
            _ => secrets.names.contains(name) || TELLING_NAMES.iter().any(|telling| name.ends_with(telling)),
        };
        if !by_name && !matches!(name, "default" | "value") {
            return None;
        }
        let rest =
            if sign == "(" { file[at + 1..].trim_start() } else { file[at + 1..].trim_start_matches([' ', '\t']) };
        let expression = rest[..expression_length(rest)].trim_end();
        let start = file.len() - rest.len();
        let end = start + expression.len();
        if end > lines.start && !by_name && !declares_secret(file, at) {
            return None;
        }
        covered = end;
        let is_reference = expression.starts_with(char::is_alphabetic) && !expression.contains(['"', '(', '?']);
        (!is_reference).then_some(start..end)
    })
}

/// Whether the top-level block around an offset is a sensitive or ephemeral variable or output.
fn declares_secret(file: &str, at: usize) -> bool {
    const NEAR: usize = 4096;
    let from = file.floor_char_boundary(at.saturating_sub(NEAR));
    let start = file[from..at].rfind("\n}").map_or(from, |end| from + end);
    let after = &file[at..file.floor_char_boundary(at + NEAR)];
    let block: String = file[start..at + after.find("\n}").unwrap_or(after.len())].split([' ', '\t', '"']).collect();
    ["sensitive=true", "sensitive:true", "ephemeral=true", "ephemeral:true"].iter().any(|flag| block.contains(flag))
}

/// How far the expression at the start of the text goes.
fn expression_length(text: &str) -> usize {
    let mut closers = Vec::new();
    let mut skip_to = 0;
    for (at, c) in text.char_indices() {
        let in_string = closers.last() == Some(&'"');
        match c {
            _ if at < skip_to => {}
            '\n' if in_string => return at,
            '\\' if in_string => skip_to = at + 2,
            '$' | '%' if in_string && text[at + 1..].starts_with('{') => {
                closers.push('}');
                skip_to = at + 2;
            }
            _ if closers.last() == Some(&c) => drop(closers.pop()),
            _ if in_string => {}
            '<' if text[at..].starts_with("<<") => skip_to = at + heredoc_length(&text[at..]),
            '"' => closers.push('"'),
            '(' => closers.push(')'),
            '[' => closers.push(']'),
            '{' => closers.push('}'),
            '\n' | ',' | ')' | ']' | '}' if closers.is_empty() => return at,
            _ => {}
        }
    }
    text.len()
}

fn heredoc_length(text: &str) -> usize {
    let mut lines = text.split_inclusive('\n');
    let opening = lines.next().unwrap_or_default();
    let marker = opening.trim_start_matches(['<', '-']).trim_end();
    let mut length = opening.len();
    for line in lines {
        if line.trim() == marker {
            return length + line.trim_end().len();
        }
        length += line.len();
    }
    length
}
