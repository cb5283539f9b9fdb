//! Reports for people.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display, Formatter, Write};

use crate::{Action, Coverage, Finding, Message, Report, Severity};

/// The most leftovers that are listed one by one.
const MOST_LEFTOVERS: usize = 20;

/// The most refusals that are listed for one resource.
const MOST_ERRORS: usize = 5;

impl Finding {
    /// The other attributes and types with its cause, with each type named once.
    pub(super) fn other_places(&self) -> Option<String> {
        let is_own = |it: &&crate::Sighting| (&it.resource, &it.attribute) == (&self.resource, &self.attribute);
        let mut by_type: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
        for sighting in self.also.iter().filter(|it| !is_own(it)) {
            by_type.entry(&sighting.resource).or_default().extend(sighting.attribute.as_deref());
        }
        let place = |(resource, attributes): (&str, BTreeSet<&str>)| match Vec::from_iter(attributes).join(", ") {
            none if none.is_empty() => resource.to_owned(),
            attributes => format!("{resource} ({attributes})"),
        };
        Some(by_type.into_iter().map(place).collect::<Vec<_>>().join(", ")).filter(|places| !places.is_empty())
    }

    pub(super) fn requests_text(&self) -> String {
        let body = |mark: &str, text: &str| if text.is_empty() { String::new() } else { format!("  {mark} {text}\n") };
        let request =
            |it: &crate::Request| format!("{}: {}\n{}{}", it.call, it.line, body(">", &it.sent), body("<", &it.answer));
        self.requests.iter().map(request).collect()
    }

    fn write_history(&self, out: &mut Formatter<'_>) -> fmt::Result {
        writeln!(out, "{}", headline(self))?;
        if let Some(places) = self.other_places() {
            writeln!(out, "  also in {}", printable(&places))?;
        }
        let mut shown = "";
        for (at, step) in self.steps.iter().enumerate() {
            let argument =
                step.argument.as_ref().filter(|_| step.operation != Action::List).map(|it| format!(" ({it})"));
            let fault = step.fault.as_ref().map(|fault| format!(", while {fault}"));
            let details = argument.unwrap_or_default() + &fault.unwrap_or_default();
            writeln!(out, "  {}. {} {}{}", at + 1, step.operation, step.address, printable(&details))?;
            if (step.operation.configures()
                || matches!(step.operation, Action::Drift | Action::ReadData | Action::Move))
                && step.hcl != shown
            {
                out.write_str(&indented(&step.hcl, 7))?;
                shown = &step.hcl;
            }
        }
        Ok(())
    }
}

impl Display for Finding {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        self.write_history(out)?;
        if !self.requests.is_empty() {
            write!(out, "\n{}", indented(&self.requests_text(), 2))?;
        }
        write!(out, "\n{}", indented(&self.explanation, 2))?;
        match &self.folder {
            Some(folder) => writeln!(out, "  Seed {}. Written out in {}", self.seed, folder.display()),
            None => writeln!(out, "  Seed {}.", self.seed),
        }
    }
}

impl Display for Coverage {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        if let Some(problem) = &self.problem {
            writeln!(out, "{}: {}", self.resource, printable(problem))?;
            return write_messages(&self.messages, out);
        }
        let share = 100 * self.accepted / self.cases.max(1);
        let Self { resource, applied, refused, .. } = self;
        writeln!(
            out,
            "{resource}: {}, {share}% accepted in the end; {applied} configurations applied, and {refused} refused on the way",
            count(self.cases, "case")
        )?;
        out.write_str(&indented(&self.code_text(), 2))?;
        let operations: Vec<String> =
            self.not_exercised.iter().map(|&it| format!("{it}{}", likely_reason(it))).collect();
        let links: Vec<String> =
            self.links.iter().map(|(attribute, output)| format!("{attribute} = {output}")).collect();
        let lists = [
            ("parents", &links),
            ("never set", &self.never_set),
            ("never changed", &self.never_changed),
            ("never unset", &self.never_unset),
            ("too costly with large values", &self.costly),
            ("not exercised", &operations),
        ];
        lists
            .iter()
            .filter(|(_, all)| !all.is_empty())
            .try_for_each(|(label, all)| writeln!(out, "  {label}: {}", all.join(", ")))?;
        write_messages(&self.messages, out)
    }
}

impl Coverage {
    pub(super) fn code_text(&self) -> String {
        let Some(crate::CodeReached { statements, reached, gaps }) = &self.code else { return String::new() };
        let share = 100 * reached / statements.max(&1);
        let gaps: String = gaps.iter().map(|gap| format!("not reached: {gap}\n")).collect();
        format!("its own code: {share}% reached, {reached} of {statements} statements\n{gaps}")
    }
}

