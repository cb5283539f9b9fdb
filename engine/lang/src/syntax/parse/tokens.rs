//! Cuts any text into tokens, however wrong it is.

use std::ops::Range;

use super::error::SyntaxError;
use crate::limits::MAX_TOKENS;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Name,
    Number,
    /// An operator, a bracket, or a character that the language has no use for.
    Symbol,
    LineBreak,
    /// An opening quote, or the first line of a heredoc.
    TemplateStart,
    TemplateEnd,
    /// A template's text as it is written, never more than one line of it.
    Text,
    /// `${` or `%{`.
    SequenceStart,
    SequenceEnd,
    /// A line break inside quotes.
    BrokenQuote,
    End,
}

pub(super) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub range: Range<usize>,
}

#[derive(Clone, Copy)]
enum Inside<'a> {
    Code,
    Sequence,
    Quotes,
    Heredoc(&'a str),
    BareTemplate,
}

pub(super) struct Tokens<'a> {
    text: &'a str,
    /// The bytes from the next token on.
    rest: &'a [u8],
    inside: Inside<'a>,
    around: Vec<Inside<'a>>,
    count: usize,
    /// The text had too many tokens, and was ended early.
    pub excess: Option<SyntaxError>,
    /// The remedy for what was last cut in a way that its author cannot have meant.
    pub advice: Option<&'static str>,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str, is_template: bool) -> Self {
        let rest = text.strip_prefix('\u{feff}').unwrap_or(text).as_bytes();
        let inside = if is_template { Inside::BareTemplate } else { Inside::Code };
        Self { text, rest, inside, around: Vec::new(), count: 0, excess: None, advice: None }
    }

    /// At the end of the text, it gives [`Kind::End`] again and again.
    pub fn next(&mut self) -> Token<'a> {
        let (kind, length) = match self.inside {
            Inside::Code | Inside::Sequence => self.in_code(),
            _ => self.in_template(),
        };
        let start = self.at();
        let (text, range) = (&self.text[start..start + length], start..start + length);
        self.rest = &self.rest[length..];
        // Separators and closers add nothing to the tree, which takes some hundred bytes for each other token.
        let is_counted = match kind {
            Kind::Symbol => !matches!(text.as_bytes(), b"," | b"=" | b":" | b")" | b"]" | b"}"),
            _ => matches!(kind, Kind::Name | Kind::Number | Kind::TemplateStart | Kind::Text | Kind::SequenceStart),
        };
        self.count += is_counted as usize;
        if is_counted && self.count > MAX_TOKENS {
            (self.excess, self.rest) = (Some(SyntaxError::too_many_tokens(range.clone())), b"");
        }
        Token { kind, text, range }
    }

    fn at(&self) -> usize {
        self.text.len() - self.rest.len()
    }

    fn rest_text(&self) -> &'a str {
        &self.text[self.at()..]
    }

    fn skip_spaces(&mut self) {
        loop {
            self.rest = match self.rest {
                [b' ' | b'\t', rest @ ..] => rest,
                [b'\r', b'\n', ..] => &self.rest[1..],
                [b'#', ..] | [b'/', b'/', ..] => {
                    // Where lines end in carriage returns alone, the first comment would swallow all the rest.
                    let text = self.rest_text();
                    &self.rest[text.find('\n').or_else(|| text.trim_end().find('\r')).unwrap_or(text.len())..]
                }
                [b'/', b'*', ..] if let Some(length) = self.rest_text()[2..].find("*/") => &self.rest[length + 4..],
                // Looking for its end again from each later `/*` would take quadratic time.
                [b'/', b'*', ..] => {
                    (self.text, self.rest) = (&self.text[..self.at() + 2], &self.rest[..2]);
                    self.advice = Some("a comment that starts with /* needs a closing */");
                    return;
                }
                _ => return,
            };
        }
    }

    fn in_code(&mut self) -> (Kind, usize) {
        self.skip_spaces();
        match self.rest {
            [] => (Kind::End, 0),
            [b'\n', ..] => (Kind::LineBreak, 1),
            [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => (Kind::Name, name_length(self.rest_text())),
            [b'0'..=b'9', ..] => (Kind::Number, number_length(self.rest)),
            [b'"', ..] => self.enter(Inside::Quotes, Kind::TemplateStart, 1),
            [b'{', ..] => self.enter(Inside::Code, Kind::Symbol, 1),
            [b'}', ..] if matches!(self.inside, Inside::Code) => self.leave(Kind::Symbol, 1),
            [b'}', ..] => self.leave(Kind::SequenceEnd, 1),
            [b'~', b'}', ..] => self.leave(Kind::SequenceEnd, 2),
            [b'<', b'<', ..] => match heredoc_start(self.rest_text()) {
                Some((marker, length)) => self.enter(Inside::Heredoc(marker), Kind::TemplateStart, length),
                None => {
                    self.advice = Some("a heredoc starts with <<NAME, and not even a space may follow on that line");
                    (Kind::Symbol, 1)
                }
            },
            [b'.', b'.', b'.', ..] => (Kind::Symbol, 3),
            [b'=' | b'!' | b'<' | b'>', b'=', ..]
            | [b'=', b'>', ..]
            | [b':', b':', ..]
            | [b'&', b'&', ..]
            | [b'|', b'|', ..] => (Kind::Symbol, 2),
            [0..=0x7f, ..] => (Kind::Symbol, 1),
            _ => match self.rest_text() {
                text if text.starts_with(unicode_ident::is_xid_start) => (Kind::Name, name_length(text)),
                text => (Kind::Symbol, text.ceil_char_boundary(1)),
            },
        }
    }

    fn enter(&mut self, inside: Inside<'a>, kind: Kind, length: usize) -> (Kind, usize) {
        self.around.push(self.inside);
        self.inside = inside;
        (kind, length)
    }

    fn leave(&mut self, kind: Kind, length: usize) -> (Kind, usize) {
        self.inside = self.around.pop().unwrap_or(Inside::Code);
        (kind, length)
    }

    fn in_template(&mut self) -> (Kind, usize) {
        // A marker counts only with a line break after it.
        if let Inside::Heredoc(marker) = self.inside
            && self.text[..self.at()].ends_with('\n')
            && let Some((line, _)) = self.rest_text().split_once('\n').filter(|(line, _)| line.trim() == marker)
        {
            return self.leave(Kind::TemplateEnd, line.len());
        }
        match (self.rest, self.inside) {
            ([], _) => (Kind::End, 0),
            ([b'$' | b'%', b'{', b'~', ..], _) => self.enter(Inside::Sequence, Kind::SequenceStart, 3),
            ([b'$' | b'%', b'{', ..], _) => self.enter(Inside::Sequence, Kind::SequenceStart, 2),
            ([b'"', ..], Inside::Quotes) => self.leave(Kind::TemplateEnd, 1),
            ([b'\n' | b'\r', ..], Inside::Quotes) => (Kind::BrokenQuote, 1),
            _ => match self.rest.len() - self.after_text().len() {
                0 => (Kind::Symbol, 1),
                length => (Kind::Text, length),
            },
        }
    }

    /// What follows the literal text that is next.
    fn after_text(&self) -> &'a [u8] {
        let (mut rest, is_quoted) = (self.rest, matches!(self.inside, Inside::Quotes));
        loop {
            rest = match rest {
                [] | [b'$' | b'%', b'{', ..] => return rest,
                [b'$', b'$', b'{', after @ ..] | [b'%', b'%', b'{', after @ ..] => after,
                [b'"' | b'\n' | b'\r', ..] if is_quoted => return rest,
                [b'\\', b'\\' | b'"' | b'$' | b'%', after @ ..] if is_quoted => after,
                [b'\n', after @ ..] | [b'\r', b'\n', after @ ..] => return after,
                // In a file that is a template, Terraform stops looking for sequences here.
                [b'\r', ..] if matches!(self.inside, Inside::BareTemplate) => return b"",
                [b'\r', ..] => return rest,
                [_, after @ ..] => after,
            };
        }
    }
}

