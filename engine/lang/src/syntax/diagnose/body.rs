//! Mistakes among arguments and blocks.

use std::collections::HashMap;
use std::ops::Range;

use super::tokens::Kind;
use super::{Checked, Checker};
use crate::syntax::error::SyntaxError;

const DEFINITION: &str = "Argument or block definition required";
const NO_NAME: &str = "An argument or block definition is required here.";
const NO_EQUALS: &str = "An argument or block definition is required here. To set an argument, use the equals sign \
                         \"=\" to introduce the argument value.";

impl Checker<'_> {
    /// The content of a file, or of the block that `brace` opens.
    pub(super) fn body(&mut self, brace: Option<Range<usize>>) -> Checked {
        let mut names = HashMap::new();
        loop {
            match (self.peek(), &brace) {
                (Kind::LineBreak, _) => drop(self.take()),
                (Kind::End, None) => return Ok(()),
                (Kind::End, Some(brace)) => return Err(unclosed(brace)),
                (Kind::Symbol, Some(_)) if self.eat("}") => return Ok(()),
                (Kind::Name, _) => {
                    let name = self.take();
                    if self.starts_block() {
                        self.block()?;
                        continue;
                    }
                    self.argument()?;
                    if let Some(first) = names.insert(name.text, name.range.clone()) {
                        let (text, place) = (name.text, (self.place)(first));
                        let detail = format!(
                            "The argument {text:?} was already set at {place}. Each argument may be set only once."
                        );
                        return Err(SyntaxError::new("Attribute redefined", detail, name.range));
                    }
                }
                _ if self.sees_quote() => {
                    return self.refuse("Invalid argument name", "Argument names must not be quoted.");
                }
                _ => return self.refuse(DEFINITION, NO_NAME),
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

    fn argument(&mut self) -> Checked {
        self.expect("=", DEFINITION, NO_EQUALS)?;
        self.expression()?;
        match self.ends_line() {
            true => Ok(()),
            false if self.sees(",") => self.refuse(
                "Unexpected comma after argument",
                "Argument definitions must be separated by newlines, not commas. An argument definition must end with \
                 a newline.",
            ),
            false => self.refuse("Missing newline after argument", "An argument definition must end with a newline."),
        }
    }

    fn block(&mut self) -> Checked {
        while self.sees_quote() || self.peek() == Kind::Name {
            if self.take().kind == Kind::TemplateStart {
                self.label()?;
            }
        }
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
        self.expect("{", "Invalid block definition", detail)?;
        if self.ends_line() || self.sees("}") {
            self.nested(false, |checker| checker.body(Some(brace)))?;
        } else {
            self.one_line_body(&brace)?;
        }
        if self.ends_line() {
            return Ok(());
        }
        self.refuse("Missing newline after block definition", "A block definition must end with a newline.")
    }

    fn label(&mut self) -> Checked {
        const INVALID: &str = "Invalid string literal";
        while self.eat_kind(Kind::Text) {}
        match self.peek() {
            Kind::End => self.refuse(
                "Unterminated string literal",
                "Unable to find the closing quote mark before the end of the file.",
            ),
            Kind::SequenceStart => {
                let sign = &self.next.text[..1];
                let detail = format!(
                    "Template sequences are not allowed in this string. To include a literal {sign:?}, double it (as \
                     \"{sign}{sign}\") to escape it."
                );
                self.refuse(INVALID, &detail)
            }
            _ => self.expect_kind(Kind::TemplateEnd, INVALID, "This item is not valid in a string literal."),
        }
    }

    fn one_line_body(&mut self, brace: &Range<usize>) -> Checked {
        let name = self.next.text;
        self.expect_kind(Kind::Name, DEFINITION, NO_NAME)?;
        if self.starts_block() {
            let detail = format!(
                "A single-line block definition can contain only a single argument. If you meant to define argument \
                 {name:?}, use an equals sign to assign it a value. To define a nested block, place it on a line of \
                 its own within its parent block."
            );
            return self.refuse("Argument definition required", &detail);
        }
        self.expect("=", DEFINITION, NO_EQUALS)?;
        self.expression()?;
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
        self.expect("}", "Invalid single-argument block definition", detail)
    }
}

fn unclosed(brace: &Range<usize>) -> SyntaxError {
    let detail = "There is no closing brace for this block before the end of the file. This may be caused by \
                  incorrect brace nesting elsewhere in this file.";
    SyntaxError::new("Unclosed configuration block", detail, brace.clone())
}
