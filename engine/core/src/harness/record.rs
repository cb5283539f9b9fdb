//! What is noted while a step runs.

use std::sync::Arc;

use planproof_engine::{Action, Configuration, Plan, PlanOptions, State};
use planproof_model::Diagnostics;
use planproof_model::address::AbsInstance;
use planproof_model::provider::ListResult;

use super::calls::Trace;
use super::step::Step;

/// A step whose configuration and variables are read.
pub(crate) struct Loaded {
    /// It does not refer to another step.
    pub step: Step,
    pub configuration: Arc<Configuration>,
    pub options: PlanOptions,
    pub is_query: bool,
}

/// A plan with the step that it came of.
pub(crate) struct Planned {
    pub plan: Plan,
    pub loaded: Arc<Loaded>,
}

#[derive(Default)]
pub(crate) struct Record {
    pub diagnostics: Diagnostics,
    pub tolerated: Diagnostics,
    pub operations: Vec<(Action, AbsInstance)>,
    pub invoked: Vec<(AbsInstance, Vec<String>)>,
    pub found: Vec<(AbsInstance, ListResult)>,
    pub rounds: usize,
    pub planned: Option<Arc<Planned>>,
    pub configuration: Option<Arc<Configuration>>,
    pub state: State,
    pub trace: Trace,
}