/// Whether `text` can stand in source as a name, without quotes.
pub fn is_identifier(text: &str) -> bool {
    let starts = match text.as_bytes() {
        [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => true,
        _ => text.starts_with(unicode_ident::is_xid_start),
    };
    starts && name_length(text) == text.len()
}

fn name_length(text: &str) -> usize {
    let mut rest = text.as_bytes();
    while let [b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'-', after @ ..] = rest {
        rest = after;
    }
    match rest {
        [0x80..=0xff, ..] => text.find(|c| c != '-' && !unicode_ident::is_xid_continue(c)).unwrap_or(text.len()),
        _ => text.len() - rest.len(),
    }
}

/// As in Terraform, `1.2.3` is one token, and an invalid one.
fn number_length(text: &[u8]) -> usize {
    let (mut rest, mut after_digits) = (text, text);
    loop {
        match rest {
            [b'0'..=b'9', after @ ..] | [b'e' | b'E', b'0'..=b'9', after @ ..] => (rest, after_digits) = (after, after),
            [b'e' | b'E', b'+' | b'-', b'0'..=b'9', after @ ..] => (rest, after_digits) = (after, after),
            [b'.', after @ ..] => rest = after,
            _ => return text.len() - after_digits.len(),
        }
    }
}

/// The marker, and the length of the line that opens the heredoc.
fn heredoc_start(text: &str) -> Option<(&str, usize)> {
    let name = text.strip_prefix("<<-").or(text.strip_prefix("<<"))?;
    let (marker, after) = name.split_at(name_length(name));
    let after = after.strip_prefix("\r\n").or(after.strip_prefix('\n'))?;
    is_identifier(marker).then_some((marker, text.len() - after.len()))
}
