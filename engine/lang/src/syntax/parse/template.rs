//! Cuts quoted strings, heredocs and template files into text, interpolations and directives.

use std::borrow::Cow;

use super::directives::{Piece, PieceKind};
use super::error::SyntaxError;
use super::tokens::{Kind, Token};
use super::{Parsed, Parser, literal_text};
use crate::suggest::did_you_mean;
use crate::syntax::Expr;
use crate::syntax::form::Form;

/// Each keyword of a directive, with the summary for what should not follow it.
const DIRECTIVES: [(&str, &str); 5] = [
    ("if", "Extra characters in if marker"),
    ("for", "Extra characters in for marker"),
    ("else", "Extra characters in else marker"),
    ("endif", "Extra characters in endif marker"),
    ("endfor", "Extra characters in endfor marker"),
];

impl<'a> Parser<'a> {
    /// What follows a quote or the first line of a heredoc. Without either, the whole text is the template.
    pub(super) fn template(&mut self, opener: Option<&Token<'_>>) -> Parsed<Expr> {
        let (start, opening) = opener.map_or((0, &b""[..]), |it| (it.range.start, it.text.as_bytes()));
        let mut pieces = self.pieces(matches!(opening, b"\""))?;
        let end = if opener.is_some() { Kind::TemplateEnd } else { Kind::End };
        let closer =
            self.expect_kind(end, "Unterminated template string", "No closing marker was found for the string.")?;
        if let [b'<', ..] = opening {
            self.end = closer.range.start + closer.text.trim_end().len();
        }
        if !matches!(pieces[..], [] | [Piece { kind: PieceKind::Text(_), .. }]) {
            self.pair_up(&pieces, &closer.range);
            literal_text::strip(self.text, &mut pieces);
        }
        if let [b'<', b'<', b'-', ..] = opening {
            literal_text::dedent(&mut pieces);
        }
        // After a mistake, the tree is thrown away.
        Ok(self.make(if self.found.is_empty() { self.assemble(pieces) } else { Form::Template(Vec::new()) }, start))
    }

    fn pieces(&mut self, is_quoted: bool) -> Parsed<Vec<Piece<'a>>> {
        let (mut pieces, around) = (Vec::new(), self.repetitions);
        while let Kind::Text | Kind::SequenceStart = self.peek() {
            let token = self.take();
            let kind = match (token.kind, token.text.as_bytes()) {
                (Kind::Text, _) => PieceKind::Text(self.unescape(&token, is_quoted)),
                (_, [b'$', ..]) => {
                    PieceKind::Interpolation(self.nested(true, |parser| parser.interpolation(is_quoted))?)
                }
                _ => match self.nested(true, Self::directive) {
                    Ok((kind, None)) => kind,
                    Ok((kind, Some(mistake))) => {
                        pieces.push(Piece { kind, range: token.range.start..mistake.range.end });
                        self.skip_sequence(mistake)?;
                        continue;
                    }
                    Err(mistake) => {
                        self.skip_sequence(mistake)?;
                        continue;
                    }
                },
            };
            let range = token.range.start..self.end;
            match kind {
                PieceKind::If(_) | PieceKind::For(..) => self.open_repetition(range.clone())?,
                PieceKind::EndIf | PieceKind::EndFor => {
                    self.repetitions = around.max(self.repetitions.saturating_sub(1))
                }
                _ => {}
            }
            pieces.push(Piece { kind, range });
        }
        self.repetitions = around;
        Ok(pieces)
    }

    pub(super) fn unescape(&mut self, text: &Token<'a>, is_quoted: bool) -> Cow<'a, str> {
        literal_text::unescape(text, is_quoted).unwrap_or_else(|mistake| {
            self.wrong_literal.get_or_insert(mistake);
            Cow::default()
        })
    }

    /// Notes a mistake in a directive, and goes on after it, since the directives around it may now be unpaired.
    fn skip_sequence(&mut self, mistake: SyntaxError) -> Parsed {
        if mistake.is_final() {
            return Err(mistake);
        }
        let mut open = 1;
        while open > 0 {
            match self.take().kind {
                Kind::End => return Err(mistake),
                Kind::SequenceStart => open += 1,
                Kind::SequenceEnd => open -= 1,
                _ => {}
            }
        }
        if !std::mem::replace(&mut self.has_skipped, true) {
            self.found.push(mistake);
        }
        Ok(())
    }

    fn interpolation(&mut self, is_quoted: bool) -> Parsed<Expr> {
        const EXTRA: &str = "Extra characters after interpolation expression";
        let inner = self.expression()?;
        let unclosed = match self.peek() {
            Kind::End => "file",
            Kind::TemplateStart if is_quoted && self.next.text == "\"" => "quoted template",
            _ if self.sees(":") => {
                let detail = "Template interpolation doesn't expect a colon at this location. Did you intend this to \
                              be a literal sequence to be processed as part of another language? If so, you can escape \
                              it by starting with \"$${\" instead of just \"${\".";
                return Err(self.blame_next(EXTRA, detail));
            }
            _ => {
                let detail = "Expected a closing brace to end the interpolation expression, but found extra \
                              characters.\n\nThis can happen when you include interpolation syntax for another \
                              language, such as shell scripting, but forget to escape the interpolation start token. \
                              If this is an embedded sequence for another language, escape it by starting with \"$${\" \
                              instead of just \"${\".";
                return self.expect_kind(Kind::SequenceEnd, EXTRA, detail).map(|_| inner);
            }
        };
        let detail = format!(
            "There is no closing brace for this interpolation sequence before the end of the {unclosed}. This might be \
             caused by incorrect nesting inside the given expression."
        );
        Err(self.blame_next("Unclosed template interpolation sequence", &detail))
    }

    /// A directive that has something after it still counts in the pairing, so it comes with that mistake.
    fn directive(&mut self) -> Parsed<(PieceKind<'a>, Option<SyntaxError>)> {
        if self.peek() != Kind::Name {
            let detail =
                "A template directive keyword (\"if\", \"for\", etc) is expected at the beginning of a %{ sequence.";
            return Err(self.blame_next("Invalid template directive", detail));
        }
        let word = self.take();
        let Some((keyword, extra)) = DIRECTIVES.into_iter().find(|(keyword, _)| *keyword == word.text) else {
            // Terraform suggests the first keyword that is near enough, not the nearest.
            let mut suggestions = DIRECTIVES.iter().map(|(keyword, _)| did_you_mean(word.text, [*keyword]));
            let suggestion = suggestions.find(|it| !it.is_empty()).unwrap_or_default();
            let detail = format!("{:?} is not a valid template control keyword.{suggestion}", word.text);
            return Err(SyntaxError::new("Invalid template control keyword", detail, word.range));
        };
        let kind = match keyword {
            "if" => PieceKind::If(self.expression()?),
            "for" => {
                let names = self.loop_names("Invalid 'for' directive", "directive")?;
                self.expect("in", "Invalid 'for' directive", "For directive requires 'in' keyword after names.")?;
                PieceKind::For(names, self.expression()?)
            }
            "else" => PieceKind::Else,
            "endif" => PieceKind::EndIf,
            _ => PieceKind::EndFor,
        };
        let detail = "Expected a closing brace to end the sequence, but found extra characters.";
        Ok((kind, self.expect_kind(Kind::SequenceEnd, extra, detail).err()))
    }
}
