//! Stops an expression that builds too much or works too long.

use planproof_model::{Diagnostic, Kind, Span, Value};

use super::{ANYTHING, Evaluator};
use crate::functions::Function;
use crate::limits::{MAX_STEPS, MAX_STRING_BYTES, MAX_VALUE_DEPTH, max_value_bytes};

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

    /// Pays for a function's going through its arguments, but not through what their elements hold.
    pub(super) fn spend_on_reading(&mut self, function: &Function, arguments: &[Value], span: &Span) {
        let work = |argument: &Value| match argument.kind() {
            Kind::String(text) => text.len() / 8,
            _ if function.skips_elements() => 0,
            Kind::List(items) | Kind::Set(items) | Kind::Tuple(items) => items.len(),
            Kind::Map(entries) | Kind::Object(entries) => entries.len(),
            _ => 0,
        };
        self.spend(arguments.iter().map(work).sum::<usize>() as u64, span);
    }

    /// Whether a value of this weight may be built, or added to.
    pub(super) fn allows_weight(&mut self, weight: u64, span: &Span) -> bool {
        self.allows_weight_at(1, weight, span)
    }

    fn allows_weight_at(&mut self, depth: usize, weight: u64, span: &Span) -> bool {
        let limit = max_value_bytes(depth);
        if weight > limit {
            let nested =
                if limit < max_value_bytes(1) { format!(" if it nests {depth} levels deep") } else { String::new() };
            let detail = format!("An expression may build a value of at most {} MiB{nested}.", limit >> 20);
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
            None => self.allows_weight_at(value.depth(), value.weight(), span),
        };
        if allowed { value } else { ANYTHING }
    }
}
