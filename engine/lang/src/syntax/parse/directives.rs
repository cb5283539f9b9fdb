//! Pairs a template's directives, and builds its expression from its pieces.

use std::borrow::Cow;
use std::iter::Peekable;
use std::ops::Range;
use std::vec;

use planproof_model::{Text, Value};

use super::Parser;
use super::error::SyntaxError;
use crate::syntax::Expr;
use crate::syntax::form::{For, Form};

/// Naming a place takes a scan of the text.
const MAX_MISTAKES: usize = 20;

pub(super) struct Piece<'a> {
    pub kind: PieceKind<'a>,
    pub range: Range<usize>,
}

pub(super) enum PieceKind<'a> {
    /// Never more than one line, with its escapes undone.
    Text(Cow<'a, str>),
    Interpolation(Expr),
    If(Expr),
    Else,
    EndIf,
    For((Option<Text>, Text), Expr),
    EndFor,
}

type Pieces<'a> = Peekable<vec::IntoIter<Piece<'a>>>;

impl Parser<'_> {
    /// Notes the directives that lack their partner. `closer` is the end of the template.
    pub(super) fn pair_up(&mut self, pieces: &[Piece<'_>], closer: &Range<usize>) {
        // An `if` that has had its `else` is here as "else".
        let mut open: Vec<(&str, Range<usize>)> = Vec::new();
        for Piece { kind, range } in pieces {
            let (keyword, summary) = match kind {
                _ if self.found.len() >= MAX_MISTAKES => return,
                PieceKind::Text(_) | PieceKind::Interpolation(_) => continue,
                PieceKind::If(_) | PieceKind::For(..) => {
                    open.push((if matches!(kind, PieceKind::If(_)) { "if" } else { "for" }, range.clone()));
                    continue;
                }
                PieceKind::Else => ("else", "Unexpected else directive"),
                PieceKind::EndIf => ("endif", "Unexpected endif directive"),
                PieceKind::EndFor => ("endfor", "Unexpected endfor directive"),
            };
            let place = |range| self.span(range).extent();
            let detail = match (open.pop(), keyword) {
                (Some(("if" | "else", _)), "endif") | (Some(("for", _)), "endfor") => continue,
                (Some(("if", start)), "else") => {
                    open.push(("else", start));
                    continue;
                }
                (None, _) => "The control directives within this template are unbalanced.".to_owned(),
                (Some(("for", _)), "else") => "An else clause is not expected for a for directive.".to_owned(),
                (Some(("for", start)), _) => {
                    format!("Expecting an endfor directive corresponding to the for directive at {}.", place(start))
                }
                (Some((_, start)), "else") => {
                    format!("Already in the else clause for the if started at {}.", place(start))
                }
                (Some((_, start)), _) => {
                    format!("Expecting an endif directive for the if started at {}.", place(start))
                }
            };
            self.found.push(SyntaxError::new(summary, detail, range.clone()));
        }
        for (keyword, start) in open.into_iter().rev().take(MAX_MISTAKES.saturating_sub(self.found.len())) {
            let (name, place) = (if keyword == "for" { "for" } else { "if" }, self.span(start).extent());
            let detail = format!("The {name} directive at {place} is missing its corresponding end{name} directive.");
            self.found.push(SyntaxError::new("Unexpected end of template", detail, closer.clone()));
        }
    }

    /// The form of a template whose directives are paired.
    pub(super) fn assemble(&self, pieces: Vec<Piece<'_>>) -> Form {
        match &pieces[..] {
            [Piece { kind: PieceKind::Text(text), .. }] => Form::Literal(Value::from(&**text)),
            [Piece { kind: PieceKind::Interpolation(inner), .. }] => Form::Wrapped(inner.clone()),
            _ => self.parts(&mut pieces.into_iter().peekable()),
        }
    }

    /// Everything up to the end of the template, or to a directive that ends another.
    fn parts(&self, pieces: &mut Pieces<'_>) -> Form {
        let mut parts = Vec::new();
        let goes_on = |piece: &Piece<'_>| !matches!(piece.kind, PieceKind::Else | PieceKind::EndIf | PieceKind::EndFor);
        while let Some(Piece { kind, range }) = pieces.next_if(goes_on) {
            parts.push(match kind {
                PieceKind::Text(mut text) => {
                    while let Some(Piece { kind: PieceKind::Text(more), .. }) = pieces.peek() {
                        text.to_mut().push_str(more);
                        pieces.next();
                    }
                    let literal = Form::Literal(Value::from(&*text));
                    if parts.is_empty() && !pieces.peek().is_some_and(goes_on) {
                        return literal;
                    }
                    Expr::new(literal, self.span(range))
                }
                PieceKind::Interpolation(inner) => inner,
                PieceKind::If(condition) => self.if_directive(condition, &range, pieces),
                PieceKind::For(names, collection) => self.for_directive(names, collection, &range, pieces),
                PieceKind::Else | PieceKind::EndIf | PieceKind::EndFor => break,
            });
        }
        if parts.is_empty() { Form::Literal("".into()) } else { Form::Template(parts) }
    }

    fn if_directive(&self, condition: Expr, open: &Range<usize>, pieces: &mut Pieces<'_>) -> Expr {
        let yes = self.directive_body(open, pieces);
        let otherwise = pieces.next_if(|piece| matches!(piece.kind, PieceKind::Else));
        let no = self.directive_body(otherwise.as_ref().map_or(open, |piece| &piece.range), pieces);
        Expr::new(Form::Conditional(condition, yes, no), self.span(close(open, pieces)))
    }

    fn for_directive(
        &self,
        (key_name, value_name): (Option<Text>, Text),
        collection: Expr,
        open: &Range<usize>,
        pieces: &mut Pieces<'_>,
    ) -> Expr {
        let value = self.directive_body(open, pieces);
        let span = self.span(close(open, pieces));
        let for_ = For { key_name, value_name, collection, key: None, value, condition: None, grouped: false };
        Expr::new(Form::Join(Expr::new(Form::For(Box::new(for_)), span.clone())), span)
    }

    fn directive_body(&self, open: &Range<usize>, pieces: &mut Pieces<'_>) -> Expr {
        let form = self.parts(pieces);
        Expr::new(form, self.span(open.end..pieces.peek().map_or(open.end, |next| next.range.start)))
    }
}

/// Takes the directive that ends `open`, and gives the range of the two and all between them.
fn close(open: &Range<usize>, pieces: &mut Pieces<'_>) -> Range<usize> {
    open.start..pieces.next().map_or(open.end, |last| last.range.end)
}
