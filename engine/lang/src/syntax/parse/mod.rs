//! A recursive-descent parser that builds our tree, and says in Terraform's words what is wrong with a text.

mod access;
mod body;
mod characters;
mod collection;
mod directives;
mod error;
mod expression;
mod literal_text;
mod template;
mod tokens;

use std::ops::Range;
use std::sync::Arc;

use planproof_model::{Diagnostic, Diagnostics, SourceFile, Span};
pub use tokens::is_identifier;
use tokens::{Kind, Token, Tokens};

use super::form::Form;
use super::{Body, Expr};
use crate::limits::{MAX_FILE_BYTES, MAX_NESTING};
use error::SyntaxError;

type Parsed<T = ()> = Result<T, SyntaxError>;

/// Where a text is written.
#[derive(Clone, Copy)]
pub(super) enum Origin<'a> {
    /// It is the whole file.
    File(&'a Arc<SourceFile>),
    /// It is the content of this string, whose escapes make offsets useless.
    JsonString(&'a Span),
}

pub(super) fn body(text: &str, origin: Origin<'_>) -> Result<Body, Diagnostics> {
    Parser::new(text, origin, false).finish(|parser| parser.body(None, parser.span(0..0)))
}

pub(super) fn expression(text: &str, origin: Origin<'_>) -> Result<Expr, Diagnostics> {
    Parser { skips_lines: true, ..Parser::new(text, origin, false) }.finish(|parser| {
        let expr = parser.expression()?;
        let detail = "An expression was successfully parsed, but extra characters were found after it.";
        parser.expect_kind(Kind::End, "Extra characters after expression", detail)?;
        Ok(expr)
    })
}

pub(super) fn template(text: &str, origin: Origin<'_>) -> Result<Expr, Diagnostics> {
    Parser::new(text, origin, true).finish(|parser| parser.template(None))
}

struct Parser<'a> {
    text: &'a str,
    origin: Origin<'a>,
    is_template: bool,
    tokens: Tokens<'a>,
    next: Token<'a>,
    /// Where the last token that was taken ends.
    end: usize,
    /// Inside most brackets, a line break means nothing.
    skips_lines: bool,
    /// The blocks, brackets, conditionals and unary operators that are open.
    depth: usize,
    /// The directives and splats that are open.
    repetitions: usize,
    /// The mistakes after which parsing went on.
    found: Vec<SyntaxError>,
    /// Text has been passed over, so that a later mistake may be no real one.
    has_skipped: bool,
    /// The first wrong escape or number, which is reported if the grammar is right.
    wrong_literal: Option<SyntaxError>,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, origin: Origin<'a>, is_template: bool) -> Self {
        let mut tokens = Tokens::new(text, is_template);
        Self {
            text,
            origin,
            is_template,
            next: tokens.next(),
            tokens,
            end: 0,
            skips_lines: false,
            depth: 0,
            repetitions: 0,
            found: Vec::new(),
            has_skipped: false,
            wrong_literal: None,
        }
    }

    fn finish<T>(mut self, parse: fn(&mut Self) -> Parsed<T>) -> Result<T, Diagnostics> {
        let parsed = if self.text.len() > MAX_FILE_BYTES { Err(SyntaxError::too_long()) } else { parse(&mut self) };
        match parsed {
            Ok(tree) if self.found.is_empty() && self.wrong_literal.is_none() && self.tokens.excess.is_none() => {
                Ok(tree)
            }
            _ => Err(self.mistakes(parsed.err())),
        }
    }

    /// The characters that are wrong, and the first mistake in the grammar.
    fn mistakes(mut self, last: Option<SyntaxError>) -> Diagnostics {
        let mut mistakes = match (self.tokens.excess.take(), last) {
            (Some(limit), _) => vec![limit],
            (_, Some(limit)) if limit.is_final() => vec![limit],
            (_, last) => {
                let mut mistakes = characters::mistakes(Tokens::new(self.text, self.is_template));
                mistakes.append(&mut self.found);
                mistakes.extend(last.filter(|_| !self.has_skipped));
                mistakes
            }
        };
        if let Some(at) = mistakes.iter().position(SyntaxError::is_final) {
            mistakes = vec![mistakes.swap_remove(at)];
        } else if mistakes.is_empty() {
            mistakes.extend(self.wrong_literal.take());
        } else {
            mistakes[0].advice = self.tokens.advice.or(mistakes[0].advice);
        }
        let diagnostic = |it: SyntaxError| {
            let mut error = Diagnostic::error(it.summary, it.detail).at(&self.span(it.range));
            error.help.extend(it.advice.map(String::from));
            error
        };
        mistakes.into_iter().map(diagnostic).collect()
    }

    fn span(&self, range: Range<usize>) -> Span {
        match self.origin {
            Origin::File(file) => Span::new(file, range),
            Origin::JsonString(span) => span.clone(),
        }
    }

    /// An expression that reaches from `start` to the last token taken.
    fn make(&self, form: Form, start: usize) -> Expr {
        Expr::new(form, self.span(start..self.end))
    }

    fn peek(&mut self) -> Kind {
        while self.skips_lines && matches!(self.next.kind, Kind::LineBreak) {
            self.next = self.tokens.next();
        }
        self.next.kind
    }

    /// Where the next token starts.
    fn start(&mut self) -> usize {
        self.peek();
        self.next.range.start
    }

    fn take(&mut self) -> Token<'a> {
        self.peek();
        self.end = self.next.range.end;
        std::mem::replace(&mut self.next, self.tokens.next())
    }

    /// The next symbol, or nothing if something else is next.
    fn symbol(&mut self) -> &'a [u8] {
        if matches!(self.peek(), Kind::Symbol) { self.next.text.as_bytes() } else { b"" }
    }

    /// Whether this symbol or keyword is next.
    fn sees(&mut self, text: &str) -> bool {
        matches!(self.peek(), Kind::Symbol | Kind::Name) && self.next.text == text
    }

    fn eat(&mut self, text: &str) -> bool {
        let is_next = self.sees(text);
        if is_next {
            self.take();
        }
        is_next
    }

    fn expect(&mut self, text: &str, summary: &'static str, detail: &str) -> Parsed {
        if self.eat(text) { Ok(()) } else { Err(self.blame_next(summary, detail)) }
    }

    fn expect_kind(&mut self, kind: Kind, summary: &'static str, detail: &str) -> Parsed<Token<'a>> {
        if self.peek() == kind { Ok(self.take()) } else { Err(self.blame_next(summary, detail)) }
    }

    fn blame_next(&mut self, summary: &'static str, detail: &str) -> SyntaxError {
        self.peek();
        SyntaxError::new(summary, detail, self.next.range.clone())
    }

    /// Parses what is one level further in.
    fn nested<T>(&mut self, skips_lines: bool, inner: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_NESTING {
            return Err(SyntaxError::too_deep(self.next.range.clone()));
        }
        let outer = std::mem::replace(&mut self.skips_lines, skips_lines);
        self.depth += 1;
        let parsed = inner(self);
        (self.depth, self.skips_lines) = (self.depth - 1, outer);
        parsed
    }

    fn open_repetition(&mut self, range: Range<usize>) -> Parsed {
        self.repetitions += 1;
        if self.repetitions > MAX_NESTING { Err(SyntaxError::too_deep(range)) } else { Ok(()) }
    }
}
