//! JSON as Go writes it, and as Terraform reads it.

use std::collections::BTreeMap;

use planproof_model::provider::FunctionError;
use planproof_model::{GoQuoted, Number, Type, Value};

use crate::functions::call::{Outcome, append, check_elements, failure, invalid};
use crate::limits::MAX_VALUE_DEPTH;

/// Go also escapes the characters that are unsafe inside HTML or JavaScript.
pub(in crate::functions) fn encode(value: &Value) -> Outcome<String> {
    let plain = value.to_json(value.ty()).map_err(failure)?;
    let (mut escaped, mut copied) = (String::new(), 0);
    for (offset, found) in plain.match_indices(['<', '>', '&', '\u{2028}', '\u{2029}']) {
        escaped.push_str(&plain[copied..offset]);
        found.chars().try_for_each(|c| append(&mut escaped, &format!("\\u{:04x}", u32::from(c))))?;
        copied = offset + found.len();
    }
    Ok(if copied == 0 { plain } else { escaped + &plain[copied..] })
}

/// Unlike `serde_json`, it keeps numbers exact, allows half a surrogate pair, and sees repeated keys.
pub(super) fn decode(text: &str) -> Outcome {
    let mut reader = Reader { rest: text, count: 0 };
    let value = reader.value(0)?;
    match reader.peek() {
        // Terraform asks only whether another element follows.
        None | Some(']' | '}') => Ok(value),
        Some(_) => Err(failure("extraneous data after JSON object")),
    }
}

/// The first character of an unknown document can already tell its type.
pub(super) fn decoded_type(arguments: &[Value]) -> Outcome<Type> {
    match arguments[0].refinement().and_then(|known| known.prefix.trim().chars().next()) {
        None | Some('{' | '[' | 'n') => Ok(Type::Dynamic),
        Some('"') => Ok(Type::String),
        Some('t' | 'f') => Ok(Type::Bool),
        Some('-' | '.' | '0'..='9') => Ok(Type::Number),
        Some(other) => Err(invalid(0, format_args!("a JSON document cannot begin with the character {other:?}"))),
    }
}

struct Reader<'a> {
    rest: &'a str,
    count: usize,
}

