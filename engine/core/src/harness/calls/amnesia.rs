//! Notices a provider that seems to have lost its objects with its last instance, as one does whose factory makes
//! its own API in memory.

use planproof_model::{Diagnostic, Diagnostics, Origin};

pub(crate) const REMEDY: &str = "each plan and each apply gets a new provider, as in Terraform: make an API in memory \
    outside the factory and clone it in, or keep one provider with `fresh_providers(false)`";

/// What one provider configuration's instances have shown.
#[derive(Default)]
pub(super) struct Amnesia {
    has_created: bool,
    /// An instance that created something has ended.
    may_have_forgotten: bool,
    has_found_since: bool,
    has_changed_since: bool,
}

impl Amnesia {
    pub fn restarted(&mut self) {
        self.may_have_forgotten = self.has_created;
    }

    /// Adds the remedy to a call's error, until a like call has shown that objects outlast an instance.
    pub fn observe(&mut self, call: &str, has_object: bool, said: &mut Diagnostics) {
        let error = said.iter_mut().find(|it| it.is_error());
        self.has_created |= call == "create" && has_object;
        if !self.may_have_forgotten {
            return;
        }
        match (call, error) {
            ("read", None) => self.has_found_since |= has_object,
            ("update" | "delete", None) => self.has_changed_since = true,
            ("read", Some(error)) if !self.has_found_since => error.help.push(REMEDY.into()),
            // A `read` that asks no API proves nothing about these.
            ("create" | "update" | "delete" | "import" | "read_data", Some(error))
                if !self.has_changed_since && speaks_of_absence(error) =>
            {
                error.help.push(REMEDY.into());
            }
            _ => {}
        }
    }
}

fn speaks_of_absence(error: &Diagnostic) -> bool {
    let text = format!("{} {}", error.summary, error.detail).to_lowercase();
    let signs = ["not found", "notfound", "no such", "not exist", "404", "missing"];
    error.origin == Origin::Crash || signs.iter().any(|sign| text.contains(sign))
}
