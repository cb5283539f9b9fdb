//! What Terraform requires of a provider's answers, as pure functions.
//!
//! Each check returns every [`Violation`] as data. A violation displays in Terraform's words.
//!
//! ```
//! use planproof_model::schema::{Attribute, Block};
//! use planproof_model::{Type, Value, contract};
//!
//! let schema = Block::new().with("word", Attribute::new(Type::String).required());
//! let [planned, stored] = ["value", "VALUE"].map(|word| Value::object([("word", word.into())]));
//! assert_eq!(
//!     contract::check_compatible(&schema, &planned, &stored)[0].to_string(),
//!     r#".word: was cty.StringVal("value"), but now cty.StringVal("VALUE")"#,
//! );
//! ```

mod compatible;
mod go_syntax;
mod legacy;
mod nearest;
mod parts;
mod plan;
mod propose;
mod set_index;
mod shape;
mod violation;
mod wording;

pub use compatible::{check_compatible, check_value_compatible};
#[doc(hidden)]
pub use go_syntax::go_path;
pub use legacy::normalize_legacy;
#[doc(hidden)]
pub use nearest::nearest;
pub use plan::check_plan;
pub use propose::{propose, propose_in, propose_read};
pub use shape::{check_known, check_shape, check_write_only};
pub use violation::{Breach, Violation};
