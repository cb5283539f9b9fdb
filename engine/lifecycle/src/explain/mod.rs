//! What Terraform leaves out of its messages: where two values differ, the likely cause, and its remedy.
//!
//! ```
//! use planproof_engine::explain::{Cause, differences};
//! use planproof_model::Value;
//!
//! let [planned, stored] = ["value", "VALUE"].map(|word| Value::object([("word", word.into())]));
//! let found = differences(&planned, &stored);
//! assert_eq!(found[0].to_string(), r#".word: "value" became "VALUE""#);
//! assert_eq!(found[0].cause, Some(Cause::LetterCase));
//! ```

mod breach;
mod cause;
mod difference;
mod pending;

pub(crate) use breach::{Breach, IMPORTING, PROVIDER_BUG, Stage, breach};
pub use cause::Cause;
pub use difference::{Difference, differences};
pub use pending::{pending_changes, span_of};
