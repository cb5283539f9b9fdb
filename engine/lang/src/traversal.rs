//! A reference as it is written.

use std::fmt;

use planproof_model::{Span, Step, Text};

/// A name followed by attributes and literal indexes: `module.net.subnets["a"]`. It displays as it is written.
#[derive(Clone, Debug, PartialEq)]
pub struct Traversal {
    /// The first name.
    pub root: Text,
    /// What follows it.
    pub steps: Vec<Step>,
    /// Where it is written.
    pub span: Span,
}

impl fmt::Display for Traversal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.root)?;
        self.steps.iter().try_for_each(|step| write!(out, "{step}"))
    }
}
