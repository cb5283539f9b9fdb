//! Mistakes in the interpolations and directives of a template.

use std::ops::Range;

use super::tokens::Kind;
use super::{Checked, Checker};
use crate::suggest::did_you_mean;
use crate::syntax::error::SyntaxError;

/// Naming a place takes a scan of the text.
const MAX_MISTAKES: usize = 20;

/// A keyword, and the range of its whole directive.
type Directive = (&'static str, Range<usize>);

/// Each keyword of a directive, with the summary for what should not follow it.
const DIRECTIVES: [(&str, &str); 5] = [
    ("if", "Extra characters in if marker"),
    ("for", "Extra characters in for marker"),
    ("else", "Extra characters in else marker"),
    ("endif", "Extra characters in endif marker"),
    ("endfor", "Extra characters in endfor marker"),
];

impl Checker<'_> {
    pub(super) fn template(&mut self, end: Kind, is_quoted: bool) -> Checked {
        let mut directives = Vec::new();
        while matches!(self.peek(), Kind::Text | Kind::SequenceStart) {
            let token = self.take();
            if token.kind == Kind::SequenceStart && token.text.starts_with('$') {
                self.nested(true, |checker| checker.interpolation(is_quoted))?;
            } else if token.kind == Kind::SequenceStart {
                let checked = self.nested(true, |checker| checker.directive(token.range.start, &mut directives));
                checked.or_else(|mistake| self.skip_sequence(mistake))?;
            }
        }
        let closer = self.next.range.clone();
        self.expect_kind(end, "Unterminated template string", "No closing marker was found for the string.")?;
        self.pair_up(directives, &closer);
        Ok(())
    }

    /// Notes a mistake in a directive, and goes on after it, since the directives around it may now be unpaired.
    fn skip_sequence(&mut self, mistake: SyntaxError) -> Checked {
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

    fn pair_up(&mut self, directives: Vec<Directive>, closer: &Range<usize>) {
        // An `if` that has had its `else` is here as "else".
        let mut open: Vec<Directive> = Vec::new();
        for (keyword, range) in directives {
            let summary = match keyword {
                _ if self.found.len() >= MAX_MISTAKES => return,
                "else" => "Unexpected else directive",
                "endif" => "Unexpected endif directive",
                "endfor" => "Unexpected endfor directive",
                _ => {
                    open.push((keyword, range));
                    continue;
                }
            };
            let detail = match (open.pop(), keyword) {
                (Some(("if" | "else", _)), "endif") | (Some(("for", _)), "endfor") => continue,
                (Some(("if", start)), "else") => {
                    open.push(("else", start));
                    continue;
                }
                (None, _) => "The control directives within this template are unbalanced.".to_owned(),
                (Some(("for", _)), "else") => "An else clause is not expected for a for directive.".to_owned(),
                (Some(("for", start)), _) => {
                    format!(
                        "Expecting an endfor directive corresponding to the for directive at {}.",
                        (self.place)(start)
                    )
                }
                (Some((_, start)), "else") => {
                    format!("Already in the else clause for the if started at {}.", (self.place)(start))
                }
                (Some((_, start)), _) => {
                    format!("Expecting an endif directive for the if started at {}.", (self.place)(start))
                }
            };
            self.found.push(SyntaxError::new(summary, detail, range));
        }
        for (keyword, start) in open.into_iter().rev().take(MAX_MISTAKES.saturating_sub(self.found.len())) {
            let (name, place) = (if keyword == "for" { "for" } else { "if" }, (self.place)(start));
            let detail = format!("The {name} directive at {place} is missing its corresponding end{name} directive.");
            self.found.push(SyntaxError::new("Unexpected end of template", detail, closer.clone()));
        }
    }

    fn interpolation(&mut self, is_quoted: bool) -> Checked {
        const EXTRA: &str = "Extra characters after interpolation expression";
        self.expression()?;
        let unclosed = match self.peek() {
            Kind::End => "file",
            Kind::TemplateStart if is_quoted && self.next.text == "\"" => "quoted template",
            _ if self.sees(":") => {
                let detail = "Template interpolation doesn't expect a colon at this location. Did you intend this to \
                              be a literal sequence to be processed as part of another language? If so, you can escape \
                              it by starting with \"$${\" instead of just \"${\".";
                return self.refuse(EXTRA, detail);
            }
            _ => {
                let detail = "Expected a closing brace to end the interpolation expression, but found extra \
                              characters.\n\nThis can happen when you include interpolation syntax for another \
                              language, such as shell scripting, but forget to escape the interpolation start token. \
                              If this is an embedded sequence for another language, escape it by starting with \"$${\" \
                              instead of just \"${\".";
                return self.expect_kind(Kind::SequenceEnd, EXTRA, detail);
            }
        };
        let detail = format!(
            "There is no closing brace for this interpolation sequence before the end of the {unclosed}. This might be \
             caused by incorrect nesting inside the given expression."
        );
        self.refuse("Unclosed template interpolation sequence", &detail)
    }

    fn directive(&mut self, start: usize, directives: &mut Vec<Directive>) -> Checked {
        if self.peek() != Kind::Name {
            let detail =
                "A template directive keyword (\"if\", \"for\", etc) is expected at the beginning of a %{ sequence.";
            return self.refuse("Invalid template directive", detail);
        }
        let word = self.take();
        let Some((keyword, extra)) = DIRECTIVES.into_iter().find(|(keyword, _)| *keyword == word.text) else {
            // Terraform suggests the first keyword that is near enough, not the nearest.
            let mut suggestions = DIRECTIVES.iter().map(|(keyword, _)| did_you_mean(word.text, [*keyword]));
            let suggestion = suggestions.find(|it| !it.is_empty()).unwrap_or_default();
            let detail = format!("{:?} is not a valid template control keyword.{suggestion}", word.text);
            return Err(SyntaxError::new("Invalid template control keyword", detail, word.range));
        };
        if keyword == "for" {
            self.loop_names("Invalid 'for' directive", "directive")?;
            self.expect("in", "Invalid 'for' directive", "For directive requires 'in' keyword after names.")?;
        }
        if matches!(keyword, "if" | "for") {
            self.expression()?;
        }
        self.peek();
        directives.push((keyword, start..self.next.range.end));
        self.expect_kind(
            Kind::SequenceEnd,
            extra,
            "Expected a closing brace to end the sequence, but found extra characters.",
        )
    }
}
