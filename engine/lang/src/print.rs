//! Values as HCL source text, laid out as `terraform fmt` would.
//!
//! Marks are ignored, so a sensitive value is written in the clear. An unknown value is written as
//! `null`. No string spans lines, so the text can be indented line by line. As in Terraform, an infinity, and an object
//! whose first key is `for`, give text that does not parse.

use planproof_model::{HclQuoted, Kind, Value};
use unicode_segmentation::UnicodeSegmentation;

use crate::syntax::is_identifier;

/// An expression that evaluates to the value, with tuples for lists and sets, and objects for maps.
///
/// ```
/// use planproof_model::Value;
///
/// let value = Value::object([("id", Value::from(7)), ("a key", "${text}".into())]);
/// assert_eq!(planproof_lang::print::expression(&value), "{\n  \"a key\" = \"$${text}\"\n  id      = 7\n}");
/// ```
pub fn expression(value: &Value) -> String {
    let mut printer = Printer::default();
    printer.value(value);
    printer.end_line();
    let mut text = printer.finish();
    text.pop();
    text
}

/// One `name = value` line for each attribute, as in a block or a `.tfvars` file.
pub fn attributes<'a>(attributes: impl IntoIterator<Item = (&'a str, &'a Value)>) -> String {
    let mut printer = Printer::default();
    for (name, value) in attributes {
        printer.assignment(name.to_owned(), value);
    }
    printer.finish()
}

#[derive(Default)]
struct Line {
    indent: usize,
    key: Option<String>,
    text: String,
    /// Brackets opened on this line, less those closed.
    opened: isize,
}

impl Line {
    /// The width of the key, if the whole assignment is on this line: only those are aligned.
    fn aligned_width(&self) -> Option<usize> {
        self.key.as_ref().filter(|_| self.opened == 0).map(|key| key.graphemes(true).count())
    }
}

#[derive(Default)]
struct Printer {
    lines: Vec<Line>,
    current: Line,
    /// For each level of indentation, the brackets that keep it open.
    levels: Vec<isize>,
}

impl Printer {
    fn value(&mut self, value: &Value) {
        match value.kind() {
            Kind::Null | Kind::Unknown => self.current.text += "null",
            Kind::Bool(flag) => self.current.text += &flag.to_string(),
            Kind::Number(number) => self.current.text += &number.to_string(),
            Kind::String(text) => self.current.text += &HclQuoted(text).to_string(),
            Kind::List(items) | Kind::Set(items) | Kind::Tuple(items) => {
                self.bracket('[', 1);
                for (index, item) in items.iter().enumerate() {
                    self.current.text += if index > 0 { ", " } else { "" };
                    self.value(item);
                }
                self.bracket(']', -1);
            }
            Kind::Map([]) | Kind::Object([]) => self.current.text += "{}",
            Kind::Map(entries) | Kind::Object(entries) => {
                self.bracket('{', 1);
                self.end_line();
                for (key, item) in entries {
                    let is_bare = is_identifier(key);
                    self.assignment(if is_bare { key.to_string() } else { HclQuoted(key).to_string() }, item);
                }
                self.bracket('}', -1);
            }
        }
    }

    fn assignment(&mut self, key: String, value: &Value) {
        self.current.key = Some(key);
        self.value(value);
        self.end_line();
    }

    fn bracket(&mut self, bracket: char, opened: isize) {
        self.current.text.push(bracket);
        self.current.opened += opened;
    }

    fn end_line(&mut self) {
        let mut line = std::mem::take(&mut self.current);
        let mut closed = -line.opened;
        while let Some(level) = self.levels.pop_if(|level| *level <= closed) {
            closed -= level;
        }
        if let Some(level) = self.levels.last_mut() {
            *level -= closed.max(0);
        }
        line.indent = self.levels.len();
        if line.opened > 0 {
            self.levels.push(line.opened);
        }
        self.lines.push(line);
    }

    fn finish(self) -> String {
        let mut text = String::new();
        for group in self.lines.chunk_by(|a, b| a.aligned_width().and(b.aligned_width()).is_some()) {
            let widest = group.iter().filter_map(Line::aligned_width).max().unwrap_or(0);
            for line in group {
                text += &"  ".repeat(line.indent);
                if let Some(key) = &line.key {
                    let padding = " ".repeat(widest - line.aligned_width().unwrap_or(0));
                    text.extend([key, &padding, " = "]);
                }
                text.extend([&line.text, "\n"]);
            }
        }
        text
    }
}
