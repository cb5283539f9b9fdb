//! A value as YAML in block style, with every string quoted or literal.

use planproof_model::{Kind, Value};

use crate::functions::call::{Outcome, check_bytes};

/// A quoted string is folded at the first space past this column.
const WIDTH: usize = 80;
/// A longer key needs the explicit `?` form.
const MAX_SIMPLE_KEY: usize = 128;

pub(in crate::functions) fn encode(value: &Value) -> Outcome<String> {
    let mut writer = Writer { output: String::new(), column: 0 };
    writer.node(value, 0, Place::Own)?;
    writer.start_line(0);
    if matches!(value.kind(), Kind::Null | Kind::Bool(_) | Kind::Number(_)) {
        writer.output.push_str("...\n");
    }
    Ok(writer.output)
}

/// What is on the line before a node.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    /// Only indentation and `-`, `?` or `:`, so that a nested collection can start right there.
    Own,
    AfterKey,
}

struct Writer {
    output: String,
    column: usize,
}

impl Writer {
    /// Writes a node whose content belongs at `indent`.
    fn node(&mut self, value: &Value, indent: usize, place: Place) -> Outcome<()> {
        match value.kind() {
            Kind::List(items @ [_, ..]) | Kind::Set(items @ [_, ..]) | Kind::Tuple(items @ [_, ..]) => {
                // A sequence under a key is not indented.
                let indent = if place == Place::AfterKey { indent - 2 } else { indent };
                for (index, item) in items.iter().enumerate() {
                    self.start_entry(indent, index == 0 && place == Place::Own);
                    self.word("-");
                    self.node(item, indent + 2, Place::Own)?;
                }
            }
            Kind::Map(entries @ [_, ..]) | Kind::Object(entries @ [_, ..]) => {
                for (index, (key, item)) in entries.iter().enumerate() {
                    self.start_entry(indent, index == 0 && place == Place::Own);
                    let place = self.key(key, indent)?;
                    self.node(item, indent + 2, place)?;
                }
            }
            Kind::List(_) | Kind::Set(_) | Kind::Tuple(_) => self.word("[]"),
            Kind::Map(_) | Kind::Object(_) => self.word("{}"),
            Kind::String(text) => self.string(text, indent.max(2))?,
            Kind::Number(number) => self.word(&number.to_string()),
            Kind::Bool(flag) => self.word(&flag.to_string()),
            Kind::Null | Kind::Unknown => self.word("null"),
        }
        check_bytes(self.output.len())
    }

    fn key(&mut self, key: &str, indent: usize) -> Outcome<Place> {
        if key.len() <= MAX_SIMPLE_KEY && !key.contains(is_break) {
            self.quoted(key, None);
            self.push(':');
            return Ok(Place::AfterKey);
        }
        self.word("?");
        self.string(key, indent + 2)?;
        self.start_line(indent);
        self.word(":");
        Ok(Place::Own)
    }

    fn string(&mut self, text: &str, indent: usize) -> Outcome<()> {
        check_bytes(self.output.len() + text.len() + text.matches('\n').count() * indent)?;
        let ends_line_with_space = text.split(is_break).any(|line| line.ends_with(' '));
        if text.contains('\n') && text.chars().all(is_printable) && !ends_line_with_space {
            self.literal(text, indent);
        } else {
            self.quoted(text, Some(indent));
        }
        Ok(())
    }

    fn literal(&mut self, text: &str, indent: usize) {
        self.word(if text.starts_with(|c| c == ' ' || is_break(c)) { "|2" } else { "|" });
        let without_break = text.strip_suffix(is_break);
        if without_break.is_some_and(|rest| rest.is_empty() || rest.ends_with(is_break)) {
            self.push('+');
        } else if without_break.is_none() {
            self.push('-');
        }
        self.push('\n');
        for c in text.chars() {
            if self.column == 0 && !is_break(c) {
                self.start_line(indent);
            }
            self.push(c);
        }
    }

    /// `fold_to` is the indentation of further lines, where there may be any.
    fn quoted(&mut self, text: &str, fold_to: Option<usize>) {
        self.word("\"");
        let escapes_all = text.starts_with('\u{feff}');
        for (offset, c) in text.char_indices() {
            let (before, after) = (&text[..offset], &text[offset + c.len_utf8()..]);
            let may_fold = c == ' '
                && !escapes_all
                && self.column > WIDTH
                && !before.is_empty()
                && !before.ends_with(' ')
                && !after.is_empty();
            if let (true, Some(indent)) = (may_fold, fold_to) {
                self.start_line(indent);
                if after.starts_with(' ') {
                    self.push('\\');
                }
            } else if !escapes_all && is_printable(c) && !is_break(c) && c != '"' && c != '\\' {
                self.push(c);
            } else {
                escape(c).chars().for_each(|c| self.push(c));
            }
        }
        self.push('"');
    }

    fn start_entry(&mut self, indent: usize, continues_line: bool) {
        if !continues_line {
            self.start_line(indent);
        }
    }

    fn start_line(&mut self, indent: usize) {
        if self.column > 0 {
            self.push('\n');
        }
        (0..indent).for_each(|_| self.push(' '));
    }

    /// Writes text, apart from whatever precedes it.
    fn word(&mut self, text: &str) {
        if self.column > 0 && !self.output.ends_with(' ') {
            self.push(' ');
        }
        text.chars().for_each(|c| self.push(c));
    }

    fn push(&mut self, c: char) {
        self.output.push(c);
        self.column = if is_break(c) { 0 } else { self.column + 1 };
    }
}

fn is_break(c: char) -> bool {
    matches!(c, '\r' | '\n' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

fn is_printable(c: char) -> bool {
    matches!(c, '\n' | ' '..='~' | '\u{a0}'..='\u{fffd}') && c != '\u{feff}'
}

fn escape(c: char) -> String {
    let letter = match c {
        '"' | '\\' => c,
        '\0' => '0',
        '\x07' => 'a',
        '\x08' => 'b',
        '\t' => 't',
        '\n' => 'n',
        '\x0b' => 'v',
        '\x0c' => 'f',
        '\r' => 'r',
        '\x1b' => 'e',
        '\u{85}' => 'N',
        '\u{a0}' => '_',
        '\u{2028}' => 'L',
        '\u{2029}' => 'P',
        ..='\u{ff}' => return format!("\\x{:02X}", u32::from(c)),
        ..='\u{ffff}' => return format!("\\u{:04X}", u32::from(c)),
        _ => return format!("\\U{:08X}", u32::from(c)),
    };
    format!("\\{letter}")
}
