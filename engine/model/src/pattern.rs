//! Regular expressions in Go's syntax, run on the `regex` crate.
//!
//! The two dialects differ quietly: Go's `\d`, `\w`, `\s` and `\b` are ASCII, it has `\Q…\E` and
//! octal escapes, and it reads a stray `{`, or `[`, `&&` and `--` in a class, as plain text.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt::{self, Write};
use std::sync::{Arc, OnceLock};

use regex::{Captures, Regex, RegexBuilder};

const MAX_REPEAT: u32 = 1000;
const CACHED_PATTERNS: usize = 64;
/// Enough for a few classes such as `\pL` that are each repeated as often as Go allows.
const MAX_COMPILED_BYTES: usize = 256 << 20;
/// Follows each Unicode class in the pattern for ASCII text. No other translation holds it.
const ONLY_ASCII: &str = "&&[:ascii:]";

#[derive(Debug)]
pub struct Pattern {
    /// A Unicode class is compiled once for each repeat, which can take seconds. Most texts need just its ASCII part.
    for_ascii: Regex,
    /// Present if the pattern has such a class.
    for_any: Option<OnceLock<Result<Regex, Mistake>>>,
    source: String,
    /// The name of each capture group, empty for an unnamed one.
    pub groups: Vec<String>,
}

/// Why a pattern is refused, in Go's words.
#[derive(Clone, Debug)]
pub struct Mistake {
    pub reason: String,
    /// The part of the pattern at fault.
    pub part: String,
}

impl fmt::Display for Mistake {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "error parsing regexp: {}: `{}`", self.reason, self.part)
    }
}

impl Pattern {
    /// Compiles a pattern, or finds it among the recent ones: validation rules run the same few
    /// in every walk.
    pub fn compile(source: &str) -> Result<Arc<Pattern>, Mistake> {
        thread_local! {
            static RECENT: RefCell<HashMap<String, Arc<Pattern>>> = RefCell::default();
        }
        RECENT.with_borrow_mut(|recent| {
            if let Some(pattern) = recent.get(source) {
                return Ok(pattern.clone());
            }
            let pattern = Arc::new(Translator::new(source).translate()?);
            if recent.len() == CACHED_PATTERNS {
                recent.clear();
            }
            recent.insert(source.to_owned(), pattern.clone());
            Ok(pattern)
        })
    }

    /// The expression to search this text with.
    pub fn regex_for(&self, text: &str) -> Result<&Regex, Mistake> {
        let Some(for_any) = self.for_any.as_ref().filter(|_| !text.is_ascii()) else { return Ok(&self.for_ascii) };
        let build = || build(&self.for_ascii.as_str().replace(ONLY_ASCII, ""), &self.source);
        for_any.get_or_init(build).as_ref().map_err(Mistake::clone)
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.regex_for(text).is_ok_and(|regex| regex.is_match(text))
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

fn build(translated: &str, source: &str) -> Result<Regex, Mistake> {
    RegexBuilder::new(translated).size_limit(MAX_COMPILED_BYTES).build().map_err(|error| {
        // The lines before the last draw the translated pattern, which the user never wrote.
        let message = error.to_string();
        let reason = message.lines().last().unwrap_or_default().trim_start_matches("error: ");
        Mistake { reason: reason.to_owned(), part: source.to_owned() }
    })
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
    /// How often counted repeats multiply a part of the last operand.
    copies: u32,
    /// The most of that in each group that is open, after that in the whole pattern.
    most_copies: Vec<u32>,
}

impl<'a> Translator<'a> {
    fn new(source: &'a str) -> Self {
        let (output, groups) = Default::default();
        Translator { source, rest: source, construct: source, output, groups, copies: 1, most_copies: vec![1] }
    }

    fn translate(mut self) -> Result<Pattern, Mistake> {
        let (mut last_repeat, mut has_operand) = (None, false);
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
                ')' if self.most_copies.len() == 1 => return Err(self.error_in("unexpected )", self.source)),
                ')' | '|' | '.' | '^' | '$' => self.output.push(c),
                _ => self.literal(c),
            }
            // `(?i)` opens nothing.
            let sets_flags = c == '(' && self.output.ends_with(')');
            self.most_copies.extend((c == '(' && !sets_flags).then_some(1));
            let closed = self.most_copies.pop_if(|_| c == ')');
            self.note_copies(closed.unwrap_or(1));
            (last_repeat, has_operand) = (None, if sets_flags { has_operand } else { !matches!(c, '(' | '|') });
        }
        if self.most_copies.len() > 1 {
            return Err(self.error_in("missing closing )", self.source));
        }
        let for_any = self.output.contains(ONLY_ASCII).then(OnceLock::new);
        let for_ascii = build(&self.output, self.source)?;
        Ok(Pattern { for_ascii, for_any, source: self.source.to_owned(), groups: self.groups })
    }

    fn note_copies(&mut self, copies: u32) {
        self.copies = copies;
        self.most_copies.last_mut().into_iter().for_each(|most| *most = copies.max(*most));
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
                self.note_copies(self.copies.saturating_mul(largest));
                if largest.max(self.copies) > MAX_REPEAT || highest < lowest {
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
        let class = format!("[{class}{ONLY_ASCII}]");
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
