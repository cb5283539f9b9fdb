//! Reads JSON as Go does, and words its mistakes as Go does. Unlike `serde_json`, it keeps each number's digits, allows
//! half a surrogate pair, and sees repeated keys.

use std::borrow::Cow;

use crate::GoQuoted;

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

/// Why a text is not JSON, and at which byte.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{reason} at byte {offset}")]
pub struct Malformed {
    /// What is wrong.
    pub reason: String,
    /// From the start of the text.
    pub offset: usize,
}

type Read<T> = Result<T, Malformed>;

impl<'a> Tree<'a> {
    /// Refuses nesting beyond `max_depth`.
    pub fn parse(text: &'a str, max_depth: usize) -> Read<Self> {
        Reader::new(text, max_depth).whole()
    }

    /// The tree, and the text of each of its values and keys, in the order in which they start.
    pub fn parse_with_sources(text: &'a str, max_depth: usize) -> Read<(Self, Vec<&'a str>)> {
        let mut reader = Reader { sources: Some(Vec::new()), ..Reader::new(text, max_depth) };
        Ok((reader.whole()?, reader.sources.unwrap_or_default()))
    }

    /// The value that a text starts with, and the next byte that is not white space.
    pub fn parse_first(text: &'a str, max_depth: usize, max_values: usize) -> Read<(Self, Option<u8>)> {
        let mut reader = Reader { max_values, ..Reader::new(text, max_depth) };
        Ok((reader.value(0)?, reader.peek()))
    }
}

struct Reader<'a> {
    text: &'a str,
    bytes: &'a [u8],
    at: usize,
    values: usize,
    max_values: usize,
    max_depth: usize,
    sources: Option<Vec<&'a str>>,
}

impl<'a> Reader<'a> {
    fn new(text: &'a str, max_depth: usize) -> Self {
        Self { text, bytes: text.as_bytes(), at: 0, values: 0, max_values: usize::MAX, max_depth, sources: None }
    }

