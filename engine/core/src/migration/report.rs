//! What a migration check found.

use std::fmt;
use std::path::PathBuf;

use planproof_model::Diagnostics;

use crate::render::Secrets;
use crate::{Renderer, leftovers};

/// What a [`Migration`](super::Migration) check found. It displays as diagnostics and a verdict, secrets hidden.
#[derive(Clone, Default)]
pub struct MigrationReport {
    pub(super) findings: Diagnostics,
    pub(super) tolerated: Diagnostics,
    pub(super) left_behind: Vec<String>,
    pub(super) state_files: Vec<PathBuf>,
    pub(super) incomplete: bool,
    pub(super) had_steps: bool,
    pub(super) secrets: Secrets,
}

impl MigrationReport {
    /// Whether there is no error.
    pub fn passed(&self) -> bool {
        !self.findings.has_errors()
    }

    /// Whether there was something to compare. There is not if a provider gives no schema, the
    /// old one cannot apply the steps, or the check is stopped.
    pub fn is_complete(&self) -> bool {
        !self.incomplete
    }

    /// Errors for what breaks users, and warnings for what may. The providers' own warnings are here too.
    pub fn findings(&self) -> &Diagnostics {
        &self.findings
    }

    /// Warnings for what the old provider got away with under the legacy type system, which are errors without it.
    pub fn tolerated(&self) -> &Diagnostics {
        &self.tolerated
    }

    /// The addresses of objects that could not be destroyed.
    pub fn left_behind(&self) -> &[String] {
        &self.left_behind
    }

    /// The state files that hold those objects. `terraform destroy` works in the folder of each.
    pub fn state_files(&self) -> &[PathBuf] {
        &self.state_files
    }

    /// As it displays, in a renderer's colours.
    pub fn render(&self, mut renderer: Renderer) -> String {
        renderer.secrets.absorb(&self.secrets);
        let mut text: String =
            self.tolerated.iter().chain(&self.findings).map(|it| renderer.render(it) + "\n\n").collect();
        text += &leftovers::describe(&self.left_behind, &self.state_files);
        let (errors, warnings) = (self.findings.errors().count(), self.findings.warnings().count());
        text += match (self.incomplete, self.passed()) {
            (true, _) => "The migration could not be checked",
            (_, true) if !self.had_steps => "The schemas are compatible, and no configuration was applied",
            (_, true) => "The migration is safe",
            (_, false) => "The migration is not safe",
        };
        text + &format!(" (errors: {errors}, warnings: {warnings}, tolerated before: {}).", self.tolerated.len())
    }
}

impl fmt::Display for MigrationReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.render(Renderer::plain()))
    }
}

impl fmt::Debug for MigrationReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "\n{self}")
    }
}
