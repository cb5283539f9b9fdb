//! What a step did.

use std::collections::HashSet;
use std::fmt;
use std::sync::{Arc, Weak};

use planproof_model::address::AbsInstance;
use planproof_model::provider::ListResult;
use planproof_model::{Diagnostics, Value};

use super::calls::Trace;
use super::record::{Planned, Record};
use crate::render::Secrets;
use crate::{Action, Renderer, State};

/// What a step did, and the state that it left. Cloning one shares it.
#[derive(Clone)]
pub struct Outcome(pub(super) Arc<Record>, pub(super) Option<Weak<dyn Owner>>);

/// What took a step, and can apply its plan later.
pub(super) trait Owner: Send + Sync {
    /// `secrets` are those that the plan's step met.
    fn apply_saved(&self, planned: Arc<Planned>, secrets: Vec<Value>) -> Outcome;
}

impl Outcome {
    pub(super) fn new(mut record: Record, owner: Option<Weak<dyn Owner>>) -> Self {
        // A step plans an object up to three times, and finds the same fault each time.
        let mut seen = HashSet::new();
        record.tolerated.retain(|finding| seen.insert(finding.detail.clone()));
        if record.diagnostics.len() > 1 {
            let mut seen = HashSet::new();
            record.diagnostics.retain(|it| it.is_error() || seen.insert((it.to_string(), it.address.clone())));
        }
        Self(Arc::new(record), owner)
    }

    /// The errors and warnings, as they were raised: a provider's may spell a secret out. Use a
    /// [`Renderer`] to show them.
    pub fn diagnostics(&self) -> &Diagnostics {
        &self.0.diagnostics
    }

    /// What a provider with the legacy type system got away with, as the errors that it would be otherwise.
    pub fn tolerated(&self) -> &Diagnostics {
        &self.0.tolerated
    }

    /// The state after the step.
    pub fn state(&self) -> &State {
        &self.0.state
    }

    /// The creations, updates, deletions and reads, in the order they began.
    pub fn operations(&self) -> &[(Action, AbsInstance)] {
        &self.0.operations
    }

    /// The actions in the order they began, each with its progress messages.
    pub fn invoked(&self) -> &[(AbsInstance, Vec<String>)] {
        &self.0.invoked
    }

    /// A query's results, each with the `list` block that found it.
    pub fn found(&self) -> &[(AbsInstance, ListResult)] {
        &self.0.found
    }

    /// How many plans were applied: more than one if changes were deferred.
    pub fn rounds(&self) -> usize {
        self.0.rounds
    }

    /// The calls to providers.
    pub fn trace(&self) -> &Trace {
        &self.0.trace
    }

    /// As [`State::get`].
    pub fn get(&self, path: &str) -> Option<Value> {
        self.state().get(path)
    }

    pub(crate) fn gather_secrets(&self, secrets: &mut Secrets) {
        let Record { state, trace, configuration, .. } = &*self.0;
        trace.gather_secrets(secrets);
        secrets.add_state(state);
        secrets.add_declared(configuration.as_deref(), &trace.schemas().collect::<Vec<_>>());
    }

    /// Diagnostics as a test's failure shows them.
    pub(crate) fn render<'a>(
        &self,
        renderer: Renderer,
        diagnostics: impl IntoIterator<Item = &'a planproof_model::Diagnostic>,
    ) -> String {
        const MAX_SHOWN: usize = 20;
        let (renderer, mut diagnostics) = (renderer.hiding(self), diagnostics.into_iter());
        let mut shown: Vec<_> =
            diagnostics.by_ref().take(MAX_SHOWN).map(|diagnostic| renderer.render(diagnostic)).collect();
        shown.extend(Some(diagnostics.count()).filter(|more| *more > 0).map(|more| format!("and {more} more")));
        shown.join("\n\n")
    }
}

impl Renderer {
    /// Also hides the sensitive, ephemeral and write-only values that a step met, wherever they
    /// show: in quoted source, and in a provider's own messages.
    #[must_use]
    pub fn hiding(mut self, outcome: &Outcome) -> Self {
        outcome.gather_secrets(&mut self.secrets);
        self
    }
}

impl fmt::Debug for Outcome {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let operations: Vec<_> =
            self.operations().iter().map(|(action, address)| format!("{action:?} {address}")).collect();
        let diagnostics: Vec<_> = self.diagnostics().iter().map(|diagnostic| &diagnostic.summary).collect();
        out.debug_struct("Outcome")
            .field("operations", &operations)
            .field("diagnostics", &diagnostics)
            .finish_non_exhaustive()
    }
}
