//! Conditionals, operators, terms and calls.

use planproof_model::{Number, NumberError, Text, Value};

use super::error::SyntaxError;
use super::tokens::{Kind, Token};
use super::{Parsed, Parser};
use crate::limits::MAX_OPERATORS;
use crate::syntax::Expr;
use crate::syntax::form::{Call, Callee, Form, Operator};

/// A binary operator, and how tightly it binds.
fn operator(symbol: &[u8]) -> Option<(Operator, u8)> {
    Some(match symbol {
        b"||" => (Operator::Or, 1),
        b"&&" => (Operator::And, 2),
        b"==" => (Operator::Eq, 3),
        b"!=" => (Operator::NotEq, 3),
        b"<" => (Operator::Less, 4),
        b"<=" => (Operator::LessEq, 4),
        b">" => (Operator::Greater, 4),
        b">=" => (Operator::GreaterEq, 4),
        b"+" => (Operator::Plus, 5),
        b"-" => (Operator::Minus, 5),
        b"*" => (Operator::Mul, 6),
        b"/" => (Operator::Div, 6),
        b"%" => (Operator::Mod, 6),
        _ => return None,
    })
}

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        let start = self.start();
        let condition = self.operations(0)?;
        if !matches!(self.symbol(), b"?") {
            return Ok(condition);
        }
        self.take();
        self.nested(self.skips_lines, |parser| {
            let yes = parser.expression()?;
            let detail = "The conditional operator (...?...:...) requires a false expression, delimited by a colon.";
            parser.expect(":", "Missing false expression in conditional", detail)?;
            let no = parser.expression()?;
            Ok(parser.make(Form::Conditional(condition, yes, no), start))
        })
    }

    /// Terms that are joined by operators which bind more tightly than `floor`.
    fn operations(&mut self, floor: u8) -> Parsed<Expr> {
        let start = self.start();
        let mut left = self.term()?;
        while let Some((operator, strength)) = operator(self.symbol())
            && strength > floor
        {
            let place = self.take().range;
            let right = self.operations(strength)?;
            left = self.make(Form::Binary(left, operator, right), start);
            if left.operator_depth() > MAX_OPERATORS {
                return Err(SyntaxError::too_many_operators(place));
            }
        }
        Ok(left)
    }

    fn term(&mut self) -> Parsed<Expr> {
        let token = self.take();
        let start = token.range.start;
        let form = match (token.kind, token.text.as_bytes()) {
            (Kind::Name, _) if matches!(self.symbol(), b"(" | b"::") => self.call(&token)?,
            (Kind::Name, b"null") => Form::Literal(Value::default()),
            (Kind::Name, flag @ (b"true" | b"false")) => Form::Literal((flag == b"true").into()),
            (Kind::Name, _) => return self.variable(&token),
            (Kind::Number, _) => Form::Literal(self.number(&token)),
            (Kind::TemplateStart, _) => {
                let template = self.template(Some(&token))?;
                return self.with_steps(template, start);
            }
            (Kind::Symbol, b"-") => Form::Negate(self.nested(self.skips_lines, Self::term)?),
            (Kind::Symbol, b"!") => Form::Not(self.nested(self.skips_lines, Self::term)?),
            (Kind::Symbol, b"(") => self.nested(true, Self::parenthesised)?,
            (Kind::Symbol, b"[") => self.nested(true, |parser| parser.tuple(&token))?,
            (Kind::Symbol, b"{") => self.nested(true, |parser| parser.object(&token))?,
            _ => return Err(no_expression(token)),
        };
        self.with_steps(self.make(form, start), start)
    }

    fn parenthesised(&mut self) -> Parsed<Form> {
        let inner = self.expression()?;
        self.expect(")", "Unbalanced parentheses", "Expected a closing parenthesis to terminate the expression.")?;
        Ok(Form::Wrapped(inner))
    }

    pub(super) fn number(&mut self, token: &Token<'_>) -> Value {
        let detail = match token.text.parse::<Number>() {
            Ok(number) => return number.into(),
            Err(NumberError::Syntax) => "Failed to recognize the value of this number literal.".to_owned(),
            Err(error) => format!("This cannot be used: {error}."),
        };
        self.wrong_literal.get_or_insert(SyntaxError::new("Invalid number literal", detail, token.range.clone()));
        Value::default()
    }

    fn call(&mut self, first: &Token<'_>) -> Parsed<Form> {
        let mut name = first.text.to_owned();
        while self.eat("::") {
            let detail = "Function scope resolution symbol :: must be followed by a function name in this scope.";
            name.extend(["::", self.expect_kind(Kind::Name, "Missing function name", detail)?.text]);
        }
        let (name, name_span) = (Text::from(name), self.span(first.range.start..self.end));
        let detail = "Function selector must be followed by an open parenthesis to begin the function call.";
        self.expect("(", "Missing open parenthesis", detail)?;
        let (arguments, expands) = self.nested(true, |parser| parser.arguments(first))?;
        let callee = Callee::named(&name, name_span.dialect());
        Ok(Form::Call(Box::new(Call { name, callee, arguments, expands, name_span })))
    }

    /// The arguments, and whether `...` follows them.
    fn arguments(&mut self, name: &Token<'_>) -> Parsed<(Vec<Expr>, bool)> {
        let mut arguments = Vec::new();
        while !self.eat(")") {
            arguments.push(self.expression()?);
            if self.eat("...") {
                let detail =
                    "An expanded function argument (with ...) must be immediately followed by closing parentheses.";
                return self.expect(")", "Missing closing parenthesis", detail).map(|()| (arguments, true));
            } else if self.peek() == Kind::End {
                let detail = "There is no closing parenthesis for this function call before the end of the file. \
                              This may be caused by incorrect parenthesis nesting elsewhere in this file.";
                return Err(SyntaxError::new("Unterminated function call", detail, name.range.clone()));
            } else if !self.sees(")") {
                let detail = "A comma is required to separate each function argument from the next.";
                self.expect(",", "Missing argument separator", detail)?;
            }
        }
        Ok((arguments, false))
    }
}

fn no_expression(found: Token<'_>) -> SyntaxError {
    let (summary, what) = match found.kind {
        Kind::End => ("Missing expression", "the end of the file"),
        _ => ("Invalid expression", "an invalid expression token"),
    };
    SyntaxError::new(summary, format!("Expected the start of an expression, but found {what}."), found.range)
}
