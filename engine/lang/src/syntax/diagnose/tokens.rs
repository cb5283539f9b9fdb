//! Cuts any text into tokens, however wrong it is.

use std::ops::Range;

use crate::syntax::is_identifier;
use crate::syntax::mask::{Goal, name_end, number_end};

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
    Text,
    /// `${` or `%{`.
    SequenceStart,
    SequenceEnd,
    /// A line break inside quotes.
    BrokenQuote,
    End,
}

#[derive(Clone)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub range: Range<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Inside<'a> {
    Braces,
    Sequence,
    Quotes,
    Heredoc(&'a str),
    BareTemplate,
}

pub(super) struct Tokens<'a> {
    text: &'a str,
    at: usize,
    open: Vec<Inside<'a>>,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str, goal: Goal) -> Self {
        let open = if matches!(goal, Goal::Template) { vec![Inside::BareTemplate] } else { Vec::new() };
        Self { text, at: if text.starts_with('\u{feff}') { 3 } else { 0 }, open }
    }

    /// At the end of the text, it gives [`Kind::End`] again and again.
    pub fn next(&mut self) -> Token<'a> {
        let (kind, length) = match self.open.last().copied() {
            _ if self.at == self.text.len() => (Kind::End, 0),
            None | Some(Inside::Braces | Inside::Sequence) => self.in_code(),
            Some(template) => self.in_template(template),
        };
        let range = self.at..self.at + length;
        self.at = range.end;
        Token { kind, text: &self.text[range.clone()], range }
    }

    fn skip_spaces(&mut self) {
        loop {
            let rest = &self.text[self.at..];
            self.at += match rest.as_bytes() {
                [b' ' | b'\t', ..] | [b'\r', b'\n', ..] => 1,
                [b'#', ..] | [b'/', b'/', ..] => rest.find('\n').unwrap_or(rest.len()),
                [b'/', b'*', ..] if let Some(length) = rest[2..].find("*/") => length + 4,
                // Looking for its end again from each later `/*` would take quadratic time.
                [b'/', b'*', ..] => return self.text = &self.text[..self.at + 2],
                _ => return,
            };
        }
    }

    fn in_code(&mut self) -> (Kind, usize) {
        const PAIRS: [&str; 9] = ["...", "=>", "::", "==", "!=", "<=", ">=", "&&", "||"];
        self.skip_spaces();
        let rest = &self.text[self.at..];
        let Some(first) = rest.chars().next() else { return (Kind::End, 0) };
        match first {
            '\n' => (Kind::LineBreak, 1),
            '0'..='9' => (Kind::Number, number_end(rest, 0)),
            '"' => self.enter(Inside::Quotes, Kind::TemplateStart, 1),
            '{' => self.enter(Inside::Braces, Kind::Symbol, 1),
            '}' | '~' if first == '}' || rest.starts_with("~}") => match (self.open.pop(), first) {
                (Some(Inside::Braces) | None, '}') => (Kind::Symbol, 1),
                _ => (Kind::SequenceEnd, if first == '}' { 1 } else { 2 }),
            },
            '<' if let Some((marker, length)) = heredoc_start(rest) => {
                self.enter(Inside::Heredoc(marker), Kind::TemplateStart, length)
            }
            _ if is_identifier(first.encode_utf8(&mut [0; 4])) => {
                let goes_on = |c: char| c.is_ascii_alphanumeric() || is_identifier(&format!("_{c}"));
                (Kind::Name, rest.find(|c| !goes_on(c)).unwrap_or(rest.len()))
            }
            _ => (Kind::Symbol, PAIRS.iter().find(|it| rest.starts_with(**it)).map_or(first.len_utf8(), |it| it.len())),
        }
    }

    fn enter(&mut self, inside: Inside<'a>, kind: Kind, length: usize) -> (Kind, usize) {
        self.open.push(inside);
        (kind, length)
    }

    fn in_template(&mut self, template: Inside<'a>) -> (Kind, usize) {
        let (rest, is_quoted) = (&self.text[self.at..], template == Inside::Quotes);
        if let Inside::Heredoc(marker) = template
            && self.text[..self.at].ends_with('\n')
            && let Some((line, _)) = rest.split_once('\n').filter(|(line, _)| line.trim() == marker)
        {
            self.open.pop();
            return (Kind::TemplateEnd, line.len());
        }
        match rest.as_bytes() {
            [b'$' | b'%', b'{', b'~', ..] => self.enter(Inside::Sequence, Kind::SequenceStart, 3),
            [b'$' | b'%', b'{', ..] => self.enter(Inside::Sequence, Kind::SequenceStart, 2),
            [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] => (Kind::Text, 3),
            [b'"', ..] if is_quoted => {
                self.open.pop();
                (Kind::TemplateEnd, 1)
            }
            [b'\n' | b'\r', ..] if is_quoted => (Kind::BrokenQuote, 1),
            [b'\\', b'\\' | b'"' | b'$' | b'%', ..] if is_quoted => (Kind::Text, 2),
            [b'\r', b'\n', ..] => (Kind::Text, 2),
            [b'\r', ..] if template == Inside::BareTemplate => (Kind::Text, rest.len()),
            [b'\r', ..] => (Kind::Symbol, 1),
            _ => (Kind::Text, rest.ceil_char_boundary(1)),
        }
    }
}

/// The marker, and the length of the line that opens the heredoc.
fn heredoc_start(text: &str) -> Option<(&str, usize)> {
    let name = text.strip_prefix("<<-").or(text.strip_prefix("<<"))?;
    let (marker, after) = name.split_at(name_end(name, 0));
    let after = after.strip_prefix("\r\n").or(after.strip_prefix('\n'))?;
    is_identifier(marker).then_some((marker, text.len() - after.len()))
}
