//! The values of a test file's variables, and of those that it gives to each run.

use std::collections::{BTreeMap, HashMap};

use planproof_lang::config::Module;
use planproof_lang::config::testing::{Run, TestFile};
use planproof_lang::files::Disk;
use planproof_lang::{Expr, Reference, Target, evaluate};
use planproof_model::{Diagnostic, Diagnostics, Text, Value};

use super::scope::{Bindings, TestScope, invalid_reference};

/// Why something has no value.
pub(super) enum Halt {
    /// What it needs has an error, which is reported there.
    Skip,
    Error(Diagnostics),
}

impl<T: Into<Diagnostics>> From<T> for Halt {
    fn from(errors: T) -> Self {
        Self::Error(errors.into())
    }
}

/// A file's variables are evaluated when they are first needed, since they may use the outputs of runs.
pub(super) struct Variables<'a> {
    file: &'a TestFile,
    files: Disk,
    /// `None` for one without a value.
    settled: HashMap<Text, Option<Value>>,
    under_way: Vec<Text>,
    /// The outputs of each run that has ended, or `None` if it could not be carried out.
    pub runs: HashMap<Text, Option<Value>>,
    /// The mistakes in the file's variables and providers.
    pub errors: Diagnostics,
    /// For the run under way.
    pub warnings: Diagnostics,
}

impl<'a> Variables<'a> {
    pub fn new(file: &'a TestFile, files: Disk) -> Self {
        let (settled, under_way, runs, errors, warnings) = Default::default();
        Self { file, files, settled, under_way, runs, errors, warnings }
    }

    /// Evaluates the variables that no run needed, for their mistakes.
    pub fn settle_all(&mut self) {
        for name in self.file.declarations.keys().chain(self.file.variables.keys()) {
            let _ = self.of_file(name);
        }
    }

    /// Keeps the error of a part of the file for the file's report.
    pub fn blame_file<T>(&mut self, result: Result<T, Halt>) -> Option<T> {
        if let Err(Halt::Error(errors)) = &result {
            self.errors.extend(errors.iter().cloned());
        }
        result.ok()
    }

    pub fn evaluate(&mut self, expr: &Expr) -> Result<Value, Halt> {
        self.with_scope(&expr.references()?, |scope| evaluate(expr, scope))
    }

