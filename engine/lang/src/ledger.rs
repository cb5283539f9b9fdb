//! Limits what one plan or apply holds in all, where each value alone is within its own limit.

use std::collections::HashMap;

use atomic_refcell::AtomicRefCell;
use planproof_model::{Diagnostic, Value};

use crate::limits::MAX_TOTAL_BYTES;

/// A lighter part is counted each time, which is cheaper than remembering it.
const WORTH_REMEMBERING: u64 = 256;

/// The sizes of the values that have been built, and of the objects that providers were given.
#[derive(Default)]
pub struct Ledger(AtomicRefCell<Totals>);

#[derive(Default)]
struct Totals {
    values: u64,
    objects: u64,
    /// By address. Holding a part keeps another from getting its address.
    counted: HashMap<usize, Value>,
}

impl Ledger {
    /// Counts the parts of a value that it shares with no earlier one.
    pub fn admit(&self, value: &Value) -> Result<(), Diagnostic> {
        let totals = &mut *self.0.borrow_mut();
        if totals.check().is_ok() {
            totals.values += new_weight(value, &mut totals.counted);
        }
        totals.check()
    }

    /// Counts an instance's configuration whole, since the provider and the state each get a copy.
    pub fn admit_object(&self, config: &Value) -> Result<(), Diagnostic> {
        let totals = &mut *self.0.borrow_mut();
        totals.objects = totals.objects.saturating_add(config.weight());
        totals.check()
    }
}

impl Totals {
    fn check(&self) -> Result<(), Diagnostic> {
        let what = match (self.values, self.objects) {
            (..=MAX_TOTAL_BYTES, ..=MAX_TOTAL_BYTES) => return Ok(()),
            (..=MAX_TOTAL_BYTES, _) => "arguments of all resource instances",
            _ => "values of all expressions",
        };
        let detail = format!("The {what} may take at most {} MiB together.", MAX_TOTAL_BYTES >> 20);
        Err(Diagnostic::error("Configuration too large", detail))
    }
}

fn new_weight(value: &Value, counted: &mut HashMap<usize, Value>) -> u64 {
    let Some(address) = value.address().filter(|_| value.weight() >= WORTH_REMEMBERING) else { return value.weight() };
    let place = Value::default().weight();
    if counted.insert(address, value.clone()).is_some() {
        return place;
    }
    match (value.elements(), value.entries()) {
        (Some(items), _) => items.iter().fold(place, |sum, item| sum + new_weight(item, counted)),
        (_, Some(entries)) => {
            entries.iter().fold(place, |sum, (key, item)| sum + key.len() as u64 + new_weight(item, counted))
        }
        _ => value.weight(),
    }
}
