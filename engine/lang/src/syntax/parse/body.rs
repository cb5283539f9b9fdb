//! Arguments and blocks.

use std::collections::HashSet;
use std::ops::Range;

use planproof_model::{Span, Text, Value};

use super::error::SyntaxError;
use super::tokens::{Kind, Token};
use super::{Parsed, Parser};
use crate::syntax::{Attribute, Block, Body, Label};

/// So many arguments are quicker to look through than to hash.
const FEW: usize = 32;

const DEFINITION: &str = "Argument or block definition required";
const NO_NAME: &str = "An argument or block definition is required here.";
const NO_EQUALS: &str = "An argument or block definition is required here. To set an argument, use the equals sign \
                         \"=\" to introduce the argument value.";

impl Parser<'_> {
    /// The content of a file, or of the block that `brace` opens.
    pub(super) fn body(&mut self, brace: Option<Range<usize>>, span: Span) -> Parsed<Body> {
        let (mut body, mut later_names) = (Body::empty(span), None);
        loop {
            match (self.peek(), &brace) {
                (Kind::LineBreak, _) => drop(self.take()),
                (Kind::End, None) => return Ok(body),
                (Kind::End, Some(brace)) => return Err(unclosed(brace)),
                (Kind::Symbol, Some(_)) if self.eat("}") => return Ok(body),
                (Kind::Name, _) => {
                    let name = self.take();
                    if self.starts_block() {
                        body.blocks.push(self.block(&name)?);
                        continue;
                    }
                    let (attribute, earlier) = (self.argument(&name)?, &body.attributes);
                    self.end_argument()?;
                    let is_late_repeat =
                        earlier.len() >= FEW && !later_names.get_or_insert_with(HashSet::new).insert(name.text);
                    let suspects = if is_late_repeat { earlier } else { &earlier[..earlier.len().min(FEW)] };
                    if let Some(first) = suspects.iter().find(|other| other.name == attribute.name) {
                        return Err(redefined(name, first));
                    }
                    body.attributes.push(attribute);
                }
                _ if self.sees_quote() => {
                    return Err(self.blame_next("Invalid argument name", "Argument names must not be quoted."));
                }
                _ => return Err(self.blame_next(DEFINITION, NO_NAME)),
            }
        }
    }

    fn sees_quote(&mut self) -> bool {
        self.peek() == Kind::TemplateStart && self.next.text == "\""
    }

    fn starts_block(&mut self) -> bool {
        self.sees_quote() || self.sees("{") || self.peek() == Kind::Name
    }

    fn ends_line(&mut self) -> bool {
        matches!(self.peek(), Kind::LineBreak | Kind::End)
    }

    fn argument(&mut self, name: &Token<'_>) -> Parsed<Attribute> {
        self.expect("=", DEFINITION, NO_EQUALS)?;
        let expr = self.expression()?;
        let (name_span, span) = (self.span(name.range.clone()), self.span(name.range.start..self.end));
        Ok(Attribute { name: name.text.into(), expr, name_span, span })
    }

    fn end_argument(&mut self) -> Parsed {
        let (summary, detail) = match self.ends_line() {
            true => return Ok(()),
            false if self.sees(",") => (
                "Unexpected comma after argument",
                "Argument definitions must be separated by newlines, not commas. An argument definition must end with \
                 a newline.",
            ),
            false => ("Missing newline after argument", "An argument definition must end with a newline."),
        };
        Err(self.blame_next(summary, detail))
    }

    fn block(&mut self, name: &Token<'_>) -> Parsed<Block> {
        let mut labels = Vec::new();
        while self.sees_quote() || self.peek() == Kind::Name {
            let first = self.take();
            let text = if first.kind == Kind::Name { first.text.into() } else { self.quoted_label()? };
            labels.push(Label { text, span: self.span(first.range.start..self.end) });
        }
        let span = self.span(name.range.start..self.end);
        let brace = self.open_block()?;
        let body = self.nested(false, |parser| match parser.ends_line() || parser.sees("}") {
            true => parser.body(Some(brace), span.clone()),
            false => parser.one_line_body(&brace, span.clone()),
        })?;
        if !self.ends_line() {
            let detail = "A block definition must end with a newline.";
            return Err(self.blame_next("Missing newline after block definition", detail));
        }
        Ok(Block { type_name: name.text.into(), labels, body, type_span: self.span(name.range.clone()), span })
    }

    fn open_block(&mut self) -> Parsed<Range<usize>> {
        let detail = match self.peek() {
            Kind::LineBreak => {
                "A block definition must have block content delimited by \"{\" and \"}\", starting on the same line as \
                 the block header."
            }
            _ if self.sees("=") => {
                "The equals sign \"=\" indicates an argument definition, and must not be used when defining a block."
            }
            _ => "Either a quoted string block label or an opening brace (\"{\") is expected here.",
        };
        let brace = self.next.range.clone();
        self.expect("{", "Invalid block definition", detail).map(|()| brace)
    }

    fn quoted_label(&mut self) -> Parsed<Text> {
        const INVALID: &str = "Invalid string literal";
        let written = (self.peek() == Kind::Text).then(|| self.take());
        let text = Value::from(&*written.map(|it| self.unescape(&it, true)).unwrap_or_default());
        match self.peek() {
            Kind::End => {
                let detail = "Unable to find the closing quote mark before the end of the file.";
                Err(self.blame_next("Unterminated string literal", detail))
            }
            Kind::SequenceStart => {
                let sign = &self.next.text[..1];
                let detail = format!(
                    "Template sequences are not allowed in this string. To include a literal {sign:?}, double it (as \
                     \"{sign}{sign}\") to escape it."
                );
                Err(self.blame_next(INVALID, &detail))
            }
            _ => {
                self.expect_kind(Kind::TemplateEnd, INVALID, "This item is not valid in a string literal.")?;
                Ok(text.as_str().unwrap_or_default().into())
            }
        }
    }

    fn one_line_body(&mut self, brace: &Range<usize>, span: Span) -> Parsed<Body> {
        let name = self.expect_kind(Kind::Name, DEFINITION, NO_NAME)?;
        if self.starts_block() {
            let detail = format!(
                "A single-line block definition can contain only a single argument. If you meant to define argument \
                 {:?}, use an equals sign to assign it a value. To define a nested block, place it on a line of \
                 its own within its parent block.",
                name.text
            );
            return Err(self.blame_next("Argument definition required", &detail));
        }
        let attributes = vec![self.argument(&name)?];
        let detail = match self.peek() {
            Kind::End => return Err(unclosed(brace)),
            Kind::LineBreak => {
                "An argument definition on the same line as its containing block creates a single-line block \
                 definition, which must also be closed on the same line. Place the block's closing brace immediately \
                 after the argument definition."
            }
            _ if self.sees(",") => {
                "Single-line block syntax can include only one argument definition. To define multiple arguments, use \
                 the multi-line block syntax with one argument definition per line."
            }
            _ => {
                "A single-line block definition must end with a closing brace immediately after its single argument \
                 definition."
            }
        };
        self.expect("}", "Invalid single-argument block definition", detail)?;
        Ok(Body { attributes, ..Body::empty(span) })
    }
}

fn redefined(name: Token<'_>, first: &Attribute) -> SyntaxError {
    let (text, place) = (name.text, first.name_span.extent());
    let detail = format!("The argument {text:?} was already set at {place}. Each argument may be set only once.");
    SyntaxError::new("Attribute redefined", detail, name.range)
}

fn unclosed(brace: &Range<usize>) -> SyntaxError {
    let detail = "There is no closing brace for this block before the end of the file. This may be caused by \
                  incorrect brace nesting elsewhere in this file.";
    SyntaxError::new("Unclosed configuration block", detail, brace.clone())
}
