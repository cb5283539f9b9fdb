//! How a suite came out.

use std::fmt;
use std::ops::Deref;
use std::path::PathBuf;
use std::time::Duration;

use planproof_model::{Diagnostics, Text, Value};

use super::Coverage;
use crate::render::{Secrets, printable};
use crate::{Outcome, Renderer, leftovers};

/// The verdict on a run, or the worst of several. It displays as in `terraform test -json`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Status {
    /// Not run, because something that it needs has an error.
    Skip,
    /// All is as expected.
    Pass,
    /// An assertion is false, an expected failure did not happen in an apply, or a provider check found a fault.
    Fail,
    /// It could not be carried out. The runs after it are skipped.
    Error,
}

/// The results of all files. It displays as text for a person.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// In the order of their names.
    pub files: Vec<FileReport>,
    /// What loading had to say.
    pub warnings: Messages,
    /// What the runs reached, if the suite was asked for it.
    pub coverage: Option<Coverage>,
}

/// The results of one test file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FileReport {
    /// Its path, relative to the root module.
    pub name: String,
    /// The worst of its runs, and of its variables, providers and clean-up.
    pub status: Status,
    /// In the order they are written. If a mistake keeps the whole file from running, only the runs that have one.
    pub runs: Vec<RunReport>,
    /// About its variables, providers and clean-up.
    pub messages: Messages,
    /// The addresses of objects that could not be destroyed.
    pub left_behind: Vec<String>,
    /// The state files that hold those objects. `terraform destroy` works in the folder of each.
    pub state_files: Vec<PathBuf>,
}

/// The result of one run block.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RunReport {
    /// The block's label.
    pub name: String,
    /// The verdict.
    pub status: Status,
    /// Errors and warnings, less the failures that it expects.
    pub messages: Messages,
    /// The text of its plan, in a verbose suite.
    pub plan: Option<String>,
    /// How long it took.
    pub duration: Duration,
}

