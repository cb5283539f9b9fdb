//! A report as a summary for a CI job's page.

use std::fmt::Write;

use super::text::{place, printable};
use crate::{Coverage, Finding, Report};

impl Report {
    /// A summary in Markdown, such as a job may append to `$GITHUB_STEP_SUMMARY`.
    pub fn to_markdown(&self) -> String {
        let mut page = format!("## planproof fuzz\n\n{}\n", escaped(&self.conclusion()));
        for (title, findings) in [("Findings", &self.findings), ("Warnings", &self.warnings), ("Known", &self.known)] {
            table(&mut page, title, &["where", "property", "what", "also in"], findings.iter().map(finding_row));
        }
        let leftovers = self.leftovers.iter().map(|it| vec![it.objects.join(", "), it.reason.clone()]);
        table(&mut page, "Not destroyed", &["objects", "why"], leftovers);
        table(
            &mut page,
            "Tried",
            &["type", "cases", "attributes set", "changed", "in the way"],
            self.resources.iter().map(coverage_row),
        );
        page
    }
}

fn finding_row(finding: &Finding) -> Vec<String> {
    vec![
        place(finding),
        finding.property.to_string(),
        finding.summary.clone(),
        finding.other_places().unwrap_or_default(),
    ]
}

fn coverage_row(coverage: &Coverage) -> Vec<String> {
    let share = |test: fn(&&crate::Usage) -> bool| {
        format!("{} of {}", coverage.attributes.iter().filter(test).count(), coverage.attributes.len())
    };
    vec![
        coverage.resource.clone(),
        coverage.cases.to_string(),
        share(|it| it.set),
        share(|it| it.changed),
        coverage.problem.clone().unwrap_or_default(),
    ]
}

fn table(page: &mut String, title: &str, headings: &[&str], rows: impl Iterator<Item = Vec<String>>) {
    for (at, row) in rows.enumerate() {
        if at == 0 {
            _ = writeln!(page, "\n### {title}\n\n| {} |\n|{}", headings.join(" | "), "---|".repeat(headings.len()));
        }
        _ = writeln!(page, "| {} |", row.iter().map(|cell| escaped(cell)).collect::<Vec<_>>().join(" | "));
    }
}

/// Text on one line, with nothing in it that would be markup, a link or a mention.
fn escaped(text: &str) -> String {
    let words = printable(text).split_whitespace().collect::<Vec<_>>().join(" ");
    let characters: Vec<char> = words.chars().collect();
    let escape = |(at, &c): (usize, &char)| {
        let is_inside_word = at > 0
            && characters[at - 1].is_alphanumeric()
            && characters.get(at + 1).is_some_and(|it| it.is_alphanumeric());
        match c {
            '_' if is_inside_word => c.to_string(),
            '@' | ':' if characters.get(at + 1).is_some_and(|it| *it != ' ') => format!("{c}\u{200b}"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '~' | '&' | '#' | '$' | '!' => format!("\\{c}"),
            _ => c.to_string(),
        }
    };
    characters.iter().enumerate().map(escape).collect()
}
