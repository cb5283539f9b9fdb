//! Regular expressions in Go's syntax, run on the `regex` crate.
//!
//! The two dialects differ quietly: Go's `\d`, `\w`, `\s` and `\b` are ASCII, it has `\Q…\E` and
//! octal escapes, and it reads a stray `{`, or `[`, `&&` and `--` in a class, as plain text.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt::Write;
use std::rc::Rc;

use regex::{Captures, Regex};

const MAX_REPEAT: u32 = 1000;
const CACHED_PATTERNS: usize = 64;

pub(super) struct Pattern {
    pub regex: Regex,
    /// The name of each capture group, empty for an unnamed one.
    pub groups: Vec<String>,
}

/// Why a pattern is refused, in Go's words.
pub(super) struct Mistake {
    pub reason: String,
    /// The part of the pattern at fault.
    pub part: String,
}

impl Pattern {
    /// Compiles a pattern, or finds it among the recent ones: validation rules run the same few
    /// in every walk.
    pub fn compile(source: &str) -> Result<Rc<Pattern>, Mistake> {
        thread_local! {
            static RECENT: RefCell<HashMap<String, Rc<Pattern>>> = RefCell::default();
        }
        RECENT.with_borrow_mut(|recent| {
            if let Some(pattern) = recent.get(source) {
                return Ok(pattern.clone());
            }
            let pattern = Rc::new(Translator::new(source).translate()?);
            if recent.len() == CACHED_PATTERNS {
                recent.clear();
            }
            recent.insert(source.to_owned(), pattern.clone());
            Ok(pattern)
        })
    }

    /// The pieces of a replacement, with `$1`, `$name`, `${name}` and `$$` filled in.
    pub fn expand<'a>(&'a self, mut template: &'a str, captures: &'a Captures) -> impl Iterator<Item = &'a str> {
        std::iter::from_fn(move || {
            let Some(after) = template.strip_prefix('$') else {
                let (text, rest) = template.split_at(template.find('$').unwrap_or(template.len()));
                template = rest;
                return (!text.is_empty()).then_some(text);
            };
            let (piece, rest) = match group_reference(after) {
                Some((name, rest)) => (self.group(name, captures).unwrap_or(""), rest),
                None => ("$", after.strip_prefix('$').unwrap_or(after)),
            };
            template = rest;
            Some(piece)
        })
    }

    fn group<'a>(&self, name: &str, captures: &Captures<'a>) -> Option<&'a str> {
        let found = match name.parse() {
            Ok(index) if name == "0" || !name.starts_with('0') => captures.get(index),
            _ => (1..).zip(&self.groups).filter(|(_, group)| *group == name).find_map(|(index, _)| captures.get(index)),
        };
        found.map(|found| found.as_str())
    }
}

/// Splits `name` or `{name}` from what follows it.
fn group_reference(text: &str) -> Option<(&str, &str)> {
    let braced = text.strip_prefix('{');
    let text = braced.unwrap_or(text);
    let end = text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len());
    let (name, rest) = text.split_at(end);
    let rest = if braced.is_some() { rest.strip_prefix('}')? } else { rest };
    (!name.is_empty()).then_some((name, rest))
}

enum Escape {
    Character(char),
    Class(String),
}

struct Translator<'a> {
    source: &'a str,
    rest: &'a str,
    /// What was left where the construct began that an error would quote.
    construct: &'a str,
    output: String,
    groups: Vec<String>,
}

impl<'a> Translator<'a> {
    fn new(source: &'a str) -> Self {
        Translator { source, rest: source, construct: source, output: String::new(), groups: Vec::new() }
    }

    fn translate(mut self) -> Result<Pattern, Mistake> {
        let (mut last_repeat, mut has_operand, mut open_groups) = (None, false, 0_usize);
        loop {
            self.construct = self.rest;
            let Some(c) = self.next() else { break };
            if self.repeat(c)? {
                if let Some(first) = last_repeat.replace(self.construct) {
                    self.construct = first;
                    return Err(self.error("invalid nested repetition operator"));
                } else if !has_operand {
                    return Err(self.error("missing argument to repetition operator"));
                }
                continue;
            }
            match c {
                '(' => self.group()?,
                '[' => self.class()?,
                '\\' => self.escape_outside_class()?,
                ')' if open_groups == 0 => return Err(self.error_in("unexpected )", self.source)),
                ')' | '|' | '.' | '^' | '$' => self.output.push(c),
                _ => self.literal(c),
            }
            // `(?i)` opens nothing.
            let sets_flags = c == '(' && self.output.ends_with(')');
            open_groups = open_groups + usize::from(c == '(' && !sets_flags) - usize::from(c == ')');
            (last_repeat, has_operand) = (None, if sets_flags { has_operand } else { !matches!(c, '(' | '|') });
        }
        if open_groups > 0 {
            return Err(self.error_in("missing closing )", self.source));
        }
        match Regex::new(&self.output) {
            Ok(regex) => Ok(Pattern { regex, groups: self.groups }),
            // The lines before the last draw the translated pattern, which the user never wrote.
            Err(error) => {
                let message = error.to_string();
                let reason = message.lines().last().unwrap_or_default();
                Err(self.error_in(reason.trim_start_matches("error: "), self.source))
            }
        }
    }

