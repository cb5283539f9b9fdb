//! Preconditions, postconditions, variable validation and check blocks.

use planproof_lang::config::{Check, Condition, Provenance};
use planproof_lang::{Reference, Target, evaluate};
use planproof_model::convert::convert;
use planproof_model::{Diagnostic, Diagnostics, Kind, Placement, Severity, Span, Text, Type, Value};

use super::Walk;
use crate::checks::{CheckResult, CheckStatus};
use crate::graph::{self, NodeId};
use crate::tasks::Outcome;
use crate::values::{Phase, Site};

/// The kind of block that a condition is in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Rule {
    Precondition,
    Postcondition,
    OutputPrecondition,
    Assertion,
    /// Of the variable node.
    Validation(NodeId),
}

impl Rule {
    fn failure(self) -> &'static str {
        match self {
            Self::Precondition => "Resource precondition failed",
            Self::Postcondition => "Resource postcondition failed",
            Self::OutputPrecondition => "Module output value precondition failed",
            Self::Assertion => "Check block assertion failed",
            Self::Validation(_) => "Invalid value for variable",
        }
    }
}

impl Walk<'_> {
    pub async fn validate_variable(&self, node: NodeId) -> Outcome {
        let graph::Kind::Variable(input) = &self.graph.nodes[node].kind else { return Ok(()) };
        let mut outcome = Ok(());
        for frame in self.store.frames(node) {
            let address = || self.qualified(frame, format_args!("var.{}", input.variable.name));
            let site = Site::of(frame);
            outcome =
                outcome.and(self.judge(Rule::Validation(node), &input.variable.validations, &site, &address).await);
        }
        outcome
    }

    pub async fn check_block(&self, node: NodeId, name: &Text, check: &Check) -> Outcome {
        let mut outcome = Ok(());
        for frame in self.store.frames(node) {
            let address = self.qualified(frame, format_args!("check.{name}"));
            let data_failed = self.checks.borrow().get(&address).is_some_and(|it| it.status >= CheckStatus::Fail);
            if !data_failed {
                let site = Site::of(frame);
                outcome = outcome.and(self.judge(Rule::Assertion, &check.asserts, &site, &|| address.clone()).await);
            }
        }
        outcome
    }

    /// Evaluates every condition, and fails if one that is not a mere warning does.
    pub(crate) async fn judge(
        &self,
        rule: Rule,
        conditions: &[Condition],
        site: &Site,
        address: &(dyn Fn() -> String + Sync),
    ) -> Outcome {
        let mut outcome = Ok(());
        for condition in conditions {
            let mut said = Diagnostics::new();
            let (status, failure) = Box::pin(self.verdict(rule, condition, site, &mut said)).await;
            let observer = self.engine.branch_observer.iter().filter(|_| status == CheckStatus::Fail);
            observer.for_each(|observe| observe(condition.condition.span(), false));
            let address = address();
            said.iter_mut().for_each(|diagnostic| diagnostic.address = Some(address.clone()));
            self.record_check(address, status, failure);
            outcome = outcome.and(self.say(said));
        }
        outcome
    }

    pub(crate) fn record_check(&self, address: String, status: CheckStatus, failure: Option<String>) {
        let mut checks = self.checks.borrow_mut();
        let result = checks.entry(address.clone()).or_insert(CheckResult { address, status, failures: Vec::new() });
        result.status = result.status.max(status);
        result.failures.extend(failure);
    }

    async fn verdict(
        &self,
        rule: Rule,
        condition: &Condition,
        site: &Site,
        said: &mut Diagnostics,
    ) -> (CheckStatus, Option<String>) {
        let validating = self.phase() == Phase::Validate;
        let is_variable = matches!(rule, Rule::Validation(_));
        // While validating, variables are unknown, but not to their own conditions.
        let own = |reference: &Reference| match (rule, &reference.target) {
            (Rule::Validation(node), Target::Variable(name)) => match &self.graph.nodes[node].kind {
                graph::Kind::Variable(input) if input.variable.name == *name => self.store.named(site.frame, node),
                _ => None,
            },
            _ => None,
        };
        let mut values = Vec::new();
        for expr in [&condition.condition, &condition.error_message] {
            match self.store.evaluate(self.engine, site, Some(&own), |scope| evaluate(expr, scope)).await {
                Ok(value) => values.push(value),
                Err(errors) => said.extend(errors),
            }
        }
        let [result, message] = &values[..] else { return (CheckStatus::Error, None) };
        if validating && matches!(rule, Rule::Precondition | Rule::Postcondition) {
            return (CheckStatus::Unknown, None);
        }
        let at_message = |diagnostic: Diagnostic| diagnostic.at(condition.error_message.span());
        let text = message_text(message, is_variable).map_err(at_message);
        if let (Err(problem), false) = (&text, is_variable) {
            said.push(problem.clone());
        }
        if said.has_errors() || (validating && rule == Rule::Assertion) {
            return (if said.has_errors() { CheckStatus::Error } else { CheckStatus::Unknown }, None);
        }

        let span = condition.condition.span();
        match truth(result, is_variable) {
            Ok(Some(false)) => {}
            Ok(Some(true)) => return (CheckStatus::Pass, None),
            Ok(None) => {
                let detail = "The condition could not be evaluated at this time, a result will be known when this plan \
                              is applied.";
                let warning = Diagnostic::warning("Check block assertion known after apply", detail).at(span);
                said.extend((rule == Rule::Assertion).then_some(warning));
                return (CheckStatus::Unknown, None);
            }
            Err(problem) => {
                said.push(problem.at(span));
                return (CheckStatus::Error, None);
            }
        }
        if is_variable && message.is_unknown() {
            let detail = "Unsuitable value for error message: expression refers to values that won't be known until \
                          the apply phase.";
            said.extend((!validating).then(|| at_message(Diagnostic::error("Invalid error message", detail))));
            return (if validating { CheckStatus::Unknown } else { CheckStatus::Error }, None);
        }
        said.extend(text.clone().err().filter(|_| is_variable));
        let text = text.ok().filter(|text| !text.is_empty());
        let severity = match rule {
            Rule::Assertion => Severity::Warning,
            Rule::Validation(_) => Severity::Error,
            _ => self.condition_severity(),
        };
        let mut detail = text.clone().unwrap_or_else(|| match is_variable {
            true => "Failed to evaluate condition error message.".into(),
            false => "This check failed, but has an invalid error message as described in the other accompanying \
                      messages."
                .into(),
        });
        if is_variable {
            detail += &format!("\n\nThis was checked by the validation rule at {}.", condition.span.extent());
        }
        let mut failure = Diagnostic::new(severity, rule.failure(), detail).at(span);
        failure.terraforms_place = self.source_of_value(rule).map_or(Placement::Same, Placement::At);
        said.push(failure);
        (CheckStatus::Fail, text)
    }

    /// Where the variable that a rule validates is given its value, or else declared.
    fn source_of_value(&self, rule: Rule) -> Option<Span> {
        let Rule::Validation(node) = rule else { return None };
        let graph::Kind::Variable(input) = &self.graph.nodes[node].kind else { return None };
        let given = self.options.variables.provenance.get(&input.variable.name);
        Some(match (&input.argument, given) {
            (Some(argument), _) => argument.span().clone(),
            // The line of a `.tfvars` file that spells a secret out is not for showing.
            (_, Some(Provenance::Written(span)))
                if self.graph.nodes[node].module == graph::ROOT && input.variable.marks().is_empty() =>
            {
                span.clone()
            }
            _ => input.variable.span.clone(),
        })
    }
}

