//! The parser's complaints, as the errors that Terraform gives for the same text.

use std::ops::Range;

use hcl_edit::parser::Error;
use planproof_model::Span;

use super::error::SyntaxError;
use super::mask::name_end;

type Wording = (&'static str, &'static str);

const DEFINITION: Wording = (
    "Argument or block definition required",
    "An argument or block definition is required here. To set an argument, use the equals sign \"=\" to introduce the \
     argument value.",
);

/// `masked` is what the parser saw of `text`. It has the same offsets, and no brackets in strings or comments.
pub(super) fn reword(error: &Error, text: &str, masked: &str, span: &dyn Fn(Range<usize>) -> Span) -> SyntaxError {
    let start = text.floor_char_boundary(error.location().offset());
    let range = start..text.ceil_char_boundary(start + 1);
    let (message, before) = (error.message(), masked[..masked.floor_char_boundary(start)].trim_end_matches(' '));
    if message.contains("nesting depth") {
        SyntaxError::too_deep(range)
    } else if message.contains("chained binary operators") {
        SyntaxError::new("Nesting too deep", "An expression may chain at most 128 operators.", range)
    } else if message.contains("redefined attribute") {
        let range = start..name_end(text, start);
        let name = &text[range.clone()];
        let first = first_definition(&masked[..masked.floor_char_boundary(start)], name);
        let place = first.map(|at| format!(" at {}", span(at..at + name.len()).extent())).unwrap_or_default();
        let detail = format!("The argument {name:?} was already set{place}. Each argument may be set only once.");
        SyntaxError::new("Attribute redefined", detail, range)
    } else if message.starts_with("invalid expression")
        || (message.starts_with("expected `)` or") && before.ends_with(','))
    {
        SyntaxError::missing_expression(range)
    } else if let Some((summary, detail)) =
        in_a_body(message, before, &text[start..]).or_else(|| in_an_expression(message, before))
    {
        SyntaxError::new(summary, detail, range)
    } else {
        SyntaxError::new("Invalid syntax", format!("The parser reports: {message}."), range)
    }
}

fn in_a_body(message: &str, before: &str, rest: &str) -> Option<Wording> {
    let says = |start: &str| message.starts_with(start);
    let starts_line = before.is_empty() || before.ends_with('\n');
    Some(if says("invalid block body") || says("invalid structure") || says("unexpected token") {
        if starts_line && rest.starts_with('"') {
            ("Invalid argument name", "Argument names must not be quoted.")
        } else if starts_line || before.ends_with('{') || !says("invalid block body") {
            DEFINITION
        } else {
            let detail =
                "A block on one line holds one argument, and ends on that line. Give each argument a line of its own.";
            ("Invalid single-argument block definition", detail)
        }
    } else if says("invalid attribute") {
        let detail = "A block on one line can hold an argument, but no block. Give the inner block a line of its own.";
        if rest.starts_with('}') { DEFINITION } else { ("Argument definition required", detail) }
    } else if says("expected `{`") {
        ("Invalid block definition", "A block's type and labels must be followed by \"{\" on the same line.")
    } else if !says("expected newline") {
        return None;
    } else if before.ends_with('}') {
        ("Missing newline after block definition", "A block definition must end with a newline.")
    } else if rest.starts_with(',') {
        ("Unexpected comma after argument", "Arguments are separated by newlines, not commas.")
    } else {
        ("Missing newline after argument", "An argument definition must end with a newline.")
    })
}

fn in_an_expression(message: &str, before: &str) -> Option<Wording> {
    let (outside, inside) = before.split_at(innermost_opener(before).unwrap_or(0));
    let is_loop = inside.starts_with(['[', '{']) && inside[1..].trim_start().starts_with("for ");
    let is_index = outside.ends_with(|last: char| last.is_alphanumeric() || matches!(last, '_' | ')' | ']'));
    Some(match message {
        _ if message.starts_with("invalid traversal") => {
            ("Invalid attribute name", "An attribute name is required after a dot.")
        }
        "expected `:`" if !is_loop || inside.contains('?') => (
            "Missing false expression in conditional",
            "The conditional operator (...?...:...) requires a false expression, delimited by a colon.",
        ),
        _ if is_loop => (
            "Invalid 'for' expression",
            "The forms are [for NAME in COLLECTION : VALUE] and {for NAME in COLLECTION : KEY => VALUE}.",
        ),
        "expected `(`" => {
            ("Missing open parenthesis", "A function's name must be followed by its arguments in parentheses.")
        }
        "expected `)`" => ("Unbalanced parentheses", "Expected a closing parenthesis to terminate the expression."),
        "expected `}`" => {
            ("Extra characters after interpolation expression", "Expected a closing brace to end the interpolation.")
        }
        _ if message.starts_with("expected `)`") => {
            ("Missing argument separator", "A comma is required between a function's arguments.")
        }
        _ if !message.starts_with("expected `]`") => return None,
        _ if is_index => {
            ("Missing close bracket on index", "The index operator must end with a closing bracket (\"]\").")
        }
        _ => (
            "Missing item separator",
            "Expected a comma to mark the beginning of the next item, or the closing bracket.",
        ),
    })
}

/// Where the last bracket is that a text leaves open.
fn innermost_opener(text: &str) -> Option<usize> {
    let mut closed = 0_usize;
    text.bytes().rposition(|byte| {
        match byte {
            b')' | b']' | b'}' => closed += 1,
            b'(' | b'[' | b'{' if closed == 0 => return true,
            b'(' | b'[' | b'{' => closed -= 1,
            _ => {}
        }
        false
    })
}

/// Where the body that is open at the end of `masked` has set an argument.
fn first_definition(masked: &str, name: &str) -> Option<usize> {
    let (mut depth, mut end) = (0, masked.len());
    masked.split_inclusive('\n').rev().find_map(|line| {
        depth += line.matches(['}', ']', ')']).count() as isize - line.matches(['{', '[', '(']).count() as isize;
        let start = end - line.trim_start().len();
        end -= line.len();
        (depth == 0 && line.trim_start().strip_prefix(name)?.trim_start().starts_with('=')).then_some(start)
    })
}
