//! Cuts quoted strings, heredocs and template files into pieces, and leaves only their expressions to the parser.

use std::ops::Range;

use super::{Masker, Result, name_end};
use crate::syntax::error::SyntaxError;

#[derive(Clone, Copy, PartialEq)]
pub(in crate::syntax) enum Style {
    Quoted,
    Heredoc {
        indented: bool,
    },
    /// A whole text that is a template: a file, or a string in JSON.
    Bare,
}

pub(in crate::syntax) struct Template {
    pub range: Range<usize>,
    pub style: Style,
    pub pieces: Vec<Piece>,
}

pub(in crate::syntax) struct Piece {
    pub kind: PieceKind,
    pub range: Range<usize>,
}

pub(in crate::syntax) enum PieceKind {
    /// Text as written, never more than one line of it.
    Text,
    Interpolation,
    If,
    Else,
    EndIf,
    For {
        key: Option<Range<usize>>,
        value: Range<usize>,
    },
    EndFor,
}

impl Masker<'_> {
    pub(super) fn quoted(&mut self) -> Result<()> {
        self.at += 1;
        self.template(self.at - 1, Style::Quoted)
    }

    pub(super) fn label(&mut self) -> Result<()> {
        let slot = self.templates.len();
        self.quoted()?;
        match self.templates[slot].pieces.iter().find(|piece| !matches!(piece.kind, PieceKind::Text)) {
            Some(_) => Err(SyntaxError::unparsed(self.at)),
            None => Ok(()),
        }
    }

    pub(super) fn heredoc(&mut self) -> Result<()> {
        let start = self.at;
        let marker = heredoc_marker(self.text, start);
        self.at = match self.text.as_bytes()[marker.end..] {
            [b'\n', ..] if !marker.is_empty() => marker.end + 1,
            [b'\r', b'\n', ..] if !marker.is_empty() => marker.end + 2,
            _ => {
                return Err(SyntaxError::unparsed(self.at));
            }
        };
        self.template(start, Style::Heredoc { indented: marker.start == start + 3 })
    }

    /// The rest of a template that opened at `start`.
    pub(super) fn template(&mut self, start: usize, style: Style) -> Result<()> {
        let slot = self.templates.len();
        self.templates.push(Template { range: start..start, style, pieces: Vec::new() });
        let mut pieces = Vec::new();
        let quote = if style == Style::Bare { "" } else { "\"" };
        // What the parser sees of the template is written from here on, right after the previous expression.
        let mut shown = self.show(start, quote);
        while !self.ends_template(start, style)? {
            self.count_token()?;
            let piece_start = self.at;
            let kind = match self.rest() {
                [b'$' | b'%', b'{', ..] => self.sequence(&mut shown)?,
                _ => self.literal_text(style)?,
            };
            pieces.push(Piece { kind, range: piece_start..self.at });
        }
        self.show(shown, quote);
        self.templates[slot] = Template { range: start..self.at, style, pieces };
        Ok(())
    }

    fn show(&mut self, at: usize, text: &str) -> usize {
        self.masked[at..at + text.len()].copy_from_slice(text.as_bytes());
        at + text.len()
    }

    /// Consumes the end of the template, if it is next.
    fn ends_template(&mut self, start: usize, style: Style) -> Result<bool> {
        match (style, self.rest()) {
            (Style::Bare, rest) => Ok(rest.is_empty()),
            (_, []) => Err(SyntaxError::unparsed(self.at)),
            (Style::Quoted, [b'"', ..]) => {
                self.at += 1;
                Ok(true)
            }
            (Style::Quoted, [b'\n' | b'\r', ..]) => Err(SyntaxError::unparsed(self.at)),
            (Style::Heredoc { .. }, _) if self.text.as_bytes()[self.at - 1] == b'\n' => {
                let line = self.text[self.at..self.line_end()].trim_end();
                // A marker counts only with a line break after it.
                let ends = line.trim_start() == &self.text[heredoc_marker(self.text, start)]
                    && self.line_end() < self.text.len();
                if ends {
                    self.at += line.len();
                }
                Ok(ends)
            }
            _ => Ok(false),
        }
    }

    fn literal_text(&mut self, style: Style) -> Result<PieceKind> {
        let quoted = style == Style::Quoted;
        loop {
            self.at += match self.rest() {
                [] | [b'$' | b'%', b'{', ..] => break,
                [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] => 3,
                [b'"' | b'\n' | b'\r', ..] if quoted => break,
                [b'\\', b'\\' | b'"' | b'$' | b'%', ..] if quoted => 2,
                // Terraform stops looking for sequences here.
                [b'\r', after @ ..] if style == Style::Bare && !after.starts_with(b"\n") => 1 + after.len(),
                [b'\r', after @ ..] if !after.starts_with(b"\n") => {
                    return Err(SyntaxError::invalid_character(self.text, self.at));
                }
                [b'\n', ..] => {
                    self.at += 1;
                    break;
                }
                _ => 1,
            };
        }
        Ok(PieceKind::Text)
    }

    /// `${ … }` or `%{ … }`.
    fn sequence(&mut self, shown: &mut usize) -> Result<PieceKind> {
        let is_directive = self.rest()[0] == b'%';
        self.at += if self.rest().get(2) == Some(&b'~') { 3 } else { 2 };
        let kind = if is_directive { self.directive()? } else { PieceKind::Interpolation };
        self.skip_lines()?;
        let has_expression = matches!(kind, PieceKind::Interpolation | PieceKind::If | PieceKind::For { .. });
        if has_expression {
            self.nested(Self::until_closer)?;
        }
        let close = self.at;
        self.at += match self.rest() {
            [b'}', ..] => 1,
            [b'~', b'}', ..] => 2,
            _ => {
                return Err(SyntaxError::unparsed(self.at));
            }
        };
        if has_expression {
            self.show(*shown, "${");
            *shown = self.show(close, "}");
        }
        Ok(kind)
    }

    /// The words of a directive, up to its expression.
    fn directive(&mut self) -> Result<PieceKind> {
        let keyword = self.word()?;
        Ok(match &self.text[keyword.clone()] {
            "if" => PieceKind::If,
            "else" => PieceKind::Else,
            "endif" => PieceKind::EndIf,
            "for" => self.for_directive()?,
            "endfor" => PieceKind::EndFor,
            _ => {
                return Err(SyntaxError::unparsed(self.at));
            }
        })
    }

    fn for_directive(&mut self) -> Result<PieceKind> {
        let (mut key, mut value) = (None, self.word()?);
        self.skip_lines()?;
        if let [b',', ..] = self.rest() {
            self.at += 1;
            key = Some(std::mem::replace(&mut value, self.word()?));
        }
        let keyword = self.word()?;
        let is_name = |range: &Range<usize>| crate::syntax::is_identifier(&self.text[range.clone()]);
        if &self.text[keyword.clone()] != "in" || !is_name(&value) || !key.iter().all(is_name) {
            return Err(SyntaxError::unparsed(self.at));
        }
        Ok(PieceKind::For { key, value })
    }

    fn word(&mut self) -> Result<Range<usize>> {
        self.skip_lines()?;
        let start = self.at;
        self.at = name_end(self.text, start);
        Ok(start..self.at)
    }
}

/// The name after the `<<` or `<<-` at `start`.
fn heredoc_marker(text: &str, start: usize) -> Range<usize> {
    let name = start + if text[start..].starts_with("<<-") { 3 } else { 2 };
    name..name_end(text, name)
}
