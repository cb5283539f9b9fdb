//! Where variables are nodes of a graph, each is evaluated once, after the variables and runs that it refers to.

use planproof_lang::config::Module;
use planproof_lang::config::testing::Run;
use planproof_lang::{Expr, Reference, Target, evaluate, traverse};
use planproof_model::sorted::SortedMap;
use planproof_model::{Diagnostic, Diagnostics, Text, Value};

use super::{ForRun, Variables, at};
use crate::suite::order::references;
use crate::suite::scope::{Bindings, invalid_reference};

impl Variables<'_> {
    /// Evaluates one of the file's variables.
    pub fn settle(&mut self, name: &Text) -> Result<(), Diagnostics> {
        let value = match self.file.declarations.get(name) {
            Some(variable) => {
                let value = variable.prepare(self.file.external.of(variable).transpose()?)?;
                self.secrets.push(value.clone().marked(variable.marks()));
                value
            }
            None => self.evaluate(&self.file.variables[name])?,
        };
        self.settled.insert(name.clone(), value);
        Ok(())
    }

    pub fn bindings(&mut self, references: &[Reference]) -> Result<Bindings, Diagnostics> {
        let bind = |reference: &Reference| {
            let value = match &reference.target {
                Target::Run(name) => self.known_outputs(name, reference)?,
                Target::Variable(name) => self.any(name, reference)?.ok_or_else(|| {
                    let detail = format!("The input variable {name:?} does not exist within this test file.");
                    at(reference, "Reference to unavailable variable", detail)
                })?,
                _ => return Err(invalid_reference(reference).into()),
            };
            Ok((reference.target.clone(), value))
        };
        references.iter().map(bind).collect()
    }

    fn evaluate(&mut self, expr: &Expr) -> Result<Value, Diagnostics> {
        let bindings = self.bindings(&expr.references()?)?;
        evaluate(expr, &self.scope(&bindings))
    }

    pub(super) fn for_run_in_graph(&mut self, run: &Run, module: &Module) -> Result<ForRun, Diagnostics> {
        let of_file = module.variables.keys().filter_map(|name| Some((name.clone(), self.settled.get(name)?.clone())));
        let mut values: SortedMap<Text, Value> = of_file.collect();
        for (name, expr) in &run.variables {
            values.insert(name.clone(), self.evaluate(expr)?);
        }
        self.complete(&mut values, run, module)?;

        // What is not found is left for the assertion to report.
        let mut for_assertions = Bindings::new();
        for reference in references(run.assertion_exprs()) {
            let value = match &reference.target {
                Target::Run(name) => self.runs.get(name).cloned(),
                Target::Variable(name) if module.variables.contains_key(name) => None,
                Target::Variable(name) if values.contains_key(name) => values.get(name).cloned(),
                Target::Variable(name) => self.any(name, &reference)?,
                _ => None,
            };
            for_assertions.extend(value.map(|value| (reference.target, value)));
        }
        let used = references(run.variables.values());
        for (name, expr) in run.variables.iter().filter(|(name, _)| !module.variables.contains_key(*name)) {
            values.remove(name);
            let target = Target::Variable(name.clone());
            if !for_assertions.contains_key(&target) && used.iter().all(|reference| reference.target != target) {
                let detail = format!(
                    "The module under test does not declare a variable named {name:?}, but run {:?} sets it.",
                    run.name
                );
                self.warnings.push(Diagnostic::warning("Value for undeclared variable", detail).at(expr.span()));
            }
        }
        Ok(ForRun { values, for_assertions, for_providers: Bindings::new() })
    }

    fn known_outputs(&self, run: &str, reference: &Reference) -> Result<Value, Diagnostics> {
        let Some(outputs) = self.runs.get(run) else {
            let detail = format!("The run block {run:?} does not exist within this test file.");
            return Err(at(reference, "Reference to unknown run block", detail));
        };
        if traverse(outputs, &reference.rest).map_err(|error| error.at(&reference.span))?.is_wholly_known() {
            return Ok(outputs.clone());
        }
        let detail = format!(
            "The value for {reference} is unknown. Run block {run:?} only plans, and the value is known after apply."
        );
        Err(at(reference, "Reference to unknown value", detail))
    }

    /// A variable of the file, or else one that is only given from outside.
    fn any(&mut self, name: &Text, reference: &Reference) -> Result<Option<Value>, Diagnostics> {
        if let Some(value) = self.settled.get(name) {
            return Ok(Some(value.clone()));
        }
        let value = self.file.external.undeclared(name).transpose();
        let value =
            value.map_err(|errors| errors.into_iter().map(|it| it.at(&reference.span)).collect::<Diagnostics>())?;
        if value.is_some() {
            let detail = format!(
                "Variable {name:?} is given from outside. Declare it with a `variable` block in the test file."
            );
            self.warnings
                .push(Diagnostic::warning("Variable referenced without definition", detail).at(&reference.span));
        }
        Ok(value)
    }
}
