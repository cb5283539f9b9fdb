//! Lowers a term with the attributes, indexes and splats that follow it.

use std::ops::Range;

use hcl_edit::Decorated;
use hcl_edit::expr::{Expression, TraversalOperator};
use planproof_model::Step;

use super::{Lowered, Lowering, Result, range_of};
use crate::syntax::Traversal;
use crate::syntax::error::SyntaxError;
use crate::syntax::form::{Access, AccessKind, Form, Variable};

type Operators = [Decorated<TraversalOperator>];

impl Lowering<'_> {
    pub(super) fn term(&mut self, base: &Expression, operators: &Operators) -> Result<Lowered> {
        let base_range = range_of(base);
        let mut steps = self.steps(operators)?;
        let mut source = match base {
            Expression::Variable(name) => {
                let count = steps.iter().take_while(|step| matches!(step.kind, AccessKind::Static(_))).count();
                let range = base_range.start..self.end_of(&operators[..count]).unwrap_or(base_range.end);
                self.variable(name.as_str(), steps.drain(..count), range)
            }
            Expression::Number(_) => {
                let (number, end) = self.number(base_range.end - 1)?;
                self.make(Form::Literal(number), base_range.end - 1..end)
            }
            _ => self.expression(base)?,
        };
        let range = source.range.start..self.end_of(operators).unwrap_or(source.range.end);
        // In `a.*.id[n]` the splat is an expression of its own, so that its result can serve every `n`.
        if let Some(splat) = steps.iter().position(|step| matches!(step.kind, AccessKind::Splat(_)))
            && splat + 1 < steps.len()
        {
            source = self.make(Form::Access(source.expr, steps.drain(..=splat).collect()), range.clone());
        }
        let term = if steps.is_empty() { source } else { self.make(Form::Access(source.expr, steps), range) };
        // The parser reads a minus as part of a number, but it applies last.
        if term.range.start > base_range.start {
            return Ok(self.make(Form::Negate(term.expr), base_range.start..term.range.end));
        }
        Ok(term)
    }

    fn variable(&self, root: &str, accesses: impl Iterator<Item = Access>, range: Range<usize>) -> Lowered {
        let static_step = |access: Access| match access.kind {
            AccessKind::Static(step) => Some((step, access.span)),
            _ => None,
        };
        let (steps, spans) = accesses.filter_map(static_step).unzip();
        let traversal = Traversal { root: root.into(), steps, span: self.origin.span(range.clone()) };
        self.make(Form::Variable(Box::new(Variable::new(traversal, spans))), range)
    }

    fn end_of(&self, operators: &Operators) -> Option<usize> {
        let last = operators.last()?;
        let end = range_of(last).end;
        let is_number = matches!(last.value(), TraversalOperator::LegacyIndex(_));
        Some(if is_number { crate::syntax::mask::number_end(self.text, end - 1) } else { end })
    }

    fn steps(&mut self, mut operators: &Operators) -> Result<Vec<Access>> {
        let mut steps = Vec::with_capacity(operators.len());
        while let Some((operator, rest)) = operators.split_first() {
            let range = range_of(operator);
            operators = rest;
            let kind = match operator.value() {
                TraversalOperator::GetAttr(name) => AccessKind::Static(Step::Attr(name.as_str().into())),
                TraversalOperator::LegacyIndex(_) => AccessKind::Static(self.legacy_index(range.end - 1)?),
                TraversalOperator::Index(key) => {
                    let key = self.expression(key)?.expr;
                    match key.as_literal() {
                        Some(literal) => AccessKind::Static(Step::Index(literal.clone())),
                        None => AccessKind::Computed(key),
                    }
                }
                splat @ (TraversalOperator::FullSplat(_) | TraversalOperator::AttrSplat(_)) => {
                    let is_full = matches!(splat, TraversalOperator::FullSplat(_));
                    let (each, after) = rest.split_at(if is_full { rest.len() } else { dotted_steps(rest)? });
                    operators = after;
                    AccessKind::Splat(self.nested(&range, |lowering| lowering.steps(each))?)
                }
            };
            steps.push(Access { kind, span: self.origin.span(range) });
        }
        Ok(steps)
    }

    fn legacy_index(&self, start: usize) -> Result<Step> {
        let (index, end) = self.number(start)?;
        if let Some((first, second)) = self.text[start..end].split_once('.') {
            let detail = format!(
                "When using the legacy index syntax, chaining two indexes together is not permitted. Use the proper \
                 index syntax instead, like [{first}][{second}]."
            );
            return Err(SyntaxError::new("Invalid legacy index syntax", detail, start..end));
        }
        Ok(Step::Index(index))
    }
}

/// How many of the steps after `.*` apply to each element: those written with a dot.
fn dotted_steps(operators: &Operators) -> Result<usize> {
    let is_dotted = |operator: &&Decorated<TraversalOperator>| {
        matches!(operator.value(), TraversalOperator::GetAttr(_) | TraversalOperator::LegacyIndex(_))
    };
    let count = operators.iter().take_while(is_dotted).count();
    match operators.get(count) {
        Some(next) if matches!(next.value(), TraversalOperator::AttrSplat(_)) => {
            Err(SyntaxError::unparsed(range_of(next).start))
        }
        _ => Ok(count),
    }
}
