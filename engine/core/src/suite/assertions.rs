//! Judges a run's `assert` blocks, and reads its outputs, in the values that its plan or apply ended with.

use planproof_engine::{Engine, Values, message_text};
use planproof_lang::config::{Condition, Module};
use planproof_lang::syntax::parse_expression;
use planproof_lang::{Expr, Reference, Target};
use planproof_model::address::Mode;
use planproof_model::convert::convert;
use planproof_model::{Diagnostic, Diagnostics, Dialect, Marks, SourceFile, TestRules, Type, Value};

use super::Status;
use super::scope::Bindings;
use crate::State;

pub(super) struct Judge<'a> {
    pub engine: &'a Engine,
    pub values: &'a Values,
    pub extra: Bindings,
    pub rules: &'a TestRules,
}

impl Judge<'_> {
    pub async fn assert(&self, assertion: &Condition, diagnostics: &mut Diagnostics) -> Status {
        match self.failure(assertion, diagnostics).await {
            Ok(None) => Status::Pass,
            Ok(Some(failure)) => {
                diagnostics.push(failure);
                Status::Fail
            }
            Err(errors) => {
                diagnostics.extend(errors);
                Status::Error
            }
        }
    }

    /// An object of the module's outputs. `state` is the one that the run ended with.
    pub async fn outputs(&mut self, module: &Module, state: &State) -> Value {
        let mut outputs = Vec::new();
        for name in module.outputs.keys() {
            let target = Target::Output(name.clone());
            let mut value = self.look_up(&target, module.dialect).await.unwrap_or_default();
            if self.rules.assertions_read_the_state {
                if self.engine.left_out(self.values, &target).await {
                    let stored = state.outputs().get(name);
                    value =
                        stored.map(|it| it.value.clone().marked(Marks::of(it.sensitive, false))).unwrap_or_default();
                }
                let marks = Marks::of(module.outputs[name].sensitive, false);
                value = if value.is_null() {
                    Value::default()
                } else {
                    value.unmarked_deep().unknown_as_null().marked(marks)
                };
                self.extra.insert(target, value.clone());
            }
            outputs.push((name.clone(), value));
        }
        Value::object(outputs)
    }

    async fn failure(
        &self,
        Condition { condition, error_message, .. }: &Condition,
        warnings: &mut Diagnostics,
    ) -> Result<Option<Diagnostic>, Diagnostics> {
        let message = match message_text(&self.evaluate(error_message).await?, false) {
            Ok(text) => text,
            Err(error) if error.is_error() => return Err(error.at(error_message.span()).into()),
            Err(warning) => {
                warnings.push(warning.at(error_message.span()));
                String::new()
            }
        };
        let result = self.evaluate(condition).await?;
        let (summary, detail) = match convert(&result, &Type::Bool).map(|truth| truth.as_bool()) {
            Ok(Some(true)) => return Ok(None),
            Ok(Some(false)) => {
                let failure = Diagnostic::error("Test assertion failed", message);
                return Ok(Some(self.with_values(failure, condition).await));
            }
            _ if result.is_unknown() => (
                "Unknown condition value",
                "The condition depends on a value that is not known until apply. Remove it, give the run `command = \
                 apply`, or if it is mocked, set `override_during = plan`."
                    .to_owned(),
            ),
            Ok(None) => {
                ("Invalid condition run", "Condition expression must return either true or false, not null.".to_owned())
            }
            Err(why) => ("Invalid condition run", format!("Invalid condition run value: {why}.")),
        };
        Err(self.with_values(Diagnostic::error(summary, detail), condition).await.into())
    }

    async fn evaluate(&self, expr: &Expr) -> Result<Value, Diagnostics> {
        let mut errors = Diagnostics::new();
        for reference in expr.references()?.iter().filter(|it| !self.extra.contains_key(&it.target)) {
            errors.extend(self.refusal(reference).await);
        }
        if !errors.is_empty() {
            return Err(errors);
        }
        self.engine.evaluate(self.values, expr, &|reference| self.extra.get(&reference.target).cloned()).await
    }

    async fn refusal(&self, reference: &Reference) -> Option<Diagnostic> {
        let error = match &reference.target {
            Target::Run(_) if self.rules.assertions_read_the_state => Diagnostic::error(
                "Reference to undeclared resource",
                "In this dialect an assertion cannot refer to a run. Pass the value through a `variables` block.",
            ),
            Target::Run(name) => Diagnostic::error(
                "Reference to undeclared run block",
                format!("There is no run {name:?} before this one."),
            ),
            _ if self.rules.assertions_read_the_state => return None,
            Target::Resource(resource) if resource.mode == Mode::Ephemeral => Diagnostic::error(
                "Ephemeral resources cannot be asserted",
                "Ephemeral resources are closed when the run is finished, and are not available for assertions.",
            ),
            target => {
                let noun = match target {
                    Target::Variable(_) => "variable",
                    Target::Local(_) => "local value",
                    Target::Resource(_) => "resource",
                    _ => return None,
                };
                self.engine.left_out(self.values, target).await.then_some(())?;
                let detail = format!(
                    "The {noun} {target} was not processed by the most recent operation, this likely means the previous \
                     operation either failed or was incomplete due to targeting."
                );
                Diagnostic::error(format!("Reference to uninitialized {noun}"), detail)
            }
        };
        Some(error.at(&reference.span))
    }

    /// The value of a reference, written as a test file would write it.
    pub async fn look_up(&self, reference: &dyn std::fmt::Display, dialect: Dialect) -> Option<Value> {
        let expr =
            parse_expression(&SourceFile::in_dialect("reference.tftest.hcl", reference.to_string(), dialect)).ok()?;
        self.evaluate(&expr).await.ok()
    }

    /// Points at a condition, and notes the values of what it refers to.
    async fn with_values(&self, mut error: Diagnostic, condition: &Expr) -> Diagnostic {
        const MAX_WEIGHT: u64 = 2000;
        for reference in condition.references().into_iter().flatten() {
            let note = match self.look_up(&reference, reference.span.dialect()).await {
                Some(value) if value.weight() > MAX_WEIGHT => format!("{reference} is a large {}", value.ty()),
                Some(value) => format!("{reference} is {value}"),
                None => continue,
            };
            if !error.notes.contains(&note) {
                error.notes.push(note);
            }
        }
        error.at(condition.span())
    }
}
