//! Stops an expression that builds too much or works too long.

use planproof_model::{Diagnostic, Kind, Span, Value};

use super::{ANYTHING, Evaluator};
use crate::functions::Function;
use crate::limits::{MAX_STEPS, MAX_STRING_BYTES, MAX_VALUE_BYTES, MAX_VALUE_DEPTH};

/// Work is counted in bytes of text made.
const STEP: u64 = 64;
const ELEMENT: u64 = STEP / 32;
const ALLOCATION: u64 = 4 * STEP;
const MISTAKE: u64 = 20 * STEP;
/// For a number that is not a small whole one. It also pays for writing it out, which is what takes long.
const BIG_NUMBER: u64 = 100 * STEP;

#[derive(Default)]
pub(super) struct Budget {
    spent: u64,
    exhausted: bool,
}

impl Budget {
    pub fn is_exhausted(&self) -> bool {
        self.exhausted
    }

    pub fn spent(&self) -> u64 {
        self.spent
    }

    /// Whether enough has been spent since then for the result to be worth keeping.
    pub fn is_costly_since(&self, spent: u64) -> bool {
        self.spent - spent > 24 * STEP
    }
}

impl Evaluator<'_> {
    fn refuse(&mut self, span: &Span, summary: &str, detail: String) {
        if !std::mem::replace(&mut self.budget.exhausted, true) {
            self.fail_for_good(Diagnostic::error(summary, detail), span);
        }
    }

    fn spend(&mut self, work: u64, span: &Span) {
        self.budget.spent += work;
        if self.budget.spent > MAX_STEPS * STEP {
            let detail = format!("Evaluating one expression may take at most {MAX_STEPS} steps.");
            self.refuse(span, "Expression too costly", detail);
        }
    }

    pub(super) fn spend_steps(&mut self, steps: usize, span: &Span) {
        self.spend(steps as u64 * STEP, span);
    }

    /// Pays for stepping into this many elements.
    pub(super) fn spend_on_elements(&mut self, count: usize, span: &Span) {
        self.spend(count as u64 * STEP / 4, span);
    }

    /// Adds a result to the scope's total, and tells whether that is still within its limit.
    pub(super) fn admit(&mut self, value: &Value, span: &Span) -> bool {
        if let Some(Err(error)) = self.scope.and_then(|scope| scope.ledger()).map(|ledger| ledger.admit(value)) {
            self.refuse(span, &error.summary, error.detail.clone());
        }
        !self.budget.exhausted
    }

    pub(super) fn keep_error(&mut self, error: Diagnostic, span: &Span) {
        self.spend(MISTAKE, span);
        self.errors.push(error.at(span));
    }

    /// Pays for having made `value`, but not for what its elements hold.
    fn spend_on(&mut self, value: &Value, span: &Span) {
        let work = match value.kind() {
            Kind::String(text) => text.len() as u64,
            Kind::List(items) | Kind::Set(items) | Kind::Tuple(items) => ALLOCATION + items.len() as u64 * ELEMENT,
            Kind::Map(entries) | Kind::Object(entries) => ALLOCATION + entries.len() as u64 * ELEMENT,
            Kind::Number(number) if number.as_i64().is_none() => {
                BIG_NUMBER
                    + number.binary_parts().map_or(0, |(_, exponent)| (exponent.unsigned_abs() as u64).pow(2) / 256)
            }
            _ => 0,
        };
        self.spend(work, span);
    }

    /// Pays for a function's going through its arguments.
    pub(super) fn spend_on_arguments(&mut self, function: &Function, arguments: &[Value], span: &Span) {
        for argument in arguments.iter().filter(|it| it.as_str().is_some() || !function.skips_elements()) {
            self.spend_on_reading(argument, span);
        }
    }

    /// Pays for going through all of a value, as a comparison or a conversion does.
    pub(super) fn spend_on_reading(&mut self, value: &Value, span: &Span) {
        self.spend(value.weight() / if value.as_str().is_some() { 8 } else { 32 }, span);
    }

    /// Whether a value of this weight may be built, or added to.
    pub(super) fn allows_weight(&mut self, weight: u64, span: &Span) -> bool {
        if weight > MAX_VALUE_BYTES {
            let detail = format!("An expression may build a value of at most {} MiB.", MAX_VALUE_BYTES >> 20);
            self.refuse(span, "Value too large", detail);
        }
        !self.budget.exhausted
    }

    /// Whether a string of this length may be built, or added to.
    pub(super) fn allows_length(&mut self, bytes: usize, span: &Span) -> bool {
        if bytes > MAX_STRING_BYTES {
            let detail = format!("An expression may build a string of at most {} MiB.", MAX_STRING_BYTES >> 20);
            self.refuse(span, "Value too large", detail);
        }
        !self.budget.exhausted
    }

    /// Pays for a value that has just been made, and gives it back if it is within the limits.
    pub(super) fn within_limits(&mut self, value: Value, span: &Span) -> Value {
        self.spend_on(&value, span);
        if value.depth() > MAX_VALUE_DEPTH {
            let detail = format!("An expression may build a value that nests at most {MAX_VALUE_DEPTH} levels deep.");
            self.refuse(span, "Nesting too deep", detail);
        }
        let allowed = match value.as_str() {
            Some(text) => self.allows_length(text.len(), span),
            None => self.allows_weight(value.weight(), span),
        };
        if allowed { value } else { ANYTHING }
    }
}
