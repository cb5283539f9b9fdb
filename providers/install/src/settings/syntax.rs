//! The syntax of the CLI configuration: JSON, or the first version of HCL, where a name may be quoted.
//!
//! The file holds tokens, so an error gives a line's number and never its text.

const MAX_DEPTH: usize = 32;

/// `a "b" { c = 1 }` is read as `a = { b = { c = 1 } }`. Numbers and booleans are kept as text.
pub enum Node {
    Text(String),
    List(Vec<Node>),
    Object(Vec<(String, Node)>),
}

impl Node {
    /// In order. JSON may write a block as a list of objects.
    pub fn entries(&self) -> Vec<(&str, &Node)> {
        match self {
            Self::Text(_) => Vec::new(),
            Self::List(items) => items.iter().flat_map(Self::entries).collect(),
            Self::Object(entries) => entries.iter().map(|(name, node)| (name.as_str(), node)).collect(),
        }
    }

    pub fn get(&self, name: &str) -> Option<&Node> {
        self.entries().into_iter().rfind(|entry| entry.0 == name).map(|entry| entry.1)
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

pub fn parse(text: &str) -> Result<Node, String> {
    let mut parser = Parser { rest: text.trim_start_matches('\u{feff}') };
    parser.file().map_err(|expected| {
        let line = text[..text.len() - parser.rest.len()].matches('\n').count() + 1;
        format!("expected {expected} on line {line}")
    })
}

type Parsed<T> = Result<T, &'static str>;

struct Parser<'a> {
    rest: &'a str,
}

impl Parser<'_> {
    fn file(&mut self) -> Parsed<Node> {
        let node = if self.peek() == Some('{') { self.value(0)? } else { self.entries(0)? };
        if self.peek().is_some() { Err("the end of the file") } else { Ok(node) }
    }

    /// The next character that is no space and no comment.
    fn peek(&mut self) -> Option<char> {
        loop {
            self.rest = self.rest.trim_start();
            if self.rest.starts_with('#') || self.rest.starts_with("//") {
                self.rest = self.rest.split_once('\n').map_or("", |it| it.1);
            } else if let Some((_, after)) = self.rest.strip_prefix("/*").and_then(|it| it.split_once("*/")) {
                self.rest = after;
            } else {
                return self.rest.chars().next();
            }
        }
    }

    fn take(&mut self, mark: char) -> bool {
        let is_next = self.peek() == Some(mark);
        self.rest = &self.rest[usize::from(is_next)..];
        is_next
    }

    fn entries(&mut self, depth: usize) -> Parsed<Node> {
        let mut entries = Vec::new();
        while self.peek().is_some_and(|next| next != '}') {
            entries.push(self.entry(depth)?);
            self.take(',');
        }
        Ok(Node::Object(entries))
    }

    fn entry(&mut self, depth: usize) -> Parsed<(String, Node)> {
        let name = self.word()?;
        if self.take('=') || self.take(':') || self.peek() == Some('{') || depth > MAX_DEPTH {
            return Ok((name, self.value(depth + 1)?));
        }
        Ok((name, Node::Object(vec![self.entry(depth + 1)?])))
    }

    fn value(&mut self, depth: usize) -> Parsed<Node> {
        if depth > MAX_DEPTH {
            Err("less nesting")
        } else if self.take('{') {
            let object = self.entries(depth)?;
            self.take('}').then_some(object).ok_or("a closing brace")
        } else if self.take('[') {
            let mut items = Vec::new();
            while !self.take(']') {
                items.push(self.value(depth + 1)?);
                if !self.take(',') && self.peek() != Some(']') {
                    return Err("a comma or a closing bracket");
                }
            }
            Ok(Node::List(items))
        } else {
            self.word().map(Node::Text)
        }
    }

    fn word(&mut self) -> Parsed<String> {
        if self.peek() == Some('"') {
            let mut is_escaped = false;
            let closes = |c| {
                !std::mem::replace(&mut is_escaped, false) && {
                    is_escaped = c == '\\';
                    c == '"'
                }
            };
            let (quoted, rest) = self.rest.split_at(self.rest[1..].find(closes).ok_or("a closing quote")? + 2);
            let text = serde_json::from_str(quoted).map_err(|_| "a string on one line, with valid escapes")?;
            self.rest = rest;
            return Ok(text);
        }
        let end = self.rest.find(|c: char| !c.is_alphanumeric() && !"_-.".contains(c)).unwrap_or(self.rest.len());
        let (word, rest) = self.rest.split_at(end);
        self.rest = rest;
        if word.is_empty() { Err("a name or a quoted string") } else { Ok(word.to_owned()) }
    }
}
