//! One pass over source text that rewrites it, offset for offset, into the part of HCL that `hcl_edit` reads as
//! Terraform does.
//!
//! | source | what the parser sees | why |
//! |---|---|---|
//! | comments, and line breaks that mean nothing | spaces | it rejects some of those line breaks |
//! | a number | `0` | it rounds numbers, and rejects large ones |
//! | `{ a = 1, b = 2 }` | `[ a , 1, b , 2 ]` | it rejects a repeated key, and takes quadratic time over keys |
//! | a quoted string or heredoc | `"${x}${y}"`, the expressions alone | it misreads heredocs and directives |
//!
//! What is hidden here is read from the source when the parser's tree is lowered.

mod template;

use std::ops::Range;

pub(super) use template::{Piece, PieceKind, Style, Template};

use super::error::SyntaxError;
use super::is_identifier;
use crate::limits::{MAX_NESTING, MAX_TOKENS};

type Result<T> = std::result::Result<T, SyntaxError>;

/// What a text as a whole is meant to be.
#[derive(Clone, Copy)]
pub(super) enum Goal {
    Body,
    Expression,
    Template,
}

pub(super) struct Masked {
    pub text: String,
    /// In the order in which they start.
    pub templates: Vec<Template>,
    /// There is a line break inside some `[*]`, which only `diagnose` can tell to be allowed.
    pub has_split_splat: bool,
}

pub(super) fn mask(text: &str, goal: Goal) -> Result<Masked> {
    let at = if text.starts_with('\u{feff}') { 3 } else { 0 };
    let mut masker = Masker {
        text,
        at,
        masked: vec![b' '; text.len()],
        templates: Vec::new(),
        depth: 0,
        tokens: 0,
        has_split_splat: false,
    };
    match goal {
        Goal::Body => masker.body()?,
        Goal::Expression => masker.until_closer()?,
        Goal::Template => masker.template(0, Style::Bare)?,
    }
    if masker.at < text.len() {
        return Err(SyntaxError::unparsed(masker.at));
    }
    let text = String::from_utf8(masker.masked).expect("only whole characters are copied");
    Ok(Masked { text, templates: masker.templates, has_split_splat: masker.has_split_splat })
}

/// Where the number that starts at `start` ends. As in Terraform, `1.2.3` is one token, and an invalid one.
pub(super) fn number_end(text: &str, start: usize) -> usize {
    let (mut at, mut end) = (start, start);
    loop {
        match &text.as_bytes()[at..] {
            [b'0'..=b'9', ..] => (at, end) = (at + 1, at + 1),
            [b'.', ..] | [b'e' | b'E', b'0'..=b'9', ..] => at += 1,
            [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => at += 2,
            _ => return end,
        }
    }
}

/// Where the name that starts at `start` ends. It takes in all characters outside ASCII, valid or not.
pub(super) fn name_end(text: &str, start: usize) -> usize {
    let mut at = start;
    while let [b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'-' | 0x80.., ..] = &text.as_bytes()[at..] {
        at += 1;
    }
    at
}

/// What ended a run of tokens. It has not been consumed.
#[derive(Clone, Copy, PartialEq)]
enum Stop {
    /// A closing bracket of any kind, or the end of the text.
    Closer,
    LineBreak,
    Comma,
    /// `=`, or a `:` that belongs to no conditional.
    Assignment,
}

struct Masker<'a> {
    text: &'a str,
    at: usize,
    masked: Vec<u8>,
    templates: Vec<Template>,
    depth: usize,
    tokens: usize,
    has_split_splat: bool,
}

impl<'a> Masker<'a> {
    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    /// Passes source text through, up to `end`.
    fn keep_to(&mut self, end: usize) {
        self.masked[self.at..end].copy_from_slice(&self.text.as_bytes()[self.at..end]);
        self.at = end;
    }

    /// Consumes one byte, and shows the parser `byte` for it.
    fn emit(&mut self, byte: u8) {
        self.masked[self.at] = byte;
        self.at += 1;
    }