impl Reader<'_> {
    /// The next character that is not white space.
    fn peek(&mut self) -> Option<char> {
        self.rest = self.rest.trim_start_matches([' ', '\t', '\r', '\n']);
        self.rest.chars().next()
    }

    fn eat(&mut self, token: &str) -> bool {
        self.peek();
        self.rest.strip_prefix(token).inspect(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, token: &str, context: &str) -> Outcome<()> {
        if self.eat(token) { Ok(()) } else { Err(self.unexpected(context, "EOF")) }
    }

    /// An error inside a string, a number or a word.
    fn malformed(&self, context: &str) -> FunctionError {
        self.unexpected(context, "unexpected EOF")
    }

    /// Go names the first byte of a character, as if it were one.
    fn unexpected(&self, context: &str, at_end: &str) -> FunctionError {
        let Some(byte) = self.rest.bytes().next() else { return failure(at_end) };
        let quoted = GoQuoted(char::from(byte).encode_utf8(&mut [0; 4])).to_string();
        let shown = match byte {
            b'\'' => "\\'",
            b'"' => "\"",
            _ => &quoted[1..quoted.len() - 1],
        };
        failure(format!("invalid character '{shown}' {context}").trim_end())
    }

    fn word(&mut self, word: &str, value: Value) -> Outcome {
        for letter in word.chars() {
            let rest = self.rest.strip_prefix(letter);
            self.rest = rest.ok_or_else(|| self.malformed(&format!("in literal {word} (expecting '{letter}')")))?;
        }
        Ok(value)
    }

    fn value(&mut self, depth: usize) -> Outcome {
        self.count += 1;
        check_elements(self.count)?;
        match self.peek() {
            Some('[' | '{') if depth == MAX_VALUE_DEPTH => {
                Err(failure(format_args!("the document is nested past the limit of {MAX_VALUE_DEPTH} levels")))
            }
            _ if self.eat("\"") => self.string().map(Value::from),
            _ if self.eat("[") => self.array(depth + 1),
            _ if self.eat("{") => self.object(depth + 1),
            Some('t') => self.word("true", true.into()),
            Some('f') => self.word("false", false.into()),
            Some('n') => self.word("null", Value::default()),
            Some('-' | '0'..='9') => self.number(),
            _ => Err(self.unexpected("looking for beginning of value", "EOF")),
        }
    }

    fn array(&mut self, depth: usize) -> Outcome {
        let mut items = Vec::new();
        while !self.eat("]") {
            if !items.is_empty() {
                self.expect(",", "after array element")?;
            }
            items.push(self.value(depth)?);
        }
        Ok(Value::tuple(items))
    }

    fn object(&mut self, depth: usize) -> Outcome {
        let mut entries = BTreeMap::<String, Value>::new();
        while !self.eat("}") {
            if !entries.is_empty() {
                self.expect(",", "after object key:value pair")?;
            }
            self.expect("\"", if entries.is_empty() { "" } else { "looking for beginning of object key string" })?;
            let key = self.string()?;
            self.expect(":", "after object key")?;
            let value = self.value(depth)?;
            if entries.get(&key).is_some_and(|earlier| earlier.ty() != value.ty()) {
                return Err(failure(format_args!("duplicate {} property in JSON object", GoQuoted(&key))));
            } else if Value::from(&key).as_str() != Some(&key) {
                return Err(failure(format_args!("unsupported attribute {}", GoQuoted(&key))));
            }
            entries.insert(key, value);
        }
        Ok(Value::object(entries))
    }

    fn number(&mut self) -> Outcome {
        let start = self.rest;
        self.skip(&['-']);
        if !self.skip(&['0']) {
            self.digits("in numeric literal")?;
        }
        if self.skip(&['.']) {
            self.digits("after decimal point in numeric literal")?;
        }
        if self.skip(&['e', 'E']) {
            self.skip(&['+', '-']);
            self.digits("in exponent of numeric literal")?;
        }
        start[..start.len() - self.rest.len()].parse::<Number>().map(Value::from).map_err(failure)
    }

    /// Consumes the very next character, if it is one of these.
    fn skip(&mut self, any_of: &[char]) -> bool {
        self.rest.strip_prefix(any_of).inspect(|rest| self.rest = rest).is_some()
    }

    fn digits(&mut self, context: &str) -> Outcome<()> {
        let rest = self.rest.trim_start_matches(|c: char| c.is_ascii_digit());
        if rest.len() == self.rest.len() {
            return Err(self.malformed(context));
        }
        self.rest = rest;
        Ok(())
    }

    /// The string whose opening quote has been read.
    fn string(&mut self) -> Outcome<String> {
        let mut units = Vec::new();
        loop {
            let end = self.rest.find(|c| c == '"' || c == '\\' || c < ' ').unwrap_or(self.rest.len());
            units.extend(self.rest[..end].encode_utf16());
            self.rest = &self.rest[end..];
            if self.skip(&['"']) {
                return Ok(String::from_utf16_lossy(&units));
            } else if !self.skip(&['\\']) {
                return Err(self.malformed("in string literal"));
            }
            units.push(self.escape()?);
        }
    }

    /// The UTF-16 unit that the escape after a backslash stands for.
    fn escape(&mut self) -> Outcome<u16> {
        if self.skip(&['u']) {
            return (0..4).try_fold(0, |unit, _| {
                let digit = self.rest.chars().next().and_then(|c| c.to_digit(16));
                let digit = digit.ok_or_else(|| self.malformed("in \\u hexadecimal character escape"))?;
                self.rest = &self.rest[1..];
                Ok(unit * 16 + digit as u16)
            });
        }
        let known = self.rest.chars().next().and_then(|letter| "\"\\/bfnrt".find(letter));
        let known = known.ok_or_else(|| self.malformed("in string escape code"))?;
        self.rest = &self.rest[1..];
        Ok(b"\"\\/\x08\x0c\n\r\t"[known].into())
    }
}
