//! What a test file's own expressions see.

use std::collections::HashMap;
use std::time::SystemTime;

use planproof_lang::files::Files;
use planproof_lang::{Host, Reference, Scope, Target};
use planproof_model::{Diagnostic, Value};

/// The variables and earlier runs that some expressions refer to.
pub(super) type Bindings = HashMap<Target, Value>;

pub(super) struct TestScope<'a> {
    pub files: &'a dyn Files,
    pub bindings: &'a Bindings,
}

impl Scope for TestScope<'_> {
    fn resolve(&self, reference: &Reference) -> Result<Value, Diagnostic> {
        self.bindings.get(&reference.target).cloned().ok_or_else(|| invalid_reference(reference))
    }

    fn host(&self) -> &dyn Host {
        self
    }
}

pub(super) fn invalid_reference(reference: &Reference) -> Diagnostic {
    let detail = "You can only reference run blocks and variables from within Terraform Test files.";
    Diagnostic::error("Invalid reference", detail).at(&reference.span)
}

impl Host for TestScope<'_> {
    fn files(&self) -> &dyn Files {
        self.files
    }

    fn is_applying(&self) -> bool {
        true
    }

    fn now(&self) -> SystemTime {
        SystemTime::now()
    }

    fn plan_time(&self) -> Option<SystemTime> {
        None
    }

    fn fill_random(&self, bytes: &mut [u8]) {
        fastrand::fill(bytes);
    }
}
