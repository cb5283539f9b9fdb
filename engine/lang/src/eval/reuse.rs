//! Spares computing again what has been computed from the same inputs.

use planproof_model::Value;

use super::Evaluator;
use crate::memo::Inputs;
use crate::syntax::Expr;

impl Evaluator<'_> {
    pub(super) fn reused_or_computed(&mut self, expr: &Expr) -> Value {
        // Without a scope a call is an error, though it may have had a value before.
        let Some(scope) = self.scope.filter(|_| expr.is_pure() && !self.is_in_constant) else {
            return self.compute(expr);
        };
        if expr.has_branches() && expr.constant().is_none() && scope.branch_observer().is_some() {
            return self.compute(expr);
        }
        if let Some(kept) = expr.constant() {
            if let Some(value) = kept.get() {
                return value.clone();
            }
            // Only the whole is kept: its parts may be far larger.
            self.is_in_constant = true;
            let (value, is_sound) = self.compute_soundly(expr);
            self.is_in_constant = false;
            return if is_sound && self.admit(&value, expr.span()) {
                kept.get_or_init(|| value).clone()
            } else {
                value
            };
        }
        let Some((memo, place)) = scope.memo() else { return self.compute(expr) };
        let inputs = if expr.was_costly() { self.inputs(expr) } else { None };
        if let Some(value) = inputs.as_ref().and_then(|inputs| memo.get(expr, place, inputs)) {
            return value;
        }
        let before = self.budget.spent();
        let (value, is_sound) = self.compute_soundly(expr);
        if is_sound
            && self.budget.is_costly_since(before)
            && let Some(inputs) = inputs.or_else(|| self.inputs(expr))
        {
            expr.note_costly();
            memo.insert(expr, place, inputs, &value);
        }
        value
    }

    /// The value, and whether it came without errors.
    fn compute_soundly(&mut self, expr: &Expr) -> (Value, bool) {
        let errors = self.errors.len();
        let value = self.compute(expr);
        (value, self.errors.len() == errors && self.fatal.is_empty())
    }

    /// `None` if one of them cannot be had.
    fn inputs(&self, expr: &Expr) -> Option<Inputs> {
        let (mut inputs, mut is_complete) = (Inputs::default(), true);
        expr.each_free_variable(&[], |variable| {
            let bound = self.bound_value(variable).inspect(|value| inputs.weight += value.weight()).cloned();
            match bound.or_else(|| self.scope?.resolve(variable.reference()?.as_ref().ok()?).ok()) {
                Some(value) => inputs.values.push(value),
                None => is_complete = false,
            }
        });
        is_complete.then_some(inputs)
    }
}
