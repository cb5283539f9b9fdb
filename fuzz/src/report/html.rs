//! A report as one page that needs no other file.

use std::fmt::Write;

use super::text::{place, printable};
use crate::{Coverage, Finding, Report};

const STYLE: &str = include_str!("style.css");

impl Report {
    /// The findings by rank with what each step changes, and a grid of what was done with each attribute.
    pub fn to_html(&self) -> String {
        let mut page = format!(
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width\">\n<title>planproof fuzz</title>\n\
             <style>\n{STYLE}</style>\n<h1>planproof fuzz</h1>\n<p>{}</p>\n",
            escaped(&self.conclusion())
        );
        for (title, findings) in [("Findings", &self.findings), ("Warnings", &self.warnings), ("Known", &self.known)] {
            if !findings.is_empty() {
                _ = writeln!(page, "<h2>{title}</h2>\n<ol>\n{}</ol>", findings.iter().map(finding).collect::<String>());
            }
        }
        if !self.leftovers.is_empty() {
            _ = writeln!(page, "<h2>Not destroyed</h2>\n<pre>{}</pre>", escaped(self.leftovers_text().trim()));
        }
        page += "<h2>What was tried</h2>\n<p>Each attribute's marks say whether it was <b>s</b>et, <b>c</b>hanged, \
            <b>u</b>nset and <b>i</b>mported. A dash is for what cannot be.</p>\n<table>\n";
        self.resources.iter().for_each(|coverage| page += &row(coverage));
        page + "</table>\n</html>\n"
    }
}

fn finding(finding: &Finding) -> String {
    let (place, summary) = (escaped(&place(finding)), escaped(&finding.summary));
    let mut item =
        format!("<li><details><summary><code>{place}</code> <i>{}</i> {summary}</summary>\n", finding.property);
    if let Some(places) = finding.other_places() {
        _ = writeln!(item, "<p>Also in {}.</p>", escaped(&places));
    }
    item += "<ol>\n";
    let mut before = "";
    for step in &finding.steps {
        let fault = step.fault.as_ref().map(|fault| format!(", while {fault}")).unwrap_or_default();
        _ = writeln!(item, "<li>{} <code>{}</code>{}", step.operation, escaped(&step.address), escaped(&fault));
        if step.hcl != before {
            let line = |(mark, line): (char, &str)| match mark {
                '+' => format!("<ins>+ {}</ins>", escaped(line)),
                '-' => format!("<del>- {}</del>", escaped(line)),
                _ => format!("  {}\n", escaped(line)),
            };
            _ = writeln!(item, "<pre>{}</pre>", diff(before, &step.hcl).into_iter().map(line).collect::<String>());
        }
        before = &step.hcl;
    }
    format!("{item}</ol>\n<pre>{}</pre></details>\n", escaped(&(finding.requests_text() + &finding.explanation)))
}

/// The lines of two configurations, each marked as added, removed or kept. Only the lining up of `=` does not count.
fn diff<'a>(old: &'a str, new: &'a str) -> Vec<(char, &'a str)> {
    let same = |one: &str, other: &str| one.split_whitespace().eq(other.split_whitespace());
    let (old, mut lines, mut at): (Vec<&str>, _, _) = (old.lines().collect(), Vec::new(), 0);
    for line in new.lines() {
        // Blocks and their attributes keep their order, so a line is looked for only in its own block.
        let is_header = |line: &str| !line.starts_with([' ', '}']) && !line.is_empty();
        let reach = if is_header(line) {
            old.len()
        } else {
            (at..old.len()).find(|&it| is_header(old[it])).unwrap_or(old.len())
        };
        match (at..reach).find(|&it| same(old[it], line)) {
            Some(found) => {
                lines.extend(old[at..found].iter().map(|gone| ('-', *gone)).chain([(' ', line)]));
                at = found + 1;
            }
            None => lines.push(('+', line)),
        }
    }
    lines.into_iter().chain(old[at..].iter().map(|gone| ('-', *gone))).collect()
}

fn row(coverage: &Coverage) -> String {
    let mut row = format!("<tr><th>{}<br><small>{} cases</small><td>", escaped(&coverage.resource), coverage.cases);
    row.extend(coverage.problem.iter().map(|problem| format!("<p>{}</p>", escaped(problem))));
    row.extend(coverage.code.iter().map(|_| format!("<pre>{}</pre>", escaped(&coverage.code_text()))));
    for usage in &coverage.attributes {
        let facts = [
            ("set", Some(usage.set)),
            ("changed", Some(usage.changed)),
            ("unset", usage.unset),
            ("imported", Some(usage.imported)),
        ];
        let mark = |(what, fact): (&str, Option<bool>)| match fact {
            Some(true) => format!("<b title=\"{what}\">{}</b>", &what[..1]),
            Some(false) => format!("<s title=\"never {what}\">{}</s>", &what[..1]),
            None => "<s>-</s>".to_owned(),
        };
        _ = write!(row, "<span>{} {}</span> ", facts.map(mark).concat(), escaped(&usage.attribute));
    }
    row + "\n"
}

fn escaped(text: &str) -> String {
    printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

#[test]
fn a_diff_has_only_the_lines_that_changed() {
    let old = "resource \"x\" \"a\" {\n  name = 1\n  size = 2\n}\n";
    let new = "resource \"x\" \"p\" {\n}\nresource \"x\" \"a\" {\n  name   = 1\n  weight = 3\n}\n";
    let marks: String = diff(old, new).into_iter().map(|(mark, _)| mark).collect();
    assert_eq!(marks, "++  +- ");
}