    pub fn with_scope<T>(
        &mut self,
        references: &[Reference],
        work: impl FnOnce(&TestScope<'_>) -> Result<T, Diagnostics>,
    ) -> Result<T, Halt> {
        let mut bindings = Bindings::new();
        for reference in references {
            let value = match &reference.target {
                Target::Run(name) => self.known_outputs(name, reference)?,
                Target::Variable(name) => self.any(name, reference)?.ok_or_else(|| {
                    let detail = format!("The input variable {name:?} does not exist within this test file.");
                    Diagnostic::error("Reference to unavailable variable", detail).at(&reference.span)
                })?,
                _ => return Err(invalid_reference(reference).into()),
            };
            bindings.insert(reference.target.clone(), value);
        }
        Ok(work(&TestScope { files: &self.files, bindings: &bindings })?)
    }

    /// The values for the module's variables, and what the run's assertions see beside the module.
    pub fn for_run(&mut self, run: &Run, module: &Module) -> Result<(BTreeMap<Text, Value>, Bindings), Halt> {
        let mut values = BTreeMap::new();
        for (name, expr) in &run.variables {
            values.insert(name.clone(), self.evaluate(expr)?);
        }
        let mut unset = Diagnostics::new();
        for (name, variable) in module.variables.iter().filter(|(name, _)| !run.variables.contains_key(*name)) {
            match self.of_file(name)?.map(Ok).or_else(|| self.file.external.of(variable)).transpose()? {
                Some(value) => drop(values.insert(name.clone(), value)),
                None if variable.default.is_none() => {
                    let detail = format!(
                        "The module under test for run block {:?} has a required variable {name:?} with no set \
                         value. Use a -var or -var-file command line argument or add this variable into a \
                         \"variables\" block.",
                        run.name
                    );
                    unset.push(Diagnostic::error("No value for required variable", detail).at(&variable.span));
                }
                None => {}
            }
        }
        let extra = self.for_assertions(run, module, &values)?;
        let exprs = run.variables.values();
        let used: Vec<Reference> = exprs.flat_map(|expr| expr.references().into_iter().flatten()).collect();
        for (name, expr) in run.variables.iter().filter(|(name, _)| !module.variables.contains_key(*name)) {
            values.remove(name);
            let target = Target::Variable(name.clone());
            if !extra.contains_key(&target) && used.iter().all(|reference| reference.target != target) {
                let detail = format!(
                    "The module under test does not declare a variable named {name:?}, but run {:?} sets it.",
                    run.name
                );
                self.warnings.push(Diagnostic::warning("Value for undeclared variable", detail).at(expr.span()));
            }
        }
        if unset.is_empty() { Ok((values, extra)) } else { Err(unset.into()) }
    }

    /// What is not found is left for the assertion to report.
    fn for_assertions(&mut self, run: &Run, module: &Module, own: &BTreeMap<Text, Value>) -> Result<Bindings, Halt> {
        let exprs = run.asserts.iter().flat_map(|assert| [&assert.condition, &assert.error_message]);
        let mut extra = Bindings::new();
        for reference in exprs.flat_map(|expr| expr.references().into_iter().flatten()) {
            let value = match &reference.target {
                Target::Run(name) => self.outputs(name)?,
                Target::Variable(name) if module.variables.contains_key(name) => None,
                Target::Variable(name) if own.contains_key(name) => own.get(name).cloned(),
                Target::Variable(name) => self.any(name, &reference)?,
                _ => None,
            };
            extra.extend(value.map(|value| (reference.target, value)));
        }
        Ok(extra)
    }

    fn outputs(&self, run: &str) -> Result<Option<Value>, Halt> {
        self.runs.get(run).map(|outputs| outputs.clone().ok_or(Halt::Skip)).transpose()
    }

    fn known_outputs(&self, run: &str, reference: &Reference) -> Result<Value, Halt> {
        let error = match self.outputs(run)? {
            Some(outputs) if outputs.at(&reference.rest).is_none_or(Value::is_wholly_known) => return Ok(outputs),
            Some(_) => Diagnostic::error(
                "Reference to unknown value",
                format!(
                    "The value for {reference} is unknown. Run block {run:?} only plans, and the value is known \
                     after apply."
                ),
            ),
            None => Diagnostic::error(
                "Reference to unknown run block",
                format!("No run block named {run:?} comes before this point in the test file."),
            ),
        };
        Err(error.at(&reference.span).into())
    }

    /// A variable of the file, or else one that is only given from outside.
    fn any(&mut self, name: &Text, reference: &Reference) -> Result<Option<Value>, Halt> {
        if let Some(value) = self.of_file(name)? {
            return Ok(Some(value));
        }
        let value = self.file.external.undeclared(name).transpose()?;
        if value.is_some() {
            let detail = format!(
                "Variable {name:?} is given from outside. Declare it with a `variable` block in the test file."
            );
            self.warnings
                .push(Diagnostic::warning("Variable referenced without definition", detail).at(&reference.span));
        }
        Ok(value)
    }

    fn of_file(&mut self, name: &Text) -> Result<Option<Value>, Halt> {
        if !self.settled.contains_key(name) {
            let result = match (self.file.declarations.get(name), self.file.variables.get(name)) {
                (Some(variable), _) => {
                    let prepared =
                        self.file.external.of(variable).transpose().and_then(|given| variable.prepare(given));
                    prepared.map(|value| value.marked(variable.marks())).map_err(Halt::from)
                }
                (None, Some(expr)) => self.defined(name, expr),
                (None, None) => return Ok(None),
            };
            let value = self.blame_file(result);
            self.settled.insert(name.clone(), value);
        }
        self.settled[name].clone().map(Some).ok_or(Halt::Skip)
    }

    fn defined(&mut self, name: &Text, expr: &Expr) -> Result<Value, Halt> {
        const MAX_CHAIN: usize = 100;
        if self.under_way.contains(name) || self.under_way.len() == MAX_CHAIN {
            let detail = format!("var.{name} depends on itself, or on a chain of more than {MAX_CHAIN} variables.");
            return Err(Diagnostic::error("Cycle", detail).at(expr.span()).into());
        }
        self.under_way.push(name.clone());
        let value = self.evaluate(expr);
        self.under_way.pop();
        value
    }
}
