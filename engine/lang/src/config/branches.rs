//! Finds a module's conditional expressions.

use planproof_model::Span;

use super::{Condition, Module};
use crate::Expr;
use crate::syntax::Body;

impl Module {
    /// Its `validation`, `precondition`, `postcondition` and `assert` blocks, each with the name of its owner.
    pub fn conditions(&self) -> impl Iterator<Item = (String, &Condition)> {
        let variables = self.variables.iter().map(|(name, it)| (format!("var.{name}"), &it.validations));
        let outputs = self.outputs.iter().map(|(name, it)| (format!("output.{name}"), &it.preconditions));
        let checks = self.checks.iter().map(|(name, it)| (format!("check.{name}"), &it.asserts));
        let resources = self.resources.values().flat_map(|it| {
            [&it.lifecycle.preconditions, &it.lifecycle.postconditions].map(|list| (it.address.to_string(), list))
        });
        let owners = variables.chain(outputs).chain(checks).chain(resources);
        owners.flat_map(|(owner, conditions)| conditions.iter().map(move |condition| (owner.clone(), condition)))
    }

    /// The condition of each `?:` and `%{if}` that a plan can evaluate.
    pub fn branches(&self) -> Vec<Span> {
        let mut exprs: Vec<&Expr> = self.locals.values().map(|local| &local.value).collect();
        exprs.extend(self.outputs.values().map(|output| &output.value));
        exprs.extend(self.conditions().map(|(_, condition)| &condition.condition));
        exprs.extend(self.calls.values().flat_map(|call| call.arguments.values().chain(call.repetition.expr())));
        for resource in self.resources.values() {
            exprs.extend(resource.repetition.expr());
            gather(&resource.body, &mut exprs);
        }
        exprs.into_iter().flat_map(Expr::branches).collect()
    }
}

fn gather<'a>(body: &'a Body, exprs: &mut Vec<&'a Expr>) {
    exprs.extend(body.attributes.iter().map(|attribute| &attribute.expr));
    body.blocks.iter().for_each(|block| gather(&block.body, exprs));
}
