//! Builds a template from the pieces that masking cut and the expressions that the parser read.

use std::borrow::Cow;
use std::iter::{Peekable, Zip};
use std::ops::Range;
use std::{slice, vec};

use hcl_edit::expr::Expression;
use hcl_edit::template::{self, Element};
use planproof_model::Value;

use super::{Lowered, Lowering, Result, literal_text};
use crate::syntax::Expr;
use crate::syntax::error::SyntaxError;
use crate::syntax::form::{For, Form};
use crate::syntax::mask::{Piece, PieceKind};

type Literals<'a> = vec::IntoIter<Option<Cow<'a, str>>>;

/// What is left of a template.
struct Remaining<'a> {
    pieces: Peekable<Zip<slice::Iter<'a, Piece>, Literals<'a>>>,
    expressions: vec::IntoIter<&'a Expression>,
}

impl Lowering<'_> {
    /// The template that starts at `start`.
    pub(super) fn template(&mut self, start: usize, parsed: Option<&template::Template>) -> Result<Lowered> {
        let templates = &self.masked.templates;
        let template = &templates[templates.partition_point(|template| template.range.start < start)];
        let range = template.range.clone();
        let elements = parsed.into_iter().flat_map(template::Template::iter);
        let expressions: Vec<_> = elements.filter_map(Element::as_interpolation).map(|each| &each.expr).collect();
        let pieces = template.pieces.iter().zip(literal_text::texts(self.text, template)?).peekable();
        let mut remaining = Remaining { pieces, expressions: expressions.into_iter() };

        let form = match (self.parts(&mut remaining)?, &template.pieces[..]) {
            (Form::Template(mut parts), [Piece { kind: PieceKind::Interpolation, .. }]) => {
                Form::Wrapped(parts.remove(0))
            }
            (form, _) => form,
        };
        match remaining.pieces.next() {
            Some((stray, _)) => Err(SyntaxError::unparsed(stray.range.start)),
            None => Ok(self.make(form, range)),
        }
    }

    fn embedded(&mut self, piece: &Piece, remaining: &mut Remaining<'_>) -> Result<Expr> {
        let expression =
            remaining.expressions.next().ok_or_else(|| SyntaxError::missing_expression(piece.range.clone()))?;
        Ok(self.expression(expression)?.expr)
    }

    /// Everything up to the end of the template, or to a directive that ends another.
    fn parts(&mut self, remaining: &mut Remaining<'_>) -> Result<Form> {
        let mut parts = Vec::new();
        let goes_on =
            |(piece, _): &(&Piece, _)| !matches!(piece.kind, PieceKind::Else | PieceKind::EndIf | PieceKind::EndFor);
        while let Some((piece, text)) = remaining.pieces.next_if(goes_on) {
            parts.push(match (text, &piece.kind) {
                (Some(mut text), _) => {
                    while let Some((_, Some(more))) = remaining.pieces.next_if(|(_, text)| text.is_some()) {
                        text.to_mut().push_str(&more);
                    }
                    let literal = Form::Literal(Value::from(&*text));
                    if parts.is_empty() && !remaining.pieces.peek().is_some_and(goes_on) {
                        return Ok(literal);
                    }
                    self.make(literal, piece.range.clone()).expr
                }
                (None, PieceKind::Interpolation) => self.embedded(piece, remaining)?,
                (None, _) => self.nested(&piece.range, |lowering| lowering.directive(piece, remaining))?,
            });
        }
        Ok(if parts.is_empty() { Form::Literal("".into()) } else { Form::Template(parts) })
    }

    fn directive(&mut self, open: &Piece, remaining: &mut Remaining<'_>) -> Result<Expr> {
        let subject = self.embedded(open, remaining)?;
        let body = self.directive_body(open, remaining)?;
        if let PieceKind::For { key, value } = &open.kind {
            let range = close(open, remaining, |kind| matches!(kind, PieceKind::EndFor))?;
            let for_ = For {
                key_name: key.clone().map(|name| self.text[name].into()),
                value_name: self.text[value.clone()].into(),
                collection: subject,
                key: None,
                value: body,
                condition: None,
                grouped: false,
            };
            let strings = self.make(Form::For(Box::new(for_)), range.clone()).expr;
            return Ok(self.make(Form::Join(strings), range).expr);
        }
        let otherwise = remaining.pieces.next_if(|(piece, _)| matches!(piece.kind, PieceKind::Else));
        let otherwise = self.directive_body(otherwise.map_or(open, |(piece, _)| piece), remaining)?;
        let range = close(open, remaining, |kind| matches!(kind, PieceKind::EndIf))?;
        Ok(self.make(Form::Conditional(subject, body, otherwise), range).expr)
    }

    fn directive_body(&mut self, open: &Piece, remaining: &mut Remaining<'_>) -> Result<Expr> {
        let form = self.parts(remaining)?;
        let end = remaining.pieces.peek().map_or(open.range.end, |(next, _)| next.range.start);
        Ok(self.make(form, open.range.end..end).expr)
    }
}

/// Consumes the directive that ends `open`, and gives the range of the two and all between them.
fn close(open: &Piece, remaining: &mut Remaining<'_>, ends: fn(&PieceKind) -> bool) -> Result<Range<usize>> {
    match remaining.pieces.next() {
        Some((piece, _)) if ends(&piece.kind) => Ok(open.range.start..piece.range.end),
        _ => Err(SyntaxError::unparsed(open.range.start)),
    }
}
