//! The parser's events, kept to what Terraform's older port of libyaml accepts.

use std::fmt::Display;

use libyaml_safer::{Event, EventData, MappingStyle, Mark, Parser, ScalarStyle, Scanner, SequenceStyle, TokenData};
use planproof_model::provider::FunctionError;

use super::scalar::STANDARD_TAG;
use crate::functions::call::{Outcome, failure};

/// A document that ends with a line break, since the parser can panic without one.
pub(super) struct Source {
    text: String,
    has_added_break: bool,
}

impl Source {
    pub fn new(text: &str) -> Self {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let has_added_break = !text.ends_with('\n');
        Self { text: [text, if has_added_break { "\n" } else { "" }].concat(), has_added_break }
    }

    pub fn events(&self) -> Outcome<Events<'_>> {
        self.refuse_comma_after_tag()?;
        let mut parser = Parser::new();
        parser.set_input(self.text.as_bytes());
        Ok(Events { source: self, parser, position: Mark::default(), closers: Vec::new() })
    }

    /// The parser panics on `[!tag, …]`, so that is looked for in a copy with a space before the comma.
    fn refuse_comma_after_tag(&self) -> Outcome<()> {
        let spaced = |word: &str| {
            let may_start_tag = |at: &usize| !word[..*at].ends_with(char::is_alphanumeric);
            let start = word.match_indices('!').map(|(at, _)| at).find(may_start_tag).unwrap_or(word.len());
            // Commas inside `!<…>` belong to the tag.
            let verbatim = word[start..].strip_prefix("!<").and_then(|rest| rest.find('>')).unwrap_or(0);
            let (kept, rest) = word.split_at(word.floor_char_boundary(start + verbatim + 1));
            format!("{kept}{}", rest.replace(',', " ,"))
        };
        if !self.text.contains('!') {
            return Ok(());
        }
        let copy: String = self.text.split_inclusive(char::is_whitespace).map(spaced).collect();
        if copy == self.text {
            return Ok(());
        }
        let mut scanner = Scanner::new();
        scanner.set_input(copy.as_bytes());
        for token in scanner {
            // The scanner reads ahead, so an error may hide a tag that comes before it.
            let token = token.map_err(|error| failure(error.problem()))?;
            let rest = copy.get(token.end_mark.index as usize..).unwrap_or_default();
            if let TokenData::Tag { handle, suffix } = &token.data
                && rest.starts_with(" ,")
            {
                // Terraform takes the comma for a part of the tag.
                let handle = if handle == "!!" { STANDARD_TAG } else { handle };
                let problem = format_args!("unsupported tag \"{handle}{suffix},\"");
                return Err(placed(token.start_mark.line, token.start_mark.column, problem));
            }
        }
        Ok(())
    }

    /// The parser's error, at the place that Terraform gives it.
    fn refusal(&self, error: &libyaml_safer::Error) -> FunctionError {
        let (mut place, context) = (error.problem_mark().unwrap_or_default(), error.context_mark().unwrap_or_default());
        let is_from_scanner = error.kind() == libyaml_safer::ErrorKind::Scanner;
        if is_from_scanner && self.has_added_break && place.index as usize == self.text.len() {
            place.line = place.line.saturating_sub(1);
        }
        match place.line {
            0 => placed(context.line, context.column, error.problem()),
            line if is_from_scanner => placed(line + 1, 0, error.problem()),
            line => placed(line, place.column, error.problem()),
        }
    }

    /// Whether a block scalar that runs to the end has the added line break in its value.
    fn lent_break_to(&self, start: usize) -> bool {
        let mut lines = self.text.get(start..).unwrap_or_default().lines();
        let keeps_breaks = lines
            .next()
            .is_some_and(|header| header.split(' ').any(|word| word.starts_with(['|', '>']) && word.contains('+')));
        self.has_added_break && lines.next_back().is_some_and(|last| keeps_breaks || !last.trim().is_empty())
    }
}

pub(super) struct Events<'a> {
    source: &'a Source,
    parser: Parser<&'a [u8]>,
    pub position: Mark,
    /// For each open collection, the bracket that closes it, if one does.
    closers: Vec<Option<char>>,
}

impl Events<'_> {
    pub fn next(&mut self) -> Outcome<EventData> {
        let Event { mut data, start_mark, end_mark, .. } =
            self.parser.parse().map_err(|error| self.source.refusal(&error))?;
        self.position = start_mark;
        let (start, end) = (start_mark.index as usize, end_mark.index as usize);
        match &mut data {
            EventData::DocumentStart { version_directive: Some(version), .. } if version.minor != 1 => {
                return Err(self.error("found incompatible YAML document"));
            }
            EventData::SequenceStart { style, .. } => self.closers.push((*style == SequenceStyle::Flow).then_some(']')),
            EventData::MappingStart { style, .. } => self.closers.push((*style == MappingStyle::Flow).then_some('}')),
            EventData::SequenceEnd | EventData::MappingEnd => _ = self.closers.pop(),
            EventData::Scalar { style: ScalarStyle::Plain, value, .. }
                if let Some(Some(closer)) = self.closers.last()
                    && value.contains('?') =>
            {
                let column = start_mark.column + value.chars().take_while(|c| *c != '?').count() as u64;
                return Err(placed(start_mark.line, column, format_args!("did not find expected ',' or '{closer}'")));
            }
            EventData::Scalar { style: ScalarStyle::DoubleQuoted, .. }
                if self
                    .source
                    .text
                    .get(start..end)
                    .is_some_and(|raw| raw.split(r"\\").any(|part| part.contains(r"\/"))) =>
            {
                return Err(placed(
                    start_mark.line + u64::from(start_mark.line > 0),
                    0,
                    "found unknown escape character",
                ));
            }
            EventData::Scalar { style: ScalarStyle::Literal | ScalarStyle::Folded, value, .. }
                if end == self.source.text.len() && value.ends_with('\n') && self.source.lent_break_to(start) =>
            {
                value.pop();
            }
            _ => {}
        }
        Ok(data)
    }

    /// An error at the last event.
    pub fn error(&self, problem: impl Display) -> FunctionError {
        placed(self.position.line, self.position.column, problem)
    }
}

/// Terraform counts lines from zero here, and names no place in the first.
pub(super) fn placed(line: u64, column: u64, problem: impl Display) -> FunctionError {
    if line == 0 { failure(problem) } else { failure(format_args!("on line {line}, column {}: {problem}", column + 1)) }
}
