//! The parser's events, kept to what Terraform's older port of libyaml accepts.

use std::fmt::Display;

use libyaml_safer::{Event, EventData, MappingStyle, Mark, Parser, ScalarStyle, Scanner, SequenceStyle, TokenData};
use planproof_model::provider::FunctionError;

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
        Ok(Events { source: self, parser, position: Mark::default(), are_flow: Vec::new() })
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
            if matches!(token.data, TokenData::Tag { .. }) && rest.starts_with(" ,") {
                return Err(failure("unsupported tag: it must be followed by a space"));
            }
        }
        Ok(())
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
    position: Mark,
    /// For each open collection, whether it is in brackets.
    are_flow: Vec<bool>,
}

impl Events<'_> {
    pub fn next(&mut self) -> Outcome<EventData> {
        let Event { mut data, start_mark, end_mark, .. } = self.parser.parse().map_err(|error| {
            self.position = error.problem_mark().unwrap_or(self.position);
            self.error(error.problem())
        })?;
        self.position = start_mark;
        let (start, end) = (start_mark.index as usize, end_mark.index as usize);
        match &mut data {
            EventData::DocumentStart { version_directive: Some(version), .. } if version.minor != 1 => {
                return Err(self.error("found incompatible YAML document"));
            }
            EventData::SequenceStart { style, .. } => self.are_flow.push(*style == SequenceStyle::Flow),
            EventData::MappingStart { style, .. } => self.are_flow.push(*style == MappingStyle::Flow),
            EventData::SequenceEnd | EventData::MappingEnd => _ = self.are_flow.pop(),
            EventData::Scalar { style: ScalarStyle::Plain, value, .. }
                if self.are_flow.last() == Some(&true) && value.contains('?') =>
            {
                return Err(self.error("a '?' inside brackets must be quoted"));
            }
            EventData::Scalar { style: ScalarStyle::DoubleQuoted, .. }
                if self
                    .source
                    .text
                    .get(start..end)
                    .is_some_and(|raw| raw.split(r"\\").any(|part| part.contains(r"\/"))) =>
            {
                return Err(self.error("found unknown escape character"));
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
        failure(format_args!("on line {}, column {}: {problem}", self.position.line + 1, self.position.column + 1))
    }
}
