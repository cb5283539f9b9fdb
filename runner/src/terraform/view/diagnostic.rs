//! A diagnostic in Terraform's layout, which `ExpectError` patterns depend on down to the line breaks.

use std::cell::Cell;
use std::collections::HashMap;
use std::fmt::Write;
use std::rc::Rc;
use std::sync::Arc;

use planproof::model::{Placement, SourceFile, Span};
use planproof::render::{Excerpt, Secrets, printable};
use planproof::{Diagnostic, Diagnostics, Dialect, Origin};
use planproof_lang::syntax::parse_body;
use serde_json::{Value as Json, json};

/// One less than the width that Terraform assumes of anything but a terminal.
const WIDTH: usize = 77;
const MOST_SOURCE_LINES: usize = 200;

/// Warnings first, then what has no place, then by place.
pub fn sort(all: &mut Diagnostics) {
    let key =
        |span: &Span| (span.file().name().matches('/').count(), span.file().name().to_owned(), span.range().start);
    all.sort_by_cached_key(|it| (it.is_error(), place(it).map(key)));
}

/// Of the warnings that have a place and one summary, the first stands for all.
pub fn consolidated<'a>(warnings: impl Iterator<Item = &'a Diagnostic>) -> Vec<Diagnostic> {
    let (mut kept, mut positions) = (Vec::<(Diagnostic, usize)>::new(), HashMap::new());
    for warning in warnings {
        let is_grouped = place(warning).is_some() && !warning.summary.starts_with("Check block assertion");
        let position = if is_grouped { *positions.entry(&warning.summary).or_insert(kept.len()) } else { kept.len() };
        match kept.get_mut(position) {
            Some((_, more)) => *more += 1,
            None => kept.push((warning.clone(), 0)),
        }
    }
    let counted = |(mut warning, more): (Diagnostic, usize)| {
        let remark = match more {
            0 => return warning,
            1 => "(and one more similar warning elsewhere)".to_owned(),
            _ => format!("(and {more} more similar warnings elsewhere)"),
        };
        warning.detail = if warning.detail.is_empty() { remark } else { format!("{}\n\n{remark}", warning.detail) };
        warning
    };
    kept.into_iter().map(counted).collect()
}

/// An error of the engine's about what a provider answered.
fn is_contract_error(diagnostic: &Diagnostic) -> bool {
    let leads =
        ["Provider produced", "Provider returned", "Provider deferred", "Import returned", "Cannot import non-"];
    diagnostic.violation.is_some()
        || diagnostic.origin == Origin::Engine && leads.iter().any(|lead| diagnostic.summary.starts_with(lead))
}

/// Terraform gives a contract error no place. Ours is in the explanation.
fn place(diagnostic: &Diagnostic) -> Option<&Span> {
    match &diagnostic.terraforms_place {
        Placement::Same => diagnostic.span.as_ref().filter(|_| !is_contract_error(diagnostic)),
        Placement::Nowhere => None,
        Placement::At(span) => Some(span),
    }
}

fn subject(diagnostic: &Diagnostic) -> Option<&String> {
    let is_providers = diagnostic.origin != Origin::Engine && diagnostic.terraforms_place == Placement::Same;
    diagnostic.address.as_ref().filter(|_| is_providers && diagnostic.span.is_some())
}

/// The header of the top-level block that a place is in. As in Terraform, the start of a block is not in it. What a
/// provider says of a whole block, and what that lacks, Terraform places at its brace.
fn context(diagnostic: &Diagnostic, span: &Span) -> Option<String> {
    let is_about_body = diagnostic.origin != Origin::Engine
        || ["Missing", "Insufficient"].iter().any(|it| diagnostic.summary.starts_with(it));
    let (headers, start) = (headers(span.file()), span.range().start);
    let (block_start, header) = headers[..headers.partition_point(|(at, _)| *at <= start)].last()?;
    (is_about_body || *block_start < start).then(|| header.clone())
}

/// Where each top-level block starts, with its header.
type Headers = Rc<[(usize, String)]>;

/// Diagnostics come sorted by place, so keeping the last file's is enough to parse each once.
fn headers(file: &Arc<SourceFile>) -> Headers {
    thread_local!(static LAST: Cell<Option<(Arc<SourceFile>, Headers)>> = const { Cell::new(None) });
    let parse = || {
        let blocks = parse_body(file).map(|body| body.blocks).unwrap_or_default();
        let headers = blocks.iter().map(|block| {
            let labels: String = block.labels.iter().map(|label| format!(" {:?}", label.text.as_str())).collect();
            (block.span.range().start, format!("{}{labels}", block.type_name))
        });
        headers.collect()
    };
    let headers = LAST.take().filter(|(last, _)| last == file).map_or_else(parse, |(_, headers)| headers);
    LAST.set(Some((file.clone(), headers.clone())));
    headers
}

