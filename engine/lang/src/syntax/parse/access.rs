//! A term with the attributes, indexes and splats that follow it.

use planproof_model::Step;

use super::error::SyntaxError;
use super::tokens::{Kind, Token};
use super::{Parsed, Parser};
use crate::syntax::form::{Access, AccessKind, Form, Variable};
use crate::syntax::{Expr, Traversal};

/// The steps so far, and where the leading static ones end.
#[derive(Default)]
struct Steps {
    all: Vec<Access>,
    static_count: usize,
    static_end: Option<usize>,
}

impl Parser<'_> {
    /// A name, which takes the static steps after it for its own.
    pub(super) fn variable(&mut self, name: &Token<'_>) -> Parsed<Expr> {
        let Steps { all: mut rest, static_count, static_end } = self.steps()?;
        let (mut steps, mut spans) = (Vec::with_capacity(static_count), Vec::with_capacity(static_count));
        for Access { kind, span } in rest.drain(..static_count) {
            if let AccessKind::Static(step) = kind {
                steps.push(step);
                spans.push(span);
            }
        }
        let span = self.span(name.range.start..static_end.unwrap_or(name.range.end));
        let traversal = Traversal { root: name.text.into(), steps, span: span.clone() };
        let variable = Expr::new(Form::Variable(Box::new(Variable::new(traversal, spans))), span);
        Ok(self.accessed(variable, rest, name.range.start))
    }

    pub(super) fn with_steps(&mut self, source: Expr, start: usize) -> Parsed<Expr> {
        if !matches!(self.symbol(), b"." | b"[") {
            return Ok(source);
        }
        let steps = self.steps()?.all;
        Ok(self.accessed(source, steps, start))
    }

    fn accessed(&self, mut source: Expr, mut steps: Vec<Access>, start: usize) -> Expr {
        // In `a.*.id[n]` the splat is an expression of its own, so that its result can serve every `n`.
        if let Some(splat) = steps.iter().position(|step| matches!(step.kind, AccessKind::Splat(_)))
            && splat + 1 < steps.len()
        {
            source = self.make(Form::Access(source, steps.drain(..=splat).collect()), start);
        }
        if steps.is_empty() { source } else { self.make(Form::Access(source, steps), start) }
    }

    fn steps(&mut self) -> Parsed<Steps> {
        let mut steps = Steps::default();
        while let opener @ (b"." | b"[") = self.symbol() {
            let start = self.take().range.start;
            let access = match opener {
                b"." if self.eat("*") => self.splat(start, Self::dotted_steps)?,
                b"." => self.dotted_step(start)?,
                // The brackets of a splat do not make line breaks meaningless.
                _ if self.eat("*") => {
                    let detail =
                        "The star for a full splat operator must be immediately followed by a closing bracket (\"]\").";
                    self.expect("]", "Missing close bracket on splat index", detail)?;
                    self.splat(start, |parser| Ok(parser.steps()?.all))?
                }
                _ => self.index(start)?,
            };
            if steps.static_count == steps.all.len() && matches!(access.kind, AccessKind::Static(_)) {
                (steps.static_count, steps.static_end) = (steps.static_count + 1, Some(self.end));
            }
            steps.all.push(access);
        }
        Ok(steps)
    }

    /// `each` gives the steps that apply to each element.
    fn splat(&mut self, start: usize, each: fn(&mut Self) -> Parsed<Vec<Access>>) -> Parsed<Access> {
        let span = self.span(start..self.end);
        self.open_repetition(start..self.end)?;
        let steps = each(self)?;
        self.repetitions -= 1;
        Ok(Access { kind: AccessKind::Splat(steps), span })
    }

    fn dotted_steps(&mut self) -> Parsed<Vec<Access>> {
        let mut steps = Vec::new();
        while self.sees(".") {
            let start = self.take().range.start;
            if self.sees("*") {
                let detail = "A splat expression (*) cannot be used inside another attribute-only splat expression.";
                return Err(self.blame_next("Nested splat expression not allowed", detail));
            }
            steps.push(self.dotted_step(start)?);
        }
        Ok(steps)
    }

    fn dotted_step(&mut self, start: usize) -> Parsed<Access> {
        let step = if self.peek() == Kind::Number {
            self.legacy_index()
        } else {
            let detail = "An attribute name is required after a dot.";
            Step::Attr(self.expect_kind(Kind::Name, "Invalid attribute name", detail)?.text.into())
        };
        Ok(Access { kind: AccessKind::Static(step), span: self.span(start..self.end) })
    }

    fn legacy_index(&mut self) -> Step {
        let token = self.take();
        let index = self.number(&token);
        if let Some((first, second)) = token.text.split_once('.') {
            let detail = format!(
                "When using the legacy index syntax, chaining two indexes together is not permitted. Use the proper \
                 index syntax instead, like [{first}][{second}]."
            );
            self.wrong_literal.get_or_insert(SyntaxError::new("Invalid legacy index syntax", detail, token.range));
        }
        Step::Index(index)
    }

    fn index(&mut self, start: usize) -> Parsed<Access> {
        let key = self.nested(true, |parser| {
            let key = parser.expression()?;
            let detail = "The index operator must end with a closing bracket (\"]\").";
            parser.expect("]", "Missing close bracket on index", detail).map(|()| key)
        })?;
        let kind = match key.as_literal() {
            Some(literal) => AccessKind::Static(Step::Index(literal.clone())),
            None => AccessKind::Computed(key),
        };
        Ok(Access { kind, span: self.span(start..self.end) })
    }
}
