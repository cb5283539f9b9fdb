//! Checks on the values in a plan or a state.

use planproof_model::{Diagnostic, Value};

use super::{Match, Mismatch, Verdict, checks, listed, require};
use crate::locator::{Holder, Locator};
use crate::{Outcome, Plan};

fn find(
    path: &str,
    held_by: impl Fn(&Holder) -> Option<Value>,
    others: impl FnOnce() -> String,
) -> Result<Value, Mismatch> {
    let locator = Locator::parse(path).map_err(Mismatch)?;
    let whole =
        held_by(&locator.holder).ok_or_else(|| Mismatch(format!("there is no {path}; there is: {}", others())))?;
    locator.select(&whole).ok_or_else(|| {
        let names = whole
            .entries()
            .filter(|_| whole.marks().is_empty())
            .unwrap_or_default()
            .iter()
            .map(|(name, _)| name.as_str());
        let first = locator.path.first().and_then(|step| step.name()).filter(|name| whole.get(name).is_none());
        let hint = first.map(|name| planproof_lang::suggest::did_you_mean(name, names)).unwrap_or_default();
        Mismatch(format!("there is no {path} in {whole}.{hint}"))
    })
}

/// What is expected of a secret gives the secret away, so it is hidden too.
pub(super) fn compare(what: &str, actual: &Value, expected: impl Into<Match>) -> Verdict {
    let expected = expected.into();
    require(expected.matches(actual), || match actual.deep_marks().is_empty() {
        true => format!("{what}: expected {expected}, but it is {actual}"),
        false => format!("{what} is not as expected: it is {actual}"),
    })
}

impl Plan {
    pub(super) fn find(&self, path: &str) -> Result<Value, Mismatch> {
        let outputs = self.outputs().keys().map(|name| format!("output.{name}"));
        find(
            path,
            |holder| self.held_by(holder),
            || listed(self.changes().iter().map(|it| it.address.to_string()).chain(outputs)),
        )
    }
}

impl Outcome {
    pub(super) fn find(&self, path: &str) -> Result<Value, Mismatch> {
        let state = self.state();
        let outputs = state.outputs().keys().map(|name| format!("output.{name}"));
        find(path, |holder| state.held_by(holder), || listed(state.addresses().map(ToString::to_string).chain(outputs)))
    }
}

macro_rules! value_checks {
    ($($subject:ty),*) => {$(
        /// # Checks on values
        ///
        /// A path names an object or an output, or a part of one: `cloud_queue.q.skills[0].name`, `output.url`.
        impl $subject {
            /// The value at a path, to compare with another or in a later step. Panics if there is none.
            #[track_caller]
            pub fn value(&self, path: &str) -> Value {
                match self.find(path) {
                    Ok(value) => value,
                    Err(mismatch) => panic!("{mismatch}"),
                }
            }

            checks! {
                /// The value is known, and as expected.
                fn expect_value / try_expect_value(&self, path: &str, expected: impl Into<Match>) {
                    compare(path, &self.find(path)?, expected)
                }

                /// The value is sensitive.
                fn expect_sensitive / try_expect_sensitive(&self, path: &str) {
                    require(self.find(path)?.marks().is_sensitive(), || format!("expected {path} to be sensitive, but it is not"))
                }

                /// The two values are equal.
                fn expect_same / try_expect_same(&self, path: &str, other: &str) {
                    compare(path, &self.find(path)?, self.find(other)?)
                }

                /// This text is in no planned or stored value, nor in private state: for write-only and ephemeral values.
                fn expect_not_stored / try_expect_not_stored(&self, text: &str) {
                    let stored = self.stored_json().map_err(|why| Mismatch(why.to_string()))?;
                    let quoted = serde_json::Value::from(text).to_string();
                    let is_private = self.private_data().any(|bytes| String::from_utf8_lossy(bytes).contains(text));
                    require(!is_private && !stored.contains(&quoted[1..quoted.len() - 1]), || "a value that must not be stored is".into())
                }
            }
        }
    )*};
}
value_checks!(Plan, Outcome);

impl Plan {
    fn stored_json(&self) -> Result<String, Diagnostic> {
        self.to_json()
    }

    /// No JSON shows it as text.
    fn private_data(&self) -> impl Iterator<Item = &[u8]> {
        self.changes().iter().map(|change| &change.private[..])
    }
}

impl Outcome {
    fn stored_json(&self) -> Result<String, Diagnostic> {
        Ok(self.state().to_json()? + &self.plan().map(|plan| plan.stored_json()).transpose()?.unwrap_or_default())
    }

    fn private_data(&self) -> impl Iterator<Item = &[u8]> {
        self.state().instances().flat_map(|(_, it)| it.objects()).map(|(_, object)| &object.private[..])
    }
}
