//! JSON read once, with each number's digits as they are written.

use std::borrow::Cow;

use serde::de::{Error as _, IgnoredAny};

/// serde_json's own limit.
pub const MAX_DEPTH: usize = 128;

/// A JSON value that borrows from its text.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Tree<'a> {
    Null,
    Bool(bool),
    Number(&'a str),
    String(Cow<'a, str>),
    Array(Vec<Tree<'a>>),
    /// In the order written, with any repeats.
    Object(Vec<(Cow<'a, str>, Tree<'a>)>),
}

impl<'a> Tree<'a> {
    /// serde_json gives a number's digits only as a raw value, and raw values are scanned again at each level. So it
    /// checks the text, and a second pass takes it apart.
    pub fn parse(text: &'a str, max_depth: usize) -> serde_json::Result<Self> {
        serde_json::from_str::<IgnoredAny>(text)?;
        Reader { rest: text, max_depth, sources: None }.value(0)
    }

    /// The tree, and the text of each of its values and keys, in the order in which they start.
    pub fn parse_with_sources(text: &'a str, max_depth: usize) -> serde_json::Result<(Self, Vec<&'a str>)> {
        serde_json::from_str::<IgnoredAny>(text)?;
        let mut reader = Reader { rest: text, max_depth, sources: Some(Vec::new()) };
        Ok((reader.value(0)?, reader.sources.unwrap_or_default()))
    }
}

/// Goes through text that is known to be JSON.
struct Reader<'a> {
    rest: &'a str,
    max_depth: usize,
    sources: Option<Vec<&'a str>>,
}

impl<'a> Reader<'a> {
    /// The first byte of the next value or closing bracket.
    fn peek(&mut self) -> u8 {
        let start = self.rest.bytes().position(|byte| byte > b' ' && byte != b',' && byte != b':');
        self.take(start.unwrap_or(0));
        self.rest.bytes().next().unwrap_or(b']')
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        taken
    }

    /// Notes the text that `read` consumes.
    fn noted<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let Some(slot) = self.sources.as_ref().map(Vec::len) else { return read(self) };
        self.peek();
        let start = self.rest;
        self.sources.iter_mut().for_each(|sources| sources.push(start));
        let result = read(self);
        self.sources.iter_mut().for_each(|sources| sources[slot] = &start[..start.len() - self.rest.len()]);
        result
    }

    fn value(&mut self, depth: usize) -> serde_json::Result<Tree<'a>> {
        self.noted(|reader| reader.unnoted_value(depth))
    }

    fn unnoted_value(&mut self, depth: usize) -> serde_json::Result<Tree<'a>> {
        Ok(match self.peek() {
            b'[' | b'{' if depth >= self.max_depth => {
                let limit = self.max_depth;
                return Err(serde_json::Error::custom(format!("the value is nested past the limit of {limit} levels")));
            }
            b'[' => Tree::Array(self.members(|reader| reader.value(depth + 1))?),
            b'{' => Tree::Object(self.members(|reader| Ok((reader.noted(Self::string)?, reader.value(depth + 1)?)))?),
            b'"' => Tree::String(self.string()?),
            _ => {
                let end = self.rest.bytes().position(|byte| matches!(byte, 0..=b' ' | b',' | b']' | b'}'));
                match self.take(end.unwrap_or(self.rest.len())) {
                    "null" => Tree::Null,
                    word @ ("true" | "false") => Tree::Bool(word == "true"),
                    digits => Tree::Number(digits),
                }
            }
        })
    }

    fn members<T>(&mut self, member: impl Fn(&mut Self) -> serde_json::Result<T>) -> serde_json::Result<Vec<T>> {
        let mut members = Vec::new();
        self.take(1);
        while !matches!(self.peek(), b']' | b'}') {
            members.push(member(self)?);
        }
        self.take(1);
        Ok(members)
    }

    fn string(&mut self) -> serde_json::Result<Cow<'a, str>> {
        let (bytes, mut end, mut has_escapes) = (self.rest.as_bytes(), 1, false);
        while bytes[end] != b'"' {
            has_escapes |= bytes[end] == b'\\';
            end += if bytes[end] == b'\\' { 2 } else { 1 };
        }
        let quoted = self.take(end + 1);
        Ok(if has_escapes { Cow::Owned(serde_json::from_str(quoted)?) } else { Cow::Borrowed(&quoted[1..end]) })
    }
}