    fn here(&self) -> Range<usize> {
        self.at..self.text.ceil_char_boundary(self.at + 1)
    }

    /// The parser's tree takes some hundred bytes for each token, so the size of a file alone does not bound it.
    fn count_token(&mut self) -> Result<()> {
        self.tokens += 1;
        if self.tokens > MAX_TOKENS {
            let detail = format!("A file may hold at most {MAX_TOKENS} names, literals, brackets and operators.");
            return Err(SyntaxError::new("File too large", detail, self.here()));
        }
        Ok(())
    }

    fn nested(&mut self, inner: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        if self.depth == MAX_NESTING {
            return Err(SyntaxError::too_deep(self.here()));
        }
        self.depth += 1;
        inner(self)?;
        self.depth -= 1;
        Ok(())
    }

    /// Skips spaces and comments, up to the next token or line break.
    fn skip_spaces(&mut self) -> Result<()> {
        loop {
            match self.rest() {
                [b' ' | b'\t', ..] | [b'\r', b'\n', ..] => self.at += 1,
                [b'#', ..] | [b'/', b'/', ..] => self.line_comment()?,
                [b'/', b'*', ..] => match self.text[self.at + 2..].find("*/") {
                    Some(length) => self.at += length + 4,
                    None => {
                        let advice = Some("a comment that starts with /* needs a closing */");
                        return Err(SyntaxError { advice, ..SyntaxError::unparsed(self.at) });
                    }
                },
                _ => return Ok(()),
            }
        }
    }

    fn line_comment(&mut self) -> Result<()> {
        let end = self.line_end();
        // In a file whose lines end in carriage returns alone, the first comment would swallow all the rest.
        if end == self.text.len()
            && let Some(offset) = self.text[self.at..].trim_end().find('\r')
        {
            return Err(SyntaxError::invalid_character(self.text, self.at + offset));
        }
        self.at = end;
        Ok(())
    }

    fn skip_lines(&mut self) -> Result<()> {
        self.skip_spaces()?;
        while let [b'\n', ..] = self.rest() {
            self.at += 1;
            self.skip_spaces()?;
        }
        Ok(())
    }

    fn line_end(&self) -> usize {
        self.text[self.at..].find('\n').map_or(self.text.len(), |length| self.at + length)
    }

    /// Attributes and blocks, up to a closer.
    fn body(&mut self) -> Result<()> {
        loop {
            self.skip_spaces()?;
            match self.rest() {
                [] | [b'}' | b']' | b')', ..] => return Ok(()),
                [b'\n', ..] => self.emit(b'\n'),
                [b'{', ..] => self.block_body()?,
                [b'"', ..] => self.label()?,
                [b'=', ..] => {
                    self.emit(b'=');
                    while let Stop::Comma | Stop::Assignment = self.tokens()? {
                        self.keep_to(self.at + 1);
                    }
                }
                _ => self.token()?,
            }
        }
    }

    fn block_body(&mut self) -> Result<()> {
        self.emit(b'{');
        self.nested(Self::body)?;
        self.close(b'}', b'}')
    }

    /// Tokens and whole bracketed groups, up to the first thing that may end an expression.
    fn tokens(&mut self) -> Result<Stop> {
        let mut open_conditionals = 0_usize;
        loop {
            self.skip_spaces()?;
            match self.rest() {
                [] | [b'}' | b']' | b')', ..] | [b'~', b'}', ..] => return Ok(Stop::Closer),
                [b'\n', ..] => return Ok(Stop::LineBreak),
                [b',', ..] => return Ok(Stop::Comma),
                [b'=' | b'!' | b'<' | b'>', b'=', ..] | [b'=', b'>', ..] | [b':', b':', ..] => {
                    self.keep_to(self.at + 2);
                }
                [b':', ..] if open_conditionals > 0 => {
                    open_conditionals -= 1;
                    self.emit(b':');
                }
                [b'=' | b':', ..] => return Ok(Stop::Assignment),
                [b'?', ..] => {
                    open_conditionals += 1;
                    self.emit(b'?');
                }
                [b'{', ..] => self.nested(Self::braces)?,
                _ => self.token()?,
            }
        }
    }

