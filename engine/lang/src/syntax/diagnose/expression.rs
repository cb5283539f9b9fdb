//! Mistakes in expressions. Precedence makes none, so operators are all alike here.

use std::ops::Range;

use super::tokens::Kind;
use super::{Checked, Checker};
use crate::syntax::error::SyntaxError;

const OPERATORS: [&str; 13] = ["||", "&&", "==", "!=", "<", "<=", ">", ">=", "+", "-", "*", "/", "%"];
const INVALID_FOR: &str = "Invalid 'for' expression";

impl Checker<'_> {
    pub(super) fn expression(&mut self) -> Checked {
        loop {
            self.term()?;
            self.steps()?;
            if self.eat("?") {
                self.nested(self.skips_lines, Self::expression)?;
                let detail =
                    "The conditional operator (...?...:...) requires a false expression, delimited by a colon.";
                self.expect(":", "Missing false expression in conditional", detail)?;
            } else if !OPERATORS.iter().any(|operator| self.eat(operator)) {
                return Ok(());
            }
        }
    }

    fn term(&mut self) -> Checked {
        while self.eat("-") || self.eat("!") {}
        let token = self.take();
        match (token.kind, token.text) {
            (Kind::Name, _) if self.sees("(") || self.sees("::") => self.call(&token.range),
            (Kind::Name | Kind::Number, _) => Ok(()),
            (Kind::TemplateStart, opener) => self.template(Kind::TemplateEnd, opener == "\""),
            (Kind::Symbol, "(") => self.nested(true, |checker| {
                checker.expression()?;
                checker.expect(
                    ")",
                    "Unbalanced parentheses",
                    "Expected a closing parenthesis to terminate the expression.",
                )
            }),
            (Kind::Symbol, "[") => self.nested(true, |checker| checker.tuple(&token.range)),
            (Kind::Symbol, "{") => self.nested(true, |checker| checker.object(&token.range)),
            (Kind::End, _) => {
                let detail = "Expected the start of an expression, but found the end of the file.";
                Err(SyntaxError::new("Missing expression", detail, token.range))
            }
            _ => Err(SyntaxError::missing_expression(token.range)),
        }
    }

    fn steps(&mut self) -> Checked {
        let mut is_in_dotted_splat = false;
        loop {
            if self.eat(".") {
                if is_in_dotted_splat && self.sees("*") {
                    let detail =
                        "A splat expression (*) cannot be used inside another attribute-only splat expression.";
                    return self.refuse("Nested splat expression not allowed", detail);
                } else if self.eat("*") {
                    is_in_dotted_splat = true;
                } else if !self.eat_kind(Kind::Number) {
                    self.expect_kind(
                        Kind::Name,
                        "Invalid attribute name",
                        "An attribute name is required after a dot.",
                    )?;
                }
            } else if self.eat("[") {
                is_in_dotted_splat = false;
                self.index()?;
            } else {
                return Ok(());
            }
        }
    }

    fn index(&mut self) -> Checked {
        // The brackets of a splat do not make line breaks meaningless.
        if self.eat("*") {
            let detail =
                "The star for a full splat operator must be immediately followed by a closing bracket (\"]\").";
            return self.expect("]", "Missing close bracket on splat index", detail);
        }
        self.nested(true, |checker| {
            checker.expression()?;
            let detail = "The index operator must end with a closing bracket (\"]\").";
            checker.expect("]", "Missing close bracket on index", detail)
        })
    }

    fn call(&mut self, name: &Range<usize>) -> Checked {
        while self.eat("::") {
            let detail = "Function scope resolution symbol :: must be followed by a function name in this scope.";
            self.expect_kind(Kind::Name, "Missing function name", detail)?;
        }
        let detail = "Function selector must be followed by an open parenthesis to begin the function call.";
        self.expect("(", "Missing open parenthesis", detail)?;
        self.nested(true, |checker| {
            while !checker.eat(")") {
                checker.expression()?;
                if checker.eat("...") {
                    let detail =
                        "An expanded function argument (with ...) must be immediately followed by closing parentheses.";
                    return checker.expect(")", "Missing closing parenthesis", detail);
                } else if checker.peek() == Kind::End {
                    let detail = "There is no closing parenthesis for this function call before the end of the file. \
                                  This may be caused by incorrect parenthesis nesting elsewhere in this file.";
                    return Err(SyntaxError::new("Unterminated function call", detail, name.clone()));
                } else if !checker.sees(")") {
                    let detail = "A comma is required to separate each function argument from the next.";
                    checker.expect(",", "Missing argument separator", detail)?;
                }
            }
            Ok(())
        })
    }

    fn tuple(&mut self, opener: &Range<usize>) -> Checked {
        if self.eat("for") {
            return self.for_loop("]");
        }
        while !self.eat("]") {
            self.expression()?;
            self.refuse_end("Unterminated tuple constructor expression", "bracket", opener)?;
            if !self.sees("]") {
                self.expect(",", "Missing item separator", "Expected a comma to mark the beginning of the next item.")?;
            }
        }
        Ok(())
    }

    fn object(&mut self, opener: &Range<usize>) -> Checked {
        const UNTERMINATED: &str = "Unterminated object constructor expression";
        if self.eat("for") {
            return self.for_loop("}");
        }
        self.skips_lines = false;
        loop {
            while self.eat_kind(Kind::LineBreak) {}
            if self.eat("}") {
                return Ok(());
            }
            self.expression()?;
            self.refuse_end(UNTERMINATED, "brace", opener)?;
            self.assignment()?;
            self.expression()?;
            self.refuse_end(UNTERMINATED, "brace", opener)?;
            if !self.sees("}") && self.peek() != Kind::LineBreak {
                let detail = "Expected a newline or comma to mark the beginning of the next attribute.";
                self.expect(",", "Missing attribute separator", detail)?;
            }
        }
    }

    fn assignment(&mut self) -> Checked {
        if self.eat("=") || self.eat(":") {
            return Ok(());
        } else if self.sees(",") || self.peek() == Kind::LineBreak {
            let detail = "Expected an attribute value, introduced by an equals sign (\"=\").";
            return self.refuse("Missing attribute value", detail);
        }
        let advice = match self.peek() {
            Kind::Name => {
                " If you intended to given an attribute name containing periods or spaces, write the name in quotes to \
                 create a string literal."
            }
            _ => "",
        };
        let detail = format!("Expected an equals sign (\"=\") to mark the beginning of the attribute value.{advice}");
        self.refuse("Missing key/value separator", &detail)
    }

    fn refuse_end(&mut self, summary: &'static str, closer: &str, opener: &Range<usize>) -> Checked {
        if self.peek() != Kind::End {
            return Ok(());
        }
        let detail = format!(
            "There is no corresponding closing {closer} before the end of the file. This may be caused by incorrect \
             {closer} nesting elsewhere in this file."
        );
        Err(SyntaxError::new(summary, detail, opener.clone()))
    }

    /// The names after `for`. `what` is "expression" or "directive".
    pub(super) fn loop_names(&mut self, summary: &'static str, what: &str) -> Checked {
        self.expect_kind(Kind::Name, summary, &format!("For {what} requires variable name after 'for'."))?;
        if self.eat(",") {
            self.expect_kind(Kind::Name, summary, &format!("For {what} requires value variable name after comma."))?;
        }
        Ok(())
    }

    fn for_loop(&mut self, closer: &str) -> Checked {
        self.loop_names(INVALID_FOR, "expression")?;
        self.expect("in", INVALID_FOR, "For expression requires the 'in' keyword after its name declarations.")?;
        self.expression()?;
        self.expect(":", INVALID_FOR, "For expression requires a colon after the collection expression.")?;
        self.expression()?;
        let has_key = self.eat("=>").then(|| self.expression()).transpose()?.is_some();
        let is_grouped = self.eat("...");
        self.eat("if").then(|| self.expression()).transpose()?;
        let detail = match (closer, has_key) {
            _ if !self.sees(closer) => "Extra characters after the end of the 'for' expression.",
            ("]", true) => "Key expression is not valid when building a tuple.",
            ("]", false) if is_grouped => "Grouping ellipsis (...) cannot be used when building a tuple.",
            ("}", false) => "Key expression is required when building an object.",
            _ => return self.expect(closer, INVALID_FOR, ""),
        };
        self.refuse(INVALID_FOR, detail)
    }
}