fn write_messages(messages: &[Message], out: &mut Formatter<'_>) -> fmt::Result {
    let (mut errors, warnings): (Vec<_>, Vec<_>) = messages.iter().partition(|it| it.severity == Severity::Error);
    errors.sort_by_key(|error| std::cmp::Reverse(error.count));
    for Message { severity, attribute, summary, detail, count: times } in
        warnings.into_iter().chain(errors.iter().copied().take(MOST_ERRORS))
    {
        let verb = if *severity == Severity::Error { "answered with an error" } else { "warned" };
        let about = attribute.as_ref().map(|path| format!(" about {path}")).unwrap_or_default();
        let words = format!("{summary}{}{detail}", if detail.is_empty() { "" } else { ": " });
        let words = words.split_whitespace().collect::<Vec<_>>().join(" ");
        writeln!(out, "{}", printable(&format!("  the provider {verb}{about}, {}: {words}", count(*times, "time"))))?;
    }
    match errors.len().saturating_sub(MOST_ERRORS) {
        0 => Ok(()),
        more => writeln!(out, "  and with {}, which the JSON report lists", count(more, "other error")),
    }
}

impl Display for Report {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        self.findings.iter().try_for_each(|finding| writeln!(out, "{finding}"))?;
        self.warnings.iter().try_for_each(|warning| warning.write_history(out).and_then(|()| writeln!(out)))?;
        self.known.iter().try_for_each(|known| writeln!(out, "known {}", headline(known)))?;
        if !self.known.is_empty() {
            writeln!(out)?;
        }
        self.resources.iter().try_for_each(|resource| resource.fmt(out))?;
        out.write_str(&self.leftovers_text())?;
        writeln!(out, "\n{}", self.conclusion())
    }
}

impl Report {
    /// How much was found in how much, and why that may not be all.
    pub(super) fn conclusion(&self) -> String {
        let cases = count(self.resources.iter().map(|resource| resource.cases).sum(), "case");
        let (findings, warnings) = (count(self.findings.len(), "finding"), count(self.warnings.len(), "warning"));
        let (created, types) = (self.resources.iter().filter(|it| it.created > 0).count(), self.resources.len());
        let caveat = match &self.stopped {
            Some(reason) => format!(" The run was stopped, as {}", printable(reason)),
            None if self.interrupted => " The run was interrupted.".to_owned(),
            None if !self.is_complete() && self.findings.is_empty() => {
                " Nothing could be created, so nothing was tested.".to_owned()
            }
            None if created < types => format!(" Objects of {created} of the {} were created.", count(types, "type")),
            None => String::new(),
        };
        format!("{findings} and {warnings} in {cases} and {:.1} s, with seed {}.{caveat}", self.seconds, self.seed)
    }

    pub(crate) fn leftovers_text(&self) -> String {
        let mut text = String::from(if self.leftovers.is_empty() { "" } else { "\nThese could not be destroyed:\n" });
        for leftover in self.leftovers.iter().take(MOST_LEFTOVERS) {
            let saved = leftover.state_file.as_ref().map(|file| format!("; {}", planproof::leftovers::advice(file)));
            _ = writeln!(text, "  {}: {}{}", leftover.objects.join(", "), leftover.reason, saved.unwrap_or_default());
        }
        if self.leftovers.len() > MOST_LEFTOVERS {
            _ = writeln!(text, "  and {} more, which the JSON report lists", self.leftovers.len() - MOST_LEFTOVERS);
        }
        printable(&text)
    }
}

fn likely_reason(unexercised: Action) -> &'static str {
    match unexercised {
        Action::Import => " (no id was accepted: see import_id)",
        Action::ReadData => " (no arguments found the object)",
        Action::Drift => " (no change in place was read back)",
        Action::Vanish => " (it seems to live only in the state)",
        _ => "",
    }
}

pub(super) fn headline(finding: &Finding) -> String {
    let label = if finding.severity == Severity::Error { "finding" } else { "warning" };
    printable(&format!("{label}: {} [{}] {}", place(finding), finding.property, finding.summary)).replace('\n', " ")
}

pub(super) fn place(finding: &Finding) -> String {
    finding.attribute.as_ref().map_or(finding.resource.clone(), |path| format!("{}.{path}", finding.resource))
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

fn indented(text: &str, depth: usize) -> String {
    printable(text).trim_end().lines().map(|line| format!("{:depth$}{line}", "").trim_end().to_owned() + "\n").collect()
}

/// A provider's text, with nothing in it that a terminal would obey.
pub(super) fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "\u{fffd}")
}
