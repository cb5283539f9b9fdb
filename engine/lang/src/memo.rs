//! Keeps costly results, so that `a[*].id` in each of N instances is computed once.

use std::collections::HashMap;
use std::sync::Arc;

use atomic_refcell::AtomicRefCell;
use planproof_model::Value;

use crate::Expr;
use crate::limits::MAX_VALUE_BYTES;

/// The last result of each costly expression, in each module instance and in any.
#[derive(Default)]
pub struct Memo(AtomicRefCell<Entries>);

#[derive(Default)]
struct Entries {
    /// By the expression's address and the module instance.
    last: HashMap<(usize, Option<usize>), Arc<Entry>>,
    weight: u64,
}

struct Entry {
    /// Keeps another expression from getting its address.
    _expr: Expr,
    inputs: Vec<Value>,
    result: Value,
    weight: u64,
}

/// The values of the names that an expression uses, in source order.
#[derive(Default)]
pub(crate) struct Inputs {
    pub values: Vec<Value>,
    /// Of those that nothing else may be keeping.
    pub weight: u64,
}

impl Memo {
    pub(crate) fn get(&self, expr: &Expr, place: usize, inputs: &Inputs) -> Option<Value> {
        let entries = self.0.borrow();
        let mut kept = [Some(place), None].into_iter().filter_map(|place| entries.last.get(&(expr.address(), place)));
        let entry = kept.find(|entry| entry.inputs.iter().zip(&inputs.values).all(|(old, new)| old.is_copy_of(new)))?;
        Some(entry.result.clone())
    }

    pub(crate) fn insert(&self, expr: &Expr, place: usize, inputs: Inputs, result: &Value) {
        let mut entries = self.0.borrow_mut();
        if entries.weight > MAX_VALUE_BYTES {
            *entries = Entries::default();
        }
        let weight = inputs.weight.saturating_add(result.weight());
        let entry = Arc::new(Entry { _expr: expr.clone(), inputs: inputs.values, result: result.clone(), weight });
        entries.last.insert((expr.address(), None), entry.clone());
        let replaced = entries.last.insert((expr.address(), Some(place)), entry);
        entries.weight = entries.weight.saturating_add(weight) - replaced.map_or(0, |old| old.weight);
    }
}
