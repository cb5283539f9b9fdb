//! Diagnostics as text for a terminal, with the source that they point at.

mod secrets;
mod source;

use std::io::IsTerminal;

use annotate_snippets::{AnnotationKind, Group, Level, Snippet};
use planproof_model::Diagnostic;

pub use secrets::Secrets;
pub use source::Excerpt;

/// Shows diagnostics with their source lines, notes and help.
///
/// ```
/// use planproof::{Diagnostic, Renderer};
///
/// let diagnostic = Diagnostic::error("No such queue", "").with_help("create it first");
/// assert_eq!(Renderer::plain().render(&diagnostic), "error: No such queue\n = help: create it first");
/// ```
#[derive(Clone, Default)]
pub struct Renderer {
    pub(crate) colour: bool,
    pub(crate) secrets: Secrets,
}

impl Renderer {
    /// A renderer that uses no colour.
    pub fn plain() -> Self {
        Self::default()
    }

    /// A renderer that uses colour if the stream is a terminal and `NO_COLOR` is not set.
    pub fn for_stream(stream: &impl IsTerminal) -> Self {
        let allowed = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        Self { colour: allowed && stream.is_terminal(), ..Self::default() }
    }

    /// One diagnostic, without a final newline.
    pub fn render(&self, diagnostic: &Diagnostic) -> String {
        let safe = |text: &str| printable(&self.secrets.scrub(text));
        let level = if diagnostic.is_error() { Level::ERROR } else { Level::WARNING };
        let mut group = Group::with_title(level.primary_title(safe(&diagnostic.summary)));
        let label = diagnostic.violation.as_ref().filter(|_| diagnostic.span.is_some()).map(|it| safe(&it.to_string()));
        if let Some(span) = &diagnostic.span {
            let Excerpt { text, first_line, highlight } = Excerpt::of(span, &self.secrets);
            let annotation = AnnotationKind::Primary.span(highlight).label(label.clone());
            let snippet = Snippet::source(text).line_start(first_line).path(printable(span.file().name()));
            group = group.element(snippet.annotation(annotation));
        }
        if label.is_none() && !diagnostic.detail.is_empty() {
            group = group.element(Level::NOTE.no_name().message(safe(&diagnostic.detail)));
        }
        let said = |address: &&String| diagnostic.violation.is_some() || diagnostic.detail.contains(*address);
        let subject = diagnostic.address.as_ref().filter(|address| !said(address)).map(|address| {
            format!("with {address}{}", diagnostic.path.as_ref().map(ToString::to_string).unwrap_or_default())
        });
        let notes = subject.iter().chain(&diagnostic.notes).map(|note| Level::NOTE.message(safe(note)));
        let group = group.elements(notes).elements(diagnostic.help.iter().map(|help| Level::HELP.message(safe(help))));
        let renderer =
            if self.colour { annotate_snippets::Renderer::styled() } else { annotate_snippets::Renderer::plain() };
        let text = renderer.render(&[group]);
        // Without source, the gutter under the headline has nothing to hold.
        let is_gutter = |(at, line): &(usize, &str)| {
            *at == 1 && diagnostic.span.is_none() && !line.contains('=') && line.contains('|')
        };
        text.lines().enumerate().filter(|line| !is_gutter(line)).map(|(_, line)| line).collect::<Vec<_>>().join("\n")
    }
}

/// Text with its control characters spelled out, so that it cannot drive a terminal.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        let reorders = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if reorders || (c.is_control() && !matches!(c, '\n' | '\t')) {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}
