//! The values of a test file's variables, and of those that it gives to each run.

mod anew;
mod graph;

use std::collections::HashMap;

use planproof_lang::config::testing::{Run, TestFile};
use planproof_lang::config::{Module, Variable};
use planproof_lang::files::Disk;
use planproof_lang::{Expr, Reference, evaluate_with};
use planproof_model::sorted::SortedMap;
use planproof_model::{Diagnostic, Diagnostics, Text, Value};

use super::scope::{Bindings, TestScope};
use crate::State;

pub(super) struct Variables<'a> {
    file: &'a TestFile,
    files: Disk,
    /// The file's variables that have been evaluated.
    settled: HashMap<Text, Value>,
    /// The outputs of each run that can be referred to.
    runs: SortedMap<Text, Value>,
    /// The run that last applied under each state key.
    appliers: HashMap<Text, Text>,
    /// Marked copies of the sensitive values that have lost their marks here.
    pub secrets: Vec<Value>,
    /// Not yet reported.
    pub warnings: Diagnostics,
}

/// What one run is given.
pub(super) struct ForRun {
    /// For the module's variables.
    pub values: SortedMap<Text, Value>,
    /// What the assertions see in place of the module, or beside it.
    pub for_assertions: Bindings,
    /// What the file's providers see, where each run evaluates them.
    pub for_providers: Bindings,
}

impl<'a> Variables<'a> {
    pub fn new(file: &'a TestFile, files: Disk) -> Self {
        let (settled, runs, appliers, secrets, warnings) = Default::default();
        Self { file, files, settled, runs, appliers, secrets, warnings }
    }

    pub fn for_run(&mut self, run: &Run, module: &Module) -> Result<ForRun, Diagnostics> {
        if self.is_graph() { self.for_run_in_graph(run, module) } else { self.for_run_anew(run, module) }
    }

    /// Keeps what later runs may use of one that has ended. There is a state if it applied.
    pub fn remember(&mut self, run: &Run, outputs: Value, state: Option<&State>) {
        if self.is_graph() {
            self.runs.insert(run.name.clone(), outputs);
        } else if let Some(state) = state {
            self.remember_state(run, state);
        }
    }

    pub fn scope<'s>(&'s self, bindings: &'s Bindings) -> TestScope<'s> {
        TestScope { files: &self.files, bindings }
    }

    /// Mocked values can call functions, but see no variable and no run.
    pub fn evaluate_mocked(&self, expr: &Expr) -> Result<Value, Diagnostics> {
        let nothing = Value::object::<Text>([]);
        self.evaluate_among(expr, &nothing, &nothing)
    }

    fn evaluate_among(&self, expr: &Expr, variables: &Value, runs: &Value) -> Result<Value, Diagnostics> {
        evaluate_with(expr, &self.scope(&Bindings::new()), &[("var", variables.clone()), ("run", runs.clone())])
    }

    fn is_graph(&self) -> bool {
        self.file.dialect.rules().tests.form_a_graph
    }

    /// Adds what comes from outside for each of the module's variables that has no value yet.
    fn complete(&self, values: &mut SortedMap<Text, Value>, run: &Run, module: &Module) -> Result<(), Diagnostics> {
        let mut errors = Diagnostics::new();
        for (name, variable) in &module.variables {
            match values.get(name).map_or_else(|| self.file.external.of(variable), |_| None) {
                Some(Ok(value)) => drop(values.insert(name.clone(), value)),
                Some(Err(mistakes)) => errors.extend(mistakes),
                None if variable.default.is_none() && !values.contains_key(name) => errors.push(unset(variable, run)),
                None => {}
            }
        }
        if errors.is_empty() { Ok(()) } else { Err(errors) }
    }
}

fn unset(Variable { name, span, .. }: &Variable, run: &Run) -> Diagnostic {
    let detail = format!(
        "The module under test for run block {:?} has a required variable {name:?} with no set value. Use a -var or \
         -var-file command line argument or add this variable into a \"variables\" block.",
        run.name
    );
    Diagnostic::error("No value for required variable", detail).at(span)
}

fn at(reference: &Reference, summary: &str, detail: String) -> Diagnostics {
    Diagnostic::error(summary, detail).at(&reference.span).into()
}
