//! HCL's JSON syntax. Only a schema can tell its blocks from its arguments, so every property is read as an argument.

use std::fmt;
use std::sync::Arc;

use planproof_model::{Diagnostic, Diagnostics, Number, SourceFile, Span, Value};
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::json_body;
use crate::Expr;
use crate::limits::MAX_NESTING;
use crate::syntax::Body;

/// Parses a file in JSON syntax.
pub(crate) fn parse_json(source: &Arc<SourceFile>) -> Result<Body, Diagnostics> {
    if source.text().starts_with('\u{feff}') {
        let detail = "The file starts with a byte-order mark, which Terraform refuses in JSON. Save it without one.";
        return Err(Diagnostic::error(INVALID, detail).at(&Span::new(source, 0..0)).into());
    }
    if let Some(at) = too_deep(source.text()) {
        let detail = format!("JSON may nest at most {MAX_NESTING} levels deep.");
        return Err(Diagnostic::error("Nesting too deep", detail).at(&Span::new(source, at..at + 1)).into());
    }
    let parser = Parser { source };
    let root = parser.expr(parser.read(source.text())?)?;
    if root.as_object().is_none() && root.as_tuple().is_none() {
        let detail =
            "The root value in a JSON-based configuration must be either a JSON object or a JSON array of objects.";
        return Err(Diagnostic::error("Root value must be object", detail).at(root.span()).into());
    }
    let mut errors = Diagnostics::new();
    let body = json_body(&root, &mut errors);
    if errors.is_empty() { Ok(body) } else { Err(errors) }
}

/// The place of the first bracket past the limit. Parsing scans text once for each level around it, so this goes first.
fn too_deep(text: &str) -> Option<usize> {
    let (mut depth, mut in_string, mut escaped) = (0_usize, false, false);
    text.bytes().position(|byte| {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = true,
            b'"' => in_string = !in_string,
            b'[' | b'{' if !in_string => depth += 1,
            b']' | b'}' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth > MAX_NESTING
    })
}

const INVALID: &str = "Invalid JSON syntax";

struct Parser<'a> {
    source: &'a Arc<SourceFile>,
}

impl<'a> Parser<'a> {
    fn expr(&self, raw: &'a RawValue) -> Result<Expr, Diagnostic> {
        let text = raw.get();
        let span = self.span(text);
        let inner = |raw| self.expr(raw);
        Ok(match text.as_bytes().first() {
            Some(b'{') => {
                let Properties(properties) = self.read(text)?;
                let items = properties.into_iter().map(|(key, value)| Ok((inner(key)?, inner(value)?)));
                Expr::object(items.collect::<Result<_, Diagnostic>>()?, span)
            }
            Some(b'[') => {
                let items: Vec<&RawValue> = self.read(text)?;
                Expr::tuple(items.into_iter().map(inner).collect::<Result<_, _>>()?, span)
            }
            Some(b'"') => Expr::json_string(&self.read::<String>(text)?, span),
            Some(b'n') => Expr::literal(Value::default(), span),
            Some(b't' | b'f') => Expr::literal((text == "true").into(), span),
            _ => match text.parse::<Number>() {
                Ok(number) => Expr::literal(number.into(), span),
                Err(error) => return Err(Diagnostic::error("Invalid JSON number", error.to_string()).at(&span)),
            },
        })
    }

    fn read<T: Deserialize<'a>>(&self, text: &'a str) -> Result<T, Diagnostic> {
        serde_json::from_str(text).map_err(|error| {
            let before: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
            let at = self.span(text).range().start + before + error.column().saturating_sub(1);
            Diagnostic::error(INVALID, format!("This is not JSON: {error}.")).at(&Span::new(self.source, at..at + 1))
        })
    }

    /// Where a slice of the source lies in it.
    fn span(&self, slice: &str) -> Span {
        let start = slice.as_ptr().addr() - self.source.text().as_ptr().addr();
        Span::new(self.source, start..start + slice.len())
    }
}

/// An object's properties in their order, repeats included.
struct Properties<'a>(Vec<(&'a RawValue, &'a RawValue)>);

impl<'a> Deserialize<'a> for Properties<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Properties(Vec::new()))
    }
}

impl<'a> Visitor<'a> for Properties<'a> {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(property) = map.next_entry()? {
            self.0.push(property);
        }
        Ok(self)
    }
}
