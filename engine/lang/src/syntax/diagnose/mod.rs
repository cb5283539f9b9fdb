//! Says in Terraform's words what is wrong with a text. It builds nothing, and sound texts rarely come here.

mod body;
mod characters;
mod expression;
mod template;
mod tokens;

use std::ops::Range;

use tokens::{Kind, Token, Tokens};

use super::error::SyntaxError;
use super::mask::Goal;
use crate::limits::MAX_NESTING;

type Checked = Result<(), SyntaxError>;

/// The characters that are wrong, and the first mistake in the grammar. `place` words a range for a message.
///
/// What lowering finds is left to it: escapes and numbers.
pub(super) fn mistakes(text: &str, goal: Goal, place: &dyn Fn(Range<usize>) -> String) -> Vec<SyntaxError> {
    let mut tokens = Tokens::new(text, goal);
    let skips_lines = !matches!(goal, Goal::Body);
    let mut checker =
        Checker { next: tokens.next(), tokens, skips_lines, depth: 0, place, found: Vec::new(), has_skipped: false };
    let checked = match goal {
        Goal::Body => checker.body(None),
        Goal::Template => checker.template(Kind::End, false),
        Goal::Expression => checker.expression().and_then(|()| {
            let detail = "An expression was successfully parsed, but extra characters were found after it.";
            checker.expect_kind(Kind::End, "Extra characters after expression", detail)
        }),
    };
    let mut found = characters::mistakes(Tokens::new(text, goal));
    found.extend(checker.found);
    found.extend(checked.err().filter(|_| !checker.has_skipped));
    found
}

struct Checker<'a> {
    tokens: Tokens<'a>,
    next: Token<'a>,
    /// Inside most brackets, a line break means nothing.
    skips_lines: bool,
    depth: usize,
    place: &'a dyn Fn(Range<usize>) -> String,
    /// The mistakes after which checking went on.
    found: Vec<SyntaxError>,
    /// Text has been passed over, so that a later mistake may be no real one.
    has_skipped: bool,
}

impl<'a> Checker<'a> {
    fn peek(&mut self) -> Kind {
        while self.skips_lines && self.next.kind == Kind::LineBreak {
            self.next = self.tokens.next();
        }
        self.next.kind
    }

    fn take(&mut self) -> Token<'a> {
        self.peek();
        std::mem::replace(&mut self.next, self.tokens.next())
    }

    /// Whether this symbol or keyword is next.
    fn sees(&mut self, text: &str) -> bool {
        matches!(self.peek(), Kind::Symbol | Kind::Name) && self.next.text == text
    }

    fn eat(&mut self, text: &str) -> bool {
        self.sees(text).then(|| self.take()).is_some()
    }

    fn eat_kind(&mut self, kind: Kind) -> bool {
        (self.peek() == kind).then(|| self.take()).is_some()
    }

    fn expect(&mut self, text: &str, summary: &'static str, detail: &str) -> Checked {
        if self.eat(text) { Ok(()) } else { self.refuse(summary, detail) }
    }

    fn expect_kind(&mut self, kind: Kind, summary: &'static str, detail: &str) -> Checked {
        if self.eat_kind(kind) { Ok(()) } else { self.refuse(summary, detail) }
    }

    /// Blames the next token.
    fn refuse(&mut self, summary: &'static str, detail: &str) -> Checked {
        self.peek();
        Err(SyntaxError::new(summary, detail, self.next.range.clone()))
    }

    /// Checks what is one level further in.
    fn nested(&mut self, skips_lines: bool, inner: impl FnOnce(&mut Self) -> Checked) -> Checked {
        // Some of the levels here are not counted by the parser.
        if self.depth > 2 * MAX_NESTING {
            return Err(SyntaxError::too_deep(self.next.range.clone()));
        }
        let outer = std::mem::replace(&mut self.skips_lines, skips_lines);
        self.depth += 1;
        let checked = inner(self);
        (self.depth, self.skips_lines) = (self.depth - 1, outer);
        checked
    }
}
