//! Lowers the forms of expression that need little mending.

use std::ops::Range;

use hcl_edit::expr::{Array, Expression, ForExpr, FuncCall, UnaryOperator};
use planproof_model::{Number, NumberError, Text, Value};

use super::{Lowered, Lowering, Result, range_of};
use crate::syntax::error::SyntaxError;
use crate::syntax::form::{Call, Callee, For, Form};
use crate::syntax::mask::{name_end, number_end};
use crate::syntax::{Expr, Traversal};

impl Lowering<'_> {
    pub(super) fn make(&self, form: Form, range: Range<usize>) -> Lowered {
        Lowered { expr: Expr::new(form, self.origin.span(range.clone())), range }
    }

    pub(super) fn expression(&mut self, expression: &Expression) -> Result<Lowered> {
        let range = range_of(expression);
        let form = match expression {
            Expression::Null(_) => Form::Literal(Value::default()),
            Expression::Bool(flag) => Form::Literal((*flag.value()).into()),
            Expression::Number(_) | Expression::Variable(_) => return self.term(expression, &[]),
            Expression::Traversal(traversal) => return self.term(&traversal.expr, &traversal.operators),
            Expression::String(_) => return self.template(range.start, None),
            Expression::StringTemplate(template) => return self.template(range.start, Some(template)),
            Expression::Array(array) if self.text.as_bytes()[range.start] == b'{' => self.object(array)?,
            Expression::Array(_) if self.starts_with_for(range.start + 1) => {
                return Err(SyntaxError::unparsed(range.start));
            }
            Expression::Array(array) => Form::Tuple(self.each(array.iter())?),
            Expression::Parenthesis(inner) => Form::Wrapped(self.expression(inner.inner())?.expr),
            Expression::FuncCall(call) => self.call(call)?,
            Expression::ForExpr(for_) => self.for_expression(for_)?,
            Expression::UnaryOp(_) | Expression::BinaryOp(_) | Expression::Conditional(_) => {
                return self.operation(expression, range.start);
            }
            // Masking leaves braces only around what starts with `for`, and leaves no heredoc.
            Expression::Object(_) | Expression::HeredocTemplate(_) => {
                return Err(SyntaxError::unparsed(range.start));
            }
        };
        Ok(self.make(form, range))
    }

    /// The parser takes a `for` that it cannot make a loop of for a name.
    fn starts_with_for(&self, at: usize) -> bool {
        let rest = self.masked.text[at..].trim_start();
        rest.starts_with("for") && name_end(rest, 0) == 3
    }

    fn each<'e>(&mut self, expressions: impl Iterator<Item = &'e Expression>) -> Result<Vec<Expr>> {
        expressions.map(|expression| Ok(self.expression(expression)?.expr)).collect()
    }

    fn operation(&mut self, expression: &Expression, start: usize) -> Result<Lowered> {
        let (form, end) = match expression {
            Expression::UnaryOp(unary) => {
                let Lowered { expr, range } = self.expression(&unary.expr)?;
                (if *unary.operator == UnaryOperator::Neg { Form::Negate(expr) } else { Form::Not(expr) }, range.end)
            }
            Expression::BinaryOp(binary) => {
                let (left, right) = (self.expression(&binary.lhs_expr)?, self.expression(&binary.rhs_expr)?);
                (Form::Binary(left.expr, *binary.operator, right.expr), right.range.end)
            }
            Expression::Conditional(conditional) => {
                let condition = self.expression(&conditional.cond_expr)?.expr;
                let (yes, no) = (self.expression(&conditional.true_expr)?, self.expression(&conditional.false_expr)?);
                (Form::Conditional(condition, yes.expr, no.expr), no.range.end)
            }
            other => return self.expression(other),
        };
        Ok(self.make(form, start..end))
    }

    /// The number whose first digit is at `start`, and where it ends.
    pub(super) fn number(&self, start: usize) -> Result<(Value, usize)> {
        let end = number_end(self.text, start);
        match self.text[start..end].parse::<Number>() {
            Ok(number) => Ok((number.into(), end)),
            Err(error) => {
                let detail = match error {
                    NumberError::Syntax => "Failed to recognize the value of this number literal.".to_owned(),
                    _ => format!("This cannot be used: {error}."),
                };
                Err(SyntaxError::new("Invalid number literal", detail, start..end))
            }
        }
    }

    /// An object, which masking has turned into a tuple of its keys and values.
    fn object(&mut self, array: &Array) -> Result<Form> {
        let mut items = Vec::with_capacity(array.len() / 2);
        let mut parts = array.iter();
        while let (Some(key), Some(value)) = (parts.next(), parts.next()) {
            items.push((self.object_key(key)?, self.expression(value)?.expr));
        }
        Ok(Form::Object { items, unique_keys: false })
    }

    fn object_key(&mut self, key: &Expression) -> Result<Expr> {
        let Lowered { expr, range } = self.expression(key)?;
        let keyword = |word: &str| Traversal { root: word.into(), steps: Vec::new(), span: expr.span().clone() };
        match expr.as_traversal().cloned().or_else(|| expr.as_keyword().map(keyword)) {
            Some(traversal) => Ok(self.make(Form::BareKey(Box::new(traversal)), range).expr),
            None => Ok(expr),
        }
    }

    fn call(&mut self, call: &FuncCall) -> Result<Form> {
        let (namespace, last) = (&call.name.namespace, &call.name.name);
        let name: Text = namespace.iter().flat_map(|part| [part.as_str(), "::"]).chain([last.as_str()]).collect();
        let name_range = range_of(namespace.first().unwrap_or(last)).start..range_of(last).end;
        let name_span = self.origin.span(name_range);
        Ok(Form::Call(Box::new(Call {
            callee: Callee::named(&name, name_span.dialect()),
            name,
            arguments: self.each(call.args.iter())?,
            expands: call.args.expand_final(),
            name_span,
        })))
    }

    fn for_expression(&mut self, for_: &ForExpr) -> Result<Form> {
        let condition = for_.cond.as_ref().map(|condition| self.after_keyword(&condition.expr)).transpose()?;
        Ok(Form::For(Box::new(For {
            key_name: for_.intro.key_var.as_ref().map(|name| name.as_str().into()),
            value_name: for_.intro.value_var.as_str().into(),
            collection: self.after_keyword(&for_.intro.collection_expr)?,
            key: self.each(for_.key_expr.iter())?.pop(),
            value: self.expression(&for_.value_expr)?.expr,
            condition,
            grouped: for_.grouping,
        })))
    }

    /// The parser takes `inlocal` for `in local`.
    fn after_keyword(&mut self, expression: &Expression) -> Result<Expr> {
        let Lowered { expr, range } = self.expression(expression)?;
        let keyword_start = range.start.saturating_sub(2);
        if matches!(self.text.get(keyword_start..range.start), Some("in" | "if"))
            && name_end(self.text, range.start) > range.start
        {
            return Err(SyntaxError::unparsed(keyword_start));
        }
        Ok(expr)
    }
}
