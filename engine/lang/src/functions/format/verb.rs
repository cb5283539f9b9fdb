//! One `%` sequence of a format string.

/// The largest width or precision, which is also Go's.
const MAX_WIDTH: usize = 1_000_000;

const LETTERS: &str = "vtbdoxXeEfgGsq";

pub(super) struct Verb<'a> {
    pub source: &'a str,
    flags: &'a str,
    pub width: usize,
    pub precision: Option<usize>,
    /// The argument that `[n]` picks, counted from 1.
    pub argument: Option<usize>,
    pub letter: char,
}

impl<'a> Verb<'a> {
    /// Reads the verb whose `%` is at `offset`.
    pub fn parse(template: &'a str, offset: usize) -> Result<Verb<'a>, String> {
        let mut rest = &template[offset + 1..];
        let unexpected = |rest: &str| match rest.chars().next() {
            Some(c) => format!("unrecognized format character {c:?} at offset {}", template.len() - rest.len()),
            None => format!("invalid format string starting at offset {}", template.len()),
        };
        let flags = take(&mut rest, |c| "0#-+ ".contains(c));
        let width = take_count(&mut rest);
        let precision = rest.strip_prefix('.').map(|digits| {
            rest = digits;
            take_count(&mut rest)
        });
        if width.max(precision.unwrap_or(0)) > MAX_WIDTH {
            return Err(format!("the width or precision at offset {offset} is past the limit of {MAX_WIDTH}"));
        }
        let mut argument = None;
        if let Some(digits) = rest.strip_prefix('[') {
            rest = digits;
            if !rest.starts_with(|c| matches!(c, '1'..='9')) {
                return Err(unexpected(rest));
            }
            argument = Some(take_count(&mut rest));
            rest = rest.strip_prefix(']').ok_or_else(|| unexpected(rest))?;
        }
        let letter = rest.chars().next().filter(char::is_ascii_alphabetic).ok_or_else(|| unexpected(rest))?;
        let source = &template[offset..=template.len() - rest.len()];
        Ok(Verb { source, flags, width, precision, argument, letter })
    }

    pub fn is_supported(&self) -> bool {
        LETTERS.contains(self.letter)
    }

    pub fn has_flag(&self, flag: char) -> bool {
        self.flags.contains(flag)
    }
}

fn take<'a>(rest: &mut &'a str, wanted: fn(char) -> bool) -> &'a str {
    let taken;
    (taken, *rest) = rest.split_at(rest.find(|c| !wanted(c)).unwrap_or(rest.len()));
    taken
}

fn take_count(rest: &mut &str) -> usize {
    match take(rest, |c| c.is_ascii_digit()) {
        "" => 0,
        digits => digits.parse().unwrap_or(usize::MAX),
    }
}
