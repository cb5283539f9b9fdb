//! CSV as strict as Go's reader: a quote may only open or close a field, or be doubled inside one.

/// The records of a document, each with the line that it starts on. Empty lines are skipped.
pub(super) fn records(text: &str) -> Result<Vec<(usize, Vec<String>)>, String> {
    let text = text.strip_suffix('\r').unwrap_or(text).replace("\r\n", "\n");
    let mut reader = Reader { rest: &text, line: 1 };
    let mut records = Vec::new();
    while !reader.rest.is_empty() {
        let line = reader.line;
        if reader.eat('\n') {
            continue;
        }
        let mut fields = vec![reader.field()?];
        while reader.eat(',') {
            fields.push(reader.field()?);
        }
        records.push((line, fields));
    }
    Ok(records)
}

pub(super) fn error(line: usize, reason: &str) -> String {
    format!("CSV parse error on line {line}: {reason}")
}

struct Reader<'a> {
    rest: &'a str,
    line: usize,
}

impl Reader<'_> {
    fn eat(&mut self, c: char) -> bool {
        let Some(rest) = self.rest.strip_prefix(c) else {
            return false;
        };
        self.rest = rest;
        self.line += usize::from(c == '\n');
        true
    }

    fn field(&mut self) -> Result<String, String> {
        if self.eat('"') {
            let field = self.quoted_field();
            return field.ok_or_else(|| error(self.line, "extraneous or missing \" in quoted-field"));
        }
        let (field, rest) = self.rest.split_at(self.rest.find([',', '\n']).unwrap_or(self.rest.len()));
        if field.contains('"') {
            return Err(error(self.line, "bare \" in non-quoted-field"));
        }
        self.rest = rest;
        Ok(field.to_owned())
    }

    fn quoted_field(&mut self) -> Option<String> {
        let mut field = String::new();
        loop {
            let (text, rest) = self.rest.split_once('"')?;
            field.push_str(text);
            self.line += text.matches('\n').count();
            self.rest = rest;
            if !self.eat('"') {
                return (rest.is_empty() || rest.starts_with([',', '\n'])).then_some(field);
            }
            field.push('"');
        }
    }
}
