//! JSON as Go writes it, and as Terraform reads it.

use std::collections::BTreeMap;

use planproof_model::provider::FunctionError;
use planproof_model::{Number, Type, Value};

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

    fn expect(&mut self, token: &str) -> Outcome<()> {
        if self.eat(token) { Ok(()) } else { Err(self.unexpected()) }
    }

    fn unexpected(&self) -> FunctionError {
        match self.rest.chars().next() {
            Some(c) => failure(format_args!("invalid character {c:?}, {} bytes before the end", self.rest.len())),
            None => failure("unexpected end of JSON input"),
        }
    }

    fn value(&mut self, depth: usize) -> Outcome {
        self.count += 1;
        check_elements(self.count)?;
        match self.peek() {
            Some('[' | '{') if depth == MAX_VALUE_DEPTH => {
                Err(failure(format_args!("the document is nested past the limit of {MAX_VALUE_DEPTH} levels")))
            }
            Some('"') => self.string().map(Value::from),
            _ if self.eat("[") => self.array(depth + 1),
            _ if self.eat("{") => self.object(depth + 1),
            _ if self.eat("true") => Ok(true.into()),
            _ if self.eat("false") => Ok(false.into()),
            _ if self.eat("null") => Ok(Value::default()),
            _ => self.number(),
        }
    }

    fn array(&mut self, depth: usize) -> Outcome {
        let mut items = Vec::new();
        while !self.eat("]") {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(self.value(depth)?);
        }
        Ok(Value::tuple(items))
    }

    fn object(&mut self, depth: usize) -> Outcome {
        let mut entries = BTreeMap::<String, Value>::new();
        while !self.eat("}") {
            if !entries.is_empty() {
                self.expect(",")?;
            }
            let key = self.string()?;
            self.expect(":")?;
            let value = self.value(depth)?;
            if entries.get(&key).is_some_and(|earlier| earlier.ty() != value.ty()) {
                return Err(failure(format_args!("duplicate {key:?} property in JSON object")));
            } else if Value::from(&key).as_str() != Some(&key) {
                return Err(failure(format_args!("the key {key:?} is not in Unicode's composed normal form")));
            }
            entries.insert(key, value);
        }
        Ok(Value::object(entries))
    }

    fn number(&mut self) -> Outcome {
        let rest = self.rest.trim_start_matches(|c: char| c.is_ascii_digit() || "+-.eE".contains(c));
        let text = &self.rest[..self.rest.len() - rest.len()];
        serde_json::from_str::<serde::de::IgnoredAny>(text).map_err(|_| self.unexpected())?;
        self.rest = rest;
        text.parse::<Number>().map(Value::from).map_err(failure)
    }

    fn string(&mut self) -> Outcome<String> {
        self.expect("\"")?;
        let mut units = Vec::new();
        loop {
            let end = self.rest.find(|c| c == '"' || c == '\\' || c < ' ').unwrap_or(self.rest.len());
            units.extend(self.rest[..end].encode_utf16());
            self.rest = &self.rest[end..];
            if let Some(rest) = self.rest.strip_prefix('"') {
                self.rest = rest;
                return Ok(String::from_utf16_lossy(&units));
            }
            let (unit, rest) = escape(self.rest).ok_or_else(|| self.unexpected())?;
            units.push(unit);
            self.rest = rest;
        }
    }
}

/// The UTF-16 unit that an escape stands for, and what follows it.
fn escape(text: &str) -> Option<(u16, &str)> {
    let (letter, rest) = text.strip_prefix('\\')?.split_at_checked(1)?;
    if letter == "u" {
        let (digits, rest) = rest.split_at_checked(4).filter(|_| !rest.starts_with('+'))?;
        return Some((u16::from_str_radix(digits, 16).ok()?, rest));
    }
    Some((b"\"\\/\x08\x0c\n\r\t"["\"\\/bfnrt".find(letter)?].into(), rest))
}
