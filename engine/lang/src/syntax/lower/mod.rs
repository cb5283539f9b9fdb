//! Masks a text, parses it, and turns the parser's tree into ours.

mod access;
mod expression;
mod literal_text;
mod template;

use std::ops::Range;
use std::sync::Arc;

use hcl_edit::expr::Expression;
use hcl_edit::structure::{self, BlockLabel, Structure};
use hcl_edit::{Span as Located, parser};
use planproof_model::{Diagnostic, Diagnostics, SourceFile, Span};

use super::error::SyntaxError;
use super::mask::{Goal, Masked, mask};
use super::{Attribute, Block, Body, Expr, Label, diagnose};
use crate::limits::{MAX_FILE_BYTES, MAX_NESTING};

type Result<T> = std::result::Result<T, SyntaxError>;

/// Where a text is written.
#[derive(Clone, Copy)]
pub(super) enum Origin<'a> {
    /// It is the whole file.
    File(&'a Arc<SourceFile>),
    /// It is the content of this string, whose escapes make offsets useless.
    JsonString(&'a Span),
}

impl Origin<'_> {
    fn span(self, range: Range<usize>) -> Span {
        match self {
            Self::File(file) => Span::new(file, range),
            Self::JsonString(span) => span.clone(),
        }
    }
}

pub(super) fn body(text: &str, origin: Origin<'_>) -> std::result::Result<Body, Diagnostics> {
    run(text, origin, Goal::Body, parser::parse_body, |lowering, body| lowering.body(body, origin.span(0..0)))
}

pub(super) fn expression(text: &str, origin: Origin<'_>) -> std::result::Result<Expr, Diagnostics> {
    // The parser allows no space before a lone expression.
    let parse = |masked: &str| match masked.strip_prefix(' ') {
        Some(rest) => parser::parse_expr(&format!("({rest})")).map(without_parentheses),
        None => parser::parse_expr(masked.trim_end()),
    };
    run(text, origin, Goal::Expression, parse, |lowering, expression| Ok(lowering.expression(expression)?.expr))
}

fn without_parentheses(expression: Expression) -> Expression {
    match expression {
        Expression::Parenthesis(parenthesis) => parenthesis.into_inner(),
        other => other,
    }
}

pub(super) fn template(text: &str, origin: Origin<'_>) -> std::result::Result<Expr, Diagnostics> {
    let parse = |masked: &str| parser::parse_template(masked.trim_end());
    run(text, origin, Goal::Template, parse, |lowering, template| Ok(lowering.template(0, Some(template))?.expr))
}

fn run<Tree, T>(
    text: &str,
    origin: Origin<'_>,
    goal: Goal,
    parse: impl FnOnce(&str) -> std::result::Result<Tree, parser::Error>,
    lower: impl FnOnce(&mut Lowering<'_>, &Tree) -> Result<T>,
) -> std::result::Result<T, Diagnostics> {
    let diagnose = || diagnose::mistakes(text, goal, &|range| origin.span(range).extent());
    let outcome = || {
        if text.len() > MAX_FILE_BYTES {
            let detail = format!("Source text may be at most {} MiB long.", MAX_FILE_BYTES >> 20);
            return Err(SyntaxError::new("File too large", detail, 0..0));
        }
        let masked = mask(text, goal)?;
        if masked.has_split_splat
            && let Some(mistake) = diagnose().into_iter().next()
        {
            return Err(mistake);
        }
        let tree = parse(&masked.text).map_err(|error| SyntaxError::of_parser(&error))?;
        lower(&mut Lowering { text, origin, masked: &masked, depth: 0 }, &tree)
    };
    outcome().map_err(|error| {
        let (advice, mut mistakes) = (error.advice, if error.is_final() { Vec::new() } else { diagnose() });
        if mistakes.is_empty() {
            mistakes.push(error);
        }
        let diagnostic = |it: SyntaxError| Diagnostic::error(it.summary, it.detail).at(&origin.span(it.range));
        let mut errors: Diagnostics = mistakes.into_iter().map(diagnostic).collect();
        errors[0].help.extend(advice.map(String::from));
        errors
    })
}

struct Lowering<'a> {
    text: &'a str,
    origin: Origin<'a>,
    masked: &'a Masked,
    /// The directives and splats that are open, which the parser does not see as nesting.
    depth: usize,
}

/// An expression with its place in the text. The parser's idea of where one ends is off, since masking shortens tokens.
struct Lowered {
    expr: Expr,
    range: Range<usize>,
}

fn range_of(node: &impl Located) -> Range<usize> {
    node.span().unwrap_or_default()
}

impl Lowering<'_> {
    fn nested<T>(&mut self, range: &Range<usize>, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_NESTING {
            return Err(SyntaxError::too_deep(range.clone()));
        }
        self.depth += 1;
        let result = inner(self);
        self.depth -= 1;
        result
    }

    fn body(&mut self, body: &structure::Body, span: Span) -> Result<Body> {
        let mut lowered = Body::empty(span);
        for structure in body {
            match structure {
                Structure::Attribute(attribute) => lowered.attributes.push(self.attribute(attribute)?),
                Structure::Block(block) => lowered.blocks.push(self.block(block)?),
            }
        }
        Ok(lowered)
    }

    fn attribute(&mut self, attribute: &structure::Attribute) -> Result<Attribute> {
        let name = range_of(&attribute.key);
        let Lowered { expr, range } = self.expression(&attribute.value)?;
        // Masking leaves only the line breaks that end an attribute, but the parser reads on past some of them.
        if let Some(offset) = self.masked.text[range.clone()].find('\n') {
            return Err(SyntaxError::unparsed(range.start + offset));
        }
        let span = self.origin.span(name.start..range.end);
        Ok(Attribute { name: attribute.key.as_str().into(), expr, name_span: self.origin.span(name), span })
    }

    fn block(&mut self, block: &structure::Block) -> Result<Block> {
        let type_range = range_of(&block.ident);
        let labels = block.labels.iter().map(|label| self.label(label)).collect::<Result<Vec<_>>>()?;
        let span =
            self.origin.span(type_range.start..labels.last().map_or(type_range.end, |last| last.span.range().end));
        let body = self.body(&block.body, span.clone())?;
        Ok(Block {
            type_name: block.ident.as_str().into(),
            labels,
            body,
            type_span: self.origin.span(type_range),
            span,
        })
    }

    fn label(&mut self, label: &BlockLabel) -> Result<Label> {
        let range = range_of(label);
        if let BlockLabel::Ident(name) = label {
            return Ok(Label { text: name.as_str().into(), span: self.origin.span(range) });
        }
        let quoted = self.template(range.start, None)?.expr;
        Ok(Label { text: quoted.as_string().unwrap_or_default().into(), span: quoted.span().clone() })
    }
}
