//! The record of a step's provider calls.

use std::collections::HashSet;
use std::fmt::{self, Display, Formatter};
use std::sync::Arc;

use planproof_model::address::Mode;
use planproof_model::schema::{Block, ProviderSchema};
use planproof_model::{Diagnostic, Diagnostics, Marks, Text, Value};

use crate::render::{Secrets, printable};

/// Past this many calls in a step, only those with diagnostics are kept.
const MAX_CALLS: usize = 10_000;

/// About as many as a step with one resource makes.
const USUAL_CALLS: usize = 32;

pub(super) type Labelled = Vec<(&'static str, Value)>;

/// A step's provider calls, in the order they ended. It displays with secrets hidden.
#[derive(Clone, Default)]
pub struct Trace {
    calls: Vec<Call>,
    left_out: usize,
    /// Values with marked parts, which the providers were given without the marks.
    pub(crate) marked: Vec<Value>,
}

/// One call to a provider.
#[derive(Clone)]
#[non_exhaustive]
pub struct Call {
    /// What was asked: `configure`, `validate`, `upgrade`, `read`, `plan`, `create`, `update`,
    /// `delete`, `import` and so on.
    pub name: &'static str,
    /// The type or function that it was about, or else the provider's name.
    pub type_name: Text,
    /// What the provider had to say.
    pub diagnostics: Diagnostics,
    pub(super) values: Labelled,
    pub(super) mode: Option<Mode>,
    pub(super) schema: Option<Arc<ProviderSchema>>,
}

impl Trace {
    /// The calls. Of a step with more than 10,000, the later ones are kept only if they have diagnostics.
    pub fn calls(&self) -> &[Call] {
        &self.calls
    }

    pub(super) fn push(&mut self, call: Call) {
        if self.calls.is_empty() {
            self.calls.reserve(USUAL_CALLS);
        }
        if self.calls.len() < MAX_CALLS || !call.diagnostics.is_empty() {
            self.calls.push(call);
        } else {
            self.left_out += 1;
        }
    }

    /// The providers' warnings that are not among `shown`. Terraform drops some, and the harness's own checks make
    /// calls that Terraform does not.
    pub(crate) fn warnings_beyond(&self, shown: &Diagnostics) -> Diagnostics {
        let raised = || self.calls.iter().flat_map(|call| call.diagnostics.warnings().map(move |it| (call, it)));
        if raised().next().is_none() {
            return Diagnostics::new();
        }
        let mut seen: HashSet<_> = shown.iter().map(|it| (&it.summary, &it.detail)).collect();
        // What is said of an action is reported as the detail of one diagnostic.
        let is_wrapped = |call: &Call, warning: &Diagnostic| {
            call.mode == Some(Mode::Action) && shown.iter().any(|it| it.detail.contains(&warning.to_string()))
        };
        let new = raised().filter(|(call, it)| seen.insert((&it.summary, &it.detail)) && !is_wrapped(call, it));
        new.map(|(call, it)| it.clone().with_note(format!("from `{}` of {}", call.name, call.type_name))).collect()
    }

    pub(crate) fn gather_secrets(&self, secrets: &mut Secrets) {
        self.marked.iter().for_each(|value| secrets.add(value));
        self.calls.iter().flat_map(Call::marked_values).for_each(|(_, value)| secrets.add(&value));
    }

    /// The schemas that the providers gave in this step.
    pub(crate) fn schemas(&self) -> impl Iterator<Item = &ProviderSchema> {
        self.calls.iter().filter(|call| call.name == "schema").filter_map(|call| call.schema.as_deref())
    }
}

impl Call {
    /// A value that was sent (`config`, `prior`, `proposed`, `planned`) or the `answer`, without marks.
    pub fn value(&self, label: &str) -> Option<Value> {
        self.values.iter().find(|(own, _)| *own == label).map(|(_, value)| value.unmarked_deep())
    }

    fn block(&self) -> Option<&Block> {
        let schema = self.schema.as_ref()?;
        self.mode.map_or(Some(&schema.provider.block), |mode| Some(&schema.of(mode).get(&self.type_name)?.block))
    }

    fn marked_values(&self) -> impl Iterator<Item = (&'static str, Value)> {
        let mark = |value: &Value| self.block().map_or(value.clone(), |block| block.mark_secrets(value));
        self.values.iter().map(move |(label, value)| (*label, mark(value)))
    }
}

impl Display for Trace {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let mut secrets = Secrets::default();
        self.gather_secrets(&mut secrets);
        // A provider may answer with a secret changed beyond recognition, but in the same attribute.
        let mut places = HashSet::new();
        for call in &self.calls {
            for path in call.marked_values().flat_map(|(_, value)| secrets.mark(&value).marked_paths(Marks::SENSITIVE))
            {
                places.extend(path.first().map(|attribute| (&call.type_name, attribute.clone())));
            }
        }
        for call in &self.calls {
            writeln!(out, "{} {}", call.name, printable(&call.type_name))?;
            for (label, value) in call.marked_values() {
                let hide = |step, part: &Value| match !part.is_null() && places.contains(&(&call.type_name, step)) {
                    true => part.clone().marked(Marks::SENSITIVE),
                    false => part.clone(),
                };
                writeln!(out, "  {label:<8} {}", secrets.mark(&value).map_children(hide))?;
            }
            for diagnostic in &call.diagnostics {
                let severity = if diagnostic.is_error() { "error" } else { "warning" };
                writeln!(out, "  {severity:<8} {}", printable(&secrets.scrub(&diagnostic.to_string())))?;
            }
        }
        if self.left_out == 0 { Ok(()) } else { writeln!(out, "({} more calls)", self.left_out) }
    }
}

impl fmt::Debug for Trace {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        Display::fmt(self, out)
    }
}

impl fmt::Debug for Call {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}", self.name, self.type_name)
    }
}