    fn whole(&mut self) -> Read<Tree<'a>> {
        let tree = self.value(0)?;
        if self.peek().is_none() { Ok(tree) } else { Err(self.malformed("after top-level value")) }
    }

    fn current(&self) -> Option<u8> {
        if self.at < self.bytes.len() { Some(self.bytes[self.at]) } else { None }
    }

    /// The next byte that is not white space.
    fn peek(&mut self) -> Option<u8> {
        while let Some(b' ' | b'\t' | b'\r' | b'\n') = self.current() {
            self.at += 1;
        }
        self.current()
    }

    /// Consumes the very next byte, if it is this one.
    fn skip(&mut self, byte: u8) -> bool {
        let is_next = matches!(self.current(), Some(next) if next == byte);
        self.at += usize::from(is_next);
        is_next
    }

    fn eat(&mut self, byte: u8) -> bool {
        self.peek();
        self.skip(byte)
    }

    fn expect(&mut self, byte: u8, context: &str) -> Read<()> {
        if self.eat(byte) { Ok(()) } else { Err(self.unexpected(context, "EOF")) }
    }

    fn error(&self, reason: impl Into<String>) -> Malformed {
        Malformed { reason: reason.into(), offset: self.at }
    }

    /// An error inside a string, a number or a word.
    fn malformed(&self, context: &str) -> Malformed {
        self.unexpected(context, "unexpected EOF")
    }

    /// Go names the first byte of a character, as if it were one.
    fn unexpected(&self, context: &str, at_end: &str) -> Malformed {
        let Some(byte) = self.current() else { return self.error(at_end) };
        let quoted = GoQuoted(char::from(byte).encode_utf8(&mut [0; 4])).to_string();
        let shown = match byte {
            b'\'' => "\\'",
            b'"' => "\"",
            _ => &quoted[1..quoted.len() - 1],
        };
        self.error(format!("invalid character '{shown}' {context}").trim_end())
    }

    /// Notes the text that `read` consumes.
    fn noted<T>(&mut self, read: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        let Some(sources) = &mut self.sources else { return read(self) };
        let slot = sources.len();
        sources.push("");
        self.peek();
        let start = self.at;
        let result = read(self)?;
        self.sources.iter_mut().for_each(|sources| sources[slot] = &self.text[start..self.at]);
        Ok(result)
    }

    fn value(&mut self, depth: usize) -> Read<Tree<'a>> {
        self.values += 1;
        if self.values > self.max_values {
            return Err(
                self.error(format!("the result would have more elements than the limit of {}", self.max_values))
            );
        }
        self.noted(|reader| match reader.peek() {
            Some(b'[' | b'{') if depth >= reader.max_depth => {
                Err(reader.error(format!("the document is nested past the limit of {} levels", reader.max_depth)))
            }
            Some(b'[') => reader.array(depth + 1),
            Some(b'{') => reader.object(depth + 1),
            Some(b'"') => reader.string("").map(Tree::String),
            Some(b't') => reader.word("true", Tree::Bool(true)),
            Some(b'f') => reader.word("false", Tree::Bool(false)),
            Some(b'n') => reader.word("null", Tree::Null),
            Some(b'-' | b'0'..=b'9') => reader.number(),
            _ => Err(reader.unexpected("looking for beginning of value", "EOF")),
        })
    }

    fn word(&mut self, word: &str, tree: Tree<'a>) -> Read<Tree<'a>> {
        match word.bytes().find(|letter| !self.skip(*letter)) {
            None => Ok(tree),
            Some(letter) => Err(self.malformed(&format!("in literal {word} (expecting '{}')", char::from(letter)))),
        }
    }

    fn array(&mut self, depth: usize) -> Read<Tree<'a>> {
        let mut items = Vec::new();
        self.at += 1;
        while !self.eat(b']') {
            if !items.is_empty() {
                self.expect(b',', "after array element")?;
            }
            items.push(self.value(depth)?);
        }
        Ok(Tree::Array(items))
    }

    fn object(&mut self, depth: usize) -> Read<Tree<'a>> {
        let mut members = Vec::new();
        self.at += 1;
        while !self.eat(b'}') {
            if !members.is_empty() {
                self.expect(b',', "after object key:value pair")?;
            }
            let context = if members.is_empty() { "" } else { "looking for beginning of object key string" };
            let key = self.noted(|reader| reader.string(context))?;
            self.expect(b':', "after object key")?;
            members.push((key, self.value(depth)?));
        }
        Ok(Tree::Object(members))
    }

    fn number(&mut self) -> Read<Tree<'a>> {
        let start = self.at;
        self.skip(b'-');
        if !self.skip(b'0') {
            self.digits("in numeric literal")?;
        }
        if self.skip(b'.') {
            self.digits("after decimal point in numeric literal")?;
        }
        if self.skip(b'e') || self.skip(b'E') {
            _ = self.skip(b'+') || self.skip(b'-');
            self.digits("in exponent of numeric literal")?;
        }
        Ok(Tree::Number(&self.text[start..self.at]))
    }

    fn digits(&mut self, context: &str) -> Read<()> {
        let start = self.at;
        while let Some(b'0'..=b'9') = self.current() {
            self.at += 1;
        }
        if self.at > start { Ok(()) } else { Err(self.malformed(context)) }
    }

    fn string(&mut self, context: &str) -> Read<Cow<'a, str>> {
        self.expect(b'"', context)?;
        let mut text = Cow::Borrowed(self.plain_text());
        let mut units = Vec::new();
        while !self.skip(b'"') {
            while self.skip(b'\\') {
                units.push(self.escape()?);
            }
            if units.is_empty() {
                return Err(self.malformed("in string literal"));
            }
            let unescaped = char::decode_utf16(units.drain(..)).map(|it| it.unwrap_or(char::REPLACEMENT_CHARACTER));
            text.to_mut().extend(unescaped);
            text.to_mut().push_str(self.plain_text());
        }
        Ok(text)
    }

    fn plain_text(&mut self) -> &'a str {
        let start = self.at;
        while self.at < self.bytes.len() && !matches!(self.bytes[self.at], b'"' | b'\\' | ..b' ') {
            self.at += 1;
        }
        &self.text[start..self.at]
    }

    /// The UTF-16 unit that the escape after a backslash stands for.
    fn escape(&mut self) -> Read<u16> {
        if self.skip(b'u') {
            return (0..4).try_fold(0, |unit, _| {
                let digit = self.current().and_then(|byte| char::from(byte).to_digit(16));
                let digit = digit.ok_or_else(|| self.malformed("in \\u hexadecimal character escape"))?;
                self.at += 1;
                Ok(unit * 16 + digit as u16)
            });
        }
        let known = b"\"\\/bfnrt".iter().position(|letter| self.skip(*letter));
        Ok(b"\"\\/\x08\x0c\n\r\t"[known.ok_or_else(|| self.malformed("in string escape code"))?].into())
    }
}