    fn token(&mut self) -> Result<()> {
        self.count_token()?;
        match self.rest() {
            [b'a'..=b'z' | b'A'..=b'Z' | b'_' | 0x80.., ..] => self.name()?,
            [b'0'..=b'9', ..] => {
                self.masked[self.at] = b'0';
                self.at = number_end(self.text, self.at);
            }
            [b'"', ..] => self.quoted()?,
            [b'<', b'<', ..] => self.heredoc()?,
            [b'(', ..] => self.nested(|masker| masker.group(b')'))?,
            [b'[', ..] => self.nested(|masker| masker.group(b']'))?,
            [0..b' ' | b'\'' | b'`' | b';' | b'$' | b'@' | b'^' | b'~' | b'\\', ..] => {
                return Err(SyntaxError::invalid_character(self.text, self.at));
            }
            _ => self.keep_to(self.at + 1),
        }
        Ok(())
    }

    fn name(&mut self) -> Result<()> {
        let name = &self.text[self.at..name_end(self.text, self.at)];
        let is_foreign = |(_, c): &(usize, char)| !c.is_ascii() && !is_identifier(&format!("_{c}"));
        if !name.is_ascii()
            && let Some((offset, _)) = name.char_indices().find(is_foreign)
        {
            return Err(SyntaxError::invalid_character(self.text, self.at + offset));
        }
        self.keep_to(self.at + name.len());
        Ok(())
    }

    /// Tokens among which line breaks mean nothing.
    fn until_closer(&mut self) -> Result<()> {
        loop {
            match self.tokens()? {
                Stop::Closer => return Ok(()),
                Stop::LineBreak => self.at += 1,
                Stop::Comma | Stop::Assignment => self.keep_to(self.at + 1),
            }
        }
    }

    fn group(&mut self, closer: u8) -> Result<()> {
        let open = self.at;
        self.keep_to(open + 1);
        self.skip_lines()?;
        let is_splat = self.rest().starts_with(b"*");
        self.until_closer()?;
        self.has_split_splat |= is_splat && self.text[open..self.at].contains('\n');
        self.close(closer, closer)
    }

    /// An object constructor, or a `for` expression that makes an object.
    fn braces(&mut self) -> Result<()> {
        self.count_token()?;
        let open = self.here();
        self.emit(b'[');
        self.skip_lines()?;
        if &self.text[self.at..name_end(self.text, self.at)] == "for" {
            self.masked[open.start] = b'{';
            self.until_closer()?;
            return self.close(b'}', b'}');
        }
        while !matches!(self.rest(), [] | [b'}' | b']' | b')', ..]) {
            self.object_item()?;
            self.skip_lines()?;
        }
        self.close(b'}', b']')
    }

    fn object_item(&mut self) -> Result<()> {
        if self.operand()? != Stop::Assignment {
            return Err(SyntaxError::unparsed(self.at));
        }
        self.emit(b',');
        match self.operand()? {
            Stop::Closer => {}
            Stop::Comma | Stop::LineBreak => self.emit(b','),
            Stop::Assignment => {
                return Err(SyntaxError::unparsed(self.at));
            }
        }
        Ok(())
    }

    /// Like `tokens`, where there must be at least one.
    fn operand(&mut self) -> Result<Stop> {
        self.skip_spaces()?;
        let start = self.at;
        let stop = self.tokens()?;
        if self.at == start { Err(SyntaxError::missing_expression(self.here())) } else { Ok(stop) }
    }

    fn close(&mut self, closer: u8, shown: u8) -> Result<()> {
        if self.rest().first() != Some(&closer) {
            return Err(SyntaxError::unparsed(self.at));
        }
        self.emit(shown);
        Ok(())
    }
}