pub fn to_text(diagnostic: &Diagnostic, secrets: &Secrets) -> String {
    let heading = if diagnostic.is_error() { "Error" } else { "Warning" };
    let mut text = format!("\n{heading}: {}\n\n", secrets.scrub_sparingly(&diagnostic.summary));
    text.extend(subject(diagnostic).map(|address| format!("  with {address},\n")));
    if let Some(span) = place(diagnostic) {
        let inside = context(diagnostic, span).map(|block| format!(", in {block}")).unwrap_or_default();
        _ = writeln!(text, "  on {} line {}{inside}:", span.file().name(), span.position().0);
        let excerpt = Excerpt::sparing(span, secrets, MOST_SOURCE_LINES);
        text.extend((excerpt.first_line..).zip(excerpt.text.split('\n')).map(|(at, line)| format!("{at:4}: {line}\n")));
        text.push('\n');
    }
    if !diagnostic.detail.is_empty() {
        text.extend(secrets.scrub_sparingly(&diagnostic.detail).split('\n').map(|line| wrapped(line) + "\n"));
    }
    text.extend(
        diagnostic.help.iter().filter(|it| it.contains(Dialect::VARIABLE)).map(|it| format!("\nplanproof: {it}\n")),
    );
    printable(&text)
}

/// Breaks between words, as late as fits. An indented line is left as it is, and so is a word longer than a line.
fn wrapped(line: &str) -> String {
    if line.starts_with(' ') {
        return line.to_owned();
    }
    let is_gap = |c: char| c.is_whitespace() && c != '\u{a0}';
    let (mut text, mut column, mut rest) = (String::new(), 0, line);
    while !rest.is_empty() {
        let (gap, after) = rest.split_at(rest.find(|c| !is_gap(c)).unwrap_or(rest.len()));
        let (word, after) = after.split_at(after.find(is_gap).unwrap_or(after.len()));
        let (gap_width, word_width) = (gap.chars().count(), word.chars().count());
        if column + gap_width + word_width.min(WIDTH - 1) <= WIDTH {
            text += gap;
            column += gap_width;
        } else if !word.is_empty() {
            text.push('\n');
            column = 0;
        }
        text += word;
        (column, rest) = (column + word_width, after);
    }
    text
}

/// What planproof knows beyond Terraform about a provider's fault.
pub fn explanation(error: &Diagnostic, secrets: &Secrets) -> Option<String> {
    let lines = explanation_lines(error, secrets);
    let lines: String = lines.iter().map(|line| format!("  {line}\n")).collect();
    (!lines.is_empty()).then(|| printable(&format!("\nplanproof on {:?}:\n{lines}", error.summary)))
}

fn explanation_lines(error: &Diagnostic, secrets: &Secrets) -> Vec<String> {
    if !is_contract_error(error) || error.notes.is_empty() && error.help.is_empty() {
        return Vec::new();
    }
    let place = error.span.iter().map(|span| format!("at {} line {}", span.file().name(), span.position().0));
    let notes = error.notes.iter().map(|note| format!("note: {}", secrets.scrub_sparingly(note)));
    place.chain(notes).chain(error.help.iter().map(|help| format!("help: {help}"))).collect()
}

pub fn to_json(diagnostic: &Diagnostic, secrets: &Secrets) -> Json {
    let mut json = json!({
        "severity": if diagnostic.is_error() { "error" } else { "warning" },
        "summary": secrets.scrub_sparingly(&diagnostic.summary),
        "detail": secrets.scrub_sparingly(&diagnostic.detail),
    });
    if let Some(address) = subject(diagnostic) {
        json["address"] = address.as_str().into();
    }
    if let Some(span) = place(diagnostic) {
        let position = |(line, column), byte| json!({ "line": line, "column": column, "byte": byte });
        let (start, end) =
            (position(span.position(), span.range().start), position(span.end_position(), span.range().end));
        json["range"] = json!({ "filename": span.file().name(), "start": start, "end": end });
        let excerpt = Excerpt::sparing(span, secrets, MOST_SOURCE_LINES);
        json["snippet"] = json!({
            "context": context(diagnostic, span),
            "code": excerpt.text,
            "start_line": excerpt.first_line,
            "highlight_start_offset": excerpt.highlight.start,
            "highlight_end_offset": excerpt.highlight.end,
            "values": [],
        });
    }
    if let lines @ [_, ..] = &explanation_lines(diagnostic, secrets)[..] {
        json["explanation"] = lines.into();
    }
    json
}