    /// An error about the current construct, as far as it has been read.
    fn error(&self, reason: &str) -> Mistake {
        self.error_in(reason, &self.construct[..self.construct.len() - self.rest.len()])
    }

    fn error_in(&self, reason: &str, part: &str) -> Mistake {
        Mistake { reason: reason.to_owned(), part: part.to_owned() }
    }

    fn next(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).inspect(|rest| self.rest = rest).is_some()
    }

    /// Consumes the text before `end`, and `end`.
    fn until(&mut self, end: &str) -> Option<&'a str> {
        let (text, rest) = self.rest.split_once(end)?;
        self.rest = rest;
        Some(text)
    }

    fn literal(&mut self, c: char) {
        if c.is_alphanumeric() {
            self.output.push(c);
        } else {
            let _ = write!(self.output, "\\x{{{:x}}}", u32::from(c));
        }
    }

    /// Copies the repetition operator that starts with `c`, if it starts one.
    fn repeat(&mut self, c: char) -> Result<bool, Mistake> {
        match c {
            '*' | '+' | '?' => self.output.push(c),
            '{' => {
                let Some((bounds, largest)) = repeat_bounds(self.rest) else {
                    return Ok(false);
                };
                self.until("}");
                let lowest = bounds.split(',').next().and_then(|count| count.parse().ok()).unwrap_or(0);
                let highest = bounds.rsplit(',').next().and_then(|count| count.parse().ok()).unwrap_or(largest);
                if largest > MAX_REPEAT || highest < lowest {
                    return Err(self.error("invalid repeat count"));
                }
                let _ = write!(self.output, "{{{bounds}}}");
            }
            _ => return Ok(false),
        }
        if self.eat("?") {
            self.output.push('?');
        }
        Ok(true)
    }

    fn group(&mut self) -> Result<(), Mistake> {
        self.output.push('(');
        if self.eat("?P<") || self.eat("?<") {
            let is_word =
                |name: &&str| !name.is_empty() && name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_');
            let name = self.until(">").filter(is_word);
            let name = name.ok_or_else(|| self.error("invalid named capture"))?;
            self.groups.push(name.to_owned());
        } else if self.eat("?") {
            let after_flags = self.rest.trim_start_matches(['i', 'm', 's', 'U', '-']);
            if !after_flags.starts_with([':', ')']) {
                self.rest = after_flags;
                self.next();
                return Err(self.error("invalid or unsupported Perl syntax"));
            }
            let (flags, rest) = self.rest.split_at(self.rest.len() - after_flags.len() + 1);
            self.output.push('?');
            self.output.push_str(flags);
            self.rest = rest;
        } else {
            self.groups.push(String::new());
        }
        Ok(())
    }

    fn class(&mut self) -> Result<(), Mistake> {
        let opening = if self.eat("^") { "[^" } else { "[" };
        self.output.push_str(opening);
        let whole = self.construct;
        loop {
            let start = self.rest;
            match self.class_member(whole)? {
                Escape::Class(class) => self.output.push_str(&class),
                Escape::Character(low) => {
                    self.literal(low);
                    if !self.rest.starts_with("-]") && self.eat("-") {
                        let Escape::Character(high) = self.class_member(whole)? else {
                            return Err(self.error("invalid escape sequence"));
                        };
                        if high < low {
                            self.construct = start;
                            return Err(self.error("invalid character class range"));
                        }
                        self.output.push('-');
                        self.literal(high);
                    }
                }
            }
            if self.eat("]") {
                self.output.push(']');
                return Ok(());
            }
        }
    }

    fn class_member(&mut self, class: &str) -> Result<Escape, Mistake> {
        const NAMED: &str = "alnum alpha ascii blank cntrl digit graph lower print punct space upper word xdigit";
        self.construct = self.rest;
        if let Some((name, rest)) = self.rest.strip_prefix("[:").and_then(|rest| rest.split_once(":]")) {
            self.rest = rest;
            if !NAMED.split(' ').any(|known| known == name.strip_prefix('^').unwrap_or(name)) {
                return Err(self.error("invalid character class range"));
            }
            return Ok(Escape::Class(format!("[:{name}:]")));
        }
        match self.next() {
            Some('\\') => self.escape(),
            Some(c) => Ok(Escape::Character(c)),
            None => Err(self.error_in("missing closing ]", class)),
        }
    }

    fn escape_outside_class(&mut self) -> Result<(), Mistake> {
        let anchors = [("A", r"\A"), ("z", r"\z"), ("b", r"(?-u:\b)"), ("B", r"(?-u:\B)")];
        if let Some((_, anchor)) = anchors.into_iter().find(|(letter, _)| self.eat(letter)) {
            self.output.push_str(anchor);
        } else if self.eat("Q") {
            let quoted = self.until(r"\E").unwrap_or_else(|| std::mem::take(&mut self.rest));
            quoted.chars().for_each(|c| self.literal(c));
        } else {
            match self.escape()? {
                Escape::Character(c) => self.literal(c),
                Escape::Class(class) => self.output.push_str(&class),
            }
        }
        Ok(())
    }

    fn escape(&mut self) -> Result<Escape, Mistake> {
        if self.rest.is_empty() {
            return Err(self.error_in("trailing backslash at end of expression", ""));
        }
        let names_class = self.rest.starts_with(['p', 'P']);
        let escape = self.next().and_then(|c| match c {
            'd' | 'D' | 's' | 'S' | 'w' | 'W' => {
                let members = match c.to_ascii_lowercase() {
                    'd' => "0-9",
                    's' => r"\t\n\f\r ",
                    _ => "0-9A-Za-z_",
                };
                let negation = if c.is_uppercase() { "^" } else { "" };
                Some(Escape::Class(format!("[{negation}{members}]")))
            }
            'p' | 'P' => self.unicode_class(c == 'P'),
            _ => self.escaped_character(c).map(Escape::Character),
        });
        escape.ok_or_else(|| {
            self.error(if names_class { "invalid character class range" } else { "invalid escape sequence" })
        })
    }

    fn unicode_class(&mut self, negated: bool) -> Option<Escape> {
        let name = if self.eat("{") { self.until("}")?.to_owned() } else { self.next()?.to_string() };
        let letter = if negated == name.starts_with('^') { 'p' } else { 'P' };
        let name = name.strip_prefix('^').unwrap_or(&name);
        let class = format!("\\{letter}{{{name}}}");
        Regex::new(&class).is_ok().then_some(Escape::Class(class))
    }

    fn escaped_character(&mut self, c: char) -> Option<char> {
        let code = match c {
            'a' => 7,
            't' => 9,
            'n' => 10,
            'v' => 11,
            'f' => 12,
            'r' => 13,
            'x' if self.eat("{") => u32::from_str_radix(self.until("}")?, 16).ok()?,
            'x' => self.next()?.to_digit(16)? * 16 + self.next()?.to_digit(16)?,
            '0'..='7' => {
                let more = self.rest.chars().take(2).take_while(|c| c.is_digit(8)).count();
                // A lone digit would be a backreference.
                if c != '0' && more == 0 {
                    return None;
                }
                (0..more).try_fold(c.to_digit(8)?, |code, _| Some(code * 8 + self.next()?.to_digit(8)?))?
            }
            _ if c.is_ascii() && !c.is_ascii_alphanumeric() => c.into(),
            _ => return None,
        };
        char::from_u32(code)
    }
}

/// The `n`, `n,` or `n,m` before the closing brace of a counted repetition, and its largest count.
fn repeat_bounds(text: &str) -> Option<(&str, u32)> {
    let count = |digits: &str| match digits.as_bytes() {
        [] | [b'0', _, ..] => None,
        _ if digits.contains(',') => None,
        _ => Some(digits.parse().unwrap_or(u32::MAX)),
    };
    let (bounds, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != ',')?);
    let largest = match bounds.split_once(',') {
        None => count(bounds)?,
        Some((low, "")) => count(low)?,
        Some((low, high)) => count(low)?.max(count(high)?),
    };
    rest.starts_with('}').then_some((bounds, largest))
}