/// What has just happened in a running suite.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Progress<'a> {
    /// The files have been loaded: the name of each with those of its runs, and the warnings.
    Found(&'a [(String, Vec<String>)], &'a Messages),
    /// The named file is about to run.
    Starting(&'a str),
    /// In the named file, the named run has begun.
    Running(&'a str, &'a str),
    /// A run of the named file has ended.
    Ran(&'a str, &'a RunReport),
    /// The named file's runs have ended.
    TearingDown(&'a str),
    /// In the named file, what the named run left is about to be destroyed.
    Destroying(&'a str, &'a str),
    /// A file's runs have ended, and its objects are destroyed.
    Finished(&'a FileReport),
}

/// The progress within one file, in a form that can wait its turn.
pub(super) enum Event {
    Starting,
    Running(Text),
    Ran(RunReport),
    TearingDown,
    Destroying(Text),
}

impl Event {
    pub fn of<'a>(&'a self, file: &'a str) -> Progress<'a> {
        match self {
            Self::Starting => Progress::Starting(file),
            Self::Running(run) => Progress::Running(file, run),
            Self::Ran(report) => Progress::Ran(file, report),
            Self::TearingDown => Progress::TearingDown(file),
            Self::Destroying(run) => Progress::Destroying(file, run),
        }
    }
}

/// Diagnostics that are safe to show: the secrets that a run met are gone from their text.
#[derive(Clone, Default)]
pub struct Messages {
    diagnostics: Diagnostics,
    secrets: Secrets,
}

impl Messages {
    /// A step's diagnostics.
    #[doc(hidden)] // for the fuzzer
    pub fn of(outcome: &Outcome) -> Self {
        let mut messages = Self::default();
        messages.add_from(outcome);
        messages
    }

    pub(super) fn add(&mut self, diagnostics: impl IntoIterator<Item = planproof_model::Diagnostic>) {
        self.diagnostics.extend(diagnostics);
    }

    /// Adds a step's diagnostics, and hides the secrets that it met.
    pub(super) fn add_from(&mut self, outcome: &Outcome) {
        self.add(outcome.diagnostics().iter().cloned());
        if self.diagnostics.is_empty() {
            return;
        }
        outcome.gather_secrets(&mut self.secrets);
        self.scrub();
    }

    /// Adds diagnostics, and hides the marked parts of some values.
    pub(super) fn add_hiding(&mut self, diagnostics: Diagnostics, marked: &[Value]) {
        self.add(diagnostics);
        marked.iter().for_each(|value| self.secrets.add(value));
        self.scrub();
    }

    /// What is to be hidden in their source lines.
    #[doc(hidden)] // for the command
    pub fn secrets(&self) -> &Secrets {
        &self.secrets
    }

    fn scrub(&mut self) {
        for diagnostic in self.diagnostics.iter_mut().map(|diagnostic| &mut **diagnostic) {
            let texts = [&mut diagnostic.summary, &mut diagnostic.detail].into_iter();
            texts
                .chain(&mut diagnostic.notes)
                .chain(&mut diagnostic.help)
                .for_each(|text| *text = self.secrets.scrub(text));
        }
    }

    /// Each diagnostic with its source lines, followed by an empty line.
    pub fn render(&self, renderer: &Renderer) -> String {
        let mut renderer = renderer.clone();
        renderer.secrets = self.secrets.clone();
        self.diagnostics.iter().map(|diagnostic| renderer.render(diagnostic) + "\n\n").collect()
    }
}

impl From<Diagnostics> for Messages {
    fn from(diagnostics: Diagnostics) -> Self {
        Self { diagnostics, secrets: Secrets::default() }
    }
}

impl Deref for Messages {
    type Target = Diagnostics;

    fn deref(&self) -> &Diagnostics {
        &self.diagnostics
    }
}

impl Report {
    /// The worst of the files.
    pub fn status(&self) -> Status {
        self.files.iter().map(|file| file.status).max().unwrap_or(Status::Pass)
    }

    /// How many runs have a status.
    pub fn count(&self, status: Status) -> usize {
        self.files.iter().flat_map(|file| &file.runs).filter(|run| run.status == status).count()
    }

    /// The last line of `terraform test`.
    pub fn summary(&self) -> String {
        let headline = if self.status() == Status::Pass { "Success!" } else { "Failure!" };
        let (passed, failed) = (self.count(Status::Pass), self.count(Status::Fail) + self.count(Status::Error));
        match self.count(Status::Skip) {
            0 => format!("{headline} {passed} passed, {failed} failed."),
            skipped => format!("{headline} {passed} passed, {failed} failed, {skipped} skipped."),
        }
    }
}

impl Progress<'_> {
    /// The lines that `planproof test` prints for it.
    pub fn render(&self, renderer: &Renderer) -> String {
        match self {
            Self::Found(_, warnings) => warnings.render(renderer),
            Self::Running(..) | Self::TearingDown(_) | Self::Destroying(..) => String::new(),
            Self::Starting(file) => format!("{}... in progress\n", printable(file)),
            Self::Ran(_, RunReport { name, status, messages, plan, .. }) => {
                let plan = plan.as_ref().map(|plan| format!("\n{}\n\n", plan.trim_end())).unwrap_or_default();
                format!("  run {name:?}... {}\n{plan}{}", status.render(renderer), messages.render(renderer))
            }
            Self::Finished(FileReport { name, status, messages, left_behind, state_files, .. }) => {
                let left = leftovers::describe(left_behind, state_files);
                format!("{}{left}{}... {}\n", messages.render(renderer), printable(name), status.render(renderer))
            }
        }
    }
}

impl Status {
    fn render(self, renderer: &Renderer) -> String {
        use annotate_snippets::renderer::{AnsiColor, Style};
        let style = match self {
            _ if !renderer.colour => Style::new(),
            Self::Skip => Style::new().dimmed(),
            Self::Pass => AnsiColor::Green.on_default(),
            Self::Fail | Self::Error => AnsiColor::Red.on_default(),
        };
        // Terraform's text, unlike its JSON, has one word for both.
        format!("{style}{}{style:#}", self.min(Self::Fail))
    }
}

impl fmt::Display for Status {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Skip => "skip",
            Self::Pass => "pass",
            Self::Fail => "fail",
            Self::Error => "error",
        })
    }
}

impl fmt::Display for Messages {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.render(&Renderer::plain()))
    }
}

impl fmt::Debug for Messages {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_list().entries(self.diagnostics.iter().map(|diagnostic| &diagnostic.summary)).finish()
    }
}

impl fmt::Display for FileReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let runs = self.runs.iter().map(|run| Progress::Ran(&self.name, run));
        let mut all = [Progress::Starting(&self.name)].into_iter().chain(runs).chain([Progress::Finished(self)]);
        all.try_for_each(|progress| out.write_str(&progress.render(&Renderer::plain())))
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.warnings.fmt(out)?;
        self.files.iter().try_for_each(|file| file.fmt(out))?;
        self.coverage.iter().try_for_each(|coverage| write!(out, "\n{coverage}"))?;
        write!(out, "\n{}", self.summary())
    }
}
