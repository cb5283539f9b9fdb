//! Tuple and object constructors, and `for` expressions.

use planproof_model::Text;

use super::error::SyntaxError;
use super::tokens::{Kind, Token};
use super::{Parsed, Parser};
use crate::syntax::form::{For, Form};
use crate::syntax::{Expr, Traversal};

const INVALID_FOR: &str = "Invalid 'for' expression";

impl Parser<'_> {
    pub(super) fn tuple(&mut self, opener: &Token<'_>) -> Parsed<Form> {
        if self.eat("for") {
            return self.for_loop("]");
        }
        let mut items = Vec::new();
        while !self.eat("]") {
            items.push(self.expression()?);
            self.refuse_end("Unterminated tuple constructor expression", "bracket", opener)?;
            if !self.sees("]") {
                self.expect(",", "Missing item separator", "Expected a comma to mark the beginning of the next item.")?;
            }
        }
        Ok(Form::Tuple(items))
    }

    pub(super) fn object(&mut self, opener: &Token<'_>) -> Parsed<Form> {
        const UNTERMINATED: &str = "Unterminated object constructor expression";
        if self.eat("for") {
            return self.for_loop("}");
        }
        self.skips_lines = false;
        let mut items = Vec::new();
        loop {
            while self.peek() == Kind::LineBreak {
                self.take();
            }
            if self.eat("}") {
                return Ok(Form::Object { items, unique_keys: false });
            }
            let key = as_key(self.expression()?);
            self.refuse_end(UNTERMINATED, "brace", opener)?;
            self.assignment()?;
            items.push((key, self.expression()?));
            self.refuse_end(UNTERMINATED, "brace", opener)?;
            if !self.sees("}") && self.peek() != Kind::LineBreak {
                let detail = "Expected a newline or comma to mark the beginning of the next attribute.";
                self.expect(",", "Missing attribute separator", detail)?;
            }
        }
    }

    fn assignment(&mut self) -> Parsed {
        if self.eat("=") || self.eat(":") {
            return Ok(());
        } else if self.sees(",") || self.peek() == Kind::LineBreak {
            let detail = "Expected an attribute value, introduced by an equals sign (\"=\").";
            return Err(self.blame_next("Missing attribute value", detail));
        }
        let advice = match self.peek() {
            Kind::Name => {
                " If you intended to given an attribute name containing periods or spaces, write the name in quotes to \
                 create a string literal."
            }
            _ => "",
        };
        let detail = format!("Expected an equals sign (\"=\") to mark the beginning of the attribute value.{advice}");
        Err(self.blame_next("Missing key/value separator", &detail))
    }

    fn refuse_end(&mut self, summary: &'static str, closer: &str, opener: &Token<'_>) -> Parsed {
        if self.peek() != Kind::End {
            return Ok(());
        }
        let detail = format!(
            "There is no corresponding closing {closer} before the end of the file. This may be caused by incorrect \
             {closer} nesting elsewhere in this file."
        );
        Err(SyntaxError::new(summary, detail, opener.range.clone()))
    }

    /// The names of the key and the value, after `for`. `what` is "expression" or "directive".
    pub(super) fn loop_names(&mut self, summary: &'static str, what: &str) -> Parsed<(Option<Text>, Text)> {
        let name = |parser: &mut Self, which: &str| match parser.peek() {
            Kind::Name => Ok(Text::from(parser.take().text)),
            _ => Err(parser.blame_next(summary, &format!("For {what} requires {which}."))),
        };
        let first = name(self, "variable name after 'for'")?;
        Ok(if self.eat(",") { (Some(first), name(self, "value variable name after comma")?) } else { (None, first) })
    }

    fn for_loop(&mut self, closer: &str) -> Parsed<Form> {
        let (key_name, value_name) = self.loop_names(INVALID_FOR, "expression")?;
        self.expect("in", INVALID_FOR, "For expression requires the 'in' keyword after its name declarations.")?;
        let collection = self.expression()?;
        self.expect(":", INVALID_FOR, "For expression requires a colon after the collection expression.")?;
        let first = self.expression()?;
        let (key, value) = if self.eat("=>") { (Some(first), self.expression()?) } else { (None, first) };
        let grouped = self.eat("...");
        let condition = if self.eat("if") { Some(self.expression()?) } else { None };
        let detail = match (closer, &key) {
            _ if !self.sees(closer) => "Extra characters after the end of the 'for' expression.",
            ("]", Some(_)) => "Key expression is not valid when building a tuple.",
            ("]", None) if grouped => "Grouping ellipsis (...) cannot be used when building a tuple.",
            ("}", None) => "Key expression is required when building an object.",
            _ => {
                self.take();
                return Ok(Form::For(Box::new(For {
                    key_name,
                    value_name,
                    collection,
                    key,
                    value,
                    condition,
                    grouped,
                })));
            }
        };
        Err(self.blame_next(INVALID_FOR, detail))
    }
}

/// A word without quotes or parentheses stands for itself.
fn as_key(expr: Expr) -> Expr {
    let keyword = |word: &str| Traversal { root: word.into(), steps: Vec::new(), span: expr.span().clone() };
    match expr.as_traversal().cloned().or_else(|| expr.as_keyword().map(keyword)) {
        Some(traversal) => Expr::new(Form::BareKey(Box::new(traversal)), expr.span().clone()),
        None => expr,
    }
}
