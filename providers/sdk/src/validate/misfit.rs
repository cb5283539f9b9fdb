//! Numbers in a block that their fields cannot hold, which the Framework finds before it validates anything.

use planproof_model::{Diagnostic, Diagnostics};

use super::Validation;

#[derive(Default)]
pub(super) struct Misfits {
    /// What is wrong with the first one in the attribute, or the set's element, that is being checked.
    pub pending: Option<String>,
    is_in_set: bool,
    in_sets: Diagnostics,
}

impl Validation<'_> {
    /// The Framework reads each of a block's own attributes whole, and says no more about one that it cannot.
    pub(super) fn blame_attribute(&mut self, earlier_diagnostics: usize) {
        if let Some(detail) = self.misfits.pending.take_if(|_| self.path.len() == 1) {
            self.cx.diagnostics.truncate(earlier_diagnostics);
            self.refuse("Configuration Read Error", detail);
        }
    }

    /// Checks an element of a set. The Framework needs its value to make a path, and fails on the outermost.
    pub(super) fn in_set_element(&mut self, check: impl FnOnce(&mut Self)) {
        if std::mem::replace(&mut self.misfits.is_in_set, true) {
            return check(self);
        }
        let outside = self.misfits.pending.take();
        check(self);
        self.misfits.is_in_set = false;
        if let Some(detail) = std::mem::replace(&mut self.misfits.pending, outside) {
            self.misfits.in_sets.push(Diagnostic::error("Unable to Convert Attribute Path", detail));
        }
    }

    /// Misfits in sets keep the Framework from reading the block at all.
    pub(super) fn blame_sets(self) {
        if !self.misfits.in_sets.is_empty() {
            self.cx.diagnostics = self.misfits.in_sets;
        }
    }
}
