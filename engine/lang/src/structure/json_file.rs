//! HCL's JSON syntax. Only a schema can tell its blocks from its arguments, so every property is read as an argument.

use std::sync::Arc;

use planproof_model::{Diagnostic, Diagnostics, JsonTree, MalformedJson, Number, SourceFile, Span, Value};

use super::json_body;
use crate::Expr;
use crate::limits::{MAX_NESTING, MAX_TOKENS};
use crate::syntax::Body;

/// Parses a file in JSON syntax.
pub(crate) fn parse_json(source: &Arc<SourceFile>) -> Result<Body, Diagnostics> {
    if source.text().starts_with('\u{feff}') {
        let detail = "The file starts with a byte-order mark, which Terraform refuses in JSON. Save it without one.";
        return Err(Diagnostic::error(INVALID, detail).at(&Span::new(source, 0..0)).into());
    }
    check_size(source)?;
    let (tree, sources) =
        JsonTree::parse_with_sources(source.text(), MAX_NESTING).map_err(|error| invalid(source, &error))?;
    let root = Lowering { file: source, sources: sources.into_iter() }.expr(tree)?;
    if root.as_object().is_none() && root.as_tuple().is_none() {
        let detail =
            "The root value in a JSON-based configuration must be either a JSON object or a JSON array of objects.";
        return Err(Diagnostic::error("Root value must be object", detail).at(root.span()).into());
    }
    let mut errors = Diagnostics::new();
    let body = json_body(&root, &mut errors);
    if errors.is_empty() { Ok(body) } else { Err(errors) }
}

/// Refuses a text that is past a limit before anything is built of it.
fn check_size(file: &Arc<SourceFile>) -> Result<(), Diagnostic> {
    let (mut depth, mut separators, mut in_string, mut escaped) = (0_usize, 0, false, false);
    let past = file.text().bytes().position(|byte| {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = true,
            b'"' => in_string = !in_string,
            b'[' | b'{' if !in_string => (depth, separators) = (depth + 1, separators + 1),
            b']' | b'}' if !in_string => depth = depth.saturating_sub(1),
            b',' | b':' if !in_string => separators += 1,
            _ => {}
        }
        depth > MAX_NESTING || separators > MAX_TOKENS
    });
    let Some(at) = past else { return Ok(()) };
    let error = if depth > MAX_NESTING {
        Diagnostic::error("Nesting too deep", format!("JSON may nest at most {MAX_NESTING} levels deep."))
    } else {
        Diagnostic::error("File too large", format!("A JSON file may hold at most {MAX_TOKENS} keys and values."))
    };
    Err(error.at(&Span::new(file, at..at + 1)))
}

const INVALID: &str = "Invalid JSON syntax";

struct Lowering<'a> {
    file: &'a Arc<SourceFile>,
    /// The texts of the values and keys that are still to come.
    sources: std::vec::IntoIter<&'a str>,
}

impl Lowering<'_> {
    fn expr(&mut self, tree: JsonTree) -> Result<Expr, Diagnostic> {
        let text = self.sources.next().unwrap_or(self.file.text());
        let start = text.as_ptr().addr() - self.file.text().as_ptr().addr();
        let span = Span::new(self.file, start..start + text.len());
        Ok(match tree {
            JsonTree::Object(properties) => {
                let property = |(key, value)| Ok((self.expr(JsonTree::String(key))?, self.expr(value)?));
                Expr::object(properties.into_iter().map(property).collect::<Result<_, Diagnostic>>()?, span)
            }
            JsonTree::Array(items) => {
                Expr::tuple(items.into_iter().map(|item| self.expr(item)).collect::<Result<_, _>>()?, span)
            }
            JsonTree::String(text) => Expr::json_string(text, span),
            JsonTree::Null => Expr::literal(Value::default(), span),
            JsonTree::Bool(flag) => Expr::literal(flag.into(), span),
            JsonTree::Number(digits) => match digits.parse::<Number>() {
                Ok(number) => Expr::literal(number.into(), span),
                Err(error) => return Err(Diagnostic::error("Invalid JSON number", error.to_string()).at(&span)),
            },
        })
    }
}

fn invalid(file: &Arc<SourceFile>, MalformedJson { reason, offset }: &MalformedJson) -> Diagnostic {
    Diagnostic::error(INVALID, format!("This is not JSON: {reason}.")).at(&Span::new(file, *offset..offset + 1))
}