/// `None` if it is not known yet.
fn truth(result: &Value, is_variable: bool) -> Result<Option<bool>, Diagnostic> {
    let summary = if is_variable { "Invalid variable validation result" } else { "Invalid condition result" };
    match result.kind() {
        Kind::Unknown => Ok(None),
        Kind::Null => {
            Err(Diagnostic::error(summary, "Condition expression must return either true or false, not null."))
        }
        _ => convert(result, &Type::Bool)
            .map(|result| result.as_bool())
            .map_err(|why| Diagnostic::error(summary, format!("Invalid condition result value: {why}."))),
    }
}

/// What a condition's `error_message` says. One that is marked or unknown says nothing.
pub fn message_text(message: &Value, is_variable: bool) -> Result<String, Diagnostic> {
    let unsuitable = |why: &dyn std::fmt::Display| {
        Diagnostic::error("Invalid error message", format!("Unsuitable value for error message: {why}."))
    };
    let message = convert(message, &Type::String).map_err(|why| unsuitable(&why))?;
    if message.is_null() && !is_variable {
        return Err(unsuitable(&"must not be null"));
    }
    let Some(text) = message.as_str() else { return Ok(String::new()) };
    if message.marks().is_empty() {
        return Ok(text.trim().to_owned());
    }
    let (mark, remedy) = match message.marks().is_sensitive() {
        true => (
            "sensitive",
            "carefully using the nonsensitive() function if the expression will not reveal the sensitive data",
        ),
        false => ("ephemeral", "using the ephemeralasnull() function on the references to not reveal ephemeral data"),
    };
    Err(Diagnostic::new(
        if is_variable { Severity::Error } else { Severity::Warning },
        format!("Error message refers to {mark} values"),
        format!(
            "The error expression used to explain this condition refers to {mark} values, so Terraform will not \
             display the resulting message.\n\nYou can correct this by removing references to {mark} values, or by \
             {remedy}."
        ),
    ))
}
