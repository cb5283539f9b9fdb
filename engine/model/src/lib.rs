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
pub mod contract;
pub mod convert;
mod diagnostic;
mod duration;
mod json;
mod number;
mod path;
pub mod provider;
mod quote;
mod record;
pub mod schema;
mod source;
mod types;
mod value;

pub use diagnostic::{Diagnostic, DiagnosticFields, Diagnostics, Origin, Placement, Severity};
#[doc(hidden)]
pub use duration::duration_nanoseconds;
#[doc(hidden)]
pub use json::Tree as JsonTree;
pub use json::{JsonError, TypedJson};
pub use number::{Number, NumberError};
pub use path::{Path, Step};
#[doc(hidden)]
pub use quote::{GoQuoted, HclQuoted};
pub use source::{SourceFile, Span};
pub use types::{ObjectType, Type};
pub use value::{Bound, Kind, Marks, Refinement, Value};

/// An immutable string that is cheap to clone.
pub type Text = smol_str::SmolStr;
