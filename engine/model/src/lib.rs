//! What planproof's engine and its providers share: Terraform's values and types, schemas,
//! diagnostics, the [`Provider`](provider::Provider) trait and the contract it must keep. No I/O.
//!
//! ```
//! use planproof_model::{Type, Value};
//!
//! let queue = Value::object([("name", Value::from("sales")), ("id", Value::unknown(Type::String))]);
//! assert_eq!(queue.get("name").and_then(Value::as_str), Some("sales"));
//! assert!(!queue.is_wholly_known());
//! assert_eq!(Value::from(["a", "b"]), Value::tuple(["a".into(), "b".into()]));
//! ```

pub mod address;
mod calendar;
pub mod contract;
pub mod convert;
mod diagnostic;
mod dialect;
mod duration;
mod json;
mod number;
mod path;
#[doc(hidden)]
pub mod pattern;
pub mod provider;
mod quote;
mod record;
pub mod schema;
pub mod sorted;
mod source;
#[doc(hidden)]
pub mod timestamp;
mod types;
mod uuid;
mod value;
mod version;

pub use diagnostic::{Diagnostic, DiagnosticFields, Diagnostics, Origin, Placement, Severity};
pub use dialect::Dialect;
#[doc(hidden)]
pub use dialect::{Rules, TestRules};
#[doc(hidden)]
pub use duration::duration_nanoseconds;
pub use json::{JsonError, TypedJson};
#[doc(hidden)]
pub use json::{Malformed as MalformedJson, Tree as JsonTree};
#[doc(hidden)]
pub use number::Decimal;
pub use number::{Number, NumberError};
pub use path::{Path, Step};
#[doc(hidden)]
pub use quote::{GoQuoted, HclQuoted};
pub use source::{SourceFile, Span};
pub use types::{ObjectType, Type};
#[doc(hidden)]
pub use uuid::uuid_text;
pub use value::{Bound, Kind, Marks, Refinement, Value};
#[doc(hidden)]
pub use version::Version;

/// An immutable string that is cheap to clone.
pub type Text = smol_str::SmolStr;
