//! Which parts of a module its tests leave out.

mod tally;

use std::collections::HashSet;
use std::fmt::{self, Write};

use planproof_lang::config::Module;
use planproof_model::Span;
use planproof_model::address::Mode;
use planproof_model::sorted::{self, SortedMap};

use crate::render::printable;
use tally::Fact;
pub(super) use tally::{Reached, Tally};

/// What a suite's runs have reached. It displays as a list of what they have not, with totals.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Coverage {
    /// By file, and then by line.
    pub goals: Vec<Goal>,
}

/// One thing that a test could do.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Goal {
    /// The file, relative to the root module.
    pub file: String,
    /// The line, from 1.
    pub line: usize,
    /// The address of the block, or a conditional's condition in outline.
    pub subject: String,
    /// What is to be done with it.
    pub kind: GoalKind,
    /// How many runs did it.
    pub runs: usize,
}

/// The kinds of [`Goal`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum GoalKind {
    /// A plan has an instance of the resource or data source.
    ResourcePlanned,
    /// An assertion refers to it, directly or through local values and outputs.
    ResourceAsserted,
    /// A conditional gives its first result.
    BranchTrue,
    /// A conditional gives its second result.
    BranchFalse,
    /// A validation, precondition, postcondition or check is false.
    ValidationFailed,
    /// An assertion refers to the output, directly or through local values and other outputs.
    OutputAsserted,
}

impl GoalKind {
    /// The heading that it is counted under, and how to say that no run did it.
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::ResourcePlanned => ("resources planned", "is in no plan"),
            Self::ResourceAsserted => ("resources asserted on", "is in no assertion"),
            Self::BranchTrue => ("branches taken", "is never true"),
            Self::BranchFalse => ("branches taken", "is never false"),
            Self::ValidationFailed => ("validations failed", "has a condition that never fails"),
            Self::OutputAsserted => ("outputs asserted on", "is in no assertion"),
        }
    }
}

impl Coverage {
    /// A folder that is called several times counts once.
    pub(super) fn of<'a>(modules: impl Iterator<Item = &'a Module>, tally: &Tally) -> Self {
        let (mut places, mut folders) = (Vec::new(), HashSet::new());
        for module in modules.filter(|module| folders.insert(&module.folder)) {
            let mut add = |span: &Span, subject: &str, kind, fact| {
                places.push((span.clone(), subject.to_owned(), kind, tally.runs(span, fact)));
            };
            for block in module.resources.values().filter(|it| matches!(it.address.mode, Mode::Managed | Mode::Data)) {
                add(&block.span, &block.address.to_string(), GoalKind::ResourcePlanned, Fact::Planned);
                add(&block.span, &block.address.to_string(), GoalKind::ResourceAsserted, Fact::Asserted);
            }
            for condition in module.branches() {
                add(&condition, &outline(&condition), GoalKind::BranchTrue, Fact::Was(true));
                add(&condition, &outline(&condition), GoalKind::BranchFalse, Fact::Was(false));
            }
            for (owner, it) in module.conditions() {
                add(it.condition.span(), &owner, GoalKind::ValidationFailed, Fact::Was(false));
            }
            for (name, output) in &module.outputs {
                add(&output.span, &format!("output.{name}"), GoalKind::OutputAsserted, Fact::Asserted);
            }
        }
        sorted::sort_by(&mut places, |a, b| {
            (a.0.file().name(), a.0.range().start).cmp(&(b.0.file().name(), b.0.range().start))
        });
        // Lines are counted on from the last place, since counting each from the top would take quadratic time.
        let (mut goals, mut offset) = (Vec::<Goal>::new(), 0);
        for (span, subject, kind, runs) in places {
            let (file, start) = (span.file().name(), span.range().start);
            let (line, from) = goals.last().filter(|last| last.file == file).map_or((1, 0), |last| (last.line, offset));
            let line = line + span.file().text()[from..start].matches('\n').count();
            offset = start;
            goals.push(Goal { file: file.to_owned(), line, subject, kind, runs });
        }
        Self { goals }
    }

    /// As an LCOV tracefile. A resource, validation or output is a line, and each way of a conditional is a branch, as
    /// are the assertions on a resource. `folder` goes before each file's path.
    pub fn to_lcov(&self, folder: &std::path::Path) -> String {
        let mut text = String::new();
        for goals in self.goals.chunk_by(|a, b| a.file == b.file) {
            let path = planproof_lang::files::clean(&folder.join(&goals[0].file));
            _ = writeln!(text, "SF:{}", path.to_string_lossy().replace(['\n', '\r'], "?"));
            let (mut lines, mut branches) = (SortedMap::new(), Vec::new());
            for goal in goals {
                if matches!(goal.kind, GoalKind::BranchTrue | GoalKind::BranchFalse | GoalKind::ResourceAsserted) {
                    _ = writeln!(text, "BRDA:{},0,{},{}", goal.line, branches.len(), goal.runs);
                    branches.push(goal.runs);
                } else {
                    let runs = lines.entry(goal.line).or_insert(goal.runs);
                    *runs = goal.runs.min(*runs);
                }
            }
            // Readers drop a branch whose line is not listed.
            for pair in goals.windows(2).filter(|pair| pair[0].kind == GoalKind::BranchTrue) {
                lines.entry(pair[0].line).or_insert(pair[0].runs.max(pair[1].runs));
            }
            _ = writeln!(text, "BRF:{}\nBRH:{}", branches.len(), branches.iter().filter(|runs| **runs > 0).count());
            text.extend(lines.iter().map(|(line, runs)| format!("DA:{line},{runs}\n")));
            _ = writeln!(
                text,
                "LF:{}\nLH:{}\nend_of_record",
                lines.len(),
                lines.values().filter(|it| **it > 0).count()
            );
        }
        text
    }
}

/// The start of a condition, up to any string in it, which could be a secret.
fn outline(condition: &Span) -> String {
    const MAX_CHARS: usize = 60;
    let start: String = condition.text().chars().take(MAX_CHARS).take_while(|c| !"\"\r\n".contains(*c)).collect();
    format!("`{start}{}`", if start.len() < condition.text().len() { "…" } else { "" })
}

impl fmt::Display for Coverage {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut totals = SortedMap::new();
        for Goal { file, line, subject, kind, runs } in &self.goals {
            let (heading, lack) = kind.words();
            if *runs == 0 {
                writeln!(out, "{}:{line}: {}", printable(file), printable(&format!("{subject} {lack}")))?;
            }
            let place = if *kind == GoalKind::BranchFalse { GoalKind::BranchTrue } else { *kind };
            let (met, all) = totals.entry((place, heading)).or_insert((0, 0));
            (*met, *all) = (*met + usize::from(*runs > 0), *all + 1);
        }
        let totals: Vec<_> =
            totals.iter().map(|((_, heading), (met, all))| format!("{met} of {all} {heading}")).collect();
        writeln!(out, "Coverage: {}.", if totals.is_empty() { "nothing to cover".into() } else { totals.join(", ") })
    }
}
